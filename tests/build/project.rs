//! Builds and runs the project under settings that a test chooses.

use std::env;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use mpimark_probe::Report;

use crate::support::{Run, SETTINGS, run, skip_for_want_of};

/// The flags and the launcher of the MPI that this test was built against.
pub const C_FLAGS: &str = env!("MPIMARK_C_FLAGS");
pub const LINK_FLAGS: &str = env!("MPIMARK_LINK_FLAGS");
pub const LAUNCHER: &str = env!("MPIMARK_LAUNCHER");

const TARGET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/build");
const PROGRAM: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/build/debug/mpimark");

/// Lets two ranks start on any machine, and keeps their traffic on it.
const LAUNCH_SETTINGS: [(&str, &str); 6] = [
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ("UCX_TLS", "self,sm"),
    ("FI_TCP_IFACE", "lo"),
];

type Settings<'a> = &'a [(&'a str, &'a str)];

/// The shared target folder, held by one test at a time.
pub struct Project {
    _lock: File,
}

impl Project {
    pub fn take() -> Self {
        let lock = File::create(Path::new(TARGET).with_extension("lock")).unwrap();
        lock.lock().unwrap();
        Self { _lock: lock }
    }

    /// `cargo build`, with no MPI setting but `settings`.
    pub fn try_build(&self, settings: Settings) -> Run {
        let mut cargo = clean_command(env!("CARGO"));
        cargo.current_dir(env!("CARGO_MANIFEST_DIR")).envs(settings.iter().copied());
        run(cargo.args(["build", "--locked", "--verbose", "--package", "mpimark", "--target-dir", TARGET]))
    }

    /// Builds, and returns the report that the program then prints.
    #[track_caller]
    pub fn build(&self, settings: Settings) -> Report {
        self.try_build(settings).succeeds();
        self.mpimark(&["features", "--format", "json"]).report()
    }

    pub fn mpimark(&self, arguments: &[&str]) -> Run {
        run(clean_command(PROGRAM).args(arguments))
    }

    /// What `readelf` shows of the libraries that the program needs, and where it looks for them.
    pub fn dynamic_section(&self) -> String {
        run(Command::new("readelf").args(["--dynamic", PROGRAM])).succeeds().stdout
    }

    /// Runs a benchmark on two ranks, briefly, with messages of 8 bytes.
    pub fn launch(&self, launcher: &str, settings: Settings, benchmark: &[&str]) -> Run {
        let brief = ["-m", "8:8", "-i", "10", "-x", "1"];
        job(launcher, settings, &[&[launcher, "-n", "2", PROGRAM], benchmark, &brief].concat())
    }

    pub fn check(&self, launcher: &str, settings: Settings, checks: &[&str]) -> Run {
        job(launcher, settings, &[&[PROGRAM, "check", "--launcher", launcher], checks].concat())
    }

    /// Checks that a benchmark prints its row, and finds the library that it was built against.
    #[track_caller]
    pub fn measures(&self, launcher: &str, benchmark: &[&str]) -> Run {
        let run = self.launch(launcher, &[], benchmark).succeeds();
        assert!(run.stdout.lines().any(|row| row.split_whitespace().next() == Some("8")), "{}", run.stdout);
        assert!(!run.stderr.contains("was built against"), "{}", run.stderr);
        run
    }
}

/// Runs a command that starts ranks through `launcher`, when no other test does.
pub fn job(launcher: &str, settings: Settings, words: &[&str]) -> Run {
    let turn = File::open(env::temp_dir()).unwrap();
    turn.lock().unwrap();
    let mut command = clean_command("timeout");
    command.args(["--kill-after=5", "60"]).args(words).envs(LAUNCH_SETTINGS).envs(settings.iter().copied());
    // Intel MPI looks for its tuning file under this.
    command.env("I_MPI_ROOT", Path::new(launcher).ancestors().nth(2).unwrap_or(Path::new("/")));
    if Path::new("/proc/self").metadata().is_ok_and(|process| process.uid() == 0) {
        command.envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
    }
    run(&mut command)
}

pub fn clean_command(program: &str) -> Command {
    let mut command = Command::new(program);
    for name in SETTINGS {
        command.env_remove(name);
    }
    command
}

/// A file of one of the test libraries, or `None` and a notice if it is not installed.
pub fn installed(path: &str) -> Option<String> {
    let folder = env::var_os("MPIMARK_MPI_DIR").unwrap_or(".mpi".into());
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(path);
    if !path.exists() {
        skip_for_want_of(&format!("{}, which `scripts/matrix --install-only` installs", path.display()));
        return None;
    }
    Some(path.display().to_string())
}
