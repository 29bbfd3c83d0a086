//! The headings and cells of OMB's tables.

use crate::benchmarks::{Plan, Ranks, Setting};
use crate::output::stdout::Columns;
use mpimark_results::{Congestion, Overlap, Row, Status, Unit};

const WIDTH: usize = 18;

type Cell<'a> = Box<dyn Fn(&Row) -> Option<String> + 'a>;

struct Column<'a> {
    heading: String,
    width: usize,
    cell: Cell<'a>,
}

fn number<'a>(heading: impl Into<String>, value: impl Fn(&Row) -> Option<f64> + 'a) -> Column<'a> {
    let cell = Box::new(move |row: &Row| value(row).map(|value| format!("{value:.2}")));
    Column { heading: heading.into(), width: WIDTH, cell }
}

fn count<'a>(heading: &str, width: usize, value: fn(&Row) -> Option<u64>) -> Column<'a> {
    Column {
        heading: heading.into(),
        width,
        cell: Box::new(move |row| value(row).map(|value| value.to_string())),
    }
}

/// Each part of a nonblocking collective's time, and whether only `-f` shows it.
type Part = (&'static str, bool, fn(Overlap) -> f64);
const OVERLAP_PARTS: [Part; 8] = [
    ("Compute(us)", false, |overlap| overlap.compute),
    ("Coll. Init(us)", true, |overlap| overlap.post),
    ("MPI_Test(us)", true, |overlap| overlap.test),
    ("MPI_Wait(us)", true, |overlap| overlap.wait),
    ("Pure Comm.(us)", false, |overlap| overlap.pure),
    ("Min Comm.(us)", true, |overlap| overlap.pure_min),
    ("Max Comm.(us)", true, |overlap| overlap.pure_max),
    ("Overlap(%)", false, |overlap| overlap.percent),
];

/// What follows the mean under load, in the benchmarks on rings. OMB has none of them.
const CONGESTION: [CongestionPart; 5] = [
    ("Alone", |it| it.mean.alone),
    ("Ratio", |it| it.mean.ratio),
    ("P99 Loaded", |it| it.p99.loaded),
    ("P99 Alone", |it| it.p99.alone),
    ("P99 Ratio", |it| it.p99.ratio),
];
type CongestionPart = (&'static str, fn(Congestion) -> f64);

pub struct Layout<'a> {
    columns: Vec<Column<'a>>,
    has_size: bool,
}

impl<'a> Layout<'a> {
    pub fn new(plan: &'a Plan, options: Columns) -> Self {
        let benchmark = plan.benchmark;
        let headline = match benchmark.unit {
            Unit::MegabytesPerSecond if benchmark.takes(Setting::Pairs) => "MB/s",
            Unit::MegabytesPerSecond => "Bandwidth (MB/s)",
            Unit::Microseconds if benchmark.takes(Setting::TestCalls) => "Overall(us)",
            Unit::Microseconds if benchmark.takes(Setting::OneSided) => "Latency (us)",
            Unit::Microseconds => "Avg Latency(us)",
        };
        let mut columns = vec![number(headline, |row| row.mean)];

        if benchmark.takes(Setting::Pairs) && options.message_rate {
            columns.push(number("Messages/s", |row| row.messages_per_second));
        } else if benchmark.takes(Setting::TestCalls) {
            let shown = OVERLAP_PARTS.into_iter().filter(|&(_, only_full, _)| options.full || !only_full);
            columns.extend(shown.map(|(heading, _, part)| number(heading, move |row| row.overlap.map(part))));
        } else if benchmark.ranks == Ranks::Rings {
            columns.extend(
                CONGESTION.map(|(heading, part)| number(heading, move |row| row.congestion.map(part))),
            );
        } else if options.full {
            columns.push(number("Min Latency(us)", |row| row.ranks.map(|ranks| ranks.fastest)));
            columns.push(number("Max Latency(us)", |row| row.ranks.map(|ranks| ranks.slowest)));
            columns.push(count("Iterations", 12, |row| row.iterations));
        }
        if plan.validates() {
            let cell = Box::new(|row: &Row| validation_cell(plan, row).map(str::to_owned));
            columns.push(Column { heading: "Validation".into(), width: WIDTH, cell });
        }
        let tail = if benchmark.unit == Unit::Microseconds { "Lat(us)" } else { "BW(MB/s)" };
        for percent in &plan.settings.percentiles {
            columns
                .push(number(format!("P{percent} Tail {tail}"), |row| row.percentiles.get(percent).copied()));
        }
        if plan.settings.derived.is_some() {
            columns.push(count("Transmit Size", WIDTH, |row| row.transmitted));
        }
        Self { columns, has_size: benchmark.moves_data() }.with_first_width(plan)
    }

    /// Without a size, the first value is as wide as its heading with the `# `.
    fn with_first_width(mut self, plan: &Plan) -> Self {
        let first = &mut self.columns[0];
        if !self.has_size {
            first.heading = format!("# {}", first.heading);
            first.width = first.heading.len();
        } else if plan.benchmark.takes(Setting::Children) && !plan.validates() {
            first.heading = format!("{:>WIDTH$}", first.heading);
            first.width = 10;
        }
        self
    }

    fn line(&self, size: &str, cell: impl Fn(&Column) -> Option<String>) -> String {
        let mut line = if self.has_size { format!("{size:<10}") } else { String::new() };
        for column in &self.columns {
            line.extend(cell(column).map(|text| format!("{text:>0$}", column.width)));
        }
        line + "\n"
    }

    pub fn heading(&self) -> String {
        self.line("# Size", |column| Some(column.heading.clone()))
    }

    pub fn row(&self, row: &Row) -> String {
        self.line(&row.key.size.unwrap_or(0).to_string(), |column| (column.cell)(row))
    }
}

fn validation_cell(plan: &Plan, row: &Row) -> Option<&'static str> {
    match (plan.benchmark.takes(Setting::OneSided), row.status == Status::Ok) {
        // OMB prints the heading for this one, and nothing under it.
        (_, true) if plan.benchmark.name == "barrier" => None,
        (true, passed) => Some(if passed { "passed" } else { "failed" }),
        (false, passed) => Some(if passed { "Pass" } else { "Fail" }),
    }
}
