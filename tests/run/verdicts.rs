//! What a failed validation says: where the data was wrong, and how.

use regex_lite::Regex;

use crate::harness::{Job, Outcome};

/// A command, a shim with its settings, and what the message must say between the size and the values.
#[rustfmt::skip]
const FAILURES: &[(&str, &str, &str, &str)] = &[
    ("latency -T mpi_int", "damage", "RECEIVED_1='last byte'",
     "iteration 0, rank 1, offset 60 of the receive buffer of message 0 from rank 0, type MPI_INT"),
    ("latency", "damage", "RECEIVED_0='byte 5'",
     "iteration 0, rank 0, offset 5 of the receive buffer of message 0 from rank 1, type MPI_CHAR"),
    ("allreduce -T mpi_float", "damage", "RECEIVED='plus 0.9'",
     "iteration 0, rank 0, offset 0 of the receive buffer, type MPI_FLOAT, op MPI_SUM"),
    ("alltoall -T mpi_float", "damage", "RECEIVED=repeated",
     "iteration 0, rank 0, offset 64 of the receive buffer, type MPI_FLOAT"),
    ("reduce_scatter", "damage", "RECEIVED_1=zeroed",
     "iteration 0, rank 1, offset 0 of the receive buffer, type MPI_INT, op MPI_SUM"),
    ("acc_latency", "misbehave", "FAULT='one element'",
     "iteration 2, rank 1, offset 1 of the window's place 0, type MPI_SIGNED_CHAR, op MPI_SUM"),
    ("cas_latency", "misbehave", "FAULT='never swaps'",
     "iteration 1, rank 0, offset 0 of the fetched value of call 0, type MPI_SIGNED_CHAR"),
    ("cas_latency -s fence", "misbehave", "FAULT_0='always swaps'",
     "iteration 1, rank 1, offset 0 of the window's place 0, type MPI_SIGNED_CHAR"),

    // Faults that strike once: in one message of a window, a warm-up, an untimed round or the second pass.
    ("bw -W 4", "damage", "RECEIVED_1='byte 9' ONLY=6",
     "iteration 1, rank 1, offset 9 of the receive buffer of message 2 from rank 0, type MPI_CHAR"),
    ("put_bw -W 4 -s fence", "damage", "SENT='byte 9' ONLY=6",
     "iteration 1, rank 1, offset 9 of the window's place 2, type MPI_CHAR"),
    ("bcast -x 1 -u 2", "damage", "RECEIVED='byte 9' ONLY=1",
     "iteration 0, rank 1, offset 9 of the receive buffer, type MPI_CHAR"),
    ("iscatter", "damage", "RECEIVED_1='byte 9' ONLY=5",
     "iteration 2, rank 1, offset 9 of the receive buffer, type MPI_CHAR"),
    ("gather -k rotate -l", "damage", "RECEIVED_1='byte 9'",
     "iteration 1, rank 1, offset 9 of the receive buffer, type MPI_CHAR"),
    ("bcast -k fixed:1", "damage", "RECEIVED='byte 9'",
     "iteration 0, rank 0, offset 9 of the receive buffer, type MPI_CHAR"),

    // Bytes that are no part of the message.
    ("allgather", "damage", "RECEIVED_1=overrun",
     "iteration 0, rank 1, offset 0 of the guard bytes after the receive buffer, type MPI_CHAR"),
    ("bw -D vect:4:2", "damage", "RECEIVED='byte 6'",
     "iteration 0, rank 1, offset 6 of the receive buffer of message 0 from rank 0, type MPI_CHAR"),
    ("alltoall -D indx:blocks", "damage", "RECEIVED_1='byte 9'",
     "iteration 0, rank 1, offset 9 of the receive buffer, type MPI_CHAR"),
];

fn validated(command: &str, shim: &str, settings: &str) -> Outcome {
    let (name, flags) = command.split_once(' ').unwrap_or((command, ""));
    let job = Job::osu(2, &format!("{name} -c -u 0 -i 3 -x 0 -m 64:128 {flags}"));
    job.file("blocks", "0, 2\n4, 2\n").shim(shim).settings(settings).run()
}

#[test]
fn a_failure_names_its_place_and_values_and_stops_the_run() {
    let values = Regex::new(r": expected (\S+), actual (\S+)").unwrap();
    for &(command, shim, settings, place) in FAILURES {
        let name = command.split(' ').next().unwrap();
        let size = if name == "cas_latency" { 1 } else { 64 };
        let outcome = validated(command, shim, settings);
        outcome.exits(1).says_once(&format!("{name}: wrong data at size {size}, {place}: expected "));
        assert!(values.captures(&outcome.stderr).is_some_and(|values| values[1] != values[2]), "{outcome}");

        let last_cells: Vec<&str> = outcome.table().iter().map(|cells| cells[cells.len() - 1]).collect();
        assert!(command.contains("-D") || matches!(last_cells[..], ["Fail" | "failed"]), "{outcome}");
        assert_eq!(outcome.sizes(), [size]);
        assert!(
            outcome.stdout.contains(&format!("exited with status 1 on message size {size}.\n")),
            "{outcome}"
        );
    }
}

#[test]
fn the_same_commands_pass_without_the_fault() {
    for &(command, shim, ..) in FAILURES.iter().filter(|(command, ..)| command.contains(['D', 'k'])) {
        assert_eq!(validated(command, shim, "").succeeds().stdout.matches("Pass").count(), 2);
    }
}

#[test]
fn only_ranks_that_saw_wrong_data_write_a_log() {
    let outcome = validated("allreduce -clog:logs", "damage", "RECEIVED_1='byte 8' ONLY=1");
    let log = Regex::new(
        r"^Size: 64, Iteration:1, Datatype: MPI_INT\nPosition +Expected +Actual\n2 +(\S+) +(\S+)\n$",
    );
    let text = outcome.exits(1).file("logs/log-1.log").unwrap();
    let values = log.unwrap().captures(&text).unwrap_or_else(|| panic!("{text}"));
    assert_eq!(values[1].parse::<i32>().unwrap() ^ 0x40, values[2].parse::<i32>().unwrap());
    assert_eq!(outcome.file("logs/log-0.log"), None);

    assert!(!validated("allreduce -clog", "damage", "").succeeds().path("validation_output").exists());
    validated("allreduce -clog:blocks", "damage", "").exits(1).says_once("blocks already exists");
}

#[test]
fn a_sweep_goes_on_after_a_failure_and_ends_with_its_table() {
    let job = Job::mpimark(2, "allreduce -c -i 1 -x 0 -m 64:64 -T int,double --op min,max,bxor");
    let outcome = job.shim("misbehave").env("FAULT", "max for min").run();
    outcome.exits(1).says_once("does not define MPI_BXOR on MPI_DOUBLE");
    let table = "\
#                MIN     MAX    BXOR
# MPI_INT     FAILED  passed  passed
# MPI_DOUBLE  FAILED  passed     n/a
# 3 passed, 2 failed, 1 not applicable
";
    assert!(outcome.stdout.ends_with(table), "{outcome}");
}
