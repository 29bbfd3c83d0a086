//! The calls that one origin makes in an iteration, with their buffers.

use super::call::Call;
use crate::benchmarks::trial::Trial;
use crate::error::Result;
use crate::mpi::{Buffer, Epoch, Message, Op, Target};

/// One call. A buffer that the call does not pass is an alias of one that it does.
pub struct Access<'a> {
    pub origin: Message<'a>,
    pub compare: Message<'a>,
    pub result: Message<'a>,
    target: Target,
}

pub struct Accesses<'a> {
    pub call: Call,
    op: Op,
    pub each: Vec<Access<'a>>,
    pub buffers: Vec<Buffer>,
}

impl<'a> Accesses<'a> {
    /// `count` calls to consecutive places from `first` on.
    pub fn new(trial: &Trial<'a>, call: Call, count: usize, first: Target) -> Result<Self> {
        let room = trial.payload.room(1);
        let buffers: Vec<Buffer> = (0..call.buffers())
            .map(|_| Buffer::placed(trial.payload.place(), room * count))
            .collect::<Result<_>>()?;
        let access = |slot: usize| {
            let message =
                |buffer: usize| Message::within(trial.payload, buffers[buffer].part(slot * room, room)?);
            let target = Target { offset: first.offset + slot * room, ..first };
            let compare = message(call.compares().into())?;
            Ok(Access { origin: message(0)?, compare, result: message(buffers.len() - 1)?, target })
        };
        Ok(Self { call, op: trial.op, each: (0..count).map(access).collect::<Result<_>>()?, buffers })
    }

    #[inline]
    pub fn issue<'env>(&'env self, epoch: &Epoch<'env>) -> Result<()> {
        self.each.iter().try_for_each(|Access { origin, compare, result, target }| match self.call {
            Call::Put => epoch.put(origin, *target),
            Call::Get => epoch.get(result, *target),
            Call::Accumulate => epoch.accumulate(origin, self.op, *target),
            Call::GetAccumulate => epoch.get_accumulate(origin, result, self.op, *target),
            Call::FetchAndOp => epoch.fetch_and_op(origin, result, self.op, *target),
            Call::CompareAndSwap => epoch.compare_and_swap(origin, compare, result, *target),
        })
    }
}
