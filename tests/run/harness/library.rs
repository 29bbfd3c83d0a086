//! The MPI under test: what it has, and how to start it on this host alone.

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::sync::LazyLock;

use mpimark_probe::Report;

pub const LAUNCHER: &str = env!("MPIMARK_LAUNCHER");

pub fn report() -> &'static Report {
    static REPORT: LazyLock<Report> = LazyLock::new(|| {
        let output = Command::new(super::PROGRAM).args(["features", "--format", "json"]).output().unwrap();
        Report::from_json(&String::from_utf8(output.stdout).unwrap()).unwrap()
    });
    &REPORT
}

pub fn has(symbol: &str) -> bool {
    report().has(symbol)
}

pub fn enables(benchmark: &str) -> bool {
    report().benchmarks[benchmark].enabled
}

/// Whether vendor and version begin with these whole words and numbers, as in `Open MPI` or `MPICH 4.0`.
pub fn is(name: &str) -> bool {
    let library = &report().library;
    let own = format!("{} {}.", library.vendor, library.version);
    own.strip_prefix(name).is_some_and(|rest| rest.starts_with([' ', '.']))
}

/// Allows more ranks than cores, keeps all traffic on this host, and makes a failed job end promptly.
pub fn environment() -> Vec<(&'static str, &'static str)> {
    let mut variables = vec![("UCX_TLS", "self,sm"), ("FI_TCP_IFACE", "lo")];
    if is("Intel MPI") {
        variables.push(("I_MPI_ROOT", env!("MPIMARK_MPI_PREFIX")));
    }
    if is("Open MPI") {
        variables.extend([
            ("OMPI_MCA_btl", if is("Open MPI 4") { "self,vader" } else { "self,sm" }),
            ("OMPI_MCA_oob_tcp_if_include", "lo"),
            ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
            ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
            ("OMPI_MCA_odls_base_sigkill_timeout", "0"),
        ]);
    }
    if std::fs::metadata("/proc/self").is_ok_and(|process| process.uid() == 0) {
        variables.extend([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
    }
    variables
}
