//! A mock MPI: a header, a library and a wrapper that a test can edit.

use std::process::Command;
use std::sync::LazyLock;

use mpimark_probe::Report;

use crate::support::{Run, SETTINGS, Sandbox, run};

/// The flags of the mock, for [`Sandbox::wrapper`].
pub const FLAGS: &str = r#"-I"$root/include" -L"$root/lib" -lmpi"#;

/// Every mock has these, since the prober knows an MPI by them.
pub const BASICS: [&str; 2] = ["MPI_Init", "MPI_Finalize"];

/// The report on a library that has every symbol of the catalogue.
pub static COMPLETE: LazyLock<Report> = LazyLock::new(|| {
    let symbols = Mock::new("", "").report(&[]).symbols;
    let names = |is_type| symbols.iter().filter(move |it| it.1.is_type == is_type).map(|it| it.0.as_str());
    let others = Vec::from_iter(names(false).filter(|name| !BASICS.contains(name)));
    let types = String::from_iter(names(true).map(|name| format!("typedef int {name};\n")));
    // One enumeration, so that no datatype equals MPI_DATATYPE_NULL.
    let (procedures, constants): (Vec<_>, Vec<_>) = others.iter().copied().partition(is_procedure);
    let header = format!("{types}{}enum {{ {} }};", declarations(procedures), constants.join(", "));
    Mock::new(&header, &definitions(others)).report(&[])
});

pub struct Mock {
    pub sandbox: Sandbox,
    pub wrapper: String,
}

impl Mock {
    /// The header and the library each get the [`BASICS`] besides their own text.
    pub fn new(header: &str, library: &str) -> Self {
        Self::built_by("cc", "lib/libmpi.so", header, library)
    }

    pub fn with<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names = Vec::from_iter(names.into_iter().filter(|name| !BASICS.contains(name)));
        Self::new(&declarations(names.clone()), &definitions(names))
    }

    pub fn built_by(compiler: &str, file: &str, header: &str, library: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.library(compiler, file, &(definitions(BASICS) + library), &[]);
        let mock = Self { wrapper: sandbox.wrapper("bin/mpicc", &format!("cc {FLAGS}")), sandbox };
        mock.set_header(header);
        mock
    }

    pub fn set_header(&self, text: &str) {
        let basics = "int MPI_Init(int *, char ***);\nint MPI_Finalize(void);\n";
        self.sandbox.write("include/mpi.h", &format!("{basics}{text}\n"));
    }

    pub fn set_wrapper(&self, line: &str) {
        self.sandbox.wrapper("bin/mpicc", line);
    }

    pub fn probe(&self, settings: &[(&str, &str)], arguments: &[&str]) -> Run {
        probe(settings, &[&["--mpicc", &self.wrapper], arguments].concat())
    }

    pub fn report(&self, arguments: &[&str]) -> Report {
        self.probe(&[], &[&JSON, arguments].concat()).report()
    }
}

pub const JSON: [&str; 2] = ["--format", "json"];

/// Runs the command with no MPI setting but `settings`.
pub fn probe(settings: &[(&str, &str)], arguments: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mpimark-probe"));
    for name in SETTINGS {
        command.env_remove(name);
    }
    run(command.envs(settings.iter().copied()).args(arguments))
}

fn is_procedure(name: &&str) -> bool {
    name.contains(char::is_lowercase)
}

pub fn declarations<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let declare = |name| match is_procedure(&name) {
        true => format!("int {name}(int);\n"),
        false => format!("enum {{ {name} }};\n"),
    };
    names.into_iter().map(declare).collect()
}

pub fn definitions<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names
        .into_iter()
        .filter(is_procedure)
        .map(|name| format!("int {name}(int it) {{ return it; }}\n"))
        .collect()
}
