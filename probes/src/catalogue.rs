//! `features.toml`, read and checked.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::policy::suggestion;
use crate::report::{SCHEMA, standard_version};
use crate::{Benchmark, Coverage, Error, Feature, Library, Report, Status, Symbol};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Catalogue {
    benchmarks: BTreeMap<String, Vec<String>>,
    features: BTreeMap<String, Group>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    about: String,
    #[serde(default)]
    optional: bool,
    since: BTreeMap<String, Vec<String>>,
}

/// A status with its evidence.
pub(crate) type Verdict = (Status, Option<String>);

impl Catalogue {
    pub(crate) fn built_in() -> Result<Self, Error> {
        Self::parse(include_str!("../features.toml")).map_err(|error| error.about("features.toml"))
    }

    fn parse(text: &str) -> Result<Self, Error> {
        let catalogue: Self = toml::from_str(text).map_err(|error| Error::new(error.to_string()))?;
        catalogue.check_features()?;
        catalogue.check_benchmarks()?;
        Ok(catalogue)
    }

    fn check_features(&self) -> Result<(), Error> {
        let mut seen = BTreeMap::new();
        for (feature, group) in &self.features {
            let key = format!("features.{feature}");
            if feature.is_empty() || !feature.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-')) {
                return Err(Error::new("name a feature in lower-case letters, digits and `-`").about(key));
            }
            if group.since.values().all(Vec::is_empty) {
                return Err(Error::new("a feature needs at least one symbol").about(key));
            }
            for (version, names) in &group.since {
                let key = format!("{key}.since.\"{version}\"");
                if version != "extension" && standard_version(version).is_none() {
                    return Err(Error::new("expected a version such as \"4.0\", or `extension`").about(key));
                }
                for name in names {
                    check_name(name).map_err(|error| error.about(&key))?;
                    if let Some(first) = seen.insert(cfg(name), key.clone()) {
                        return Err(Error::new(format!("`{name}` is already under {first}")).about(key));
                    }
                }
            }
        }
        Ok(())
    }

    fn check_benchmarks(&self) -> Result<(), Error> {
        let known: BTreeSet<_> = self.symbols().map(|(name, _)| name).collect();
        for (benchmark, needs) in &self.benchmarks {
            if let Some(name) = needs.iter().flat_map(|it| alternatives(it)).find(|it| !known.contains(it)) {
                let advice = suggestion(name, known.iter().copied()).unwrap_or("add it to one".into());
                let error = Error::new(format!("`{name}` is in no feature; {advice}"));
                return Err(error.about(format!("benchmarks.{benchmark}")));
            }
        }
        Ok(())
    }

    /// Each symbol with the version that brought it.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = (&str, &str)> {
        let lists = self.features.values().flat_map(|group| &group.since);
        lists.flat_map(|(since, names)| names.iter().map(move |name| (name.as_str(), since.as_str())))
    }

    pub(crate) fn report(&self, library: Library, verdicts: Vec<(&str, Verdict)>) -> Report {
        let versions: BTreeMap<_, _> = self.symbols().collect();
        let symbols = verdicts.into_iter().map(|(name, (status, reason))| {
            let since = versions.get(name).copied().unwrap_or("unknown").to_owned();
            (name.to_owned(), Symbol { status, cfg: cfg(name), since, reason, asked: false })
        });
        let features = self.features.iter().map(|(name, Group { about, optional, since })| {
            let symbols = since.values().flatten().cloned().collect();
            let (status, missing) = (Coverage::None, Vec::new());
            (name.clone(), Feature { status, missing, symbols, about: about.clone(), optional: *optional })
        });
        let benchmarks = self.benchmarks.iter().map(|(name, needs)| {
            let needs = needs.iter().map(|need| alternatives(need).map(String::from).collect()).collect();
            (name.clone(), Benchmark { enabled: false, missing: Vec::new(), needs })
        });
        let (symbols, features, benchmarks) = (symbols.collect(), features.collect(), benchmarks.collect());
        let mut report = Report { schema: SCHEMA, library, symbols, features, benchmarks };
        report.draw_conclusions();
        report
    }
}

fn alternatives(need: &str) -> impl Iterator<Item = &str> {
    need.split('|').map(str::trim)
}

fn cfg(symbol: &str) -> String {
    format!("has_{}", symbol.to_ascii_lowercase())
}

pub(crate) fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Names are pasted into C and Rust, so each must be one identifier.
pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    if name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name.chars().all(is_word_character)
    {
        return Ok(());
    }
    Err(Error::new(format!("{name:?} is not a C identifier; write it as in mpi.h, such as MPI_Bcast_init")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    const SMALL: &str = r#"
        [benchmarks]
        ping = ["MPI_Send|MPI_Recv"]
        [features.basic]
        about = "Messages"
        since."1.0" = ["MPI_Send", "MPI_Recv"]
    "#;

    #[test]
    fn a_mistake_names_its_key() {
        for (right, wrong, message) in [
            (
                "|MPI_Recv",
                "|MPI_Rcv",
                "benchmarks.ping: `MPI_Rcv` is in no feature; did you mean `MPI_Recv`?",
            ),
            ("about", "abuot", "unknown field `abuot`"),
            ("\"Messages\"", "3", "about = 3"),
            ("1.0", "one", "features.basic.since.\"one\": expected a version"),
            (", \"MPI_Recv", ", \"MPI_SEND", "features.basic.since.\"1.0\": `MPI_SEND` is already under"),
            (
                ", \"MPI_Recv",
                ", \"MPI Recv",
                "features.basic.since.\"1.0\": \"MPI Recv\" is not a C identifier",
            ),
            ("[\"MPI_Send\", \"MPI_Recv\"]", "[]", "features.basic: a feature needs"),
            ("basic", "Basic", "features.Basic: name a feature in lower-case"),
        ] {
            let error = Catalogue::parse(&SMALL.replace(right, wrong)).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn no_edit_of_one_character_lets_a_bad_name_through() {
        let mut random = Random(4);
        for _ in 0..2000 {
            let (mut text, at) = (SMALL.to_owned(), random.below(SMALL.len()));
            let replacement = *random.pick(&["", " ", "\"", "|", ".", "\n", "é", "x", "]"]);
            text.replace_range(at..=at, replacement);
            if let Ok(catalogue) = Catalogue::parse(&text) {
                let names: Vec<_> = catalogue.symbols().map(|(name, _)| name).collect();
                let mut needs = catalogue.benchmarks.values().flatten().flat_map(|need| alternatives(need));
                assert!(names.iter().all(|it| check_name(it).is_ok()) && needs.all(|it| names.contains(&it)));
            }
        }
    }
}
