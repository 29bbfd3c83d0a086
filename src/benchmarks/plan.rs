//! A benchmark with its settings, checked as far as is possible before MPI starts.

use super::cases::{Case, Cases};
use super::family::Family;
use super::one_sided::Synchronization;
use super::pt2pt::Exchange;
use super::settings::{Method, Settings};
use super::suite::Benchmark;
use crate::built;
use crate::device::Place;
use crate::error::{Error, Result};
use crate::measure::{Conditions, Length, Schedule};
use crate::mpi::collective::{Flow, Form, Root};
use crate::mpi::{Startup, Threads, WindowKind};

pub struct Plan {
    pub benchmark: &'static Benchmark,
    pub settings: Settings,
    pub cases: Cases,
}

impl Plan {
    pub fn new(benchmark: &'static Benchmark, settings: Settings) -> Result<Self> {
        let missing = built::missing_for(&benchmark.name);
        if !missing.is_empty() {
            return Err(built::lacks(&missing.join(", ")));
        }
        let plan = Self { benchmark, cases: Cases::new(benchmark.family, &settings)?, settings };
        built::require(plan.symbols_of_options())?;
        plan.check()?;
        Ok(plan)
    }

    /// What the options call beyond the catalogue's list, which covers the defaults.
    fn symbols_of_options(&self) -> Vec<&'static str> {
        let mut symbols = Vec::new();
        if self.settings.session {
            symbols.extend(Startup::SESSION_SYMBOLS);
        }
        if self.family().one_sided().is_some() {
            symbols.extend(self.window_kind().symbols().iter().chain(self.synchronization().symbols()));
        }
        if self.family().is_nonblocking() && self.settings.test_calls > 0 {
            symbols.push("MPI_Test");
        }
        symbols
    }

    fn check(&self) -> Result<()> {
        let family = self.family();
        if let Some(one_sided) = family.one_sided() {
            one_sided.accepts(self.synchronization())?;
            if self.memory().is_some() && self.window_kind() == WindowKind::Allocate {
                return Err(Error::usage(
                    "MPI_Win_allocate gives host memory; use -w create or -w dynamic with -d",
                ));
            }
        }
        if matches!(family, Family::Collective(_, Form::Persistent)) && self.root() == Root::Rotating {
            return Err(Error::usage("the root of a persistent collective cannot rotate; use -k fixed:RANK"));
        }
        if self.memory().is_some() && self.settings.cold {
            return Err(Error::usage("--cold flushes the host's caches, and does not go with -d"));
        }
        if matches!(family, Family::Threaded) && self.helpers().contains(&0) {
            return Err(Error::usage("each side needs at least one thread; see -t"));
        }
        if !family.is_startup() && self.cases.allowed.iter().all(|&case| self.sizes(case).is_empty()) {
            return Err(Error::usage(format!(
                "no size in the range holds a whole {}; widen -m (the default maximum is {})",
                self.cases.types[0].name,
                family.default_max_size()
            )));
        }
        Ok(())
    }

    pub fn family(&self) -> Family {
        self.benchmark.family
    }

    pub fn startup(&self) -> Startup {
        let threads =
            if matches!(self.family(), Family::Threaded) { Threads::Multiple } else { Threads::Single };
        Startup { session: self.settings.session, threads, gpu: self.settings.accelerator.is_some() }
    }

    /// Where the senders' and the receivers' buffers lie.
    pub fn places(&self) -> [Place; 2] {
        let accelerator = self.settings.accelerator.filter(|_| self.family().moves_data());
        accelerator.map_or([Place::Host; 2], |accelerator| accelerator.ends.unwrap_or([accelerator.place; 2]))
    }

    /// The same in words, unless all are on the host.
    pub fn memory(&self) -> Option<String> {
        match self.places() {
            [Place::Host, Place::Host] => None,
            [source, destination] if source == destination => Some(source.name().into()),
            [source, destination] => Some(format!("{} to {}", source.name(), destination.name())),
        }
    }

    /// Zero, if it was asked for, and the sizes that hold at least one element.
    pub fn sizes(&self, case: Case) -> Vec<usize> {
        let family = self.family();
        if !family.is_sized() {
            return vec![if family.moves_data() { case.element.size } else { 0 }];
        }
        let sizes = self.settings.sizes.expand(family.default_max_size());
        sizes.into_iter().filter(|&size| size == 0 || size >= case.element.size).collect()
    }

    /// As many as were asked for, or the most below that into which the elements divide.
    pub fn partitions(&self, elements: usize) -> usize {
        match self.family() {
            Family::PingPong(Exchange::Partitioned, _) => {
                (1..=self.settings.partitions).rfind(|&count| elements.is_multiple_of(count)).unwrap_or(1)
            }
            _ => 1,
        }
    }

    pub fn varies_window(&self) -> bool {
        self.settings.vary_window && self.family().is_multi_pair_stream()
    }

    /// How many messages are in flight at once, for each row of a size.
    pub fn windows(&self) -> Vec<usize> {
        match self.family().has_window() {
            true if self.varies_window() => (0..8).map(|power| 1 << power).collect(),
            true => vec![self.settings.window],
            false => vec![1],
        }
    }

    pub fn root(&self) -> Root {
        if self.family().flow().is_some_and(Flow::has_root) { self.settings.root } else { Root::Fixed(0) }
    }

    pub fn helpers(&self) -> [usize; 2] {
        self.settings.helpers.unwrap_or(self.family().default_helpers())
    }

    pub fn window_kind(&self) -> WindowKind {
        let default = self.family().one_sided().map(|one_sided| one_sided.default_window_kind());
        // MPI allocates only host memory.
        self.settings
            .window_kind
            .or(default.filter(|_| self.memory().is_none()))
            .unwrap_or(WindowKind::Create)
    }

    pub fn synchronization(&self) -> Synchronization {
        let default = self.family().one_sided().map(|one_sided| one_sided.default_synchronization());
        self.settings.synchronization.or(default).unwrap_or(Synchronization::Flush)
    }

    pub fn validates(&self) -> bool {
        self.settings.validation.is_some() && !self.family().is_startup()
    }

    pub fn conditions(&self) -> Conditions {
        let extra_rounds = self.settings.extra_rounds.unwrap_or(self.family().default_extra_rounds());
        Conditions {
            validation: (self.validates() && self.family().moves_data()).then_some(extra_rounds),
            cold: self.settings.cold,
            start_by_clock: self.settings.start_by_clock && self.family().flow().is_some(),
        }
    }

    /// Validation keeps fixed counts, so that a pass always means the same amount of checking.
    pub fn is_adaptive(&self) -> bool {
        self.settings.method == Method::Own && self.settings.iterations.is_none() && !self.validates()
    }

    /// `clock_cost` is given if the workload allows batches.
    pub fn schedule(&self, size: usize, clock_cost: Option<f64>) -> Schedule {
        let (settings, counts) = (&self.settings, self.family().counts(size));
        // A nonblocking collective is measured twice for one row: alone, and beside computation.
        let budget = settings.budget / if self.family().is_nonblocking() { 2.0 } else { 1.0 };
        let (warmup, length) = match self.is_adaptive() {
            true => (1, Length::Adaptive { budget, precision: settings.precision }),
            false => (counts.warmup, Length::Fixed(settings.iterations.unwrap_or(counts.iterations))),
        };
        let is_omb = settings.method == Method::Omb;
        Schedule {
            warmup: settings.warmup.unwrap_or(warmup),
            length,
            // A batch would average away the very tails that percentiles are asked for to show.
            clock_cost: clock_cost
                .filter(|_| !is_omb && !settings.unbatched && settings.percentiles.is_empty()),
            one_span: is_omb && self.family().one_sided().is_some() && !self.validates() && !settings.cold,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_passes_of_a_nonblocking_collective_share_the_budget_of_its_row() {
        let budget = |name| {
            let settings = Settings { budget: 1.0, ..Settings::default() };
            match Plan::new(crate::benchmarks::find(name).unwrap(), settings)
                .unwrap()
                .schedule(8, None)
                .length
            {
                Length::Adaptive { budget, .. } => Some(budget),
                Length::Fixed(_) => None,
            }
        };
        assert_eq!(["bcast", "ibcast"].map(budget), [Some(1.0), Some(0.5)]);
    }
}
