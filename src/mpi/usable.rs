//! The symbols that both this build and the loaded library have.

use std::sync::LazyLock;

use mpimark_probe::Report;

use super::loaded;
use crate::built::{library_name, report};
use crate::error::{Error, Result};

/// The report, less what the loaded library lacks.
fn narrowed() -> &'static Report {
    static NARROWED: LazyLock<Option<Report>> = LazyLock::new(|| {
        let lacking = Vec::from_iter(loaded::lacking_procedures());
        if lacking.is_empty() {
            return None;
        }
        let mut narrowed = report().clone();
        narrowed.disable(&[lacking, unknown_constants()].concat().join(",")).ok()?;
        Some(narrowed)
    });
    NARROWED.as_ref().unwrap_or(report())
}

/// Those that came after the standard of a loaded library which is older than the header. A constant leaves no
/// trace in the library, so nothing but the version speaks for it.
fn unknown_constants() -> Vec<&'static str> {
    let version = |text: &str| text.split_once('.').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
    let standard = Some(loaded::standard());
    let is_older = standard < version(&report().library.claimed_standard);
    let later = report().symbols.iter().filter(|(_, it)| is_older && version(&it.since) > standard);
    later.map(|(name, _)| name.as_str()).filter(|name| !name.contains(char::is_lowercase)).collect()
}

/// Whether both this build and the loaded library have the symbol.
pub fn has(symbol: &str) -> bool {
    narrowed().has(symbol)
}

/// The symbols that the catalogue lists for a benchmark and that this build or the loaded library lacks.
pub fn missing_for(benchmark: &str) -> &'static [String] {
    narrowed().benchmarks.get(benchmark).map_or(&[], |entry| &entry.missing)
}

pub fn lacks(symbols: &str) -> Error {
    let library = library_name();
    let is_loads_fault = symbols.split(", ").all(|symbol| report().has(symbol) && !has(symbol));
    Error::lacking(match loaded::file().filter(|_| is_loads_fault) {
        Some(file) => {
            format!("needs {symbols}, which the loaded {} lacks; this build is for {library}", file.display())
        }
        None => format!(
            "needs {symbols}, which this build against {library} lacks; `mpimark features --verbose` says why"
        ),
    })
}

/// Fails, naming them, unless the build and the loaded library have all these symbols.
pub fn require(symbols: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    let symbols = symbols.into_iter().map(|symbol| symbol.as_ref().to_owned());
    let missing: Vec<String> = symbols.filter(|symbol| !has(symbol)).collect();
    if missing.is_empty() { Ok(()) } else { Err(lacks(&missing.join(", "))) }
}
