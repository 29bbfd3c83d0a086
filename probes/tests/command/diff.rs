//! `mpimark-probe diff`.

use mpimark_probe::{Format, Report, Status};

use crate::mock::{COMPLETE, probe};
use crate::support::{Run, Sandbox};

fn without(list: &str) -> Report {
    let mut report = COMPLETE.clone();
    report.disable(list).unwrap();
    report
}

fn diff(reports: &[&Report]) -> Run {
    let sandbox = Sandbox::new();
    let write = |(report, name): (&&Report, _)| sandbox.write(name, &report.render(Format::Json, false));
    let files: Vec<_> = reports.iter().zip(["a.json", "b.json", "c|*.json"]).map(write).collect();
    probe(&[], &Vec::from_iter(["diff"].into_iter().chain(files.iter().map(String::as_str))))
}

#[track_caller]
fn assert_has(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no {phrase:?} in:\n{text}"));
}

#[test]
fn a_loss_fails_although_something_was_gained() {
    let text = diff(&[&without("MPI_Session_init"), &without("MPI_Isendrecv")]).ends(1, &[]).stdout;
    let gains = ["Gained: 1 symbol\n  MPI_Session_init\n", "Gained: 1 feature\n  sessions\n"];
    let losses = ["Lost: 1 symbol\n  MPI_Isendrecv (disabled)\n", "Lost: 1 benchmark\n  isendrecv (off)\n"];
    assert_has(&text, &[gains, losses].concat());
}

#[test]
fn gains_alone_succeed() {
    let text = diff(&[&without("sessions"), &COMPLETE]).succeeds().stdout;
    assert!(text.contains("Gained") && !text.contains("Lost"), "{text}");
}

#[test]
fn a_procedure_that_became_a_macro_is_no_change() {
    let mut newer = COMPLETE.clone();
    newer.symbols.get_mut("MPI_Put").unwrap().status = Status::Macro;
    assert_eq!(diff(&[&COMPLETE, &newer]).succeeds().stdout, "Nothing was gained or lost.\n");
}

#[test]
fn a_symbol_that_was_not_probed_is_named_and_not_lost() {
    let mut other = COMPLETE.clone();
    other.symbols.remove("MPI_Put");
    assert_has(&diff(&[&COMPLETE, &other]).succeeds().stdout, &["only one: 1 symbol\n  MPI_Put\n"]);
    diff(&[&COMPLETE, &other, &without("MPI_Put")]).ends(1, &[]);
}

#[test]
fn three_reports_give_a_matrix_of_where_they_differ() {
    let (mut old, mut new) = (without("MPI_Isendrecv"), COMPLETE.clone());
    new.library.vendor = "<b>\n|".into();
    old.symbols.remove("MPI_Put");
    let text = diff(&[&old, &COMPLETE, &new]).succeeds().stdout;
    let rows = [
        "| symbol | MPI_Isendrecv | disabled | present | present |\n",
        "| symbol | MPI_Put | not probed | present | present |\n",
        "| benchmark | isendrecv | off | enabled | enabled |\n",
        "c\\|\\*.json (\\<b\\> \\| unknown) |\n|---|---|---|---|---|\n",
    ];
    assert_has(&text, &rows);
    assert!(!text.contains("MPI_Get"), "{text}");
    diff(&[&old, &new, &old]).ends(1, &[]);
}

#[test]
fn a_bad_file_is_named_with_the_cause_and_one_from_windows_is_read() {
    let (sandbox, json) = (Sandbox::new(), COMPLETE.render(Format::Json, false));
    let good = sandbox.write("windows.json", &format!("\u{feff}{}", json.replace('\n', "\r\n")));
    probe(&[], &["diff", &good, &good]).succeeds();
    probe(&[], &["diff", &good]).ends(2, &["REPORT"]);
    for (bad, cause) in [
        (sandbox.path("absent.json"), "No such file"),
        (sandbox.path(""), "directory"),
        ("/dev/zero".into(), "past the limit of 16 MiB"),
        (sandbox.write("cut.json", &json[..json.len() / 2]), "EOF"),
        (sandbox.write("results.json", r#"{"schema": 1, "results": []}"#), "not a feature report"),
    ] {
        assert_eq!(probe(&[], &["diff", &good, &bad]).ends(2, &[&bad, cause]).stdout, "");
    }
}
