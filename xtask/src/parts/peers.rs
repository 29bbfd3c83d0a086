//! mpimark's figures and running times beside those of a bare C loop and OMB.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::machine::{self, Finished, Machine};

fn ours(machine: &Machine, mpimark: &Path, name: &str, size: u64) -> Result<Finished> {
    machine.run(machine.bound(mpimark, &format!("{name} -m {size}:{size} --format json")))
}

/// The mean that an `osu_*` program prints.
fn osu(machine: &Machine, program: &Path, size: u64, flags: &str) -> Result<f64> {
    machine.run(machine.bound(program, &format!("-m {size}:{size} {flags}")))?.mean()
}

pub fn latency(bench: &Bench) -> Result<()> {
    let (machine, mpimark, omb) = (&bench.machine, bench.mpimark()?, bench.omb("latency")?);
    let whole = machine.compile("ping_pong.c", &["-DBATCHES=1"], "mean")?;
    let batched = machine.compile("ping_pong.c", &["-DBATCHES=5000"], "median")?;
    let bare = |program| Ok(machine.run(machine.bound(program, ""))?.stdout.trim().parse()?);
    let mean = || ours(machine, &mpimark, "latency", 8)?.mean();
    let median = || ours(machine, &mpimark, "latency", 8)?.row()?.median.context("the row has no median");

    let ratio = |what, ours: &dyn Fn() -> Result<f64>, program| {
        bench.ratio(&format!("8-byte latency (us), {what}"), [ours, &|| bare(program)])
    };
    ratio("mpimark's mean to a bare C loop's", &mean, &whole)?;
    ratio("mpimark's median to a bare C loop's", &median, &batched)?;
    ratio("mpimark's median to a bare C loop's mean", &median, &whole)?;
    ratio("OMB's mean to a bare C loop's", &|| osu(machine, &omb, 8, ""), &whole)
}

/// Benchmark, size, unit and OMB's flags. Its 10 warm-up iterations leave a first large size cold.
const AGREEMENT: [(&str, u64, &str, &str); 6] = [
    ("bw", 4 << 20, "MB/s", ""),
    ("allreduce", 8, "us", ""),
    ("allreduce", 1 << 20, "us", ""),
    ("bcast", 4096, "us", ""),
    ("alltoall", 65536, "us", "-x 1000"),
    ("alltoall", 65536, "us", ""),
];

/// Means on both sides, since that is what OMB reports.
pub fn agreement(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    for (name, size, unit, flags) in AGREEMENT {
        let with = if flags.is_empty() { String::new() } else { format!(" with `{flags}`") };
        let (title, omb) =
            (format!("{name} at {size} bytes ({unit}), mpimark to OMB{with}"), bench.omb(name)?);
        bench.ratio(
            &title,
            [&|| ours(machine, &mpimark, name, size)?.mean(), &|| osu(machine, &omb, size, flags)],
        )?;
    }
    let (link, omb) = (bench.osu_link(&mpimark, "alltoall")?, bench.omb("alltoall")?);
    for (title, flags) in [
        ("alltoall at 65536 bytes (us), mpimark's `osu_alltoall` to OMB", ""),
        ("The same, both with `-x 1000`", "-x 1000"),
    ] {
        bench.ratio(title, [&|| osu(machine, &link, 65536, flags), &|| osu(machine, &omb, 65536, flags)])?;
    }
    Ok(())
}

pub fn survey(bench: &Bench) -> Result<()> {
    let (machine, mpimark, mut programs) = (&bench.machine, bench.mpimark()?, bench.omb_programs()?);
    // These need more than two ranks, hosts or cores.
    programs.retain(|name, _| !["neighbor", "fan", "_mt", "_mp"].iter().any(|part| name.contains(part)));
    let names = Vec::from_iter(programs.keys().cloned()).join(",");
    let ours = || {
        let (mut command, file) =
            (machine.alone(&mpimark, &format!("run {names} -o")), machine.scratch("run.json"));
        command.arg(&file);
        let seconds = machine.run(command)?.seconds;
        for row in machine::rows(&file)? {
            ensure!(row.ci95.is_some() || row.key.benchmark == "hello", "{} has no interval", row.key.name());
        }
        Ok(seconds)
    };
    let theirs =
        || programs.values().map(|program| Ok(machine.run(machine.launch("", program, ""))?.seconds)).sum();
    bench.ratio(
        &format!("The {} two-rank benchmarks (s), mpimark run to OMB", programs.len()),
        [&ours, &theirs],
    )
}

pub fn check(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    // Status 1 is a finding about the library, not a failure to check it.
    let check = || Ok(machine.run_accepting(&[0, 1], machine.alone(&mpimark, "check"))?.seconds);
    let hello = || Ok(machine.run(machine.bound(&mpimark, "hello"))?.seconds);
    bench.ratio("A whole check (s), to a launch of hello", [&check, &hello])
}
