//! A count and a datatype, and the buffer that holds them.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ops::Range;

use super::buffer::Buffer;
use super::comm::Comm;
use super::element::Element;
use super::ffi::{self, narrow};
use super::shape::Shape;
use crate::device::Place;
use crate::error::{Error, Result};

/// A count in the width of the procedure that will take it.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Plain(c_int),
    Large(ffi::MPI_Count),
}

/// Calls the plain or the large-count form of a procedure, with `$count` bound to a count of its width.
macro_rules! call_counted {
    ($payload:expr, |$count:ident| $plain:ident / $large:ident $arguments:tt) => {
        match $payload.count() {
            $crate::mpi::payload::Count::Plain($count) => call!($plain $arguments),
            $crate::mpi::payload::Count::Large($count) => call!($large $arguments),
        }
    };
}

/// What one message carries. A derived datatype cannot outlive MPI, nor be freed on another thread.
pub struct Payload<'mpi> {
    element: &'static Element,
    elements: usize,
    /// With a shape, the message is one item of a derived datatype.
    shape: Option<Shape>,
    count: Count,
    place: Place,
    pub(super) datatype: ffi::MPI_Datatype,
    _runtime: PhantomData<&'mpi Comm<'mpi>>,
}

// SAFETY: a shared payload is never written, and its handle reaches MPI only beside a `Comm` of that thread.
unsafe impl Sync for Payload<'_> {}

impl<'mpi> Payload<'mpi> {
    /// Takes the large-count form of each call if `large` is set or the count needs it.
    pub fn new(element: &'static Element, elements: usize, large: bool) -> Result<Self> {
        let count = match c_int::try_from(elements) {
            Ok(count) if !large => Count::Plain(count),
            _ => Count::Large(narrow(elements)?),
        };
        let datatype = element.raw();
        Ok(Self {
            element,
            elements,
            shape: None,
            count,
            place: Place::Host,
            datatype,
            _runtime: PhantomData,
        })
    }

    /// One item of a derived datatype over `elements`. Needs [`Self::free`].
    pub fn shaped(
        _running: &'mpi Comm,
        element: &'static Element,
        elements: usize,
        large: bool,
        shape: &Shape,
    ) -> Result<Self> {
        let (base, mut datatype) = (element.raw(), element.raw());
        // SAFETY: MPI reads as many blocks as the arrays hold, and writes the handle.
        unsafe {
            match *shape {
                Shape::Contiguous => call!(MPI_Type_contiguous(narrow(elements)?, base, &mut datatype))?,
                Shape::Vector { stride, block } => {
                    let blocks = narrow::<c_int>(elements / stride)?;
                    call!(MPI_Type_vector(blocks, narrow(block)?, narrow(stride)?, base, &mut datatype))?;
                }
                Shape::Indexed(ref blocks) => {
                    let column = |pick: fn(&Range<usize>) -> usize| -> Result<Vec<c_int>> {
                        blocks.iter().map(|block| narrow(pick(block))).collect()
                    };
                    let (lengths, starts) = (column(Range::len)?, column(|block| block.start)?);
                    let blocks = narrow::<c_int>(blocks.len())?;
                    call!(MPI_Type_indexed(blocks, lengths.as_ptr(), starts.as_ptr(), base, &mut datatype))?;
                }
            }
            call!(MPI_Type_commit(&mut datatype))?;
        }
        Ok(Self { elements, shape: Some(shape.clone()), datatype, ..Self::new(element, 1, large)? })
    }

    /// One item of a subarray type, whose buffer is the whole array. Each dimension has its length and the part
    /// that is sent. Needs [`Self::free`].
    pub fn subarray(&self, _running: &'mpi Comm, dimensions: &[(usize, Range<usize>)]) -> Result<Self> {
        let column = |pick: fn(&(usize, Range<usize>)) -> usize| -> Result<Vec<c_int>> {
            dimensions.iter().map(|dimension| narrow(pick(dimension))).collect()
        };
        let (lengths, parts, starts) =
            (column(|it| it.0)?, column(|it| it.1.len())?, column(|it| it.1.start)?);
        if dimensions.iter().any(|(length, part)| part.end > *length) {
            return Err(Error::bug("a subarray reaches past its array"));
        }
        let (base, mut datatype, count) =
            (self.element.raw(), self.element.raw(), narrow::<c_int>(dimensions.len())?);
        // SAFETY: each array has an entry for each dimension, and MPI writes the handle.
        unsafe {
            let order = ffi::mpimark_ORDER_C;
            call!(MPI_Type_create_subarray(
                count,
                lengths.as_ptr(),
                parts.as_ptr(),
                starts.as_ptr(),
                order,
                base,
                &mut datatype
            ))?;
            call!(MPI_Type_commit(&mut datatype))?;
        }
        let one = Self::new(self.element, 1, matches!(self.count, Count::Large(_)))?.placed(self.place);
        let elements = dimensions.iter().map(|(length, _)| length).product();
        Ok(Self { elements, shape: Some(Shape::Contiguous), datatype, ..one })
    }

    /// The same payload, for buffers in another kind of memory than the host's.
    pub fn placed(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub fn place(&self) -> Place {
        self.place
    }

    pub fn free(mut self) -> Result<()> {
        if self.shape.is_none() {
            return Ok(());
        }
        // SAFETY: the handle is ours, and MPI keeps the datatype for any operation that is still under way.
        unsafe { call!(MPI_Type_free(&mut self.datatype)) }
    }

    pub fn element(&self) -> &'static Element {
        self.element
    }

    pub fn elements(&self) -> usize {
        self.elements
    }

    pub fn shape(&self) -> &Shape {
        self.shape.as_ref().unwrap_or(&Shape::Contiguous)
    }

    pub fn transmitted_bytes(&self) -> usize {
        self.shape().transmitted(self.elements) * self.element.size
    }

    /// The bytes that the `index`th of several payloads in one buffer spans, as MPI lays them out.
    pub fn span(&self, index: usize) -> Range<usize> {
        let bounds = self.shape().bounds(self.elements);
        // Past the end of the address space, no buffer can be made for it.
        let start = index.saturating_mul(bounds.len()).saturating_add(bounds.start);
        let [start, len] = [start, bounds.len()].map(|elements| elements.saturating_mul(self.element.size));
        start..start.saturating_add(len)
    }

    /// The length of a buffer for this many payloads.
    pub fn room(&self, payloads: usize) -> usize {
        payloads.checked_sub(1).map_or(0, |last| self.span(last).end)
    }

    /// The count that MPI is given.
    pub(super) fn items(&self) -> usize {
        if self.shape.is_some() { 1 } else { self.elements }
    }

    #[inline]
    pub(super) fn count(&self) -> Count {
        self.count
    }
}

/// A payload in a buffer that is known to hold it. Clones share the buffer.
#[derive(Clone)]
pub struct Message<'a> {
    pub(super) payload: &'a Payload<'a>,
    buffer: Buffer,
}

impl<'a> Message<'a> {
    pub fn new(payload: &'a Payload<'a>) -> Result<Self> {
        Ok(Self { payload, buffer: Buffer::placed(payload.place, payload.room(1))? })
    }

    pub fn within(payload: &'a Payload<'a>, buffer: Buffer) -> Result<Self> {
        if buffer.len() < payload.room(1) {
            return Err(Error::bug(format!(
                "a buffer of {} bytes is too small for its message",
                buffer.len()
            )));
        }
        Ok(Self { payload, buffer })
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    #[inline]
    pub(super) fn parts(&self) -> (*mut std::ffi::c_void, ffi::MPI_Datatype) {
        (self.buffer.pointer(), self.payload.datatype)
    }
}
