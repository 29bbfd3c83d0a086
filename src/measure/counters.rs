//! What PAPI and the library count during the timed calls of one rank.

use std::cell::RefCell;

use crate::device::papi::Events;
use crate::error::Result;
use crate::mpi::Comm;
use crate::mpi::tool::Gauges;

pub struct Counters(RefCell<State>);

/// Each list has the events first, and then the library's variables.
struct State {
    events: Option<Events>,
    gauges: Option<Gauges>,
    /// False for a level, such as the length of a queue.
    accumulates: Vec<bool>,
    before: Vec<f64>,
    after: Vec<f64>,
    totals: Vec<f64>,
    event_count: usize,
}

impl Counters {
    pub fn start(comm: &Comm, events: &[String], variables: &[String]) -> Result<Self> {
        let (event_count, zeros) = (events.len(), vec![0.0; events.len() + variables.len()]);
        let events = (!events.is_empty()).then(|| Events::start(events)).transpose()?;
        let gauges = (!variables.is_empty()).then(|| Gauges::start(comm, variables)).transpose()?;
        let accumulates =
            vec![true; event_count].into_iter().chain(gauges.iter().flat_map(Gauges::accumulate)).collect();
        let state = State {
            events,
            gauges,
            accumulates,
            before: zeros.clone(),
            after: zeros.clone(),
            totals: zeros,
            event_count,
        };
        Ok(Self(state.into()))
    }

    /// The events are read last before the work and first after it, so that they do not count the other reads.
    pub fn count(&self, iterations: u64, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let State { events, gauges, accumulates, before, after, totals, event_count } =
            &mut *self.0.borrow_mut();
        let mut read_gauges =
            |into: &mut [f64]| gauges.iter_mut().try_for_each(|it| it.read(&mut into[*event_count..]));
        let mut read_events = |into: &mut [f64]| {
            let counts = events.as_mut().map(Events::read).transpose()?.unwrap_or_default();
            into.iter_mut().zip(counts).for_each(|(value, &count)| *value = count as f64);
            Ok(())
        };
        read_gauges(before)?;
        read_events(before).and_then(|()| work())?;
        read_events(after)?;
        read_gauges(after)?;
        for (index, total) in totals.iter_mut().enumerate() {
            *total += if accumulates[index] {
                after[index] - before[index]
            } else {
                after[index] * iterations as f64
            };
        }
        Ok(())
    }

    /// The totals since the last call. A level counts once for each iteration.
    pub fn take(&self) -> Vec<f64> {
        self.0.borrow_mut().totals.iter_mut().map(std::mem::take).collect()
    }

    pub fn free(self) -> Result<()> {
        self.0.into_inner().gauges.map_or(Ok(()), Gauges::free)
    }
}
