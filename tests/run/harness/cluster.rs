//! Eight hosts in namespaces, with Slurm on request: the scripts of `tests/cluster`, for a test.
//!
//! The cluster starts with the first test that takes it, and ends with the test program, however that ends.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use super::{Job, PROGRAM, library, shim, skip_for_want_of};

pub const HOSTS: [&str; 8] = ["n1", "n2", "n3", "n4", "n5", "n6", "n7", "n8"];
const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster");

struct Server {
    /// It stops when its stdin closes.
    _process: Child,
    folder: String,
    has_slurm: bool,
}

impl Server {
    fn start() -> Self {
        let mut serve = Command::new(format!("{SCRIPTS}/cluster"));
        // In a group of its own, so that it lives to clean up after an interrupt.
        serve.args(["serve", &HOSTS.len().to_string()]).process_group(0);
        let mut process = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let folder = BufReader::new(process.stdout.take().unwrap()).lines().next();
        Self {
            _process: process,
            folder: folder.expect("the cluster did not start").unwrap(),
            has_slurm: false,
        }
    }
}

/// The cluster, for one test at a time. Dropping it undoes every fault, and ends whatever jobs have left.
pub struct Cluster(MutexGuard<'static, Server>);

fn succeeds(script: &str) -> bool {
    Command::new("sh").args(["-c", script]).output().is_ok_and(|output| output.status.success())
}

impl Cluster {
    /// None, and the test is said to be skipped, where no cluster can be made.
    pub fn take() -> Option<Self> {
        static SERVER: LazyLock<Mutex<Server>> = LazyLock::new(|| Mutex::new(Server::start()));
        if !succeeds("unshare --net --mount --pid --fork sh -c 'tc qdisc && ps -V'") {
            skip_for_want_of("root with the right to make namespaces, iproute2 and procps");
            return None;
        }
        Some(Self(SERVER.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    /// The same with Slurm running on it.
    pub fn with_slurm() -> Option<Self> {
        if !succeeds("test -x /usr/sbin/slurmctld -a -x /usr/sbin/slurmd -a -x /usr/sbin/munged") {
            skip_for_want_of("Debian's slurm-wlm, munge and libpmi2-0");
            return None;
        }
        let mut cluster = Self::take()?;
        if !cluster.0.has_slurm {
            cluster.script("slurm", &[]);
            cluster.0.has_slurm = true;
        }
        Some(cluster)
    }

    /// Jobs on these hosts, with one rank on each. Their commands start on n1.
    pub fn on<'a>(&'a self, hosts: &'a [&'a str]) -> Placement<'a> {
        Placement { cluster: self, hosts, per_host: 1, casualty: None }
    }

    /// The stdout of a shell command on a host, or on `switch`.
    pub fn shell(&self, host: &str, command: &str) -> String {
        self.script("cluster", &["on", host, "sh", "-c", command])
    }

    /// The same for a command that asks Slurm, or tells it something.
    pub fn slurm(&self, command: &str) -> String {
        self.shell("n1", &format!("export SLURM_CONF={}/slurm/slurm.conf; {command}", self.0.folder))
    }

    /// Limits a host's link both ways, to a rate such as `100mbit`.
    pub fn slow(&self, host: &str, rate: &str) {
        self.script("cluster", &["slow", host, rate]);
    }

    pub fn slow_sending(&self, host: &str, rate: &str) {
        self.script("cluster", &["slow", host, rate, "out"]);
    }

    pub fn slow_receiving(&self, host: &str, rate: &str) {
        self.script("cluster", &["slow", host, rate, "in"]);
    }

    pub fn slow_pair(&self, from: &str, to: &str, rate: &str) {
        self.script("cluster", &["slow-pair", from, to, rate]);
    }

    /// Drops all of a host's packets silently.
    pub fn cut(&self, host: &str) {
        self.script("cluster", &["cut", host]);
    }

    pub fn heal(&self, host: &str) {
        self.script("cluster", &["heal", host]);
    }

    /// Moves these hosts to a second switch, which a trunk of this rate joins to the first.
    pub fn split(&self, hosts: &[&str], trunk_rate: &str) {
        self.script("cluster", &[&["split", trunk_rate], hosts].concat());
    }

    /// A path at which each host sees a folder of its own.
    pub fn local_folder(&self) -> PathBuf {
        Path::new(&self.0.folder).join("local")
    }

    /// Where a test finds what this host sees there.
    pub fn local_folder_of(&self, host: &str) -> PathBuf {
        Path::new(&self.0.folder).join(host).join("local")
    }

    /// The host, id and command of each process that is left on the hosts.
    pub fn strays(&self) -> Vec<String> {
        self.script("cluster", &["strays"]).lines().map(str::to_owned).collect()
    }

    #[track_caller]
    fn script(&self, name: &str, arguments: &[&str]) -> String {
        let output =
            Command::new(format!("{SCRIPTS}/{name}")).arg(&self.0.folder).args(arguments).output().unwrap();
        let is_fine = output.status.success() || std::thread::panicking();
        assert!(is_fine, "{name} {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.script("cluster", &["restore"]);
        if self.0.has_slurm {
            self.slurm("scancel --user=root");
        }
    }
}

/// The hosts of a job, and its ranks on each.
#[derive(Clone, Copy)]
pub struct Placement<'a> {
    cluster: &'a Cluster,
    hosts: &'a [&'a str],
    per_host: usize,
    casualty: Option<&'a str>,
}

impl<'a> Placement<'a> {
    /// Has every rank meet this fate of the `casualty` shim.
    pub fn casualty(self, casualty: &'a str) -> Self {
        Self { casualty: Some(casualty), ..self }
    }

    pub fn per_host(self, per_host: usize) -> Self {
        Self { per_host, ..self }
    }

    /// `mpiexec -n RANKS mpimark COMMAND`.
    pub fn mpiexec(self, command: &str) -> Job {
        self.with_host_file(Job::mpimark(self.hosts.len() * self.per_host, command))
    }

    /// Any job, such as `Job::alone("run")`, where the library's mpiexec has a file of these hosts.
    pub fn with_host_file(self, job: Job) -> Job {
        self.start(job, &[&self.hosts.join(","), &self.per_host.to_string()], "")
    }

    /// `salloc mpimark COMMAND`.
    pub fn salloc(self, command: &str) -> Job {
        self.in_allocation(Job::alone(command))
    }

    /// Any job under `salloc`.
    pub fn in_allocation(self, job: Job) -> Job {
        self.start(job, &["slurm"], &format!("salloc --quiet {}", self.allocation()))
    }

    /// `salloc srun mpimark COMMAND`.
    pub fn srun(self, command: &str) -> Job {
        self.start(Job::alone(command), &["slurm"], &format!("salloc --quiet {} srun", self.allocation()))
    }

    /// Submits a script that has mpimark on its `PATH`, and waits for it. Its output is the file `job.out`.
    pub fn sbatch(self, script: &str) -> Job {
        self.submit(&self.allocation(), script, "")
    }

    /// The same for a script that asks for its own nodes, and takes these arguments.
    pub fn sbatch_as_written(self, script: &str, arguments: &str) -> Job {
        self.submit("", script, arguments)
    }

    fn submit(self, flags: &str, script: &str, arguments: &str) -> Job {
        let programs = Path::new(PROGRAM).parent().unwrap().display();
        let job = Job::alone("").env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
        // The job's own word, which is the program's path, is not for the script. `sbatch --wait` would look
        // only after 2, 10 and 42 seconds.
        let sbatch = format!(
            "id=$(sbatch --parsable --output=job.out {flags} job.sh {arguments}) || exit
             while squeue --noheader --jobs=$id | grep -q .; do sleep 0.2; done
             scontrol show job $id | grep -q JobState=COMPLETED"
        );
        self.start(job.file("job.sh", script).file("submit", &sbatch), &["slurm"], "sh submit")
    }

    fn allocation(self) -> String {
        let (list, nodes) = (self.hosts.join(","), self.hosts.len());
        format!("--nodelist={list} --nodes={nodes} --ntasks-per-node={}", self.per_host)
    }

    /// `launch` is for the script `settings`, and `scheduler` goes before the job's own words.
    fn start(self, job: Job, launch: &[&str], scheduler: &str) -> Job {
        let families = [("Open MPI", "openmpi"), ("Intel MPI", "intel")];
        let family = families.iter().find(|(vendor, _)| library::is(vendor)).map_or("mpich", |it| it.1);
        let settings = self.cluster.script("settings", &[&[family], launch].concat());
        let variables = settings.lines().map(|line| line.split_once('=').unwrap());
        let job = variables.fold(job, |job, (name, value)| job.env(name, value));
        // Over UCX, MPICH 5.0.2 announces 4 KiB of its heap as its address, at times in a line too long for Slurm.
        let needs_short_address = launch == ["slurm"] && library::is("MPICH 5.0");
        let job = if needs_short_address { job.env("MPIR_CVAR_CH4_NETMOD", "ofi") } else { job };
        let job = self.casualty.iter().fold(job, |job, casualty| {
            job.append("LD_PRELOAD", &format!(":{}", shim::build("casualty").display()))
                .append("OMPI_MCA_mca_base_env_list", ";CASUALTY")
                .env("CASUALTY", casualty)
        });
        let script = format!("{SCRIPTS}/cluster");
        job.under(
            [&script, &self.cluster.0.folder, "on", "n1"].into_iter().chain(scheduler.split_whitespace()),
        )
    }
}
