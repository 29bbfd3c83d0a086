//! Every benchmark, by name and title.

use std::sync::LazyLock;

use super::family::Family;
use super::one_sided::{Call, OneSided, Tempo};
use super::pt2pt::{Company, Exchange, Stream};
use crate::mpi::collective::{Form, OPERATIONS, Operation};
use crate::results::Row;

pub struct Benchmark {
    /// OMB's name without `osu_`.
    pub name: String,
    /// OMB's title, exactly.
    pub title: String,
    pub family: Family,
}

const fn stream(company: Company, both_ways: bool, persistent: bool) -> Family {
    Family::Stream(Stream { company, both_ways, persistent })
}

const fn one_sided(call: Call, tempo: Tempo) -> Family {
    Family::OneSided(OneSided { call, tempo })
}

/// All but the collectives. A title stands between "OSU MPI" and " Test".
#[rustfmt::skip]
const TABLE: &[(&str, &str, Family)] = &[
    ("init", " Init", Family::Init),
    ("hello", " Hello World", Family::Hello),

    ("latency", " Latency", Family::PingPong(Exchange::Blocking, Company::Two)),
    ("latency_persistent", " Latency Persistent", Family::PingPong(Exchange::Persistent, Company::Two)),
    ("partitioned_latency", " Partitioned Latency", Family::PingPong(Exchange::Partitioned, Company::Two)),
    ("isendrecv", " Isendrecv Latency", Family::PingPong(Exchange::Simultaneous, Company::Two)),
    ("multi_lat", " Multi Latency", Family::PingPong(Exchange::Blocking, Company::Pairs)),
    ("latency_mp", " Multi-process Latency", Family::Forked),
    ("latency_mt", " Multi-threaded Latency", Family::Threaded),

    ("bw", " Bandwidth", stream(Company::Two, false, false)),
    ("bw_persistent", " Bandwidth Persistent", stream(Company::Two, false, true)),
    ("bibw", " Bi-Directional Bandwidth", stream(Company::Two, true, false)),
    ("bibw_persistent", " Bi-Directional Bandwidth Persistent", stream(Company::Two, true, true)),
    ("mbw_mr", " Multiple Bandwidth / Message Rate", stream(Company::Pairs, false, false)),
    ("bw_fan_in", " Bandwidth", stream(Company::FanIn, false, false)),
    ("bw_fan_out", " Bandwidth", stream(Company::FanOut, false, false)),

    ("put_latency", "_Put Latency", one_sided(Call::Put, Tempo::Latency)),
    ("get_latency", "_Get latency", one_sided(Call::Get, Tempo::Latency)),
    ("acc_latency", "_Accumulate latency", one_sided(Call::Accumulate, Tempo::Latency)),
    ("get_acc_latency", "_Get_accumulate latency", one_sided(Call::GetAccumulate, Tempo::Latency)),
    ("fop_latency", "_Fetch_and_op latency", one_sided(Call::FetchAndOp, Tempo::Latency)),
    ("cas_latency", "_Compare_and_swap latency", one_sided(Call::CompareAndSwap, Tempo::Latency)),
    ("put_bw", "_Put Bandwidth", one_sided(Call::Put, Tempo::Bandwidth)),
    ("get_bw", "_Get Bandwidth", one_sided(Call::Get, Tempo::Bandwidth)),
    ("put_bibw", "_Put Bi-directional Bandwidth", one_sided(Call::Put, Tempo::BothWays)),
];

/// The collectives whose OMB title does not follow from their operation and form.
const IRREGULAR_TITLES: &[(&str, &str)] = &[
    ("ialltoall", "Non-blocking All-to-All"),
    ("ibcast", "Non-Blocking Broadcast"),
    ("neighbor_alltoallv", "Neighborhood All-to-Allv"),
    ("neighbor_alltoallw", "All-to-Allw Personalized Exchange"),
];

fn collective(operation: &'static Operation, form: Form) -> Benchmark {
    let Operation { name, title, .. } = operation;
    let (name, title) = match form {
        Form::Blocking => (name.to_string(), title.to_string()),
        Form::Nonblocking => (format!("i{name}"), format!("Non-blocking {title}")),
        Form::Persistent => (format!("{name}_persistent"), format!("{title} Persistent")),
    };
    let title = IRREGULAR_TITLES.iter().find(|(which, _)| *which == name).map_or(&*title, |(_, title)| title);
    Benchmark {
        title: format!("OSU MPI {title} Latency Test"),
        name,
        family: Family::Collective(operation, form),
    }
}

pub fn all() -> &'static [Benchmark] {
    static ALL: LazyLock<Vec<Benchmark>> = LazyLock::new(|| {
        let listed = TABLE.iter().map(|&(name, title, family)| Benchmark {
            name: name.into(),
            title: format!("OSU MPI{title} Test"),
            family,
        });
        let in_form = |form| OPERATIONS.iter().map(move |operation| collective(operation, form));
        listed.chain(Form::ALL.into_iter().flat_map(in_form)).collect()
    });
    &ALL
}

pub fn find(name: &str) -> Option<&'static Benchmark> {
    all().iter().find(|benchmark| benchmark.name == name)
}

impl Row {
    /// A row of this benchmark with nothing measured yet.
    pub fn of(benchmark: &Benchmark) -> Self {
        Self { benchmark: benchmark.name.clone(), unit: benchmark.family.unit(), ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_catalogue_and_the_suite_name_the_same_benchmarks() {
        let suite: BTreeSet<&String> = all().iter().map(|benchmark| &benchmark.name).collect();
        assert_eq!(suite.len(), all().len());
        assert_eq!(suite, crate::built::report().benchmarks.keys().collect());
    }
}
