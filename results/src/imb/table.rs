//! One of IMB's tables, and what its numbers are in our terms.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::omb::programs::{self, Trait};
use crate::{Key, Parameter, Parameters, Row, Setup, Status, Unit, Value, stats};

/// IMB's names in lower case, where ours differ or are not OMB's. A collective has the same in both.
const NAMES: [(&str, &str); 11] = [
    ("pingpong", "latency"),
    ("pingpongspecificsource", "latency"),
    ("pingponganysource", "latency_any_source"),
    ("pingping", "pingping"),
    ("pingpingspecificsource", "pingping"),
    ("pingpinganysource", "pingping_any_source"),
    ("sendrecv", "sendrecv"),
    ("exchange", "exchange"),
    ("uniband", "mbw_mr"),
    ("biband", "bibw"),
    ("reduce_local", "reduce_local"),
];
/// The messages that Uniband and Biband keep in flight.
const WINDOW: u64 = 64;

/// What the lines at the top of a run say of all its tables.
#[derive(Clone)]
pub struct Header {
    /// Of its release, as in `2021.10`.
    pub year: Option<u32>,
    pub datatype: String,
    pub reduction_type: String,
    pub parameters: Parameters,
}

impl Default for Header {
    fn default() -> Self {
        let parameters = Parameters::new();
        Self { year: None, datatype: "MPI_BYTE".into(), reduction_type: "MPI_FLOAT".into(), parameters }
    }
}

pub struct Table {
    benchmark: String,
    pub groups: usize,
    /// In each group.
    pub ranks: usize,
    pub columns: Vec<String>,
    /// By IMB's size, the value of each group, or why there is none.
    values: BTreeMap<u64, Result<Vec<f64>, (Status, &'static str)>>,
}

impl Table {
    /// `None` for a benchmark that we have no counterpart of.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim_start_matches("Multi-").to_lowercase();
        let is_collective =
            programs::find(&name).is_some_and(|it| it.is_collective() && !it.is(Trait::Nonblocking));
        let listed = NAMES.iter().find(|(theirs, _)| *theirs == name).map(|(_, ours)| ours.to_string());
        let benchmark = listed.or(is_collective.then_some(name))?;
        Some(Self { benchmark, groups: 1, ranks: 0, columns: Vec::new(), values: BTreeMap::new() })
    }

    fn is_bandwidth(&self) -> bool {
        ["mbw_mr", "bibw"].contains(&&*self.benchmark)
    }

    /// `None` if the cells do not fit the heading.
    pub fn take(&mut self, cells: &[&str]) -> Option<()> {
        let number = |column: &str| {
            let cell = cells.get(self.columns.iter().position(|name| name == column)?)?;
            cell.parse().ok().filter(|value: &f64| value.is_finite() && value.is_sign_positive())
        };
        let size = if self.benchmark == "barrier" { 0.0 } else { number("#bytes")? };
        let value = match () {
            () if cells.iter().any(|cell| cell.starts_with("time-out")) => {
                Err((Status::Skipped, "IMB ran out of time"))
            }
            () if cells.iter().any(|cell| cell.starts_with("out-of-mem")) => {
                Err((Status::Skipped, "IMB ran out of memory"))
            }
            () if cells.len() != self.columns.len() => return None,
            () if number("defects").is_some_and(|defects| defects > 0.0) => {
                Err((Status::Failed, "the data was wrong"))
            }
            // Older releases count 2^20 bytes to the megabyte, and the rate of messages is the same in all.
            () if self.is_bandwidth() => Ok(number("Msg/sec")? * size / 1e6),
            () => Ok(number("t_avg[usec]").or(number("t[usec]"))?),
        };
        match (self.values.entry(size as u64).or_insert(Ok(Vec::new())), value) {
            (Ok(values), Ok(value)) => values.push(value),
            (entry, value) => *entry = value.and(entry.clone()),
        }
        Some(())
    }

    /// `caveat` is given each way in which IMB's numbers still differ from ours.
    pub fn into_rows(self, header: &Header, caveat: &mut dyn FnMut(&'static str)) -> Vec<Row> {
        let (mut key, mut scale) = (self.key(header), 1);
        if self.groups > 1 && self.benchmark == "latency" {
            caveat(
                "Multi-PingPong is read as multi_lat, though IMB pairs neighbouring ranks and we pair the two halves",
            );
            key.benchmark = "multi_lat".into();
        } else if self.groups > 1 {
            key.parameters.insert(Parameter::Groups, Value::Number(self.groups as u64));
        }
        if self.benchmark.starts_with("reduce_scatter") && header.year.is_none_or(|year| year >= 2021) {
            caveat("the sizes of Reduce_scatter are multiplied by its ranks, since we count the whole input");
            scale = self.ranks.max(1) as u64;
        } else if self.benchmark.starts_with("reduce_scatter") {
            caveat(
                "this release of IMB may count one rank's share in Reduce_scatter, where we count the whole input",
            );
        }
        let family = match programs::find(&key.benchmark) {
            Some(program) => program.family,
            None if key.benchmark == "reduce_local" => "local",
            None => "patterns",
        };
        let whole = Row { key, family: Some(family.into()), ..Row::default() };
        let row = |(size, values): (&u64, &Result<Vec<f64>, _>)| {
            let row = Row {
                key: Key { size: Some(size.saturating_mul(scale)), ..whole.key.clone() },
                ..whole.clone()
            };
            match values {
                Ok(values) => Row { launches: stats::mean(values).into_iter().collect(), ..row },
                Err((status, why)) => row.ended(*status, why),
            }
        };
        self.values.iter().map(row).collect()
    }

    fn key(&self, header: &Header) -> Key {
        let reduces = self.benchmark.contains("reduce");
        // Bytes travel as our characters do.
        let datatype =
            if reduces { header.reduction_type.clone() } else { header.datatype.replace("BYTE", "CHAR") };
        let mut parameters = header.parameters.clone();
        let has_root = programs::find(&self.benchmark).is_some_and(|program| program.is(Trait::Rooted));
        parameters.retain(|&parameter, _| has_root || parameter != Parameter::Root);
        Key {
            benchmark: self.benchmark.clone(),
            unit: if self.is_bandwidth() { Unit::MegabytesPerSecond } else { Unit::Microseconds },
            datatype: (self.benchmark != "barrier").then_some(datatype),
            op: reduces.then(|| "MPI_SUM".into()),
            window: self.is_bandwidth().then_some(WINDOW),
            parameters,
            setup: Arc::new(Setup { ranks: self.ranks.saturating_mul(self.groups), ..Setup::default() }),
            ..Key::default()
        }
    }
}
