//! OMB's text output as results. A file may hold many programs; each repeat of one is a launch.

mod block;
mod line;
mod pool;
pub(crate) mod programs;
#[cfg(test)]
mod tests;

use block::{Block, Lead};
use line::{Line, classify, undecorated};
use pool::Pool;

use crate::Results;
use crate::error::{Error, Result};
pub use programs::title;

/// Past so many warnings, a file's others are only counted.
const DOUBTS_SHOWN: usize = 5;

pub(crate) fn has_title(text: &str) -> bool {
    text.lines().any(|line| line.contains("OSU") && matches!(classify(&undecorated(line)), Line::Title(..)))
}

pub(crate) fn parse(text: &str, warn: &mut dyn FnMut(String)) -> Result<Results> {
    let (mut pool, mut lead, mut block) = (Pool::default(), Lead::default(), None::<Block>);
    let mut doubts = Vec::new();
    for (number, whole) in (1..).zip(text.split_inclusive('\n').map(undecorated)) {
        let in_table = block.as_ref().is_some_and(Block::is_in_table);
        let fits = match classify(&whole) {
            Line::Title(title, version) => {
                pool.add(block.take());
                pool.note_version(version);
                block = Block::titled(title, std::mem::take(&mut lead));
                if block.is_none() {
                    doubts.push(format!("line {number}: mpimark has no {title:?}, so its rows are left out"));
                }
                true
            }
            Line::Preamble(setting) => {
                lead.settings.push(setting.into());
                true
            }
            Line::Topology => {
                lead.has_topology = true;
                true
            }
            Line::Chatter(chatter) => {
                lead.named = program_in(chatter).or(lead.named);
                !in_table || whole.ends_with('\n') || !is_cut_row(&whole)
            }
            line => block.as_mut().is_none_or(|block| block.take(line)),
        };
        if !fits && !whole.ends_with('\n') {
            return Err(Error::bad_input(format!(
                "the file is truncated in line {number}; copy it again, or delete that line to read the rest"
            )));
        } else if !fits {
            doubts.push(format!(
                "line {number} does not fit its table and is left out: {:.60}",
                quoted(&whole)
            ));
        }
    }
    pool.add(block);

    let unshown = doubts.len().saturating_sub(DOUBTS_SHOWN);
    doubts.into_iter().take(DOUBTS_SHOWN).for_each(&mut *warn);
    if unshown > 0 {
        warn(format!("{unshown} more lines are left out"));
    }
    pool.finish(warn)
}

/// The benchmark in a line such as `+ srun ./osu_bw_fan_in -m 8`.
fn program_in(chatter: &str) -> Option<&'static programs::Program> {
    let (_, rest) = chatter.rsplit_once("osu_")?;
    programs::find(rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?)
}

/// A size, and at most the whole part of a value.
fn is_cut_row(line: &str) -> bool {
    let line = line.trim();
    !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ')
}

fn quoted(line: &str) -> String {
    format!("{:?}", line.split_whitespace().collect::<Vec<_>>().join(" "))
}
