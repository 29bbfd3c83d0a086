//! Grids and graphs, and which block of a neighbourhood collective then goes where.

use super::case::Case;
use super::program::{Arg, CType, Var, expect};
use crate::random::key;

/// One rank's neighbours, as ranks of its communicator. `None` is past the edge of a grid.
#[derive(Clone, Default)]
pub struct Neighbors {
    /// Each with the place of this rank among that one's destinations.
    pub sources: Vec<Option<(usize, usize)>>,
    pub destinations: Vec<Option<usize>>,
}

/// Where a communicator with a topology is to be made.
pub struct Site<'a> {
    pub label: &'a str,
    pub parent: &'a Arg,
    pub members: &'a [usize],
    pub handle: &'a Var,
}

/// The new communicator's members, and their neighbours if the standard fixes their order.
type Made = (Vec<usize>, Option<Vec<Neighbors>>);

impl Site<'_> {
    pub fn make(&self, case: &mut Case, procedure: &str) -> Made {
        match procedure {
            "MPI_Cart_create" => self.grid(case, self.handle).0,
            "MPI_Cart_sub" => self.row_of_grid(case),
            _ => self.graph(case, procedure),
        }
    }

    /// With the length of its last axis, and whether that is periodic.
    fn grid(&self, case: &mut Case, handle: &Var) -> (Made, usize, bool) {
        let size = self.members.len();
        let shapes = ["a line", "a line of two", "two rows", "one row"];
        let sides = match case.draw.name(&format!("{} is", self.label), 65, &shapes) {
            "a line of two" => vec![size.min(2)],
            "two rows" if size > 1 => vec![2, size / 2],
            "one row" => vec![1, size],
            _ => vec![size],
        };
        let is_periodic = case.draw.flag(&format!("{} is periodic", self.label), 50);
        let [lengths, periods] =
            [CType::Int.array(sides.clone()), CType::Int.array(vec![is_periodic; sides.len()])];
        case.on(
            self.members,
            c!(MPI_Cart_create(self.parent, sides.len(), lengths, periods, false, handle.address())),
        );
        let (inside, outside) = self.members.split_at(sides.iter().product());
        case.on(outside, expect(handle.clone(), "MPI_COMM_NULL"));
        ((inside.into(), Some(grid_neighbors(&sides, is_periodic))), sides[sides.len() - 1], is_periodic)
    }

    fn row_of_grid(&self, case: &mut Case) -> Made {
        let grid = CType::Comm.var("grid");
        let ((members, neighbors), length, is_periodic) = self.grid(case, &grid);
        let axes = neighbors.map_or(1, |neighbors| neighbors[0].sources.len() / 2);
        let remaining = CType::Int.array((1..=axes).map(|axis| axis == axes));
        case.on(&members, c!(MPI_Cart_sub(grid, remaining, self.handle.address())));
        case.on(&members, c!(MPI_Comm_free(grid.address())));
        case.on(&members[length..], c!(MPI_Comm_free(self.handle.address())));
        (members[..length].into(), Some(grid_neighbors(&[length], is_periodic)))
    }

    fn graph(&self, case: &mut Case, procedure: &str) -> Made {
        let (size, int) = (self.members.len(), CType::Int);
        let shape =
            case.draw.name(&format!("{}'s edges", self.label), 75, &["a ring", "a star", "sparse", "all"]);
        let is_edge = |from: usize, to: usize| match shape {
            "a ring" => to == (from + 1) % size,
            "a star" => from == 0 && to != 0,
            "sparse" => key(&[from as u64, to as u64]).is_multiple_of(3),
            _ => true,
        };
        // Neighbourhood collectives need a general graph to be symmetric.
        let is_edge = |from, to| is_edge(from, to) || (procedure == "MPI_Graph_create" && is_edge(to, from));
        let mut order = Vec::from_iter(0..size);
        if case.draw.flag(&format!("{} reversed", self.label), 30) {
            order.reverse();
        }
        let among =
            |holds: &dyn Fn(usize) -> bool| Vec::from_iter(order.iter().copied().filter(|&it| holds(it)));
        let destinations = Vec::from_iter((0..size).map(|from| among(&|to| is_edge(from, to))));
        let sources = Vec::from_iter((0..size).map(|to| among(&|from| is_edge(from, to))));

        let is_weighted =
            procedure != "MPI_Graph_create" && case.draw.flag(&format!("{} weighted", self.label), 40);
        let listed = |ranks: &[usize]| {
            let weights = if is_weighted { int.array(vec![1; ranks.len()]) } else { "MPI_UNWEIGHTED".into() };
            [int.array(ranks.to_vec()), weights]
        };
        for (rank, &member) in self.members.iter().enumerate() {
            let (into, out) = (&sources[rank], &destinations[rank]);
            let arguments = match procedure {
                "MPI_Graph_create" => {
                    let ends = (1..=size).map(|ranks| destinations[..ranks].concat().len());
                    args![size, int.array(ends), int.array(destinations.concat())]
                }
                "MPI_Dist_graph_create" => {
                    args![1, int.array([rank]), int.array([out.len()]), listed(out), "MPI_INFO_NULL"]
                }
                _ => args![into.len(), listed(into), out.len(), listed(out), "MPI_INFO_NULL"],
            };
            case.on(&[member], c!([procedure](self.parent, arguments, false, self.handle.address())));
        }

        let neighbors = |rank: usize| Neighbors {
            sources: Vec::from_iter(sources[rank].iter().map(|&from| {
                destinations[from].iter().position(|&to| to == rank).map(|block| (from, block))
            })),
            destinations: destinations[rank].iter().copied().map(Some).collect(),
        };
        (
            self.members.into(),
            (procedure != "MPI_Dist_graph_create").then(|| (0..size).map(neighbors).collect()),
        )
    }
}

/// For each axis, the neighbour below and the one above. What goes down arrives from above.
fn grid_neighbors(sides: &[usize], is_periodic: bool) -> Vec<Neighbors> {
    let of_rank = |rank: usize| {
        let mut destinations = Vec::new();
        for (axis, &side) in sides.iter().enumerate() {
            let stride: usize = sides[axis + 1..].iter().product();
            let at = rank / stride % side;
            for (other, is_inside) in [(at + side - 1, at > 0), (at + 1, at + 1 < side)] {
                destinations
                    .push((is_inside || is_periodic).then(|| rank - at * stride + other % side * stride));
            }
        }
        let sources = destinations.iter().enumerate().map(|(block, peer)| peer.map(|peer| (peer, block ^ 1)));
        Neighbors { sources: sources.collect(), destinations }
    };
    (0..sides.iter().product()).map(of_rank).collect()
}
