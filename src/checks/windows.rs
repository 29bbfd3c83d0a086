//! Uses of windows that go wrong in practice, on every kind of window and with all ranks.

use super::check::Check;
use super::expect::{expect, expect_all};
use super::generated::Pool;
use crate::error::Result;
use crate::measure::Pulse;
use crate::mpi::{Buffer, Comm, Element, Lock, Message, Op, Payload, Target, Window, WindowKind};
use crate::random::{key, mix};

type Use = fn(&Comm, WindowKind) -> Result<()>;

pub fn all() -> Vec<Check> {
    let uses: [(&str, &str, Use); 3] = [
        ("lone-exposer", "MPI_Win_fence", lone_exposer),
        ("odd-sizes", "MPI_Put", odd_sizes),
        ("counter", "MPI_Fetch_and_op", counter),
    ];
    let checks_of = |&(kind_name, kind): &(&str, WindowKind)| {
        uses.map(|(name, symbol, body)| {
            Check::new(format!("windows/{kind_name}/{name}"), &[kind.symbols()[0], symbol], move |job| {
                body(job.world(), kind)
            })
            .like(Pool::standing_in("one-sided calls").with("window", kind.symbols()[0]).with("call", symbol))
        })
    };
    WindowKind::NAMED.iter().flat_map(checks_of).collect()
}

fn bytes_of(rank: usize, len: usize) -> Vec<u8> {
    // Never zero, which is what a window starts with.
    (0..len as u64).map(|at| mix(key(&[rank as u64, len as u64]), at) as u8 | 1).collect()
}

fn contents(buffer: &Buffer) -> Result<Vec<u8>> {
    let mut bytes = vec![0; buffer.len()];
    buffer.download(0, &mut bytes).map(|()| bytes)
}

/// Rank 0 exposes memory and the others none. All fence; each puts a block and then gets its neighbour's.
fn lone_exposer(comm: &Comm, kind: WindowKind) -> Result<()> {
    const BLOCK: usize = 64;
    let (rank, next) = (comm.rank(), (comm.rank() + 1) % comm.size());
    let payload = Payload::new(Element::UINT8_T, BLOCK, false)?;
    let (own, fetched) = (Message::new(&payload)?, Message::new(&payload)?);
    own.buffer().upload(0, &bytes_of(rank, BLOCK))?;

    let window = Window::new(comm, kind, if rank == 0 { BLOCK * comm.size() } else { 0 }, 0)?;
    let block = |rank| Target { rank: 0, offset: rank * BLOCK };
    window.fenced(2, |epoch, index| {
        if index == 0 { epoch.put(&own, block(rank)) } else { epoch.get(&fetched, block(next)) }
    })?;
    window.free()?;
    expect_all("the block fetched from rank 0", &bytes_of(next, BLOCK), &contents(fetched.buffer())?)
}

/// Each rank fills the next one's window, whose size is not round.
fn odd_sizes(comm: &Comm, kind: WindowKind) -> Result<()> {
    let (rank, ranks) = (comm.rank(), comm.size());
    let mut verdict = Ok(());
    for len in [1, 3, 8, 12, 24, 100, 1000, 4100] {
        let payload = Payload::new(Element::UINT8_T, len, false)?;
        let message = Message::new(&payload)?;
        message.buffer().upload(0, &bytes_of(rank, len))?;
        let window = Window::new(comm, kind, len, (rank + 1) % ranks)?;
        window.fenced(1, |epoch, _| epoch.put(&message, Target { rank: (rank + 1) % ranks, offset: 0 }))?;
        let (expected, actual) = (bytes_of((rank + ranks - 1) % ranks, len), contents(window.memory())?);
        verdict = verdict.and(expect_all(&format!("a window of {len} bytes"), &expected, &actual));
        window.free()?;
    }
    verdict
}

/// All ranks draw tickets from one counter at once. Each ticket must be drawn exactly once.
fn counter(comm: &Comm, kind: WindowKind) -> Result<()> {
    // A large job draws fewer on each rank, so that a wave stays short.
    const WAVES: usize = 10;
    let draws = (1000 / comm.size()).clamp(1, 10);
    let read = |buffer: &Buffer| {
        let mut bytes = [0; 8];
        buffer.download(0, &mut bytes).map(|()| i64::from_ne_bytes(bytes))
    };
    let payload = Payload::new(Element::INT64_T, 1, false)?;
    let (one, ticket) = (Message::new(&payload)?, Message::new(&payload)?);
    one.buffer().upload(0, &1i64.to_ne_bytes())?;

    let window = Window::new(comm, kind.lockable(), 64, 0)?;
    let tickets = window.all_locked(|epoch| {
        let draw = |_| {
            epoch.fetch_and_op(&one, &ticket, Op::Sum, Target { rank: 0, offset: 0 })?;
            epoch.flush(0)?;
            read(ticket.buffer())
        };
        let (mut tickets, mut pulse) = (Vec::new(), Pulse::start());
        for _ in 0..WAVES {
            tickets.extend((0..draws).map(draw).collect::<Result<Vec<i64>>>()?);
            comm.meet()?;
            pulse.beat()?;
        }
        Ok(tickets)
    })?;
    comm.meet()?;
    let count = window.locked(comm.rank(), Lock::Exclusive, |_| read(window.memory()))?;
    window.free()?;

    // The other ranks have no tickets to look at, and nobody has touched their counters.
    let mut drawn = comm.gather(&tickets)?.concat();
    drawn.sort_unstable();
    let total = drawn.len() as i64;
    expect_all("the tickets in order", &Vec::from_iter(0..total), &drawn)?;
    expect("the counter", total, count)
}
