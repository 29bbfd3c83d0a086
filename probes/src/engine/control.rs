//! The two control probes, without which a broken toolchain would read as all yes or all no.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::claim::{Claim, program};
use super::compiler::{Compiler, Outcome};
use crate::{Error, Mpi};

/// Shows that a link can succeed. Any program of probes that links does, so it seldom needs one of its own.
pub(super) struct Positive<'a> {
    compiler: &'a Compiler,
    mpi: &'a Mpi,
    library_file: OnceLock<Result<Option<PathBuf>, Error>>,
}

impl<'a> Positive<'a> {
    pub(super) fn new(compiler: &'a Compiler, mpi: &'a Mpi) -> Self {
        Self { compiler, mpi, library_file: OnceLock::new() }
    }

    /// Whether it linked.
    pub(super) fn witness(&self, outcome: &Outcome) -> bool {
        let is_linked = matches!(outcome, Outcome::Linked { .. });
        if is_linked {
            self.library_file.get_or_init(|| self.judge(outcome));
        }
        is_linked
    }

    /// The shared library that defines `MPI_Init`.
    pub(super) fn check(&self) -> Result<Option<PathBuf>, Error> {
        self.library_file.get_or_init(|| self.judge(&self.compiler.build(&program(&[]))?)).clone()
    }

    fn judge(&self, outcome: &Outcome) -> Result<Option<PathBuf>, Error> {
        let (trace, executable) = match outcome {
            Outcome::Linked { messages, executable } => (messages, executable),
            Outcome::NotCompiled(messages) => return Err(cannot("compile", self.compiler, messages)),
            Outcome::NotLinked { messages, .. } => return Err(cannot("link", self.compiler, messages)),
        };
        let Some(linked) = shared_library(trace) else { return Ok(None) };
        if let Some(meant) = passed_over(linked, self.mpi) {
            let cause = format!("the linker passed over {} for {}", meant.display(), linked.display());
            return Err(cannot("link", self.compiler, &cause));
        }
        Ok(loaded_file(linked, executable))
    }
}

/// Checks that a link can fail.
pub(super) fn negative(compiler: &Compiler) -> Result<(), Error> {
    match compiler.without_header().build(&program(&[&Claim::impossible()]))? {
        Outcome::NotLinked { .. } => Ok(()),
        Outcome::NotCompiled(messages) => Err(cannot("compile", compiler, &messages)),
        Outcome::Linked { .. } => Err(Error::new(
            "the linker accepts a procedure that no library has, so a link proves nothing.\n\
             Remove the flag that makes it ignore unresolved symbols (--unresolved-symbols, \
             --warn-unresolved-symbols, -shared) from the wrapper, CFLAGS or LDFLAGS.",
        )),
    }
}

pub(super) fn cannot(stage: &str, compiler: &Compiler, messages: &str) -> Error {
    Error::new(format!(
        "`{}` cannot {stage} the simplest MPI program:\n{}\n\
         Check that this MPI's development files are installed, that it is built for the same \
         architecture as the compiler, and that CC and CFLAGS are right.",
        compiler.name(),
        messages.trim_end()
    ))
}

/// The shared library from which a linked program gets `MPI_Init`.
pub(super) fn library_file(trace: &str, executable: &[u8]) -> Option<PathBuf> {
    loaded_file(shared_library(trace)?, executable)
}

/// Reads the linker's trace of `MPI_Init`, which sees through linker scripts and search paths.
fn shared_library(trace: &str) -> Option<&Path> {
    let line = trace.lines().find(|line| line.ends_with("definition of MPI_Init"))?;
    let linked = Path::new(line.rsplit(": ").nth(1)?);
    linked.file_name()?.to_str()?.contains(".so").then_some(linked)
}

/// A linker skips a library of the wrong architecture in silence, and may then find the system's MPI.
fn passed_over(linked: &Path, mpi: &Mpi) -> Option<PathBuf> {
    let name = linked.file_name()?;
    let candidates = |folder: &Path| [folder.join(name), folder.join(name).with_extension("a")];
    let meant = mpi.library_folders().into_iter().flat_map(candidates).find(|file| file.is_file())?;
    let mut magic = [0; 4];
    File::open(&meant).ok()?.read_exact(&mut magic).ok()?;
    // Anything else is a linker script, which may well lead to another folder.
    let is_binary = [b"\x7fELF", b"!<ar"].contains(&&magic);
    let same_folder = meant.parent()?.canonicalize().ok() == linked.parent()?.canonicalize().ok();
    (is_binary && !same_folder && meant.canonicalize().ok() != linked.canonicalize().ok()).then_some(meant)
}

/// A program records the name that it will load (libmpi.so.12), which may be a copy of what it was linked to.
fn loaded_file(linked: &Path, executable: &[u8]) -> Option<PathBuf> {
    let name = linked.file_name()?.to_str()?;
    let strings = executable.split(|&byte| byte == 0).filter_map(|bytes| str::from_utf8(bytes).ok());
    let loaded = strings.filter(|it| it.starts_with(name)).map(|it| linked.with_file_name(it));
    loaded.chain([linked.to_owned()]).find_map(|path| path.canonicalize().ok())
}
