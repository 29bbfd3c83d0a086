//! The predefined datatypes.

use std::ffi::{c_int, c_long, c_longlong, c_short};
use std::fmt;

use super::ffi;

/// The groups by which the standard says which operations a type allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Character,
    Signed,
    Unsigned,
    Logical,
    Real,
    Complex,
}

pub struct Element {
    pub name: &'static str,
    pub class: Class,
    pub size: usize,
    handle: fn() -> ffi::MPI_Datatype,
}

const LONG_DOUBLE: usize = ffi::mpimark_LONG_DOUBLE_SIZE as usize;

macro_rules! elements {
    ($($name:ident $handle:ident $class:ident $size:expr;)*) => {
        #[allow(dead_code, reason = "most are reached through `ALL` only")]
        impl Element {
            $(pub const $name: &Self = &Self {
                name: concat!("MPI_", stringify!($name)),
                class: Class::$class,
                size: $size,
                // SAFETY: this constant is never written.
                handle: || unsafe { ffi::$handle },
            };)*
            pub const ALL: &[&Self] = &[$(Self::$name),*];
        }
    };
}

elements! {
    CHAR                  mpimark_CHAR                  Character 1;
    SIGNED_CHAR           mpimark_SIGNED_CHAR           Signed    1;
    SHORT                 mpimark_SHORT                 Signed    size_of::<c_short>();
    INT                   mpimark_INT                   Signed    size_of::<c_int>();
    LONG                  mpimark_LONG                  Signed    size_of::<c_long>();
    LONG_LONG             mpimark_LONG_LONG             Signed    size_of::<c_longlong>();
    UNSIGNED_CHAR         mpimark_UNSIGNED_CHAR         Unsigned  1;
    UNSIGNED_SHORT        mpimark_UNSIGNED_SHORT        Unsigned  size_of::<c_short>();
    UNSIGNED              mpimark_UNSIGNED              Unsigned  size_of::<c_int>();
    UNSIGNED_LONG         mpimark_UNSIGNED_LONG         Unsigned  size_of::<c_long>();
    UNSIGNED_LONG_LONG    mpimark_UNSIGNED_LONG_LONG    Unsigned  size_of::<c_longlong>();
    INT8_T                mpimark_INT8_T                Signed    1;
    INT16_T               mpimark_INT16_T               Signed    2;
    INT32_T               mpimark_INT32_T               Signed    4;
    INT64_T               mpimark_INT64_T               Signed    8;
    UINT8_T               mpimark_UINT8_T               Unsigned  1;
    UINT16_T              mpimark_UINT16_T              Unsigned  2;
    UINT32_T              mpimark_UINT32_T              Unsigned  4;
    UINT64_T              mpimark_UINT64_T              Unsigned  8;
    C_BOOL                mpimark_C_BOOL                Logical   1;
    FLOAT                 mpimark_FLOAT                 Real      4;
    DOUBLE                mpimark_DOUBLE                Real      8;
    LONG_DOUBLE           mpimark_LONG_DOUBLE           Real      LONG_DOUBLE;
    C_FLOAT_COMPLEX       mpimark_C_FLOAT_COMPLEX       Complex   8;
    C_DOUBLE_COMPLEX      mpimark_C_DOUBLE_COMPLEX      Complex   16;
    C_LONG_DOUBLE_COMPLEX mpimark_C_LONG_DOUBLE_COMPLEX Complex   2 * LONG_DOUBLE;
}

impl Element {
    pub fn raw(&self) -> ffi::MPI_Datatype {
        (self.handle)()
    }

    /// The size of one real number of a floating-point type, or of the whole of any other type.
    pub fn part_size(&self) -> usize {
        if self.class == Class::Complex { self.size / 2 } else { self.size }
    }

    /// The leading bytes of each part that carry its value: x87's long double has padding after ten.
    pub fn significant_bytes(&self) -> usize {
        let padded = self.part_size() > 10 && ffi::mpimark_LONG_DOUBLE_DIGITS == 64;
        if padded { 10 } else { self.part_size() }
    }

    /// Stores one real number in `part`, in the C type of that size.
    pub fn store_real(value: f64, part: &mut [u8]) {
        if part.len() == 4 {
            part.copy_from_slice(&(value as f32).to_ne_bytes());
        } else if part.len() == 8 {
            part.copy_from_slice(&value.to_ne_bytes());
        } else if part.len() == LONG_DOUBLE {
            // SAFETY: `part` has the size of a long double.
            unsafe { ffi::mpimark_store_long_double(value, part.as_mut_ptr().cast()) };
            part[Self::LONG_DOUBLE.significant_bytes()..].fill(0);
        }
    }

    pub fn load_real(part: &[u8]) -> f64 {
        if let Ok(bytes) = part.try_into() {
            f32::from_ne_bytes(bytes).into()
        } else if let Ok(bytes) = part.try_into() {
            f64::from_ne_bytes(bytes)
        } else if part.len() == LONG_DOUBLE {
            // SAFETY: `part` has the size of a long double.
            unsafe { ffi::mpimark_load_long_double(part.as_ptr().cast()) }
        } else {
            f64::NAN
        }
    }
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}
