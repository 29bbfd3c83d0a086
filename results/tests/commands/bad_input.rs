//! Files that cannot be used get a message with their name and the cause.

use crate::fixtures::{Folder, checks, ended, features, omb, results, row};

#[test]
fn both_commands_name_the_file_and_the_cause() {
    let good = results([row("latency", 8, 1.0, 8)]).to_string();
    let text = omb("Latency", 1.25);
    let cases = [
        (String::new(), "empty"),
        (good[..good.len() / 2].into(), "truncated"),
        (text[..text.len() - 2].into(), "truncated in line 5"),
        (text[..text.find("# Size").unwrap()].into(), "truncated"),
        (r#"{"schema": 2, "results": "changed"}"#.into(), "has schema 2"),
        (r#"{"results": [{"command": "sleep 1"}]}"#.into(), "not mpimark's"),
        (good.replace("\"us\"", "\"ns\""), "unknown variant `ns`"),
        ("benchmark,size\nlatency,8\n".into(), "-o FILE.json"),
        ("\u{7f}ELF\0\0".into(), "neither mpimark's JSON nor OMB's output"),
        (results([row("latency", 8, -1.0, 8)]).to_string(), "size 8 has a negative value"),
        (results([ended("latency", Some(8), "ok", "")]).to_string(), "size 8 has no value"),
        (results([1.0, 2.0].map(|value| row("latency", 8, value, 1))).to_string(), "size 8 appears twice"),
    ];
    for (contents, cause) in cases {
        let folder = Folder::with(&[("good", &good), ("bad.file", &contents), ("page", &"earlier")]);
        for command in ["compare good bad.file", "report good bad.file -o page"] {
            assert_eq!(folder.run(command, 2).says("bad.file: ").says(cause).stdout, "");
        }
        assert_eq!(folder.read("page"), "earlier");
    }
}

#[test]
fn paths_that_do_not_do_are_named() {
    let folder = Folder::with(&[("good", &omb("Latency", 1.0))]);
    folder.run("compare good gone", 2).says("cannot read gone");
    folder.run("compare . good", 2).says("cannot read .: Is a directory");
    folder.run("compare good /dev/zero", 2).says("limit of 256 MiB");
    folder.run("report good -o gone/page.html", 2).says("cannot write gone/page.html");
    folder.run("report good -o ./good", 2).says("also an input");
}

#[test]
fn compare_points_elsewhere_for_files_without_timings() {
    let folder = Folder::with(&[("features", &features()), ("checks", &checks(&[]))]);
    folder.run("compare features features", 2).says("mpimark-probe diff");
    folder.run("compare checks checks", 2).says("check --expect");
}
