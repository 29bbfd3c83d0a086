//! `features.toml`, read and checked.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::identifier::check_name;
use crate::policy::suggestion;
use crate::report::{SCHEMA, standard_version};
use crate::{Benchmark, Coverage, Error, Feature, Library, Report, Status, Symbol};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Catalogue {
    #[serde(default)]
    pub(crate) sizes: Vec<String>,
    #[serde(default)]
    pub(crate) values: Vec<String>,
    benchmarks: BTreeMap<String, Vec<String>>,
    features: BTreeMap<String, Group>,
}

/// Names by the version of the standard.
type Lists = BTreeMap<String, Vec<String>>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    about: String,
    #[serde(default)]
    optional: bool,
    #[serde(default)]
    minor: bool,
    #[serde(default)]
    datatypes: bool,
    #[serde(default)]
    since: Lists,
    #[serde(default)]
    types: Lists,
    #[serde(default)]
    removed: Lists,
}

/// What the catalogue says of one symbol.
pub(crate) struct Entry<'a> {
    pub(crate) name: &'a str,
    since: &'a str,
    removed: Option<&'a String>,
    pub(crate) is_type: bool,
    pub(crate) is_datatype: bool,
}

impl Group {
    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let lists = self.since.iter().map(|it| (it, false)).chain(self.types.iter().map(|it| (it, true)));
        lists.flat_map(move |((since, names), is_type)| {
            names.iter().map(move |name| {
                let removed = self.removed.iter().find(|(_, names)| names.contains(name)).map(|it| it.0);
                Entry { name, since, removed, is_type, is_datatype: self.datatypes && !is_type }
            })
        })
    }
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
        catalogue.check_references()?;
        Ok(catalogue)
    }

    fn check_features(&self) -> Result<(), Error> {
        let mut seen = BTreeMap::new();
        for (feature, group) in &self.features {
            let key = format!("features.{feature}");
            if feature.is_empty() || !feature.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-')) {
                return Err(Error::new("name a feature in lower-case letters, digits and `-`").about(key));
            }
            if group.entries().next().is_none() {
                return Err(Error::new("a feature needs at least one symbol").about(key));
            }
            for Entry { name, since, is_type, .. } in group.entries() {
                let key = || format!("{key}.{}.\"{since}\"", if is_type { "types" } else { "since" });
                if since != "extension" && standard_version(since).is_none() {
                    return Err(Error::new("expected a version such as \"4.0\", or `extension`").about(key()));
                }
                check_name(name).map_err(|error| error.about(key()))?;
                if let Some(first) = seen.insert((cfg(name), is_type), feature) {
                    return Err(
                        Error::new(format!("`{name}` is already under features.{first}")).about(key())
                    );
                }
            }
        }
        Ok(())
    }

    fn check_references(&self) -> Result<(), Error> {
        let known: BTreeSet<_> = self.symbols().map(|it| it.name).collect();
        let check = |key: String, lists: &[String]| {
            let mut names = lists.iter().flat_map(|it| alternatives(it));
            let Some(name) = names.find(|it| !known.contains(it)) else { return Ok(()) };
            let advice = suggestion(name, known.iter().copied()).unwrap_or("add it to one".into());
            Err(Error::new(format!("`{name}` is in no feature; {advice}")).about(key))
        };
        check("sizes".into(), &self.sizes)?;
        check("values".into(), &self.values)?;
        for (name, group) in &self.features {
            group.removed.values().try_for_each(|names| check(format!("features.{name}.removed"), names))?;
        }
        self.benchmarks.iter().try_for_each(|(name, needs)| check(format!("benchmarks.{name}"), needs))
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = Entry<'_>> {
        self.features.values().flat_map(Group::entries)
    }

    pub(crate) fn report(&self, library: Library, verdicts: Vec<(&str, Verdict)>) -> Report {
        let entries: BTreeMap<_, _> = self.symbols().map(|it| (it.name, it)).collect();
        let symbols = verdicts.into_iter().map(|(name, (status, reason))| {
            let entry = entries.get(name);
            let symbol = Symbol {
                status,
                cfg: cfg(name),
                since: entry.map_or("unknown", |it| it.since).into(),
                removed: entry.and_then(|it| it.removed.cloned()),
                is_type: entry.is_some_and(|it| it.is_type),
                is_null: false,
                reason,
                asked: false,
            };
            (name.to_owned(), symbol)
        });
        let features = self.features.iter().map(|(name, group)| {
            let symbols = group.entries().map(|it| it.name.to_owned()).collect();
            let (about, optional, minor) = (group.about.clone(), group.optional, group.minor);
            let (status, missing) = (Coverage::None, Vec::new());
            (name.clone(), Feature { status, missing, symbols, about, optional, minor })
        });
        let benchmarks = self.benchmarks.iter().map(|(name, needs)| {
            let needs = needs.iter().map(|need| alternatives(need).map(String::from).collect()).collect();
            (name.clone(), Benchmark { enabled: false, missing: Vec::new(), needs })
        });
        let mut report = Report {
            schema: SCHEMA,
            library,
            symbols: symbols.collect(),
            features: features.collect(),
            benchmarks: benchmarks.collect(),
            sizes: BTreeMap::new(),
            values: BTreeMap::new(),
            snippets: BTreeMap::new(),
            bindings: BTreeMap::new(),
            launcher: None,
            mpi_ext_h: None,
        };
        report.draw_conclusions();
        report
    }
}

fn alternatives(need: &str) -> impl Iterator<Item = &str> {
    need.split('|').map(str::trim)
}

pub(crate) fn cfg(symbol: &str) -> String {
    format!("has_{}", symbol.to_ascii_lowercase())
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
            (
                "about",
                "removed.\"3.0\" = [\"MPI_Sent\"]\nabout",
                "basic.removed: `MPI_Sent` is in no feature",
            ),
            ("[benchmarks]", "sizes = [\"MPI_Aint\"]\n[benchmarks]", "sizes: `MPI_Aint` is in no feature"),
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
                let names: Vec<_> = catalogue.symbols().map(|it| it.name).collect();
                let mut needs = catalogue.benchmarks.values().flatten().flat_map(|need| alternatives(need));
                assert!(names.iter().all(|it| check_name(it).is_ok()) && needs.all(|it| names.contains(&it)));
            }
        }
    }
}
