//! Runs with `-c` beside OMB's: what they report, which sites hold against reference values, and what they cost.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::machine::{self, Finished};
use crate::pairs::{self, median};

pub const HEADING: &str = "| Run | Median (s) | Range (s) | Times as fast as OMB |\n|---|---:|---:|---:|";

const SMALL: u64 = 8;

fn passed(finished: Finished) -> Result<Finished> {
    let has_passed = finished.stdout.lines().any(|line| line.ends_with(" Pass") || line.ends_with(" passed"));
    ensure!(has_passed, "validation did not pass\n{}", finished.stdout);
    Ok(finished)
}

/// A validated `osu_latency`, and the same traffic unvalidated.
pub fn cost(bench: &Bench) -> Result<()> {
    let (machine, omb) = (&bench.machine, bench.omb("latency")?);
    let ours = bench.osu_link(&bench.mpimark()?, "latency")?;
    // -c makes six round trips of each of the 10 warm-up and 150 timed iterations.
    let sides =
        [("OMB", &omb, "-c -i 150"), ("mpimark", &ours, "-c -i 150"), ("traffic", &omb, "-i 900 -x 60")];
    let mut times = sides.map(|_| Vec::new());
    let _lock = machine::lock()?;
    for _ in 0..bench.pairs {
        for ((_, program, flags), times) in sides.iter().zip(&mut times) {
            let finished =
                machine.run(machine.launch("", program, &format!("-m 1048576:1048576 {flags}")))?;
            times.push(if flags.starts_with("-c") { passed(finished)? } else { finished }.seconds);
        }
    }
    for ((name, ..), own) in sides.iter().zip(&times) {
        let [least, most] = [f64::min, f64::max].map(|pick| own.iter().copied().fold(f64::NAN, pick));
        let speed = median(&times[0]) / median(own);
        println!("| {name} | {:.2} | {least:.2} to {most:.2} | {speed:.1} |", median(own));
    }
    Ok(())
}

/// As EESSI runs large messages, and ReFrame small ones.
fn counts(bench: &Bench, size: u64) -> String {
    let (warmup, iterations) = if size == SMALL { (10, 1000) } else { (5, 10) };
    let options = bench.options;
    format!("-x {} -i {}", options.warmup.unwrap_or(warmup), options.iterations.unwrap_or(iterations))
}

/// Prints a row for the reported figure, and one for the time that the whole command takes.
fn side_by_side(bench: &Bench, name: &str, programs: [&Path; 2], flags: &str) -> Result<()> {
    let machine = &bench.machine;
    let side = |program| {
        let mut command = machine.bound(program, &format!("{flags} -c"));
        command.current_dir(machine.scratch(""));
        let finished = passed(machine.run(command)?)?;
        anyhow::Ok((finished.row()?.key.unit, [finished.mean()?, finished.seconds]))
    };
    let runs = pairs::take_turns(
        bench.pairs,
        [&|| side(programs[0]).context("mpimark"), &|| side(programs[1]).context("OMB")],
    )?;
    for (column, what) in
        [format!("reported ({})", runs[0][0].0.name()), "wall time (s)".into()].iter().enumerate()
    {
        let figures: Vec<[f64; 2]> =
            runs.iter().map(|pair| pair.map(|(_, figures)| figures[column])).collect();
        println!("{}", pairs::row(&format!("`osu_{name} {flags} -c`, {what}, mpimark to OMB"), &figures));
    }
    Ok(())
}

pub fn bandwidth(bench: &Bench) -> Result<()> {
    let (ours, omb, size) = (bench.osu_link(&bench.mpimark()?, "bw")?, bench.omb("bw")?, 4 << 20);
    side_by_side(bench, "bw", [&ours, &omb], &format!("-m {size}:{size} {}", counts(bench, size)))
}

/// What some programs need to validate on two ranks, by a part of their name.
const EXTRA_FLAGS: [(&str, &str); 2] = [("neighbor", " -N graph:pair.graph"), ("latency_mt", " -t 1:1")];

/// A program that fails on either side gets a row that says so, since the library may be at fault.
pub fn every_program(bench: &Bench) -> Result<()> {
    let (machine, mpimark, only) = (&bench.machine, bench.mpimark()?, &bench.options.only);
    only.iter().try_for_each(|name| bench.omb(name).map(drop))?;
    fs::write(machine.scratch("pair.graph"), "0, 1\n1, 0\n")?;
    for (name, omb) in bench.omb_programs()?.iter().filter(|(name, _)| only.is_empty() || only.contains(name))
    {
        let help = machine::lock()
            .and_then(|_lock| machine.run_accepting(&[0, 1], machine.launch("", omb, "-h")))?;
        // The barriers accept -c, and have nothing to validate.
        if !help.stdout.contains("--validation") || name.contains("barrier") {
            ensure!(only.is_empty(), "OMB's osu_{name} validates nothing");
            continue;
        }
        let ours = bench.osu_link(&mpimark, name)?;
        let extra = EXTRA_FLAGS.iter().find(|(part, _)| name.contains(part)).map_or("", |(_, flags)| flags);
        let sized = |size| format!("-m {size}:{size} {}{extra}", counts(bench, size));
        let has_one_element = ["fop_latency", "cas_latency"].contains(&name.as_str());
        for flags in
            if has_one_element { vec![counts(bench, SMALL)] } else { vec![sized(SMALL), sized(1 << 20)] }
        {
            if let Err(error) = side_by_side(bench, name, [&ours, omb], &flags) {
                println!("| `osu_{name} {flags} -c` failed in {error} | | | | | |");
                eprintln!("{error:#}");
            }
        }
    }
    Ok(())
}
