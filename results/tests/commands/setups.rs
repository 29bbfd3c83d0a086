//! Everything names the library that ran, and a difference between set-ups is named by what differs.

use mpimark_results::{CheckResults, Library, write};
use serde_json::{Value, json};

use crate::fixtures::{Folder, checks, csv_column, found, page, results, row, with};

fn run(field: &str, value: Value) -> Value {
    with(results([row("latency", 8, 1.0, 8)]), &format!("/run/{field}"), value)
}

fn warnings(field: &str, [old, new]: [Value; 2]) -> String {
    Folder::with(&[("old", &run(field, old)), ("new", &run(field, new))]).run("compare old new", 0).stderr
}

#[test]
fn a_library_is_named_by_its_own_words_where_they_contradict_the_build() {
    let cases = [
        ("MPICH", "4.0.2", "MPICH Version: 4.0.2", "MPICH 4.0.2"),
        ("MPICH", "4.0.2", "MPICH Version: 4.3.1", "MPICH 4.3.1"),
        ("MPICH", "4.1", "MVAPICH Version: 4.1", "MVAPICH 4.1"),
        ("MPICH", "5.0", "Intel(R) MPI Library 2021.11 for Linux* OS", "Intel MPI 2021.11"),
        ("Intel MPI", "2021.11.0", "Intel(R) MPI Library 2021.11 for Linux* OS", "Intel MPI 2021.11.0"),
        ("Open MPI", "4.1.4", "Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4", "Open MPI 4.1.4"),
        ("Open MPI", "4.1.4", "Open MPI v5.0.8, package: x", "Open MPI 5.0.8"),
        (
            "MPICH",
            "4.0.2",
            "MPI VERSION : CRAY MPICH version 8.1.25.17 (ANL base 3.4a2)",
            "Cray MPICH 8.1.25.17",
        ),
        ("MPICH", "4.1", "MPICH Version: 4.1.2", "MPICH 4.1.2"),
        ("MPICH", "4.0.2", "", "MPICH 4.0.2"),
    ];
    for (vendor, version, loaded, name) in cases {
        let library = Library {
            vendor: vendor.into(),
            version: version.into(),
            loaded: loaded.into(),
            ..Library::default()
        };
        assert_eq!(library.name(), name);
    }
    let unknown =
        Library { vendor: "MPICH".into(), loaded: "Acme 3".into(), substituted: true, ..Library::default() };
    assert_eq!(unknown.name(), "Acme 3");
}

#[test]
fn every_writer_names_the_library_that_ran() {
    let library = json!({"vendor": "MPICH", "version": "5.0", "loaded": "MVAPICH Version: 4.1"});
    let (timings, verdicts) =
        (run("library", library.clone()), with(checks(&[("a", "hang")]), "/library", library.clone()));

    let page = page(&[("timings", &timings), ("verdicts", &verdicts)]);
    assert!(page.contains("<b>MVAPICH 4.1</b> timings") && page.contains("MVAPICH 4.1<small>verdicts"));
    assert_eq!(found("(<dt>[^<]*</dt><dd>|.)MPICH 5.0", &page), ["<dt>Built against</dt><dd>"; 2]);

    let csv = write::csv(&serde_json::from_value(timings).unwrap()).unwrap();
    let cells = ["library", "library_version", "built_against"].map(|name| csv_column(&csv, name).concat());
    assert_eq!(cells, ["MVAPICH", "4.1", "MPICH 5.0"]);

    let verdicts: CheckResults = serde_json::from_value(verdicts).unwrap();
    assert!(write::checks::text(&verdicts, false).starts_with("MVAPICH 4.1 (loaded in place of MPICH 5.0)"));
    assert!(write::checks::junit(&verdicts).contains("name=\"mpimark check: MVAPICH 4.1\""));

    let as_built = with(library.clone(), "/loaded", json!("MPICH Version: 5.0"));
    assert!(warnings("library", [as_built, library]).contains("library: MPICH 5.0 (old), MVAPICH 4.1 (new)"));
}

#[test]
fn another_file_of_the_same_release_is_a_difference() {
    let built = json!({"vendor": "MPICH", "version": "5.0", "loaded_file": "/a/libmpi.so"});
    let other = with(with(built.clone(), "/loaded_file", json!("/b/libmpi.so")), "/substituted", json!(true));
    assert!(warnings("library", [built, other]).contains("library file: as built (old), /b/libmpi.so (new)"));
}

#[test]
fn of_long_values_the_part_that_differs_is_named() {
    let names = |odd: &str| {
        Vec::from_iter((0..100).map(|host| if host == 77 { odd.into() } else { format!("node{host}") }))
    };
    let binding = |odd: &str| {
        Value::from_iter(
            (0..100).map(|rank| json!({"host": "a", "cpus": if rank == 77 { odd } else { "0-63" }})),
        )
    };
    let placed = |on_a| {
        Value::from_iter((0..4).map(|rank| json!({"host": if rank < on_a { "a" } else { "b" }, "cpus": "0"})))
    };
    let cases = [
        (
            "hosts",
            ["x", "y"].map(|odd| json!(names(odd))),
            "hosts: x and 99 in common (old), y and 99 in common (new)",
        ),
        (
            "binding",
            ["1", "2"].map(binding),
            "binding: rank 77 on 1 and 99 in common (old), rank 77 on 2 and 99 in common (new)",
        ),
        ("binding", [1, 2].map(placed), "ranks per host: a:1,b:3 (old), a:2,b:2 (new)"),
        (
            "environment",
            ["x", "y"].map(|odd| json!({"UCX_A": names(odd).join(",")})),
            "UCX_A: ...de75,node76,x,node78,node... (old), ...de75,node76,y,node78,node... (new)",
        ),
    ];
    for (field, values, warning) in cases {
        assert_eq!(warnings(field, values), format!("mpimark: warning: the set-ups differ in {warning}\n"));
    }
}
