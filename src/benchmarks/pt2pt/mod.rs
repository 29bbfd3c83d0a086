//! Point-to-point benchmarks.

mod company;
mod ping_pong;
mod stream;
mod threaded;

pub use company::{Company, Link, wrong_rank_count};
pub use ping_pong::{Exchange, ping_pong};
pub use stream::{Stream, stream};
pub use threaded::threaded;

use super::family::Family;
use crate::error::Result;
use crate::mpi::{Direction, Message, Payload};
use crate::validate::{Area, Regions, Side, Source};

/// The procedures that carry a family's messages and have a large-count form.
pub fn counted_symbols(family: Family) -> &'static [&'static str] {
    match family {
        Family::Stream(Stream { persistent: true, .. }) | Family::PingPong(Exchange::Persistent, _) => {
            &["MPI_Send_init", "MPI_Recv_init"]
        }
        Family::Stream(_) => &["MPI_Isend", "MPI_Irecv"],
        Family::PingPong(Exchange::Simultaneous, _) => &["MPI_Isendrecv"],
        Family::PingPong(Exchange::Partitioned, _) => &[],
        _ => &["MPI_Send", "MPI_Recv"],
    }
}

/// Adds the `index`th message on a link, and its guards, to what validation watches.
fn watch<'a>(
    regions: &mut Regions<'a>,
    payload: &'a Payload,
    message: &Message,
    direction: Direction,
    link: Link,
    index: usize,
) -> Result<()> {
    let source = Source::Message { from: link.sender, to: Some(link.receiver), index };
    let (name, side) = match direction {
        Direction::Send => {
            (format!("send buffer of message {index} to rank {}", link.receiver), Side::Send(link.sender))
        }
        Direction::Receive => (
            format!("receive buffer of message {index} from rank {}", link.sender),
            Side::Receive(link.receiver),
        ),
    };
    let area = Area::of(&name, side, payload, message.buffer(), 0)?;
    match direction {
        Direction::Send => regions.keep(area, source),
        Direction::Receive => regions.receive(area, source),
    }
    regions.guard(&name, message.buffer());
    Ok(())
}
