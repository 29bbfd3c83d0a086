//! Stored results, check results and feature reports open whole.

use mpimark_probe::{Format, Report};
use serde_json::Value;
use tempfile::TempDir;

use crate::{fixtures, mpimark};

/// The files that hold one run each.
fn runs() -> Vec<String> {
    let recorded =
        fixtures::table("commands.txt").into_iter().map(|line| format!("results/{}.json", line[0]));
    recorded.chain(["failures.json".into()]).collect()
}

/// The size and the old side of each row, when a file is compared with itself.
fn rows_shown(file: &str) -> Vec<[String; 2]> {
    let table = mpimark(&["compare", file, file]);
    assert!(!table.contains("only in"), "{table}");
    let rows = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|line| [0, 1].map(|column| line.split_whitespace().nth(column).unwrap().to_owned())).collect()
}

/// Whether the cell is the value, rounded.
fn shows(cell: &str, value: f64) -> bool {
    let places = cell.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    cell == format!("{value:.places$}")
}

fn page_of(file: &str) -> String {
    let folder = TempDir::new().unwrap();
    let page = folder.path().join("page.html");
    mpimark(&["report", file, "-o", page.to_str().unwrap()]);
    std::fs::read_to_string(page).unwrap().replace("<wbr>", "")
}

#[test]
fn compare_shows_every_row_with_its_value() {
    for file in runs() {
        let (stored, shown) = (fixtures::json(&file), rows_shown(&file));
        let rows = stored["results"].as_array().unwrap();
        assert_eq!(shown.len(), rows.len(), "{file}: {shown:?}");
        for row in rows {
            let is_this_row = |[size, cell]: &[String; 2]| {
                size.parse().ok() == row["size"].as_u64()
                    && (row["status"] == **cell || row["median"].as_f64().is_some_and(|it| shows(cell, it)))
            };
            assert!(shown.iter().any(is_this_row), "{file}: {row} is not among {shown:?}");
        }
    }
}

#[test]
fn appended_runs_are_the_launches_of_one_row() {
    let text = fixtures::text("appended.json");
    let runs: Vec<Value> =
        serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect();
    let shown = rows_shown("appended.json");
    assert_eq!((runs.len(), shown.len()), (3, 2));
    for place in 0..2 {
        let median_of = |run: &Value| run["results"][place]["median"].as_f64().unwrap();
        let mut medians: Vec<f64> = runs.iter().map(median_of).collect();
        medians.sort_by(f64::total_cmp);
        assert!(shown.iter().any(|[_, cell]| shows(cell, medians[1])), "{medians:?}, {shown:?}");
    }
}

#[test]
fn report_names_every_benchmark_of_a_run() {
    for file in runs() {
        let (stored, page) = (fixtures::json(&file), page_of(&file));
        // The page also quotes the command, which names them all.
        let page = page.replace(stored["run"]["command"].as_str().unwrap(), "");
        for row in stored["results"].as_array().unwrap() {
            assert!(page.contains(row["benchmark"].as_str().unwrap()), "{file}: {row}");
        }
    }
}

#[test]
fn report_shows_every_check_and_observation() {
    let (stored, page) = (fixtures::json("check.json"), page_of("check.json"));
    for entry in ["checks", "observations"].iter().flat_map(|list| stored[list].as_array().unwrap()) {
        for text in ["name", "verdict", "detail", "command"].iter().filter_map(|field| entry[field].as_str())
        {
            assert!(page.contains(text), "no {text:?} of {entry}");
        }
    }
}

#[test]
fn a_feature_report_loses_nothing_when_read() {
    let report = Report::from_json(&fixtures::text("features.json")).unwrap();
    let stored = fixtures::json("features.json");
    let again: Value = serde_json::from_str(&report.render(Format::Json, true)).unwrap();
    fixtures::assert_none_lost(&fixtures::fields(&stored), &fixtures::fields(&again));
    for (name, symbol) in stored["symbols"].as_object().unwrap() {
        assert_eq!(symbol["status"], report.symbols[name].status.to_string(), "{name}");
    }

    let page = page_of("features.json");
    assert!(report.features.keys().all(|feature| page.contains(feature)) && page.contains("MVAPICH"));
}
