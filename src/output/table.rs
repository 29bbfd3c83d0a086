//! The table for people. All but the rows start with `#`, so that plotting tools read it as it is.

use super::stdout::{Columns, print};
use super::validation;
use crate::benchmarks::{Event, Listener, Plan, Repetition, Settings};
use crate::error::Result;
use mpimark_results::write::{figure, first_few};
use mpimark_results::{Basis, Congestion, Row, Run, Slowdown, Status};

pub struct TableWriter {
    /// Printed before the first row.
    provenance: String,
    columns: Columns,
    percentiles: Vec<u8>,
    varies_window: bool,
    /// The lines above the rows that are being printed.
    heading: String,
}

impl TableWriter {
    pub fn new(run: &Run, columns: Columns, settings: &Settings) -> Self {
        const HOSTS_SHOWN: usize = 4;
        let hosts = first_few(&run.hosts, HOSTS_SHOWN);
        let mixed = if run.heterogeneous { " (heterogeneous)" } else { "" };
        let gpu = run.gpu.as_ref().map(|gpu| format!("; {gpu}")).unwrap_or_default();
        let job = run.job_id.as_ref().map(|id| format!("; job {id}")).unwrap_or_default();
        let odd: String = run
            .differences
            .iter()
            .map(|it| format!("# odd host {}\n", it.to_string().replace('\n', " ")))
            .collect();
        let Run { library, ranks, method, .. } = run;
        let built = library.replaced().map(|built| format!("; built against {built}")).unwrap_or_default();
        let provenance = format!(
            "# library  {} (loaded: {}){built}\n# hosts    {hosts}; {ranks} ranks{mixed}{gpu}{job}\n{odd}# method   {method}\n",
            library.name(),
            library.loaded
        );
        let (percentiles, varies_window) = (settings.percentiles.clone(), settings.vary_window);
        Self { provenance, columns, percentiles, varies_window, heading: String::new() }
    }

    pub fn row(&mut self, row: &Row) -> Result<()> {
        let mut text = std::mem::take(&mut self.provenance);
        if row.mean.is_none() {
            let size = row.key.size.map(|size| format!(" at size {size}")).unwrap_or_default();
            let status = if row.status == Status::Skipped { "skipped" } else { "FAILED" };
            let detail = row.detail.as_deref().unwrap_or_default().replace('\n', "\n#   ");
            return print(&format!("{text}# {}{size} {status}: {detail}\n", row.key.benchmark));
        }

        let cells = self.cells(row);
        let line = |pick: fn(&(String, String)) -> &String| -> String {
            cells.iter().map(|cell| format!(" {:>1$}", pick(cell), cell.0.len().max(9) + 1)).collect()
        };
        let basis = match row.ci95_basis {
            Some(Basis::Launches) => format!("over {} launches", row.launches.len()),
            _ => "over blocks of iterations".into(),
        };
        let mut subject = row.key.subject();
        subject
            .extend(row.key.window.filter(|_| !self.varies_window).map(|window| format!("window {window}")));
        subject.extend(row.key.memory.as_ref().map(|memory| format!("{memory} memory")));
        let heading = format!(
            "\n# {}; spread: half the median's 95% interval, {basis}\n#{}\n",
            subject.join(", "),
            &line(|cell| &cell.0)[1..]
        );
        if heading != self.heading {
            text += &heading;
            self.heading = heading;
        }
        print(&format!("{text}{}{}\n", line(|cell| &cell.1), remarks(row)))
    }

    /// The heading and the text of each column.
    fn cells(&self, row: &Row) -> Vec<(String, String)> {
        let unit = row.key.unit.name();
        let value =
            |name: &str, value: Option<f64>| value.map(|value| (format!("{name} {unit}"), figure(value)));
        let count = |name: &str, count: Option<u64>| count.map(|count| (name.to_owned(), count.to_string()));
        let full = |value: f64| self.columns.full.then_some(value);
        let spread = row.spread_percent().map_or("-".into(), |percent| format!("{percent:.1}%"));

        let mut cells = vec![
            count("size", row.key.size),
            count("window", row.key.window.filter(|_| self.varies_window)),
            value("median", row.median),
            Some(("spread".into(), spread)),
            value("mean", row.mean.filter(|_| row.congestion.is_none())),
            value("fastest rank", row.ranks.and_then(|ranks| full(ranks.fastest))),
            value("slowest rank", row.ranks.map(|ranks| ranks.slowest)),
            row.messages_per_second
                .filter(|_| self.columns.message_rate)
                .map(|rate| ("messages/s".into(), figure(rate))),
        ];
        if let Some(overlap) = row.overlap {
            let parts = [
                ("post", overlap.post),
                ("compute", overlap.compute),
                ("test", overlap.test),
                ("wait", overlap.wait),
            ];
            cells.extend(parts.map(|(name, part)| value(name, full(part))));
            cells.extend([
                value("pure", Some(overlap.pure)),
                Some(("overlap".into(), format!("{:.1}%", overlap.percent))),
            ]);
        }
        if let Some(Congestion { mean, p99 }) = row.congestion {
            for (name, Slowdown { alone, loaded, ratio }) in [("mean ", mean), ("P99 ", p99)] {
                cells.extend([
                    value(&format!("{name}alone"), Some(alone)),
                    value(&format!("{name}loaded"), Some(loaded)),
                    Some((format!("{name}ratio"), format!("{ratio:.2}"))),
                ]);
            }
        }
        cells.extend(row.beside.iter().map(|(name, &value)| Some((name.replace('_', " "), figure(value)))));
        cells.extend(row.counters.iter().map(|(name, &value)| Some((name.clone(), figure(value)))));
        cells.extend(
            self.percentiles.iter().map(|p| value(&format!("P{p}"), row.percentiles.get(p).copied())),
        );
        cells.push(count("iterations", row.iterations));
        cells.push(
            row.validated.map(|passed| ("validation".into(), if passed { "Pass" } else { "Fail" }.into())),
        );
        cells.into_iter().flatten().collect()
    }
}

fn remarks(row: &Row) -> String {
    let remarks = [
        (row.settled == Some(false)).then(|| "unsettled".to_owned()),
        row.note.clone(),
        row.transmitted.map(|bytes| format!("{bytes} bytes transmitted")),
        row.slowest_pair.as_ref().map(|pair| {
            let ([from, to], [from_host, to_host]) = (pair.ranks, &pair.hosts);
            format!("slowest pair {from} ({from_host}) to {to} ({to_host}): {}", figure(pair.mean))
        }),
    ];
    let remarks: Vec<String> = remarks.into_iter().flatten().collect();
    if remarks.is_empty() { String::new() } else { format!("  # {}", remarks.join("; ")) }
}

impl Listener for TableWriter {
    fn on_event(&mut self, plan: &Plan, event: Event) -> Result<()> {
        match event {
            Event::Begin(preamble) if plan.benchmark.repetition == Repetition::Never => {
                print(&format!("{}\nHello from {} ranks\n", self.provenance, preamble.ranks))
            }
            Event::Begin(_) => print(&std::mem::take(&mut self.provenance)),
            Event::Row(row) => self.row(row),
            Event::End(validated) => validation::table(plan, validated).map_or(Ok(()), |table| print(&table)),
            Event::Section(_) | Event::Counts(..) | Event::SectionEnd => Ok(()),
        }
    }
}
