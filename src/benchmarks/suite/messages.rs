//! What validation watches of a point-to-point message.

use crate::benchmarks::ranks::Link;
use crate::error::Result;
use crate::mpi::{Direction, Message, Payload};
use crate::validate::{Area, Regions, Side, Source};

/// One of the messages on a link.
#[derive(Clone, Copy)]
pub struct Slot {
    pub link: Link,
    pub index: usize,
    /// Messages of a link carry the same data exactly if this is the same.
    pub data: usize,
}

impl Slot {
    pub fn only(link: Link) -> Self {
        Self { link, index: 0, data: 0 }
    }

    /// A message in a new buffer, which `regions` watches together with its guards.
    pub fn message<'a>(
        self,
        direction: Direction,
        payload: &'a Payload<'a>,
        regions: &mut Regions<'a>,
    ) -> Result<Message<'a>> {
        let message = Message::new(payload)?;
        self.watch(direction, payload, &message, regions).map(|()| message)
    }

    /// The same for a message that is there already.
    pub fn watch<'a>(
        self,
        direction: Direction,
        payload: &'a Payload<'a>,
        message: &Message,
        regions: &mut Regions<'a>,
    ) -> Result<()> {
        let Self { link: Link { sender, receiver }, index, data } = self;
        let (name, side) = match direction {
            Direction::Send => {
                (format!("send buffer of message {index} to rank {receiver}"), Side::Send(sender))
            }
            Direction::Receive => {
                (format!("receive buffer of message {index} from rank {sender}"), Side::Receive(receiver))
            }
        };
        let area = Area::of(&name, side, payload, message.buffer(), 0)?;
        let source = Source::Message { from: sender, to: Some(receiver), index: data };
        match direction {
            Direction::Send => regions.keep(area, source),
            Direction::Receive => regions.receive(area, source),
        }
        regions.guard(&name, message.buffer());
        Ok(())
    }
}
