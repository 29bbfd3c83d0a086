//! Point-to-point calls: blocking, nonblocking, persistent and partitioned.

use std::ffi::c_int;

use super::comm::Comm;
use super::ffi::{self, narrow};
use super::payload::Message;
use super::request::Requests;
use crate::error::{Error, Result};

/// A message with its envelope.
#[derive(Clone)]
pub struct Route<'a> {
    comm: &'a Comm,
    message: Message<'a>,
    peer: c_int,
    pub tag: c_int,
}

impl<'a> Route<'a> {
    pub fn new(comm: &'a Comm, message: Message<'a>, peer: usize, tag: c_int) -> Result<Self> {
        Ok(Self { comm, message, peer: narrow(peer)?, tag })
    }

    pub fn message(&self) -> &Message<'a> {
        &self.message
    }

    #[inline]
    pub fn send(&self) -> Result<()> {
        let (data, datatype) = self.message.parts();
        // SAFETY: a message's buffer holds its payload.
        unsafe {
            call_counted!(self.message.payload, |count| MPI_Send
                / MPI_Send_c(data, count, datatype, self.peer, self.tag, self.comm.raw))
        }
    }

    #[inline]
    pub fn receive(&self) -> Result<()> {
        let (data, datatype) = self.message.parts();
        // SAFETY: a message's buffer holds its payload.
        unsafe {
            let status = ffi::RSMPI_STATUS_IGNORE;
            call_counted!(self.message.payload, |count| MPI_Recv
                / MPI_Recv_c(data, count, datatype, self.peer, self.tag, self.comm.raw, status))
        }
    }
}

/// Calls one of the procedures that make a request from a route.
macro_rules! request {
    ($plain:ident / $large:ident, $route:expr, $request:expr) => {{
        let Route { comm, message, peer, tag } = $route;
        let (data, datatype) = message.parts();
        // SAFETY: the buffer holds the payload, and the `Transfers` that owns the request owns the route.
        unsafe {
            call_counted!(message.payload, |count| $plain
                / $large(data, count, datatype, *peer, *tag, comm.raw, $request))
        }
    }};
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Send,
    Receive,
}

/// Messages that are under way together, with their requests.
pub struct Transfers<'a> {
    requests: Requests,
    routes: Vec<Route<'a>>,
    direction: Direction,
    persistent: bool,
}

impl<'a> Transfers<'a> {
    pub fn new(direction: Direction, routes: Vec<Route<'a>>, persistent: bool) -> Result<Self> {
        let mut requests = Requests::new(routes.len())?;
        for (route, request) in routes.iter().zip(requests.handles()).filter(|_| persistent) {
            match direction {
                Direction::Send => request!(MPI_Send_init / MPI_Send_init_c, route, request)?,
                Direction::Receive => request!(MPI_Recv_init / MPI_Recv_init_c, route, request)?,
            }
        }
        Ok(Self { requests, routes, direction, persistent })
    }

    /// One persistent transfer in equal partitions. Elements past the last whole partition stay behind.
    pub fn partitioned(direction: Direction, route: Route<'a>, partitions: usize) -> Result<Self> {
        let mut requests = Requests::new(1)?;
        let Route { comm, ref message, peer, tag } = route;
        let ((data, datatype), request) = (message.parts(), requests.handles().as_mut_ptr());
        let each = message.payload.items() / partitions.max(1);
        // SAFETY: the partitions fit in the buffer, which lives as long as the request.
        unsafe {
            let (comm, info, parts) = (comm.raw, ffi::RSMPI_INFO_NULL, narrow::<c_int>(partitions)?);
            // `narrow`, because the count is an int in some headers and an MPI_Count in others.
            match direction {
                Direction::Send => call!(MPI_Psend_init(
                    data,
                    parts,
                    narrow(each)?,
                    datatype,
                    peer,
                    tag,
                    comm,
                    info,
                    request
                ))?,
                Direction::Receive => call!(MPI_Precv_init(
                    data,
                    parts,
                    narrow(each)?,
                    datatype,
                    peer,
                    tag,
                    comm,
                    info,
                    request
                ))?,
            }
        }
        Ok(Self { requests, routes: vec![route], direction, persistent: true })
    }

    /// Posts every message, or starts every persistent request.
    #[inline]
    pub fn start_all(&mut self) -> Result<()> {
        if self.persistent {
            return self.requests.start_all();
        }
        for (route, request) in self.routes.iter().zip(self.requests.for_posting()) {
            match self.direction {
                Direction::Send => request!(MPI_Isend / MPI_Isend_c, route, request)?,
                Direction::Receive => request!(MPI_Irecv / MPI_Irecv_c, route, request)?,
            }
        }
        Ok(())
    }

    #[inline]
    pub fn wait_all(&mut self) -> Result<()> {
        self.requests.wait_all()
    }

    /// Starts a lone persistent request.
    #[inline]
    pub fn start(&mut self) -> Result<()> {
        self.requests.start()
    }

    #[inline]
    pub fn wait(&mut self) -> Result<()> {
        self.requests.wait()
    }

    /// Marks one partition of a started partitioned send as ready.
    #[inline]
    pub fn ready(&mut self, partition: usize) -> Result<()> {
        // SAFETY: the request is live.
        unsafe { call!(MPI_Pready(narrow(partition)?, self.requests.handles()[0])) }
    }

    pub fn ready_range(&mut self, first: usize, last: usize) -> Result<()> {
        // SAFETY: the request is live.
        unsafe { call!(MPI_Pready_range(narrow(first)?, narrow(last)?, self.requests.handles()[0])) }
    }

    pub fn ready_list(&mut self, partitions: &[usize]) -> Result<()> {
        let mut list: Vec<c_int> =
            partitions.iter().map(|&partition| narrow(partition)).collect::<Result<_>>()?;
        // SAFETY: the request is live, and the list has that length. Some headers leave out its `const`.
        unsafe { call!(MPI_Pready_list(narrow(list.len())?, list.as_mut_ptr(), self.requests.handles()[0])) }
    }

    /// Whether one partition of a started partitioned receive is there.
    pub fn has_arrived(&mut self, partition: usize) -> Result<bool> {
        let mut arrived = 0;
        // SAFETY: the request is live, and MPI writes one int.
        unsafe { call!(MPI_Parrived(self.requests.handles()[0], narrow(partition)?, &mut arrived))? };
        Ok(arrived != 0)
    }

    pub fn test(&mut self) -> Result<bool> {
        self.requests.test()
    }

    pub fn free(self) -> Result<()> {
        self.requests.free()
    }
}

impl Route<'_> {
    /// Returns once the peer's thread has come to the same point, unseen by profilers.
    pub fn greet(&self, incoming: &Self) -> Result<()> {
        let ((out, datatype), (into, _)) = (self.message.parts(), incoming.message.parts());
        // SAFETY: nothing is read or written.
        unsafe {
            let (comm, status) = (self.comm.raw, ffi::RSMPI_STATUS_IGNORE);
            call!(PMPI_Sendrecv(
                out,
                0,
                datatype,
                self.peer,
                self.tag,
                into,
                0,
                datatype,
                incoming.peer,
                incoming.tag,
                comm,
                status
            ))
        }
    }

    /// `MPI_Isendrecv` and its wait: sends this route's message while receiving one like it.
    #[inline]
    pub fn exchange(&self, incoming: &Self) -> Result<()> {
        let ((out, datatype), (into, _)) = (self.message.parts(), incoming.message.parts());
        if incoming.message.buffer().len() < self.message.payload.room(1) {
            return Err(Error::usage("the two messages of an exchange differ in size"));
        }
        // SAFETY: both buffers hold the payload, and the request completes before they are released.
        unsafe {
            let (mut request, comm) = (ffi::RSMPI_REQUEST_NULL, self.comm.raw);
            call_counted!(self.message.payload, |count| MPI_Isendrecv
                / MPI_Isendrecv_c(
                    out,
                    count,
                    datatype,
                    self.peer,
                    self.tag,
                    into,
                    count,
                    datatype,
                    incoming.peer,
                    incoming.tag,
                    comm,
                    &mut request
                ))?;
            call!(MPI_Wait(&mut request, ffi::RSMPI_STATUS_IGNORE))
        }
    }
}
