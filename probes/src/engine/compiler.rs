//! Runs the C compiler. Nothing that it produces is ever executed.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use tempfile::TempDir;

use crate::discovery::in_build_script;
use crate::{Error, Mpi};

pub(super) struct Compiler {
    program: OsString,
    compile_flags: Vec<OsString>,
    link_flags: Vec<String>,
    includes: &'static str,
}

/// How far a program got, with what the tools said.
pub(super) enum Outcome {
    NotCompiled(String),
    NotLinked(String),
    Linked { messages: String, executable: Vec<u8> },
}

impl Compiler {
    pub(super) fn new(mpi: &Mpi) -> Result<Self, Error> {
        let mut link_flags = mpi.link_flags();
        let (program, mut compile_flags) = if in_build_script() {
            let tool = cc::Build::new().warnings(false).debug(false).try_get_compiler();
            let command = tool.map_err(|error| Error::new(format!("no C compiler: {error}")))?.to_command();
            (command.get_program().to_owned(), command.get_args().map(OsString::from).collect())
        } else {
            let named = words_of("CC")?;
            let command = if named.is_empty() { mpi.wrapped_compiler().unwrap_or_default() } else { &named };
            let mut words = command.iter().cloned().chain(words_of("CFLAGS")?).map(OsString::from);
            let program = if command.is_empty() { None } else { words.next() };
            link_flags.splice(..0, words_of("LDFLAGS")?);
            (program.unwrap_or("cc".into()), words.collect::<Vec<_>>())
        };
        compile_flags.extend(mpi.compile_flags().into_iter().map(OsString::from));
        // No verdict rests on a warning, so -Werror must not turn one into a verdict.
        compile_flags.push("-w".into());
        Ok(Self { program, compile_flags, link_flags, includes: mpi.includes() })
    }

    /// The preprocessed headers with their macro definitions, or the compiler's complaint.
    pub(super) fn preprocess(&self) -> Result<Result<String, String>, Error> {
        let folder = self.workspace("")?;
        self.run(self.command().args(["-E", "-P", "-dD"]).arg(folder.path().join("probe.c")))
    }

    /// Compiles, then links, so that the stage that fails tells undeclared from unlinked.
    pub(super) fn build(&self, program: &str) -> Result<Outcome, Error> {
        self.build_with(program, |link, object| link.arg(object).args(&self.link_flags))
    }

    /// Links the program after the libraries: GNU ld reports a clash with them only in that order.
    pub(super) fn build_last(&self, program: &str) -> Result<Outcome, Error> {
        let libraries = self.link_flags.iter().filter(|flag| *flag != "-Wl,--as-needed");
        self.build_with(program, |link, object| link.args(libraries).arg(object))
    }

    fn build_with(
        &self,
        program: &str,
        add_inputs: impl FnOnce(&mut Command, PathBuf) -> &mut Command,
    ) -> Result<Outcome, Error> {
        let folder = self.workspace(program)?;
        let [source, object, executable] = ["probe.c", "probe.o", "probe"].map(|it| folder.path().join(it));
        // Link-time optimisation would put off some of the compiler's errors until the link.
        let mut compile = self.command();
        compile.args(["-fno-lto", "-c"]).arg(source).arg("-o").arg(&object);
        if let Err(messages) = self.run(&mut compile)? {
            return Ok(Outcome::NotCompiled(messages));
        }
        let mut link = self.command();
        add_inputs(&mut link, object).arg("-o").arg(&executable).arg("-Wl,--trace-symbol=MPI_Init");
        Ok(match (self.run(&mut link)?, fs::read(executable)) {
            (Ok(messages), Ok(executable)) => Outcome::Linked { messages, executable },
            (Ok(_), Err(error)) => Outcome::NotLinked(format!("the linker left no program: {error}")),
            (Err(messages), _) => {
                let is_trace = |line: &&str| line.ends_with(" MPI_Init") && !line.contains("undefined");
                Outcome::NotLinked(Vec::from_iter(messages.lines().filter(|line| !is_trace(line))).join("\n"))
            }
        })
    }

    pub(super) fn name(&self) -> String {
        self.program.to_string_lossy().into_owned()
    }

    fn workspace(&self, program: &str) -> Result<TempDir, Error> {
        let write = || -> io::Result<TempDir> {
            let folder = TempDir::with_prefix("mpimark-probe-")?;
            fs::write(folder.path().join("probe.c"), [self.includes, program].concat())?;
            Ok(folder)
        };
        write().map_err(|error| {
            Error::new(format!("cannot write a probe: {error}; set TMPDIR to a writable folder"))
        })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.compile_flags).env("LC_ALL", "C").stdin(Stdio::null());
        command
    }

    /// All output on success, the error output on failure. A compiler that is killed has given no answer.
    fn run(&self, command: &mut Command) -> Result<Result<String, String>, Error> {
        let broken = |cause: String| {
            Error::new(format!("the C compiler `{}` {cause}; install one, or set CC", self.name()))
        };
        let output = command.output().map_err(|error| broken(format!("did not start: {error}")))?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        match output.status.code() {
            Some(0) => Ok(Ok([stdout, stderr].concat())),
            Some(_) => Ok(Err(stderr.into_owned())),
            None => Err(broken(format!("was stopped ({})", output.status))),
        }
    }
}

fn words_of(variable: &str) -> Result<Vec<String>, Error> {
    let value = env::var_os(variable).unwrap_or_default();
    shell_words::split(&value.to_string_lossy()).map_err(|error| Error::new(format!("{variable}: {error}")))
}
