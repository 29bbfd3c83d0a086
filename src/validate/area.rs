//! Writing patterns to buffers and comparing buffers with them.

use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use super::value;
use crate::error::Result;
use crate::mpi::{Buffer, Element, Payload, Shape};

/// Bytes handled at a time: the expected and the actual ones fit the first-level cache together.
const CHUNK: usize = 16 * 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mismatch {
    pub rank: usize,
    pub iteration: u64,
    pub place: String,
    /// In bytes from the start of the place.
    pub offset: usize,
    pub expected: String,
    pub actual: String,
}

/// The first mismatches that one rank saw.
#[derive(Default)]
pub struct Findings {
    pub rank: usize,
    pub iteration: u64,
    pub mismatches: Vec<Mismatch>,
}

impl Findings {
    pub const LIMIT: usize = 1000;

    pub fn is_full(&self) -> bool {
        self.mismatches.len() >= Self::LIMIT
    }

    pub fn add(&mut self, place: &str, offset: usize, expected: String, actual: String) {
        let Self { rank, iteration, .. } = *self;
        self.mismatches.push(Mismatch { rank, iteration, place: place.into(), offset, expected, actual });
    }
}

/// Which buffer of which rank an area lies in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Send(usize),
    Receive(usize),
}

impl Side {
    /// What the gaps of a derived datatype hold. It differs between buffers, so that copied gaps show.
    fn filler(self) -> u8 {
        match self {
            Self::Send(rank) => rank as u8 & 0x7f,
            Self::Receive(rank) => rank as u8 | 0x80,
        }
    }
}

/// The stretch of a buffer that one pattern covers.
#[derive(Clone)]
pub struct Area<'a> {
    pub name: String,
    pub(super) buffer: Buffer,
    /// Where it starts in the buffer that MPI was given.
    offset: usize,
    gaps: Option<Gaps<'a>>,
}

#[derive(Clone, Copy)]
struct Gaps<'a> {
    shape: &'a Shape,
    /// The element of the shape at which the area starts.
    first: usize,
    side: Side,
}

impl<'a> Area<'a> {
    pub fn plain(name: impl Into<String>, buffer: Buffer) -> Self {
        Self { name: name.into(), buffer, offset: 0, gaps: None }
    }

    /// The `index`th payload in a buffer.
    pub fn of(
        name: impl Into<String>,
        side: Side,
        payload: &'a Payload<'a>,
        buffer: &Buffer,
        index: usize,
    ) -> Result<Self> {
        let (span, shape) = (payload.span(index), payload.shape());
        let first = shape.bounds(payload.elements()).start;
        let gaps = (*shape != Shape::Contiguous).then_some(Gaps { shape, first, side });
        Ok(Self { name: name.into(), buffer: buffer.part(span.start, span.len())?, offset: span.start, gaps })
    }

    /// The guard bytes around the allocation of a buffer called `name`.
    pub fn guards(name: &str, buffer: &Buffer) -> impl Iterator<Item = Self> {
        let guards = buffer.guards().into_iter().zip(["before", "after"]);
        guards.map(move |(guard, end)| Self::plain(format!("guard bytes {end} the {name}"), guard))
    }

    fn render(&self, pattern: &Pattern, offset: usize, out: &mut [u8]) {
        let size = pattern.element().size;
        pattern.render(offset / size, out);
        if let Some(Gaps { shape, first, side }) = self.gaps {
            let start = first + offset / size;
            let mut stretches = shape.stretches(start..start + out.len() / size);
            stretches.sort_by_key(|stretch| stretch.start);
            let mut gap = 0;
            for stretch in stretches {
                out[gap..(stretch.start - start) * size].fill(side.filler());
                gap = (stretch.end - start) * size;
            }
            out[gap..].fill(side.filler());
        }
    }

    /// Whether a pattern can go straight from its tile to the buffer, with no chunk in between.
    fn is_direct(&self) -> bool {
        self.gaps.is_none() && self.buffer.is_on_host()
    }

    fn chunks(&self, element: &Element) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (len, step) = (self.buffer.len(), CHUNK / element.size * element.size);
        (0..len).step_by(step).map(move |offset| (offset, step.min(len - offset)))
    }
}

pub struct Inspector {
    expected: Vec<u8>,
    actual: Vec<u8>,
}

impl Default for Inspector {
    fn default() -> Self {
        Self { expected: vec![0; CHUNK], actual: vec![0; CHUNK] }
    }
}

impl Inspector {
    pub fn write(&mut self, area: &Area, pattern: &Pattern) -> Result<()> {
        if area.is_direct() {
            return pattern.each_run(0, area.buffer.len(), |offset, run| area.buffer.upload(offset, run));
        }
        area.chunks(pattern.element()).try_for_each(|(offset, len)| {
            area.render(pattern, offset, &mut self.expected[..len]);
            area.buffer.upload(offset, &self.expected[..len])
        })
    }

    pub fn compare(&mut self, area: &Area, pattern: &Pattern, findings: &mut Findings) -> Result<()> {
        let is_there = |offset, run: &[u8]| area.buffer.is_known_to_hold(offset, run).then_some(()).ok_or(());
        if area.is_direct() && pattern.each_run(0, area.buffer.len(), is_there).is_ok() {
            return Ok(());
        }
        let element = pattern.element();
        for (offset, len) in area.chunks(element) {
            let (expected, actual) = (&mut self.expected[..len], &mut self.actual[..len]);
            area.render(pattern, offset, expected);
            area.buffer.download(offset, actual)?;
            if expected == actual {
                continue;
            }
            for (index, (expected, actual)) in
                expected.chunks(element.size).zip(actual.chunks(element.size)).enumerate()
            {
                if findings.is_full() {
                    return Ok(());
                }
                let is_as_true = pattern.is_truth && value::are_both_true(expected, actual);
                if !value::same(element, expected, actual) && !is_as_true {
                    let offset = area.offset + offset + index * element.size;
                    findings.add(
                        &area.name,
                        offset,
                        value::show(element, expected),
                        value::show(element, actual),
                    );
                }
            }
        }
        Ok(())
    }
}
