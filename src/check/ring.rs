//! Neighbour all-to-all on a Cartesian ring of two, where the left and the right neighbour are one rank.
//! What goes left must still arrive from the right.

use super::{Check, symbol_in_use};
use crate::benchmarks::{self, Benchmark, Family};
use crate::error::Result;
use crate::mpi::collective::{Collective, Flow, Form, Manner, Operation};
use crate::mpi::exercises::expect;
use crate::mpi::{Comm, Element, Payload};

pub fn all() -> Vec<Check> {
    let check = |benchmark: &Benchmark| match benchmark.family {
        Family::Collective(operation, form) if operation.flow == Flow::NeighborAlltoall => {
            let (name, symbol) =
                (format!("two-rank-ring/{}", benchmark.name), symbol_in_use(operation.symbol(form, false)));
            Some(
                Check::new(name, &[&symbol], move |job| exchange(job.world(), operation, form)).between_two(),
            )
        }
        _ => None,
    };
    benchmarks::all().iter().filter_map(check).collect()
}

fn exchange(pair: &Comm, operation: &'static Operation, form: Form) -> Result<()> {
    let (ring, payload) = (pair.ring()?, Payload::new(Element::UINT8_T, 1, false)?);
    let leftward_and_rightward = |rank: usize| [10 * rank as u8 + 11, 10 * rank as u8 + 12];
    let mut collective = Collective::new(operation, Manner::plain(form), &ring, &payload)?;
    collective.buffers()[0].upload(0, &leftward_and_rightward(ring.rank()))?;
    collective.start()?;
    collective.finish()?;

    let ([from_right, from_left], mut received) = (leftward_and_rightward(1 - ring.rank()), [0; 2]);
    collective.buffers()[1].download(0, &mut received)?;
    collective.free()?;
    ring.free()?;
    expect("the blocks from the left and the right", [from_left, from_right], received)
}
