//! Point-to-point messages that have requests: nonblocking, persistent and partitioned.

use std::ffi::c_int;

use super::ffi::{self, narrow};
use super::request::{InFlight, Requests};
use super::route::Route;
use crate::error::Result;

/// Calls one of the procedures that make a request from a route.
macro_rules! request {
    ($plain:ident / $large:ident, $route:expr, $request:expr) => {{
        let Route { comm, message, peer, tag } = $route;
        let (data, datatype) = message.parts();
        // SAFETY: the buffer holds the payload, and the `Requests` that own the handle own the route.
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

/// Messages that start together, with their requests.
pub struct Transfers<'a> {
    requests: Requests<Vec<Route<'a>>>,
    /// Which call posts each message anew, unless the requests are persistent.
    posts: Option<Direction>,
}

impl<'a> Transfers<'a> {
    /// Messages that complete in one `MPI_Waitall`.
    pub fn window(direction: Direction, routes: Vec<Route<'a>>, persistent: bool) -> Result<Self> {
        let requests = Requests::many(routes.len(), routes)?;
        if persistent {
            Self::init(direction, requests)
        } else {
            Ok(Self { requests, posts: Some(direction) })
        }
    }

    /// One persistent message.
    pub fn persistent(direction: Direction, route: Route<'a>) -> Result<Self> {
        Self::init(direction, Requests::one(vec![route]))
    }

    fn init(direction: Direction, mut requests: Requests<Vec<Route<'a>>>) -> Result<Self> {
        let (routes, handles) = requests.idle()?;
        for (route, request) in routes.iter().zip(handles) {
            match direction {
                Direction::Send => request!(MPI_Send_init / MPI_Send_init_c, route, request)?,
                Direction::Receive => request!(MPI_Recv_init / MPI_Recv_init_c, route, request)?,
            }
        }
        Ok(Self { requests, posts: None })
    }

    /// One persistent message in equal partitions. Elements past the last whole partition stay behind.
    pub fn partitioned(direction: Direction, route: Route<'a>, partitions: usize) -> Result<Self> {
        let mut requests = Requests::partitioned(partitions, vec![route.clone()]);
        let Route { comm, ref message, peer, tag } = route;
        let ((data, datatype), request) = (message.parts(), requests.idle()?.1.as_mut_ptr());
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
        Ok(Self { requests, posts: None })
    }

    /// Posts every message, or starts every persistent request.
    #[inline]
    pub fn start(&mut self) -> Result<InFlight<'_>> {
        let Some(direction) = self.posts else { return self.requests.start() };
        self.requests.post(|routes, handles| {
            routes.iter().zip(handles).try_for_each(|(route, request)| match direction {
                Direction::Send => request!(MPI_Isend / MPI_Isend_c, route, request),
                Direction::Receive => request!(MPI_Irecv / MPI_Irecv_c, route, request),
            })
        })
    }

    pub fn free(self) -> Result<()> {
        self.requests.free()
    }
}
