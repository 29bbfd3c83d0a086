//! mpimark's figures and running times beside those of a bare C loop, OMB and IMB.

use std::fs;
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

/// Our name, IMB's program and name, the size, IMB's column of means from 0, and iterations that last about as long as our run.
const IMB: [(&str, &str, u64, usize, u64); 16] = [
    ("latency", "MPI1 PingPong", 8, 2, 100_000),
    ("latency", "MPI1 PingPong", 1 << 20, 2, 500),
    ("allreduce", "MPI1 Allreduce", 65536, 4, 5000),
    ("latency_any_source", "MPI1 PingPongAnySource", 8, 2, 100_000),
    ("pingping", "MPI1 PingPing", 8, 2, 100_000),
    ("pingping", "MPI1 PingPing", 1 << 20, 2, 500),
    ("pingping_any_source", "MPI1 PingPingAnySource", 8, 2, 100_000),
    ("sendrecv", "MPI1 Sendrecv", 8, 4, 100_000),
    ("sendrecv", "MPI1 Sendrecv", 1 << 20, 4, 500),
    ("exchange", "MPI1 Exchange", 8, 4, 50_000),
    ("exchange", "MPI1 Exchange", 1 << 20, 4, 250),
    ("reduce_local -T float", "MPI1 Reduce_local", 65536, 4, 5000),
    ("put_all", "RMA All_put_all", 8, 4, 10_000),
    ("put_all", "RMA All_put_all", 65536, 4, 1000),
    ("get_all", "RMA All_get_all", 8, 4, 10_000),
    ("get_all", "RMA All_get_all", 65536, 4, 1000),
];

pub fn imb(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    let run = |program: &Path, arguments: String| {
        let mut command = machine.bound(program, &arguments);
        // IMB has no run path, and both sides must load the same libraries.
        command.env("LD_LIBRARY_PATH", machine.prefix.join("lib")).current_dir(machine.scratch(""));
        machine.run(command)
    };
    for (name, imb_name, size, column, iterations) in IMB {
        fs::write(machine.scratch("sizes"), format!("{size}\n"))?;
        let ours = || run(&mpimark, format!("{name} -m {size}:{size} --format json"))?.mean();
        let (program, imb_name) = imb_name.split_once(' ').unwrap_or_default();
        let theirs = || {
            let arguments = format!("{imb_name} -msglen sizes -iter {iterations} -iter_policy off");
            let finished = run(&machine.prefix.join(format!("bin/IMB-{program}")), arguments)?;
            let mut lines = finished.stdout.lines().map(|line| Vec::from_iter(line.split_whitespace()));
            let cells = lines.find(|cells| cells.first() == Some(&&*size.to_string()));
            cells.and_then(|cells| cells.get(column)?.parse().ok()).with_context(|| finished.unexpected())
        };
        bench.ratio(&format!("{name} at {size} bytes (us), mpimark to IMB"), [&ours, &theirs])?;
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
