//! The pool of datatypes, each with its type map as the standard defines it.
//!
//! All datatypes of a case are made of one *unit*, a short sequence of predefined types. So any two of them have
//! the same signature at the right counts, however differently they lie in memory.

use super::basic::{BASICS, Basic, Group, Scalar, round_up};
use super::case::Case;
use super::program::{Arg, CType, Var};

pub type Unit = Vec<&'static Basic>;

/// The basic elements in a unit, as a status counts them. `None` with a pair, which libraries count as one or two.
pub fn elements(unit: &Unit) -> Option<i64> {
    unit.iter().all(|basic| basic.group != Group::Pair).then_some(unit.len() as i64)
}

/// No two of its entries overlap, and all lie between its bounds. So the same holds for any count of it.
#[derive(Clone, Debug)]
pub struct Datatype {
    pub handle: Arg,
    /// Those of one unit, with their offsets.
    pub scalars: Vec<(i64, Scalar)>,
    /// The displacement of each unit, in the order of the type map.
    pub places: Vec<i64>,
    pub lb: i64,
    pub extent: i64,
    /// Displacements in bytes are multiples of this, so that no padding is left to the library.
    grain: i64,
}

impl Datatype {
    pub fn predefined(basic: &Basic) -> Self {
        let (scalars, extent) = (basic.scalars(), basic.extent());
        Self { handle: basic.name.into(), scalars, places: vec![0], lb: 0, extent, grain: basic.alignment() }
    }

    pub fn units(&self) -> i64 {
        self.places.len() as i64
    }

    pub fn unit_size(&self) -> i64 {
        self.scalars.iter().map(|(_, scalar)| scalar.size).sum()
    }

    pub fn has_gaps(&self) -> bool {
        self.extent != self.units() * self.unit_size() || !self.places.is_sorted()
    }

    pub fn entries(&self) -> impl Iterator<Item = (i64, Scalar)> {
        let of_unit = |place| self.scalars.iter().map(move |&(offset, scalar)| (place + offset, scalar));
        self.places.iter().flat_map(of_unit)
    }

    /// Copies of it at these displacements, with the bounds that follow from them.
    fn copies(&self, displacements: &[i64]) -> Self {
        let [first, last] =
            [displacements.iter().min(), displacements.iter().max()].map(|it| *it.unwrap_or(&0));
        let places = displacements.iter().flat_map(|at| self.places.iter().map(move |place| at + place));
        Self {
            places: places.collect(),
            lb: first + self.lb,
            extent: last - first + self.extent,
            ..self.clone()
        }
    }

    /// Blocks of so many consecutive copies, at displacements in bytes.
    fn blocks(&self, blocks: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let copies = |(length, start)| (0..length).map(move |index| start + index * self.extent);
        self.copies(&Vec::from_iter(blocks.into_iter().flat_map(copies)))
    }
}

pub const CONSTRUCTORS: [&str; 12] = [
    "MPI_Type_contiguous",
    "MPI_Type_vector",
    "MPI_Type_create_resized",
    "MPI_Type_dup",
    "MPI_Type_create_hvector",
    "MPI_Type_indexed",
    "MPI_Type_create_hindexed",
    "MPI_Type_create_indexed_block",
    "MPI_Type_create_hindexed_block",
    "MPI_Type_create_struct",
    "MPI_Type_create_subarray",
    "MPI_Type_create_darray",
];

/// One predefined type among those that `fits`.
pub fn draw_basic(case: &mut Case, fits: impl Fn(&Basic) -> bool) -> &'static Basic {
    let basics = Vec::from_iter(BASICS.iter().filter(|basic| fits(basic)));
    basics[case.draw.place("element", 75, &basics, |basic| basic.name)]
}

pub fn draw_unit(case: &mut Case) -> Unit {
    let first = draw_basic(case, |_| true);
    match case.draw.flag("mixed elements", 20) {
        true => vec![first, case.draw.pick("second element", 90, &BASICS, |basic| basic.name)],
        false => vec![first],
    }
}

/// A committed datatype of this unit. `label` names it among the case's choices and in C.
pub fn draw(case: &mut Case, label: &str, unit: &Unit) -> Datatype {
    Maker { case, unit, is_filetype: false }.committed(label)
}

/// The same with displacements that rise from zero in whole units, as in a file's view.
pub fn draw_filetype(case: &mut Case, label: &str, unit: &Unit) -> Datatype {
    Maker { case, unit, is_filetype: true }.committed(label)
}

/// Has all ranks make a committed type by one call.
pub fn derive(case: &mut Case, label: &str, constructor: &str, arguments: &[Arg]) -> Var {
    let handle = CType::Datatype.var(label);
    case.on_all(c!([constructor](arguments, handle.address())));
    commit(case, &handle);
    handle
}

fn commit(case: &mut Case, handle: &Var) {
    case.on_all(c!(MPI_Type_commit(handle.address())));
    case.once_started(c!(MPI_Type_free(handle.address())));
}

struct Maker<'c, 'a> {
    case: &'c mut Case<'a>,
    unit: &'c Unit,
    is_filetype: bool,
}

impl Maker<'_, '_> {
    fn committed(mut self, label: &str) -> Datatype {
        let datatype = self.nest(label, &[50, 40, 15]);
        if let Arg::Value(handle) = &datatype.handle {
            commit(self.case, handle);
        }
        datatype
    }

    /// `chances` has that of a constructor, in percent, for each level from here inwards.
    fn nest(&mut self, label: &str, chances: &[u64]) -> Datatype {
        let Some((&chance, further_in)) = chances.split_first() else { return self.unit_type(label) };
        let constructor = self.case.draw.name(label, chance, &[&["predefined"], &CONSTRUCTORS[..]].concat());
        if constructor == "predefined" {
            return self.unit_type(label);
        }
        let inner = self.nest(&format!("{label}'s inner"), further_in);
        // The lower bound of an array is zero. What that does to an inner one is disputed.
        if inner.units() > 12 || (constructor.ends_with("array") && inner.lb != 0) {
            return inner;
        }
        let name = self.case.sized(constructor);
        let is_large = name != constructor;
        let (arguments, model) = match constructor {
            "MPI_Type_dup" => (args![inner.handle], inner.clone()),
            "MPI_Type_create_resized" => self.resized(label, &inner),
            "MPI_Type_create_struct" => return self.structure(label, &name, inner),
            "MPI_Type_create_subarray" => self.subarray(label, &inner, is_large),
            "MPI_Type_create_darray" => self.darray(label, &inner, is_large),
            _ => self.blocks(label, constructor, &inner, is_large),
        };
        self.make(label, &name, &arguments, model, &[&inner])
    }

    /// A new type keeps those that it is made of, so they are freed at once.
    fn make(
        &mut self,
        label: &str,
        name: &str,
        arguments: &[Arg],
        model: Datatype,
        parts: &[&Datatype],
    ) -> Datatype {
        let handle = CType::Datatype.var(label);
        self.case.on_all(c!([name](arguments, handle.address())));
        for part in parts {
            if let Arg::Value(part) = &part.handle {
                self.case.on_all(c!(MPI_Type_free(part.address())));
            }
        }
        Datatype { handle: handle.into(), ..model }
    }

    /// A struct is always resized, since its padding is the library's choice.
    fn resized_struct(
        &mut self,
        label: &str,
        name: &str,
        members: &[(i64, i64, &Datatype)],
        model: Datatype,
    ) -> Datatype {
        let [lengths, bytes] = array_types(name.ends_with("_c"));
        let arguments = args![
            members.len(),
            lengths.array(members.iter().map(|member| member.0)),
            bytes.array(members.iter().map(|member| member.1)),
            CType::Datatype.array(members.iter().map(|member| member.2.handle.clone())),
        ];
        let parts = Vec::from_iter(members.iter().map(|member| member.2));
        let loose = self.make(&format!("{label} members"), name, &arguments, model.clone(), &parts);
        self.make(
            label,
            "MPI_Type_create_resized",
            &args![loose.handle, model.lb, model.extent],
            model,
            &[&loose],
        )
    }

    fn unit_type(&mut self, label: &str) -> Datatype {
        let mut parts = Vec::from_iter(self.unit.iter().map(|basic| Datatype::predefined(basic)));
        let [first, second] = &parts[..] else { return parts.swap_remove(0) };
        let grain = first.grain.max(second.grain);
        let offsets = match self.case.draw.flag(&format!("{label} swaps its elements"), 40) {
            true => [round_up(second.extent, first.grain), 0],
            false => [0, round_up(first.extent, second.grain)],
        };
        let moved =
            |(part, by): (&Datatype, i64)| Vec::from_iter(part.entries().map(|(at, it)| (at + by, it)));
        let scalars = parts.iter().zip(offsets).flat_map(moved).collect();
        let extent = round_up((offsets[0] + first.extent).max(offsets[1] + second.extent), grain);
        let model = Datatype { scalars, extent, grain, ..first.clone() };
        self.resized_struct(
            label,
            "MPI_Type_create_struct",
            &[(1, offsets[0], first), (1, offsets[1], second)],
            model,
        )
    }

    fn grain(&self, inner: &Datatype) -> i64 {
        if self.is_filetype { self.unit[0].extent() } else { inner.grain }
    }

    fn goes_backwards(&mut self, label: &str) -> bool {
        !self.is_filetype && self.case.draw.flag(&format!("{label} goes backwards"), 30)
    }

    fn resized(&mut self, label: &str, inner: &Datatype) -> (Vec<Arg>, Datatype) {
        let before = if self.goes_backwards(label) { 2 * inner.grain } else { 0 };
        let (lb, extent) = (inner.lb - before, inner.extent + before + self.grain(inner));
        (args![inner.handle, lb, extent], Datatype { lb, extent, ..inner.clone() })
    }

    /// The constructors that lay out blocks of one type.
    fn blocks(
        &mut self,
        label: &str,
        constructor: &str,
        inner: &Datatype,
        is_large: bool,
    ) -> (Vec<Arg>, Datatype) {
        let count = self.case.draw.degree(&format!("{label}'s blocks"), 60, &[2, 3, 1, 4]);
        if constructor == "MPI_Type_contiguous" {
            return (args![count, inner.handle], inner.blocks([(count, 0)]));
        }
        let length = self.case.draw.degree(&format!("{label}'s block length"), 60, &[1, 2, 3]);
        let gap = i64::from(!self.case.draw.flag(&format!("{label} without gaps"), 25));
        let direction = if self.goes_backwards(label) { -1 } else { 1 };
        let is_in_bytes = constructor.contains("_h");
        let (stride, scale) = match is_in_bytes {
            true => (direction * (length * inner.extent + gap * self.grain(inner)), 1),
            false => (direction * (length + gap), inner.extent),
        };
        if constructor.ends_with("vector") {
            let model = inner.blocks((0..count).map(|block| (length, block * stride * scale)));
            return (args![count, length, stride, inner.handle], model);
        }

        let first = i64::from(self.case.draw.flag(&format!("{label} starts late"), 30));
        let starts = Vec::from_iter((first..first + count).map(|block| block * stride));
        let [counts, bytes] = array_types(is_large);
        let mut lengths = vec![length; count as usize];
        let lengths_argument = if constructor.ends_with("block") {
            length.into()
        } else {
            lengths[count as usize - 1] = 1;
            if count > 1 && self.case.draw.flag(&format!("{label} has an empty block"), 30) {
                lengths[0] = 0;
            }
            counts.array(lengths.clone())
        };
        let model = inner.blocks(lengths.into_iter().zip(starts.iter().map(|start| start * scale)));
        (
            args![
                count,
                lengths_argument,
                (if is_in_bytes { bytes } else { counts }).array(starts),
                inner.handle
            ],
            model,
        )
    }

    /// The inner type, and after a gap two bare units.
    fn structure(&mut self, label: &str, name: &str, inner: Datatype) -> Datatype {
        let unit = Datatype::predefined(self.unit[0]);
        let (other, length) = if self.unit.len() == 1 { (unit, 2) } else { (unit, 0) };
        let gap = self.grain(&inner);
        let start = match self.goes_backwards(label) {
            true => inner.lb - gap - length * other.extent,
            false => inner.lb + inner.extent + gap,
        };
        let mut model = inner.clone();
        model.places.extend((0..length).map(|index| start + index * other.extent));
        model.lb = inner.lb.min(start);
        model.extent = (inner.lb + inner.extent).max(start + length * other.extent) - model.lb;
        self.resized_struct(label, name, &[(1, 0, &inner), (length, start, &other)], model)
    }

    /// The cells of a grid that `holds`, in the order of its storage.
    fn array(
        &mut self,
        label: &str,
        inner: &Datatype,
        [rows, columns]: [i64; 2],
        holds: impl Fn([i64; 2]) -> bool,
    ) -> (&'static str, Datatype) {
        let order =
            self.case.draw.name(&format!("{label}'s order"), 40, &["MPI_ORDER_C", "MPI_ORDER_FORTRAN"]);
        let cell = |at: i64| {
            if order == "MPI_ORDER_C" { [at / columns, at % columns] } else { [at % rows, at / rows] }
        };
        let held = (0..rows * columns).filter(|&at| holds(cell(at))).map(|at| at * inner.extent);
        (
            order,
            Datatype { lb: 0, extent: rows * columns * inner.extent, ..inner.copies(&Vec::from_iter(held)) },
        )
    }

    fn subarray(&mut self, label: &str, inner: &Datatype, is_large: bool) -> (Vec<Arg>, Datatype) {
        let sizes = [3, 4];
        let subsizes = [2, self.case.draw.degree(&format!("{label}'s block length"), 60, &[1, 2, 4])];
        let is_late = self.case.draw.flag(&format!("{label} starts late"), 60);
        let starts = [0, 1].map(|axis| if is_late { sizes[axis] - subsizes[axis] } else { 0 });
        let holds =
            |cell: [i64; 2]| (0..2).all(|axis| (0..subsizes[axis]).contains(&(cell[axis] - starts[axis])));
        let (order, model) = self.array(label, inner, sizes, holds);
        let shape = [sizes, subsizes, starts].map(|list| array_types(is_large)[0].array(list));
        (args![2, shape, order, inner.handle], model)
    }

    /// One process's share of a grid that four divide.
    fn darray(&mut self, label: &str, inner: &Datatype, is_large: bool) -> (Vec<Arg>, Datatype) {
        let sizes = [3, 5];
        let process = self.case.draw.index(&format!("{label}'s process"), 4) as i64;
        // A cycle of zero stands for one block for each process.
        let cycles = ["rows", "columns"]
            .map(|axis| self.case.draw.degree(&format!("{label}'s cycle of {axis}"), 60, &[0, 1, 2]));
        let owner = |axis: usize, at: i64| {
            at / (if cycles[axis] == 0 { (sizes[axis] + 1) / 2 } else { cycles[axis] }) % 2
        };
        let (order, model) =
            self.array(label, inner, sizes, |[row, column]| 2 * owner(0, row) + owner(1, column) == process);
        let kinds =
            cycles.map(|cycle| if cycle == 0 { "MPI_DISTRIBUTE_BLOCK" } else { "MPI_DISTRIBUTE_CYCLIC" });
        let lengths =
            cycles.map(|cycle| if cycle == 0 { "MPI_DISTRIBUTE_DFLT_DARG".into() } else { Arg::from(cycle) });
        let (int, sizes) = (CType::Int, array_types(is_large)[0].array(sizes));
        (
            args![
                4,
                process,
                2,
                sizes,
                int.array(kinds),
                int.array(lengths),
                int.array([2, 2]),
                order,
                inner.handle
            ],
            model,
        )
    }
}

/// The types of a constructor's counts and of its displacements in bytes.
fn array_types(is_large: bool) -> [CType; 2] {
    if is_large { [CType::Count; 2] } else { [CType::Int, CType::Aint] }
}
