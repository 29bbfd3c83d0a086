//! Puts and gets inside one long lock on all ranks, in which the targets take no part.

use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Messages, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::{Link, Ranks};
use crate::benchmarks::settings::Setting;
use crate::benchmarks::suite::computation::compute;
use crate::benchmarks::suite::messages::Slot;
use crate::benchmarks::suite::one_sided::WINDOW_GRANULE;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::{Protocol, Workload};
use crate::mpi::{Buffer, Comm, Direction, Epoch, Message, Target, Window};
use crate::validate::{Area, Findings, Regions, Round, Side, Source};

const METRIC: Metric = Metric::Latency { operations: 1 };
/// A busy target computes for this many times as long as the put took without that, and at least this many seconds.
const BUSY_FACTOR: f64 = 4.0;
const LEAST_BUSY: f64 = 1e-3;
/// The share of that for which the origin holds back, so that the target has left the library.
const HEAD_START: f64 = 0.25;

pub fn benchmarks() -> Vec<Benchmark> {
    let describe = |name, timing_rule, puts, kind| Benchmark {
        repetition: Counts::by_size((1000, 100), (100, 10)),
        defaults: Defaults { extra_rounds: 0, ..Defaults::USUAL },
        ..Benchmark::new(name, timing_rule, Passive { puts, kind })
    };
    let among_all = |benchmark: Benchmark| Benchmark {
        ranks: Ranks::All,
        messages: Messages::UpTo(1 << 20),
        ..benchmark.taking([Setting::Collective])
    };
    vec![
        among_all(describe(
            "put_all",
            "a put from every rank to every other, and a flush",
            true,
            Kind::AllToAll,
        )),
        among_all(describe(
            "get_all",
            "a get by every rank from every other, and a flush",
            false,
            Kind::AllToAll,
        )),
        describe("rput_latency", "MPI_Rput, its wait and a flush", true, Kind::ByRequest),
        describe("rget_latency", "MPI_Rget and its wait", false, Kind::ByRequest),
        Benchmark {
            passes: 2,
            repetition: Counts::BANDWIDTH,
            ..describe("put_passive", "a put and a flush while the target computes", true, Kind::BusyTarget)
        },
    ]
}

#[derive(Clone, Copy)]
struct Passive {
    puts: bool,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    AllToAll,
    /// From rank 0 to rank 1, as is the next.
    ByRequest,
    BusyTarget,
}

impl Passive {
    fn is_origin(self, rank: usize) -> bool {
        self.kind == Kind::AllToAll || rank == 0
    }

    /// The way that the data takes.
    fn link(self, origin: usize, target: usize) -> Link {
        let put = Link { sender: origin, receiver: target };
        if self.puts { put } else { put.reversed() }
    }

    /// This rank's accesses. Each window has a place for each origin, and `regions` learns of this rank's.
    fn accesses<'a>(
        self,
        trial: &Trial<'a>,
        memory: &Buffer,
        regions: &mut Regions<'a>,
    ) -> Result<Vec<(Message<'a>, Target)>> {
        let (rank, ranks, payload) = (trial.context.comm.rank(), trial.context.comm.size(), trial.payload);
        // Each origin begins with its right neighbour, or all would begin with rank 0.
        let others = (1..ranks).map(|distance| (rank + distance) % ranks);
        for origin in others.clone().filter(|&origin| self.is_origin(origin)) {
            let (Link { sender, receiver }, area) =
                (self.link(origin, rank), Area::of("window", Side::Receive(rank), payload, memory, origin)?);
            let source = Source::Message { from: sender, to: Some(receiver), index: 0 };
            if self.puts { regions.receive(area, source) } else { regions.keep(area, source) }
        }
        let direction = if self.puts { Direction::Send } else { Direction::Receive };
        let access = |target| {
            let message = Slot::only(self.link(rank, target)).message(direction, payload, regions)?;
            Ok((message, Target { rank: target, offset: payload.room(rank) }))
        };
        others.filter(|_| self.is_origin(rank)).map(access).collect()
    }
}

impl Traffic for Passive {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let Context { comm, choices, .. } = trial.context;
        let len = trial.payload.room(comm.size()).max(1).next_multiple_of(WINDOW_GRANULE);
        let window = Window::closed(comm, choices.window_kind, len, trial.payload.place())?.open_to_all()?;
        let mut regions = trial.regions();
        let accesses = self.accesses(trial, window.memory(), &mut regions)?;
        let measurement = window.all_locked(|epoch| {
            let mut workload = PassiveWorkload {
                passive: *self,
                comm,
                epoch,
                accesses: &accesses,
                regions,
                busy: None,
                is_filled: trial.validates(),
            };
            let protocol = Protocol { timer: self.is_origin(comm.rank()), ..Protocol::default() };
            comm.barrier()?;
            let idle = trial.measure(&mut workload, protocol, METRIC)?;
            if self.kind != Kind::BusyTarget {
                return Ok(idle);
            }
            let seconds = comm.max(LEAST_BUSY.max(BUSY_FACTOR * idle.seconds()))?;
            workload.busy = Some(seconds);
            let mut busy = trial.unbatched().measure(
                &mut workload,
                Protocol { unaccompanied: true, ..protocol },
                METRIC,
            )?;
            let has_waited = busy.seconds() - idle.seconds() > seconds * (1.0 - HEAD_START) / 2.0;
            busy.note = Some(if has_waited {
                "the put waited for its target"
            } else {
                "the put completed while its target computed"
            });
            busy.beside.push(("computation", METRIC.value(seconds)));
            busy.set_beside("idle_target", idle);
            Ok(busy)
        })?;
        window.free().map(|()| measurement)
    }

    fn carriers(&self) -> Vec<&'static str> {
        let symbols =
            if self.kind == Kind::ByRequest { ["MPI_Rget", "MPI_Rput"] } else { ["MPI_Get", "MPI_Put"] };
        vec![symbols[usize::from(self.puts)]]
    }

    fn payloads_held(&self, context: &Context, _window: usize) -> usize {
        2 * context.comm.size()
    }

    fn payloads_per_buffer(&self, ranks: usize) -> usize {
        ranks
    }
}

struct PassiveWorkload<'s, 'env> {
    passive: Passive,
    comm: &'env Comm<'env>,
    epoch: &'s Epoch<'env>,
    accesses: &'env [(Message<'env>, Target)],
    regions: Regions<'env>,
    /// The seconds for which the target computes in each iteration.
    busy: Option<f64>,
    /// Whether `fill` comes between `approach` and `run`.
    is_filled: bool,
}

impl PassiveWorkload<'_, '_> {
    fn line_up(&self) -> Result<()> {
        self.comm.meet()?;
        if let Some(seconds) = self.busy.filter(|_| !self.accesses.is_empty()) {
            compute(self.comm, self.comm.now(), seconds * HEAD_START);
        }
        Ok(())
    }
}

impl Workload for PassiveWorkload<'_, '_> {
    fn approach(&mut self, _iteration: u64) -> Result<()> {
        if self.busy.is_some() && !self.is_filled { self.line_up() } else { Ok(()) }
    }

    #[inline]
    fn run(&mut self) -> Result<()> {
        let Self { passive: Passive { puts, kind }, epoch, accesses, .. } = *self;
        for (message, target) in accesses {
            match (puts, kind) {
                (true, Kind::ByRequest) => epoch.put_by_request(message, *target)?,
                (false, Kind::ByRequest) => return epoch.get_by_request(message, *target),
                (true, _) => epoch.put(message, *target)?,
                (false, _) => epoch.get(message, *target)?,
            }
        }
        match (accesses, self.busy) {
            ([], Some(seconds)) => _ = compute(self.comm, self.comm.now(), seconds),
            ([], None) => {}
            _ if kind == Kind::AllToAll => epoch.flush_all()?,
            _ => epoch.flush(1)?,
        }
        Ok(())
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        self.regions.fill(round)?;
        self.epoch.sync()?;
        self.line_up()
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        self.comm.meet()?;
        self.epoch.sync()?;
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.regions.buffers()
    }
}
