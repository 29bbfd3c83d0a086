//! Where the ranks run, whether they represent data alike, and which hosts are set up differently.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::job::Job;
use crate::mpi::tool::{PerformanceVariable, Tools};
use mpimark_results::{Difference, SCHEMA, write};

#[derive(Serialize, Deserialize)]
pub struct Survey {
    schema: u64,
    heterogeneous: bool,
    nodes: Vec<Node>,
    ranks: Vec<Rank>,
    pub differences: Vec<Difference>,
    /// The hosts that the launcher has, but on which no rank could run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cut_off: Vec<String>,
    /// On request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    performance_variables: Option<Vec<PerformanceVariable>>,
}

#[derive(Serialize, Deserialize)]
struct Node {
    host: String,
    ranks: usize,
    heterogeneous: bool,
}

#[derive(Serialize, Deserialize)]
struct Rank {
    rank: usize,
    host: String,
    cpus: String,
    /// Ranks of one class need no conversion between them. Classes count from 0.
    class: usize,
}

impl Survey {
    /// On rank 0.
    pub fn of(job: &Job, lists_variables: bool) -> Result<Self> {
        let mut classes = BTreeMap::new();
        let mut on_host: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut ranks = Vec::new();
        for (rank, (place, fingerprint)) in job.ranks.iter().zip(&job.fingerprints).enumerate() {
            let unused = classes.len();
            let class = *classes.entry(fingerprint).or_insert(unused);
            on_host.entry(&place.host).or_default().push(class);
            ranks.push(Rank { rank, host: place.host.clone(), cpus: place.cpus.clone(), class });
        }
        let node = |(host, classes): (&str, Vec<usize>)| Node {
            host: host.into(),
            ranks: classes.len(),
            heterogeneous: classes.iter().any(|&class| class != classes[0]),
        };
        let variables = lists_variables.then(|| Tools::start(job.world())?.performance_variables());
        Ok(Self {
            schema: SCHEMA,
            heterogeneous: job.is_heterogeneous(),
            nodes: on_host.into_iter().map(node).collect(),
            ranks,
            differences: job.differences.clone(),
            cut_off: Vec::new(),
            performance_variables: variables.transpose()?,
        })
    }

    pub fn without(self, cut_off: Vec<String>) -> Self {
        Self { cut_off, ..self }
    }

    /// In words, if any host is.
    pub fn cut_off(&self) -> Option<String> {
        (!self.cut_off.is_empty())
            .then(|| format!("no rank could run on {}", write::first_few(&self.cut_off, 8)))
    }

    pub fn host_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn rank_count(&self) -> usize {
        self.ranks.len()
    }

    pub fn text(&self) -> String {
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
        text.extend(self.cut_off.iter().map(|host| format!("cut off: {host}\n")));
        if let Some(variables) = &self.performance_variables {
            text += &format!("\n{} on rank 0\n", write::counted(variables.len(), "performance variable"));
            text.extend(variables.iter().map(describe));
        }
        text
    }
}

fn describe(variable: &PerformanceVariable) -> String {
    let kind = match (variable.is_readable, variable.accumulates) {
        (false, _) => "unread",
        (true, true) => "count",
        (true, false) => "level",
    };
    format!("{:44} {kind:6} {}\n", variable.name, write::plain(&variable.description))
}
