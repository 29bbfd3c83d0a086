//! One collective operation, as a value that owns its buffers and its request.

use super::arguments::{Arguments, Arrays, Counts, narrow_all};
use super::flow::Flow;
use super::operation::{Form, Operation};
use crate::error::{Error, Result};
use crate::mpi::buffer::Buffer;
use crate::mpi::comm::Comm;
use crate::mpi::ffi::{self, narrow};
use crate::mpi::op::Op;
use crate::mpi::payload::{Count, Payload};
use crate::mpi::request::{InFlight, Requests};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Fixed(usize),
    /// Each rank in turn.
    Rotating,
}

/// How to call an operation.
#[derive(Clone, Copy)]
pub struct CallOptions {
    pub form: Form,
    pub op: Op,
    pub root: Root,
    pub in_place: bool,
}

impl CallOptions {
    pub fn plain(form: Form) -> Self {
        Self { form, op: Op::Sum, root: Root::Fixed(0), in_place: false }
    }
}

pub struct Collective<'a> {
    requests: Requests<Memory>,
    operation: &'static Operation,
    options: CallOptions,
    comm: &'a Comm<'a>,
    payload: &'a Payload<'a>,
}

/// All that a call points to.
struct Memory {
    arguments: Arguments,
    send: Buffer,
    receive: Buffer,
}

impl<'a> Collective<'a> {
    /// Allocates the buffers and, for the persistent form, makes the request. Collective.
    pub fn new(
        operation: &'static Operation,
        options: CallOptions,
        comm: &'a Comm<'a>,
        payload: &'a Payload<'a>,
    ) -> Result<Self> {
        let flow = operation.flow;
        let peers = operation.peers(comm, [Root::Fixed(comm.rank()), Root::Rotating].contains(&options.root));
        let share = |rank| flow.share(payload.items(), rank, comm.size()).len();

        let (sent, received) = flow.payloads(peers);
        let send = Buffer::placed(payload.place(), payload.room(sent))?;
        let receive = Buffer::placed(
            payload.place(),
            match flow.splits_result() && !options.in_place {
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
            op: options.op.raw(),
            root: 0,
            comm: comm.raw,
            counts: match payload.count() {
                Count::Plain(_) => Counts::Plain(Arrays::new(share(0), &counts, &offsets)?),
                Count::Large(_) => Counts::Large(Arrays::new(share(0), &counts, &offsets)?),
            },
            datatypes: vec![payload.datatype; slots.len()],
            addresses: narrow_all(&addresses)?,
        };

        let requests = Requests::one(Memory { arguments, send, receive });
        let mut collective = Self { requests, operation, options, comm, payload };
        collective.set_root(match options.root {
            Root::Fixed(root) => root,
            Root::Rotating if options.form == Form::Persistent => {
                return Err(Error::bug("the root of a persistent collective cannot rotate"));
            }
            Root::Rotating => 0,
        })?;
        if options.form == Form::Persistent {
            collective.call_while_idle()?;
        }
        Ok(collective)
    }

    /// Frees the persistent request, and makes it anew. Collective.
    pub fn renew(&mut self) -> Result<()> {
        if self.options.form != Form::Persistent {
            return Err(Error::bug("only a persistent collective has a request to renew"));
        }
        self.requests.release()?;
        self.call_while_idle()
    }

    /// Makes the blocking call, or the one that makes the persistent request.
    #[inline]
    fn call_while_idle(&mut self) -> Result<()> {
        let (memory, request) = self.requests.idle()?;
        // SAFETY: the arguments describe our buffers, which live as long as the request.
        unsafe { (self.operation.call)(&memory.arguments, self.options.form, request.as_mut_ptr()) }
    }

    /// Gives a rotating root to the rank whose turn it is in this iteration.
    #[inline]
    pub fn rotate(&mut self, iteration: u64) -> Result<()> {
        match self.options.root {
            Root::Rotating => self.set_root((iteration % self.comm.size() as u64) as usize),
            Root::Fixed(_) => Ok(()),
        }
    }

    fn set_root(&mut self, root: usize) -> Result<()> {
        let is_in_place = self.is_in_place_with(root);
        let Memory { arguments, send, receive } = self.requests.idle()?.0;
        arguments.root = narrow(root)?;
        (arguments.send, arguments.receive) = (send.pointer(), receive.pointer());
        if is_in_place {
            let unused = match self.operation.flow {
                Flow::Scatter => &mut arguments.receive,
                _ => &mut arguments.send,
            };
            // SAFETY: this constant is never written.
            *unused = unsafe { ffi::mpimark_IN_PLACE };
        }
        Ok(())
    }

    /// Passes null for both buffers, or else one address for both, as careless callers do at count 0.
    pub fn confuse_buffers(&mut self, null: bool) -> Result<()> {
        if self.payload.items() > 0 {
            return Err(Error::bug("a collective that moves data needs real buffers"));
        }
        let Memory { arguments, receive, .. } = self.requests.idle()?.0;
        let address = if null { std::ptr::null_mut() } else { receive.pointer() };
        (arguments.send, arguments.receive) = (address, address);
        Ok(())
    }

    pub fn root(&self) -> usize {
        self.requests.memory().arguments.root as usize
    }

    /// Whether this rank passes `MPI_IN_PLACE`.
    pub fn is_in_place(&self) -> bool {
        self.is_in_place_with(self.root())
    }

    fn is_in_place_with(&self, root: usize) -> bool {
        let flow = self.operation.flow;
        self.options.in_place && flow.works_in_place() && (!flow.has_root() || root == self.comm.rank())
    }

    pub fn flow(&self) -> Flow {
        self.operation.flow
    }

    pub fn op(&self) -> Op {
        self.options.op
    }

    pub fn comm(&self) -> &'a Comm<'a> {
        self.comm
    }

    pub fn payload(&self) -> &'a Payload<'a> {
        self.payload
    }

    /// The send buffer and the receive buffer. A broadcast uses only the second.
    pub fn buffers(&self) -> [&Buffer; 2] {
        let Memory { send, receive, .. } = self.requests.memory();
        [send, receive]
    }

    /// Performs the operation from start to end, in any form.
    #[inline]
    pub fn run(&mut self) -> Result<()> {
        if self.options.form == Form::Blocking { self.call_while_idle() } else { self.start()?.wait() }
    }

    /// Begins the nonblocking or the persistent form.
    #[inline]
    pub fn start(&mut self) -> Result<InFlight<'_>> {
        match self.options.form {
            Form::Blocking => Err(Error::bug("a blocking collective has no request")),
            Form::Persistent => self.requests.start(),
            // SAFETY: the arguments describe our buffers, which live as long as the request.
            Form::Nonblocking => self.requests.post(|memory, request| unsafe {
                (self.operation.call)(&memory.arguments, Form::Nonblocking, request.as_mut_ptr())
            }),
        }
    }

    pub fn free(self) -> Result<()> {
        self.requests.free()
    }
}
