//! What Slurm does to a job: its shells, its process interfaces, suspending, cancelling and time limits.

use std::time::Duration;

use serde_json::{Value, json};

use super::links::limit_all;
use super::lost_hosts::expect_rest_not_run;
use super::run_with_pause;
use crate::accept::BRIEFLY;
use crate::harness::Job;
use crate::harness::cluster::Cluster;
use crate::links::stored;
use crate::supervision::{THREE, eventually, statuses};

const HOSTS: [&str; 2] = ["n2", "n3"];
/// The id of the one job that runs.
const JOB: &str = "$(squeue --noheader --states=running,suspended --format=%i)";

#[test]
fn from_a_shell_of_srun_check_and_run_start_their_own_ranks() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    for (shell, launcher) in [("-N 1 -n 1 --mpi=pmi2", ""), ("-N 1 -n 1", "--launcher srun"), ("", "")] {
        let typed = format!(
            "\"$PROGRAM\" check collective/bcast {launcher} -o check.json
             \"$PROGRAM\" run barrier -i 2 {launcher} -o run.json"
        );
        // `script` gives srun the terminal that it needs. The other tasks of `--pty` have none, and end at once.
        let job = Job::script(&format!(
            "mkfifo keys
             PROGRAM=$0 script -qec \"srun {shell} --pty sh -c 'test -t 0 || exit 0; sh typed'\" /dev/null <>keys"
        ));
        let outcome = cluster.on(&HOSTS).in_allocation(job.file("typed", &typed)).run();
        for (file, hosts) in [("check.json", "/hosts"), ("run.json", "/run/hosts")] {
            let text = outcome.file(file).unwrap_or_else(|| panic!("no {file} from {outcome}"));
            let results: Value = serde_json::from_str(&text).unwrap();
            assert_eq!(results.pointer(hosts), Some(&json!(HOSTS)), "{outcome}");
            assert!(text.contains("\"complete\": true"), "{outcome}");
        }
    }
}

#[test]
fn without_a_process_interface_srun_is_given_the_flag_to_try() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    let outcome = cluster.on(&HOSTS).salloc("check collective/bcast --launcher 'srun --mpi=none'").run();
    outcome.exits(2).says_once("--mpi=pmix or --mpi=pmi2");
    assert!(!outcome.stderr.contains("another MPI") && outcome.stdout.is_empty(), "{outcome}");
}

#[test]
fn a_job_that_is_suspended_past_the_timeout_is_no_hang() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    let command = format!("{THREE} --launcher srun --timeout 4 --format json");
    let placement = cluster.on(&HOSTS).casualty("wait");
    // Slurm stops a batch job's supervisor with the ranks, and lets one under salloc run on.
    let batch = placement.sbatch(&format!("#!/bin/sh\nmpimark {command}\n"));
    for job in [placement.salloc(&command), batch] {
        let outcome = run_with_pause(job, || {
            cluster.slurm(&format!("scontrol suspend {JOB}"));
            std::thread::sleep(Duration::from_secs(5));
            cluster.slurm(&format!("scontrol resume {JOB}"));
        });
        let text = outcome.succeeds().file("job.out").unwrap_or(outcome.stdout.clone());
        assert_eq!(text.matches("\"works\"").count(), 3, "{text}");
    }
}

#[test]
fn an_allocation_that_ends_is_no_crash_of_the_check_under_way() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    let job = cluster
        .on(&HOSTS)
        .casualty("hang")
        .salloc(&format!("{THREE} --launcher srun --timeout 60 --format json"));
    let outcome = run_with_pause(job, || drop(cluster.slurm(&format!("scancel {JOB}"))));
    expect_rest_not_run(&outcome);
}

#[test]
fn scancel_and_a_time_limit_leave_an_incomplete_file_and_no_rank() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    for (launcher, ending) in [
        ("", format!("scancel {JOB}")),
        ("--launcher srun", format!("scontrol update jobid={JOB} EndTime=now+1")),
    ] {
        let script = format!(
            "#!/bin/sh\nmpimark run allreduce bcast -m 4:4 -i 2 {launcher} --timeout 600 -o run.json\n"
        );
        let job = cluster.on(&HOSTS).casualty("hang").sbatch(&script);
        let outcome = run_with_pause(job, || drop(cluster.slurm(&ending)));
        eventually(|| cluster.slurm("squeue --noheader").is_empty());
        let results: Value = serde_json::from_str(&outcome.file("run.json").unwrap()).unwrap();
        let output = outcome.file("job.out").unwrap();
        assert_eq!(statuses(results["results"].as_array().unwrap()), ["allreduce ok"], "{output}");
        assert_eq!((&results["run"]["complete"], cluster.strays()), (&json!(false), Vec::new()), "{output}");
    }
}

#[test]
fn the_recipe_of_the_manual_accepts_four_nodes() {
    let Some(cluster) = Cluster::with_slurm() else { return };
    let recipes = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/recipes.md")).unwrap();
    let script = recipes.split("```sh\n").filter_map(|rest| rest.split("```").next()).last().unwrap();
    limit_all(&cluster);
    let outcome = cluster.on(&[]).sbatch_as_written(script, &format!("{BRIEFLY} --tolerance 60")).run();
    let output = outcome.file("job.out").unwrap_or_default();
    assert!(outcome.status == Some(0) && output.contains("no suspect among 12 links"), "{output}{outcome}");

    let page = output.lines().find_map(|line| line.strip_prefix("The page is ")).unwrap();
    let run = &stored(&outcome, &page.replace("report.html", "results.json"))["run"];
    assert_eq!(page, format!("accept-{}/report.html", run["job_id"].as_str().unwrap()));
    assert_eq!((run["hosts"].as_array().unwrap().len(), &run["complete"]), (4, &json!(true)));
}
