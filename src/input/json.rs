//! Our three kinds of JSON, told apart by the list that each one holds.

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Measured, Source, Stored};
use crate::error::{Error, Result};
use crate::results::{Results, SCHEMA, Status};

#[derive(Deserialize)]
struct Outline {
    schema: Option<u64>,
    results: Option<IgnoredAny>,
    checks: Option<IgnoredAny>,
    symbols: Option<IgnoredAny>,
}

pub fn parse(text: &str) -> Result<Stored> {
    match decode(text)? {
        Outline { schema: Some(schema), .. } if schema != SCHEMA => Err(Error::usage(format!(
            "the file has schema {schema}, and this mpimark reads schema {SCHEMA}; \
             read it with the version that wrote it, or a newer one"
        ))),
        Outline { schema: Some(_), results: Some(_), .. } => measured(decode(text)?),
        Outline { schema: Some(_), checks: Some(_), .. } => decode(text).map(Stored::Checks),
        Outline { schema: Some(_), symbols: Some(_), .. } => decode(text).map(Stored::Features),
        _ => Err(Error::usage(
            "this JSON is not mpimark's, which has \"schema\" and one of \"results\", \"checks\" and \"symbols\"",
        )),
    }
}

fn decode<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        Error::usage(if error.is_eof() {
            format!("the file is truncated ({error}); copy or write it again")
        } else {
            format!("not JSON as mpimark writes it: {error}")
        })
    })
}

fn measured(mut results: Results) -> Result<Stored> {
    for row in results.results.iter_mut().filter(|row| row.launches.is_empty()) {
        row.launches.extend(row.median.or(row.mean));
    }
    let mut seen = HashSet::new();
    for row in &results.results {
        let mut values = row.launches.iter().chain(&row.median).chain(row.ci95.iter().flatten());
        let fault = match () {
            () if !seen.insert(row.identity()) => "appears twice; repeats belong in its \"launches\"",
            () if row.status == Status::Ok && row.size.is_some() && row.launches.is_empty() => "has no value",
            () if values.any(|value| value.is_sign_negative()) => "has a negative value",
            () => continue,
        };
        return Err(Error::usage(format!("the row {} {fault}", row.name())));
    }
    Ok(Stored::Measured(Box::new(Measured { results, source: Source::Json })))
}
