//! Requests that are refused: once, plainly, and before any row.

use std::process::Command;

use crate::harness::Job;

/// A command, and part of its refusal. None of them needs MPI to have started.
const BAD_FLAGS: &[(&str, &str)] = &[
    ("latency -m abc", "\"abc\" is not a size"),
    ("latency -m 8:4", "the minimum 8 is above the maximum 4"),
    ("latency -m 1:8:1", "the factor: expected a number from 2"),
    ("latency -i 0", "-i 0: expected a number from 1"),
    ("latency -D vect:4", "expected cont, vect:STRIDE:BLOCK or indx:FILE"),
    ("latency -T bogus", "\"bogus\" is unknown"),
    ("latency -msglog 3:5", "-msglog is no flag"),
    ("bcast -i 5 -msglog 3:5", "-msglog is no flag"),
    ("bw -npmin 2", "-npmin is no flag"),
    ("latency -np 2", "-np is no flag"),
    ("latency -iter 100", "-iter is no flag"),
    ("latency 3:5", "unexpected argument '3:5'"),
    ("gather -fli 5 -Tint -m abc", "mpimark: -m abc: "),
    ("latency -f", "unexpected argument '-f'"),
    ("latency -z101", "expected a number from 0 to 100"),
    ("latency -d openacc", "-d openacc: "),
    ("latency -m 2T", "past the limit of 1024 GiB"),
    ("latency -i 1000000000001", "to 1000000000000"),
    ("bw -W 65537", "from 1 to 65536"),
    ("latency_mt -t 128", "from 1 to 127"),
    ("allreduce -m 1:2", "no size in the range holds a whole MPI_INT"),
    ("allreduce -T float --op band", "does not define MPI_BAND on MPI_FLOAT"),
    ("allreduce --op replace", "is for one-sided calls"),
    ("acc_latency --op no-op", "only for calls that fetch"),
    ("cas_latency -T double", "takes integer and logical types only"),
    ("put_bibw -s lock", "use -s pscw or -s fence"),
];

#[test]
fn bad_flags_exit_1_under_an_osu_name_and_2_otherwise() {
    for &(command, refusal) in BAD_FLAGS {
        let words: Vec<&str> = command.split(' ').collect();
        let mut faces = [Command::new(Job::link(words[0])), Command::new(crate::harness::PROGRAM)];
        faces[1].arg(words[0]);
        for (status, mut face) in (1..).zip(faces) {
            let output = face.args(&words[1..]).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(stderr.contains(refusal) && output.stdout.is_empty(), "{command}: {stderr}");
            assert_eq!(output.status.code(), Some(status), "{command}");
        }
    }
}

#[test]
fn a_job_that_cannot_run_is_told_so_once() {
    for (hosts, command, refusal) in [
        ("aaa", "latency -m abc", "is not a size"),
        ("aaa", "latency", "needs exactly 2 ranks, but this job has 3"),
        ("aaa", "multi_lat", "needs an even number of ranks"),
        ("a", "bcast", "needs at least 2 ranks"),
        ("aa", "mbw_mr -p 2", "-p 2 needs 4 ranks"),
        ("aa", "reduce -k fixed:2", "-k names rank 2"),
        ("aa", "neighbor_alltoall -N cart:2:1", "needs 3 ranks in each dimension"),
        ("aa", "bw_fan_in", "needs ranks on at least 2 hosts"),
        ("aab", "bw_fan_out", "a has 2 and b has 1"),
        ("aa", "bw -b multiple -W 65536 -m 1G:1G", "lower -m or -W"),
        ("aa", "alltoall -M 1M -m 1M:2M", "raise it with -M"),
    ] {
        let outcome = Job::osu(hosts.len(), command).hosts(hosts).run();
        assert_eq!(outcome.exits(1).says_once(refusal).stdout, "");
    }
}

#[test]
fn help_shows_a_benchmarks_own_flags_and_defaults() {
    let help =
        |name| String::from_utf8(Command::new(Job::link(name)).arg("-h").output().unwrap().stdout).unwrap();
    for (name, present, absent) in [
        ("latency", "[default: 10000, or 1000 above 8192 bytes]", "--window-size"),
        ("mbw_mr", "[default: 100]", "--full"),
        ("allreduce", "[default: 4:1048576]", "--ddt"),
        ("get_acc_latency", "create, allocate, dynamic [default: create]", "--in-place"),
        ("put_bibw", "pscw, fence [default: pscw]", "lock_all"),
    ] {
        let help = help(name);
        assert!(help.contains(present) && !help.contains(absent), "{help}");
    }
}
