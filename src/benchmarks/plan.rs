//! A benchmark with its settings, checked as far as is possible before MPI starts.

use mpimark_results::{Key, Row, stats};

use super::benchmark::{Benchmark, Messages, Repetition};
use super::cases::{Case, Cases};
use super::ranks::{Ranks, hub_among, too_many_pairs};
use super::settings::{Choices, Method, Processors, Setting, Settings};
use super::{derived, parameters, topology};
use crate::device::{Place, Wanted};
use crate::error::{Error, Result};
use crate::job::{Job, Part};
use crate::measure::{Conditions, Goal, Length, Schedule};
use crate::mpi::collective::Root;
use crate::mpi::{Element, Op, Startup, Threads, usable};

pub struct Plan {
    pub benchmark: &'static Benchmark,
    /// Those that the benchmark does not take have their defaults.
    pub settings: Settings,
    pub choices: Choices,
    pub cases: Cases,
}

impl Plan {
    pub fn new(benchmark: &'static Benchmark, settings: Settings) -> Result<Self> {
        let missing = usable::missing_for(&benchmark.name);
        if !missing.is_empty() {
            return Err(usable::lacks(&missing.join(", ")));
        }
        let settings = settings.restricted(|setting| benchmark.takes(setting));
        let (choices, cases) = (benchmark.choices(&settings), cases(benchmark, &settings)?);
        let plan = Self { benchmark, settings, choices, cases };
        usable::require(Startup::SESSION_SYMBOLS.iter().filter(|_| plan.settings.session))?;
        benchmark.traffic.check(&plan.settings)?;
        plan.check()?;
        Ok(plan)
    }

    fn check(&self) -> Result<()> {
        if self.memory().is_some() && self.settings.cold {
            return Err(Error::usage("--cold flushes the host's caches, and does not go with -d"));
        }
        if self.benchmark.threads == Threads::Multiple && self.settings.counted.names().next().is_some() {
            return Err(Error::usage(
                "counters follow one thread, and it has several; leave out -P and --pvar",
            ));
        }
        let Conditions { cold, touches, .. } = self.conditions();
        if self.benchmark.takes(Setting::Crew) && self.settings.crew > 1 && (cold || touches) {
            return Err(Error::usage(
                "only one thread's buffers can be flushed or touched, and it has several; use --threads 1",
            ));
        }
        match self.benchmark.messages {
            Messages::UpTo(max) if self.cases.allowed.iter().all(|&case| self.sizes(case).is_empty()) => {
                Err(Error::usage(format!(
                    "no size in the range holds a whole {}; widen -m (the default maximum is {max})",
                    self.cases.types[0].name
                )))
            }
            _ => Ok(()),
        }
    }

    /// Finds mistakes in what the user typed: in the files that it names and, if the job's size is known, in
    /// what it says of ranks. Whether the benchmark itself fits that job is another question.
    pub fn check_request(&self, ranks: Option<usize>) -> Result<()> {
        self.settings.derived.iter().try_for_each(|derived| derived::shape(derived).map(drop))?;
        topology::check(&self.settings.topology, ranks)?;
        ranks.map_or(Ok(()), |ranks| self.check_ranks_named(ranks))
    }

    /// The same in a running job, where only rank 0 reads files and knows the hosts.
    pub fn check_request_in(&self, job: &Job) -> Result<()> {
        if !job.is_leader() {
            return Ok(());
        }
        self.settings.hub.iter().try_for_each(|hub| hub_among(&job.hosts(), hub).map(drop))?;
        self.check_request(Some(job.world().size()))
    }

    pub(super) fn check_ranks_named(&self, ranks: usize) -> Result<()> {
        let groups = self.settings.groups;
        if groups > 1 && (!ranks.is_multiple_of(groups) || ranks < 2 * groups) {
            return Err(Error::usage(format!(
                "--groups {groups} needs equal groups of at least 2 ranks, but this job has {ranks}"
            )));
        }
        let ranks = ranks / groups;
        match (self.settings.root, self.settings.pairs) {
            (Root::Fixed(root), _) if root >= ranks && groups > 1 => Err(Error::usage(format!(
                "-k names rank {root}, but each group has ranks 0 to {}",
                ranks - 1
            ))),
            (Root::Fixed(root), _) if root >= ranks => {
                Err(Error::usage(format!("-k names rank {root}, but this job has ranks 0 to {}", ranks - 1)))
            }
            (_, Some(pairs)) if pairs > ranks / 2 => Err(too_many_pairs(pairs, ranks)),
            _ => Ok(()),
        }
    }

    pub fn startup(&self) -> Startup {
        let Settings { session, accelerator, computes_on, .. } = self.settings;
        let gpu = accelerator.map(|it| it.gpu).or((computes_on != Processors::Cpu).then_some(Wanted::Any));
        Startup { session, threads: self.benchmark.threads, gpu }
    }

    /// Where the buffers lie, in words, unless all are on the host.
    pub fn memory(&self) -> Option<String> {
        match self.choices.places {
            [Place::Host, Place::Host] => None,
            [source, destination] if source == destination => Some(source.name().into()),
            [source, destination] => Some(format!("{} to {}", source.name(), destination.name())),
        }
    }

    /// Zero, if it was asked for, and the sizes that hold at least one element.
    pub fn sizes(&self, case: Case) -> Vec<usize> {
        match self.benchmark.messages {
            Messages::None if self.benchmark.repetition == Repetition::Never => Vec::new(),
            Messages::None => vec![0],
            Messages::OneElement => vec![case.element.size],
            Messages::UpTo(max) => {
                let sizes = self.settings.sizes.expand(max);
                sizes.into_iter().filter(|&size| size == 0 || size >= case.element.size).collect()
            }
        }
    }

    /// How many messages are in flight at once, for each row of a size.
    pub fn windows(&self) -> Vec<usize> {
        match self.benchmark.takes(Setting::Window) {
            true if self.settings.vary_window => (0..8).map(|power| 1 << power).collect(),
            true => vec![self.settings.window],
            false => vec![1],
        }
    }

    /// A row with nothing measured yet. Its set-up is for whoever knows the launch to fill in.
    pub fn row(&self, case: Case, size: usize, window: usize) -> Row {
        let whole = self.benchmark.row(&self.settings);
        let key = Key {
            size: Some(size as u64),
            datatype: self.benchmark.moves_data().then(|| case.element.name.into()),
            op: case.op.map(|op| op.name().into()),
            memory: self.memory(),
            window: self.benchmark.takes(Setting::Window).then_some(window as u64),
            ..whole.key.clone()
        };
        Row { key, ..whole }
    }

    /// What is timed, how often and under which options, in words.
    pub fn describe_method(&self) -> String {
        let Choices { window_kind, synchronization, .. } = self.choices;
        let epochs = format!("{} with {}", window_kind.symbols()[0], synchronization.title());
        let phrases = [
            Some(self.benchmark.timing_rule.to_owned()),
            self.benchmark.takes(Setting::OneSided).then_some(epochs),
            self.benchmark.is_iterated().then(|| self.settings.describe()),
        ];
        phrases.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    pub fn validates(&self) -> bool {
        self.settings.validation.is_some()
    }

    pub fn conditions(&self) -> Conditions {
        Conditions {
            validation: (self.validates() && self.benchmark.moves_data())
                .then_some(self.choices.extra_rounds),
            cold: self.settings.cold,
            touches: self.choices.places.iter().any(|place| place.is_touched()),
            start_by_clock: self.settings.start_by_clock,
        }
    }

    /// `clock_cost` is given if iterations may be timed in batches.
    pub fn schedule(&self, size: usize, clock_cost: Option<f64>) -> Schedule {
        let (settings, counts) = (&self.settings, self.benchmark.counts(size));
        // Validation keeps fixed counts, so that a pass always means the same amount of checking.
        let is_adaptive =
            settings.method == Method::Own && settings.iterations.is_none() && !self.validates();
        let budget = settings.budget / f64::from(self.benchmark.passes);
        let fewest = stats::FEWEST as u64;
        let (warmup, length) = match is_adaptive {
            true => (1, Length::Adaptive(Goal { budget, precision: settings.precision, fewest })),
            false => (counts.warmup, Length::Fixed(settings.iterations.unwrap_or(counts.iterations))),
        };
        Schedule {
            warmup: settings.warmup.unwrap_or(warmup),
            length,
            clock_cost: clock_cost.filter(|_| settings.method == Method::Own && !settings.shows_tails()),
            one_span: false,
        }
    }
}

impl Benchmark {
    /// The ranks that `run` gives it, in a job that may have more than it can use.
    pub fn part(&self, settings: &Settings) -> Part {
        match self.ranks {
            Ranks::Two => Part::Pair,
            Ranks::Pairs if !self.takes(Setting::Pairs) || settings.pairs.is_none() => Part::Even,
            _ => Part::Whole,
        }
    }

    /// The row that stands for this whole benchmark, under any settings: one that was skipped or that failed.
    pub fn row(&self, settings: &Settings) -> Row {
        let parameters = parameters::of(self, &settings.clone().restricted(|setting| self.takes(setting)));
        let key = Key { benchmark: self.name.clone(), unit: self.unit, parameters, ..Key::default() };
        Row { key, family: Some(self.folder.into()), ..Row::default() }
    }
}

fn cases(benchmark: &Benchmark, settings: &Settings) -> Result<Cases> {
    // MPI_CHAR is text, on which the standard defines no arithmetic.
    let numeric =
        |element| if benchmark.computes && element == Element::CHAR { Element::SIGNED_CHAR } else { element };
    let types = settings.types.or(benchmark.defaults.datatype).into_iter().map(numeric);
    let ops = settings.ops.or(Op::Sum).into_iter().map(|op| benchmark.takes(Setting::Op).then_some(op));
    let by_name = settings.types.by_name && settings.ops.by_name;
    Cases::new(types, ops, by_name, |case| benchmark.traffic.objection(case))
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
                Length::Adaptive(goal) => Some(goal.budget),
                Length::Fixed(_) => None,
            }
        };
        assert_eq!(["bcast", "ibcast"].map(budget), [Some(1.0), Some(0.5)]);
    }
}
