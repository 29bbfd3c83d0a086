//! A ping-pong behind a long queue of other messages, which the library must look past at every match.

use crate::benchmarks::benchmark::{Benchmark, Counts, Messages, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Link;
use crate::benchmarks::settings::Setting;
use crate::benchmarks::suite::ping_pong::PingPong;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::Protocol;
use crate::mpi::{Direction, Element, Message, Payload, Route, Transfers};

const FIRST_TAG: i32 = 1000;

pub fn benchmarks() -> Vec<Benchmark> {
    let describe = |name, timing_rule, waiting| Benchmark {
        messages: Messages::UpTo(4096),
        repetition: Counts::by_size((1000, 100), (100, 10)),
        passes: 2,
        ..Benchmark::new(name, timing_rule, Queue(waiting)).taking([Setting::Queue])
    };
    vec![
        describe("match_posted", "half a round trip behind a queue of posted receives", Direction::Receive),
        describe(
            "match_unexpected",
            "half a round trip behind a queue of unexpected messages",
            Direction::Send,
        ),
    ]
}

/// Which half of the queue's messages is posted first, and so waits.
struct Queue(Direction);

impl Traffic for Queue {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let Context { comm, settings, .. } = trial.context;
        let mut ping_pong = PingPong::new(comm, trial.payload, Link { sender: 0, receiver: 1 })?;
        let protocol = Protocol { timer: comm.rank() == 0, ..Protocol::default() };
        let mut measure = || {
            comm.barrier()?;
            trial.measure(&mut ping_pong, protocol, Metric::Latency { operations: 2 })
        };
        let alone = measure()?;

        let empty = Payload::new(Element::CHAR, 0, false)?;
        let message = Message::new(&empty)?;
        let queue = |direction| {
            let route = |tag| Route::new(comm, message.clone(), 1 - comm.rank(), tag);
            Transfers::window(
                direction,
                (FIRST_TAG..).take(settings.queue).map(route).collect::<Result<_>>()?,
                false,
            )
        };
        let other_half = if self.0 == Direction::Send { Direction::Receive } else { Direction::Send };
        let (mut waiting, mut matching) = (queue(self.0)?, queue(other_half)?);
        let waiting = waiting.start()?;
        let mut behind = measure()?;
        matching.start()?.wait()?;
        waiting.wait()?;
        behind.set_beside("empty_queue", alone);
        Ok(behind)
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec!["MPI_Send", "MPI_Recv"]
    }
}
