//! Where a trial gets its window.

use crate::benchmarks::plan::Plan;
use crate::benchmarks::settings::Method;
use crate::device::Place;
use crate::error::Result;
use crate::mpi::{Comm, Window};

/// OMB makes a new window for every size. A validated sweep over types and operations needs thousands of
/// equal ones, and some libraries take 60 ms for each, so there a window serves until its size changes.
pub struct Windows<'a> {
    comm: &'a Comm,
    plan: &'a Plan,
    kept: Option<Window<'a>>,
}

impl<'a> Windows<'a> {
    pub fn new(comm: &'a Comm, plan: &'a Plan) -> Self {
        Self { comm, plan, kept: None }
    }

    /// Collective, with the same `len` on every rank.
    pub fn with<T>(
        &mut self,
        len: usize,
        place: Place,
        work: impl FnOnce(&Window) -> Result<T>,
    ) -> Result<T> {
        if self.kept.as_ref().is_some_and(|window| window.memory().len() != len) {
            self.free()?;
        }
        let window = self
            .kept
            .take()
            .map_or_else(|| Window::placed(self.comm, self.plan.window_kind(), len, place), Ok)?;
        let outcome = work(self.kept.insert(window))?;
        if self.plan.settings.method == Method::Omb || !self.plan.validates() {
            self.free()?;
        }
        Ok(outcome)
    }

    /// Collective.
    pub fn free(&mut self) -> Result<()> {
        self.kept.take().map_or(Ok(()), Window::free)
    }
}
