//! Where a buffer lies.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    #[default]
    Host,
    Device,
    /// Migrates between the host and the device as either touches it.
    Managed,
    /// The same, and touched by the device before each iteration.
    ManagedOnDevice,
    ManagedOnHost,
}

impl Place {
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Device => "device",
            Self::Managed => "managed",
            Self::ManagedOnDevice => "device-touched managed",
            Self::ManagedOnHost => "host-touched managed",
        }
    }

    pub fn is_managed(self) -> bool {
        self == Self::Managed || self.is_touched()
    }

    pub fn is_touched(self) -> bool {
        matches!(self, Self::ManagedOnDevice | Self::ManagedOnHost)
    }
}
