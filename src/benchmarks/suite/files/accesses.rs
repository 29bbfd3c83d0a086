//! The iterations of a benchmark on a file: through MPI, and the same bytes through plain system calls.

use std::os::unix::fs::FileExt;

use super::scratch::Scratch;
use crate::benchmarks::suite::overlap::Nonblocking;
use crate::benchmarks::trial::Trial;
use crate::error::Result;
use crate::measure::Workload;
use crate::mpi::{Buffer, Comm, FileCall, InFlight, Message, PendingAccess, page_cache};
use crate::validate::{Area, Findings, Regions, Round, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Means {
    Blocking,
    Nonblocking,
    /// `pwrite` and `fsync`, or `pread`.
    Plain,
}

pub struct FileWorkload<'a> {
    pub means: Means,
    /// Whether the kernel has kept the file in memory before some read.
    pub is_cached: bool,
    comm: &'a Comm<'a>,
    scratch: &'a Scratch<'a>,
    call: FileCall,
    /// What is written, and what is read back.
    original: Message<'a>,
    copy: Message<'a>,
    pending: PendingAccess<'a>,
    /// The buffer of the plain calls.
    bytes: Vec<u8>,
    pages: Vec<u8>,
    regions: Regions<'a>,
}

impl<'a> FileWorkload<'a> {
    /// Collective.
    pub fn new(trial: &Trial<'a>, scratch: &'a Scratch<'a>, call: FileCall, means: Means) -> Result<Self> {
        let (comm, original, copy) =
            (trial.context.comm, Message::new(trial.payload)?, Message::new(trial.payload)?);
        let (mut regions, source) =
            (trial.regions(), Source::Message { from: comm.rank(), to: None, index: 0 });
        regions.keep(Area::plain("data to write", original.buffer().clone()), source);
        regions.receive(
            Area::plain(if call.writes { "data in the file" } else { "data read" }, copy.buffer().clone()),
            source,
        );
        regions.guard("data read", copy.buffer());
        let pending = PendingAccess::new(if call.writes { original.clone() } else { copy.clone() });
        let bytes = vec![0; trial.payload.room(1)];
        let mut workload = Self {
            means,
            is_cached: false,
            comm,
            scratch,
            call,
            original,
            copy,
            pending,
            bytes,
            pages: Vec::new(),
            regions,
        };
        // Some file systems would not store zeros.
        workload.fill(Round::fresh(u64::MAX / 2))?;
        workload.original.buffer().download(0, &mut workload.bytes)?;
        Ok(workload)
    }

    fn offset(&self) -> usize {
        self.scratch.layout.offset(self.bytes.len())
    }

    fn plainly(&mut self, writes: bool) -> Result<()> {
        let Scratch { plain, layout, .. } = self.scratch;
        let done = layout.pieces(self.bytes.len()).try_for_each(|(at, piece)| match writes {
            true => plain.write_all_at(&self.bytes[piece], at),
            false => plain.read_exact_at(&mut self.bytes[piece], at),
        });
        done.and_then(|()| if writes { plain.sync_all() } else { Ok(()) })
            .map_err(|error| self.scratch.error(error))
    }

    /// Says whether this rank's bytes have left the kernel's cache.
    fn forget(&mut self) -> bool {
        let mut pieces =
            self.scratch.layout.pieces(self.bytes.len()).map(|(at, piece)| at..at + piece.len() as u64);
        let Some(first) = pieces.next() else { return true };
        let end = pieces.last().map_or(first.end, |last| last.end);
        page_cache::forget(&self.scratch.plain, first.start, (end - first.start) as usize, &mut self.pages)
    }

    /// An iteration lasts until all ranks are done, and a write until its data is on the device.
    fn conclude(&self) -> Result<()> {
        if self.call.writes && self.means != Means::Plain {
            self.scratch.file.sync()?;
        }
        self.comm.barrier()
    }
}

impl Nonblocking for FileWorkload<'_> {
    fn run_around(&mut self, meanwhile: &mut dyn FnMut(&mut InFlight) -> Result<()>) -> Result<()> {
        let offset = self.offset();
        let mut in_flight = self.pending.start(&self.scratch.file, self.call, offset)?;
        meanwhile(&mut in_flight)?;
        in_flight.wait()?;
        // After a nonblocking write, ROMIO's MPI_File_sync returns without flushing anything.
        if self.call.writes {
            self.scratch.plain.sync_all().map_err(|error| self.scratch.error(error))?;
        }
        self.conclude()
    }
}

impl Workload for FileWorkload<'_> {
    fn approach(&mut self, _iteration: u64) -> Result<()> {
        self.is_cached |= !self.call.writes && !self.forget();
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let message = if self.call.writes { &self.original } else { &self.copy };
        match self.means {
            Means::Blocking => self.scratch.file.access(self.call, self.offset(), message)?,
            Means::Nonblocking => return self.run_around(&mut |_| Ok(())),
            Means::Plain => self.plainly(self.call.writes)?,
        }
        self.conclude()
    }

    /// Every round has new data, since the file still holds the last one's.
    fn fill(&mut self, round: Round) -> Result<()> {
        self.regions.fill(Round::fresh(round.number))?;
        // Nobody may write while another rank still checks.
        self.comm.meet()?;
        if !self.call.writes {
            let (file, write) = (&self.scratch.file, FileCall { writes: true, is_collective: true });
            file.access(write, self.offset(), &self.original)?;
            // The standard's way to make one rank's writes visible to all.
            file.sync()?;
            self.comm.meet()?;
            file.sync()?;
        }
        // No barrier follows in an untimed round, so a neighbour's read may bring a page back at once.
        self.is_cached |= !self.call.writes && !self.forget() && round.is_timed;
        Ok(())
    }

    fn verify(&mut self, findings: &mut Findings) -> Result<()> {
        if self.call.writes {
            self.forget();
            self.plainly(false)?;
            self.copy.buffer().upload(0, &self.bytes)?;
        }
        self.regions.verify(findings)
    }

    fn buffers(&self) -> Vec<Buffer> {
        self.regions.buffers()
    }
}
