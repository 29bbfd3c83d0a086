//! Lets the program start with a library that lacks some of what the probed one had.
//!
//! Rust has no weak references, so it calls through pointers that C fills. Like any call into a shared library,
//! that is one load and one jump.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use mpimark_probe::{Findings, Mpi};

use crate::dispatch::signature;
use crate::written::words;

/// C that makes the references to the library weak. An archive gives only what is strongly referred to, so with
/// a static MPI or a static profiling library they stay strong.
pub fn pragmas(mpi: &Mpi, findings: &Findings, bound: &BTreeSet<(&str, &str)>) -> String {
    if findings.library_file.is_none() || archives(&mpi.link_flags()).iter().any(|it| names_mpi(it)) {
        return String::new();
    }
    // Open MPI's handles are the addresses of its variables, such as ompi_mpi_instance_null.
    let recent = findings.report.symbols.iter().filter(|(_, it)| !it.since.starts_with(['1', '2', '3']));
    let bodies = recent.filter_map(|(name, _)| findings.macro_text(name));
    let variables = bodies.flat_map(words).filter(|word| word.starts_with("ompi_"));
    let names = BTreeSet::from_iter(bound.iter().map(|it| it.1).chain(variables));
    names.iter().map(|name| format!("#pragma weak {name}\n")).collect()
}

fn archives(flags: &[String]) -> Vec<PathBuf> {
    let folders = Vec::from_iter(flags.iter().filter_map(|flag| flag.strip_prefix("-L")).map(Path::new));
    let prefers_archives = flags.iter().any(|flag| flag.ends_with("-Bstatic"));
    let file_of = |flag: &String| {
        let Some(name) = flag.strip_prefix("-l") else { return Some(PathBuf::from(flag)) };
        let names = match name.strip_prefix(':') {
            Some(exact) => vec![exact.to_owned()],
            None if prefers_archives => vec![format!("lib{name}.a")],
            None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
        };
        folders
            .iter()
            .flat_map(|folder| names.iter().map(|name| folder.join(name)))
            .find(|file| file.exists())
    };
    flags.iter().filter_map(file_of).filter(|file| file.extension().is_some_and(|it| it == "a")).collect()
}

fn names_mpi(archive: &Path) -> bool {
    fs::read(archive).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("MPI_"))
}

/// The list that src/mpi/procedures.c expands. `bound` has the name in C and the name in bindgen's text.
pub fn list(bound: &BTreeSet<(&str, &str)>) -> String {
    let rows: String =
        bound.iter().map(|(name, item)| format!(" X(\"{name}\", mpimark_to_{name}, {item})")).collect();
    format!("#define MPIMARK_PROCEDURES(X){rows}\n")
}

/// A Rust declaration of each pointer, under its procedure's name and with its signature.
pub fn pointers(items: &str, bound: &BTreeSet<(&str, &str)>) -> String {
    let declare = |&(name, item): &(&str, &str)| {
        let signature = signature(items, item)?;
        Some(format!(
            "#[link_name = \"mpimark_to_{name}\"] pub static {name}: unsafe extern \"C\" fn({signature};\n"
        ))
    };
    format!("unsafe extern \"C\" {{\n{}}}", bound.iter().filter_map(declare).collect::<String>())
}
