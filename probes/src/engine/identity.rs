//! Which library this is. It titles the report, and no verdict depends on it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::header::Header;
use crate::Library;

/// Each vendor with the macros that spell its version. Derivatives keep their parent's, so they come first.
const VENDORS: [(&str, &[&str]); 7] = [
    ("Intel MPI", &["I_MPI_VERSION"]),
    ("Cray MPICH", &["CRAY_MPICH_VERSION"]),
    ("MVAPICH", &["MVAPICH_VERSION"]),
    ("MVAPICH2", &["MVAPICH2_VERSION"]),
    ("MPICH", &["MPICH_VERSION"]),
    ("Open MPI", &["OMPI_MAJOR_VERSION", "OMPI_MINOR_VERSION", "OMPI_RELEASE_VERSION"]),
    ("MPI standard ABI", &["MPI_ABI_VERSION", "MPI_ABI_SUBVERSION"]),
];

pub(super) fn identify(header: &Header, library_file: Option<&Path>) -> Library {
    let value = |name: &&str| Some(header.definition(name)?.body.trim_matches(['"', '(', ')']));
    let dotted = |names: &[&str]| Some(names.iter().map(value).collect::<Option<Vec<_>>>()?.join("."));
    let known = VENDORS.iter().find_map(|&(vendor, macros)| Some((vendor, dotted(macros)?)));
    let (vendor, version) = match known {
        Some(("MPICH", version)) if library_file.is_some_and(|file| is_mvapich(file).unwrap_or(false)) => {
            ("MVAPICH", version)
        }
        known => known.unwrap_or(("unknown", "unknown".into())),
    };
    let claimed_standard = dotted(&["MPI_VERSION", "MPI_SUBVERSION"]).unwrap_or("unknown".into());
    Library { vendor: vendor.into(), version, claimed_standard }
}

/// MVAPICH 4 keeps MPICH's macros, and names itself only in the text of `MPI_Get_library_version`.
fn is_mvapich(library_file: &Path) -> io::Result<bool> {
    let (mut file, mut next) = (BufReader::with_capacity(1 << 16, File::open(library_file)?), [0; 14]);
    // `skip_until` is fast even in an unoptimised build script, and V is the rarest letter to stop at.
    while file.skip_until(b'V')? > 0 {
        file.read_exact(&mut next)?;
        if &next == b"APICH Version:" {
            return Ok(true);
        }
        file.seek_relative(-(next.len() as i64))?;
    }
    Ok(false)
}
