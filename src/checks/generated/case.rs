//! A case in the making: the choices drawn so far, and the program that they have led to.

use serde::{Deserialize, Serialize};

use super::draw::{Draw, Source};
use super::interpret::is_callable;
use super::program::{CType, Program, Statement};

/// What a case must know of the job in which it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub ranks: usize,
    pub is_on_one_host: bool,
    pub is_session: bool,
}

pub struct Case<'a> {
    pub draw: Draw<'a>,
    pub setting: Setting,
    pub program: Program,
    /// All ranks of the world.
    pub all: Vec<usize>,
    /// What the standard promises for it.
    pub clause: &'static str,
    /// Calls that free something, the last made first. Each says whether it is allowed while a request is active.
    frees: Vec<(bool, Vec<usize>, Statement)>,
}

impl<'a> Case<'a> {
    pub fn new(source: Source<'a>, setting: Setting) -> Self {
        let (draw, all) = (Draw::new(source), (0..setting.ranks).collect());
        Self { draw, setting, program: Program::default(), all, clause: "", frees: Vec::new() }
    }

    pub fn on(&mut self, ranks: &[usize], statement: Statement) {
        self.program.on(ranks, statement);
    }

    pub fn on_all(&mut self, statement: Statement) {
        self.program.on(&self.all, statement);
    }

    pub fn barrier(&mut self) {
        self.on_all(c!(MPI_Barrier("world")));
    }

    pub fn at_end(&mut self, ranks: &[usize], free: Statement) {
        self.frees.push((false, ranks.to_vec(), free));
    }

    /// For a datatype or an operation, which MPI must keep for as long as a request needs it.
    pub fn once_started(&mut self, free: Statement) {
        self.frees.push((true, self.all.clone(), free));
    }

    /// To be called when the requests have had their last start, and no later call names such a handle.
    pub fn maybe_free_early(&mut self) {
        if self.frees.iter().any(|free| free.0) && self.draw.flag("handles freed early", 30) {
            for (_, ranks, free) in self.frees.extract_if(.., |free| free.0) {
                self.program.on(&ranks, free);
            }
        }
    }

    pub fn free_all(&mut self) {
        while let Some((_, ranks, free)) = self.frees.pop() {
            self.on(&ranks, free);
        }
    }

    /// Has all that is there so far done several times, with its ending.
    pub fn repeat(&mut self, times: i64) {
        self.free_all();
        if times > 1 {
            let body = std::mem::take(&mut self.program.steps);
            self.on_all(Statement::Repeat(CType::Int.var("repeat"), times, body));
        }
    }

    /// A procedure's name, or that of its large-count form if the case uses those.
    pub fn sized(&mut self, name: &str) -> String {
        let large = format!("{name}_c");
        if is_callable(&large) && self.draw.flag("large counts", 15) { large } else { name.into() }
    }
}
