//! `mpimark tune`, on a virtual clock on which two of Open MPI's algorithms beat the default.

use crate::harness::{Job, library, skip};
use crate::supervision::eventually;

const FORCED: &str = "OMPI_MCA_coll_tuned_allreduce_algorithm";

fn tuning(flags: &str) -> Option<Job> {
    if !library::is("Open MPI") {
        skip("the shim knows only Open MPI's algorithms");
        return None;
    }
    let job = Job::alone(&format!("tune allreduce -n 2 -m 16:16 -o out {flags}"));
    Some(job.shim("cheat").settings("CHEAT=2 HONEST=3"))
}

#[test]
fn the_fastest_algorithm_is_refused_if_it_is_wrong_in_any_way() {
    for (how, cause) in [("odd", "wrong data"), ("in place", "in place"), ("crash", "crashed")] {
        let Some(job) = tuning("") else { return };
        let outcome = job.env("HOW", how).env(FORCED, 1).run();
        let refusal =
            outcome.succeeds().stdout.lines().find(|line| line.contains("is refused")).unwrap_or_default();
        assert!(refusal.contains("nonoverlapping") && refusal.contains(cause), "{outcome}");
        let script = outcome.file("out/env.sh").unwrap();
        assert!(script.contains("recursive_doubling") && !script.contains("nonoverlapping"), "{script}");
        assert!(script.contains(&format!("unset {FORCED}\n")), "{script}");
        assert!(outcome.stdout.contains("2.00"), "{outcome}");
    }
}

#[test]
fn an_interrupt_keeps_what_was_learnt_and_says_that_it_is_not_confirmed() {
    let Some(job) = tuning("") else { return };
    let script = job.folder().join("out/env.sh");
    let outcome = job.run_while(|child| {
        eventually(|| std::fs::read_to_string(&script).is_ok_and(|text| text.contains("nonoverlapping")));
        std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    });
    let script = outcome.exits(130).file("out/env.sh").unwrap();
    assert!(script.contains("nonoverlapping (not confirmed)") && script.contains("export "), "{script}");
}

#[test]
fn earlier_settings_outlast_a_run_that_learns_nothing_and_a_users_own_file_is_refused() {
    let earlier =
        [("# Settings for MPI\nexport A=1\n", 0, "--minutes ran out"), ("export A=1\n", 2, "is not from")];
    for (script, status, message) in earlier {
        let Some(job) = tuning("--minutes 0.01") else { return };
        std::fs::create_dir(job.folder().join("out")).unwrap();
        let outcome = job.file("out/env.sh", script).run();
        assert_eq!(outcome.exits(status).says_once(message).file("out/env.sh").unwrap(), script);
    }
}

#[test]
fn earlier_settings_outlast_a_default_that_is_wrong() {
    const SCRIPT: &str = "# Settings for MPI\nexport A=1\n";

    let Some(job) = tuning("") else { return };
    std::fs::create_dir(job.folder().join("out")).unwrap();
    let outcome = job.settings("CHEAT=0 HOW=odd").file("out/env.sh", SCRIPT).run();
    assert_eq!(outcome.says_once("the default is refused").file("out/env.sh").unwrap(), SCRIPT);
}

#[test]
fn a_library_without_choices_has_nothing_to_tune() {
    let Some(job) = tuning("") else { return };
    job.env("OMPI_MCA_coll", "^tuned").run().exits(77).says_once("nothing to tune");
}
