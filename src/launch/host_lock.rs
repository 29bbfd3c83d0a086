//! A lock among the processes of one host. It ends with its process and leaves nothing behind, since it is
//! a name in Linux's abstract socket namespace. Nothing is ever sent to it.

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

pub struct HostLock {
    _socket: Option<UnixDatagram>,
}

impl HostLock {
    /// `None` if it is held already. Where sockets are forbidden, it is granted to all.
    pub fn acquire(name: &str) -> Option<Self> {
        let address = SocketAddr::from_abstract_name(format!("mpimark/{name}"));
        match address.and_then(|address| UnixDatagram::bind_addr(&address)) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => None,
            socket => Some(Self { _socket: socket.ok() }),
        }
    }
}
