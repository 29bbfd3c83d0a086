//! One-sided validation: every call is made again on a local model, by the origin to know what it must
//! fetch, and by the target to know what its memory must hold.

use super::accesses::Accesses;
use super::call::Call;
use crate::benchmarks::trial::Trial;
use crate::error::Result;
use crate::mpi::{Buffer, Op, Payload};
use crate::random::key;
use crate::validate::{Area, Effect, Findings, Inspector, Model, Pattern, Terms, guard_pattern};

type Expectations = Vec<(Area<'static>, Pattern)>;

pub struct Validator<'a> {
    payload: &'a Payload<'a>,
    accesses: &'a Accesses<'a>,
    op: Op,
    rank: usize,
    memory: Buffer,
    /// The places in this rank's window that the other rank reaches.
    exposed: usize,
    outgoing: Vec<Model>,
    incoming: Vec<Model>,
    at_origin: Expectations,
    guards: Expectations,
    inspector: Inspector,
}

fn guarded(areas: impl IntoIterator<Item = Area<'static>>, round: u64) -> Expectations {
    (0..).zip(areas).map(|(index, area)| (area, guard_pattern(key(&[round, index])))).collect()
}

impl<'a> Validator<'a> {
    /// The data lies [`Buffer::GUARD`] bytes into the window's `memory`, and as many bytes follow it.
    pub fn new(trial: &Trial<'a>, accesses: &'a Accesses, memory: Buffer, exposed: usize) -> Self {
        let op = match accesses.call {
            Call::Put | Call::CompareAndSwap => Op::Replace,
            Call::Get => Op::NoOp,
            _ => trial.op,
        };
        Self {
            payload: trial.payload,
            accesses,
            op,
            rank: trial.context.comm.rank(),
            memory,
            exposed,
            outgoing: Vec::new(),
            incoming: Vec::new(),
            at_origin: Vec::new(),
            guards: Vec::new(),
            inspector: Inspector::default(),
        }
    }

    /// Gives the window fresh contents, with room for this many rounds of calls on them.
    pub fn reset(&mut self, generation: u64, rounds: u64) -> Result<()> {
        let (element, elements) = (self.payload.element(), self.payload.elements());
        let effect = if self.accesses.call.compares() { Effect::CompareAndSwap } else { Effect::Apply };
        let model = |origin: usize, slot: usize| {
            let key = key(&[generation, elements as u64, origin as u64, slot as u64]);
            Model::new(Terms { element, op: self.op, count: rounds + 1, key }, effect, elements)
        };
        self.outgoing = (0..self.accesses.each.len()).map(|slot| model(self.rank, slot)).collect();
        self.incoming = (0..self.exposed).map(|slot| model(1 - self.rank, slot)).collect();

        let end = Buffer::GUARD + self.payload.room(self.exposed);
        let areas = [
            Area::plain("guard bytes before the window's data", self.memory.part(0, Buffer::GUARD)?),
            Area::plain("guard bytes after the window's data", self.memory.part(end, Buffer::GUARD)?),
        ];
        self.guards = guarded(areas, generation);
        self.in_window()?
            .iter()
            .chain(&self.guards)
            .try_for_each(|(area, pattern)| self.inspector.write(area, pattern))
    }

    fn in_window(&self) -> Result<Expectations> {
        let room = self.payload.room(1);
        let expectation = |(slot, model): (usize, &Model)| {
            let memory = self.memory.part(Buffer::GUARD + slot * room, room)?;
            Ok((Area::plain(format!("window's place {slot}"), memory), model.target().clone()))
        };
        self.incoming.iter().enumerate().map(expectation).collect()
    }

    /// Fills this rank's buffers for its next calls.
    pub fn prepare_calls(&mut self, round: u64) -> Result<()> {
        let call = self.accesses.call;
        let guards = self.accesses.buffers.iter().flat_map(|buffer| Area::guards("origin's buffer", buffer));
        self.at_origin = guarded(guards, !round);
        self.at_origin.iter().try_for_each(|(area, pattern)| self.inspector.write(area, pattern))?;
        for (slot, (access, model)) in self.accesses.each.iter().zip(&mut self.outgoing).enumerate() {
            let step = model.step(round);
            let buffers = [
                ("origin buffer", &access.origin, call.sends().then_some(step.operand), false),
                ("compare buffer", &access.compare, step.compare, false),
                ("fetched value", &access.result, call.fetches().then_some(step.fetched), true),
            ];
            for (name, message, pattern, is_received) in buffers {
                let Some(pattern) = pattern else { continue };
                let area = Area::plain(format!("{name} of call {slot}"), message.buffer().clone());
                self.inspector.write(&area, &if is_received { pattern.poison() } else { pattern.clone() })?;
                self.at_origin.push((area, pattern));
            }
        }
        Ok(())
    }

    /// Takes note that the other rank makes its calls of this round.
    pub fn expect_calls(&mut self, round: u64) {
        self.incoming.iter_mut().for_each(|model| drop(model.step(round)));
    }

    pub fn verify_origin(&mut self, findings: &mut Findings) -> Result<()> {
        self.at_origin.iter().try_for_each(|(area, pattern)| self.inspector.compare(area, pattern, findings))
    }

    pub fn verify_window(&mut self, findings: &mut Findings) -> Result<()> {
        let expected = self.in_window()?;
        expected
            .iter()
            .chain(&self.guards)
            .try_for_each(|(area, pattern)| self.inspector.compare(area, pattern, findings))
    }
}
