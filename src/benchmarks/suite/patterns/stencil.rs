//! Halo exchanges on a periodic grid of ranks. Each rank has a square or a cube of cells with a layer of ghost
//! cells around it, and every face travels as a subarray of that one array.

use std::ops::Range;

use crate::benchmarks::benchmark::{Benchmark, Counts, Defaults, Messages, Traffic};
use crate::benchmarks::metric::Metric;
use crate::benchmarks::ranks::Ranks;
use crate::benchmarks::suite::watched::Watched;
use crate::benchmarks::trial::{Context, Measurement, Trial};
use crate::error::Result;
use crate::measure::Protocol;
use crate::mpi::{Buffer, Direction, Element, Message, Op, Payload, Route, Transfers, balanced_dimensions};
use crate::validate::{Area, Regions, Side, Source};

const TAG: i32 = 310;

pub fn benchmarks() -> Vec<Benchmark> {
    let describe = |name, timing_rule, stencil| Benchmark {
        ranks: Ranks::All,
        messages: Messages::UpTo(256 << 10),
        repetition: Counts::by_size((100, 10), (20, 2)),
        defaults: Defaults { datatype: Element::DOUBLE, extra_rounds: 0, ..Defaults::USUAL },
        ..Benchmark::new(name, timing_rule, stencil)
    };
    vec![
        describe(
            "stencil2d",
            "the exchange of a square's four faces",
            Stencil { dimensions: 2, longest_side: 32 },
        ),
        describe(
            "stencil3d",
            "the exchange of a cube's six faces",
            Stencil { dimensions: 3, longest_side: 16 },
        ),
    ]
}

#[derive(Clone, Copy)]
struct Stencil {
    dimensions: usize,
    /// In cells. Larger faces have more values in each cell, so that the array grows no faster than they do.
    longest_side: usize,
}

/// One rank's array.
struct Block {
    dimensions: usize,
    /// Without the ghosts.
    side: usize,
    /// The values in a cell.
    depth: usize,
}

impl Block {
    /// The longest side at which a face holds exactly this many values.
    fn with_face(Stencil { dimensions, longest_side }: Stencil, values: usize) -> Self {
        let cells = |side: usize| side.pow(dimensions as u32 - 1);
        let side =
            (1..=longest_side).rfind(|&side| values > 0 && values.is_multiple_of(cells(side))).unwrap_or(1);
        Self { dimensions, side, depth: values / cells(side) }
    }

    fn cells(&self) -> usize {
        (self.side + 2).pow(self.dimensions as u32)
    }

    /// The layer at this position along an axis, without its rim.
    fn layer(&self, axis: usize, position: usize) -> Vec<(usize, Range<usize>)> {
        let part = |other| if other == axis { position..position + 1 } else { 1..self.side + 1 };
        (0..self.dimensions)
            .map(|other| (self.side + 2, part(other)))
            .chain([(self.depth, 0..self.depth)])
            .collect()
    }

    /// For a ghost cell of a face: its axis, whether it lies at the upper end, and the cell that it mirrors.
    fn original_of(&self, cell: usize) -> Option<(usize, bool, usize)> {
        let step = |axis: usize| (self.side + 2).pow((self.dimensions - 1 - axis) as u32);
        let position = |axis| cell / step(axis) % (self.side + 2);
        let mut outer = (0..self.dimensions).filter(|&axis| !(1..=self.side).contains(&position(axis)));
        let axis = outer.next().filter(|_| outer.next().is_none())?;
        let (is_upper, across) = (position(axis) > 0, self.side * step(axis));
        Some((axis, is_upper, if is_upper { cell - across } else { cell + across }))
    }
}

/// The rank next to this one along an axis of a periodic grid.
fn neighbor(grid: &[usize], rank: usize, axis: usize, is_upper: bool) -> usize {
    let (step, length): (usize, _) = (grid[axis + 1..].iter().product(), grid[axis]);
    let position = rank / step % length;
    rank - position * step + (position + if is_upper { 1 } else { length - 1 }) % length * step
}

impl Traffic for Stencil {
    fn measure(&self, trial: &Trial) -> Result<Measurement> {
        let (comm, payload) = (trial.context.comm, trial.payload);
        let (block, grid) =
            (Block::with_face(*self, payload.elements()), balanced_dimensions(comm, self.dimensions)?);
        let cell = Payload::new(payload.element(), block.depth, false)?;
        let array = Buffer::placed(payload.place(), cell.room(block.cells()))?;

        // What leaves by one face enters the neighbour's ghosts on its opposite side.
        let ways = Vec::from_iter((0..self.dimensions).flat_map(|axis| [(axis, false), (axis, true)]));
        let layers = |[lower, upper]: [usize; 2]| -> Result<Vec<Payload>> {
            let layer = |&(axis, is_upper): &(usize, bool)| match block.depth {
                0 => Payload::new(payload.element(), 0, false),
                _ => payload.subarray(comm, &block.layer(axis, if is_upper { upper } else { lower })),
            };
            ways.iter().map(layer).collect()
        };
        let (faces, ghosts) = (layers([1, block.side])?, layers([block.side + 1, 0])?);
        let transfers = |direction, layers| {
            let route = |((&(axis, is_upper), layer), tag): ((&(usize, bool), _), i32)| {
                let peer = neighbor(&grid, comm.rank(), axis, is_upper == (direction == Direction::Send));
                Route::new(comm, Message::within(layer, array.clone())?, peer, tag)
            };
            Transfers::window(
                direction,
                ways.iter().zip(layers).zip(TAG..).map(route).collect::<Result<_>>()?,
                false,
            )
        };
        let (mut sends, mut receives) =
            (transfers(Direction::Send, &faces)?, transfers(Direction::Receive, &ghosts)?);

        let mut regions = Regions::new(&cell, Op::Sum, comm.size());
        for index in 0..block.cells() {
            let area = Area::of("array", Side::Receive(comm.rank()), &cell, &array, index)?;
            match block.original_of(index) {
                Some((axis, is_upper, index)) => {
                    regions.receive(
                        area,
                        Source::Message {
                            from: neighbor(&grid, comm.rank(), axis, is_upper),
                            to: None,
                            index,
                        },
                    );
                }
                None => regions.keep(area, Source::Message { from: comm.rank(), to: None, index }),
            }
        }
        regions.guard("array", &array);

        let calls = || {
            let (receives, sends) = (receives.start()?, sends.start()?);
            sends.wait()?;
            receives.wait()
        };
        comm.barrier()?;
        let measurement = trial.measure(
            &mut Watched { regions, calls },
            Protocol::BACK_TO_BACK,
            Metric::Latency { operations: 1 },
        )?;
        [sends, receives].into_iter().try_for_each(Transfers::free)?;
        faces.into_iter().chain(ghosts).try_for_each(Payload::free).map(|()| measurement)
    }

    fn carriers(&self) -> Vec<&'static str> {
        vec!["MPI_Isend", "MPI_Irecv"]
    }

    /// An array is at most so many times as large as its face.
    fn payloads_held(&self, _: &Context, _window: usize) -> usize {
        37
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::for_all;

    #[test]
    fn each_ghost_of_a_face_mirrors_an_inner_cell_and_a_face_holds_the_whole_size() {
        for_all(200, (2..=3usize, 1..70_000usize), |(dimensions, values)| {
            let block =
                Block::with_face(Stencil { dimensions, longest_side: 64 / (dimensions - 1) / 2 }, values);
            assert_eq!(block.layer(0, 1).iter().map(|(_, part)| part.len()).product::<usize>(), values);
            assert!(block.cells() * block.depth <= 37 * values);
            let originals = Vec::from_iter((0..block.cells()).filter_map(|cell| block.original_of(cell)));
            assert_eq!(originals.len() * block.depth, 2 * dimensions * values);
            assert!(originals.iter().all(|&(_, _, original)| block.original_of(original).is_none()));
        });
    }

    #[test]
    fn the_grid_wraps_round_with_its_last_axis_varying_fastest() {
        let around = |rank| {
            [(0, false), (0, true), (1, false), (1, true)].map(|(axis, up)| neighbor(&[3, 4], rank, axis, up))
        };
        assert_eq!([around(0), around(7)], [[8, 4, 3, 1], [3, 11, 6, 4]]);
    }
}
