//! The predefined datatypes of C, and the scalars that each is made of.

use std::ffi::c_int;
use std::sync::LazyLock;

use super::program::Arg;
use crate::mpi::{Class, Element, Op, ffi};

/// One integer or one real number in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalar {
    /// As `data.h` names it.
    pub kind: &'static str,
    pub size: i64,
}

impl Scalar {
    pub const BYTE: Self = Self { kind: "INT8", size: 1 };

    fn of(element: &Element) -> Self {
        let kind = match (element.class, element.part_size()) {
            (Class::Logical, _) => "BOOL",
            (Class::Real | Class::Complex, 4) => "FLOAT",
            (Class::Real | Class::Complex, 8) => "DOUBLE",
            (Class::Real | Class::Complex, _) => "LONG_DOUBLE",
            (_, 1) => "INT8",
            (_, 2) => "INT16",
            (_, 4) => "INT32",
            _ => "INT64",
        };
        Self { kind, size: element.part_size() as i64 }
    }

    pub fn is_real(self) -> bool {
        matches!(self.kind, "FLOAT" | "DOUBLE" | "LONG_DOUBLE")
    }

    /// Its kind for `data.h`. The result of a logical operation may be any true value.
    pub fn kind(self, is_truth: bool) -> Arg {
        if is_truth { Arg::from("TRUTH_OF") + self.kind } else { self.kind.into() }
    }
}

/// The groups of section 6.9.2, where [`Element`] does not tell them apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    OfElement,
    Byte,
    MultiLanguage,
    /// A value and an int, for `MPI_MINLOC` and `MPI_MAXLOC`.
    Pair,
    WideCharacter,
}

#[derive(Debug, PartialEq)]
pub struct Basic {
    pub name: &'static str,
    /// What it holds in this machine's memory. For a pair, its value.
    pub element: &'static Element,
    pub group: Group,
}

/// `MPI_INT` first, and the others in the order in which a reader would rather meet them in a reproducer.
pub static BASICS: LazyLock<Vec<Basic>> = LazyLock::new(|| {
    let signed = |size| if size == 4 { Element::INT32_T } else { Element::INT64_T };
    let first = [Element::INT, Element::DOUBLE, Element::CHAR, Element::LONG, Element::UNSIGNED];
    let elements = first.iter().chain(Element::ALL.iter().filter(|element| !first.contains(element)));
    let others = [
        ("MPI_BYTE", Element::UINT8_T, Group::Byte),
        ("MPI_WCHAR", signed(size_of::<libc::wchar_t>()), Group::WideCharacter),
        ("MPI_AINT", signed(size_of::<ffi::MPI_Aint>()), Group::MultiLanguage),
        ("MPI_OFFSET", signed(size_of::<ffi::MPI_Offset>()), Group::MultiLanguage),
        ("MPI_COUNT", signed(size_of::<ffi::MPI_Count>()), Group::MultiLanguage),
        ("MPI_2INT", Element::INT, Group::Pair),
        ("MPI_FLOAT_INT", Element::FLOAT, Group::Pair),
        ("MPI_DOUBLE_INT", Element::DOUBLE, Group::Pair),
        ("MPI_LONG_INT", Element::LONG, Group::Pair),
        ("MPI_SHORT_INT", Element::SHORT, Group::Pair),
        ("MPI_LONG_DOUBLE_INT", Element::LONG_DOUBLE, Group::Pair),
    ];
    let rows = elements.map(|&element| (element.name, element, Group::OfElement)).chain(others);
    rows.map(|(name, element, group)| Basic { name, element, group }).collect()
});

pub const BYTES: Basic = Basic { name: "MPI_BYTE", element: Element::UINT8_T, group: Group::Byte };

pub fn round_up(bytes: i64, multiple: i64) -> i64 {
    bytes + (-bytes).rem_euclid(multiple)
}

impl Basic {
    /// With their offsets.
    pub fn scalars(&self) -> Vec<(i64, Scalar)> {
        let first = Scalar::of(self.element);
        match (self.group, self.element.class) {
            (Group::Pair, _) => {
                vec![(0, first), (round_up(first.size, size_of::<c_int>() as i64), Scalar::of(Element::INT))]
            }
            (_, Class::Complex) => vec![(0, first), (first.size, first)],
            _ => vec![(0, first)],
        }
    }

    pub fn size(&self) -> i64 {
        self.scalars().iter().map(|(_, scalar)| scalar.size).sum()
    }

    /// Never less than C's.
    pub fn alignment(&self) -> i64 {
        self.scalars()
            .iter()
            .map(|(_, scalar)| (scalar.size as u64).next_power_of_two() as i64)
            .max()
            .unwrap_or(1)
    }

    pub fn extent(&self) -> i64 {
        if self.group == Group::Pair { round_up(self.size(), self.alignment()) } else { self.size() }
    }

    /// Whether the standard defines a predefined operation on it.
    pub fn allows(&self, op: Op) -> bool {
        match (self.group, op) {
            (_, Op::Replace | Op::NoOp) => true,
            (Group::Byte, _) => matches!(op, Op::Band | Op::Bor | Op::Bxor),
            (Group::MultiLanguage, _) => !op.is_logical(),
            (Group::OfElement, _) => op.allows(self.element),
            (Group::Pair | Group::WideCharacter, _) => false,
        }
    }

    /// The size of each of its scalars in external32, by the table of section 14.5.2.
    pub fn external_size(&self, scalar: Scalar) -> i64 {
        match self.name {
            "MPI_LONG" | "MPI_UNSIGNED_LONG" | "MPI_LONG_INT" => 4,
            "MPI_WCHAR" => 2,
            "MPI_AINT" => 8,
            _ if scalar.kind == "LONG_DOUBLE" => 16,
            _ => scalar.size,
        }
    }
}
