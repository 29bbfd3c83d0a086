//! The steps of `mpimark accept` as JUnit XML.

use super::xml::{Mark, TestCase, suite};

/// How a step ended, and why.
#[derive(Clone)]
pub enum Ending {
    Passed(String),
    /// It does not apply to this machine.
    Skipped(String),
    Finding(String),
    /// It could not do its work, which says nothing of the machine.
    Broken(String),
}

pub fn junit(steps: &[(&str, Ending)], is_complete: bool) -> String {
    let case = |(name, ending): &(&str, Ending)| TestCase {
        class: "accept".into(),
        name: name.to_string(),
        mark: match ending.clone() {
            Ending::Passed(_) => None,
            Ending::Skipped(why) => Some((Mark::Skipped, "skipped", why)),
            Ending::Finding(what) => Some((Mark::Failure, "finding", what)),
            Ending::Broken(why) => Some((Mark::Error, "not finished", why)),
        },
    };
    suite("mpimark accept", steps.iter().map(case), is_complete, "")
}
