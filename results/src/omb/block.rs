//! One launch of one OMB program: its title, and the tables below it.

use super::line::{Line, validation, value};
use super::programs::{self, Program, Trait};
use crate::{Key, Row, Status};

/// What a GPU build puts into its titles.
const ACCELERATORS: [&str; 4] = ["-CUDA", "-ROCM", "-OPENACC", "-SYCL"];

/// What the lines above a title say of it.
#[derive(Default)]
pub struct Lead {
    pub settings: Vec<String>,
    pub has_topology: bool,
    /// The last program that a job script named.
    pub named: Option<&'static Program>,
}

pub struct Block {
    pub benchmark: &'static Program,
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
        let doubt = |benchmark: &&Program| {
            let among_neighbors = benchmark.is(Trait::Neighborhood);
            (
                among_neighbors != lead.has_topology,
                lead.named.is_none_or(|named| named.name != benchmark.name),
            )
        };
        let candidates = programs::all().iter().filter(|known| known.title.eq_ignore_ascii_case(&title));
        let benchmark = candidates.min_by_key(doubt)?;
        let mut template = benchmark.row();
        template.key.datatype =
            (!benchmark.is(Trait::Empty)).then(|| datatype(benchmark, benchmark.default_datatype()));
        template.key.op = benchmark.is(Trait::Reduces).then(|| "MPI_SUM".into());
        template.key.window = benchmark.is(Trait::Windowed).then_some(64);
        let (rows, settings) = (Vec::new(), lead.settings);
        Some(Self { benchmark, settings, rows, template, table: None, shows_rates: false })
    }

    /// False for a line that looks like a row of the open table and does not fit it.
    pub fn take(&mut self, line: Line) -> bool {
        let family = self.benchmark;
        match line {
            Line::Datatype(name) if !family.is(Trait::Empty) => {
                self.template.key.datatype = Some(datatype(family, name));
                self.shows_rates = false;
            }
            Line::Operation(name) if family.is(Trait::Reduces) => self.template.key.op = Some(name.into()),
            Line::Pairs(pairs, window) if family.is(Trait::MultiPair) => {
                self.settings.push(pairs.into());
                self.template.key.window = window;
            }
            Line::Setting(setting) => self.settings.push(setting.into()),
            Line::Heading => self.table = Some(Table::default()),
            Line::RateProfile => (self.table, self.shows_rates) = (None, true),
            Line::Windows(windows) if self.varies_window() && !self.shows_rates => {
                self.table = Some(Table { windows, previous: None });
            }
            Line::Startup(time) if family.name == "init" => {
                self.rows.push(Row {
                    key: Key { size: Some(0), ..self.template.key.clone() },
                    launches: vec![time],
                    ..self.template.clone()
                });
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
        self.benchmark.is(Trait::Windowed) && self.template.key.window.is_none()
    }

    fn row(&mut self, cells: &[&str]) -> Option<()> {
        let table = self.table.as_mut()?;
        let (size, cells) = match cells {
            [size, rest @ ..] if !self.benchmark.is(Trait::Empty) => (size.parse().ok()?, rest),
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
            let window = table.windows.get(column).copied().or(self.template.key.window);
            let row = Row {
                key: Key { size: Some(size), window, ..self.template.key.clone() },
                launches: vec![value],
                ..self.template.clone()
            };
            self.rows.push(if failed { row.ended(Status::Failed, "the data was wrong") } else { row });
        }
        Some(())
    }
}

/// OMB computes on `MPI_CHAR` where we use `MPI_SIGNED_CHAR`.
fn datatype(program: &Program, name: &str) -> String {
    let computes = program.is(Trait::Reduces) || program.is(Trait::Atomic);
    if computes && name == "MPI_CHAR" { "MPI_SIGNED_CHAR" } else { name }.into()
}

impl Program {
    pub fn row(&self) -> Row {
        Row {
            key: Key { benchmark: self.name.clone(), unit: self.unit(), ..Key::default() },
            ..Row::default()
        }
    }
}
