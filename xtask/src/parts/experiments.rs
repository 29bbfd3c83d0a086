//! How well `run --vary` judges on a busy machine, and what `tune` gains and costs on the test cluster.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use mpimark_results::experiment::{Experiment, Outcome};

use super::{Bench, lot};
use crate::cluster::Cluster;
use crate::machine;

pub const VERDICTS: &str =
    "| Trials | Equal sides are quiet | The slowed send is flagged |\n|---:|---:|---:|";

const HOSTS: usize = 6;
const RATE: &str = "400mbit";

/// Takes a core for up to half a second at a time, and rests as long.
fn load_in_bursts(is_over: &AtomicBool) {
    for burst in (0u64..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
        let [work, rest] = ["work", "rest"].map(|phase| Duration::from_millis(lot((phase, burst)) % 500));
        let start = Instant::now();
        while start.elapsed() < work {}
        std::thread::sleep(rest);
    }
}

pub fn verdicts(bench: &Bench) -> Result<()> {
    let (machine, mpimark) = (&bench.machine, bench.mpimark()?);
    let (slow, file) =
        (machine.compile("slow_send.c", &["-shared", "-fPIC"], "slow.so")?, machine.scratch("sides"));
    let winners = |variation: &str| -> Result<Vec<Option<String>>> {
        let arguments = format!("run latency -m 8:512:8 --vary {variation} -o {}", file.display());
        machine.run(machine.alone(&mpimark, &arguments))?;
        let rows = machine::rows(&file)?;
        let contests = Experiment::of(&rows).into_iter().flat_map(|experiment| experiment.contests);
        Ok(Vec::from_iter(contests.map(|contest| match contest.outcome {
            Outcome::Won { winner, .. } => Some(winner.to_owned()),
            _ => None,
        })))
    };
    let trials = || {
        let (mut quiet, mut flagged) = (0, 0);
        for trial in 1..=bench.pairs {
            quiet += usize::from(winners("NOTHING=a,b")? == [None, None, None]);
            flagged += usize::from(
                winners(&format!("LD_PRELOAD=,{}", slow.display()))?[0].as_deref()
                    == Some("LD_PRELOAD unset"),
            );
            eprintln!("{trial} of {}: {quiet} quiet, {flagged} flagged", bench.pairs);
        }
        println!("| {} | {quiet} | {flagged} |", bench.pairs);
        Ok(())
    };
    let (_lock, is_over) = (machine::lock()?, AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| load_in_bursts(&is_over));
        let outcome = trials();
        is_over.store(true, Ordering::Relaxed);
        outcome
    })
}

fn slow_cluster(bench: &Bench) -> Result<Cluster> {
    let cluster = Cluster::start(&bench.machine, HOSTS)?;
    cluster.hosts.iter().try_for_each(|host| cluster.order(&format!("slow {host} {RATE}")))?;
    Ok(cluster)
}

/// A plain C program without the settings and with them.
pub fn gain(bench: &Bench) -> Result<()> {
    let (machine, mpimark, cluster) = (&bench.machine, bench.mpimark()?, slow_cluster(bench)?);
    let (program, folder) = (machine.compile("allreduce.c", &[], "allreduce")?, machine.scratch("tuned"));
    let lock = machine::lock()?;
    let tune = format!("tune allreduce -n {HOSTS} -m 4K:1M:16 -o {}", folder.display());
    eprint!("{}", machine.run(cluster.command(machine, &mpimark, &tune))?.stdout);
    drop(lock);
    for (size, bytes) in [("64 KiB", 1 << 16), ("1 MiB", 1 << 20)] {
        let time = |settings: &Path| -> Result<f64> {
            let mut job = cluster.command(machine, Path::new("sh"), "-c");
            job.args([". \"$0\" && exec \"$@\"".as_ref(), settings, &machine.launcher]);
            job.args(["-n", &HOSTS.to_string()]).arg(&program).arg(bytes.to_string());
            Ok(machine.run(job)?.stdout.trim().parse()?)
        };
        let title = format!("{}: a C program's allreduce of {size} (us), default to tuned", machine.library);
        bench.ratio(&title, [&|| time(Path::new("/dev/null")), &|| time(&folder.join("env.sh"))])?;
    }
    Ok(())
}

/// The peer gives every algorithm at every size the ten turns with which `tune` confirms a gain.
pub fn cost(bench: &Bench) -> Result<()> {
    let (machine, mpimark, cluster) = (&bench.machine, bench.mpimark()?, slow_cluster(bench)?);
    let seconds = |arguments: String| -> Result<f64> {
        let arguments = format!("{arguments} -n {HOSTS} -m 4:1M:4");
        Ok(machine.run(cluster.command(machine, &mpimark, &arguments))?.seconds)
    };
    let exhaust = |(collective, algorithms): (&str, usize)| {
        let all = Vec::from_iter((0..=algorithms).map(|number| number.to_string())).join(",");
        let forced = format!("--vary OMPI_MCA_coll_tuned_{collective}_algorithm={all}");
        seconds(format!(
            "run {collective} --launches 10 --vary OMPI_MCA_coll_tuned_use_dynamic_rules=1 {forced}"
        ))
    };
    bench.ratio(
        "tune allreduce bcast (s), to measuring every algorithm at every size",
        [&|| seconds(format!("tune allreduce bcast -o {}", machine.scratch("tuned").display())), &|| {
            [("allreduce", 6), ("bcast", 9)].into_iter().map(exhaust).sum()
        }],
    )
}
