//! `mpimark` offers the commands of `mpimark-results`, whose own tests are in results/tests.

use std::process::Command;

#[test]
fn compare_and_report_need_no_launcher() {
    let folder = tempfile::tempdir().unwrap();
    let mpimark = |arguments: &str, status| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mpimark"));
        let output = command.args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let write = |name, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    for (name, value) in [("old", "1.00"), ("new", "2.00")] {
        write(name, format!("# OSU MPI Latency Test v7.5\n# Size Avg Latency(us)\n8 {value}\n").repeat(8));
    }
    write("features", mpimark("features --format json", 0));

    assert!(mpimark("compare old new", 1).contains("SLOWER"));
    mpimark("compare old old", 0);
    mpimark("compare old features", 2);
    mpimark("report old features -o page", 0);
    let page = std::fs::read_to_string(folder.path().join("page")).unwrap();
    assert!(page.contains("<h2>Features</h2>") && page.contains("<h2>Performance</h2>"));
}
