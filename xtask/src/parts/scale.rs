//! What a rank other than 0 receives and computes as the job grows. It is counted and not timed, so many ranks
//! can share a few cores.

use std::fs;

use anyhow::{Context, Result};

use super::Bench;
use crate::machine;

pub const HEADING: &str = "| Ranks | Bookkeeping to rank 0 (bytes) | Most to another rank (bytes) | \
                           Validation on the last rank (instructions) |\n|---:|---:|---:|---:|";

/// In each of these a rank receives as much data in a job of any size.
const RUN: &str = "run multi_lat barrier bcast gather scatter reduce allreduce scan neighbor_alltoall \
 --start clock -c -u 0 -i 2 -x 0 -m 1K:1K";
/// Counts the instructions that prepare a round's buffers and check them.
const COUNTER: &str = "valgrind --quiet --tool=callgrind --callgrind-out-file=instructions \
                       --toggle-collect=*Workload>::fill --toggle-collect=*Workload>::verify";

pub fn growth(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    let flags = ["-shared", "-fPIC", "-D_GNU_SOURCE"];
    let shim = machine.compile("../../tests/run/shims/bookkeeping.c", &flags, "bookkeeping.so")?;
    let rank = |wrapper| format!("env LD_PRELOAD={} {wrapper} {} {RUN}", shim.display(), mpimark.display());
    let number = |file: &str, label: &str| -> Result<u64> {
        let text = fs::read_to_string(machine.scratch(file)).with_context(|| format!("no file {file}"))?;
        let found = text.lines().find_map(|line| line.strip_prefix(label)?.parse().ok());
        found.filter(|&count| count > 0).with_context(|| format!("nothing was counted in {file}"))
    };

    for ranks in [4, 8, 16, 32, 64] {
        let job = format!("--map-by :oversubscribe -n {} {} : -n 1 {}", ranks - 1, rank(""), rank(COUNTER));
        let mut command = machine.alone(&machine.prefix.join("bin/mpiexec"), &job);
        command.current_dir(machine.scratch("")).envs([
            ("OMPI_MCA_pml", "ob1"),
            ("OMPI_MCA_btl", "self,sm"),
            ("OMPI_MCA_mpi_yield_when_idle", "1"),
        ]);
        machine::lock().and_then(|_lock| machine.run(command))?;

        let bytes = (0..ranks).map(|rank| number(&format!("bookkeeping-{rank}"), ""));
        let bytes: Vec<u64> = bytes.collect::<Result<_>>()?;
        let most = bytes[1..].iter().max().unwrap_or(&0);
        println!("| {ranks} | {} | {most} | {} |", bytes[0], number("instructions", "totals: ")?);
    }
    Ok(())
}
