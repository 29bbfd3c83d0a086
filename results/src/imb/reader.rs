//! Walks through IMB's text, and says what it had to leave out or convert.

use std::collections::BTreeSet;

use super::table::{Header, Table};
use crate::error::{Error, Result};
use crate::omb::line::undecorated;
use crate::pool::Pool;
use crate::write::first_few;
use crate::{Parameter, Results, Value};

const NAME: &str = "# Benchmarking ";

pub fn has_table(text: &str) -> bool {
    text.contains("#repetitions")
        && text.lines().any(|line| line.contains("Benchmarking") && words(line).starts_with(NAME))
}

/// A line with single spaces, and without what a launcher or a mail has put before it.
fn words(line: &str) -> String {
    Vec::from_iter(undecorated(line).split_whitespace()).join(" ")
}

#[derive(Default)]
struct Reader {
    pool: Pool,
    header: Header,
    table: Option<Table>,
    /// Runs that have a title, and no closing line so far.
    unfinished: usize,
    is_in_run: bool,
    /// IMB-P2P, for one, has tables of the same names that are timed in other ways.
    is_other_program: bool,
    unknown: BTreeSet<String>,
    caveats: BTreeSet<&'static str>,
    unfit_lines: Vec<String>,
}

pub fn parse(text: &str, warn: &mut dyn FnMut(String)) -> Result<Results> {
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let fits = reader.read(&words(line));
        if !fits && !line.ends_with('\n') {
            return Err(Error::bad_input(format!(
                "the file is truncated in line {number}; copy it again, or delete that line to read the rest"
            )));
        }
        reader.unfit_lines.extend((!fits).then(|| number.to_string()));
    }
    reader.begin(None);

    let unknown = first_few(&Vec::from_iter(reader.unknown), 5);
    let unknown =
        (!unknown.is_empty()).then(|| format!("only IMB-MPI1's benchmarks are read, and not {unknown}"));
    if !reader.pool.has_timings() {
        let cause = unknown.unwrap_or("its tables have no rows that fit their headings".into());
        return Err(Error::bad_input(format!("no timings can be read: {cause}")));
    }
    let unfit = first_few(&reader.unfit_lines, 5);
    let unfit = (!unfit.is_empty())
        .then(|| format!("these lines do not fit their tables, and are left out: {unfit}"));
    unknown.into_iter().chain(unfit).chain(reader.caveats.into_iter().map(Into::into)).for_each(&mut *warn);
    let mut results = reader.pool.finish("IMB", warn);
    results.run.complete = reader.unfinished == 0;
    Ok(results)
}

impl Reader {
    /// False for a line that looks like a row of the open table, and does not fit it.
    fn read(&mut self, line: &str) -> bool {
        let cells = Vec::from_iter(line.split(' '));
        let after = |label: &str| line.split_once(label).map(|(_, rest)| rest.trim_start_matches([' ', ':']));
        match (&cells[..], &mut self.table) {
            _ if line.starts_with('#') && line.contains("MPI Benchmark") => self.begin_run(&cells),
            _ if line.starts_with(NAME) => {
                let table = Table::named(cells[2]).filter(|_| !self.is_other_program);
                let owner = if self.is_other_program { " of another program" } else { "" };
                self.unknown.extend(table.is_none().then(|| format!("{}{owner}", cells[2])));
                self.begin(table);
            }
            _ if line.starts_with("# All processes entering MPI_Finalize") => {
                self.unfinished -= usize::from(std::mem::take(&mut self.is_in_run));
                self.begin(None);
            }
            (["#", "#processes", "=", ranks], Some(table)) => table.ranks = ranks.parse().unwrap_or(0),
            (["#", "(", groups, "groups", "of", ranks, ..], Some(table)) => {
                (table.groups, table.ranks) = (groups.parse().unwrap_or(1), ranks.parse().unwrap_or(0));
            }
            (_, Some(table)) if cells.contains(&"#repetitions") => {
                table.columns = cells.iter().map(|&it| it.into()).collect()
            }
            ([first, ..], Some(table)) if !table.columns.is_empty() && first.parse::<u64>().is_ok() => {
                return table.take(&cells).is_some();
            }
            (["#", "MPI_Datatype", ":", name], None) => self.header.datatype = (*name).into(),
            (["#", "MPI_Datatype", "for", "reductions", ":", name], None) => {
                self.header.reduction_type = (*name).into()
            }
            (["#", ..], None) => {
                let is_on =
                    |flag| after(flag).is_some_and(|rest| !rest.starts_with("off") && !rest.starts_with('0'));
                let parameters = &mut self.header.parameters;
                parameters.extend(after(" -off_cache").map(|_| (Parameter::Cold, Value::On)));
                parameters
                    .extend(is_on(" -root_shift").then(|| (Parameter::Root, Value::Text("rotate".into()))));
            }
            _ => {}
        }
        true
    }

    fn begin_run(&mut self, title: &[&str]) {
        self.begin(None);
        let version = title
            .iter()
            .map(|word| word.trim_matches(['V', ',']))
            .find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
        self.pool.note_version(version.unwrap_or_default());
        let year = version.and_then(|version| version.split('.').next()?.parse().ok());
        (self.header, self.is_in_run) = (Header { year, ..Header::default() }, true);
        self.is_other_program = title.windows(2).any(|words| words[1] == "part" && words[0] != "MPI-1");
        self.unfinished += 1;
    }

    fn begin(&mut self, next: Option<Table>) {
        let Some(table) = std::mem::replace(&mut self.table, next) else { return };
        self.pool.add(table.into_rows(&self.header, &mut |caveat| _ = self.caveats.insert(caveat)));
    }
}
