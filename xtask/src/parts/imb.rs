//! mpimark's figures beside those of the Intel MPI Benchmarks, and what explains the gaps.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::Bench;
use crate::machine::{Finished, Machine};

/// Our name, IMB's program and name, the size, IMB's column of means from 0, and iterations that last about as
/// long as our run.
type Case = (&'static str, &'static str, u64, usize, u64);

const CASES: [Case; 19] = [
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
    ("random_pairs", "P2P Birandom", 65536, 2, 5000),
    ("reduce_local -T float", "MPI1 Reduce_local", 65536, 4, 5000),
    ("put_all", "RMA All_put_all", 8, 4, 10_000),
    ("put_all", "RMA All_put_all", 65536, 4, 1000),
    ("get_all", "RMA All_get_all", 8, 4, 10_000),
    ("get_all", "RMA All_get_all", 65536, 4, 1000),
    ("get_bibw -w create", "RMA Bidir_get", 65536, 2, 1000),
    ("put_passive", "RMA Truly_passive_put", 65536, 2, 1000),
];

fn run(machine: &Machine, program: &Path, arguments: &str) -> Result<Finished> {
    let mut command = machine.bound(program, arguments);
    // IMB has no run path, and both sides must load the same libraries.
    command.env("LD_LIBRARY_PATH", machine.prefix.join("lib")).current_dir(machine.scratch(""));
    machine.run(command)
}

/// The mean time of what IMB times: of one get in `get_bibw`, and of the put to an idle target in `put_passive`.
fn ours(machine: &Machine, mpimark: &Path, (name, _, size, ..): Case) -> Result<f64> {
    let finished = run(machine, mpimark, &format!("{name} -m {size}:{size} --format json"))?;
    let row = finished.row()?;
    let one_get = row.messages_per_second.map(|of_both_ranks| 2e6 / of_both_ranks);
    row.beside.get("idle_target").copied().or(one_get).or(row.mean).with_context(|| finished.unexpected())
}

fn theirs(machine: &Machine, (_, name, size, column, iterations): Case) -> Result<f64> {
    fs::write(machine.scratch("sizes"), format!("{size}\n"))?;
    let (program, name) = name.split_once(' ').unwrap_or_default();
    let arguments = match program {
        "P2P" => format!("{name} -msglog {0}:{0} -iter {iterations} -pause 0", size.ilog2()),
        _ => format!("{name} -msglen sizes -iter {iterations} -iter_policy off"),
    };
    let finished = run(machine, &machine.prefix.join(format!("bin/IMB-{program}")), &arguments)?;
    let mut lines = finished.stdout.lines().map(|line| Vec::from_iter(line.split_whitespace()));
    // Of two tables, the aggregate mode's comes last.
    let cells = lines.rfind(|cells| cells.first() == Some(&&*size.to_string()));
    cells.and_then(|cells| cells.get(column)?.parse().ok()).with_context(|| finished.unexpected())
}

pub fn agreement(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    CASES.into_iter().try_for_each(|case @ (name, _, size, ..)| {
        let title = format!("{name} at {size} bytes (us), mpimark to IMB");
        bench.ratio(&title, [&|| ours(machine, &mpimark, case), &|| theirs(machine, case)])
    })
}

/// Where the two tools time by different rules, each stands beside a C loop that follows its rule.
pub fn rules(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    let peer = machine.compile("patterns.c", &[], "patterns")?;
    let differs = |&(name, _, size, ..): &Case| {
        size <= 65536
            && ["pingping", "sendrecv", "exchange", "random_pairs", "put_all", "get_all"].contains(&name)
    };
    for case @ (name, _, size, _, iterations) in CASES.into_iter().filter(differs) {
        let bare = |rule| {
            Ok(run(machine, &peer, &format!("{name} {size} {iterations} {rule}"))?.stdout.trim().parse()?)
        };
        let title = |tool| format!("{name} at {size} bytes (us), {tool} to a C loop with its rule");
        bench.ratio(&title("mpimark"), [&|| ours(machine, &mpimark, case), &|| bare("mpimark")])?;
        bench.ratio(&title("IMB"), [&|| theirs(machine, case), &|| bare("imb")])?;
    }
    Ok(())
}
