//! The neighbours of a rank: on a periodic grid, or in a graph from a file that rank 0 reads.

use std::path::Path;

use super::pair_file::{self, Pair};
use super::settings::{Topology, limits};
use crate::error::{Error, JobResult, Result};
use crate::mpi::{self, Comm, Neighbors};

/// The communicator of a neighbourhood collective.
pub struct Graph<'a> {
    pub comm: Comm<'a>,
    /// Empty for a graph from a file.
    pub sides: Vec<usize>,
    /// What making it took, averaged over the ranks.
    pub seconds: f64,
    pub highest_degree: usize,
}

impl<'a> Graph<'a> {
    /// Collective.
    pub fn new(world: &'a Comm, topology: &Topology) -> JobResult<Self> {
        let (sides, neighbors) = match *topology {
            Topology::Graph(ref path) => {
                let all = world.on_first(|| in_graph(path, world.size()))?;
                (Vec::new(), Ok(world.scatter(&all)?))
            }
            Topology::Grid { dimensions, radius } => {
                let sides = mpi::balanced_dimensions(world, dimensions)?;
                let neighbors = on_grid(&sides, radius, world.rank());
                (sides, neighbors)
            }
        };
        let neighbors = world.agree(neighbors)?;
        let degree = neighbors.sources.len().max(neighbors.destinations.len());

        let start = world.now();
        let comm = world.graph(neighbors)?;
        let mut seconds = [(world.now() - start) / world.size() as f64];
        world.sum(&mut seconds)?;
        Ok(Self {
            comm,
            sides,
            seconds: seconds[0],
            highest_degree: world.max(degree.max(1) as f64)? as usize,
        })
    }
}

/// Finds what can be found without a job: a bad file and, given the number of ranks, too few of them.
pub fn check(topology: &Topology, ranks: Option<usize>) -> Result<()> {
    match (topology, ranks) {
        (Topology::Graph(path), None) => edges(path, None).map(drop),
        (Topology::Graph(path), Some(ranks)) => in_graph(path, ranks).map(drop),
        (&Topology::Grid { dimensions, radius }, Some(ranks)) if (dimensions, radius) != (1, 1) => {
            let needed = (2 * radius + 1).saturating_pow(dimensions as u32);
            if ranks < needed {
                return Err(Error::usage(format!(
                    "-N cart:{dimensions}:{radius} needs at least {needed} ranks, but this job has {ranks}"
                )));
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Every offset within `radius` in each dimension but zero, the last dimension varying fastest.
fn on_grid(sides: &[usize], radius: usize, rank: usize) -> Result<Neighbors> {
    // On a ring of two, the left and the right neighbour are one rank.
    if sides == [2] && radius == 1 {
        return Ok(Neighbors { sources: vec![1 - rank], destinations: vec![1 - rank] });
    }
    let reach = 2 * radius + 1;
    if sides.iter().any(|&side| side < reach) {
        let grid = sides.iter().map(usize::to_string).collect::<Vec<_>>().join("x");
        return Err(Error::usage(format!(
            "a radius of {radius} needs {reach} ranks in each dimension, but the grid is {grid}; \
             start more ranks or change -N"
        )));
    }
    let mut cells = vec![0];
    let mut stride: usize = sides.iter().product();
    for &side in sides {
        stride /= side;
        let lowest = rank / stride % side + side - radius;
        let widen = |cell: usize| (lowest..lowest + reach).map(move |at| cell + at % side * stride);
        cells = cells.into_iter().flat_map(widen).collect();
    }
    cells.retain(|&cell| cell != rank);
    within_limit(Neighbors { sources: cells.clone(), destinations: cells })
}

/// Each edge of a file as its source and destination.
fn edges(path: &Path, ranks: Option<usize>) -> Result<Vec<[usize; 2]>> {
    let edge = |Pair { line, values }: Pair| {
        let highest = values[0].max(values[1]);
        match ranks.filter(|&ranks| highest >= ranks) {
            Some(ranks) => {
                let why = format!("there is no rank {highest}: this job has ranks 0 to {}", ranks - 1);
                Err(pair_file::error_at(path, line, why))
            }
            None => Ok(values),
        }
    };
    pair_file::read(path, ["SOURCE", "DEST"])?.into_iter().map(edge).collect()
}

/// The neighbours of each rank.
fn in_graph(path: &Path, ranks: usize) -> Result<Vec<Neighbors>> {
    let mut all = vec![Neighbors::default(); ranks];
    for [source, destination] in edges(path, Some(ranks))? {
        all[source].destinations.push(destination);
        all[destination].sources.push(source);
    }
    all.into_iter().map(within_limit).collect()
}

fn within_limit(neighbors: Neighbors) -> Result<Neighbors> {
    if neighbors.sources.len().max(neighbors.destinations.len()) > limits::NEIGHBORS {
        return Err(Error::usage(format!(
            "a rank may have at most {} neighbours; change -N",
            limits::NEIGHBORS
        )));
    }
    Ok(neighbors)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::any;
    use proptest::sample::Index;

    use super::*;
    use crate::random::for_all;

    #[test]
    fn a_corner_of_a_grid_reaches_round_its_edges_and_diagonals() {
        assert_eq!(on_grid(&[4, 3], 1, 0).unwrap().sources, [11, 9, 10, 2, 1, 5, 3, 4]);
        assert!(on_grid(&[3, 2], 1, 0).is_err());
    }

    #[test]
    fn grid_neighbors_are_mutual_and_complete() {
        for_all(
            200,
            (1..=2usize, vec(0..3usize, 1..=3), any::<[Index; 2]>()),
            |(radius, spare, [rank, other])| {
                let sides: Vec<usize> = spare.iter().map(|spare| 2 * radius + 1 + spare).collect();
                let rank = rank.index(sides.iter().product());
                let neighbors = on_grid(&sides, radius, rank).unwrap().destinations;
                assert_eq!(neighbors.len(), (2 * radius + 1).pow(sides.len() as u32) - 1);
                assert!(on_grid(&sides, radius, *other.get(&neighbors)).unwrap().sources.contains(&rank));
            },
        );
    }
}
