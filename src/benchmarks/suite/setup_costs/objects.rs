//! Making and freeing sessions, communicators and windows.

use crate::benchmarks::benchmark::{Benchmark, Counts, Messages, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Ranks;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::device::Place;
use crate::error::Result;
use crate::measure::{Dataless, Protocol};
use crate::mpi::{Comm, Element, Message, Payload, Target, Window, WindowKind};
use crate::validate::Findings;

const WINDOW_BYTES: usize = 4096;

pub fn benchmarks() -> impl Iterator<Item = Benchmark> {
    let objects = [
        (
            "session_init",
            "starting a further session, a communicator of all its ranks, and freeing both",
            Object::Session,
        ),
        ("comm_dup", "duplicating the world and freeing the copy", Object::Duplicate),
        ("comm_split", "splitting the world into even and odd ranks, and freeing the halves", Object::Half),
        (
            "win_create",
            "making and freeing a window on 4 KiB of each rank's memory",
            Object::Window(WindowKind::Create),
        ),
        (
            "win_allocate",
            "allocating and freeing a window of 4 KiB on each rank",
            Object::Window(WindowKind::Allocate),
        ),
    ];
    objects.into_iter().map(|(name, timing_rule, object)| Benchmark {
        ranks: Ranks::All,
        messages: Messages::None,
        repetition: Counts::by_size((20, 2), (20, 2)),
        ..Benchmark::new(name, timing_rule, object)
    })
}

#[derive(Clone, Copy)]
enum Object {
    Session,
    Duplicate,
    Half,
    Window(WindowKind),
}

impl Object {
    /// Makes one and frees it. With `findings`, it is put to use in between.
    fn make(self, Context { job, comm: world, .. }: Context, findings: Option<&mut Findings>) -> Result<()> {
        let (rank, ranks) = (world.rank(), world.size());
        let expected =
            if let Self::Half = self { [rank / 2, (ranks + 1 - rank % 2) / 2] } else { [rank, ranks] };
        let inspect = |comm: &Comm, findings: Option<&mut Findings>| {
            findings.map_or(Ok(()), |it| check_ranks(comm, expected, it))
        };
        let comm = match self {
            Self::Session => return job.runtime.in_new_session(|comm| inspect(comm, findings)),
            Self::Duplicate => world.duplicate()?,
            Self::Half => world.every_other()?,
            Self::Window(kind) => {
                let window = Window::closed(world, kind, WINDOW_BYTES, Place::Host)?;
                return findings
                    .into_iter()
                    .try_fold(window, |window, it| check_put(world, window, it))?
                    .free();
            }
        };
        inspect(&comm, findings)?;
        comm.free()
    }
}

fn check_ranks(comm: &Comm, expected: [usize; 2], findings: &mut Findings) -> Result<()> {
    let actual = [comm.rank(), comm.count(true)?];
    if actual != expected {
        let [expected, actual] = [expected, actual].map(|[rank, ranks]| format!("rank {rank} of {ranks}"));
        findings.add("new communicator", 0, expected, actual);
    }
    Ok(())
}

/// Each rank puts its number, counted from 1, into the end of the next one's memory.
fn check_put<'a>(world: &Comm, window: Window<'a>, findings: &mut Findings) -> Result<Window<'a>> {
    let (window, payload) = (window.open_to_all()?, Payload::new(Element::UINT64_T, 1, false)?);
    let (rank, ranks, offset) = (world.rank(), world.size(), WINDOW_BYTES - payload.room(1));
    let (number, mut arrived) = (Message::new(&payload)?, [0; 8]);
    number.buffer().upload(0, &(rank as u64 + 1).to_ne_bytes())?;
    window.fenced(1, |epoch, _| epoch.put(&number, Target { rank: (rank + 1) % ranks, offset }))?;
    window.memory().download(offset, &mut arrived)?;
    let [expected, actual] = [((rank + ranks - 1) % ranks) as u64 + 1, u64::from_ne_bytes(arrived)];
    if actual != expected {
        findings.add("new window", offset, expected.to_string(), actual.to_string());
    }
    Ok(window)
}

impl Traffic for Object {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let protocol = Protocol { barriers_before: 1, ..Protocol::BACK_TO_BACK };
        let mut workload = Dataless(|| self.make(trial.context, None));
        let mut measurement = trial.measure(&mut workload, protocol, Metric::Latency { operations: 1 })?;
        if trial.validates() {
            self.make(trial.context, Some(&mut measurement.findings))?;
        }
        Ok(measurement)
    }
}
