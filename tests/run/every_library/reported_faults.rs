//! The pools find faults from public bug reports, though no case was written for any, and the reproducers show them.

use serde_json::Value;

use super::releases::*;
use crate::harness::{Job, reproducer};

const OLD_MPICH: &[&str] = &[INTEL_11, INTEL_17, MPICH_3, MPICH_4];

/// The libraries, a check under `generated/`, the verdicts that it may get, and words of the cause.
#[rustfmt::skip]
const FAULTS: &[(&[&str], &str, &str, &str)] = &[
    (OLD_MPICH, "file/file_read_at_all", "wrong-data", "past the end of the file"),
    (&[OPEN_MPI_4, OPEN_MPI_5], "file/file_read_at_all", "wrong-data", "past the end of the file"),
    (&[OPEN_MPI_4, OPEN_MPI_5], "file/file_iread_at", "hang", "past the end of the file"),
    (&[OPEN_MPI_4, OPEN_MPI_5], "representation/internal", "error", "representation internal"),
    // Now and then the same fault ends in MPI_ERR_TRUNCATE.
    (OLD_MPICH, "collective/ialltoallw", "wrong-data error", "MPI_IN_PLACE"),
    (OLD_MPICH, "communicator/intercomm_split", "hang", "leaves out the first rank"),
    (&[MVAPICH], "communicator/dist_graph", "hang", "dist_graph"),
    (&[MPICH_4], "collective/neighbor_alltoallw", "wrong-data", "edges a star"),
    // Its reproducer needs the MPIX_ names.
    (&[OPEN_MPI_4], "collective/neighbor_alltoall_init", "wrong-data", "periodic axis"),
    (&[OPEN_MPI_4], "one-sided/get_accumulate", "wrong-data", "derived types"),
    (OLD_MPICH, "datatype/type_contiguous", "wrong-data", "elements of a status"),
    (&[MVAPICH], "datatype/type_contiguous", "wrong-data", "elements of a status"),
    (&[INTEL_17, OPEN_MPI_4], "packing/pack_external", "wrong-data", "MPI_LONG_DOUBLE"),
    (&[MPICH_4], "message/irecv", "wrong-data", "MPI_PROC_NULL"),
    (&[MPICH_4], "comm-self/messages", "crash", "send request freed"),
    (&[OPEN_MPI_5], "message/partitioned", "hang", "partitioned messages"),
    (&[MVAPICH], "session/collectives", "crash", "nonblocking MPI_Alltoall"),
];

#[test]
fn each_reported_fault_is_found_and_its_reproducer_fails() {
    for &(_, check, verdict, words) in FAULTS.iter().filter(|(libraries, ..)| is_among(libraries)) {
        let outcome = Job::alone(&format!("check generated/{check} --reproducers r --format json")).run();
        let results = outcome.exits(1).json();
        let is_it = |it: &&Value| {
            verdict.split(' ').any(|one| it["verdict"] == one)
                && it["cause"].as_str().unwrap().contains(words)
        };
        let fault = results["checks"][0]["faults"].as_array().unwrap().iter().find(is_it);
        let fault = fault.unwrap_or_else(|| panic!("no {verdict} with {words:?} in {outcome}"));

        let job = reproducer::job(&outcome, fault["reproducer"].as_str().unwrap());
        let shown = job.under(["timeout", "--kill-after=5", "5"].into_iter()).run();
        let has_hung = matches!(shown.status, Some(124 | 137) | None);
        assert!(shown.status != Some(0) && (has_hung || verdict != "hang"), "{shown}");
    }
}

#[test]
fn sound_calls_are_not_accused() {
    Job::alone("check generated/communicator/split generated/communicator/cart").run().succeeds();
}
