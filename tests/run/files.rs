//! The benchmarks on files: where they write, what they leave behind, and what they refuse.

use std::fs;
use std::path::Path;

use crate::harness::{Job, Outcome, skip};

const BRIEFLY: &str = "-m 4K:4K -i 2 -x 0";

fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().display().to_string()).collect()
}

/// Runs a job in a folder with one file of the user's, and expects that folder to stay as it was.
fn tidily(job: Job) -> Outcome {
    let outcome = job.file("mpimark-notes", "mine").run();
    assert_eq!(names_in(&outcome.path("")), ["mpimark-notes"], "{outcome}");
    assert_eq!(outcome.file("mpimark-notes").unwrap(), "mine");
    outcome
}

#[test]
fn nothing_is_left_behind_however_the_run_ends() {
    for layout in ["", "--file-per-rank", "--interleave 100 --hint cb_nodes=1"] {
        tidily(Job::suite(3, &format!("io -c {BRIEFLY} {layout}"))).succeeds();
    }
    for fault in ["error", "killed"] {
        let job = Job::mpimark(2, &format!("file_write {BRIEFLY}")).shim("misbehave");
        let outcome = tidily(job.env("FAULT_1", fault).env("CALL", "MPI_File_write_at"));
        assert!(outcome.status != Some(0) && outcome.table().is_empty(), "{outcome}");
    }
}

#[test]
fn a_read_says_whether_it_came_from_the_readers_own_cache() {
    // A file in memory cannot leave the cache.
    let job = Job::mpimark(2, &format!("file_read {BRIEFLY} --scratch /dev/shm --format json"));
    assert_eq!(job.run().succeeds().rows()[0]["note"], "served from the reader's own cache");
}

#[test]
fn a_short_read_is_no_bandwidth() {
    let job = Job::mpimark(2, &format!("file_read {BRIEFLY}")).shim("misbehave");
    let outcome = job.settings("FAULT_1=skipped CALL=MPI_File_read_at").run();
    assert!(outcome.says_once("read only 0 of").status != Some(0) && outcome.table().is_empty(), "{outcome}");
}

#[test]
fn a_file_that_would_not_fit_is_refused_before_anything_is_written() {
    let inside = r#"mkdir small && mount -t tmpfs -o size=1m none small && touch mounted &&
                    exec "$0" run file_write -n 3 -m 1M:1M --scratch small"#;
    let job = Job::script(&format!(r#"exec unshare --map-root-user --mount sh -c '{inside}' "$0""#));
    // Any user is root in there, but may not enter the real root's temporary files.
    let folder = job.folder();
    let job = job.settings("OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1");
    let outcome = job.env("TMPDIR", folder.display()).run();
    if outcome.file("mounted").is_none() {
        return skip(&format!("no small file system can be mounted: {}", outcome.stderr));
    }
    outcome.exits(2).says_once("it needs 3145728 bytes of space, and 1048576 are free");
}

#[test]
fn a_disk_that_turns_out_to_be_full_gives_one_error_with_the_host() {
    let job = Job::mpimark(3, &format!("file_write {BRIEFLY}")).shim("full_disk").hosts("abc");
    let outcome = job.env("IS_FULL_2", 1).run();
    outcome.says_once("No space left on device").says_once("c cannot keep the file in");
    assert!(outcome.status != Some(0) && outcome.table().is_empty(), "{outcome}");
}

#[test]
fn no_file_is_written_unasked() {
    for selection in ["", "*_all"] {
        let outcome = Job::suite(2, &format!("{selection} -m 8:8 -i 1 -x 0")).run();
        let rows = outcome.succeeds().results();
        assert!(rows.iter().any(|row| row.benchmark == "put_all"), "{outcome}");
        assert!(!rows.iter().any(|row| row.benchmark.starts_with("file_")), "{outcome}");
    }
}
