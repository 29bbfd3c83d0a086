//! Collective operations, each a value that owns its buffers and its request.

mod arguments;
mod flow;
mod table;

use arguments::{Arguments, Arrays, Counts, narrow_all};
pub use flow::{Flow, Peers};
pub use table::OPERATIONS;

use super::buffer::Buffer;
use super::comm::Comm;
use super::ffi::{self, narrow};
use super::op::Op;
use super::payload::{Count, Payload};
use super::request::Requests;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Blocking,
    Nonblocking,
    Persistent,
}

impl Form {
    pub const ALL: [Self; 3] = [Self::Blocking, Self::Nonblocking, Self::Persistent];
}

/// How a call is told where each peer's payload lies.
#[derive(Clone, Copy)]
pub enum Spacing {
    Implicit,
    Items,
    Bytes,
    Addresses,
}

pub struct Operation {
    pub name: &'static str,
    pub title: &'static str,
    pub flow: Flow,
    pub spacing: Spacing,
    symbols: [[&'static str; 3]; 2],
    call: unsafe fn(&Arguments, Form, *mut ffi::MPI_Request) -> Result<()>,
}

impl Operation {
    pub fn symbol(&self, form: Form, large: bool) -> &'static str {
        self.symbols[usize::from(large)][form as usize]
    }

    pub fn peers(&self, comm: &Comm, root: bool) -> Peers {
        let neighbors = comm.neighbors();
        if self.flow.among_neighbors() {
            Peers { sources: neighbors.sources.len(), destinations: neighbors.destinations.len(), root }
        } else {
            Peers { sources: comm.size(), destinations: comm.size(), root }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Fixed(usize),
    /// Each rank in turn.
    Rotating,
}

/// How to call an operation.
#[derive(Clone, Copy)]
pub struct Manner {
    pub form: Form,
    pub op: Op,
    pub root: Root,
    pub in_place: bool,
}

impl Manner {
    pub fn plain(form: Form) -> Self {
        Self { form, op: Op::Sum, root: Root::Fixed(0), in_place: false }
    }
}

pub struct Collective<'a> {
    requests: Requests,
    arguments: Arguments,
    operation: &'static Operation,
    manner: Manner,
    comm: &'a Comm,
    payload: &'a Payload,
    send: Buffer,
    receive: Buffer,
}

impl<'a> Collective<'a> {
    /// Allocates the buffers and, for the persistent form, makes the request. Collective.
    pub fn new(
        operation: &'static Operation,
        manner: Manner,
        comm: &'a Comm,
        payload: &'a Payload,
    ) -> Result<Self> {
        let flow = operation.flow;
        let peers = operation.peers(comm, [Root::Fixed(comm.rank()), Root::Rotating].contains(&manner.root));
        let share = |rank| flow.share(payload.items(), rank, comm.size()).len();

        let (sent, received) = flow.payloads(peers);
        let send = Buffer::placed(payload.place(), payload.room(sent))?;
        let receive = Buffer::placed(
            payload.place(),
            match flow.splits_result() && !manner.in_place {
                true => share(comm.rank()) * payload.span(0).len().checked_div(payload.items()).unwrap_or(0),
                false => payload.room(received),
            },
        )?;

        // At least one entry, so that MPI never sees the address of an empty array.
        let slots = 0..peers.sources.max(peers.destinations).max(1);
        let step = operation.spacing.step(payload.items(), payload.span(0).len());
        let counts: Vec<usize> = slots.clone().map(share).collect();
        let offsets: Vec<usize> = slots.clone().map(|slot| slot * step).collect();
        let addresses: Vec<usize> = slots.clone().map(|slot| slot * payload.span(0).len()).collect();
        let arguments = Arguments {
            send: send.pointer(),
            receive: receive.pointer(),
            datatype: payload.datatype,
            op: manner.op.raw(),
            root: 0,
            comm: comm.raw,
            counts: match payload.count() {
                Count::Plain(_) => Counts::Plain(Arrays::new(share(0), &counts, &offsets)?),
                Count::Large(_) => Counts::Large(Arrays::new(share(0), &counts, &offsets)?),
            },
            datatypes: vec![payload.datatype; slots.len()],
            addresses: narrow_all(&addresses)?,
        };

        let requests = Requests::new(1)?;
        let mut collective = Self { requests, arguments, operation, manner, comm, payload, send, receive };
        collective.set_root(match manner.root {
            Root::Fixed(root) => root,
            Root::Rotating if manner.form == Form::Persistent => {
                return Err(Error::usage("the root of a persistent collective cannot rotate"));
            }
            Root::Rotating => 0,
        })?;
        collective.prepare()?;
        Ok(collective)
    }

    fn prepare(&mut self) -> Result<()> {
        if self.manner.form != Form::Persistent {
            return Ok(());
        }
        // SAFETY: the arguments describe our buffers, which live as long as the request.
        unsafe {
            (self.operation.call)(&self.arguments, Form::Persistent, self.requests.handles().as_mut_ptr())
        }
    }

    /// Gives a rotating root to the rank whose turn it is in this iteration.
    #[inline]
    pub fn rotate(&mut self, iteration: u64) -> Result<()> {
        match self.manner.root {
            Root::Rotating => self.set_root((iteration % self.comm.size() as u64) as usize),
            Root::Fixed(_) => Ok(()),
        }
    }

    fn set_root(&mut self, root: usize) -> Result<()> {
        self.arguments.root = narrow(root)?;
        (self.arguments.send, self.arguments.receive) = (self.send.pointer(), self.receive.pointer());
        if self.is_in_place() {
            let unused = match self.operation.flow {
                Flow::Scatter => &mut self.arguments.receive,
                _ => &mut self.arguments.send,
            };
            // SAFETY: this constant is never written.
            *unused = unsafe { ffi::mpimark_IN_PLACE };
        }
        Ok(())
    }

    /// Passes null for both buffers, or else one address for both, as careless callers do at count 0.
    pub fn confuse_buffers(&mut self, null: bool) -> Result<()> {
        if self.payload.items() > 0 {
            return Err(Error::usage("a collective that moves data needs real buffers"));
        }
        let address = if null { std::ptr::null_mut() } else { self.receive.pointer() };
        (self.arguments.send, self.arguments.receive) = (address, address);
        Ok(())
    }

    pub fn root(&self) -> usize {
        self.arguments.root as usize
    }

    /// Whether this rank passes `MPI_IN_PLACE`.
    pub fn is_in_place(&self) -> bool {
        let flow = self.operation.flow;
        self.manner.in_place && flow.works_in_place() && (!flow.has_root() || self.root() == self.comm.rank())
    }

    pub fn flow(&self) -> Flow {
        self.operation.flow
    }

    pub fn op(&self) -> Op {
        self.manner.op
    }

    pub fn comm(&self) -> &'a Comm {
        self.comm
    }

    pub fn payload(&self) -> &'a Payload {
        self.payload
    }

    /// The send buffer and the receive buffer. A broadcast uses only the second.
    pub fn buffers(&self) -> [&Buffer; 2] {
        [&self.send, &self.receive]
    }

    /// Begins the operation. The blocking form also completes it.
    #[inline]
    pub fn start(&mut self) -> Result<()> {
        let request = match self.manner.form {
            Form::Persistent => return self.requests.start(),
            Form::Nonblocking => self.requests.for_posting(),
            Form::Blocking => self.requests.handles(),
        };
        // SAFETY: the arguments describe our buffers, which live as long as the request.
        unsafe { (self.operation.call)(&self.arguments, self.manner.form, request.as_mut_ptr()) }
    }

    #[inline]
    pub fn test(&mut self) -> Result<bool> {
        self.requests.test()
    }

    #[inline]
    pub fn finish(&mut self) -> Result<()> {
        if self.manner.form == Form::Blocking { Ok(()) } else { self.requests.wait() }
    }

    pub fn free(self) -> Result<()> {
        self.requests.free()
    }
}
