//! The two control probes, without which a broken toolchain would read as all yes or all no.

use std::path::{Path, PathBuf};

use super::claim::{Claim, program};
use super::compiler::{Compiler, Outcome};
use crate::Error;

/// Checks that a link can succeed, and returns the shared library that defines `MPI_Init`.
pub(super) fn positive(compiler: &Compiler) -> Result<Option<PathBuf>, Error> {
    match compiler.build(&program(&[]))? {
        Outcome::Linked { messages, executable } => Ok(shared_library(&messages, &executable)),
        Outcome::NotCompiled(messages) => Err(cannot("compile", compiler, &messages)),
        Outcome::NotLinked(messages) => Err(cannot("link", compiler, &messages)),
    }
}

/// Checks that a link can fail.
pub(super) fn negative(compiler: &Compiler) -> Result<(), Error> {
    match compiler.build(&program(&[&Claim::impossible()]))? {
        Outcome::NotLinked(_) => Ok(()),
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

/// Reads the linker's trace of `MPI_Init`, which sees through linker scripts and search paths.
fn shared_library(trace: &str, executable: &[u8]) -> Option<PathBuf> {
    let line = trace.lines().find(|line| line.ends_with("definition of MPI_Init"))?;
    let linked = Path::new(line.rsplit(": ").nth(1)?);
    let name = linked.file_name()?.to_str().filter(|name| name.contains(".so"))?;
    // The program records the name it will load (libmpi.so.12), which may be a copy of what it was linked to.
    let strings = executable.split(|&byte| byte == 0).filter_map(|bytes| str::from_utf8(bytes).ok());
    let loaded = strings.filter(|it| it.starts_with(name)).map(|it| linked.with_file_name(it));
    loaded.chain([linked.to_owned()]).find_map(|path| path.canonicalize().ok())
}
