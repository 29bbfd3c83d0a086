//! What a site pays for each further MPI library, once it has built mpimark for one.

use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Bench;
use crate::machine::{self, Machine};
use crate::pairs;

pub fn rebuild(bench: &Bench) -> Result<()> {
    ensure!(bench.options.program.is_none(), "the part `build` times builds, and has no use for --program");
    // Open MPI's handles have other types than MVAPICH's and MPICH's, so less of the code can be reused.
    let others = [Machine::with("mpich-5.0")?, Machine::with("openmpi-5.0")?];
    machine::prepare(Command::new(env!("CARGO")).args(["fetch", "--locked", "--quiet"]))?;

    let _lock = machine::lock()?;
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..bench.pairs {
        let target = TempDir::new()?;
        let build = |machine: &Machine| -> Result<f64> {
            let mut cargo = machine.cargo_build(target.path());
            // A compiler cache would make a clean build anything but.
            cargo.env("RUSTC_WRAPPER", "");
            let seconds = machine.run(cargo)?.seconds;
            machine.check_build(&target.path().join("release/mpimark"))?;
            Ok(seconds)
        };
        let clean = build(&bench.machine)?;
        for (other, times) in others.iter().zip(&mut times) {
            times.push([build(other)?, clean]);
        }
    }
    for (other, times) in others.iter().zip(&times) {
        let (other, first) = (&other.library, &bench.machine.library);
        let title = format!("A rebuild for {other} (s), to a clean release build for {first}");
        println!("{}", pairs::row(&title, times));
    }
    Ok(())
}
