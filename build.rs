//! Probes the MPI, and generates what lets src/ call exactly the symbols that it has.

#[path = "build/dispatch.rs"]
mod dispatch;
#[path = "build/gate.rs"]
mod gate;
#[path = "build/guard.rs"]
mod guard;
#[path = "build/shim.rs"]
mod shim;
#[path = "build/weak.rs"]
mod weak;
#[path = "build/written.rs"]
mod written;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use mpimark_probe::Format;

fn main() -> ExitCode {
    let Err(error) = build() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn build() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let (mpi, mut findings) = mpimark_probe::configure()?;

    let shim = shim::build(&mpi, &findings, &out)?;
    gate::withdraw_benchmarks(&mut findings.report, &shim.uncallable);
    fs::write(out.join("shim.rs"), shim.bindings + &guard::assertions(&findings))?;
    fs::write(out.join("dispatch.rs"), shim.dispatch)?;
    fs::write(out.join("written.rs"), written::build(&shim.compiler, &findings.report, &out)?)?;
    fs::write(out.join("gate.rs"), gate::definition(&findings.report, &shim.uncallable))?;
    fs::write(out.join("report.json"), findings.report.render(Format::Json, true))?;

    let path = |path: Option<&Path>| path.map(|path| path.display().to_string()).unwrap_or_default();
    for (name, value) in [
        ("MPIMARK_LAUNCHER", path(mpi.launcher().as_deref())),
        ("MPIMARK_LIBRARY_FILE", path(findings.library_file.as_deref())),
        ("MPIMARK_MPI_PREFIX", path(findings.prefix())),
        ("MPIMARK_C_FLAGS", shell_words::join(mpi.compile_flags())),
        ("MPIMARK_LINK_FLAGS", shell_words::join(mpi.link_flags())),
    ] {
        println!("cargo::rustc-env={name}={value}");
    }
    Ok(())
}
