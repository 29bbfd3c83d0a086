//! Launches without tasks, which show whether MPI still starts and its ranks reach each other.

use std::time::Duration;

use crate::error::Result;
use crate::launch::launcher::{Event, Launch, Launcher};
use crate::launch::placement::Placement;
use crate::launch::protocol::{Assignment, Record};

/// How much longer than another launch one may take to start.
pub const SLACK: u32 = 3;

struct Probe {
    launch: Box<dyn Launch>,
    /// When MPI started.
    started: Option<Duration>,
    is_over: bool,
}

/// Probes that are told to end, and are waited for only when this is dropped. A launcher takes seconds to give
/// up on a lost host.
#[derive(Default)]
pub struct Prober(Vec<Probe>);

impl Prober {
    /// Launches on all these placements at once, and says on which MPI started. `patience` is given the time that
    /// the slowest success has taken.
    pub fn probe(
        &mut self,
        launcher: &mut impl Launcher,
        placements: &[Placement],
        mut patience: impl FnMut(Option<Duration>) -> Duration,
    ) -> Result<Vec<bool>> {
        let first = self.0.len();
        for placement in placements {
            let launch = launcher.launch(placement, &Assignment::<()>::new(Vec::new()).encode()?)?;
            self.0.push(Probe { launch, started: None, is_over: false });
        }
        let probes = &mut self.0[first..];
        while probes.iter().any(|probe| !probe.is_over) {
            let patience = patience(probes.iter().filter_map(|probe| probe.started).max());
            probes.iter_mut().filter(|probe| !probe.is_over).try_for_each(|probe| probe.follow(patience))?;
        }
        Ok(probes.iter().map(|probe| probe.started.is_some()).collect())
    }
}

impl Drop for Prober {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|probe| probe.launch.end());
    }
}

impl Probe {
    /// Takes in what has happened since the last call.
    fn follow(&mut self, patience: Duration) -> Result<()> {
        while !self.is_over {
            let event = self.launch.poll()?;
            match event {
                Some(Event::Record(Record::Started(_))) => self.started = Some(self.launch.elapsed()),
                Some(Event::OutputEnded) => self.is_over = true,
                Some(Event::CannotExecute) => self.is_over = true,
                _ => self.is_over = self.launch.elapsed() > patience,
            }
            if event.is_none() {
                break;
            }
        }
        // One that has worked is left to end by itself.
        if self.is_over && self.started.is_none() {
            self.launch.end();
        }
        Ok(())
    }
}
