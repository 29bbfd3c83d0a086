//! Libraries that are loaded at run time, so that the build needs none of them and one binary serves every node.

use std::ffi::{CStr, c_int};

use libloading::Library;

use crate::error::{Error, Kind};

/// The first of these files that loads. It stays loaded.
pub fn load(files: &[&str]) -> Option<&'static Library> {
    // SAFETY: loading a vendor's library runs only its own initialisers.
    files
        .iter()
        .find_map(|file| unsafe { Library::new(file) }.ok())
        .map(|library| &*Box::leak(Box::new(library)))
}

/// Declares a table of a library's functions that return a code, and a method for each that checks it. A function
/// that the library lacks is an error only when it is called.
macro_rules! functions {
    (struct $table:ident, checked by $check:expr; $(fn $name:ident($($parameter:ident: $type:ty),*);)*) => {
        #[allow(non_snake_case)]
        struct $table {
            $($name: Option<unsafe extern "C" fn($($type),*) -> std::ffi::c_int>,)*
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl $table {
            fn of(library: &'static libloading::Library) -> Self {
                // SAFETY: the signatures are those of the vendor's header, and the library is never unloaded.
                unsafe { Self { $($name: library.get(stringify!($name).as_bytes()).ok().map(|it| *it),)* } }
            }

            $(unsafe fn $name(&self, $($parameter: $type),*) -> Result<()> {
                let lacking = || $crate::error::Error::lacking(concat!("the library lacks ", stringify!($name), "; update it"));
                // SAFETY: by the caller's promise.
                $check(stringify!($name), unsafe { self.$name.ok_or_else(lacking)?($($parameter),*) })
            })*
        }
    };
}
pub(super) use functions;

pub const OUT_OF_MEMORY: &str = "the GPU is out of memory; lower -m or -W";

/// What a driver's code means, where 0 is success and `meanings` has the codes that users meet.
pub fn outcome(call: &str, code: c_int, meanings: &[(c_int, &str)]) -> Result<(), Error> {
    match meanings.iter().find(|(known, _)| *known == code) {
        _ if code == 0 => Ok(()),
        Some((_, OUT_OF_MEMORY)) => Err(Error::machine(OUT_OF_MEMORY)),
        Some((_, meaning)) => Err(Error::new(Kind::Driver, format!("{call} says that {meaning}"))),
        None => Err(Error::new(Kind::Driver, format!("{call} failed with error {code}"))),
    }
}

pub fn text_in(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned()
}
