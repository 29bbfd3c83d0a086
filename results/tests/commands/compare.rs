//! `compare`.

use serde_json::{Value, json};

use crate::fixtures::{Folder, appended, ended, omb, results, row, with};

fn sides(old: impl IntoIterator<Item = Value>, new: impl IntoIterator<Item = Value>) -> Folder {
    Folder::with(&[("old", &results(old)), ("new", &results(new))])
}

#[test]
fn a_file_beside_itself_is_quiet() {
    let outcome = sides([row("latency", 8, 2.0, 8), row("bw", 0, 0.0, 8)], []).run("compare old old", 0);
    assert_eq!(
        outcome.rows(),
        ["8 2.000 2.000 1.000 0.997..1.003 1.0000", "0 0.000 0.000 1.000 1.000..1.000 1.0000"]
    );
    assert_eq!(outcome.stderr, "");
}

#[test]
fn the_unit_says_which_way_is_worse() {
    for (benchmark, worse, better) in [("latency", "new", "old"), ("bw", "old", "new")] {
        let folder = sides([row(benchmark, 8, 2.0, 8)], [row(benchmark, 8, 3.0, 8)]);
        let outcome = folder.run(&format!("compare {better} {worse}"), 1);
        assert!(outcome.says("a regression in 1 of 1 rows").rows()[0].ends_with(" 0.0002 SLOWER"));
        assert!(folder.run(&format!("compare {worse} {better}"), 0).rows()[0].ends_with(" 0.0002 faster"));
    }
}

#[test]
fn only_a_change_past_the_threshold_counts() {
    let folder = sides([row("latency", 8, 100.0, 8)], [row("latency", 8, 103.0, 8)]);
    folder.run("compare old new", 0);
    folder.run("compare old new --threshold 2%", 1);
    for bad in ["-1", "nan", "five"] {
        folder.run(&format!("compare old new --threshold {bad}"), 2).says("--threshold: expected a number");
    }
}

#[test]
fn too_few_launches_give_no_verdict_and_say_how_many_would() {
    let side = |median, launches| (0..23).map(move |power| row("latency", 1 << power, median, launches));
    let outcome = sides(side(1.0, 1), side(2.0, 1)).run("compare old new", 0);
    assert_eq!(
        outcome.says("too few launches").says("--launches 6").rows()[0],
        "1 1.000 2.000 2.000 - - slower?"
    );
    sides(side(1.0, 4), side(1.0, 4)).run("compare old new", 0).says("only if 14 of the 23 rows share it");

    let one_slower = side(1.0, 6).skip(1).chain([row("latency", 1, 2.0, 6)]);
    assert!(!sides(side(1.0, 6), one_slower).run("compare old new", 1).stderr.contains("too few"));
}

#[test]
fn rows_that_come_go_or_fail_are_shown() {
    let old = [1, 2, 4].map(|size| row("latency", size, 1.0, 8));
    let new = [
        ended("latency", Some(2), "skipped", "memory"),
        ended("latency", Some(4), "failed", "wrong data"),
        row("latency", 8, 1.0, 8),
    ];
    let expected = [
        "1 1.000 - - - - only in old",
        "2 1.000 skipped - - - newly skipped: memory",
        "4 1.000 failed - - - NEWLY FAILS: wrong data",
        "8 - 1.000 - - - only in new",
    ];
    let folder = sides(old, new);
    assert_eq!(folder.run("compare old new", 1).rows(), expected);
    folder.run("compare new old", 0);
    folder.run("compare new new", 0);
}

#[test]
fn a_crash_of_a_whole_benchmark_is_a_regression() {
    let folder = sides([row("bcast", 1, 1.0, 8)], [ended("bcast", None, "failed", "crash\u{1b}[2J")]);
    assert_eq!(folder.run("compare old new", 1).rows()[1], "- - failed - - - NEWLY FAILS: crash [2J");
}

#[test]
fn a_crash_that_comes_at_a_smaller_size_is_a_regression() {
    let crash_after = |sizes: u32| {
        let measured = (0..sizes).map(|power| row("bcast", 1 << power, 1.0, 8));
        measured.chain([ended("bcast", None, "failed", "crash")])
    };
    for sooner in [0, 2] {
        let folder = sides(crash_after(3), crash_after(sooner));
        assert_eq!(folder.run("compare old new", 1).stdout.matches("NEWLY FAILS: crash").count(), 1);
        folder.run("compare new old", 0);
        folder.run("compare new new", 0);
    }
}

#[test]
fn a_crash_on_more_ranks_does_not_excuse_a_new_one_on_fewer() {
    let crash = || results([ended("bcast", None, "failed", "crash")]);
    let on_four = with(crash(), "/run/ranks", json!(4));
    let old = appended([results([row("bcast", 1, 1.0, 8)]), on_four.clone()]);
    let folder = Folder::with(&[("old", &old), ("new", &appended([crash(), on_four]))]);
    assert_eq!(folder.run("compare old new", 1).stdout.matches("NEWLY FAILS: crash").count(), 1);
    folder.run("compare old old", 0);
}

#[test]
fn each_difference_in_set_up_is_named() {
    let old = results([row("latency", 8, 1.0, 8)]);
    let differences = [
        ("hosts", json!(["a"]), "hosts: a,b (old), a (new)"),
        ("ranks", json!(4), "ranks: 2 (old), 4 (new)"),
        (
            "library",
            json!({"vendor": "MPICH", "version": "4.0"}),
            "library: MPICH 5.0 (old), MPICH 4.0 (new)",
        ),
        ("method", json!("cold"), "method: adaptive (old), cold (new)"),
        ("environment", json!({"UCX_TLS": "sm"}), "UCX_TLS: unset (old), \"sm\" (new)"),
    ];
    for (field, value, warning) in differences {
        let mut new = old.clone();
        new["run"][field] = value;
        let outcome = Folder::with(&[("old", &old), ("new", &new)]).run("compare old new", 0);
        assert_eq!(outcome.stderr, format!("mpimark: warning: the set-ups differ in {warning}\n"));
    }
}

#[test]
fn ombs_repeats_are_launches_to_set_against_ours() {
    let history = (0..8).map(|launch| omb("Latency", 1.0 + f64::from(launch) / 100.0).replace('\n', "\r\n"));
    let history = history.collect::<Vec<_>>().join("srun: step done\r\n");
    let folder = Folder::with(&[("old", &history), ("new", &results([row("latency", 8, 2.07, 8)]))]);
    let outcome = folder.run("compare old new", 1);
    assert!(outcome.says("gives means").rows()[0].starts_with("8 1.035 2.070 2.000 "), "{outcome:?}");
}

#[test]
fn runs_appended_to_one_file_are_its_launches() {
    let runs = |from: f64| (0..8).map(move |run| results([row("latency", 8, from + f64::from(run), 1)]));
    let [old, new] = [10.0, 37.0].map(|from| runs(from).map(|run| format!("{run:#}\n")).collect::<String>());
    let mixed = old.clone() + &new.replace("MPICH", "Open MPI");
    let folder = Folder::with(&[("old", &old), ("new", &new), ("mixed", &mixed)]);
    let rows = folder.run("compare old new", 1).rows();
    assert!(rows[0].starts_with("8 13.50 40.50 3.000 ") && rows[0].ends_with(" 0.0002 SLOWER"), "{rows:?}");
    folder.run("compare old mixed", 2).says("mixed: its runs differ in library");
}

#[test]
fn ombs_bandwidth_meets_any_window_if_there_is_no_other_choice() {
    let mut fan = row("bw_fan_in", 8, 5.0, 1);
    fan["window"] = json!(16);
    let (alone, both) = (results([fan.clone()]), results([fan, row("bw", 8, 10.0, 1)]));
    let folder = Folder::with(&[("old", &omb("Bandwidth", 5.0)), ("alone", &alone), ("both", &both)]);
    let outcome = folder.run("compare old alone", 0);
    assert_eq!(outcome.says("is compared with bw_fan_in").rows(), ["8 5.000 5.000 1.000 - -"]);
    let expected = ["8 5.000 10.00 2.000 - - faster?", "8 - 5.000 - - - only in new"];
    assert_eq!(folder.run("compare old both", 0).rows(), expected);
}

#[test]
fn nothing_in_common_is_no_pass() {
    sides([row("latency", 8, 1.0, 8)], [row("bw", 8, 1.0, 8)])
        .run("compare old new", 2)
        .says("no row in common");
}
