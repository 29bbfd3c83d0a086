//! The one-sided calls, and how many of them an epoch holds.

use crate::benchmarks::synchronization::Synchronization;
use crate::mpi::Lock;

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

    pub fn is_atomic(self) -> bool {
        self.takes_op() || self.compares()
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
pub enum Load {
    OneCall,
    Window,
    WindowEachWay,
}

#[derive(Clone, Copy)]
pub struct OneSided {
    pub call: Call,
    pub load: Load,
}

impl OneSided {
    /// Whether rank 1 makes calls too.
    pub fn is_mutual(self, synchronization: Synchronization) -> bool {
        synchronization.is_active() && self.load != Load::Window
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
