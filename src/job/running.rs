//! A running job as one rank sees it. Only rank 0 knows of the other ranks.

use std::collections::BTreeMap;

use mpimark_results::{Difference, Library, Rank, Run, may_be_secret};

use super::differences::{self, Configuration};
use super::part::Part;
use super::provenance::{hosts_of, is_launchers_own, library_file, planned_run, substituted_library};
use crate::device::{Place, Wanted};
use crate::error::{Error, JobError, JobResult, Result, survive};
use crate::measure::clock_cost;
use crate::mpi::tool::Tools;
use crate::mpi::{self, Comm, Runtime, loaded};
use crate::{built, device, surroundings};

/// Rank 0 gathers up to 2 GiB in one call, which leaves each of this many ranks 2 KiB.
const MOST_RANKS: usize = 1 << 20;

pub struct Job<'a> {
    pub runtime: &'a Runtime,
    world: &'a Comm<'a>,
    /// By rank, on rank 0 alone.
    pub ranks: Vec<Rank>,
    /// The same: equal for ranks that represent data alike.
    pub fingerprints: Vec<u64>,
    /// On rank 0 alone.
    pub differences: Vec<Difference>,
    /// Seconds for one reading of the clock, on the rank where it takes longest.
    pub clock_cost: f64,
    is_heterogeneous: bool,
    own: Profile,
}

/// What a rank finds out about itself.
#[derive(Clone)]
struct Profile {
    place: Rank,
    fingerprint: u64,
    clock_cost: f64,
    tuning: BTreeMap<String, String>,
}

impl<'a> Job<'a> {
    pub(super) fn assemble(runtime: &'a Runtime, tuning: BTreeMap<String, String>) -> JobResult<Self> {
        let world = runtime.world();
        if world.size() > MOST_RANKS {
            let refusal =
                format!("a job may have at most {MOST_RANKS} ranks, but this one has {}", world.size());
            return Err(JobError::Shared(Error::usage(refusal)));
        }
        let place = Rank {
            host: runtime.host_name()?,
            cpus: surroundings::own_status("Cpus_allowed_list").unwrap_or("unknown".into()),
        };
        let own = Profile { place, fingerprint: world.fingerprint()?, clock_cost: clock_cost(world), tuning };
        let job = Self::among(runtime, world, own)?;
        Ok(Self { differences: job.find_differences()?, ..job })
    }

    /// Collective.
    fn among(runtime: &'a Runtime, world: &'a Comm<'a>, own: Profile) -> Result<Self> {
        let (ranks, fingerprints): (_, Vec<u64>) =
            world.gather(&(own.place.clone(), own.fingerprint))?.into_iter().unzip();
        let is_heterogeneous = world.broadcast(&fingerprints.iter().any(|&it| it != own.fingerprint))?;
        let clock_cost = world.max(own.clock_cost)?;
        Ok(Self {
            runtime,
            world,
            ranks,
            fingerprints,
            differences: Vec::new(),
            clock_cost,
            is_heterogeneous,
            own,
        })
    }

    /// Collective. Only ranks that differ from rank 0 send their configuration.
    fn find_differences(&self) -> Result<Vec<Difference>> {
        let mut own: Configuration = self.own.tuning.clone();
        own.retain(|name, _| !is_launchers_own(name));
        own.insert("library".into(), self.runtime.library_version()?);
        own.extend(library_file().map(|file| ("library file".into(), file)));

        let first = self.world.broadcast(&own)?;
        let others = self.world.gather(&Some(own).filter(|own| *own != first))?;
        let ranks =
            self.ranks.iter().zip(&others).map(|(rank, own)| (&*rank.host, own.as_ref().unwrap_or(&first)));
        Ok(differences::among(&Vec::from_iter(ranks)))
    }

    pub fn world(&self) -> &'a Comm<'a> {
        self.world
    }

    /// Does `work` on some of the ranks, as a job of their own, while the others sleep. Collective.
    pub fn in_part<T: Default>(&self, part: Part, work: impl FnOnce(&Job) -> JobResult<T>) -> JobResult<T> {
        if part.is_whole(self.world.size()) {
            return work(self);
        }
        self.among_members(&part.members(&self.ranks), work)
    }

    /// The same for any choice of ranks that includes rank 0. Only that rank's `members` count.
    pub fn among_members<T: Default>(
        &self,
        members: &[bool],
        work: impl FnOnce(&Job) -> JobResult<T>,
    ) -> JobResult<T> {
        let is_member = self.world.scatter(members)?;
        let comm = self.world.split(is_member.into())?;
        let outcome = match is_member {
            true => survive(work(&Job::among(self.runtime, &comm, self.own.clone())?))?,
            false => Ok(T::default()),
        };
        self.world.meet_asleep()?;
        comm.free()?;
        self.world.agree(outcome)
    }

    /// Whether this is the rank that writes results and warnings.
    pub fn is_leader(&self) -> bool {
        self.world().rank() == 0
    }

    pub fn own_host(&self) -> &String {
        &self.own.place.host
    }

    /// Each rank's host, on rank 0 alone.
    pub fn hosts(&self) -> Vec<&str> {
        self.ranks.iter().map(|rank| rank.host.as_str()).collect()
    }

    /// How many earlier ranks are on this one's host, and how many in all. Collective.
    pub fn place_on_host(&self) -> Result<(usize, usize)> {
        let (mut counts, mut places) = (BTreeMap::<&str, usize>::new(), Vec::new());
        for host in self.hosts() {
            let count = counts.entry(host).or_default();
            places.push(std::mem::replace(count, *count + 1));
        }
        self.world
            .scatter(&Vec::from_iter(places.into_iter().zip(self.hosts().iter().map(|host| counts[host]))))
    }

    /// Fails on all ranks unless each has a GPU and, short of `assume_aware`, an MPI that says it can use the
    /// memory in these places.
    pub fn require_gpu(&self, wanted: Wanted, places: [Place; 2], assume_aware: bool) -> JobResult<()> {
        let gpu = device::open(wanted).map_err(|error| error.about(self.own_host()));
        let api = self.world.agree(gpu)?.api();
        let (library, name, hint) =
            (built::library_name(), api.name(), "pass --assume-gpu-aware if it is all the same");
        for place in places.into_iter().filter(|&place| place != Place::Host && !assume_aware) {
            self.world.agree(match mpi::is_gpu_aware(self.world, api, place)? {
                Some(true) => Ok(()),
                Some(false) => Err(Error::lacking(format!(
                    "{library} says that it is not {name}-aware; turn its GPU support on, or {hint}"
                ))),
                None => Err(Error::lacking(format!("{library} cannot say that it is {name}-aware; {hint}"))),
            })?;
        }
        Ok(())
    }

    /// The library's control variables, on rank 0 alone. Asking may load all its components, so it comes after
    /// the measurements. A library that cannot be asked has none.
    pub fn controls(&self) -> BTreeMap<String, String> {
        let controls = self.is_leader().then(|| Tools::start(self.world).and_then(Tools::controls));
        let values = controls
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|control| Some((control.name, control.value?)));
        values.filter(|(name, value)| !value.is_empty() && !may_be_secret(name)).collect()
    }

    pub fn is_heterogeneous(&self) -> bool {
        self.is_heterogeneous
    }

    /// Only rank 0's lists the ranks.
    pub fn describe(&self, method: String) -> Result<Run> {
        let planned = planned_run(method);
        Ok(Run {
            library: Library {
                loaded: self.runtime.library_version()?,
                loaded_file: loaded::file().map(|path| path.display().to_string()),
                substituted: substituted_library().is_some(),
                ..planned.library
            },
            hosts: hosts_of(&self.ranks),
            ranks: self.world.size(),
            heterogeneous: self.is_heterogeneous(),
            binding: self.ranks.clone(),
            gpu: device::in_use().map(|gpu| gpu.name().into()),
            environment: self.own.tuning.clone(),
            differences: self.differences.clone(),
            clock_ns: self.clock_cost * 1e9,
            ..planned
        })
    }
}
