//! Runs one rank's share of a program.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{CString, c_int};
use std::rc::Rc;

use super::print;
use super::program::{ARRAY_LENGTH, Arg, CType, Program, Statement, Step, Var};
use crate::checks::harness;
use crate::error::{Error, Result};
use crate::mpi::ffi;

/// Any argument of MPI is an integer, a handle or a pointer, and so fits in one.
type Word = i64;

unsafe extern "C" {
    fn allocate(bytes: i64) -> *mut u8;
    fn clear(memory: *mut u8, bytes: i64);
    fn fill_noise(at: *mut u8, scalars: i64, layout: *const i64, start: i64);
    fn fill_cycle(at: *mut u8, scalars: i64, layout: *const i64, cycle: *const i64);
    fn expect_noise(at: *mut u8, scalars: i64, layout: *const i64, start: i64);
    fn expect_cycle(at: *mut u8, scalars: i64, layout: *const i64, cycle: *const i64);
    fn expect_untouched(memory: *const u8, bytes: i64);
    fn set_operand_layout(layout: *const i64);
    fn save_file(contents: *const u8, bytes: i64);
    fn load_file(contents: *mut u8, bytes: i64);
    fn poison_heap(is_on: c_int);
}

/// # Safety
/// `T` is an integer, a handle or a pointer of 4 or 8 bytes.
unsafe fn from_word<T>(word: Word) -> T {
    // SAFETY: the source has the size of `T`, for which any bits will do.
    unsafe {
        if size_of::<T>() == 4 {
            std::mem::transmute_copy(&(word as i32))
        } else {
            std::mem::transmute_copy(&word)
        }
    }
}

/// A procedure that the library has. It gives its error code, or `None` for the wrong number of words.
#[allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks)]
fn procedure(name: &str) -> Option<fn(&[Word]) -> Option<c_int>> {
    Some(include!(concat!(env!("OUT_DIR"), "/dispatch.rs")))
}

pub fn is_callable(name: &str) -> bool {
    !name.starts_with("MPI") || (procedure(name).is_some() && crate::mpi::usable::has(name))
}

fn size_of_type(ctype: CType) -> usize {
    match ctype {
        CType::Int => size_of::<c_int>(),
        CType::Aint | CType::Pointer => size_of::<ffi::MPI_Aint>(),
        CType::Count => size_of::<ffi::MPI_Count>(),
        CType::Offset => size_of::<ffi::MPI_Offset>(),
        CType::Status => size_of::<ffi::MPI_Status>(),
        CType::Comm => size_of::<ffi::MPI_Comm>(),
        CType::Group => size_of::<ffi::MPI_Group>(),
        CType::Datatype => size_of::<ffi::MPI_Datatype>(),
        CType::Op => size_of::<ffi::MPI_Op>(),
        CType::Request => size_of::<ffi::MPI_Request>(),
        CType::Message => size_of::<ffi::MPI_Message>(),
        CType::Win => size_of::<ffi::MPI_Win>(),
        CType::File => size_of::<ffi::MPI_File>(),
        CType::Info => size_of::<ffi::MPI_Info>(),
    }
}

pub struct Ending {
    /// The first that a call gave.
    pub error: Option<Error>,
    /// That call only freed a handle, so its error explains no wrong data.
    pub is_error_in_cleanup: bool,
    /// The last call of MPI before the first complaint, which is the likeliest to have caused it.
    pub last_call: String,
}

struct Machine<'a> {
    rank: usize,
    variables: HashMap<Rc<str>, *mut u8>,
    /// All that it has allocated. A call may keep any of it until the program ends.
    allocations: Vec<*mut u8>,
    ending: Ending,
    on_error: &'a dyn Fn(&Ending) -> Result<()>,
}

/// Wrong data goes to the harness. After an error it goes on, so that the other ranks can most likely finish.
///
/// # Safety
/// The harness is set up, and the program is a correct MPI program.
pub unsafe fn run(
    program: &Program,
    rank: usize,
    on_error: &dyn Fn(&Ending) -> Result<()>,
) -> Result<Ending> {
    let ending = Ending { error: None, is_error_in_cleanup: false, last_call: String::new() };
    let mut machine = Machine { rank, variables: HashMap::new(), allocations: Vec::new(), ending, on_error };
    // SAFETY: by the caller's promise. After an error MPI may still use the memory, so it is not freed.
    unsafe {
        machine.steps(&program.steps)?;
        if machine.ending.error.is_none() {
            machine.allocations.iter().for_each(|&memory| libc::free(memory.cast()));
        }
    }
    Ok(machine.ending)
}

/// Every `unsafe fn` here has the condition of [`run`].
impl Machine<'_> {
    fn keep(&mut self, memory: *mut u8) -> Result<*mut u8> {
        self.allocations.push(memory);
        if memory.is_null() {
            Err(Error::machine("too little memory for a generated case"))
        } else {
            Ok(memory)
        }
    }

    fn zeroed(&mut self, bytes: usize) -> Result<*mut u8> {
        // SAFETY: it may be called with any size.
        self.keep(unsafe { libc::calloc(bytes + 1, 1) }.cast())
    }

    fn address(&mut self, var: &Var) -> Result<*mut u8> {
        let size = size_of_type(var.ctype);
        if !self.variables.contains_key(&var.name) {
            let memory = self.zeroed(ARRAY_LENGTH * size)?;
            self.variables.insert(var.name.clone(), memory);
        }
        Ok(self.variables[&var.name].wrapping_add(var.index.unwrap_or(0).min(ARRAY_LENGTH - 1) * size))
    }

    fn load(&mut self, var: &Var) -> Result<Word> {
        let at = self.address(var)?;
        // SAFETY: the variable has at least this size, and is aligned.
        Ok(unsafe { if size_of_type(var.ctype) == 4 { (*at.cast::<i32>()).into() } else { *at.cast() } })
    }

    /// # Safety
    /// `at` is an aligned place of that size.
    unsafe fn write(at: *mut u8, size: usize, word: Word) {
        // SAFETY: by the caller's promise.
        unsafe { if size == 4 { *at.cast() = word as i32 } else { *at.cast() = word } }
    }

    fn store(&mut self, var: &Var, word: Word) -> Result<()> {
        // SAFETY: that is the variable's place and size.
        self.address(var).map(|at| unsafe { Self::write(at, size_of_type(var.ctype), word) })
    }

    fn status(&mut self, var: &Var) -> Result<ffi::MPI_Status> {
        // SAFETY: only statuses are asked for their fields.
        Ok(unsafe { *self.address(var)?.cast() })
    }

    fn array(&mut self, size: usize, words: &[Word]) -> Result<Word> {
        let memory = self.zeroed(size * words.len().max(1))?;
        for (index, &word) in words.iter().enumerate() {
            // SAFETY: there is room for each word.
            unsafe { Self::write(memory.add(index * size), size, word) };
        }
        Ok(memory as Word)
    }

    fn values(&mut self, args: &[Arg]) -> Result<Vec<Word>> {
        args.iter().map(|arg| self.value(arg)).collect()
    }

    fn value(&mut self, arg: &Arg) -> Result<Word> {
        Ok(match arg {
            Arg::Number(number) => *number,
            Arg::Constant(name) => harness::constant(name)?,
            Arg::Text(text) => {
                let text = CString::new(*text).map_err(Error::bug)?;
                // SAFETY: it reads a string.
                self.keep(unsafe { libc::strdup(text.as_ptr()) }.cast())? as Word
            }
            Arg::Value(var) => self.load(var)?,
            Arg::Address(var) => self.address(var)? as Word,
            Arg::SourceOf(status) => self.status(status)?.MPI_SOURCE.into(),
            Arg::TagOf(status) => self.status(status)?.MPI_TAG.into(),
            Arg::Array(ctype, items) => {
                let words = self.values(items)?;
                self.array(size_of_type(*ctype), &words)?
            }
            Arg::Table(_, items) => {
                let words = [vec![items.len() as Word], self.values(items)?].concat();
                self.array(size_of::<Word>(), &words)?
            }
            Arg::Sum(terms) => self.value(&terms[0])?.wrapping_add(self.value(&terms[1])?),
            Arg::Product(factors) => self.value(&factors[0])?.wrapping_mul(self.value(&factors[1])?),
            Arg::IsAtMost(sides) => (self.value(&sides[0])? <= self.value(&sides[1])?).into(),
        })
    }

    unsafe fn steps(&mut self, steps: &[Step]) -> Result<()> {
        let rank = self.rank;
        let mut own = steps.iter().filter(|step| step.ranks >> rank & 1 == 1);
        // SAFETY: by the caller's promise.
        own.try_for_each(|step| unsafe { self.statement(&step.statement) })
    }

    unsafe fn statement(&mut self, statement: &Statement) -> Result<()> {
        // SAFETY: by the caller's promise.
        unsafe {
            match statement {
                Statement::Call(name, args) => self.values(args).and_then(|words| self.call(name, &words))?,
                Statement::Assign(var, value) => self.value(value).and_then(|word| self.store(var, word))?,
                Statement::Allocate(var, bytes) => {
                    self.keep(allocate(*bytes)).and_then(|memory| self.store(var, memory as Word))?
                }
                Statement::Expect(actual, expected) => self.expect(actual, expected)?,
                Statement::Until(flag, body) => {
                    self.statement(body)?;
                    while self.load(flag)? == 0 && self.ending.error.is_none() {
                        self.statement(body)?;
                    }
                }
                Statement::Repeat(counter, times, body) => (0..*times)
                    .try_for_each(|count| self.store(counter, count).and_then(|()| self.steps(body)))?,
            }
        }
        Ok(())
    }

    fn expect(&mut self, actual: &Arg, expected: &Arg) -> Result<()> {
        let word = self.value(actual)?;
        if word != self.value(expected)? {
            let [actual, expected] = [actual, expected].map(print::expression);
            harness::mismatch(&format!("{actual}: expected {expected}, actual {word}"));
        }
        Ok(())
    }

    unsafe fn call(&mut self, name: &str, words: &[Word]) -> Result<()> {
        let misfit = || Error::bug(format!("a case calls {name} with {} arguments", words.len()));
        if let Some(procedure) = procedure(name) {
            // The calls that only keep order say nothing about the cause.
            if harness::complaint().is_none() && name != "MPI_Barrier" {
                name.clone_into(&mut self.ending.last_call);
            }
            let code = harness::during(name, || procedure(words)).ok_or_else(misfit)?;
            if let (Err(error), None) = (ffi::check(name, code), &self.ending.error) {
                self.ending.is_error_in_cleanup = name.ends_with("_free");
                self.ending.error = Some(error);
                (self.on_error)(&self.ending)?;
            }
            return Ok(());
        }
        // SAFETY: by the caller's promise.
        unsafe {
            match (name, words) {
                ("clear", &[at, bytes]) => clear(at as _, bytes),
                ("fill_noise", &[at, n, layout, start]) => fill_noise(at as _, n, layout as _, start),
                ("fill_cycle", &[at, n, layout, cycle]) => fill_cycle(at as _, n, layout as _, cycle as _),
                ("expect_noise", &[at, n, layout, start]) => expect_noise(at as _, n, layout as _, start),
                ("expect_cycle", &[at, n, layout, cycle]) => {
                    expect_cycle(at as _, n, layout as _, cycle as _)
                }
                ("expect_untouched", &[at, bytes]) => expect_untouched(at as _, bytes),
                ("set_operand_layout", &[layout]) => set_operand_layout(layout as _),
                ("save_file", &[at, bytes]) => save_file(at as _, bytes),
                ("load_file", &[at, bytes]) => load_file(at as _, bytes),
                ("poison_heap", &[is_on]) => poison_heap(is_on as _),
                _ => return Err(misfit()),
            }
        }
        Ok(())
    }
}
