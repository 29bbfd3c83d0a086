//! Failed checks, grouped by their likely cause.

use crate::groups::grouped;
use crate::{CheckResult, CheckResults, Fault};

/// One fault, and the checks that it makes fail.
pub struct Group<'a> {
    /// As the first of the checks shows it.
    pub fault: Fault,
    pub checks: Vec<&'a CheckResult>,
}

impl Group<'_> {
    pub fn is_expected(&self) -> bool {
        self.checks.iter().all(|check| check.expected)
    }
}

impl CheckResult {
    /// A failure without a stored fault is its own cause.
    fn faults_or_itself(&self) -> Vec<Fault> {
        match self.faults[..] {
            [] if self.verdict.is_failure() => vec![Fault::new(&self.name, self.verdict, &self.detail)],
            _ => self.faults.clone(),
        }
    }
}

/// In the order of their first checks.
pub fn by_cause(results: &CheckResults) -> Vec<Group<'_>> {
    let of_check = |check| CheckResult::faults_or_itself(check).into_iter().map(move |fault| (check, fault));
    let groups =
        grouped(results.checks.iter().flat_map(of_check), |(_, it)| (it.cause.clone(), it.verdict.name()));
    let group = |members: Vec<(_, Fault)>| {
        let (mut checks, mut faults): (Vec<&CheckResult>, Vec<Fault>) = members.into_iter().unzip();
        checks.dedup_by_key(|check| &check.name);
        Group { fault: faults.swap_remove(0), checks }
    };
    groups.into_iter().map(group).collect()
}
