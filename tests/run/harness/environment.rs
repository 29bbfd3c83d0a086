//! What a job needs: its environment, and the machine to itself.

use std::fs::File;
use std::os::unix::fs::MetadataExt;

use mpimark_probe::Library;

/// Allows root and more ranks than cores, keeps all traffic on this host, and spares Open MPI its search for
/// network cards and its pause after a failure.
pub fn of(library: &Library) -> Vec<(&'static str, &'static str)> {
    let transports = if library.version.starts_with("4.") { "self,vader" } else { "self,sm" };
    let mut variables = vec![
        ("UCX_TLS", "self,sm"),
        ("FI_TCP_IFACE", "lo"),
        ("OMPI_MCA_btl", transports),
        ("OMPI_MCA_pml", "ob1"),
        ("OMPI_MCA_oob_tcp_if_include", "lo"),
        ("OMPI_MCA_odls_base_sigkill_timeout", "0"),
        ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
        ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
    ];
    if library.vendor == "Intel MPI" {
        variables.push(("I_MPI_ROOT", env!("MPIMARK_MPI_PREFIX")));
    }
    if std::fs::metadata("/proc/self").is_ok_and(|process| process.uid() == 0) {
        variables.extend([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
    }
    variables
}

/// Keeps other tests' jobs waiting until it is dropped. A lock file would shut out every user but its owner.
pub fn take_turn() -> File {
    let folder = File::open(std::env::temp_dir()).unwrap();
    folder.lock().unwrap();
    folder
}
