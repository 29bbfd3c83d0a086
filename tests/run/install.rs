//! `mpimark install`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::harness::{Job, Outcome, library};

const TREE: &str = "libexec/osu-micro-benchmarks/mpi";

fn install(prefix: &Path) -> Outcome {
    Job::alone(&shell_words::join(["install", prefix.to_str().unwrap()])).run()
}

#[test]
fn a_staged_tree_runs_after_it_is_moved() {
    let scratch = TempDir::new().unwrap();
    Job::alone("install /opt/bench").env("DESTDIR", scratch.path().display()).run().succeeds();
    let moved = scratch.path().join("moved elsewhere");
    fs::rename(scratch.path().join("opt/bench"), &moved).unwrap();

    let outcome =
        Job::of(2, moved.join(TREE).join("pt2pt/persistent/osu_bw_persistent"), "-m 1:1 -i 1 -x 0 -c").run();
    assert!(outcome.succeeds().stdout.contains("# OSU MPI Bandwidth Persistent Test"));
    let folders = BTreeSet::from_iter(library::folders().values());
    for (name, benchmark) in &library::report().benchmarks {
        let has_link = |folder: &&String| moved.join(TREE).join(folder).join(format!("osu_{name}")).is_file();
        let expected = benchmark.enabled.then(|| &library::folders()[name]);
        assert_eq!(Vec::from_iter(folders.iter().copied().filter(has_link)), expected.as_slice(), "{name}");
    }

    let read = |path| fs::read_to_string(moved.join("share").join(path)).unwrap();
    assert_eq!(&mpimark_probe::Report::from_json(&read("mpimark/features.json")).unwrap(), library::report());
    assert!(
        read("man/man1/mpimark-check.1").contains("expect")
            && read("man/man1/mpimark-bw.1").contains("window")
    );
    assert!(
        read("doc/mpimark/LICENSE-MIT").contains("Permission")
            && read("doc/mpimark/LICENSE-APACHE").contains("Apache")
    );
    for file in ["aclocal/mpimark.m4", "cmake/mpimark/mpimark-config.cmake", "mpimark/meson/meson.build"] {
        assert!(read(file).contains("mpimark-probe"), "{file}");
    }
    assert!(read("bash-completion/completions/mpimark").contains("--vary-window"));
}

#[test]
fn it_replaces_and_removes_its_own_files_and_no_others() {
    let prefix = TempDir::new().unwrap();
    let at = |path: &str| prefix.path().join(path);
    install(prefix.path()).succeeds();

    // As an earlier version might have left it: two links of its own, one of which the user has replaced.
    let manifest = fs::read_to_string(at("share/mpimark/manifest.json")).unwrap();
    let earlier = r#""installed": {"bin/old": {"link": "mpimark"}, "bin/kept": {"link": "mpimark"},"#;
    fs::write(at("share/mpimark/manifest.json"), manifest.replace(r#""installed": {"#, earlier)).unwrap();
    std::os::unix::fs::symlink("mpimark", at("bin/old")).unwrap();
    fs::write(at("bin/kept"), "mine").unwrap();
    install(prefix.path()).succeeds();
    assert_eq!((at("bin/old").exists(), at("bin/kept").exists()), (false, true));

    let theirs = at(&format!("{TREE}/pt2pt/osu_bw"));
    fs::remove_file(&theirs).unwrap();
    fs::write(&theirs, "the real one").unwrap();
    fs::remove_file(at("bin/mpimark")).unwrap();
    install(prefix.path()).exits(2).says_once("pt2pt/osu_bw");
    assert_eq!(
        (fs::read_to_string(theirs).unwrap(), at("bin/mpimark").exists()),
        ("the real one".into(), false)
    );
}
