//! Whether programs in Fortran and C++ compile and link.

use std::collections::BTreeMap;
use std::path::Path;

use super::compiler::{Compiler, Outcome, excerpt};
use super::control::library_file;
use super::parallel;
use crate::discovery::{CXX, FORTRAN, Language};
use crate::{Build, Error, Mpi};

const CXX_PROGRAM: &str = include_str!("../../c/binding.cpp");
const FORTRAN_PROGRAM: &str = include_str!("../../c/binding.f90");

/// `library` is the file that C programs load.
pub(super) fn all(mpi: &Mpi, library: Option<&Path>) -> BTreeMap<String, Build> {
    let fortran = |lines| FORTRAN_PROGRAM.replace("@BINDING@", lines);
    let bindings = [
        ("C++", &CXX, CXX_PROGRAM.to_owned()),
        ("mpif.h", &FORTRAN, fortran("implicit none\n    include 'mpif.h'")),
        ("use mpi", &FORTRAN, fortran("use mpi\n    implicit none")),
        ("use mpi_f08", &FORTRAN, fortran("use mpi_f08\n    implicit none")),
    ];
    let verdicts = parallel::map(&bindings, |(name, language, program)| {
        (name.to_string(), build(mpi, library, language, program).map_err(|error| error.to_string()).into())
    });
    verdicts.into_iter().collect()
}

fn build(mpi: &Mpi, library: Option<&Path>, language: &'static Language, program: &str) -> Result<(), Error> {
    let mpi = mpi.in_language(language)?;
    let compiler = Compiler::of(language, &mpi)?;
    let cause = match compiler.build(program)? {
        Outcome::Linked { messages, executable } => match library.zip(library_file(&messages, &executable)) {
            Some((ours, theirs)) if ours != theirs => {
                format!("links another MPI ({}); name this one's {} wrapper", theirs.display(), language.name)
            }
            _ => return Ok(()),
        },
        Outcome::NotLinked { messages, .. } => format!("cannot link it: {}", excerpt(&messages, "undefined")),
        Outcome::NotCompiled(messages) => format!("cannot compile it: {}", complaint(&messages)),
    };
    Err(Error::new(format!("`{}` {cause}", compiler.name())))
}

fn complaint(messages: &str) -> String {
    // gfortran gives the place and the error a line each.
    let own_line = messages.lines().find(|line| line.contains("Error: "));
    let complaint = own_line.map_or_else(|| excerpt(messages, "error"), String::from);
    match complaint.contains("module") && !complaint.contains("No such file") {
        true => format!("{complaint} (a module serves only the compiler that made it; set FC to that one)"),
        false => complaint,
    }
}
