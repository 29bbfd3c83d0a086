//! `mpimark hosts`: where the ranks run, whether they represent data alike, and which hosts are set up differently.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::cli::HostsFormat;
use crate::error::JobResult;
use crate::job::{self, Job};
use crate::mpi::Startup;
use crate::output;
use mpimark_results::{Difference, SCHEMA, write};

#[derive(Serialize)]
struct Survey<'a> {
    schema: u64,
    heterogeneous: bool,
    nodes: Vec<Node<'a>>,
    ranks: Vec<Rank<'a>>,
    differences: &'a [Difference],
}

#[derive(Serialize)]
struct Node<'a> {
    host: &'a str,
    ranks: usize,
    heterogeneous: bool,
}

#[derive(Serialize)]
struct Rank<'a> {
    rank: usize,
    host: &'a str,
    cpus: &'a str,
    /// Ranks of one class need no conversion between them. Classes count from 0.
    class: usize,
}

pub fn hosts(format: HostsFormat) -> JobResult<()> {
    job::with_mpi(Startup::default(), |job| {
        let write = || {
            output::print(&if format == HostsFormat::Json {
                write::json(&Survey::of(job))?
            } else {
                Survey::of(job).text()
            })
        };
        job.world().on_first(write)
    })
}

impl<'a> Survey<'a> {
    fn of(job: &'a Job) -> Self {
        let mut classes = BTreeMap::new();
        let mut on_host: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut ranks = Vec::new();
        for (rank, (place, fingerprint)) in job.ranks.iter().zip(&job.fingerprints).enumerate() {
            let unused = classes.len();
            let class = *classes.entry(fingerprint).or_insert(unused);
            on_host.entry(&place.host).or_default().push(class);
            ranks.push(Rank { rank, host: &place.host, cpus: &place.cpus, class });
        }
        let node = |(host, classes): (&'a str, Vec<usize>)| Node {
            host,
            ranks: classes.len(),
            heterogeneous: classes.iter().any(|&class| class != classes[0]),
        };
        Self {
            schema: SCHEMA,
            heterogeneous: job.is_heterogeneous(),
            nodes: on_host.into_iter().map(node).collect(),
            ranks,
            differences: &job.differences,
        }
    }

    fn text(&self) -> String {
        let answer = |heterogeneous| if heterogeneous { "heterogeneous" } else { "homogeneous" };
        let width = self.nodes.iter().map(|node| node.host.len()).fold(4, usize::max);
        let mut text = format!("rank  {:width$}  class  cpus\n", "host");
        for Rank { rank, host, cpus, class } in &self.ranks {
            text += &format!("{rank:>4}  {host:width$}  {class:>5}  {cpus}\n");
        }
        text += &format!("\nworld: {}\n", answer(self.heterogeneous));
        text.extend(
            self.nodes.iter().map(|node| format!("node {}: {}\n", node.host, answer(node.heterogeneous))),
        );
        text.extend(self.differences.iter().map(|difference| format!("odd host {difference}\n")));
        text
    }
}
