//! What a launcher or a scheduler tells a process through its environment, before MPI starts.

use std::env;
use std::ffi::OsString;
use std::process::Command;

/// The variables for a process's rank and its job's size. Launchers come before the schedulers that they run under.
const VARIABLES: [(&str, &str); 7] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    // mpirun_rsh, in MVAPICH 2 and from 3 on.
    ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"),
    ("MVP_COMM_WORLD_RANK", "MVP_COMM_WORLD_SIZE"),
    // Hydra, and the PMI of Slurm and Flux.
    ("PMI_RANK", "PMI_SIZE"),
    ("JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"),
    ("FLUX_TASK_RANK", "FLUX_JOB_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
];
/// Launchers that give a rank but no size: PMIx's, Cray's two, and those that reach PMI through a port.
const RANK_ONLY: [&str; 4] = ["PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE", "PMI_ID"];
/// A process's rank among those on its host. Slurm's comes last.
const LOCAL_RANK: [&str; 8] = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "MVP_COMM_WORLD_LOCAL_RANK",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "PALS_LOCAL_RANKID",
    "JSM_NAMESPACE_LOCAL_RANK",
    "FLUX_TASK_LOCAL_ID",
    "SLURM_LOCALID",
];

pub const SRUN_ADVICE: &str = "give srun this MPI's process interface, --mpi=pmix or --mpi=pmi2";

fn number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}

/// Whether srun started this process or an ancestor, with no other launcher since.
pub fn is_slurm_task() -> bool {
    let mut launchers = LOCAL_RANK.into_iter().filter(|name| !name.starts_with("SLURM"));
    number("SLURM_STEP_NUM_TASKS").is_some() && launchers.all(|name| number(name).is_none())
}

/// Whether this was started from a shell or a job script that srun runs. It then inherits a rank's variables.
fn is_in_slurm_shell() -> bool {
    let has_terminal = || {
        let task = number("SLURM_TASK_PID").unwrap_or(0);
        // The tasks of a further srun inherit the variables of `--pty`, but read from a pipe.
        let input = std::fs::read_link(format!("/proc/{task}/fd/0"));
        number("SLURM_PTY_PORT").is_some()
            && number("SLURM_PROCID") == Some(0)
            && task != std::process::id() as usize
            && input.ok().is_none_or(|input| input.starts_with("/dev/pts"))
    };
    is_slurm_task() && (number("SLURM_STEP_NUM_TASKS") == Some(1) || has_terminal())
}

/// The variables that tie such a shell to its own step, and would mislead the ranks that are started from it.
pub fn inherited_wiring() -> Vec<OsString> {
    const BEGINNINGS: [&str; 5] = ["PMI_", "PMIX_", "SLURM_PTY_", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"];

    let is_wiring =
        |name: &str| BEGINNINGS.iter().any(|it| name.starts_with(it)) && !name.starts_with("PMIX_MCA_");
    let names = env::vars_os().map(|(name, _)| name);
    if is_slurm_task() {
        names.filter(|name| name.to_str().is_some_and(is_wiring)).collect()
    } else {
        Vec::new()
    }
}

/// Looks up a variable that holds a number.
type Numbers<'a> = &'a dyn Fn(&str) -> Option<usize>;

fn job_among(number: Numbers) -> Option<(usize, usize, &'static str)> {
    VARIABLES.iter().find_map(|&(rank, size)| Some((number(rank)?, number(size)?, size)))
}

fn rank_among(number: Numbers) -> Option<usize> {
    job_among(number).map(|(rank, ..)| rank).or_else(|| RANK_ONLY.into_iter().find_map(number))
}

fn local_rank_among(number: Numbers) -> Option<usize> {
    LOCAL_RANK.into_iter().find_map(number)
}

/// This process's rank and the job's size, and the variable that gives the size.
pub fn announced_job() -> Option<(usize, usize, &'static str)> {
    job_among(&number).filter(|_| !is_in_slurm_shell())
}

/// This process's rank, if a launcher started it.
pub fn rank() -> Option<usize> {
    rank_among(&number).filter(|_| !is_in_slurm_shell())
}

/// Whether this process is the one to say what all ranks would say alike.
pub fn is_first() -> bool {
    rank().unwrap_or(0) == 0
}

/// This process's rank among those on its host.
pub fn local_rank() -> Option<usize> {
    local_rank_among(&number)
}

/// Whether this process is a rank.
pub fn is_inside_launcher() -> bool {
    rank().is_some()
}

/// The id of the job, under Slurm, PBS, LSF or Flux.
pub fn job_id() -> Option<String> {
    // A launch under Flux is a job of its own, inside the one that the user submitted.
    const VARIABLES: [&str; 5] =
        ["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_ENCLOSING_ID", "FLUX_JOB_ID"];
    VARIABLES.into_iter().find_map(|variable| env::var(variable).ok().filter(|id| !id.is_empty()))
}

/// Whether Slurm has suspended the job. A process under `salloc` runs on meanwhile.
pub fn is_job_suspended() -> bool {
    env::var("SLURM_JOB_ID").is_ok_and(|id| {
        let state =
            Command::new("squeue").args(["--noheader", "--format=%T", &format!("--jobs={id}")]).output();
        state.is_ok_and(|state| state.stdout.starts_with(b"SUSPENDED"))
    })
}

/// A field of the kernel's status of this process.
pub fn own_status(field: &str) -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))
        .map(|value| value.trim().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rank, the job's size and the rank on the host.
    fn place(variables: &str) -> [Option<usize>; 3] {
        let number = |name: &str| {
            variables.split(' ').find_map(|it| it.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
        };
        [rank_among(&number), job_among(&number).map(|(_, size, _)| size), local_rank_among(&number)]
    }

    #[test]
    fn each_launchers_ranks_are_known_also_when_slurm_has_started_its_daemons() {
        const DAEMON: &str = "SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=4 SLURM_LOCALID=0";

        for rank in [
            "PMI_ID=5 MV2_COMM_WORLD_RANK=5 MV2_COMM_WORLD_SIZE=8 MV2_COMM_WORLD_LOCAL_RANK=1",
            "PMI_ID=5 MVP_COMM_WORLD_RANK=5 MVP_COMM_WORLD_SIZE=8 MVP_COMM_WORLD_LOCAL_RANK=1",
            "FLUX_TASK_RANK=5 FLUX_JOB_SIZE=8 FLUX_TASK_LOCAL_ID=1",
            "JSM_NAMESPACE_RANK=5 JSM_NAMESPACE_SIZE=8 JSM_NAMESPACE_LOCAL_RANK=1",
            "PMI_RANK=5 PMI_SIZE=8 MPI_LOCALRANKID=1",
            "OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_RANK=1",
        ] {
            for variables in [rank, &format!("{DAEMON} {rank}")] {
                assert_eq!(place(variables), [5, 8, 1].map(Some), "{variables}");
            }
        }
        assert_eq!(place(DAEMON), [2, 4, 0].map(Some));
        assert_eq!(place("PMI_ID=5"), [Some(5), None, None]);
        // A batch script is no rank.
        assert_eq!(place("SLURM_PROCID=0 SLURM_NTASKS=8")[..2], [None, None]);
    }
}
