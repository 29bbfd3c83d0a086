//! Partitioned communication from rank 0 to rank 1. Each partition is written only just before it is
//! marked ready, so a library that reads it sooner sends the wrong bytes.

use super::check::Check;
use super::expect::{expect, expect_all};
use crate::error::Result;
use crate::mpi::{Buffer, Comm, Direction, Element, InFlight, Message, Payload, Route, Transfers};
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
struct Start<'a> {
    comm: &'a Comm<'a>,
    buffer: &'a Buffer,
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
        let in_flight = transfer.start()?;
        let mut start = Start { comm, buffer: &buffer, number, verdict };
        if direction == Direction::Send {
            start.send(in_flight, style)?
        } else {
            start.receive(in_flight, style)?
        }
        verdict = start.verdict;
    }
    transfer.free().and(verdict)
}

impl Start<'_> {
    fn contents(&self, partition: usize) -> Vec<u8> {
        (0..BYTES_EACH as u64).map(|at| mix(key(&[self.number, partition as u64]), at) as u8).collect()
    }

    fn judge(&mut self, verdict: Result<()>) {
        if self.verdict.is_ok() {
            self.verdict = verdict.map_err(|error| error.about(format_args!("start {}", self.number)));
        }
    }

    fn hand_over(&self, in_flight: &mut InFlight, partitions: &[usize], style: Style) -> Result<()> {
        for &partition in partitions {
            self.buffer.upload(partition * BYTES_EACH, &self.contents(partition))?;
        }
        match (style, partitions) {
            (Style::Range, &[first, .., last]) => in_flight.ready_range(first, last),
            (Style::List, _) => in_flight.ready_list(partitions),
            _ => partitions.iter().try_for_each(|&partition| in_flight.ready(partition)),
        }
    }

    fn send(&mut self, mut in_flight: InFlight, style: Style) -> Result<()> {
        let (early, late) = if style == Style::Range { ([2, 3], [0, 1]) } else { ([3, 1], [2, 0]) };
        self.hand_over(&mut in_flight, &early, style)?;
        for _ in (0..POLLS).filter(|_| style == Style::Restart) {
            let is_complete = in_flight.test()?;
            self.judge(expect(
                "whether the send is complete with half its partitions ready",
                false,
                is_complete,
            ));
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        self.comm.meet()?;
        self.hand_over(&mut in_flight, &late, style)?;
        in_flight.wait()
    }

    fn receive(&mut self, mut in_flight: InFlight, style: Style) -> Result<()> {
        if style == Style::Arrival {
            let has_arrived = in_flight.has_arrived(0)?;
            self.judge(expect("whether a partition that is not yet ready has arrived", false, has_arrived));
        }
        self.comm.meet()?;
        for partition in (0..PARTITIONS).filter(|_| style == Style::Arrival) {
            while !in_flight.has_arrived(partition)? {}
            self.inspect(partition)?;
        }
        in_flight.wait()?;
        (0..PARTITIONS).try_for_each(|partition| self.inspect(partition))
    }

    fn inspect(&mut self, partition: usize) -> Result<()> {
        let mut bytes = [0; BYTES_EACH];
        self.buffer.download(partition * BYTES_EACH, &mut bytes)?;
        self.judge(expect_all(&format!("partition {partition}"), &self.contents(partition), &bytes));
        Ok(())
    }
}
