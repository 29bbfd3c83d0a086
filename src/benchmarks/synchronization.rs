//! The ways to open and close a one-sided epoch.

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
    /// In the order of the variants.
    pub const NAMED: &[(&str, Self)] = &[
        ("lock", Self::Lock),
        ("flush", Self::Flush),
        ("flush_local", Self::FlushLocal),
        ("lock_all", Self::LockAll),
        ("pscw", Self::Pscw),
        ("fence", Self::Fence),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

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
