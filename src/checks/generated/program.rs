//! What a case comes down to: for each rank, a list of calls and of what must then hold. It is plain data, which
//! `interpret` runs and `print` writes as C.

use std::ops::Add;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CType {
    Int,
    Aint,
    Count,
    Pointer,
    Offset,
    Status,
    Comm,
    Group,
    Datatype,
    Op,
    Request,
    Message,
    Win,
    File,
    Info,
}

/// The length of every array among the variables.
pub const ARRAY_LENGTH: usize = 4;

/// A variable, or an element of an array. It exists once it is named, and starts as zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Var {
    pub ctype: CType,
    pub name: Rc<str>,
    pub index: Option<usize>,
}

impl CType {
    pub fn var(self, name: &str) -> Var {
        Var { ctype: self, name: name.replace("'s", "").replace(' ', "_").into(), index: None }
    }
}

impl Var {
    pub fn at(&self, index: usize) -> Self {
        Self { index: Some(index), ..self.clone() }
    }

    pub fn address(&self) -> Arg {
        Arg::Address(self.clone())
    }
}

/// An expression whose value fits in 64 bits.
#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    Number(i64),
    /// A name that `embedded.c` lists.
    Constant(&'static str),
    Text(&'static str),
    Value(Var),
    Address(Var),
    SourceOf(Var),
    TagOf(Var),
    Array(CType, Vec<Arg>),
    /// A `LAYOUT` or a `CYCLE` of `data.h`.
    Table(&'static str, Vec<Arg>),
    Sum(Box<[Arg; 2]>),
    Product(Box<[Arg; 2]>),
    IsAtMost(Box<[Arg; 2]>),
}

/// Whatever can stand in a list of arguments. A slice stands for all its items, and `None` for nothing.
pub trait Arguments {
    fn append_to(&self, list: &mut Vec<Arg>);
}

macro_rules! single_arguments {
    ($($type:ty: $convert:expr;)*) => {$(
        impl From<$type> for Arg {
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }

        impl Arguments for $type {
            fn append_to(&self, list: &mut Vec<Arg>) {
                list.push(self.to_owned().into());
            }
        }
    )*};
}

single_arguments! {
    i64: Arg::Number;
    i32: |number: i32| Arg::Number(number.into());
    usize: |number| Arg::Number(number as i64);
    bool: |flag: bool| Arg::Number(flag.into());
    &'static str: Arg::Constant;
    Var: Arg::Value;
}

impl Arguments for Arg {
    fn append_to(&self, list: &mut Vec<Arg>) {
        list.push(self.clone());
    }
}

impl<T: Arguments> Arguments for [T] {
    fn append_to(&self, list: &mut Vec<Arg>) {
        self.iter().for_each(|item| item.append_to(list));
    }
}

impl<T: Arguments> Arguments for Option<T> {
    fn append_to(&self, list: &mut Vec<Arg>) {
        self.as_slice().append_to(list);
    }
}

impl<T: Into<Arg>> Add<T> for Arg {
    type Output = Self;

    fn add(self, other: T) -> Self {
        match (self, other.into()) {
            (sum, Self::Number(0)) | (Self::Number(0), sum) => sum,
            (Self::Number(left), Self::Number(right)) => Self::Number(left + right),
            (left, right) => Self::Sum([left, right].into()),
        }
    }
}

impl CType {
    pub fn array<T: Into<Arg>>(self, items: impl IntoIterator<Item = T>) -> Arg {
        Arg::Array(self, items.into_iter().map(Into::into).collect())
    }
}

macro_rules! args {
    ($($argument:expr),* $(,)?) => {{
        use $crate::checks::generated::program::Arguments as _;
        let mut list = Vec::new();
        $($argument.append_to(&mut list);)*
        list
    }};
}

/// A call of MPI or of the harness, written as in C. A name in brackets is an expression.
macro_rules! c {
    ($name:ident($($argument:expr),* $(,)?)) => { c!([stringify!($name)]($($argument),*)) };
    ([$name:expr]($($argument:expr),* $(,)?)) => {
        $crate::checks::generated::program::Statement::Call(String::from($name), args![$($argument),*])
    };
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Call(String, Vec<Arg>),
    Assign(Var, Arg),
    /// So many untouched bytes.
    Allocate(Var, i64),
    /// The actual value, and the expected one.
    Expect(Arg, Arg),
    /// Repeats a statement until it sets the variable.
    Until(Var, Box<Statement>),
    /// Counts a variable from 0 to just below a number.
    Repeat(Var, i64, Vec<Step>),
}

pub fn expect(actual: impl Into<Arg>, expected: impl Into<Arg>) -> Statement {
    Statement::Expect(actual.into(), expected.into())
}

/// A set of the world's ranks, one bit each.
pub type RankSet = u8;
pub const MOST_RANKS: usize = RankSet::BITS as usize;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub ranks: RankSet,
    pub statement: Statement,
}

#[derive(Clone, Default)]
pub struct Program {
    pub steps: Vec<Step>,
}

impl Program {
    /// Adds a statement for these ranks. If other ranks have the same one ahead of them, it joins that.
    pub fn on(&mut self, ranks: &[usize], statement: Statement) {
        let ranks = ranks.iter().fold(0, |set, rank| set | 1 << rank);
        let ahead = self.steps.iter_mut().rev().take_while(|step| step.ranks & ranks == 0);
        match ahead.filter(|step| step.statement == statement).last() {
            Some(step) => step.ranks |= ranks,
            None if ranks != 0 => self.steps.push(Step { ranks, statement }),
            None => {}
        }
    }

    /// The names of the functions that it calls, with repeats.
    pub fn calls(&self) -> Vec<&str> {
        fn collect<'a>(statement: &'a Statement, names: &mut Vec<&'a str>) {
            match statement {
                Statement::Call(name, _) => names.push(name),
                Statement::Until(_, body) => collect(body, names),
                Statement::Repeat(.., body) => body.iter().for_each(|step| collect(&step.statement, names)),
                _ => {}
            }
        }
        let mut names = Vec::new();
        self.steps.iter().for_each(|step| collect(&step.statement, &mut names));
        names
    }
}
