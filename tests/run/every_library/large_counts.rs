//! Counts and displacements that an int cannot hold.

use super::known_faults::{Setting, judge};
use crate::harness::{Job, library, skip};

fn has_free_gibibytes(wanted: u64) -> bool {
    let meminfo = std::fs::read_to_string("/proc/meminfo").unwrap();
    let kibibytes = meminfo.split_whitespace().skip_while(|&word| word != "MemAvailable:").nth(1).unwrap();
    kibibytes.parse::<u64>().unwrap() >> 20 >= wanted
}

#[test]
fn each_large_count_form_runs_or_is_refused_by_name() {
    let flags = "--large-count -w allocate -c -u 1 -i 1 -x 0 -W 2 -m 64:64";
    let outcome = Job::suite(2, &format!("latency bw bw_persistent collective one-sided {flags}")).run();
    for row in judge(&outcome, Setting::PLAIN).iter().filter(|row| row.skipped()) {
        let named = row.detail.split([' ', ',']).find(|word| word.starts_with("MPI_"));
        assert!(named.is_some_and(|symbol| !library::has(symbol)), "{row:?}");
    }
}

#[test]
fn what_passes_an_int_takes_the_large_form_or_is_refused_before_the_run() {
    // In the second, only the displacement of the last rank's block is too large.
    for (ranks, command, call, gibibytes) in
        [(2, "bcast -m 2G:2G", "Bcast_c", 4), (3, "gatherv -l -m 1G:1G", "Gatherv_c", 6)]
    {
        let symbol = format!("MPI_{call}");
        // The choice of form is ours, so one library is enough to pay for the memory.
        if library::has(&symbol) && !library::is("MVAPICH") {
            skip(&format!("{symbol} is run on MVAPICH only"));
            continue;
        }
        if library::has(&symbol) && !has_free_gibibytes(gibibytes + 2) {
            return skip(&format!("needs {gibibytes} GiB of memory to spare"));
        }
        let outcome = Job::osu(ranks, &format!("{command} -M 8G -i 1 -x 0")).shim("trace").run();
        if library::has(&symbol) {
            assert_eq!(outcome.succeeds().sizes().len(), 1, "{outcome}");
            assert!(outcome.trace(0).contains(&call.into()));
        } else {
            assert_eq!(outcome.exits(77).says_once(&symbol).stdout, "");
        }
    }
}
