//! One launch of one OMB program: its title, and the tables below it. A row's key comes from these lines,
//! from those just above the title and from the variables set by then, and never from other runs.

use std::sync::Arc;

use super::echo::{Echo, Evidence};
use super::line::{Line, validation, value};
use super::programs::{Program, Trait};
use super::shell::Variables;
use super::titles;
use crate::{Key, Parameter, Row, Status, Value};

/// The value of a parameter that the text shows to be set, but not to what.
const NOT_SHOWN: &str = "not shown";

/// What the lines above a title say of it.
#[derive(Default)]
pub struct Preamble {
    /// The threads or children of the sender and of the receiver.
    pub helpers: Vec<u64>,
    pub has_topology: bool,
    /// Those that earlier commands left set.
    pub variables: Variables,
    echo: Option<Echo>,
}

impl Preamble {
    /// A mere mention of a program, such as the name of its log, does not undo its command.
    pub fn note(&mut self, echo: Echo) {
        let outweighs =
            |known: &Echo| known.program.name == echo.program.name && known.evidence > echo.evidence;
        if !self.echo.as_ref().is_some_and(outweighs) {
            self.echo = Some(echo);
        }
    }
}

pub struct Block {
    pub program: &'static Program,
    rows: Vec<Row>,
    echo: Option<Echo>,
    /// As far as the lines above the table describe it, with any defaults that they name.
    key: Key,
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
    /// `None` if no program has this title.
    pub fn titled(title: &str, preamble: Preamble, previous: Option<&Self>) -> Option<Self> {
        let continued = previous.and_then(|block| block.echo.as_ref()).filter(|echo| echo.has_many_titles());
        let echo = preamble.echo.or_else(|| continued.cloned());
        let is_named =
            |program: &Program| echo.as_ref().is_some_and(|echo| echo.program.name == program.name);
        let program = titles::programs_titled(title).min_by_key(|program| {
            (program.is(Trait::Neighborhood) != preamble.has_topology, !is_named(program))
        })?;

        let key = Key {
            datatype: (!program.is(Trait::Empty)).then(|| datatype(program, program.default_datatype())),
            op: program.is(Trait::Reduces).then(|| "MPI_SUM".into()),
            window: program.is(Trait::Windowed).then_some(64),
            ..Key { benchmark: program.name.clone(), unit: program.unit(), ..Key::default() }
        };
        let echo = echo.filter(|echo| echo.evidence > Evidence::Mention && echo.program.name == program.name);
        let mut block = Self { program, rows: Vec::new(), echo, key, table: None, shows_rates: false };
        block.read_echo(titles::accelerator(title));
        let environment = &mut Arc::make_mut(&mut block.key.setup).environment;
        *environment = preamble.variables.into_iter().chain(std::mem::take(environment)).collect();
        if let [.., sender, receiver] = preamble.helpers[..] {
            let kinds = [(Trait::Threaded, Parameter::Threads), (Trait::Forked, Parameter::Children)];
            for (_, parameter) in kinds.into_iter().filter(|&(kind, _)| program.is(kind)) {
                block.set(parameter, format!("{sender}:{receiver}"));
            }
        }
        Some(block)
    }

    fn set(&mut self, parameter: Parameter, text: impl Into<String>) {
        self.key.parameters.insert(parameter, Value::Text(text.into()));
    }

    fn read_echo(&mut self, accelerator: Option<String>) {
        let (program, key) = (self.program, &mut self.key);
        let mut texts = vec![(Parameter::Build, accelerator.clone().unwrap_or_default())];
        key.memory = accelerator.map(|_| "GPU".into());
        if let Some(Echo { arguments, setup, launcher, .. }) = &self.echo {
            (key.parameters, key.setup) = (arguments.parameters(program), Arc::new(setup.clone()));
            key.window =
                key.window.map(|usual| arguments.get("-W").and_then(|it| it.parse().ok()).unwrap_or(usual));
            let (mut flags, kind) = (arguments.remaining(program), arguments.get("-d"));
            let has_gpu = key.memory.is_some() || kind.is_some();
            key.memory = match (arguments.placements, kind) {
                _ if !has_gpu => None,
                (Some(placements), _) => memory(placements),
                (None, Some("managed")) if program.is_collective() => memory(["M", "M"]),
                (None, Some(_)) if program.is_collective() => memory(["D", "D"]),
                (None, _) => Some("GPU".into()),
            };
            // Without a GPU, OMB accepts `D D` and uses host memory.
            let is_told = |placements: &[&str; 2]| {
                *placements == ["H", "H"] || has_gpu && placements.concat().len() == 2
            };
            flags.extend(
                arguments.placements.filter(|it| !is_told(it)).map(|placements| placements.join(" ")),
            );
            texts.extend([(Parameter::Flags, flags.join(" ")), (Parameter::Launcher, launcher.join(" "))]);
        }
        texts
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .for_each(|(parameter, text)| self.set(parameter, text));
        if program.name != "init" {
            self.key.parameters.insert(Parameter::OmbMethod, Value::On);
        }
        // Before its titles named the synchronization, OMB had another default.
        if program.is_one_sided() {
            self.key.parameters.entry(Parameter::Synchronization).or_insert(Value::Text(NOT_SHOWN.into()));
        }
    }

    /// False for a line that looks like a row of the open table and does not fit it.
    pub fn take(&mut self, line: Line) -> bool {
        let program = self.program;
        match line {
            Line::Datatype(name) if !program.is(Trait::Empty) => {
                self.key.datatype = Some(datatype(program, name));
                self.shows_rates = false;
            }
            Line::Operation(name) if program.is(Trait::Reduces) => self.key.op = Some(name.into()),
            Line::Pairs(pairs, window) if program.is(Trait::MultiPair) => {
                self.key.window = window;
                match self.key.setup.ranks {
                    _ if self.key.parameters.contains_key(&Parameter::Pairs) => {}
                    0 => Arc::make_mut(&mut self.key.setup).ranks = 2 * pairs as usize,
                    ranks if ranks / 2 == pairs as usize => {}
                    _ => _ = self.key.parameters.insert(Parameter::Pairs, Value::Number(pairs.into())),
                }
            }
            Line::Setting(parameter, value) if program.is_one_sided() => self.set(parameter, value),
            Line::Buffers(placements) => self.key.memory = memory(placements),
            Line::Heading(heading) => {
                if heading.contains("Validation") {
                    self.key.parameters.insert(Parameter::Validated, Value::On);
                }
                if heading.contains("Transmit Size") {
                    self.key.parameters.entry(Parameter::Derived).or_insert(Value::Text(NOT_SHOWN.into()));
                }
                self.table = Some(Table::default());
            }
            Line::RateProfile => (self.table, self.shows_rates) = (None, true),
            Line::Windows(windows) if self.varies_window() && !self.shows_rates => {
                self.table = Some(Table { windows, previous: None });
            }
            Line::Startup { ranks, microseconds } if program.name == "init" => {
                Arc::make_mut(&mut self.key.setup).ranks = ranks;
                self.rows.push(Row { launches: vec![microseconds], ..self.row(Some(0)) });
            }
            Line::Cells(cells) if self.table.is_some() => return self.read_row(&cells).is_some(),
            _ => {}
        }
        true
    }

    pub fn into_rows(mut self) -> Vec<Row> {
        if self.rows.is_empty() && self.program.name != "hello" {
            self.rows.push(self.row(None).ended(Status::Failed, "a title with no rows below it"));
        }
        self.rows
    }

    pub fn is_in_table(&self) -> bool {
        self.table.is_some()
    }

    /// A row with no value. Without a size it stands for the whole program.
    fn row(&self, size: Option<u64>) -> Row {
        let mut key = Key { size, ..self.key.clone() };
        if size.is_none() {
            (key.datatype, key.op, key.window) = (None, None, None);
        }
        self.program.drop_defaults(&mut key);
        Row { key, family: Some(self.program.family.into()), ..Row::default() }
    }

    fn varies_window(&self) -> bool {
        self.program.is(Trait::Windowed) && self.key.window.is_none()
    }

    fn read_row(&mut self, cells: &[&str]) -> Option<()> {
        let table = self.table.as_ref()?;
        let (size, cells) = match cells {
            [size, rest @ ..] if !self.program.is(Trait::Empty) => (size.parse().ok()?, rest),
            _ => (0, cells),
        };
        let is_cell = |cell: &&str| validation(cell).is_some() || cell.parse::<f64>().is_ok();
        let follows = table.previous.is_none_or(|(last, width)| size > last && cells.len() == width);
        let values =
            cells.get(..table.windows.len().max(1)).filter(|_| follows && cells.iter().all(is_cell))?;
        let values: Vec<f64> = values.iter().map(|cell| value(cell)).collect::<Option<_>>()?;

        let failed = cells.iter().any(|cell| validation(cell) == Some(false));
        for (column, value) in values.into_iter().enumerate() {
            let mut row = Row { launches: vec![value], ..self.row(Some(size)) };
            row.key.window = table.windows.get(column).copied().or(row.key.window);
            self.rows.push(if failed { row.ended(Status::Failed, "the data was wrong") } else { row });
        }
        self.table.as_mut()?.previous = Some((size, cells.len()));
        Some(())
    }
}

/// OMB computes on `MPI_CHAR` where we use `MPI_SIGNED_CHAR`.
fn datatype(program: &Program, name: &str) -> String {
    let computes = program.is(Trait::Reduces) || program.is(Trait::Atomic);
    if computes && name == "MPI_CHAR" { "MPI_SIGNED_CHAR" } else { name }.into()
}

/// Placements such as `H D` in a key's words.
fn memory(placements: [&str; 2]) -> Option<String> {
    let place = |placement| match placement {
        "H" => "host",
        "D" => "device",
        _ => "managed",
    };
    match placements.map(place) {
        ["host", "host"] => None,
        [sender, receiver] if sender == receiver => Some(sender.into()),
        [sender, receiver] => Some(format!("{sender} to {receiver}")),
    }
}
