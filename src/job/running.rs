//! A running job as one rank sees it: the world, and what is known of the other ranks.

use std::collections::{BTreeMap, HashSet};

use mpimark_results::{Library, Rank, Run};

use super::provenance::{planned_run, substituted_library};
use crate::error::{Error, JobResult, Result, survive};
use crate::measure::clock_cost;
use crate::mpi::{self, Comm, Runtime, process};
use crate::{built, device, surroundings};

pub struct Job<'a> {
    pub runtime: &'a Runtime,
    world: &'a Comm<'a>,
    pub ranks: Vec<Rank>,
    /// By rank: equal for ranks that represent data alike.
    pub fingerprints: Vec<u64>,
    /// Seconds for one reading of the clock, on the rank where it takes longest.
    pub clock_cost: f64,
    tuning: BTreeMap<String, String>,
}

impl<'a> Job<'a> {
    pub(super) fn assemble(runtime: &'a Runtime, tuning: BTreeMap<String, String>) -> Result<Self> {
        let own = Rank {
            host: runtime.host_name()?,
            cpus: surroundings::own_status("Cpus_allowed_list").unwrap_or("unknown".into()),
        };
        let (ranks, fingerprints) =
            runtime.world().all_gather(&(own, runtime.world().fingerprint()?))?.into_iter().unzip();
        Ok(Self {
            runtime,
            world: runtime.world(),
            ranks,
            fingerprints,
            clock_cost: runtime.world().max(clock_cost(runtime.world()))?,
            tuning,
        })
    }

    pub fn world(&self) -> &'a Comm<'a> {
        self.world
    }

    /// Does `work` on the first and the last rank, as a job of two, while the others sleep. Collective.
    pub fn in_pair<T: Default>(&self, work: impl FnOnce(&Job) -> JobResult<T>) -> JobResult<T> {
        let members = [0, self.world.size() - 1];
        if members == [0, 1] {
            return work(self);
        }
        let is_member = members.contains(&self.world.rank());
        let comm = self.world.split(is_member.into())?;
        let pair = Job {
            world: &comm,
            ranks: members.map(|rank| self.ranks[rank].clone()).into(),
            fingerprints: members.map(|rank| self.fingerprints[rank]).into(),
            tuning: self.tuning.clone(),
            ..*self
        };
        let outcome = if is_member { survive(work(&pair))? } else { Ok(T::default()) };
        self.world.meet_asleep()?;
        comm.free()?;
        self.world.agree(outcome)
    }

    /// Whether this is the rank that writes results and warnings.
    pub fn is_leader(&self) -> bool {
        self.world().rank() == 0
    }

    pub fn own_host(&self) -> &String {
        &self.ranks[self.world().rank()].host
    }

    /// Fails on all ranks unless each has a GPU and, short of `assume_aware`, an MPI that says it can use it.
    pub fn require_gpu(&self, assume_aware: bool) -> JobResult<()> {
        let gpu = device::gpu().map_err(|error| error.about(self.own_host()));
        self.world.agree(gpu)?;
        let answer = if assume_aware { Some(true) } else { mpi::is_cuda_aware(self.world)? };
        let (library, hint) = (built::library_name(), "pass --assume-gpu-aware if it is all the same");
        self.world.agree(match answer {
            Some(true) => Ok(()),
            Some(false) => Err(Error::lacking(format!(
                "{library} says that it is not CUDA-aware; turn its GPU support on, or {hint}"
            ))),
            None => Err(Error::lacking(format!("{library} cannot say that it is CUDA-aware; {hint}"))),
        })
    }

    pub fn is_heterogeneous(&self) -> bool {
        self.fingerprints.iter().any(|&fingerprint| fingerprint != self.fingerprints[0])
    }

    pub fn describe(&self, method: String) -> Result<Run> {
        let (planned, mut seen) = (planned_run(method), HashSet::new());
        Ok(Run {
            library: Library {
                loaded: self.runtime.library_version()?,
                loaded_file: process::loaded_library().map(|path| path.display().to_string()),
                substituted: substituted_library().is_some(),
                ..planned.library
            },
            hosts: self
                .ranks
                .iter()
                .map(|rank| &rank.host)
                .filter(|&host| seen.insert(host))
                .cloned()
                .collect(),
            ranks: self.ranks.len(),
            heterogeneous: self.is_heterogeneous(),
            binding: self.ranks.clone(),
            gpu: device::name_in_use(),
            environment: self.tuning.clone(),
            clock_ns: self.clock_cost * 1e9,
            ..planned
        })
    }
}
