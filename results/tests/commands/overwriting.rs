//! `report -o` replaces an earlier page, and never anyone's results.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use mpimark_results::write;

use crate::fixtures::{Folder, checks, features, omb, results, row, with};

#[test]
fn results_of_any_kind_are_spared() {
    let (timings, verdicts) = (results([row("latency", 8, 1.0, 8)]), checks(&[("a", "works")]));
    let kinds = [
        timings.to_string(),
        verdicts.to_string(),
        features().to_string(),
        omb("Latency", 1.0),
        r#"{"schema": 2, "results": ["#.into(),
        write::csv(&serde_json::from_value(timings).unwrap()).unwrap(),
        write::checks::text(&serde_json::from_value(verdicts.clone()).unwrap(), false),
        write::checks::text(
            &serde_json::from_value(with(checks(&[]), "/complete", false.into())).unwrap(),
            false,
        ),
        "job 7\n# library  MPICH 5.0 (loaded: MPICH Version: 5.0)\n# hosts    a; 2 ranks\n".into(),
        "Measured 2 of 2 links between 2 hosts with messages of 1M bytes, and retested 0 alone.\n".into(),
        write::checks::junit(&serde_json::from_value(verdicts).unwrap()),
    ];
    for contents in kinds {
        let folder = Folder::with(&[("input", &omb("Latency", 2.0)), ("precious", &contents)]);
        folder.run("report -o precious input", 2).says("precious holds results");
        assert_eq!(folder.read("precious"), contents);
    }
}

#[test]
fn an_input_is_spared_under_any_name() {
    let folder = Folder::with(&[("input", &omb("Latency", 2.0))]);
    symlink("input", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("input"), folder.path("hard")).unwrap();
    for name in ["soft", "hard"] {
        folder.run(&format!("report input -o {name}"), 2).says("also an input");
    }
}

#[test]
fn links_are_followed_and_an_earlier_page_is_replaced() {
    let folder = Folder::with(&[("first", &omb("Latency", 2.0)), ("second", &omb("Latency", 3.0))]);
    fs::create_dir(folder.path("site")).unwrap();
    for (link, target) in
        [("link", "site/next"), ("site/next", "page"), ("circle", "circle"), ("lost", "gone/page")]
    {
        symlink(target, folder.path(link)).unwrap();
    }
    for input in ["first", "second"] {
        folder.run(&format!("report {input} -o link"), 0);
        assert!(
            folder.path("link").is_symlink() && folder.read("site/page").contains(&format!("{input}</h4>"))
        );
    }
    folder.run("report first -o circle", 2).says("circle: its links lead in a circle");
    folder.run("report first -o lost", 2).says("lost: its folder does not exist");
}

#[test]
fn a_replaced_page_keeps_its_permissions() {
    let folder = Folder::with(&[("input", &omb("Latency", 2.0))]);
    folder.run("report input -o page", 0);
    fs::set_permissions(folder.path("page"), fs::Permissions::from_mode(0o666)).unwrap();
    folder.run("report input -o page", 0);
    assert_eq!(folder.path("page").metadata().unwrap().permissions().mode() & 0o777, 0o666);
}
