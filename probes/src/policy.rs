//! What the user demands of a library, and what they switch off.

use std::collections::BTreeSet;

use crate::render::wrap;
use crate::report::standard_version;
use crate::{Error, Report, Status, Symbol};

const STANDARDS: [&str; 12] =
    ["1.0", "1.1", "1.2", "1.3", "2.0", "2.1", "2.2", "3.0", "3.1", "4.0", "4.1", "5.0"];

/// What a word of a list stands for.
enum Selection<'a> {
    Symbols(&'a [String]),
    Standard(Option<(u8, u8)>),
}

impl Report {
    /// Checks that everything in `list` is available.
    ///
    /// The list holds symbols, features or versions from `mpi-1.0` to `mpi-5.0`, separated by commas, in any
    /// letter case. A version stands for what the standard demands up to and including that version.
    ///
    /// # Errors
    /// With exit status 1, naming each missing symbol; with 2 if a name is unknown.
    pub fn require(&self, list: &str) -> Result<(), Error> {
        let mut unmet = Vec::new();
        for word in words(list) {
            let mut missing = match self.select(word)? {
                Selection::Symbols(names) => names.iter().collect(),
                Selection::Standard(version) => {
                    let mut names = self.dating_from(|since| since <= version);
                    names.retain(|name| self.is_mandatory(name));
                    names
                }
            };
            missing.retain(|name| !self.has(name));
            let described = missing.iter().map(|&name| match self.symbols.get(name) {
                Some(symbol) => format!("{name} ({})", symbol.status),
                None => name.clone(),
            });
            if !missing.is_empty() {
                unmet.push(format!("`{word}` is required, but these are missing:"));
                unmet.extend(wrap(2, described));
            }
        }
        if unmet.is_empty() {
            return Ok(());
        }
        let library = &self.library;
        unmet.push(format!("Use another MPI than {} {}, or require less.", library.vendor, library.version));
        Err(Error::unmet(unmet.join("\n")))
    }

    /// Switches off everything in `list`, and the benchmarks that need it.
    ///
    /// The list is as for [`require`](Self::require), but a version stands for what came with that version
    /// or later. An `MPIX_` form goes with its `MPI_` symbol, so that it cannot stand in for it.
    ///
    /// # Errors
    /// If a name is unknown. The report is then unchanged.
    pub fn disable(&mut self, list: &str) -> Result<(), Error> {
        let mut names = BTreeSet::new();
        for word in words(list) {
            match self.select(word)? {
                Selection::Symbols(symbols) => names.extend(symbols.iter().cloned()),
                Selection::Standard(version) => {
                    names.extend(self.dating_from(|since| since >= version).into_iter().cloned());
                }
            }
        }
        let extensions = names.iter().map(|name| name.replacen("MPI_", "MPIX_", 1));
        let stand_ins: Vec<_> = extensions.filter(|name| self.has(name)).collect();
        for name in names.iter().chain(&stand_ins) {
            if let Some(symbol) = self.symbols.get_mut(name) {
                symbol.status = Status::Disabled;
                symbol.reason = Some("switched off by MPIMARK_DISABLE or --disable".into());
            }
        }
        self.draw_conclusions();
        Ok(())
    }

    /// The symbols of the standard whose version is `wanted`.
    fn dating_from(&self, wanted: impl Fn(Option<(u8, u8)>) -> bool) -> Vec<&String> {
        let matches = |symbol: &Symbol| standard_version(&symbol.since).is_some_and(|it| wanted(Some(it)));
        self.symbols.iter().filter(|(_, symbol)| matches(symbol)).map(|(name, _)| name).collect()
    }

    fn select(&self, word: &str) -> Result<Selection<'_>, Error> {
        // The exact spelling tells `MPI_Aint` from `MPI_AINT`.
        if let Some((name, _)) = self.symbols.get_key_value(word) {
            return Ok(Selection::Symbols(std::slice::from_ref(name)));
        }
        let symbols =
            self.symbols.keys().map(|it| (it.clone(), Selection::Symbols(std::slice::from_ref(it))));
        let features = self.features.iter().map(|(name, it)| (name.clone(), Selection::Symbols(&it.symbols)));
        let standards = STANDARDS.map(|it| (format!("mpi-{it}"), Selection::Standard(standard_version(it))));
        let mut known: Vec<_> = symbols.chain(features).chain(standards).collect();
        if let Some(index) = known.iter().position(|(name, _)| fold(name) == fold(word)) {
            return Ok(known.swap_remove(index).1);
        }
        let advice = suggestion(word, known.iter().map(|(name, _)| name.as_str())).unwrap_or_else(|| {
            "name a symbol or a feature of the verbose report, or a version such as mpi-3.1".into()
        });
        Err(Error::new(format!("unknown name `{word}`; {advice}")))
    }
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
}

fn fold(name: &str) -> String {
    name.to_ascii_lowercase().replace('_', "-")
}

/// "did you mean ...?", if one of `known` is close to `word`.
pub(crate) fn suggestion<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let word = fold(word);
    let likeness = |name: &str| {
        let name = fold(name);
        let edits = strsim::normalized_damerau_levenshtein(&word, &name);
        // A name cut short is many edits away, and still a fair guess.
        if word.len() > 3 && name.starts_with(&word) { edits.max(0.7) } else { edits }
    };
    let (score, name) = known.map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= 0.6).then(|| format!("did you mean `{name}`?"))
}
