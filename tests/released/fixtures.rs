//! The files of the release, and how to tell that a newer file has all their fields.
//!
//! `tests/run/released.rs` uses this file too.

use std::collections::BTreeSet;

use serde_json::Value;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/fb96ce7");

pub fn path(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

pub fn text(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

pub fn json(name: &str) -> Value {
    serde_json::from_str(&text(name)).unwrap()
}

/// The words of each line that is not a comment.
pub fn table(name: &str) -> Vec<Vec<String>> {
    let words = |line: &str| line.split_whitespace().map(str::to_owned).collect();
    text(name).lines().filter(|line| !line.starts_with('#')).map(words).collect()
}

/// Every field that has a value, with its type, such as `.results[].mean: number`.
pub fn fields(value: &Value) -> BTreeSet<String> {
    let below = |step: &str, value| fields(value).into_iter().map(|rest| format!("{step}{rest}")).collect();
    let field = |(name, value): (&String, _)| -> Vec<String> {
        match name.as_str() {
            // Its keys are the variables that happened to be set.
            "environment" => vec![".environment".into()],
            _ => below(&format!(".{name}"), value),
        }
    };
    match value {
        Value::Object(object) => object.iter().flat_map(field).collect(),
        Value::Array(items) => items.iter().flat_map(|item| below("[]", item)).collect(),
        Value::Null => BTreeSet::new(),
        Value::Bool(_) => [": boolean".into()].into(),
        Value::Number(_) => [": number".into()].into(),
        Value::String(_) => [": string".into()].into(),
    }
}

#[track_caller]
pub fn assert_none_lost(released: &BTreeSet<String>, now: &BTreeSet<String>) {
    let lost: Vec<_> = released.difference(now).collect();
    assert!(!released.is_empty() && lost.is_empty(), "the release had these: {lost:#?}");
}
