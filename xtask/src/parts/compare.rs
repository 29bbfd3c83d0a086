//! How well `mpimark compare` judges real runs, and how its time grows with made-up ones.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::{Bench, lot};
use crate::machine;
use crate::pairs::median;

pub const VERDICTS: &str =
    "| Comparisons | The same thing is quiet | The slowed send is flagged |\n|---:|---:|---:|";
pub const GROWTH: &str =
    "| Rows | JSON (ms) | Growth | OMB's text (ms) | Growth |\n|---:|---:|---:|---:|---:|";

const LAUNCHES: usize = 8;

/// Compares `latency` with itself, and with a send that takes a microsecond more. The three sides take turns.
pub fn verdicts(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    machine.compile("slow_send.c", &["-shared", "-fPIC"], "slow.so")?;
    let in_scratch = |mut command: std::process::Command| {
        command.current_dir(machine.scratch(""));
        command
    };
    let has_remark = |side: &str, remarks: &[&str]| -> Result<bool> {
        let compare = in_scratch(machine.alone(&mpimark, &format!("compare old {side}")));
        let table = machine.run_accepting(&[0, 1], compare)?.stdout;
        Ok(table.lines().any(|line| line.starts_with(' ') && remarks.iter().any(|it| line.ends_with(it))))
    };

    let (mut quiet, mut flagged) = (0, 0);
    for trial in 1..=bench.pairs {
        let mut sides = Vec::new();
        for (name, wrapper) in [("old", ""), ("same", ""), ("slow", "env LD_PRELOAD=./slow.so")] {
            sides.push((File::create(machine.scratch(name))?, wrapper));
        }
        let lock = machine::lock()?;
        for _ in 0..LAUNCHES {
            for (file, wrapper) in &mut sides {
                let launch = machine.launch(wrapper, &mpimark, "latency -m 64K --budget 2 --format json");
                file.write_all(machine.run(in_scratch(launch))?.stdout.as_bytes())?;
            }
        }
        drop(lock);
        quiet += usize::from(!has_remark("same", &[" SLOWER", " faster"])?);
        flagged += usize::from(has_remark("slow", &[" SLOWER"])?);
        eprintln!("{trial} of {}: {quiet} quiet, {flagged} flagged", bench.pairs);
    }
    println!("| {} | {quiet} | {flagged} |", bench.pairs);
    Ok(())
}

/// A time between 1 and 1.1, which is the same for the same key.
fn made_up(key: impl Hash) -> f64 {
    (1_000_000 + lot(key) % 100_000) as f64 / 1e6
}

fn json(rows: usize, side: &str) -> String {
    let row = |row: usize| {
        let launches: Vec<f64> = (0..LAUNCHES).map(|launch| made_up((side, row, launch))).collect();
        let benchmark = format!("b{}", row / 20);
        json!({"benchmark": benchmark, "size": row % 20, "unit": "us", "samples": LAUNCHES, "launches": launches})
    };
    let run = json!({
        "library": {}, "hosts": [], "ranks": 2, "command": "", "date": "", "method": "", "heterogeneous": false
    });
    json!({"schema": 1, "run": run, "results": Vec::from_iter((0..rows).map(row))}).to_string()
}

fn omb_text(rows: usize, side: &str) -> String {
    let launch = |launch: usize| {
        let lines = (1..=rows).map(move |row| format!("{row:<10}{:18.2}\n", made_up((side, row, launch))));
        ["# OSU MPI Latency Test v7.5\n# Size       Avg Latency(us)\n".to_owned()].into_iter().chain(lines)
    };
    (0..LAUNCHES).flat_map(launch).collect()
}

/// The sizes and the two formats take turns.
pub fn growth(bench: &Bench) -> Result<()> {
    const ROWS: [usize; 3] = [1000, 10_000, 100_000];
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    let mut cases = Vec::new();
    for rows in ROWS {
        for (format, contents) in [json, omb_text].iter().enumerate() {
            let [old, new] = ["old", "new"].map(|side| machine.scratch(&format!("{side}.{rows}.{format}")));
            fs::write(&old, contents(rows, "old"))?;
            fs::write(&new, contents(rows, "new"))?;
            cases.push(([old, new], Vec::new()));
        }
    }
    let _lock = machine::lock()?;
    for _ in 0..bench.pairs {
        for (files, milliseconds) in &mut cases {
            let mut compare = machine.alone(&mpimark, "compare");
            compare.args(&*files);
            milliseconds.push(machine.run(compare)?.seconds * 1e3);
        }
    }
    let time = |case: usize| median(&cases[case].1);
    let cells = |case: usize| match case.checked_sub(2) {
        Some(smaller) => format!("{:.0} | {:.1}", time(case), time(case) / time(smaller)),
        None => format!("{:.0} |", time(case)),
    };
    for (place, rows) in ROWS.iter().enumerate() {
        println!("| {rows} | {} | {} |", cells(2 * place), cells(2 * place + 1));
    }
    Ok(())
}
