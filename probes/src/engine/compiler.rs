//! Runs a compiler. Nothing that it produces is ever executed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use tempfile::TempDir;

use crate::discovery::{C, Language, in_build_script, words_of};
use crate::{Error, Mpi};

#[derive(Clone)]
pub(super) struct Compiler {
    language: &'static Language,
    program: OsString,
    compile_flags: Vec<OsString>,
    link_flags: Vec<String>,
    includes: &'static str,
}

/// How far a program got, with what the tools said.
pub(super) enum Outcome {
    NotCompiled(String),
    NotLinked { messages: String, object: Vec<u8> },
    Linked { messages: String, executable: Vec<u8> },
}

/// No verdict rests on a warning, so -Werror must not turn one into a verdict.
const NO_WARNINGS: &str = "-w";

impl Compiler {
    pub(super) fn new(mpi: &Mpi) -> Result<Self, Error> {
        if !in_build_script() {
            return Ok(Self { includes: mpi.includes(), ..Self::of(&C, mpi)? });
        }
        let tool = cc::Build::new().warnings(false).debug(false).try_get_compiler();
        let command = tool.map_err(|error| Error::new(format!("no C compiler: {error}")))?.to_command();
        let own_flags = mpi.compile_flags().into_iter().chain([NO_WARNINGS.into()]).map(OsString::from);
        Ok(Self {
            language: &C,
            program: command.get_program().into(),
            compile_flags: command.get_args().map(OsString::from).chain(own_flags).collect(),
            link_flags: mpi.link_flags(),
            includes: mpi.includes(),
        })
    }

    /// The compiler that the language's variable names, else the one behind the wrapper, else the usual one.
    pub(super) fn of(language: &'static Language, mpi: &Mpi) -> Result<Self, Error> {
        let named = if mpi.is_named_by_compiler { Vec::new() } else { words_of(language.compiler_variable)? };
        let command = if named.is_empty() { mpi.wrapped_compiler().unwrap_or_default() } else { &named };
        let mut command = command.iter().cloned();
        let program = command.next().unwrap_or(language.usual_compiler.into()).into();
        let flags = command.chain(words_of(language.flags_variable)?).chain(mpi.compile_flags());
        Ok(Self {
            language,
            program,
            compile_flags: flags.chain([NO_WARNINGS.into()]).map(OsString::from).collect(),
            link_flags: [words_of("LDFLAGS")?, mpi.link_flags()].concat(),
            includes: "",
        })
    }

    /// For claims about the linker alone, which compile sooner without the header.
    pub(super) fn without_header(&self) -> Self {
        Self { includes: "int MPI_Init(int *, char ***);\n", ..self.clone() }
    }

    /// The same compiler with only these flags to say which warnings are errors, for a program that has its own includes.
    pub(super) fn strict(&self, flags: &[&str]) -> Self {
        let decides_on_warnings =
            |flag: &str| [NO_WARNINGS, "--no-warnings"].contains(&flag) || flag.starts_with("-Werror");
        let kept =
            self.compile_flags.iter().filter(|flag| !flag.to_str().is_some_and(decides_on_warnings)).cloned();
        let compile_flags = kept.chain(flags.iter().map(OsString::from)).collect();
        Self { compile_flags, includes: "", ..self.clone() }
    }

    /// The preprocessed headers with their macro definitions, or the compiler's complaint.
    pub(super) fn preprocess(&self) -> Result<Result<String, String>, Error> {
        let folder = self.workspace("")?;
        self.run(self.command().args(["-E", "-P", "-dD"]).arg(folder.path().join(self.language.source)))
    }

    /// The object file, or the compiler's complaint.
    pub(super) fn object(&self, program: &str) -> Result<Result<Vec<u8>, String>, Error> {
        let folder = self.workspace(program)?;
        let read = |object| fs::read(object).map_err(|error| format!("the compiler left no object: {error}"));
        Ok(self.compile(folder.path())?.and_then(read))
    }

    /// Compiles, then links, so that the stage that fails tells undeclared from unlinked.
    pub(super) fn build(&self, program: &str) -> Result<Outcome, Error> {
        self.link(program, |link, object| link.arg(object).args(&self.link_flags))
    }

    /// Links the program with a second one, which must compile.
    pub(super) fn build_with(&self, program: &str, second: &str) -> Result<Outcome, Error> {
        let folder = self.workspace(second)?;
        let second = folder.path().join(self.language.source);
        self.link(program, |link, object| link.arg(object).arg(second).args(&self.link_flags))
    }

    /// Links the program after the libraries: GNU ld reports a clash with them only in that order.
    pub(super) fn build_last(&self, program: &str) -> Result<Outcome, Error> {
        let libraries = self.link_flags.iter().filter(|flag| *flag != "-Wl,--as-needed");
        self.link(program, |link, object| link.args(libraries).arg(object))
    }

    /// Links an object again, as if the library had these names.
    pub(super) fn link_supplying(&self, object: &[u8], names: &[&str]) -> Result<Outcome, Error> {
        let folder = self.workspace("")?;
        let file = folder.path().join("probe.o");
        fs::write(&file, object).map_err(unwritable)?;
        let supplied = names.iter().map(|name| format!("-Wl,--defsym={name}=main"));
        self.link_object(&file, |link, object| link.arg(object).args(supplied).args(&self.link_flags))
    }

    fn compile(&self, folder: &Path) -> Result<Result<PathBuf, String>, Error> {
        let (source, object) = (folder.join(self.language.source), folder.join("probe.o"));
        let mut compile = self.command();
        // Link-time optimisation would put off some of the C compiler's errors until the link.
        compile.args((self.language.name == C.name).then_some("-fno-lto"));
        Ok(self.run(compile.arg("-c").arg(source).arg("-o").arg(&object))?.map(|_| object))
    }

    fn link(
        &self,
        program: &str,
        add_inputs: impl FnOnce(&mut Command, PathBuf) -> &mut Command,
    ) -> Result<Outcome, Error> {
        let folder = self.workspace(program)?;
        let object = match self.compile(folder.path())? {
            Ok(object) => object,
            Err(messages) => return Ok(Outcome::NotCompiled(messages)),
        };
        self.link_object(&object, add_inputs)
    }

    fn link_object(
        &self,
        object: &Path,
        add_inputs: impl FnOnce(&mut Command, PathBuf) -> &mut Command,
    ) -> Result<Outcome, Error> {
        let (mut link, executable) = (self.command(), object.with_file_name("probe"));
        let not_linked =
            |messages| Outcome::NotLinked { messages, object: fs::read(object).unwrap_or_default() };
        add_inputs(&mut link, object.into()).arg("-o").arg(&executable).arg("-Wl,--trace-symbol=MPI_Init");
        Ok(match (self.run(&mut link)?, fs::read(executable)) {
            (Ok(messages), Ok(executable)) => Outcome::Linked { messages, executable },
            (Ok(_), Err(error)) => not_linked(format!("the linker left no program: {error}")),
            (Err(messages), _) => {
                let is_trace = |line: &&str| line.ends_with(" MPI_Init") && !line.contains("undefined");
                not_linked(Vec::from_iter(messages.lines().filter(|line| !is_trace(line))).join("\n"))
            }
        })
    }

    pub(super) fn name(&self) -> String {
        self.program.to_string_lossy().into_owned()
    }

    fn workspace(&self, program: &str) -> Result<TempDir, Error> {
        let write = || -> io::Result<TempDir> {
            let folder = TempDir::with_prefix("mpimark-probe-")?;
            fs::write(folder.path().join(self.language.source), [self.includes, program].concat())?;
            Ok(folder)
        };
        write().map_err(unwritable)
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.compile_flags).env("LC_ALL", "C").stdin(Stdio::null());
        command
    }

    /// All output on success, the error output on failure. A compiler that is killed has given no answer.
    fn run(&self, command: &mut Command) -> Result<Result<String, String>, Error> {
        let broken = |cause: String| {
            let (Language { name, compiler_variable, .. }, program) = (self.language, self.name());
            Error::new(format!(
                "the {name} compiler `{program}` {cause}; install one, or set {compiler_variable}"
            ))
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

fn unwritable(error: io::Error) -> Error {
    Error::new(format!("cannot write a probe: {error}; set TMPDIR to a writable folder"))
}

/// The first line with `keyword`, from there on: what precedes it is a temporary path.
pub(super) fn excerpt(messages: &str, keyword: &str) -> String {
    let from_keyword =
        messages.lines().find_map(|line| Some(&line[line.find(&format!(" {keyword}"))? + 1..]));
    from_keyword.or(messages.lines().last()).unwrap_or("the compiler gave no reason").into()
}
