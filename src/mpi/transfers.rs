//! Point-to-point messages that have requests: nonblocking, persistent and partitioned.

use std::ffi::c_int;

use super::ffi::{self, narrow};
use super::request::Requests;
use super::route::Route;
use crate::error::Result;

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
        // SAFETY: this constant is never written.
        let (parts, comm, info) = (narrow::<c_int>(partitions)?, comm.raw, unsafe { ffi::RSMPI_INFO_NULL });
        // The count is an int in some headers and an MPI_Count in others.
        macro_rules! init {
            ($name:ident) => {
                call!($name(data, parts, narrow(each)?, datatype, peer, tag, comm, info, request))
            };
        }
        // SAFETY: the partitions fit in the buffer, which lives as long as the request.
        unsafe {
            match direction {
                Direction::Send => init!(MPI_Psend_init)?,
                Direction::Receive => init!(MPI_Precv_init)?,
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
