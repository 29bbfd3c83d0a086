//! What a site pays for each further MPI library, once it has built mpimark for one.

use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Bench;
use crate::machine::{self, Machine};
use crate::pairs;

pub fn rebuild(bench: &Bench) -> Result<()> {
    ensure!(bench.options.program.is_none(), "the part `build` times builds, and has no use for --program");
    let (first, second) = (&bench.machine, Machine::with("mpich-5.0")?);
    machine::prepare(Command::new(env!("CARGO")).args(["fetch", "--locked", "--quiet"]))?;

    let _lock = machine::lock()?;
    let mut times = Vec::new();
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
        let clean = build(first)?;
        times.push([build(&second)?, clean]);
    }
    let title =
        format!("A rebuild for {} (s), to a clean release build for {}", second.library, first.library);
    println!("{}", pairs::row(&title, &times));
    Ok(())
}
