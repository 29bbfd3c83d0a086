//! The generated checks find faults that need particular arguments, say which those are, and write them as C.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Job, Outcome, reproducer};

fn with_fault(arguments: &str, fault: &str) -> Job {
    Job::alone(&format!("check {arguments} -o out.json")).shim("subtle").env("FAULT", fault)
}

fn results(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.file("out.json").unwrap()).unwrap()
}

/// The verdict and the cause of each fault of the first check.
fn causes(outcome: &Outcome) -> Vec<String> {
    let results = results(outcome);
    let faults = results["checks"][0]["faults"].as_array().unwrap_or_else(|| panic!("no fault in {outcome}"));
    let words = |fault: &Value| ["verdict", "cause"].map(|key| fault[key].as_str().unwrap()).join(", ");
    let mut causes = Vec::from_iter(faults.iter().map(words));
    causes.sort();
    causes
}

const BCAST: &str = "generated/collective/bcast";

#[test]
fn each_kind_of_fault_shrinks_to_its_cause_and_none_hides_another() {
    let faults = "crash at root 2, hang on a grid, error when large, short when derived";
    let outcome = with_fault(&format!("{BCAST} --minutes 0.6"), faults).run();
    let causes = causes(outcome.exits(1));
    for expected in [
        "crash, collectives: root 2",
        "error, collectives: bytes 4096",
        "hang, collectives: communicator cart",
        "wrong-data, collectives: derived types",
    ] {
        assert!(causes.iter().any(|cause| cause == expected), "no {expected:?} in {causes:#?}");
    }
    assert_eq!((&results(&outcome)["ranks"], outcome.stragglers), (&json!(4), 0));
}

#[test]
fn ranks_that_wait_for_a_failed_call_are_not_given_the_whole_timeout() {
    let job = with_fault(&format!("{BCAST} -n 2 --timeout 600"), "").env("FAULT_0", "error when large");
    let outcome = job.run();
    assert!(causes(outcome.exits(1)).iter().all(|cause| cause.starts_with("error")), "{outcome}");
}

#[test]
fn a_library_that_overwrites_the_case_itself_has_crashed() {
    let outcome = with_fault(BCAST, "stray write").run();
    assert!(causes(outcome.exits(1)).iter().all(|cause| cause.starts_with("crash")), "{outcome}");
    assert!(outcome.stdout.contains("was overwritten"), "{outcome}");
}

#[test]
fn wrong_data_counts_before_the_spoilt_handle_and_the_crash_that_follow_it() {
    let outcome = with_fault(BCAST, "short when derived, spoilt handle").run();
    assert!(causes(outcome.exits(1)).iter().any(|cause| cause.starts_with("wrong-data")), "{outcome}");
    assert!(!outcome.stdout.contains("MPI_Type_free"), "{outcome}");
}

#[test]
fn a_conversion_that_reads_memory_which_it_never_wrote_does_not_pass_by_luck() {
    for (check, cause) in [
        ("representation/external32", "files: representation external32"),
        ("packing/pack_external", "external32"),
    ] {
        let outcome = with_fault(&format!("generated/{check}"), "trusts new memory").run();
        let faults = results(outcome.exits(1))["checks"][0]["faults"].as_array().unwrap().clone();
        let injected = faults.iter().filter(|it| it["detail"].as_str().unwrap().contains("MPI_ERR_QUOTA"));
        assert_eq!(Vec::from_iter(injected.map(|fault| &fault["cause"])), [cause], "{outcome}");
    }
}

#[test]
fn a_reproducer_fails_with_the_fault_and_passes_without() {
    let cases = [
        (BCAST, "short when derived"),
        ("generated/file/file_write_at_all", "lost write"),
        // A check in Rust, for which a generated case stands in.
        ("collective/bcast", "error when large"),
    ];
    for (check, fault) in cases {
        let outcome = with_fault(&format!("{check} --reproducers 'bug reports'"), fault).run();
        let path = format!("bug reports/{}.c", check.replace('/', "-"));
        assert_eq!(results(outcome.exits(1))["checks"][0]["faults"][0]["reproducer"], path);
        let source = outcome.file(&path).unwrap();
        for field in ["library: ", "expected: MPI 4.1, ", "actual: rank "] {
            assert!(source.split("*/").next().unwrap().contains(field), "no {field:?} in\n{source}");
        }
        reproducer::job(&outcome, &path).run().succeeds();
        let faulty = reproducer::job(&outcome, &path).shim("subtle").env("FAULT", fault).run();
        assert!(faulty.status != Some(0) && faulty.stderr.contains("rank "), "{faulty}");
    }
}

#[test]
fn each_try_of_a_reproducer_packs_from_the_start() {
    let job = with_fault("generated/packing/unpack --reproducers r", "unpacks nothing");
    let outcome = job.run();
    let path = results(outcome.exits(1))["checks"][0]["faults"][0]["reproducer"].clone();
    reproducer::job(&outcome, path.as_str().unwrap()).run().succeeds();
}

#[test]
fn a_written_check_is_its_own_reproducer() {
    let skip = |job: Job| job.shim("misbehave").settings("FAULT=skipped CALL=MPI_Barrier");
    let outcome = skip(Job::alone("check barriers --reproducers r -o out.json")).run();
    let results = results(outcome.exits(1));
    let path =
        results["checks"].as_array().unwrap().iter().find_map(|it| it["faults"][0]["reproducer"].as_str());
    reproducer::job(&outcome, path.unwrap()).run().succeeds();
    assert_ne!(skip(reproducer::job(&outcome, path.unwrap())).run().status, Some(0));
}

#[test]
fn a_seed_repeats_its_cases_and_another_draws_others() {
    let calls = |seed| {
        let outcome = Job::alone(&format!("check {BCAST} -n 3 {seed}")).shim("trace").run();
        Vec::from_iter(outcome.succeeds().trace(0).into_iter().filter(|call| call != "allocation"))
    };
    let usual = calls("");
    assert!(usual.iter().any(|call| call == "Bcast"));
    assert_eq!(usual, calls("--seed 1"));
    assert_ne!(usual, calls("--seed 2"));
}

#[test]
fn the_scratch_folder_is_left_as_it_was_even_after_a_crash() {
    let job = with_fault("generated/file/file_write_at_all --scratch disk", "crash in a file");
    fs::create_dir(job.folder().join("disk")).unwrap();
    let outcome = job.file("disk/case", "the user's").run();
    assert_eq!(causes(outcome.exits(1)), ["crash, MPI_File_write_at_all"]);
    assert!(outcome.stdout.contains("got a fatal signal in MPI_File_write_at_all"), "{outcome}");
    assert_eq!(fs::read_dir(outcome.path("disk")).unwrap().count(), 1);
    assert_eq!(outcome.file("disk/case").unwrap(), "the user's");

    Job::alone("check generated/file --scratch nowhere").run().exits(2).says_once("--scratch");
}

#[test]
fn checks_with_one_cause_share_a_paragraph_and_all_stay_in_the_file() {
    let job = Job::alone("check one-sided/put/* -o out.json").shim("misbehave");
    let outcome = job.settings("FAULT=dropped CALL=MPI_Put").run();
    assert_eq!(outcome.exits(1).stdout.matches("\nwrong-data: ").count(), 1, "{outcome}");
    let checks = results(&outcome)["checks"].as_array().unwrap().clone();
    assert_eq!(checks.len(), 18);
    for check in checks {
        assert_eq!(check["faults"][0]["cause"], "MPI_Put");
        assert!(
            outcome.stdout.split_once("\nwrong-data: ").unwrap().1.contains(check["name"].as_str().unwrap())
        );
    }
}

#[test]
fn any_true_value_is_true() {
    with_fault("reduction/land reduction/lor reduction/lxor", "true is 5").run().succeeds();
    let outcome = with_fault("reduction/lor", "never true").run();
    assert_eq!(causes(outcome.exits(1)), ["wrong-data, reductions: logical operations"]);
}

#[test]
fn locks_are_checked_only_on_memory_where_they_must_work() {
    const FAULT: &str = "no locks on the heap";

    with_fault("one-sided/put/create/* windows/create/counter", FAULT).run().succeeds();
    let benchmark = Job::mpimark(2, "put_latency -w create -s lock -m 8:8 -i 2");
    benchmark.shim("subtle").env("FAULT", FAULT).run().exits(1);
}
