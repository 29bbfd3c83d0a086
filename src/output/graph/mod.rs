//! OMB's `-G`: the value of each iteration, in a panel for each size.

mod font;
mod panel;
mod picture;
mod terminal;

use std::io::{self, Write};
use std::path::PathBuf;

use mpimark_results::file;
use panel::Panel;

use crate::benchmarks::{Event, Listener, Plan};
use crate::error::{Result, log};

/// The forms that were asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Graphs {
    pub tty: bool,
    pub png: bool,
}

impl Graphs {
    pub fn any(self) -> bool {
        self.tty || self.png
    }
}

/// Draws once a table is complete, so that its rows stay together.
pub struct GraphWriter {
    graphs: Graphs,
    /// The benchmark, type and operation of the table so far.
    subject: Vec<String>,
    drawings: String,
    panels: Vec<Panel>,
}

impl GraphWriter {
    pub fn new(graphs: Graphs) -> Self {
        Self { graphs, subject: Vec::new(), drawings: String::new(), panels: Vec::new() }
    }

    fn draw(&mut self) -> Result<()> {
        // Scripts parse stdout. With stderr gone there is nowhere left to draw.
        let _ = io::stderr().write_all(std::mem::take(&mut self.drawings).as_bytes());
        let panels = std::mem::take(&mut self.panels);
        if !panels.is_empty() {
            let path = PathBuf::from(self.subject.join("-") + ".png");
            file::replace(&path, &picture::draw(&self.subject.join(", "), &panels)?)?;
            log(format_args!("wrote {}", path.display()));
        }
        Ok(())
    }
}

impl Listener for GraphWriter {
    fn on_event(&mut self, _: &Plan, event: Event) -> Result<()> {
        match event {
            Event::Row(row) if self.graphs.any() => {
                self.subject = row.key.subject();
                let panel = |is_wanted: bool, grid| is_wanted.then(|| Panel::of(row, grid)).flatten();
                let drawing = panel(self.graphs.tty, terminal::GRID);
                self.drawings.extend(drawing.map(|panel| terminal::draw(&self.subject.join(", "), &panel)));
                self.panels.extend(panel(self.graphs.png, picture::GRID));
                Ok(())
            }
            Event::SectionEnd => self.draw(),
            _ => Ok(()),
        }
    }
}
