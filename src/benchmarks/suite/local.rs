//! Work that the library does within one rank: arithmetic, packing and unpacking.

use super::collective::objection_to_reduction;
use super::watched::Watched;
use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Traffic};
use crate::benchmarks::cases::Case;
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Ranks;
use crate::benchmarks::settings::{Setting, Settings};
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::{Error, Result};
use crate::measure::{Protocol, Workload};
use crate::mpi::{Buffer, Comm, Element, Message, Payload, Shape, local};
use crate::validate::{Area, Findings, Regions, Round, Side, Source};

const METRIC: Metric = Metric::Latency { operations: 1 };

pub fn benchmarks() -> Vec<Benchmark> {
    let packing = |name, timing_rule, packs| {
        Benchmark::new(name, timing_rule, Packing { packs }).taking([Setting::Derived])
    };
    let all = [
        Benchmark {
            computes: true,
            ..Benchmark::new("reduce_local", "one MPI_Reduce_local", ReduceLocal).taking([Setting::Op])
        },
        packing("pack", "one MPI_Pack of every other element", true),
        packing("unpack", "one MPI_Unpack into every other element", false),
    ];
    let describe = |benchmark| Benchmark {
        folder: "local",
        ranks: Ranks::Any,
        repetition: Counts::by_size((1000, 100), (20, 2)),
        defaults: Defaults { datatype: Element::INT, extra_rounds: 0, ..Defaults::USUAL },
        ..benchmark
    };
    all.map(describe).into()
}

struct ReduceLocal;

impl Traffic for ReduceLocal {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let (comm, payload) = (trial.context.comm, trial.payload);
        let (operand, result) = (Message::new(payload)?, Message::new(payload)?);
        let in_result = || Area::plain("result", result.buffer().clone());
        let mut regions = Regions::new(payload, trial.op, 2);
        regions.keep(Area::plain("operand", operand.buffer().clone()), Source::Operand { rank: 0 });
        regions.consume(in_result(), Source::Operand { rank: 1 });
        regions.receive(in_result(), Source::Reduction { ranks: 2, first: 0 });
        regions.guard("result", result.buffer());
        let calls = || local::reduce(comm, &operand, trial.op, &result);
        trial.measure(&mut Watched { regions, calls }, Protocol::BACK_TO_BACK, METRIC)
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec!["MPI_Reduce_local"]
    }

    fn objection(&self, case: Case) -> Option<String> {
        objection_to_reduction(case)
    }
}

#[derive(Clone, Copy)]
struct Packing {
    packs: bool,
}

/// Packed data has no form that the standard names, so it is judged by what the opposite call makes of it.
struct RoundTrip<'a> {
    comm: &'a Comm<'a>,
    packs: bool,
    original: Message<'a>,
    packed: Buffer,
    copy: Message<'a>,
    regions: Regions<'a>,
}

impl Traffic for Packing {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let (Context { comm, settings, .. }, given) = (trial.context, trial.payload);
        let every_other = Shape::Vector { stride: 2, block: 1 };
        let strided = settings
            .derived
            .is_none()
            .then(|| Payload::shaped(comm, given.element(), 2 * given.elements(), false, &every_other));
        let strided = strided.transpose()?.map(|payload| payload.placed(given.place()));
        let payload = strided.as_ref().unwrap_or(given);

        let (original, copy) = (Message::new(payload)?, Message::new(payload)?);
        let packed = Buffer::placed(payload.place(), local::packed_size(comm, payload)?)?;
        let (mut regions, source) =
            (Regions::new(payload, trial.op, 1), Source::Message { from: 0, to: None, index: 0 });
        regions.keep(Area::of("original", Side::Send(0), payload, original.buffer(), 0)?, source);
        regions.receive(Area::of("unpacked copy", Side::Receive(0), payload, copy.buffer(), 0)?, source);
        regions.guard("packed data", &packed);
        regions.guard("unpacked copy", copy.buffer());
        local::pack(comm, &original, &packed)?;
        let measurement = trial.measure(
            &mut RoundTrip { comm, packs: self.packs, original, packed, copy, regions },
            Protocol::BACK_TO_BACK,
            METRIC,
        )?;
        strided.map_or(Ok(()), Payload::free).map(|()| measurement)
    }

    fn check(&self, settings: &Settings) -> Result<()> {
        match settings.large_count || settings.sizes.max.is_some_and(|max| max >= 1 << 30) {
            true => Err(Error::usage(
                "it is timed with int counts only; leave out --large-count, and keep -m below 1G",
            )),
            false => Ok(()),
        }
    }

    fn payloads_held(&self, _: &Context, _window: usize) -> usize {
        5
    }
}

impl RoundTrip<'_> {
    #[inline]
    fn call(&self, packs: bool) -> Result<()> {
        match packs {
            true => local::pack(self.comm, &self.original, &self.packed),
            false => local::unpack(self.comm, &self.packed, &self.copy),
        }
    }
}

impl Workload for RoundTrip<'_> {
    #[inline]
    fn run(&mut self) -> Result<()> {
        self.call(self.packs)
    }

    fn fill(&mut self, round: Round) -> Result<()> {
        self.regions.fill(Round::fresh(round.number))?;
        if self.packs { Ok(()) } else { self.call(true) }
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        if self.packs {
            self.call(false)?;
        }
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        [self.original.buffer(), &self.packed, self.copy.buffer()].map(Buffer::clone).into()
    }
}
