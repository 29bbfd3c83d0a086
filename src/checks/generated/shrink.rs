//! Finds the few choices of a failing case that its failure needs.
//!
//! A case that passes costs milliseconds, and one that crashes or hangs costs a launch. So this builds up from
//! nothing rather than cutting down: it adds choices until the case fails, keeps the last, and starts again with
//! the earlier ones. That takes one failure for each choice that is needed.

use serde::{Deserialize, Serialize};

use super::draw::{Choice, Role};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shrink {
    kept: Vec<Choice>,
    /// With all of these as well, the case fails.
    suspects: Vec<Choice>,
    /// How many of the suspects the candidate has.
    added: usize,
    /// Once no suspects are left: how many of the kept choices are settled, and the option to try for the next.
    settled: usize,
    option: usize,
    /// Each failure costs a launch, so plainer options are not tried.
    pub is_costly: bool,
}

impl Shrink {
    pub fn new(choices: &[Choice], is_costly: bool) -> Self {
        let (kept, suspects) = choices.iter().cloned().partition(|choice| choice.role == Role::Pinned);
        Self { kept, suspects, added: 0, settled: 0, option: 0, is_costly }
    }

    /// The case to try next, or `None` if [`Self::smallest`] cannot be made smaller.
    pub fn candidate(&self) -> Option<Vec<Choice>> {
        let mut choices = [&self.kept, &self.suspects[..self.added]].concat();
        if self.suspects.is_empty() {
            choices.get_mut(self.settled)?.index = self.option;
        }
        Some(choices)
    }

    pub fn smallest(&self) -> &[Choice] {
        &self.kept
    }

    pub fn record(&mut self, has_failed: bool) {
        if self.suspects.is_empty() {
            return self.record_plainer_option(has_failed);
        }
        self.added += usize::from(!has_failed);
        if has_failed || self.added == self.suspects.len() {
            self.suspects.truncate(self.added);
            self.kept.extend(self.suspects.pop());
            self.added = 0;
        }
    }

    fn record_plainer_option(&mut self, has_failed: bool) {
        let choice = &mut self.kept[self.settled];
        if has_failed {
            // Two options fail, so the later ones are likely to as well.
            (choice.index, choice.role) = (self.option, Role::Degree);
        }
        self.option += 1;
        // A pinned choice is needed or not. Another call in its place would be another check's business.
        if has_failed || self.is_costly || self.option >= choice.index || choice.role == Role::Pinned {
            (self.settled, self.option) = (self.settled + 1, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;
    use crate::random::for_all;

    #[test]
    fn it_ends_with_the_least_that_the_failure_needs_and_fails_few_times_on_the_way() {
        for_all(300, vec((1..6usize, 0..12usize), 0..30), |options| {
            // Each choice has an index, and the failure needs at least another, which is mostly zero.
            let needs =
                Vec::from_iter(options.iter().map(|&(index, need)| if need <= index { need } else { 0 }));
            let choice = |(at, &(index, _)): (usize, &(usize, usize))| Choice {
                label: at.to_string(),
                index,
                option: String::new(),
                role: Role::Degree,
            };
            let indices = |choices: &[Choice]| {
                let index =
                    |at: usize| choices.iter().find(|it| it.label == at.to_string()).map_or(0, |it| it.index);
                Vec::from_iter((0..options.len()).map(index))
            };
            let (mut shrink, mut failures) =
                (Shrink::new(&Vec::from_iter(options.iter().enumerate().map(choice)), false), 0);
            while let Some(candidate) = shrink.candidate() {
                let fails = indices(&candidate).iter().zip(&needs).all(|(index, need)| index >= need);
                failures += usize::from(fails);
                shrink.record(fails);
            }
            assert_eq!(indices(shrink.smallest()), needs);
            assert!(failures <= 1 + 2 * needs.iter().filter(|&&need| need > 0).count());
        });
    }
}
