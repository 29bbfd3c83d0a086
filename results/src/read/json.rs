//! Our kinds of JSON, told apart by the list that each one holds.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Measured, Origin, Stored, migration, repeats};
use crate::error::{Error, Result};
use crate::omb::programs;
use crate::{Launches, Results, Row, Run, SCHEMA, Status};

#[derive(Deserialize)]
struct Outline {
    schema: Option<u64>,
    run: Option<RunOutline>,
    results: Option<IgnoredAny>,
    checks: Option<IgnoredAny>,
    sides: Option<IgnoredAny>,
    symbols: Option<IgnoredAny>,
    links: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct RunOutline {
    /// Only the first release left it out.
    complete: Option<IgnoredAny>,
}

/// A file of results may hold several runs, one after another.
pub fn parse(text: &str, warn: &mut dyn FnMut(String)) -> Result<Stored> {
    let outlines: Vec<Outline> = documents(text)?;
    if let Some(schema) =
        outlines.iter().find_map(|outline| outline.schema.filter(|&schema| schema != SCHEMA))
    {
        return Err(Error::bad_input(format!(
            "the file has schema {schema}, and this mpimark reads schema {SCHEMA}; \
             read it with the version that wrote it, or a newer one"
        )));
    }
    match outlines[..] {
        [Outline { schema: Some(_), results: Some(_), .. }, ..] => {
            measured(documents(text)?, &outlines, warn)
        }
        [Outline { schema: Some(_), checks: Some(_), .. }, ..] => document(text).map(Stored::Checks),
        [Outline { schema: Some(_), sides: Some(_), .. }, ..] => document(text).map(Stored::CheckSides),
        [Outline { schema: Some(_), symbols: Some(_), .. }, ..] => document(text).map(Stored::Features),
        [Outline { schema: Some(_), links: Some(_), .. }, ..] => document(text).map(Stored::Links),
        _ => Err(Error::bad_input(
            "this JSON is not mpimark's, which has \"schema\" and one of \"results\", \"checks\", \"links\" and \"symbols\"",
        )),
    }
}

fn document<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(unreadable)
}

fn documents<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    serde_json::Deserializer::from_str(text).into_iter().map(|next| next.map_err(unreadable)).collect()
}

pub fn unreadable(error: serde_json::Error) -> Error {
    Error::bad_input(if error.is_eof() {
        format!("the file is truncated ({error}); copy or write it again")
    } else {
        format!("not JSON as mpimark writes it: {error}")
    })
}

fn measured(mut runs: Vec<Results>, outlines: &[Outline], warn: &mut dyn FnMut(String)) -> Result<Stored> {
    for (results, outline) in runs.iter_mut().zip(outlines) {
        if outline.run.as_ref().is_some_and(|run| run.complete.is_none()) {
            migration::add_parameters(results);
        }
        fill_in(&mut results.results)?;
    }
    let results = if runs.len() == 1 { runs.remove(0) } else { pooled(&runs, warn)? };
    Ok(Stored::Measured(Box::new(Measured { results, origin: Origin::Json })))
}

/// Each run counts as one launch of the rows that have its keys.
fn pooled(runs: &[Results], warn: &mut dyn FnMut(String)) -> Result<Results> {
    let first = &runs[0].run;
    let mut libraries = runs.iter().map(|results| &results.run.library);
    let files: HashSet<&String> = libraries.clone().flat_map(|library| &library.loaded_file).collect();
    if files.len() > 1 || libraries.any(|library| library.name() != first.library.name()) {
        return Err(Error::bad_input("its runs differ in library; keep each library's in a file of its own"));
    }
    let mut launches = Launches::default();
    // The first run to measure each row, and the pairs of runs that measured the same one.
    let (mut firsts, mut sharing) = (HashMap::new(), BTreeSet::new());
    for (run, results) in runs.iter().enumerate() {
        for row in &results.results {
            let median = row.typical();
            let place = launches.add(Row { median, ..row.clone() });
            sharing.extend(median.map(|_| [*firsts.entry(place).or_insert(run), run]));
        }
    }
    let results = launches.merged();
    repeats::unlike(runs, &sharing, warn);
    repeats::far_apart(&results, "keep them in separate files", warn);
    let run = Run { complete: runs.iter().all(|results| results.run.complete), ..first.clone() };
    let breaches = runs.iter().flat_map(|run| run.breaches.clone()).collect();
    Ok(Results { results, breaches, ..Results::new(run) })
}

/// Gives each row its family and each measured one its launches, and refuses rows that no run could have
/// written.
fn fill_in(rows: &mut [Row]) -> Result<()> {
    for row in rows.iter_mut() {
        if row.launches.is_empty() {
            row.launches.extend(row.median.or(row.mean));
        }
        if row.family.is_none() {
            row.family = programs::find(&row.key.benchmark).map(|program| program.family.into());
        }
    }
    let mut seen = HashSet::new();
    for row in &*rows {
        let mut values = row.launches.iter().chain(&row.median).chain(row.ci95.iter().flatten());
        let fault = match () {
            () if !seen.insert(&row.key) => "appears twice; repeats belong in its \"launches\"",
            () if row.status == Status::Ok && row.key.size.is_some() && row.launches.is_empty() => {
                "has no value"
            }
            () if values.any(|value| value.is_sign_negative()) => "has a negative value",
            () => continue,
        };
        return Err(Error::bad_input(format!("the row {} {fault}", row.key.name())));
    }
    Ok(())
}
