//! What a plan needs from the running job: partners, a topology, a shape, and room for its sizes.
//! All ranks agree on every refusal, before any benchmark traffic.

use std::collections::HashMap;
use std::ffi::c_int;

use super::cases::Case;
use super::derived;
use super::memory::Allowance;
use super::plan::Plan;
use super::ranks::Link;
use super::settings::{Counted, Setting};
use super::topology::Graph;
use super::trial::Context;
use crate::device::Place;
use crate::error::{Error, JobError, JobResult, Result, survive};
use crate::job::Job;
use crate::measure::Counters;
use crate::mpi::{Buffer, Comm, Payload, Shape, usable};

pub struct Setup<'a> {
    job: &'a Job<'a>,
    plan: &'a Plan,
    /// On rank 0 alone.
    pub all_links: Vec<Link>,
    own_links: Vec<Link>,
    link_count: usize,
    pub graph: Option<Graph<'a>>,
    shape: Option<Shape>,
    counters: Option<Counters>,
}

impl<'a> Setup<'a> {
    /// Collective.
    pub fn new(job: &'a Job, plan: &'a Plan) -> JobResult<Self> {
        let world = job.world();
        if let Some(wanted) = plan.startup().gpu.filter(|_| plan.benchmark.is_iterated()) {
            job.require_gpu(wanted, plan.settings.places(), plan.settings.assume_gpu_aware)?;
        }
        world.agree(check_job(job, plan))?;
        let (all_links, shape) = world.on_first(|| {
            let links = plan.benchmark.ranks.links(&job.hosts(), &plan.settings)?;
            plan.check_ranks_named(world.size())?;
            Ok((links, plan.settings.derived.as_ref().map(derived::shape).transpose()?))
        })?;
        let (link_count, shape) = world.broadcast(&(all_links.len(), shape))?;
        let own_links = world.scatter(&by_rank(&all_links, job.ranks.len()))?;
        let among_neighbors = plan.benchmark.takes(Setting::Topology);
        let graph = among_neighbors.then(|| Graph::new(world, &plan.settings.topology)).transpose()?;
        let mut setup = Self { job, plan, all_links, own_links, link_count, graph, shape, counters: None };
        if let Err(refusal) = survive(setup.check_sizes().and_then(|()| setup.start_counters()))? {
            setup.free()?;
            return Err(JobError::Shared(refusal));
        }
        Ok(setup)
    }

    /// Collective.
    fn start_counters(&mut self) -> JobResult<()> {
        let Counted { events, variables, .. } = &self.plan.settings.counted;
        if events.is_empty() && variables.is_empty() {
            return Ok(());
        }
        let started =
            Counters::start(self.comm(), events, variables).map_err(|error| error.about(self.job.own_host()));
        self.job.world().agree(started.map(|counters| self.counters = Some(counters)))
    }

    pub fn free(self) -> Result<()> {
        self.counters.map_or(Ok(()), Counters::free)?;
        self.graph.map_or(Ok(()), |graph| graph.comm.free())
    }

    pub fn context(&self) -> Context<'_> {
        let Self { job, plan, own_links: ref links, link_count, .. } = *self;
        let (settings, choices, conditions) = (&plan.settings, plan.choices, plan.conditions());
        Context {
            job,
            comm: self.comm(),
            links,
            link_count,
            settings,
            choices,
            conditions,
            counters: self.counters.as_ref(),
        }
    }

    fn comm(&self) -> &Comm<'_> {
        self.graph.as_ref().map_or(self.job.world(), |graph| &graph.comm)
    }

    pub fn is_shaped(&self) -> bool {
        self.shape.is_some()
    }

    /// The most payloads that any rank has in one buffer.
    fn peers(&self) -> usize {
        let ranks = self.comm().size() / self.plan.settings.groups;
        let without_graph = || self.plan.benchmark.traffic.payloads_per_buffer(ranks);
        self.graph.as_ref().map_or_else(without_graph, |graph| graph.highest_degree)
    }

    /// Why a size is left out, if it is.
    pub fn reason_to_drop(&self, size: usize) -> Option<String> {
        let limit = self.plan.settings.memory_limit;
        (self.plan.benchmark.takes(Setting::Collective) && size > limit / self.peers())
            .then(|| format!("a buffer would pass the memory limit of {limit} bytes; raise it with -M"))
    }

    /// The bytes from a payload's start to its last element's end.
    fn room(&self, case: Case, size: usize) -> usize {
        let shape = self.shape.as_ref().unwrap_or(&Shape::Contiguous);
        shape.bounds(case.elements(size)).end * case.element.size
    }

    /// Whether a count or displacement passes what an int holds, or large counts were asked for.
    fn needs_large_counts(&self, case: Case, size: usize) -> bool {
        let items = if self.is_shaped() { 1 } else { case.elements(size) };
        let step = self.plan.benchmark.traffic.displacement_step(items, self.room(case, size));
        self.plan.settings.large_count
            || items.max(step.saturating_mul(self.peers() - 1)) > c_int::MAX as usize
    }

    pub fn payload(&self, case: Case, size: usize) -> Result<Payload<'a>> {
        let elements = case.elements(size);
        let large = self.plan.benchmark.is_sized() && self.needs_large_counts(case, size);
        let payload = match &self.shape {
            Some(shape) => Payload::shaped(self.job.world(), case.element, elements, large, shape)?,
            None => Payload::new(case.element, elements, large)?,
        };
        Ok(payload.placed(self.place()))
    }

    fn place(&self) -> Place {
        let is_sender = self.own_links.iter().any(|link| link.sender == self.comm().rank());
        self.plan.choices.places[usize::from(!is_sender)]
    }

    fn check_sizes(&self) -> JobResult<()> {
        let sizes_of = |&case: &Case| self.plan.sizes(case).into_iter().map(move |size| (case, size));
        let mut trials: Vec<(Case, usize)> = self.plan.cases.allowed.iter().flat_map(sizes_of).collect();
        let dropped = trials.first().and_then(|&(_, size)| Some((size, self.reason_to_drop(size)?)));
        trials.retain(|&(_, size)| self.reason_to_drop(size).is_none());

        let room = trials.iter().map(|&(case, size)| self.room(case, size)).max().unwrap_or(0);
        let allowance = Allowance::of_this_process();
        let needed = self.sum_over_sharers(&allowance, self.footprint(room))?;

        self.job.world().agree(match dropped {
            Some((size, reason)) if trials.is_empty() => {
                Err(Error::usage(reason).about(format!("size {size}")))
            }
            _ => trials
                .iter()
                .try_for_each(|&(case, size)| self.check_counts(case, size))
                .and(allowance.check(needed)),
        })
    }

    /// Collective.
    fn sum_over_sharers(&self, allowance: &Allowance, bytes: usize) -> Result<usize> {
        let (world, mut sums) = (self.job.world(), HashMap::<_, usize>::new());
        let needs =
            Vec::from_iter(self.job.hosts().into_iter().zip(world.gather(&(allowance.group, bytes))?));
        for &(host, (group, bytes)) in &needs {
            let sum = sums.entry((host, group)).or_default();
            *sum = sum.saturating_add(bytes);
        }
        world.scatter(&Vec::from_iter(needs.iter().map(|&(host, (group, _))| sums[&(host, group)])))
    }

    fn check_counts(&self, case: Case, size: usize) -> Result<()> {
        if self.is_shaped() && case.elements(size) > c_int::MAX as usize {
            return Err(Error::usage(format!("-D covers at most {} elements; lower -m", c_int::MAX)));
        }
        if !self.plan.benchmark.is_sized() || !self.needs_large_counts(case, size) {
            return Ok(());
        }
        usable::require(self.plan.benchmark.traffic.carriers().iter().map(|symbol| format!("{symbol}_c")))
            .map_err(|error| error.about(format!("size {size} with large counts")))
    }

    /// About how many bytes of the host's memory this rank holds at once.
    fn footprint(&self, room: usize) -> usize {
        let window = self.plan.windows().into_iter().max().unwrap_or(1);
        let buffers = match self.place() {
            Place::Device => 0,
            _ => self.plan.benchmark.traffic.payloads_held(&self.context(), window),
        };
        buffers.saturating_mul(room + Buffer::OVERHEAD)
    }
}

/// The links that each rank is on.
fn by_rank(links: &[Link], ranks: usize) -> Vec<Vec<Link>> {
    let mut own = vec![Vec::new(); ranks];
    links
        .iter()
        .for_each(|&link| [link.sender, link.receiver].into_iter().for_each(|rank| own[rank].push(link)));
    own
}

/// Whether this rank can do what the plan asks.
fn check_job(job: &Job, plan: &Plan) -> Result<()> {
    job.runtime.require(plan.startup().threads)?;
    if plan.conditions().validation.is_some() && job.is_heterogeneous() {
        return Err(Error::lacking(
            "validation compares bytes, and these ranks represent data differently; see `mpimark hosts`",
        ));
    }
    plan.settings.validation.iter().try_for_each(|validation| validation.check_log_is_new())
}
