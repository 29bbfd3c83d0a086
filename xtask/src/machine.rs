//! Builds and runs programs against one MPI library, with a scratch folder for what they write.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use mpimark_results::{Row, Stored};
use tempfile::TempDir;

pub struct Machine {
    /// As `scripts/libraries.sh` names it.
    pub library: &'static str,
    /// Of a library that is not the system's.
    pub prefix: PathBuf,
    wrapper: PathBuf,
    pub launcher: PathBuf,
    scratch: TempDir,
}

/// A command that has ended.
pub struct Finished {
    /// From start to end, the launch included.
    pub seconds: f64,
    pub stdout: String,
    /// Holds the same text, until the next command runs.
    file: PathBuf,
}

/// Keeps the tests' MPI jobs and other timings off the machine until it is dropped.
pub fn lock() -> Result<File> {
    let folder = File::open(std::env::temp_dir())?;
    folder.lock()?;
    Ok(folder)
}

/// Runs a step of preparation, whose messages go to the terminal.
pub fn prepare(command: &mut Command) -> Result<()> {
    ensure!(command.status().with_context(|| format!("{command:?}"))?.success(), "{command:?} failed");
    Ok(())
}

impl Machine {
    /// Installs the library if it is not there.
    pub fn with(library: &'static str) -> Result<Self> {
        prepare(Command::new("scripts/matrix").args(["--install-only", library]))?;
        let libraries = std::env::var_os("MPIMARK_MPI_DIR").unwrap_or(".mpi".into());
        let path_from = |function: &str| -> Result<PathBuf> {
            let script =
                format!("source scripts/common.sh; source scripts/libraries.sh; {function} {library}");
            Ok(String::from_utf8(Command::new("bash").args(["-c", &script]).output()?.stdout)?.trim().into())
        };
        let (prefix, scratch) = (std::path::absolute(libraries)?.join(library), TempDir::new()?);
        Ok(Self {
            library,
            prefix,
            wrapper: path_from("wrapper_of")?,
            launcher: path_from("launcher_of")?,
            scratch,
        })
    }

    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A release build of mpimark in this target folder.
    pub fn cargo_build(&self, target: &Path) -> Command {
        let mut cargo = self.command(env!("CARGO"));
        cargo.args(["build", "--locked", "--quiet", "--release", "--package", "mpimark", "--target-dir"]);
        cargo.arg(target).env("MPICC", &self.wrapper);
        cargo
    }

    /// Compiles `scripts/peers/SOURCE` into the scratch file `name`.
    pub fn compile(&self, source: &str, flags: &[&str], name: &str) -> Result<PathBuf> {
        let mut mpicc = self.command(&self.wrapper);
        mpicc.arg("-O2").args(flags).arg(Path::new("scripts/peers").join(source));
        mpicc.arg(format!("-Wl,-rpath,{}/lib", self.prefix.display()));
        prepare(mpicc.arg("-o").arg(self.scratch(name)))?;
        Ok(self.scratch(name))
    }

    /// A command whose MPI traffic stays on this host.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.envs([
            ("UCX_TLS", "self,sm"),
            ("FI_TCP_IFACE", "lo"),
            ("MPICH_CC", "gcc"),
            ("OMPI_CC", "gcc"),
            ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
            ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
        ]);
        command.env("I_MPI_ROOT", &self.prefix).env_remove("LD_LIBRARY_PATH");
        command
    }

    /// `PROGRAM ARGUMENTS` under a time limit. The arguments are split at spaces.
    pub fn alone(&self, program: &Path, arguments: &str) -> Command {
        let mut command = self.command("timeout");
        command.arg("600").arg(program).args(arguments.split_whitespace());
        command
    }

    /// The same on two ranks, after the launcher's own `flags`.
    pub fn launch(&self, flags: &str, program: &Path, arguments: &str) -> Command {
        let mut command = self.alone(&self.launcher, &format!("-n 2 {flags}"));
        command.arg(program).args(arguments.split_whitespace());
        command
    }

    /// The same with each rank on a core of its own.
    pub fn bound(&self, program: &Path, arguments: &str) -> Command {
        self.launch("-bind-to core", program, arguments)
    }

    pub fn run(&self, command: Command) -> Result<Finished> {
        self.run_accepting(&[0], command)
    }

    /// Output goes to files, never to a pipe: a reader beside the job would take a core from a rank.
    pub fn run_accepting(&self, statuses: &[i32], mut command: Command) -> Result<Finished> {
        let [file, errors] = ["stdout", "stderr"].map(|name| self.scratch(name));
        command.stdin(Stdio::null()).stdout(File::create(&file)?).stderr(File::create(&errors)?);
        let start = Instant::now();
        let status = command.status().with_context(|| format!("{command:?}"))?;
        let (seconds, stdout) = (start.elapsed().as_secs_f64(), fs::read_to_string(&file)?);
        if !status.code().is_some_and(|code| statuses.contains(&code)) {
            let words: Vec<_> = command.get_args().map(OsStr::to_string_lossy).collect();
            bail!("{status} from `{}`\n{stdout}{}", words.join(" "), fs::read_to_string(errors)?);
        }
        Ok(Finished { seconds, stdout, file })
    }

    /// Refuses a build for another library, whose figures would be filed under this one.
    pub fn check_build(&self, program: &Path) -> Result<()> {
        let features = self.run(self.alone(program, "features --format json"))?;
        let Stored::Features(report) = features.stored()? else { bail!("no feature report") };
        let (vendor, version) = (&report.library.vendor, &report.library.version);
        let is_right = self.library.split_once('-').is_some_and(|(name, release)| {
            vendor.to_lowercase().replace(' ', "").starts_with(name) && version.starts_with(release)
        });
        ensure!(
            is_right,
            "{} is built for {vendor} {version}; this part needs {}",
            program.display(),
            self.library
        );
        Ok(())
    }
}

/// The rows of mpimark's JSON or of OMB's text.
pub fn rows(file: &Path) -> Result<Vec<Row>> {
    match mpimark_results::read(file)? {
        Stored::Measured(measured) => Ok(measured.results.results),
        _ => bail!("{} holds no timings", file.display()),
    }
}

impl Finished {
    /// What it printed, as a file of results.
    pub fn stored(&self) -> Result<Stored> {
        Ok(mpimark_results::read(&self.file)?)
    }

    /// The only row that it printed.
    pub fn row(&self) -> Result<Row> {
        let [row] = <[Row; 1]>::try_from(rows(&self.file)?).ok().with_context(|| self.unexpected())?;
        Ok(row)
    }

    pub fn mean(&self) -> Result<f64> {
        self.row()?.mean.with_context(|| self.unexpected())
    }

    pub fn unexpected(&self) -> String {
        format!("expected one figure in:\n{}", self.stdout)
    }
}
