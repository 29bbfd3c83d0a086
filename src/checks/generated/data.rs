//! How much data a case moves, where it lies in memory, and which numbers it holds.

use super::basic::{Scalar, round_up};
use super::case::Case;
use super::datatype::{self, Datatype};
use super::program::{Arg, CType, Statement, Var};

/// Around the data, so that a write past either end shows.
const MARGIN: i64 = 64;
const MOST_BYTES: i64 = 24 << 20;
/// Libraries take up to some microseconds for each piece of scattered data.
const MOST_SCATTERED_UNITS: i64 = 10_000;

/// Libraries change protocol at such sizes.
pub const THRESHOLDS: [i64; 14] = [
    0,
    16,
    64,
    256,
    1 << 10,
    2 << 10,
    4 << 10,
    8 << 10,
    16 << 10,
    32 << 10,
    64 << 10,
    128 << 10,
    256 << 10,
    1 << 20,
];

/// The numbers of a sequence of scalars.
#[derive(Clone, Debug)]
pub enum Values {
    /// From this place in the noise of `data.c` on.
    Noise(i64),
    Cycle(Vec<i64>),
    /// The same, where only true and false are told apart.
    Truths(Vec<i64>),
}

impl Values {
    /// Differs for each pair of small numbers.
    pub fn noise(rank: usize, number: usize) -> Self {
        Self::Noise((100 * rank + number) as i64 * 10_000_000)
    }

    /// Without the first `scalars`.
    pub fn after(&self, scalars: i64) -> Self {
        let rotated = |cycle: &[i64]| {
            let (head, tail) = cycle.split_at(scalars as usize % cycle.len());
            [tail, head].concat()
        };
        match self {
            Self::Noise(start) => Self::Noise(start + scalars),
            Self::Cycle(cycle) => Self::Cycle(rotated(cycle)),
            Self::Truths(cycle) => Self::Truths(rotated(cycle)),
        }
    }
}

/// The fewest units that make a whole count of each of these types.
pub fn granule(datatypes: &[&Datatype]) -> i64 {
    let multiple = |granule: i64, datatype: &&Datatype| {
        (1..).map(|factor| factor * granule).find(|units| units % datatype.units() == 0).unwrap_or(granule)
    };
    datatypes.iter().fold(1, multiple)
}

/// A number of units that suits all these types: none, a few, or at or just past a threshold.
pub fn draw_amount(case: &mut Case, datatypes: &[&Datatype], thresholds: &[i64]) -> i64 {
    if case.draw.flag("no data", 8) {
        return 0;
    }
    let (granule, bytes) = (granule(datatypes), case.draw.degree("bytes", 70, thresholds));
    let mut units = bytes / datatypes[0].unit_size();
    if datatypes.iter().any(|datatype| datatype.has_gaps()) {
        units = units.min(MOST_SCATTERED_UNITS);
    }
    ((units / granule).max(1) + i64::from(case.draw.flag("one more", 50))) * granule
}

/// So many units, laid out by a datatype from an offset on. They need not fill its last copy.
#[derive(Clone, Debug)]
pub struct Block {
    pub offset: i64,
    pub datatype: Datatype,
    pub units: i64,
}

impl Block {
    pub fn new(datatype: &Datatype, units: i64) -> Self {
        Self { offset: 0, datatype: datatype.clone(), units }
    }

    /// The copies of its type that it touches.
    pub fn count(&self) -> i64 {
        round_up(self.units, self.datatype.units()) / self.datatype.units()
    }

    pub fn scalars(&self) -> i64 {
        self.units * self.datatype.scalars.len() as i64
    }

    pub fn start(&self) -> i64 {
        self.offset + self.datatype.lb
    }

    pub fn end(&self) -> i64 {
        self.start() + self.count() * self.datatype.extent
    }
}

/// A `LAYOUT` of `data.h`.
pub fn layout(datatype: &Datatype, is_truth: bool) -> Arg {
    let mut runs: Vec<(i64, i64, Scalar)> = Vec::new();
    for (offset, scalar) in datatype.entries() {
        match runs.last_mut() {
            Some((start, length, kind)) if *kind == scalar && *start + *length * scalar.size == offset => {
                *length += 1
            }
            _ => runs.push((offset, 1, scalar)),
        }
    }
    let runs =
        runs.into_iter().flat_map(|(offset, length, scalar)| args![offset, length, scalar.kind(is_truth)]);
    Arg::Table("LAYOUT", [datatype.extent.into()].into_iter().chain(runs).collect())
}

/// Memory of some ranks. Offsets of blocks count from its origin.
#[derive(Clone)]
pub struct Memory {
    pub ranks: Vec<usize>,
    pub pointer: Var,
    pub origin: i64,
    pub bytes: i64,
}

impl Memory {
    /// Room for these blocks, which is yet to be allocated. `None` if they need too much.
    pub fn plan(name: &str, ranks: &[usize], blocks: &[Block]) -> Option<Self> {
        let origin = MARGIN + round_up(blocks.iter().map(|block| -block.start()).fold(0, i64::max), MARGIN);
        let bytes = origin + round_up(blocks.iter().map(Block::end).fold(0, i64::max), MARGIN) + MARGIN;
        (bytes <= MOST_BYTES).then(|| Self {
            ranks: ranks.into(),
            pointer: CType::Pointer.var(name),
            origin,
            bytes,
        })
    }

    pub fn new(case: &mut Case, name: &str, ranks: &[usize], blocks: &[Block]) -> Option<Self> {
        Self::plan(name, ranks, blocks).inspect(|memory| memory.allocate(case))
    }

    /// Room for one block, with the [arguments](Self::arguments) that describe it.
    pub fn for_block(
        case: &mut Case,
        name: &str,
        ranks: &[usize],
        block: &Block,
    ) -> Option<(Self, Vec<Arg>)> {
        let memory = Self::new(case, name, ranks, std::slice::from_ref(block))?;
        let arguments = memory.arguments(case, block);
        Some((memory, arguments))
    }

    /// Without margins.
    pub fn of_length(case: &mut Case, name: &str, ranks: &[usize], bytes: i64) -> Option<Self> {
        let memory = Self { ranks: ranks.into(), pointer: CType::Pointer.var(name), origin: 0, bytes };
        (bytes <= MOST_BYTES).then_some(memory).inspect(|memory| memory.allocate(case))
    }

    /// That of one of its ranks.
    pub fn of(&self, rank: usize) -> Self {
        Self { ranks: vec![rank], ..self.clone() }
    }

    fn allocate(&self, case: &mut Case) {
        case.on(&self.ranks, Statement::Allocate(self.pointer.clone(), self.bytes));
    }

    pub fn at(&self, offset: i64) -> Arg {
        Arg::from(self.pointer.clone()) + (self.origin + offset)
    }

    fn walk(&self, case: &mut Case, verb: &str, block: &Block, values: &Values) {
        let (source, numbers) = match values {
            Values::Noise(start) => ("noise", Arg::from(*start)),
            Values::Cycle(cycle) | Values::Truths(cycle) => ("cycle", Arg::Table("CYCLE", args![cycle])),
        };
        let layout = layout(&block.datatype, matches!(values, Values::Truths(_)));
        if block.units > 0 {
            case.on(
                &self.ranks,
                c!([format!("{verb}_{source}")](self.at(block.offset), block.scalars(), layout, numbers)),
            );
        }
    }

    pub fn fill(&self, case: &mut Case, block: &Block, values: &Values) {
        self.walk(case, "fill", block, values);
    }

    /// Leaves the block untouched again.
    pub fn expect(&self, case: &mut Case, block: &Block, values: &Values) {
        self.walk(case, "expect", block, values);
    }

    pub fn expect_untouched(&self, case: &mut Case) {
        case.on(&self.ranks, c!(expect_untouched(self.pointer, self.bytes)));
    }

    /// That the block holds these values, and that nothing else was written.
    pub fn expect_only(&self, case: &mut Case, block: &Block, values: &Values) {
        self.expect(case, block, values);
        self.expect_untouched(case);
    }

    pub fn clear(&self, case: &mut Case) {
        case.on(&self.ranks, c!(clear(self.pointer, self.bytes)));
    }

    /// A buffer, a count and a datatype.
    pub fn plainly(&self, block: &Block) -> Vec<Arg> {
        args![self.at(block.offset), block.count(), block.datatype.handle]
    }

    /// The same, or a count of one of a type that holds the whole block, and may hold its address too.
    pub fn arguments(&self, case: &mut Case, block: &Block) -> Vec<Arg> {
        let (name, inner) = (&self.pointer.name, &block.datatype.handle);
        let label = format!("whole {name}");
        match case.draw.name(&format!("{name} passed"), 25, &["plainly", "as one item", "by MPI_BOTTOM"]) {
            "plainly" => self.plainly(block),
            "as one item" => {
                let whole =
                    datatype::derive(case, &label, "MPI_Type_contiguous", &args![block.count(), inner]);
                args![self.at(block.offset), 1, whole]
            }
            _ => {
                let address = CType::Aint.var(&format!("{name} address"));
                case.on(&self.ranks, c!(MPI_Get_address(self.at(block.offset), address.address())));
                let arguments =
                    args![1, CType::Int.array([block.count()]), CType::Aint.array([address]), inner];
                args!["MPI_BOTTOM", 1, datatype::derive(case, &label, "MPI_Type_create_hindexed", &arguments)]
            }
        }
    }
}
