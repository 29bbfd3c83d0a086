//! One line of progress on a terminal, and nothing anywhere else.

use std::io::{self, IsTerminal, Write};

pub struct Progress {
    total: usize,
    done: usize,
    is_shown: bool,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self { total, done: 0, is_shown: total > 0 && io::stderr().is_terminal() }
    }

    pub fn advance(&mut self) {
        self.done += 1;
    }

    pub fn show(&self, task: &str) {
        const WIDTH: usize = 20;
        let bar = "#".repeat((WIDTH * self.done / self.total.max(1)).min(WIDTH));
        self.replace_line(&format!("[{bar:WIDTH$}] {}/{} {task:.44}", self.done, self.total));
    }

    /// Makes way for other output.
    pub fn clear(&self) {
        self.replace_line("");
    }

    fn replace_line(&self, text: &str) {
        if self.is_shown {
            // Progress is not worth failing for.
            let _ = write!(io::stderr(), "\r\x1b[K{text}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
