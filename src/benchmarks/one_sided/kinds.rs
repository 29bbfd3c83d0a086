//! The one-sided calls, and the ways to synchronize them.

use crate::error::{Error, Result};
use crate::mpi::{Lock, WindowKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Put,
    Get,
    Accumulate,
    GetAccumulate,
    FetchAndOp,
    CompareAndSwap,
}

impl Call {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Put => "MPI_Put",
            Self::Get => "MPI_Get",
            Self::Accumulate => "MPI_Accumulate",
            Self::GetAccumulate => "MPI_Get_accumulate",
            Self::FetchAndOp => "MPI_Fetch_and_op",
            Self::CompareAndSwap => "MPI_Compare_and_swap",
        }
    }

    pub fn has_count(self) -> bool {
        !matches!(self, Self::FetchAndOp | Self::CompareAndSwap)
    }

    pub fn takes_op(self) -> bool {
        matches!(self, Self::Accumulate | Self::GetAccumulate | Self::FetchAndOp)
    }

    pub fn sends(self) -> bool {
        self != Self::Get
    }

    pub fn compares(self) -> bool {
        self == Self::CompareAndSwap
    }

    pub fn fetches(self) -> bool {
        !matches!(self, Self::Put | Self::Accumulate)
    }

    /// The buffers that the origin passes.
    pub fn buffers(self) -> usize {
        [self.sends(), self.compares(), self.fetches()].into_iter().map(usize::from).sum()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tempo {
    Latency,
    Bandwidth,
    BothWays,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Synchronization {
    Lock,
    Flush,
    FlushLocal,
    LockAll,
    Pscw,
    Fence,
}

impl Synchronization {
    pub const NAMED: &[(&str, Self)] = &[
        ("lock", Self::Lock),
        ("flush", Self::Flush),
        ("flush_local", Self::FlushLocal),
        ("lock_all", Self::LockAll),
        ("pscw", Self::Pscw),
        ("fence", Self::Fence),
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Lock => "MPI_Win_lock/unlock",
            Self::LockAll => "MPI_Win_lock_all/unlock_all",
            Self::Pscw => "MPI_Win_post/start/complete/wait",
            _ => self.symbols()[0],
        }
    }

    pub fn symbols(self) -> &'static [&'static str] {
        match self {
            Self::Lock => &["MPI_Win_lock", "MPI_Win_unlock"],
            Self::Flush => &["MPI_Win_flush", "MPI_Win_lock", "MPI_Win_unlock"],
            Self::FlushLocal => &["MPI_Win_flush_local", "MPI_Win_lock", "MPI_Win_unlock"],
            Self::LockAll => &["MPI_Win_lock_all", "MPI_Win_unlock_all"],
            Self::Pscw => &["MPI_Win_post", "MPI_Win_start", "MPI_Win_complete", "MPI_Win_wait"],
            Self::Fence => &["MPI_Win_fence"],
        }
    }

    /// Whether the target takes part in every iteration.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Pscw | Self::Fence)
    }
}

#[derive(Clone, Copy)]
pub struct OneSided {
    pub call: Call,
    pub tempo: Tempo,
}

impl OneSided {
    pub fn default_window_kind(self) -> WindowKind {
        if self.call == Call::GetAccumulate { WindowKind::Create } else { WindowKind::Allocate }
    }

    pub fn default_synchronization(self) -> Synchronization {
        match (self.call, self.tempo) {
            (Call::GetAccumulate, _) => Synchronization::Lock,
            (_, Tempo::BothWays) => Synchronization::Pscw,
            _ => Synchronization::Flush,
        }
    }

    pub fn accepts(self, synchronization: Synchronization) -> Result<()> {
        if self.tempo == Tempo::BothWays && !synchronization.is_active() {
            return Err(Error::usage("both ranks must take part in each epoch: use -s pscw or -s fence"));
        }
        Ok(())
    }

    /// Whether rank 1 makes calls too.
    pub fn is_mutual(self, synchronization: Synchronization) -> bool {
        synchronization.is_active() && self.tempo != Tempo::Bandwidth
    }

    /// The kind of lock that OMB takes.
    pub fn lock(self, synchronization: Synchronization) -> Lock {
        match self.call {
            Call::GetAccumulate => Lock::Exclusive,
            Call::FetchAndOp | Call::CompareAndSwap if synchronization == Synchronization::Lock => {
                Lock::Exclusive
            }
            _ => Lock::Shared,
        }
    }
}
