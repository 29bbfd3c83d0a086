//! What a running benchmark reports, as it happens.

use mpimark_results::Row;

use super::cases::Case;
use super::plan::Plan;
use super::validation::CaseValidation;
use crate::error::Result;

#[derive(Clone, Copy)]
pub enum Event<'a> {
    Begin(Preamble<'a>),
    Section(Case),
    Row(&'a Row),
    /// Comes before its row: the size, and each rank's totals of what is counted.
    Counts(usize, &'a [Vec<f64>]),
    SectionEnd,
    /// One entry for each validated pair of type and operation.
    End(&'a [CaseValidation]),
}

/// What is known of a run only once its ranks have met.
#[derive(Clone, Copy)]
pub struct Preamble<'a> {
    pub ranks: usize,
    pub pairs: usize,
    /// The sides of a neighbourhood's grid, if it is one, and the seconds that its communicator took.
    pub topology: Option<(&'a [usize], f64)>,
}

/// Gets the events on rank 0.
pub trait Listener {
    fn on_event(&mut self, plan: &Plan, event: Event) -> Result<()>;
}

/// Passes on the rows alone.
pub struct RowListener<F>(pub F);

impl<F: FnMut(&Row) -> Result<()>> Listener for RowListener<F> {
    fn on_event(&mut self, _: &Plan, event: Event) -> Result<()> {
        if let Event::Row(row) = event { self.0(row) } else { Ok(()) }
    }
}
