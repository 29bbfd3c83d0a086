//! The rows of a run, and their stored JSON form, which holds each set-up once.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::experiment::{Contest, Experiment};
use crate::limits::Breach;
use crate::{Row, Run, Setup};

pub const SCHEMA: u64 = 1;

#[derive(Clone, Debug)]
pub struct Results {
    pub schema: u64,
    pub run: Run,
    /// A row with the default set-up is stored as one of `run`'s.
    pub results: Vec<Row>,
    /// Of the limits that the run was given.
    pub breaches: Vec<Breach>,
}

impl Results {
    pub fn new(run: Run) -> Self {
        Self { schema: SCHEMA, run, results: Vec::new(), breaches: Vec::new() }
    }
}

/// Borrows its parts for writing, and owns them after reading.
#[derive(Serialize, Deserialize)]
struct Document<'a, Run, Setup, Row> {
    schema: u64,
    run: Run,
    /// Those other than `run`'s.
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    setups: Vec<Setup>,
    results: Vec<StoredRow<Row>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    breaches: Vec<Breach>,
    /// For other tools. Ours work it out from the rows.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    standings: Vec<Contest<'a>>,
}

#[derive(Serialize, Deserialize)]
struct StoredRow<Row> {
    #[serde(flatten)]
    row: Row,
    /// An index into `setups`.
    #[serde(skip_serializing_if = "Option::is_none")]
    setup: Option<usize>,
}

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut setups: Vec<&Setup> = Vec::new();
        let mut indices =
            HashMap::from([self.run.setup(), Setup::default()].map(|own| (Arc::new(own), None)));
        let mut results = Vec::new();
        for row in &self.results {
            // The entry is put back under the row's own pointer, so that its successors match at a glance.
            let setup = indices.remove(&row.key.setup).unwrap_or_else(|| {
                setups.push(&row.key.setup);
                Some(setups.len() - 1)
            });
            indices.insert(Arc::clone(&row.key.setup), setup);
            results.push(StoredRow { row, setup });
        }
        let breaches = self.breaches.clone();
        let standings = Experiment::of(&self.results).map(|it| it.contests).unwrap_or_default();
        Document { schema: self.schema, run: &self.run, setups, results, breaches, standings }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Results {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Document { schema, run, setups, results, breaches, .. } =
            Document::<Run, Setup, Row>::deserialize(deserializer)?;
        let (own, setups) = (Arc::new(run.setup()), Vec::from_iter(setups.into_iter().map(Arc::new)));
        let with_setup = |StoredRow { mut row, setup }: StoredRow<Row>| {
            let missing =
                || de::Error::custom(format!("the row {} has no entry in \"setups\"", row.key.name()));
            row.key.setup =
                Arc::clone(setup.map_or(Some(&own), |index| setups.get(index)).ok_or_else(missing)?);
            Ok(row)
        };
        let results = results.into_iter().map(with_setup).collect::<Result<_, _>>()?;
        Ok(Self { schema, run, results, breaches })
    }
}
