//! A JUnit file of one suite.

use super::{INCOMPLETE, printable};
use crate::limits::Breach;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Failure,
    Error,
    Skipped,
}

pub struct TestCase {
    pub class: String,
    pub name: String,
    /// Unless it passed: how it did not, in a word and in full.
    pub mark: Option<(Mark, &'static str, String)>,
}

impl From<&Breach> for TestCase {
    fn from(breach: &Breach) -> Self {
        let name = format!("{}: {}", breach.subject, breach.bound);
        Self { class: "limits".into(), name, mark: Some((Mark::Failure, "breach", breach.to_string())) }
    }
}

fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&#39;")];
    entities.iter().fold(printable(text), |text, (sign, entity)| text.replace(sign, entity))
}

/// A run that is incomplete has one more test case, which is an error.
pub fn suite(name: &str, cases: impl Iterator<Item = TestCase>, is_complete: bool, output: &str) -> String {
    let unfinished = (!is_complete).then(|| TestCase {
        class: "mpimark".into(),
        name: "complete".into(),
        mark: Some((Mark::Error, "incomplete", format!("This list is {INCOMPLETE}."))),
    });
    let cases = Vec::from_iter(cases.chain(unfinished));
    let count = |mark| cases.iter().flat_map(|case| &case.mark).filter(|marked| marked.0 == mark).count();
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  \
         <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
        escape(name),
        cases.len(),
        count(Mark::Failure),
        count(Mark::Error),
        count(Mark::Skipped)
    );
    for TestCase { class, name, mark } in &cases {
        xml += &format!("    <testcase classname=\"{}\" name=\"{}\"", escape(class), escape(name));
        let Some((mark, word, body)) = mark else {
            xml += "/>\n";
            continue;
        };
        let element = match mark {
            Mark::Failure => "failure",
            Mark::Error => "error",
            Mark::Skipped => "skipped",
        };
        xml += &format!(
            ">\n      <{element} message=\"{word}\">{}</{element}>\n    </testcase>\n",
            escape(body)
        );
    }
    xml + &format!("    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n", escape(output))
}
