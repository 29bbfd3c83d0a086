//! Whether a benchmark is worth another launch.

use crate::launch::Casualty;

/// A benchmark is given up after this many casualties in a row, or hangs in all. Each hang costs a timeout.
pub const LIMIT: usize = 3;

/// How one benchmark has fared in the launches so far.
#[derive(Default)]
pub struct Attempts {
    casualties_in_a_row: usize,
    hangs: usize,
    /// It was refused or found wrong data, which another launch would only repeat.
    pub is_settled: bool,
}

impl Attempts {
    pub fn note_survival(&mut self) {
        self.casualties_in_a_row = 0;
    }

    pub fn note_casualty(&mut self, casualty: &Casualty) {
        self.casualties_in_a_row += 1;
        self.hangs += usize::from(matches!(casualty, Casualty::Hang(_)));
    }

    pub fn are_over(&self) -> bool {
        self.is_settled || self.casualties_in_a_row.max(self.hangs) >= LIMIT
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// How many of these launches are made: `.` is survived, `c` crashes and `h` hangs.
    fn launches_made(fates: &str) -> usize {
        let mut attempts = Attempts::default();
        let attempt = |fate: &char| {
            let is_made = !attempts.are_over();
            match fate {
                'c' => attempts.note_casualty(&Casualty::Crash(String::new())),
                'h' => attempts.note_casualty(&Casualty::Hang(Duration::ZERO)),
                _ => attempts.note_survival(),
            }
            is_made
        };
        fates.chars().take_while(attempt).count()
    }

    #[test]
    fn only_constant_casualties_and_repeated_hangs_end_the_attempts() {
        assert_eq!(["cc.cc.cc..", ".chc......", "h.h.h....."].map(launches_made), [10, 4, 5]);
    }
}
