//! Partitioned communication from rank 0 to rank 1. Each partition is written only just before it is
//! marked ready, so a library that reads it sooner sends the wrong bytes.

use super::Check;
use crate::error::Result;
use crate::mpi::exercises::{expect, expect_all};
use crate::mpi::{Buffer, Comm, Direction, Element, Message, Payload, Route, Transfers};
use crate::random::{key, mix};

const PARTITIONS: usize = 4;
const BYTES_EACH: usize = 1000;
/// Enough calls for a library to get the first partition under way.
const POLLS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    OneByOne,
    Range,
    List,
    /// The receiver takes each partition as it arrives.
    Arrival,
    /// Several starts, in each of which the sender tests its request half-way.
    Restart,
}

pub fn all() -> Vec<Check> {
    let rows: [(&str, &[&str], Style); 5] = [
        ("pready", &["MPI_Psend_init", "MPI_Precv_init", "MPI_Pready"], Style::OneByOne),
        ("range", &["MPI_Pready_range"], Style::Range),
        ("list", &["MPI_Pready_list"], Style::List),
        ("parrived", &["MPI_Parrived"], Style::Arrival),
        ("restart", &["MPI_Psend_init"], Style::Restart),
    ];
    let check = |(name, symbols, style)| {
        Check::new(format!("partitioned/{name}"), symbols, move |job| transfer(job.world(), style))
    };
    rows.into_iter().map(|row| check(row).between_two()).collect()
}

/// One start of the transfer on one rank.
struct Start<'a, 'b> {
    comm: &'a Comm,
    transfer: &'b mut Transfers<'a>,
    buffer: &'b Buffer,
    number: u64,
    verdict: Result<()>,
}

fn transfer(comm: &Comm, style: Style) -> Result<()> {
    let payload = Payload::new(Element::UINT8_T, PARTITIONS * BYTES_EACH, false)?;
    let message = Message::new(&payload)?;
    let buffer = message.buffer().clone();
    let direction = if comm.rank() == 0 { Direction::Send } else { Direction::Receive };
    let mut transfer =
        Transfers::partitioned(direction, Route::new(comm, message, 1 - comm.rank(), 0)?, PARTITIONS)?;

    let mut verdict = Ok(());
    for number in 1..=if style == Style::Restart { 3 } else { 1 } {
        buffer.upload(0, &[0; PARTITIONS * BYTES_EACH])?;
        transfer.start()?;
        let mut start = Start { comm, transfer: &mut transfer, buffer: &buffer, number, verdict };
        if direction == Direction::Send {
            start.send(style)?
        } else {
            start.receive(style)?
        }
        verdict = start.verdict;
    }
    transfer.free().and(verdict)
}

impl Start<'_, '_> {
    fn contents(&self, partition: usize) -> Vec<u8> {
        (0..BYTES_EACH as u64).map(|at| mix(key(&[self.number, partition as u64]), at) as u8).collect()
    }

    fn judge(&mut self, verdict: Result<()>) {
        if self.verdict.is_ok() {
            self.verdict = verdict.map_err(|error| error.about(format_args!("start {}", self.number)));
        }
    }

    fn hand_over(&mut self, partitions: &[usize], style: Style) -> Result<()> {
        for &partition in partitions {
            self.buffer.upload(partition * BYTES_EACH, &self.contents(partition))?;
        }
        match (style, partitions) {
            (Style::Range, &[first, .., last]) => self.transfer.ready_range(first, last),
            (Style::List, _) => self.transfer.ready_list(partitions),
            _ => partitions.iter().try_for_each(|&partition| self.transfer.ready(partition)),
        }
    }

    fn send(&mut self, style: Style) -> Result<()> {
        let (early, late) = if style == Style::Range { ([2, 3], [0, 1]) } else { ([3, 1], [2, 0]) };
        self.hand_over(&early, style)?;
        for _ in (0..POLLS).filter(|_| style == Style::Restart) {
            let is_complete = self.transfer.test()?;
            self.judge(expect(
                "whether the send is complete with half its partitions ready",
                false,
                is_complete,
            ));
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        self.comm.meet()?;
        self.hand_over(&late, style)?;
        self.transfer.wait()
    }

    fn receive(&mut self, style: Style) -> Result<()> {
        if style == Style::Arrival {
            let has_arrived = self.transfer.has_arrived(0)?;
            self.judge(expect("whether a partition that is not yet ready has arrived", false, has_arrived));
        }
        self.comm.meet()?;
        for partition in (0..PARTITIONS).filter(|_| style == Style::Arrival) {
            while !self.transfer.has_arrived(partition)? {}
            self.inspect(partition)?;
        }
        self.transfer.wait()?;
        (0..PARTITIONS).try_for_each(|partition| self.inspect(partition))
    }

    fn inspect(&mut self, partition: usize) -> Result<()> {
        let mut bytes = [0; BYTES_EACH];
        self.buffer.download(partition * BYTES_EACH, &mut bytes)?;
        self.judge(expect_all(&format!("partition {partition}"), &self.contents(partition), &bytes));
        Ok(())
    }
}
