//! MPI-IO: every rank writes or reads its own part of a file.

mod accesses;
mod layout;
mod scratch;

use accesses::{FileWorkload, Means};
use mpimark_results::Unit;
use scratch::Scratch;

use super::overlap;
use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Messages, Sweep, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Ranks;
use crate::benchmarks::settings::{Setting, Settings};
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::{Error, JobResult, Result};
use crate::measure::{Conditions, Protocol};
use crate::mpi::FileCall;

const LARGEST: usize = 16 << 20;

pub fn benchmarks() -> Vec<Benchmark> {
    let calls =
        [true, false].map(|writes| [false, true].map(|is_collective| FileCall { writes, is_collective }));
    let forms = |is_blocking| calls.into_iter().flatten().map(move |call| FileAccess { call, is_blocking });
    forms(true).chain(forms(false)).map(FileAccess::describe).collect()
}

#[derive(Clone, Copy)]
struct FileAccess {
    call: FileCall,
    is_blocking: bool,
}

impl FileAccess {
    fn describe(self) -> Benchmark {
        let name = self.call.symbol(self.is_blocking).replace("MPI_File", "file").replace("_at", "");
        let timing_rule = match (self.is_blocking, self.call.writes) {
            (true, true) => "a write by every rank, MPI_File_sync and a barrier",
            (true, false) => "a read by every rank and a barrier",
            (false, true) => {
                "post, compute for as long as the bare write takes, wait, MPI_File_sync and a barrier"
            }
            (false, false) => "post, compute for as long as the bare read takes, wait and a barrier",
        };
        Benchmark {
            folder: "io",
            unit: if self.is_blocking { Unit::MegabytesPerSecond } else { Unit::Microseconds },
            ranks: Ranks::Any,
            messages: Messages::UpTo(LARGEST),
            repetition: Counts::by_size((10, 1), (10, 1)),
            passes: 2,
            settings: [Setting::Files]
                .into_iter()
                .chain((!self.is_blocking).then_some(Setting::TestCalls))
                .collect(),
            defaults: Defaults { extra_rounds: 0, ..Defaults::USUAL },
            ..Benchmark::new(&name, timing_rule, self)
        }
    }

    fn measure_on(self, scratch: &Scratch, trial: &Trial) -> Result<Measurement> {
        let (comm, protocol) =
            (trial.context.comm, Protocol { barriers_before: 1, ..Protocol::BACK_TO_BACK });
        let means = if self.is_blocking { Means::Blocking } else { Means::Nonblocking };
        let mut workload = FileWorkload::new(trial, scratch, self.call, means)?;
        let mut measurement = if self.is_blocking {
            let metric =
                Metric::Bandwidth { messages: comm.size(), bytes_each: trial.payload.transmitted_bytes() };
            let mut measurement = trial.measure(&mut workload, protocol, metric)?;
            // Only the library is on trial.
            let conditions = Conditions { validation: None, ..trial.context.conditions };
            let unvalidated = Trial { context: Context { conditions, ..trial.context }, ..*trial };
            workload.means = Means::Plain;
            let plain = unvalidated.measure(&mut workload, protocol, metric)?;
            measurement.set_beside(if self.call.writes { "pwrite" } else { "pread" }, plain);
            measurement
        } else {
            let pure = trial.measure(&mut workload, protocol, Metric::Latency { operations: 1 })?;
            overlap::measure(trial, &mut workload, protocol, pure)?
        };
        measurement.note = match comm.count(workload.is_cached)? {
            _ if self.call.writes => None,
            0 => Some("the reader's page cache was emptied"),
            _ => Some("served from the reader's own cache"),
        };
        Ok(measurement)
    }
}

impl Traffic for FileAccess {
    fn around(&self, context: &Context, sweep: &mut Sweep) -> JobResult<()> {
        let largest = context.settings.sizes.expand(LARGEST).pop().unwrap_or(0);
        scratch::with_file(context, largest, |scratch| {
            sweep(&mut |trial| {
                self.measure_on(scratch, trial).map_err(|error| error.about(context.job.own_host()))
            })
        })
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec![self.call.symbol(self.is_blocking), "MPI_File_write_at_all"]
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        if settings.files.one_per_rank && settings.files.interleaved.is_some() {
            return Err(Error::usage("--interleave needs a shared file; leave out --file-per-rank"));
        }
        settings.require_host_memory()
    }

    fn payloads_held(&self, _: &Context, _window: usize) -> usize {
        3
    }
}
