//! Walks through OMB's text, and says what it had to leave out and why.

use super::block::{Block, Preamble};
use super::echo::Echo;
use super::line::{Line, classify, undecorated};
use super::shell::{self, Shell};
use crate::Results;
use crate::error::{Error, Result};
use crate::pool::Pool;

/// Past so many warnings, a file's others are only counted.
const DOUBTS_SHOWN: usize = 5;
/// What Hydra, Open MPI and Slurm say when a rank has died or been killed.
const ABNORMAL_ENDS: [&str; 3] = ["BAD TERMINATION", "exited on signal", "DUE TO TIME LIMIT"];

pub fn has_title(text: &str) -> bool {
    text.lines().any(|line| line.contains("OSU") && matches!(classify(&undecorated(line)), Line::Title(..)))
}

#[derive(Default)]
struct Reader {
    pool: Pool,
    preamble: Preamble,
    shell: Shell,
    /// The lines so far of a command that goes on after a `\`.
    command: String,
    block: Option<Block>,
    /// Whether the tables that follow belong to a title that has had its warning.
    skips: bool,
    /// What is left out, and why.
    doubts: Vec<String>,
    /// Whether anything but the program's own headings follows the last title.
    goes_on: bool,
}

pub fn parse(text: &str, warn: &mut dyn FnMut(String)) -> Result<Results> {
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(text.split_inclusive('\n').map(undecorated)) {
        reader.read(number, &line)?;
    }
    let Reader { mut pool, block, doubts, goes_on, .. } = reader;
    let is_hello = block.as_ref().is_some_and(|block| block.program.name == "hello");
    pool.add(block.into_iter().flat_map(Block::into_rows));
    if !pool.has_timings() {
        return Err(Error::bad_input(match doubts.first() {
            Some(doubt) => format!("no timings can be read: {doubt}"),
            None if is_hello => "osu_hello times nothing, and the file has no other timings".into(),
            None if goes_on => {
                "no timings follow OMB's title; the lines below it may say why its run failed".into()
            }
            None => "the file ends before its first timing: it is truncated, or its run was cut short".into(),
        }));
    }

    let unshown = doubts.len().saturating_sub(DOUBTS_SHOWN);
    doubts.into_iter().take(DOUBTS_SHOWN).for_each(&mut *warn);
    if unshown > 0 {
        warn(format!("{unshown} more lines are left out"));
    }
    Ok(pool.finish("OMB", warn))
}

impl Reader {
    fn read(&mut self, number: usize, whole: &str) -> Result<()> {
        let may_be_cut = !whole.ends_with('\n');
        let fits = match classify(whole) {
            Line::Title(title, version) => {
                self.pool.note_version(version);
                self.end_command();
                self.preamble.variables = self.shell.start_run();
                let next = Block::titled(title, std::mem::take(&mut self.preamble), self.block.as_ref());
                self.begin(next);
                self.skips = self.block.is_none();
                if self.skips {
                    self.doubts.push(format!(
                        "line {number}: mpimark does not know the title {title:?}, so its rows are left out"
                    ));
                }
                true
            }
            Line::OtherTitle => {
                self.begin(None);
                true
            }
            Line::Heading(_) if self.block.is_none() && !self.skips => {
                self.skips = true;
                self.doubts.push(format!(
                    "line {number}: this table has no title that mpimark knows, and is left out"
                ));
                true
            }
            Line::Helpers(count) => {
                self.preamble.helpers.push(count);
                true
            }
            Line::Topology => {
                self.preamble.has_topology = true;
                true
            }
            Line::Chatter(chatter) => {
                // It may be that of a later program, which never printed its title. So no benchmark is blamed.
                if ABNORMAL_ENDS.iter().any(|words| chatter.contains(words)) {
                    self.doubts
                        .push(format!("line {number}: a run ended abnormally, so rows may be missing"));
                }
                self.goes_on |= !chatter.is_empty() && !chatter.starts_with('#');
                match chatter.strip_suffix('\\') {
                    Some(start) => self.command.extend([start, " "]),
                    None => {
                        self.command += chatter;
                        self.end_command();
                    }
                }
                !(may_be_cut && self.block.as_ref().is_some_and(Block::is_in_table) && is_start_of_row(whole))
            }
            line => {
                self.goes_on |= matches!(line, Line::Cells(_));
                self.block.as_mut().is_none_or(|block| block.take(line))
            }
        };
        if !fits && may_be_cut && is_start_of_row(whole) {
            return Err(Error::bad_input(format!(
                "the file is truncated in line {number}; copy it again, or delete that line to read the rest"
            )));
        } else if !fits {
            let line = format!("{:?}", whole.split_whitespace().collect::<Vec<_>>().join(" "));
            self.doubts.push(format!("line {number} does not fit its table and is left out: {line:.60}"));
        }
        Ok(())
    }

    fn end_command(&mut self) {
        let commands = shell::commands(&std::mem::take(&mut self.command));
        self.shell.follow(&commands);
        Echo::find(&commands).into_iter().for_each(|echo| self.preamble.note(echo));
    }

    fn begin(&mut self, next: Option<Block>) {
        self.pool.add(std::mem::replace(&mut self.block, next).into_iter().flat_map(Block::into_rows));
        (self.skips, self.goes_on) = (false, false);
    }
}

/// Whether more characters could make a row of it.
fn is_start_of_row(line: &str) -> bool {
    let is_number = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_verdict =
        |cell| ["Pass", "Fail", "passed", "failed", "skipped"].iter().any(|word| word.starts_with(cell));
    let mut cells = line.split_whitespace();
    cells.next().is_some_and(is_number) && cells.all(|cell| is_number(cell) || is_verdict(cell))
}
