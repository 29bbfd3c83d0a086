//! From choices to a case.

use super::case::{Case, Setting};
use super::draw::{Choice, Source};
use super::families::{
    collectives, communicators, datatypes, exchanges, files, messages, one_sided, packing, partitioned,
    reductions,
};
use super::interpret::is_callable;
use super::program::Program;

type Family = (&'static str, fn(&mut Case) -> Option<()>);

/// The first does nothing but make a communicator, so that a fault in that shrinks to it from any other.
const FAMILIES: [Family; 15] = [
    ("communicators", communicators::build),
    ("datatypes", datatypes::build),
    ("packing", packing::build),
    ("external32", packing::build_external),
    ("messages", messages::build),
    ("shifts", exchanges::shift),
    ("order of messages", exchanges::crowd),
    ("partitioned messages", partitioned::build),
    ("collectives", collectives::build),
    ("neighbourhood collectives", collectives::build_among_neighbors),
    ("local reductions", reductions::build_local),
    ("reductions", reductions::build),
    ("one-sided calls", one_sided::build),
    ("files", files::build),
    ("concurrent writes", files::build_race),
];

pub const FAMILY: &str = "family";
pub const PLAINEST_FAMILY: &str = FAMILIES[0].0;

pub struct Built {
    pub choices: Vec<Choice>,
    pub program: Program,
    pub clause: &'static str,
}

/// `None` if the choices need more ranks or memory than there is, or a procedure that the library lacks.
pub fn build(source: Source, setting: Setting) -> Option<Built> {
    let mut case = Case::new(source, setting);
    let (_, family) = case.draw.pick(FAMILY, 100, &FAMILIES, |family| family.0);
    family(&mut case)?;
    case.free_all();
    let Case { draw, program, clause, .. } = case;
    program.calls().into_iter().all(is_callable).then_some(Built { choices: draw.made, program, clause })
}
