//! Stops the build if mpi-sys read another mpi.h than the probes did, as it may where `[patch]` is stripped.

use mpimark_probe::Findings;

/// Integer macros that together tell one library, version and ABI from another.
const VERSION_MACROS: [&str; 9] = [
    "MPI_VERSION",
    "MPI_SUBVERSION",
    "MPI_ABI_VERSION",
    "MPICH_NUMVERSION",
    "I_MPI_NUMVERSION",
    "MVAPICH2_NUMVERSION",
    "OMPI_MAJOR_VERSION",
    "OMPI_MINOR_VERSION",
    "OMPI_RELEASE_VERSION",
];

const UNDEFINED: i64 = -1;

pub fn assertions(findings: &Findings) -> String {
    let (mut defaults, mut conditions) = (String::new(), Vec::new());
    for name in VERSION_MACROS {
        let Ok(value) = findings.macro_text(name).map_or(Ok(UNDEFINED), str::parse) else { continue };
        defaults += &format!("const {name}: i64 = {UNDEFINED}; ");
        conditions.push(format!("{name} as i64 == {value}"));
    }
    let library = &findings.report.library;
    let message = format!(
        "mpi-sys was built against another MPI than the one probed ({} {}). \
         Set MPICC to the wrapper of the one you want, run `cargo clean`, and build again.",
        library.vendor, library.version
    );
    // The inner glob hides a default wherever mpi-sys has the macro.
    format!(
        "#[allow(warnings, clippy::all)]\n\
         const _: () = {{ {defaults}{{ use mpi_sys::*; assert!({}, \"{{}}\", {message:?}); }} }};\n",
        conditions.join(" && ")
    )
}
