//! Rows with different keys are never pooled, drawn as one line, or paired where there is a choice.

use std::sync::Arc;

use mpimark_results::{Launches, Parameter, Results, Row, Run, Setup, write};
use serde_json::{Value, json};

use crate::fixtures::{Folder, appended, csv_column, ended, found, page, results, row, with};

fn put(median: f64) -> Value {
    row("put_latency", 8, median, 1)
}

fn lock(row: Value) -> Value {
    with(row, "/parameters", json!({"synchronization": "lock"}))
}

#[test]
fn appended_runs_pool_only_rows_with_equal_keys() {
    let changes = [
        ("/results/0/parameters", json!({"synchronization": "lock"}), "synchronization lock"),
        ("/results/0/parameters", json!({"window_kind": "create"}), "window kind create"),
        ("/results/0/parameters", json!({"in_place": true}), "in place"),
        ("/results/0/parameters", json!({"derived": "vect:4:2"}), "derived datatype vect:4:2"),
        ("/results/0/parameters", json!({"omb_method": true}), "OMB's method on"),
        ("/results/0/memory", json!("device"), "device memory"),
        ("/run/hosts", json!(["a", "c"]), "hosts a,c"),
        ("/run/ranks", json!(4), "ranks 4"),
        ("/run/environment", json!({"UCX_TLS": "tcp"}), "UCX_TLS \"tcp\""),
    ];
    for (place, value, label) in changes {
        let changed = |median| with(results([put(median)]), place, value.clone());
        let file = appended([results([put(1.0)]), changed(10.0), results([put(3.0)]), changed(30.0)]);
        let outcome = Folder::with(&[("file", &file)]).run("compare file file", 0);
        assert_eq!(outcome.rows(), ["8 2.000 2.000 1.000 - -", "8 20.00 20.00 1.000 - -"], "{label}");
        assert_eq!(outcome.headings()[1], format!("put_latency, MPI_CHAR, {label} (us)"));

        let page = page(&[("file", &file)]);
        let (plot, _) = page.split_once("</figure>").unwrap();
        assert_eq!(found("<g class=\"(\\w+)", plot), ["colour0", "colour1"]);
        let label = label.replace("ranks 4", "4 ranks on 2 nodes").replace('"', "&quot;");
        assert_eq!(found("</svg>(file[^<]*)</li>", plot)[1], format!("file: {label}"));
    }
}

#[test]
fn equal_keys_meet_first_and_a_choice_is_never_guessed() {
    let fence = with(put(9.0), "/parameters", json!({"synchronization": "fence"}));
    let (both, locked) = (results([put(1.0), lock(put(5.0))]), results([lock(put(5.0))]));
    let folder = Folder::with(&[("both", &both), ("lock", &locked), ("fence", &results([fence]))]);
    assert_eq!(
        folder.run("compare both lock", 0).rows(),
        ["8 1.000 - - - - only in old", "8 5.000 5.000 1.000 - -"]
    );
    folder.run("compare both fence", 2).says("no clear partner").says("synchronization lock");

    let outcome = folder.run("compare lock fence", 0);
    assert_eq!(
        outcome.says("synchronization: lock (old), fence (new)").rows(),
        ["8 5.000 9.000 1.800 - - slower?"]
    );
}

#[test]
fn the_set_up_is_overlooked_before_the_parameters() {
    let old = results([put(1.0), lock(put(5.0))]);
    let new = with(results([lock(put(5.0)), put(1.0)]), "/run/hosts", json!(["c"]));
    let outcome = Folder::with(&[("old", &old), ("new", &new)]).run("compare old new", 0);
    assert_eq!(outcome.rows(), ["8 1.000 1.000 1.000 - -", "8 5.000 5.000 1.000 - -"]);
}

#[test]
fn rank_counts_meet_their_like_across_libraries_and_hosts() {
    let side = |vendor: &str, host: &str| {
        appended([2, 4].map(|ranks| {
            let run = with(results([put(f64::from(ranks))]), "/run/ranks", json!(ranks));
            with(with(run, "/run/library/vendor", json!(vendor)), "/run/hosts", json!([host]))
        }))
    };
    let outcome =
        Folder::with(&[("old", &side("A", "a")), ("new", &side("B", "b"))]).run("compare old new", 0);
    assert_eq!(outcome.rows(), ["8 2.000 2.000 1.000 - -", "8 4.000 4.000 1.000 - -"]);
}

#[test]
fn a_series_with_a_partner_takes_no_other_at_its_remaining_sizes() {
    let larger = || row("put_latency", 16, 2.0, 1);
    let (old, new) = (results([put(1.0), lock(larger())]), results([put(1.0), larger()]));
    assert_eq!(
        Folder::with(&[("old", &old), ("new", &new)]).run("compare old new", 0).rows(),
        ["8 1.000 1.000 1.000 - -", "16 - 2.000 - - - only in new", "16 2.000 - - - - only in old"]
    );
}

#[test]
fn strict_fails_on_a_value_that_is_gone() {
    let sized = |size| row("latency", size, 1.0, 8);
    let folder = Folder::with(&[
        ("whole", &results([sized(1), sized(2)])),
        ("less", &results([sized(1), ended("bcast", None, "skipped", "")])),
        ("skipped", &results([sized(1), ended("latency", Some(2), "skipped", "")])),
    ]);
    for new in ["less", "skipped"] {
        folder.run(&format!("compare whole {new}"), 0);
        folder
            .run(&format!("compare whole {new} --strict"), 1)
            .says("lacks 1 of the rows that whole measured");
        folder.run(&format!("compare {new} whole --strict"), 0);
    }
}

#[test]
fn a_benchmark_that_omb_lacks_is_compared_and_drawn_in_its_family() {
    let later = |name, family: Value| with(row(name, 8, 1.0, 8), "/family", family);
    let rows = [
        later("x", Value::Null),
        later("spawn", json!("dynamic")),
        later("pingping", json!("pt2pt")),
        put(1.0),
    ];
    let file = results(rows);
    assert_eq!(Folder::with(&[("file", &file)]).run("compare file file", 0).rows().len(), 4);
    assert_eq!(
        found("<h3>(.*?)<", &page(&[("file", &file)])),
        ["Point to point", "One-sided", "dynamic", "Others"]
    );
}

/// Three launches of 100 sizes, of which the second was on other hosts than the run's.
fn launches_on_two_sets_of_hosts() -> Results {
    let run = Run { hosts: vec!["first".into()], ranks: 2, complete: true, ..Run::default() };
    let other = Setup { hosts: [("second".into(), 2)].into(), ..run.setup() };
    let mut launches = Launches::default();
    for (setup, median) in [(run.setup(), 1.0), (other, 50.0), (run.setup(), 3.0)] {
        let setup = Arc::new(setup);
        for size in 0..100 {
            let mut row: Row = serde_json::from_value(row("latency", size, median, 1)).unwrap();
            row.key.setup = Arc::clone(&setup);
            launches.add(row);
        }
    }
    Results { results: launches.merged(), ..Results::new(run) }
}

#[test]
fn each_launch_keeps_its_hosts_which_are_stored_once() {
    let stored = launches_on_two_sets_of_hosts();
    let text = write::json(&stored).unwrap();
    assert_eq!([text.matches("first").count(), text.matches("second").count()], [1, 1]);
    let read = Folder::with(&[("file", &text)]).rows("file");
    assert!(read.iter().map(|row| &row.key).eq(stored.results.iter().map(|row| &row.key)));
    assert_eq!([0, 100].map(|place| read[place].median), [Some(2.0), Some(50.0)]);

    let hosts = csv_column(&write::csv(&stored).unwrap(), "hosts");
    assert_eq!([&hosts[99], &hosts[100]], ["first", "second"]);
    assert!(page(&[("file", &text)]).contains("<dt>Other set-ups</dt><dd>2 ranks on second</dd>"));

    let damaged = text.replace("\"setup\": 0", "\"setup\": 1");
    Folder::with(&[("file", &damaged)]).run("compare file file", 2).says("no entry in \"setups\"");
}

#[test]
fn launches_that_never_met_the_same_hosts_are_said_to() {
    let on =
        |hosts: [&str; 2]| appended(hosts.map(|host| with(results([put(1.0)]), "/run/hosts", json!([host]))));
    let folder = Folder::with(&[("old", &on(["a", "b"])), ("new", &on(["c", "d"]))]);
    folder.run("compare old new", 2).says("landed on different hosts").says("has hosts a; hosts b, and");
}

#[test]
fn a_row_survives_json_by_itself() {
    let parameters = json!({"cold": true, "pairs": 3, "root": "rotate"});
    let written =
        with(with(put(0.1 + 0.2), "/parameters", parameters.clone()), "/percentiles", json!({"99": 0.5}));
    let row: Row = serde_json::from_value(written).unwrap();
    let again: Row = serde_json::from_str(&serde_json::to_string(&row).unwrap()).unwrap();
    assert_eq!((&again.key, again.median, again.percentiles[&99]), (&row.key, Some(0.1 + 0.2), 0.5));
    assert_eq!(again.key.parameters[&Parameter::Cold], mpimark_results::Value::On);
    assert_eq!(serde_json::to_value(&again).unwrap()["parameters"], parameters);

    let csv = write::csv(&Results { results: vec![row], ..Results::new(Run::default()) }).unwrap();
    assert_eq!(csv_column(&csv, "parameters"), ["cold=true;pairs=3;root=rotate"]);
}
