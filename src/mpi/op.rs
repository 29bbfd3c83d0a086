//! The predefined operations of reductions and accumulates.

use super::element::{Class, Element};
use super::ffi;

macro_rules! ops {
    ($($op:ident $name:literal $handle:ident [$($class:ident)*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::enum_variant_names, reason = "`NoOp` is the standard's name")]
        pub enum Op { $($op),* }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$op),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$op => $name),* }
            }

            pub fn is_logical(self) -> bool {
                matches!(self, Self::Land | Self::Lor | Self::Lxor)
            }

            /// Whether the standard defines this operation on that type.
            pub fn allows(self, element: &Element) -> bool {
                match self { $(Self::$op => matches!(element.class, $(Class::$class)|*)),* }
            }

            pub(super) fn raw(self) -> ffi::MPI_Op {
                // SAFETY: these constants are never written.
                unsafe { match self { $(Self::$op => ffi::$handle),* } }
            }
        }
    };
}

ops! {
    Sum     "MPI_SUM"     RSMPI_SUM       [Signed Unsigned Real Complex];
    Prod    "MPI_PROD"    RSMPI_PROD      [Signed Unsigned Real Complex];
    Min     "MPI_MIN"     RSMPI_MIN       [Signed Unsigned Real];
    Max     "MPI_MAX"     RSMPI_MAX       [Signed Unsigned Real];
    Land    "MPI_LAND"    RSMPI_LAND      [Signed Unsigned Logical];
    Lor     "MPI_LOR"     RSMPI_LOR       [Signed Unsigned Logical];
    Lxor    "MPI_LXOR"    RSMPI_LXOR      [Signed Unsigned Logical];
    Band    "MPI_BAND"    RSMPI_BAND      [Signed Unsigned];
    Bor     "MPI_BOR"     RSMPI_BOR       [Signed Unsigned];
    Bxor    "MPI_BXOR"    RSMPI_BXOR      [Signed Unsigned];
    Replace "MPI_REPLACE" mpimark_REPLACE [Signed Unsigned Logical Real Complex];
    NoOp    "MPI_NO_OP"   mpimark_NO_OP   [Signed Unsigned Logical Real Complex];
}
