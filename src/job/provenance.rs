//! The circumstances of a run that a reader of its results needs.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use mpimark_results::{Library, Rank, Run, may_be_secret};

use crate::error::warn;
use crate::mpi::loaded;
use crate::{built, surroundings};

/// How the names of tuning variables begin, for MPI libraries and the layers under them.
const TUNING: &[&str] = &[
    "I_MPI_",
    "MPICH_",
    "MPIR_CVAR_",
    "MV2_",
    "MVP_",
    "OMPI_MCA_",
    "PMIX_MCA_",
    "PRTE_MCA_",
    "FI_",
    "HCOLL_",
    "PSM2_",
    "PSM3_",
    "UCC_",
    "UCX_",
];
/// Parts of names that launchers set to wire a job up.
const NOT_TUNING: &[&str] = &[
    "_MCA_orte_",
    "_MCA_ess",
    "_MCA_pmix",
    "_MCA_initial_wdir",
    "_MCA_num_",
    "_MCA_cpu_type",
    "_RUNTIME_QUERY",
    "_MCA_mpi_oversubscribe",
    "I_MPI_INFO_",
    "I_MPI_PIN_INFO",
    "I_MPI_PIN_MAPPING",
    "I_MPI_MPIRUN",
    "_INTERFACE_HOSTNAME",
];

/// Parts of the names of further variables that only a launcher reads or sets, so that hosts may differ in them.
const LAUNCHERS_OWN: &[&str] = &[
    "PRTE_MCA_",
    "_MCA_grpcomm",
    "_MCA_odls",
    "_MCA_oob",
    "_MCA_plm",
    "_MCA_ras",
    "_MCA_rmaps",
    "_MCA_routed",
    "I_MPI_HYDRA_",
    "I_MPI_PERHOST",
    "I_MPI_ROOT",
    "_COMM_WORLD_",
    "_NODE_ID",
];

pub fn is_launchers_own(variable: &str) -> bool {
    LAUNCHERS_OWN.iter().any(|part| variable.contains(part))
}

pub fn tuning_variables() -> BTreeMap<String, String> {
    let all = std::env::vars_os()
        .map(|(name, value)| [name, value].map(|text| text.to_string_lossy().into_owned()));
    all.filter(|[name, _]| TUNING.iter().any(|start| name.starts_with(start)))
        .filter(|[name, _]| !NOT_TUNING.iter().any(|part| name.contains(part)) && !may_be_secret(name))
        .map(|[name, value]| (name, value))
        .collect()
}

/// The library file that was loaded, if it is not the one that this program was built against.
/// `LD_LIBRARY_PATH` beats the run path, and several libraries share one file name.
pub fn substituted_library() -> Option<PathBuf> {
    let probed = Path::new(built::LIBRARY_FILE).canonicalize().unwrap_or_else(|_| built::LIBRARY_FILE.into());
    loaded::file().filter(|loaded| !built::LIBRARY_FILE.is_empty() && *loaded != probed)
}

pub fn warn_of_another_library() {
    if let Some(loaded) = substituted_library().filter(|_| surroundings::is_first()) {
        let (loaded, probed) = (loaded.display(), built::LIBRARY_FILE);
        warn(format_args!("loaded {loaded}, but was built against {probed}; check LD_LIBRARY_PATH"));
    }
}

/// The path and the size of the loaded library: two builds often share a path and a version.
pub fn library_file() -> Option<String> {
    let path = loaded::file()?;
    Some(format!("{} ({} bytes)", path.display(), path.metadata().ok()?.len()))
}

/// Each host once, in the order of its first rank.
pub fn hosts_of(ranks: &[Rank]) -> Vec<String> {
    let mut seen = HashSet::new();
    ranks.iter().map(|rank| &rank.host).filter(|&host| seen.insert(host)).cloned().collect()
}

/// What is known of a run of this process before any rank has started.
pub fn planned_run(method: String) -> Run {
    let built = &built::report().library;
    Run {
        library: Library {
            vendor: built.vendor.clone(),
            version: built.version.clone(),
            claimed_standard: built.claimed_standard.clone(),
            ..Library::default()
        },
        command: shell_words::join(std::env::args_os().map(|word| word.to_string_lossy().into_owned())),
        date: humantime::format_rfc3339_seconds(SystemTime::now().max(SystemTime::UNIX_EPOCH)).to_string(),
        method,
        job_id: surroundings::job_id(),
        mpimark: env!("CARGO_PKG_VERSION").into(),
        ..Run::default()
    }
}
