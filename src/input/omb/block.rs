//! One launch of one OMB program: its title, and the tables below it.

use super::line::{Line, validation, value};
use crate::benchmarks::{self, Benchmark, Family, Settings};
use crate::mpi::collective::Flow;
use crate::mpi::{Element, Op};
use crate::results::{Row, Status};

/// What a GPU build puts into its titles.
const ACCELERATORS: [&str; 4] = ["-CUDA", "-ROCM", "-OPENACC", "-SYCL"];

/// What the lines above a title say of it.
#[derive(Default)]
pub struct Lead {
    pub settings: Vec<String>,
    pub has_topology: bool,
    /// The last program that a job script named.
    pub named: Option<&'static Benchmark>,
}

pub struct Block {
    pub benchmark: &'static Benchmark,
    pub settings: Vec<String>,
    pub rows: Vec<Row>,
    /// A row as far as the lines above the table describe it.
    template: Row,
    table: Option<Table>,
    shows_rates: bool,
}

#[derive(Default)]
struct Table {
    /// Empty unless each column is a window.
    windows: Vec<u64>,
    /// The size and the number of cells of the row before.
    previous: Option<(u64, usize)>,
}

impl Block {
    /// `None` if no benchmark has this title.
    pub fn titled(title: &str, mut lead: Lead) -> Option<Self> {
        let accelerator = ACCELERATORS.into_iter().find(|name| title.contains(name));
        lead.settings.extend(accelerator.map(|name| name[1..].to_owned()));
        let title = accelerator.map_or(title.to_owned(), |name| title.replace(name, ""));

        // Several programs share a title. Without a sign of another, it is the plain one, which comes first.
        let doubt = |benchmark: &&Benchmark| {
            let among_neighbors = benchmark.family.flow().is_some_and(Flow::among_neighbors);
            (
                among_neighbors != lead.has_topology,
                lead.named.is_none_or(|named| named.name != benchmark.name),
            )
        };
        let candidates = benchmarks::all().iter().filter(|known| known.title.eq_ignore_ascii_case(&title));
        let benchmark = candidates.min_by_key(doubt)?;
        let family = benchmark.family;
        let template = Row {
            datatype: family.moves_data().then(|| datatype(family, family.default_type().name)),
            op: family.takes_op().then(|| Op::Sum.name().into()),
            window: family.has_window().then(|| Settings::default().window as u64),
            ..Row::of(benchmark)
        };
        let (rows, settings) = (Vec::new(), lead.settings);
        Some(Self { benchmark, settings, rows, template, table: None, shows_rates: false })
    }

    /// False for a line that looks like a row of the open table and does not fit it.
    pub fn take(&mut self, line: Line) -> bool {
        let family = self.benchmark.family;
        match line {
            Line::Datatype(name) if family.moves_data() => {
                self.template.datatype = Some(datatype(family, name));
                self.shows_rates = false;
            }
            Line::Operation(name) if family.takes_op() => self.template.op = Some(name.into()),
            Line::Pairs(pairs, window) if family.is_multi_pair_stream() => {
                self.settings.push(pairs.into());
                self.template.window = window;
            }
            Line::Setting(setting) => self.settings.push(setting.into()),
            Line::Heading => self.table = Some(Table::default()),
            Line::RateProfile => (self.table, self.shows_rates) = (None, true),
            Line::Windows(windows) if self.varies_window() && !self.shows_rates => {
                self.table = Some(Table { windows, previous: None });
            }
            Line::Startup(time) if matches!(family, Family::Init) => {
                self.rows.push(Row { size: Some(0), launches: vec![time], ..self.template.clone() });
            }
            Line::Cells(cells) if self.table.is_some() => return self.row(&cells).is_some(),
            _ => {}
        }
        true
    }

    pub fn is_in_table(&self) -> bool {
        self.table.is_some()
    }

    fn varies_window(&self) -> bool {
        self.benchmark.family.has_window() && self.template.window.is_none()
    }

    fn row(&mut self, cells: &[&str]) -> Option<()> {
        let table = self.table.as_mut()?;
        let (size, cells) = match cells {
            [size, rest @ ..] if self.benchmark.family.moves_data() => (size.parse().ok()?, rest),
            _ => (0, cells),
        };
        let is_cell = |cell: &&str| validation(cell).is_some() || cell.parse::<f64>().is_ok();
        let follows = table.previous.is_none_or(|(last, width)| size > last && cells.len() == width);
        let values =
            cells.get(..table.windows.len().max(1)).filter(|_| follows && cells.iter().all(is_cell))?;
        let values: Vec<f64> = values.iter().map(|cell| value(cell)).collect::<Option<_>>()?;
        table.previous = Some((size, cells.len()));

        let failed = cells.iter().any(|cell| validation(cell) == Some(false));
        for (column, value) in values.into_iter().enumerate() {
            let window = table.windows.get(column).copied().or(self.template.window);
            let row = Row { size: Some(size), window, launches: vec![value], ..self.template.clone() };
            self.rows.push(if failed { row.ended(Status::Failed, "the data was wrong") } else { row });
        }
        Some(())
    }
}

/// OMB computes on `MPI_CHAR` where we use `MPI_SIGNED_CHAR`.
fn datatype(family: Family, name: &str) -> String {
    let computes = family.takes_op() || (family.one_sided().is_some() && !family.is_sized());
    if computes && name == Element::CHAR.name { Element::SIGNED_CHAR.name } else { name }.into()
}
