//! One line of progress on a terminal, and nothing anywhere else.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

/// Is given the share of the work that is done, and returns what goes before the bar.
type Hook = fn(f64) -> String;

static HOOK: OnceLock<Hook> = OnceLock::new();

/// For a command of which the work at hand is only a part.
pub fn on_progress(hook: Hook) {
    HOOK.get_or_init(|| hook);
}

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
        let share = self.done as f64 / self.total as f64;
        let whole = HOOK.get().filter(|_| self.total > 0).map(|hook| hook(share)).unwrap_or_default();
        let line = format!("{whole}[{bar:WIDTH$}] {}/{} {task}", self.done, self.total);
        self.replace_line(&format!("{line:.79}"));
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
