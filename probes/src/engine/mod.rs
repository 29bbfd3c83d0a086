//! Probes an MPI: reads its header, proves a claim about each symbol, and writes the report.

mod claim;
mod compiler;
mod control;
mod header;
mod identity;
mod parallel;
mod prover;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use compiler::Compiler;
use header::Header;
use identity::identify;
use parallel::both;
use prover::Prover;

use crate::catalogue::{Catalogue, check_name};
use crate::discovery::prefixes;
use crate::{Error, Mpi, Report};

/// A request to probe the catalogue, and any further symbols, on one MPI.
///
/// In a build script the compiler is the `cc` crate's, for Cargo's target. Elsewhere it is `CC`, else the one
/// behind the wrapper if that is installed, else `cc`; with `CFLAGS` and `LDFLAGS`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Probe<'a> {
    mpi: &'a Mpi,
    symbols: Vec<String>,
    isolated: bool,
}

/// What probing found.
#[derive(Clone, Debug)]
pub struct Findings {
    /// The verdicts.
    pub report: Report,
    /// The canonical path of the shared library that defines `MPI_Init`; `None` if it is static or unknown.
    pub library_file: Option<PathBuf>,
    header: Header,
}

impl<'a> Probe<'a> {
    /// Starts with the catalogue's symbols.
    pub fn new(mpi: &'a Mpi) -> Self {
        Self { mpi, symbols: Vec::new(), isolated: false }
    }

    /// Adds a procedure, a constant or a type, spelled as in C.
    pub fn symbol(mut self, name: impl Into<String>) -> Self {
        self.symbols.push(name.into());
        self
    }

    /// Builds one program a symbol: the slow reference that the default must agree with.
    pub fn isolated(self, isolated: bool) -> Self {
        Self { isolated, ..self }
    }

    /// Compiles and links the probes. It runs none, so it works when cross-compiling.
    ///
    /// # Errors
    /// If a name is not a C identifier, or the toolchain fails a control probe.
    pub fn run(&self) -> Result<Findings, Error> {
        self.symbols.iter().try_for_each(|name| check_name(name))?;
        let catalogue = Catalogue::built_in()?;
        let names = catalogue.symbols().map(|(name, _)| name).chain(self.symbols.iter().map(String::as_str));
        let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
        self.examine(&catalogue, &names).map_err(|error| error.about(&self.mpi.origin))
    }

    fn examine(&self, catalogue: &Catalogue, names: &[&str]) -> Result<Findings, Error> {
        let compiler = Compiler::new(self.mpi)?;
        let (library_file, preprocessed) =
            both(|| control::positive(&compiler, self.mpi), || compiler.preprocess());
        let library_file = library_file?;
        let preprocessed =
            preprocessed?.map_err(|messages| control::cannot("preprocess", &compiler, &messages))?;
        let header = Header::parse(&preprocessed);

        let prover = Prover { compiler: &compiler, header: &header };
        let (verdicts, library) = both(
            || if self.isolated { prover.each_alone(names) } else { prover.all(names) },
            || control::negative(&compiler).map(|()| identify(&header, library_file.as_deref())),
        );
        let mut report = catalogue.report(library?, verdicts?);
        report.symbols.iter_mut().for_each(|(name, symbol)| symbol.asked = self.symbols.contains(name));
        Ok(Findings { report, library_file, header })
    }
}

// For mpimark's own build script: no part of the interface.
#[doc(hidden)]
impl Findings {
    /// The folder that [`library_file`](Self::library_file) was installed under.
    pub fn prefix(&self) -> Option<&Path> {
        prefixes(self.library_file.as_deref()?).next()
    }

    /// The replacement text of one of the header's macros.
    pub fn macro_text(&self, name: &str) -> Option<&str> {
        self.header.definition(name).map(|definition| definition.body.as_str())
    }

    /// The procedure that a macro is only another name for, if it is no more than that.
    pub fn alias(&self, name: &str) -> Option<&str> {
        self.header.definition(name)?.alias()
    }
}
