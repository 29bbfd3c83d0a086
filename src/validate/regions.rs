//! The areas of one rank in a two-sided or collective operation, and what each must hold.

use super::area::{Area, Findings, Inspector};
use super::operand::Terms;
use super::pattern::Pattern;
use crate::error::Result;
use crate::mpi::{Buffer, Element, Op, Payload};
use crate::random::key;

/// One validated exchange. An iteration has some untimed rounds, and then the timed one.
#[derive(Clone, Copy)]
pub struct Round {
    /// Counts through all iterations, and decides the data.
    pub number: u64,
    pub is_first: bool,
    pub is_timed: bool,
}

impl Round {
    /// An iteration of one round, with data of its own.
    pub fn fresh(number: u64) -> Self {
        Self { number, is_first: true, is_timed: true }
    }
}

/// Where the data in an area comes from. Sender and receiver describe it alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The `index`th message between two ranks; `to` is `None` for one that goes to everybody.
    Message {
        from: usize,
        to: Option<usize>,
        index: usize,
    },
    /// One rank's contribution to a reduction.
    Operand {
        rank: usize,
    },
    /// The reduction over the first `ranks` ranks, from element `first` on.
    Reduction {
        ranks: usize,
        first: usize,
    },
    Guard {
        index: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Filled beforehand, and must not change.
    Kept,
    /// Filled beforehand, and overwritten by the call.
    Consumed,
    /// Poisoned beforehand, and must hold its data afterwards.
    Received,
}

pub struct Regions<'a> {
    payload: &'a Payload<'a>,
    op: Op,
    ranks: usize,
    regions: Vec<(Area<'a>, Source, Role)>,
    patterns: Vec<Pattern>,
    inspector: Inspector,
}

impl<'a> Regions<'a> {
    pub fn new(payload: &'a Payload<'a>, op: Op, ranks: usize) -> Self {
        Self {
            payload,
            op,
            ranks,
            regions: Vec::new(),
            patterns: Vec::new(),
            inspector: Inspector::default(),
        }
    }

    pub fn keep(&mut self, area: Area<'a>, source: Source) {
        self.regions.push((area, source, Role::Kept));
    }

    pub fn consume(&mut self, area: Area<'a>, source: Source) {
        self.regions.push((area, source, Role::Consumed));
    }

    pub fn receive(&mut self, area: Area<'a>, source: Source) {
        self.regions.push((area, source, Role::Received));
    }

    pub fn guard(&mut self, name: &str, buffer: &Buffer) {
        for area in Area::guards(name, buffer) {
            self.keep(area, Source::Guard { index: self.regions.len() });
        }
    }

    /// The memory of the areas that hold data.
    pub fn buffers(&self) -> Vec<Buffer> {
        let data = self.regions.iter().filter(|(_, source, _)| !matches!(source, Source::Guard { .. }));
        data.map(|(area, ..)| area.buffer.clone()).collect()
    }

    /// Prepares every area for a round. Each has data of its own, except that a timed round sends what the
    /// untimed one before it sent. Rewriting a send buffer takes it out of the receiver's cache, which can add
    /// half to a latency, and OMB's reference values are taken without that.
    pub fn fill(&mut self, round: Round) -> Result<()> {
        let is_new = self.patterns.is_empty();
        let repeats = round.is_timed && !round.is_first;
        let changes = |source| is_new || !(repeats || matches!(source, Source::Guard { .. }));
        for (index, &(_, source, _)) in
            self.regions.iter().enumerate().filter(|(_, region)| changes(region.1))
        {
            let pattern = self.pattern(source, round.number);
            if is_new { self.patterns.push(pattern) } else { self.patterns[index] = pattern }
        }
        let needs_data = |source, role| role == Role::Consumed || (role == Role::Kept && changes(source));
        // Poison first: in place, an input lies where the result will.
        let regions = || self.regions.iter().zip(&self.patterns);
        for ((area, ..), pattern) in regions().filter(|((.., role), _)| *role == Role::Received) {
            self.inspector.write(area, &pattern.poison())?;
        }
        for ((area, ..), pattern) in regions().filter(|((_, source, role), _)| needs_data(*source, *role)) {
            self.inspector.write(area, pattern)?;
        }
        Ok(())
    }

    pub fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        for ((area, _, role), pattern) in self.regions.iter().zip(&self.patterns) {
            if *role != Role::Consumed {
                self.inspector.compare(area, pattern, findings)?;
            }
        }
        Ok(())
    }

    fn pattern(&self, source: Source, round: u64) -> Pattern {
        let element = self.payload.element();
        let elements = self.payload.span(0).len() / element.size;
        let round = key(&[round, elements as u64]);
        let terms = Terms { element, op: self.op, count: self.ranks as u64, key: round };
        match source {
            Source::Message { from, to, index } => {
                let key = key(&[round, from as u64, to.map_or(u64::MAX, |to| to as u64), index as u64]);
                Pattern::noise(element, elements, key, key)
            }
            Source::Operand { rank } => {
                Pattern::of(element, elements, round, |at| terms.operand(rank as u64, at))
            }
            Source::Reduction { ranks, first } => {
                Pattern::of(element, elements, round, |at| terms.result(ranks as u64, at))
                    .starting_at(first)
                    .into_result_of(self.op)
            }
            Source::Guard { index } => guard_pattern(key(&[round, index as u64])),
        }
    }
}

pub fn guard_pattern(key: u64) -> Pattern {
    // Guards that are alike on two ranks would hide an overrun that copies one onto the other.
    let key = key ^ u64::from(std::process::id());
    Pattern::noise(Element::UNSIGNED_CHAR, Buffer::GUARD, key, key)
}
