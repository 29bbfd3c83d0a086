//! Neighbour all-to-all on a Cartesian ring of two, where the left and the right neighbour are one rank.
//! What goes left must still arrive from the right.

use super::check::Check;
use super::expect::expect;
use super::generated::{Pool, SHORT_PERIODIC_AXIS};
use super::symbols::symbol_in_use;
use crate::benchmarks::suite::collective::CollectiveCall;
use crate::error::Result;
use crate::mpi::collective::{CallOptions, Collective, Flow, Form, Operation};
use crate::mpi::{Comm, Element, Payload};

pub fn all() -> Vec<Check> {
    let check = |call @ CollectiveCall { operation, form }| {
        let (name, symbol) =
            (format!("two-rank-ring/{}", call.name()), symbol_in_use(operation.symbol(form)));
        let pool = Pool::of_collective(operation, form).only_varying_data().with("topology is periodic", "");
        let check = Check::new(name, &[&symbol], move |job| exchange(job.world(), operation, form));
        check.between_two().like(pool.with("topology is", "a line of two")).caused_by(SHORT_PERIODIC_AXIS)
    };
    CollectiveCall::all().filter(|call| call.operation.flow == Flow::NeighborAlltoall).map(check).collect()
}

fn exchange(pair: &Comm, operation: &'static Operation, form: Form) -> Result<()> {
    let (ring, payload) = (pair.ring()?, Payload::new(Element::UINT8_T, 1, false)?);
    let leftward_and_rightward = |rank: usize| [10 * rank as u8 + 11, 10 * rank as u8 + 12];
    let mut collective = Collective::new(operation, CallOptions::plain(form), &ring, &payload)?;
    collective.buffers()[0].upload(0, &leftward_and_rightward(ring.rank()))?;
    collective.run()?;

    let ([from_right, from_left], mut received) = (leftward_and_rightward(1 - ring.rank()), [0; 2]);
    collective.buffers()[1].download(0, &mut received)?;
    collective.free()?;
    ring.free()?;
    expect("the blocks from the left and the right", [from_left, from_right], received)
}
