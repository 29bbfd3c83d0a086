//! A file whose run was cut short never passes as a whole one.

use mpimark_results::{CheckResults, write};
use serde_json::{Value, json};

use crate::fixtures::{Folder, appended, checks, csv_column, found, omb, results, row, with};

fn run(median: f64, complete: bool) -> Value {
    with(results([row("latency", 8, median, 8)]), "/run/complete", json!(complete))
}

#[test]
fn compare_shows_the_table_and_fails() {
    let folder = Folder::with(&[
        ("whole", &run(1.0, true)),
        ("cut", &run(1.0, false)),
        ("slow", &run(2.0, false)),
        ("several", &appended([run(1.0, true), run(1.0, false), run(1.0, true)])),
        ("empty", &with(results([]), "/run/complete", json!(false))),
    ]);
    folder.run("compare whole whole", 0);
    for (files, cut) in [("whole cut", "cut"), ("cut whole", "cut"), ("whole several", "several")] {
        let outcome = folder.run(&format!("compare {files}"), 2);
        assert_eq!(outcome.says(&format!("{cut} is incomplete")).rows().len(), 1);
        assert!(outcome.stdout.contains(&format!("# {cut} is incomplete")));
    }
    folder.run("compare whole slow", 1).says("a regression").says("slow is incomplete");
    folder.run("compare whole empty", 2).says("empty is incomplete");
}

#[test]
fn the_page_says_so_before_anything_else() {
    let verdicts = with(checks(&[("a", "works")]), "/complete", json!(false));
    let folder =
        Folder::with(&[("whole", &run(1.0, true)), ("cut", &run(1.0, false)), ("checks", &verdicts)]);
    folder.run("report whole cut checks -o page", 0).says("cut is incomplete").says("checks is incomplete");
    let page = folder.read("page");
    let (top, _) = page.split_once("<section").unwrap();
    assert_eq!(found("role=\"alert\"><b>(.*?)</b> is incomplete", top), ["cut", "checks"]);
    assert!(page.contains("cut (incomplete), 2 ranks on 2 nodes</li>") && !page.contains("No check failed"));
}

#[test]
fn a_finished_side_does_not_clear_the_others() {
    let side = with(checks(&[("a", "works")]), "/side", json!("A"));
    for complete in [true, false] {
        let folder = Folder::with(&[("sides", &json!({"schema": 1, "complete": complete, "sides": [side]}))]);
        folder.run("report sides -o page", 0);
        let page = folder.read("page");
        assert_eq!([page.contains("No check failed"), !page.contains("none failed so far")], [complete; 2]);
    }
}

#[test]
fn an_omb_log_that_shows_a_crash_gives_a_warning() {
    let log = omb("Latency", 1.0) + "=   BAD TERMINATION OF ONE OF YOUR APPLICATION PROCESSES\n";
    Folder::with(&[("log", &log)]).run("report log -o page", 0).says("line 6: a run ended abnormally");
}

#[test]
fn the_writers_say_so() {
    for complete in [true, false] {
        let verdicts = with(checks(&[("a", "works")]), "/complete", json!(complete));
        let verdicts: CheckResults = serde_json::from_value(verdicts).unwrap();
        assert_eq!(write::checks::text(&verdicts, false).contains("incomplete"), !complete);
        let (junit, errors) = (write::checks::junit(&verdicts), usize::from(!complete));
        assert!(
            junit.contains(&format!("tests=\"{}\" failures=\"0\" errors=\"{errors}\"", 1 + errors)),
            "{junit}"
        );
        assert_eq!(
            [junit.matches("<testcase ").count(), junit.matches("<error ").count()],
            [1 + errors, errors]
        );

        let csv = write::csv(&serde_json::from_value(run(1.0, complete)).unwrap()).unwrap();
        assert_eq!(csv_column(&csv, "complete"), [complete.to_string()]);
    }
}
