//! The files that users give `mpimark-probe`. This is no part of the API.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use crate::identifier::check_name;
use crate::{Error, Mpi, Report};

/// Far more than a snippet or a list needs: the whole catalogue is a twentieth of it.
const SOURCE_LIMIT_MIB: u64 = 1;
/// Over fifty times a report of the whole catalogue.
pub(crate) const JSON_LIMIT_MIB: u64 = 16;

pub(crate) fn text(path: &Path, limit_mib: u64) -> Result<String, Error> {
    let mut text = String::new();
    File::open(path)
        .and_then(|file| file.take((limit_mib << 20) + 1).read_to_string(&mut text))
        .map_err(|error| Error::new(format!("cannot read it ({error})")))?;
    if text.len() as u64 > limit_mib << 20 {
        return Err(Error::new(format!("it is past the limit of {limit_mib} MiB")));
    }
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// The name and the code that `NAME=FILE` gives.
pub fn snippet(argument: &str) -> Result<(String, String), Error> {
    let refusal = || Error::new(format!("--compiles {argument}: expected NAME=FILE"));
    let (name, file) = argument.split_once('=').ok_or_else(refusal)?;
    Ok((name.into(), text(file.as_ref(), SOURCE_LIMIT_MIB).map_err(|error| error.about(file))?))
}

/// Names between white space, commas or semicolons. `#` starts a comment.
pub fn symbols(file: &str) -> Result<Vec<String>, Error> {
    let text = text(file.as_ref(), SOURCE_LIMIT_MIB).map_err(|error| error.about(file))?;
    let mut names = Vec::new();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let words =
            line.split('#').next().unwrap_or_default().split(|c: char| c.is_whitespace() || ",;".contains(c));
        for word in words.map(|word| word.trim_matches('"')).filter(|word| !word.is_empty()) {
            // Every name of MPI has an underscore, and the words of a title have none.
            let check = match word.contains('_') {
                true => check_name(word),
                false => Err(Error::new(format!(
                    "{word:?} is no name of MPI; put `#` before a title or a comment"
                ))),
            };
            check.map_err(|error| error.about(format!("{file}, line {}", index + 1)))?;
            names.push(word.to_owned());
        }
    }
    Ok(names)
}

/// Refuses a listed name that is a known one in other letter case, and so would get a misleading "no".
pub fn check_letter_case(names: &[String], report: &Report) -> Result<(), Error> {
    let known = Vec::from_iter(report.symbols.iter().filter(|(_, it)| it.since != "unknown").map(|it| it.0));
    for name in names.iter().filter(|name| !report.has(name) && known.binary_search(name).is_err()) {
        if let Some(meant) = known.iter().find(|it| it.eq_ignore_ascii_case(name)) {
            return Err(Error::new(format!(
                "--symbols-from: letter case counts in C; write `{name}` as `{meant}`"
            )));
        }
    }
    Ok(())
}

/// The MPI of `--cflags` and `--libs`.
pub fn mpi_of_flags(lines: &[String]) -> Result<Mpi, Error> {
    let split =
        |line: &String| shell_words::split(line).map_err(|error| Error::new(format!("`{line}`: {error}")));
    Mpi::from_flags(lines.iter().map(split).collect::<Result<Vec<_>, _>>()?.concat())
}

/// The MPI that Meson found for a build folder. A meson.build cannot read a dependency's flags itself.
pub fn mpi_of_meson(folder: &str) -> Result<Mpi, Error> {
    #[derive(Deserialize)]
    struct Dependency {
        name: String,
        compile_args: Vec<String>,
        link_args: Vec<String>,
    }
    let file = Path::new(folder).join("meson-info/intro-dependencies.json");
    let parse = |text: String| serde_json::from_str(&text).map_err(|error| Error::new(error.to_string()));
    let dependencies: Vec<Dependency> =
        text(&file, JSON_LIMIT_MIB).and_then(parse).map_err(|error| error.about(file.display()))?;
    let is_mpi =
        |it: &Dependency| ["mpi", "ompi", "impi"].iter().any(|name| it.name.to_lowercase().starts_with(name));
    let refusal =
        || Error::new(format!("the Meson build in {folder} has no MPI; call dependency('mpi') there"));
    let mpi = dependencies.into_iter().find(is_mpi).ok_or_else(refusal)?;
    Mpi::from_flags([mpi.compile_args, mpi.link_args].concat())
}
