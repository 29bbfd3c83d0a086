//! What the build knows of the symbols that a check names.

use crate::built;

/// A standard symbol, or its `MPIX_` form if the library has only that.
pub fn symbol_in_use(standard: &str) -> String {
    let (extension, report) = (standard.replacen("MPI_", "MPIX_", 1), built::report());
    if !report.has(standard) && report.has(&extension) { extension } else { standard.into() }
}

/// A sentence for a failure of symbols that came later than the standard which the library says it follows.
pub fn newer_than_claimed(symbols: &[String]) -> Option<String> {
    let report = built::report();
    let version = |text: &str| text.parse::<f64>().ok();
    let claimed = report.library.claimed_standard.as_str();
    let is_newer =
        |since: &&String| version(since).zip(version(claimed)).is_some_and(|(since, claim)| since > claim);
    symbols.iter().find_map(|name| {
        let since = report.symbols.get(name).map(|symbol| &symbol.since).filter(is_newer)?;
        Some(format!("{name} came with MPI {since}, and this library claims only MPI {claimed}."))
    })
}
