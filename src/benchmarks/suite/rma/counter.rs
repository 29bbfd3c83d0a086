//! All ranks draw numbers from one counter, as from a queue of work.

use crate::benchmarks::benchmark::{Benchmark, Counts, Messages, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Ranks;
use crate::benchmarks::suite::one_sided::WINDOW_GRANULE;
use crate::benchmarks::trial::{Measurement, Trial};
use crate::device::Place;
use crate::error::Result;
use crate::measure::{Dataless, Protocol};
use crate::mpi::{Element, Message, Op, Payload, Target, Window, WindowKind};
use crate::random::mix;

const COUNTER: Target = Target { rank: 0, offset: 0 };

pub fn benchmark() -> Benchmark {
    Benchmark {
        ranks: Ranks::All,
        messages: Messages::None,
        repetition: Counts::by_size((1000, 100), (1000, 100)),
        ..Benchmark::new(
            "fop_counter",
            "one fetch-and-add and a flush, while all ranks do the same on rank 0",
            Counter,
        )
    }
}

struct Counter;

/// Numbers whose sum over any long run still fits a double exactly.
fn checksum(number: u64) -> f64 {
    (mix(0, number) >> 52) as f64
}

impl Traffic for Counter {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let (comm, payload) = (trial.context.comm, Payload::new(Element::INT64_T, 1, false)?);
        let window =
            Window::closed(comm, WindowKind::Allocate, WINDOW_GRANULE, Place::Host)?.open_to_all()?;
        let (one, fetched) = (Message::new(&payload)?, Message::new(&payload)?);
        one.buffer().upload(0, &1i64.to_ne_bytes())?;
        let (mut draws, mut drawn) = (0, 0.0);
        let mut measurement = window.all_locked(|epoch| {
            let draw = || {
                epoch.fetch_and_op(&one, &fetched, Op::Sum, COUNTER)?;
                epoch.flush(COUNTER.rank)?;
                let mut number = [0; 8];
                fetched.buffer().download(0, &mut number)?;
                (draws, drawn) = (draws + 1, drawn + checksum(u64::from_ne_bytes(number)));
                Ok(())
            };
            comm.barrier()?;
            trial.measure(&mut Dataless(draw), Protocol::BACK_TO_BACK, Metric::Latency { operations: 1 })
        })?;
        window.free()?;

        // Every rank draws as often. Together they must have each number once, and each can work out its share.
        if trial.validates() {
            let share = (comm.rank() as u64 * draws..).take(draws as usize);
            let mut sums = [drawn, share.map(checksum).sum()];
            comm.sum(&mut sums)?;
            if sums[0] != sums[1] {
                let expected = format!("each number below {} once", draws * comm.size() as u64);
                measurement.findings.add("counter", 0, expected, "other numbers".into());
            }
        }
        Ok(measurement)
    }
}
