//! What a launcher tells a process through its environment, before MPI starts.

/// The variables for a process's rank and its job's size: Open MPI's, Hydra's and Slurm's.
const VARIABLES: [(&str, &str); 3] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
];
/// Launchers that give a rank but no size: PMIx's, and Cray's two.
const RANK_ONLY: [&str; 3] = ["PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"];

fn number(variable: &str) -> Option<usize> {
    std::env::var(variable).ok()?.parse().ok()
}

/// This process's rank and the job's size, and the variable that gives the size.
pub fn announced_job() -> Option<(usize, usize, &'static str)> {
    VARIABLES.iter().find_map(|&(rank, size)| Some((number(rank)?, number(size)?, size)))
}

/// This process's rank, if a launcher started it.
pub fn rank() -> Option<usize> {
    announced_job().map(|(rank, ..)| rank).or_else(|| RANK_ONLY.into_iter().find_map(number))
}

/// Whether this process is the one to say what all ranks would say alike.
pub fn is_first() -> bool {
    rank().unwrap_or(0) == 0
}

/// Whether this process is a rank. A lone Slurm task is not: it is a shell or a job script.
pub fn is_inside_launcher() -> bool {
    match announced_job() {
        Some((_, size, variable)) => size > 1 || !variable.starts_with("SLURM"),
        None => rank().is_some(),
    }
}

/// This process's rank among those on its host.
pub fn local_rank() -> Option<usize> {
    const VARIABLES: [&str; 6] = [
        "OMPI_COMM_WORLD_LOCAL_RANK",
        "MPI_LOCALRANKID",
        "MVP_COMM_WORLD_LOCAL_RANK",
        "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID",
        "SLURM_LOCALID",
    ];
    VARIABLES.into_iter().find_map(number)
}

/// The id of the job, under Slurm, PBS, LSF or Flux.
pub fn job_id() -> Option<String> {
    // A launch under Flux is a job of its own, inside the one that the user submitted.
    const VARIABLES: [&str; 5] =
        ["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_ENCLOSING_ID", "FLUX_JOB_ID"];
    VARIABLES.into_iter().find_map(|variable| std::env::var(variable).ok().filter(|id| !id.is_empty()))
}

/// A field of the kernel's status of this process.
pub fn own_status(field: &str) -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))
        .map(|value| value.trim().into())
}
