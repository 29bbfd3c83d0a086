//! `mpimark links` on test hosts with faults that are drawn by lot, and its analysis on a made-up cluster.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use mpimark_results::links::{self, Link, LinkResults, Matrix, Suspect, TOLERANCE};
use mpimark_results::{Run, Stored, write};

use super::{Bench, lot};
use crate::cluster::Cluster;
use crate::machine;
use crate::pairs::median;

pub const TRIALS: &str =
    "| Faults | Trials | Exactly right | Median time (s) | Longest (s) |\n|---|---:|---:|---:|---:|";
pub const GROWTH: &str = "| Hosts | Analysis (s) | Drawing (s) | Peak memory (MiB) | JSON (MB) | Page (MB) |\n|---:|---:|---:|---:|---:|---:|";

const HOSTS: usize = 8;
const SOUND: &str = "1gbit";

#[derive(Clone, Copy)]
enum Fault {
    Host,
    Pair,
}

impl Fault {
    /// The order that makes it, and the suspect that explains it.
    fn between(self, [one, other]: [&str; 2], sends: bool, rate: &str) -> (String, String) {
        match self {
            Self::Host if sends => (format!("slow {one} {rate} out"), format!("{one} sending")),
            Self::Host => (format!("slow {one} {rate} in"), format!("{one} receiving")),
            Self::Pair => (format!("slow-pair {one} {other} {rate}"), format!("{one} to {other}")),
        }
    }
}

/// Sets a trial's faults, each on hosts of its own, and gives their suspects in order.
fn inject(
    cluster: &Cluster,
    seed: (&str, usize),
    kinds: &[Option<Fault>],
    rate: &str,
) -> Result<Vec<String>> {
    cluster.order("restore")?;
    let mut hosts = cluster.hosts.clone();
    hosts.iter().try_for_each(|host| cluster.order(&format!("slow {host} {SOUND}")))?;
    hosts.sort_by_key(|host| lot((seed, host)));
    let mut suspects = Vec::new();
    for (index, (kind, ends)) in kinds.iter().zip(hosts.chunks(2)).enumerate() {
        let coin = |name: &str| lot((seed, index, name)).is_multiple_of(2);
        let kind = kind.unwrap_or(if coin("kind") { Fault::Host } else { Fault::Pair });
        let (order, suspect) = kind.between([&ends[0], &ends[1]], coin("direction"), rate);
        cluster.order(&order)?;
        suspects.push(suspect);
    }
    suspects.sort();
    Ok(suspects)
}

fn sorted_names(suspects: &[Suspect]) -> Vec<String> {
    let mut names = Vec::from_iter(suspects.iter().map(Suspect::name));
    names.sort();
    names
}

pub fn trials(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    let (_lock, cluster) = (machine::lock()?, Cluster::start(&bench.machine, HOSTS)?);
    // A fault of no given kind gets one by lot.
    let cases: [(&str, &[Option<Fault>], &str); 5] = [
        ("None", &[], SOUND),
        ("A host at half speed in one direction", &[Some(Fault::Host)], "500mbit"),
        ("One pair at half speed", &[Some(Fault::Pair)], "500mbit"),
        ("Two faults at half speed", &[None, None], "500mbit"),
        ("Two faults at a tenth", &[None, None], "100mbit"),
    ];
    for (title, kinds, rate) in cases {
        let (mut right, mut seconds) = (0, Vec::new());
        for trial in 0..bench.pairs {
            let expected = inject(&cluster, (title, trial), kinds, rate)?;
            let finished =
                machine.run_accepting(&[0, 1], cluster.command(machine, &mpimark, "links --format json"))?;
            let Stored::Links(results) = finished.stored()? else {
                bail!("no links in:\n{}", finished.stdout)
            };
            let named = sorted_names(&results.diagnosis.suspects);
            if named == expected && results.run.complete && results.diagnosis.groups.is_empty() {
                right += 1;
            } else {
                eprintln!("{title}, trial {trial}: expected {expected:?}\n{}", write::links::text(&results));
            }
            seconds.push(finished.seconds);
        }
        let longest = seconds.iter().copied().fold(0.0, f64::max);
        println!("| {title} | {} | {right} | {:.1} | {longest:.1} |", bench.pairs, median(&seconds));
    }
    Ok(())
}

/// Links that scatter by a tenth, with a slow sender, a slow receiver and a slow pair.
fn made_up(hosts: usize) -> (Matrix, Vec<String>) {
    let mut matrix = Matrix::new((0..hosts).map(|host| format!("node{host:04}")).collect());
    let (sender, receiver, pair) = (hosts / 7, hosts / 3, (hosts / 2, hosts - 2));
    for (from, to) in (0..hosts * hosts).map(|at| (at / hosts, at % hosts)).filter(|(from, to)| from != to) {
        let scatter = 1.0 + (lot((from, to)) % 1000) as f64 / 1e4;
        let speed = if from == sender || to == receiver || (from, to) == pair { 0.5 } else { 1.0 };
        let (bandwidth, latency) = (24_000.0 * speed / scatter, 1.5 * scatter);
        matrix.set(from, to, Link { bandwidth, latency, wrong_data: false, retested: false });
    }
    let name = |host: usize| &matrix.hosts()[host];
    let suspects = vec![
        format!("{} sending", name(sender)),
        format!("{} receiving", name(receiver)),
        format!("{} to {}", name(pair.0), name(pair.1)),
    ];
    (matrix, suspects)
}

/// The analysis is timed as `links` does it: choosing the retests until none is left, and then the verdict.
pub fn growth(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    let _lock = machine::lock()?;
    for hosts in [500, 1000, 2000] {
        let ((mut matrix, expected), start) = (made_up(hosts), Instant::now());
        loop {
            let outliers = links::outliers(&matrix, TOLERANCE).into_iter();
            let found = outliers.filter_map(|(from, to)| Some((from, to, matrix.get(from, to)?)));
            let new = Vec::from_iter(found.filter(|(.., link)| !link.retested));
            if new.is_empty() {
                break;
            }
            new.into_iter()
                .for_each(|(from, to, link)| matrix.set(from, to, Link { retested: true, ..link }));
        }
        let run = Run { complete: true, hosts: matrix.hosts().to_vec(), ranks: hosts, ..Run::default() };
        let results = LinkResults::new(run, 1 << 20, TOLERANCE, matrix, Vec::new(), [hosts - 1; 2]);
        let analysis = start.elapsed().as_secs_f64();
        ensure!(sorted_names(&results.diagnosis.suspects) == expected, "{}", write::links::text(&results));

        let [json, page, peak] = ["links.json", "links.html", "peak"].map(|name| machine.scratch(name));
        fs::write(&json, write::links::json(&results)?)?;
        let mut report = machine.alone("time".as_ref(), "--format=%M --output");
        report.args([&peak, &mpimark]).arg("report").arg(&json).arg("-o").arg(&page);
        let drawing = machine.run(report)?.seconds;
        let most = fs::read_to_string(peak)?.trim().parse::<u64>()?.max(own_peak_kib()?) >> 10;
        let [json, page] = [json, page].map(|path| path.metadata().map(|file| file.len() as f64 / 1e6));
        println!("| {hosts} | {analysis:.2} | {drawing:.2} | {most} | {:.0} | {:.2} |", json?, page?);
    }
    Ok(())
}

fn own_peak_kib() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(peak.context("no peak memory in /proc/self/status")?.parse()?)
}
