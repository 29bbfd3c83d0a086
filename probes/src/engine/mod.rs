//! Probes an MPI: reads its header, proves a claim about each symbol, and writes the report.

mod bindings;
mod claim;
mod compiler;
mod control;
mod header;
mod identity;
mod numbers;
mod parallel;
mod prover;
mod snippet;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use compiler::Compiler;
use control::Positive;
use header::Header;
use identity::identify;
use numbers::{Quantity, Question};
use parallel::both;
use prover::Prover;

use crate::catalogue::Catalogue;
use crate::discovery::prefixes;
use crate::identifier::check_name;
use crate::{Error, Launcher, Mpi, Number, Report};

/// A request to probe the catalogue, and any further symbols, on one MPI.
///
/// In a build script the compiler is the `cc` crate's, for Cargo's target. Elsewhere it is `CC`, else the one
/// behind the wrapper if that is installed, else `cc`; with `CFLAGS` and `LDFLAGS`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Probe<'a> {
    mpi: &'a Mpi,
    symbols: BTreeSet<String>,
    numbers: BTreeSet<(Quantity, String)>,
    snippets: Vec<(String, String)>,
    bindings: bool,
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
        let (symbols, numbers) = Default::default();
        Self { mpi, symbols, numbers, snippets: Vec::new(), bindings: false, isolated: false }
    }

    /// Adds a procedure, a constant or a type, spelled as in C.
    pub fn symbol(mut self, name: impl Into<String>) -> Self {
        self.symbols.insert(name.into());
        self
    }

    /// Adds a type to [`Report::sizes`].
    pub fn size_of(mut self, name: impl Into<String>) -> Self {
        self.numbers.insert((Quantity::Size, name.into()));
        self
    }

    /// Adds an integer constant to [`Report::values`].
    pub fn value_of(mut self, name: impl Into<String>) -> Self {
        self.numbers.insert((Quantity::Value, name.into()));
        self
    }

    /// Adds the text of a C file to [`Report::snippets`]. It needs neither a `main` nor to include `mpi.h`.
    pub fn compiles(mut self, name: impl Into<String>, code: impl Into<String>) -> Self {
        self.snippets.push((name.into(), code.into()));
        self
    }

    /// Fills [`Report::bindings`].
    pub fn bindings(self, bindings: bool) -> Self {
        Self { bindings, ..self }
    }

    /// Builds one program a symbol: the slow reference that the default must agree with.
    pub fn isolated(self, isolated: bool) -> Self {
        Self { isolated, ..self }
    }

    /// Compiles and links the probes. It runs none, so it works when cross-compiling.
    ///
    /// # Errors
    /// If a name is not a C identifier, a snippet's name is taken, or the toolchain fails a control probe.
    pub fn run(&self) -> Result<Findings, Error> {
        let numbers = self.numbers.iter().map(|(_, name)| name);
        let snippets = self.snippets.iter().map(|(name, _)| name);
        self.symbols.iter().chain(numbers).chain(snippets).try_for_each(|name| check_name(name))?;
        let catalogue = Catalogue::built_in()?;
        let mut findings = self.examine(&catalogue).map_err(|error| error.about(&self.mpi.origin))?;
        self.add_programs(&mut findings)?;
        Ok(findings)
    }

    fn examine(&self, catalogue: &Catalogue) -> Result<Findings, Error> {
        let compiler = Compiler::new(self.mpi)?;
        let (findings, negative) = both(|| self.ask(catalogue, &compiler), || control::negative(&compiler));
        findings.and_then(|findings| negative.map(|()| findings))
    }

    fn ask(&self, catalogue: &Catalogue, compiler: &Compiler) -> Result<Findings, Error> {
        let control = &Positive::new(compiler, self.mpi);
        let preprocessed = match compiler.preprocess()? {
            Ok(preprocessed) => preprocessed,
            Err(messages) => {
                return control.check().and(Err(control::cannot("preprocess", compiler, &messages)));
            }
        };
        let header = Header::parse(&preprocessed);

        let names = catalogue.symbols().map(|it| it.name).chain(self.symbols.iter().map(String::as_str));
        let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
        let types = catalogue.symbols().filter(|it| it.is_type).map(|it| it.name).collect();
        let prover = Prover { compiler, header: &header, types, control };
        let asked: Vec<_> = self.numbers.iter().map(|(quantity, name)| (*quantity, name.as_str())).collect();
        let (verdicts, numbers) = both(
            || if self.isolated { prover.each_alone(&names) } else { prover.all(&names) },
            || numbers::answer(compiler, control, &header, &usual_numbers(catalogue), &asked),
        );
        let (library_file, numbers) = (control.check()?, numbers?);

        let mut report = catalogue.report(identify(&header, library_file.as_deref()), verdicts?);
        report.symbols.iter_mut().for_each(|(name, symbol)| symbol.asked = self.symbols.contains(name));
        for ((quantity, name), answer) in numbers {
            let number = Number { asked: asked.contains(&(quantity, name)), ..answer.into() };
            match (quantity, report.symbols.get_mut(name)) {
                (Quantity::Size, _) => drop(report.sizes.insert(name.into(), number)),
                (Quantity::Value, _) => drop(report.values.insert(name.into(), number)),
                (Quantity::Nullness, Some(symbol)) => symbol.is_null = number.value == Some(1),
                (Quantity::Nullness, None) => {}
            }
        }
        // The standard gives every mpiexec this flag.
        let launcher = |path: PathBuf| Launcher { path: path.display().to_string(), ranks_flag: "-n".into() };
        report.launcher = self.mpi.launcher().map(launcher);
        report.mpi_ext_h = Some(header.mentions(Mpi::EXTENSIONS_MARK));
        Ok(Findings { report, library_file, header })
    }

    /// The snippets and the bindings.
    fn add_programs(&self, Findings { report, library_file, .. }: &mut Findings) -> Result<(), Error> {
        if self.bindings {
            report.bindings = bindings::all(self.mpi, library_file.as_deref());
        }
        if self.snippets.is_empty() {
            return Ok(());
        }
        let compiler = Compiler::new(self.mpi)?;
        let builds =
            parallel::map(&self.snippets, |(name, code)| snippet::build(&compiler, self.mpi, name, code));
        for ((name, _), build) in self.snippets.iter().zip(builds) {
            if report.defines_macro_of(name) {
                return Err(Error::new(format!(
                    "the snippet `{name}` would share its macro and cfg with another answer; rename it"
                )));
            }
            report.snippets.insert(name.clone(), build?);
        }
        Ok(())
    }
}

fn usual_numbers(catalogue: &Catalogue) -> Vec<Question<'_>> {
    let sizes = catalogue.sizes.iter().map(|name| (Quantity::Size, name.as_str()));
    let values = catalogue.values.iter().map(|name| (Quantity::Value, name.as_str()));
    let datatypes = catalogue.symbols().filter(|it| it.is_datatype).map(|it| (Quantity::Nullness, it.name));
    sizes.chain(values).chain(datatypes).collect()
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
