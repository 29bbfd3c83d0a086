//! Checks on GPU memory. They are absent where there is no GPU, or the library says that it takes none.

use super::check::{Check, Launch};
use super::expect::expect_all;
use super::measured::{self, brief};
use crate::benchmarks::{self, Accelerator, Settings};
use crate::device::{self, Place, Wanted};
use crate::error::JobResult;
use crate::job::Job;
use crate::mpi::{Buffer, Startup};
use crate::random::mix;

/// One benchmark for each way that data takes through a library, and the calls that carry it.
const PATHS: &[(&str, &[&str])] = &[
    ("latency", &["MPI_Send", "MPI_Recv"]),
    ("bibw", &["MPI_Isend", "MPI_Irecv"]),
    ("latency_persistent", &["MPI_Send_init", "MPI_Recv_init"]),
    ("bcast", &["MPI_Bcast"]),
    ("allgather", &["MPI_Allgather"]),
    ("alltoall", &["MPI_Alltoall"]),
    ("reduce", &["MPI_Reduce"]),
    ("allreduce", &["MPI_Allreduce"]),
    ("ibcast", &["MPI_Ibcast"]),
    ("iallreduce", &["MPI_Iallreduce"]),
    ("put_latency", &["MPI_Put"]),
    ("get_latency", &["MPI_Get"]),
    ("acc_latency", &["MPI_Accumulate"]),
    ("get_acc_latency", &["MPI_Get_accumulate"]),
    ("fop_latency", &["MPI_Fetch_and_op"]),
    ("cas_latency", &["MPI_Compare_and_swap"]),
];

const OFTEN_LEFT_OUT: &str = "The standard does not require this call to take GPU memory, and a GPU-aware library \
                              may document it as unsupported, as Open MPI does.";

pub fn all(assume_gpu_aware: bool) -> Vec<Check> {
    let mut checks = Vec::new();
    for place in [Place::Device, Place::Managed] {
        let name = |leaf: &str| format!("gpu/{}/{leaf}", place.name());
        checks.push(Check::collective(name("memory"), &[], move |job, _| round_trip(job, place)));
        let settings = Settings {
            accelerator: Some(Accelerator { gpu: Wanted::Any, place, ends: None }),
            assume_gpu_aware,
            ..brief()
        };
        for &(leaf, symbols) in PATHS {
            let check =
                benchmarks::find(leaf).map(|it| measured::check(name(leaf), symbols, it, settings.clone()));
            let is_often_left_out =
                ["acc_", "fop_", "cas_", "iallreduce"].iter().any(|part| leaf.contains(part));
            checks.extend(check.map(|mut check| {
                check.context = is_often_left_out.then_some(OFTEN_LEFT_OUT);
                check
            }));
        }
    }
    checks
        .into_iter()
        .map(|check| check.launched(Launch::Shared(Startup { gpu: Some(Wanted::Any), ..Startup::PLAIN })))
        .collect()
}

/// No MPI: if this fails, the other verdicts say nothing about the library.
fn round_trip(job: &Job, place: Place) -> JobResult<String> {
    const LEN: usize = 100_003;
    job.world().agree(device::gpu())?;
    let buffer = Buffer::placed(place, 1 + LEN + 1)?;
    let written: Vec<u8> = (0..LEN as u64).map(|at| mix(0, at) as u8).collect();
    buffer.upload(1, &written)?;
    let mut read = vec![0xff; buffer.len()];
    buffer.download(0, &mut read)?;
    expect_all("an upload between two untouched bytes", &[&[0], &written[..], &[0]].concat(), &read)?;
    Ok(String::new())
}
