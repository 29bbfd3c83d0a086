//! The choices that a failure needs, what is essential among them, and their name for a reader.

use mpimark_results::Verdict;
use serde::{Deserialize, Serialize};

use super::basic::{BASICS, Group};
use super::cases::{FAMILY, PLAINEST_FAMILY};
use super::draw::{Choice, Role};

pub const SHORT_PERIODIC_AXIS: &str = "neighbourhood collectives on a periodic axis of one or two ranks";

/// A longer list of choices explains nothing.
const MOST_NAMED: usize = 5;
const ANY_PAIR: &str = "of a pair type";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    pub choices: Vec<Choice>,
    pub verdict: Verdict,
    /// It was first found under a session, after the cases without one had run.
    pub needs_session: bool,
}

/// How much a choice says about a fault. One fault shows with many sizes and shapes, and seldom with many uses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Particular,
    Element,
    Layout,
    Use,
    /// It says which procedure is called.
    Subject,
}

fn weight(choice: &Choice) -> Weight {
    match &*choice.stem() {
        FAMILY | "call" | "form" => Weight::Subject,
        "element" | "second element" | "bytes" => Weight::Element,
        "one more" | "root" | "sender" | "receiver" | "starts" | "messages" | "offset" | "operands" => {
            Weight::Particular
        }
        "mixed elements" | "types differ by rank" | "no data" => Weight::Layout,
        label if label.ends_with("type") || label.ends_with(" passed") => Weight::Layout,
        label if label.contains("type") => Weight::Particular,
        _ => Weight::Use,
    }
}

/// A fault with one derived type is likely to show with any other, on either side of the call.
fn in_general(choice: &Choice) -> String {
    let is_derived =
        choice.label.ends_with("type") || choice.label == "mixed elements" || choice.option == "as one item";
    if is_derived { "derived types".into() } else { choice.to_string() }
}

fn is_pair(choice: &Choice) -> bool {
    BASICS.iter().any(|basic| basic.group == Group::Pair && basic.name == choice.option)
}

/// Whether a case with `choice` has what `needed` stands for.
pub(super) fn covers(needed: &Choice, choice: &Choice) -> bool {
    let is_alike = match needed.role {
        Role::Degree => needed.index <= choice.index,
        _ => needed.option == choice.option || (needed.option == ANY_PAIR && is_pair(choice)),
    };
    is_alike && needed.stem() == choice.stem()
}

impl Cause {
    pub(super) fn is_part_of(&self, case: &[Choice]) -> bool {
        self.choices.iter().all(|needed| case.iter().any(|choice| covers(needed, choice)))
    }

    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let words = |cause: &Self| Vec::from_iter(cause.choices.iter().map(Choice::to_string));
        self.verdict == other.verdict && words(self) == words(other)
    }

    /// Without the choices that its check fixes. `None` if it has no others.
    pub(super) fn in_any_call(&self) -> Option<Self> {
        let mut cause = self.clone();
        cause.choices.retain(|choice| choice.role != Role::Pinned);
        (!cause.choices.is_empty()).then_some(cause)
    }

    /// Whether a failure that shrinks to `other` is this fault again, and no accident of a damaged library.
    pub(super) fn vouches_for(&self, other: &Self) -> bool {
        let is_in_other_call =
            self.in_any_call().zip(other.in_any_call()).is_some_and(|(a, b)| a.is_same_as(&b));
        is_in_other_call || (self.verdict == other.verdict && self.name() == other.name())
    }

    /// Its subject and its weightiest other choices, with any derived or pair type in place of the one that it has.
    pub(super) fn essence(&self) -> Self {
        let most = self.choices.iter().map(weight).filter(|&weight| weight != Weight::Subject).max();
        let mut essence = self.clone();
        essence.choices.retain(|choice| Some(weight(choice)) >= most && !choice.label.ends_with("'s inner"));
        for choice in
            essence.choices.iter_mut().filter(|it| it.label.ends_with("type") && it.role != Role::Pinned)
        {
            (choice.index, choice.option, choice.role) = (1, "derived".into(), Role::Degree);
        }
        for choice in essence.choices.iter_mut().filter(|it| is_pair(it)) {
            (choice.option, choice.role) = (ANY_PAIR.into(), Role::Kind);
        }
        essence
    }

    pub(super) fn is_bad_conversion_of_file(&self) -> bool {
        self.option("representation") == Some("external32")
            && matches!(self.verdict, Verdict::WrongData | Verdict::Crash)
    }

    fn option(&self, label: &str) -> Option<&str> {
        self.choices.iter().find(|choice| choice.label == label).map(|choice| &*choice.option)
    }

    /// Failures with the same name are shown as one. So it names the call only where nothing else is needed.
    pub fn name(&self) -> String {
        let name = self.of_early_free().or_else(|| self.of_element()).unwrap_or_else(|| self.of_use());
        if self.needs_session { format!("{name}, seen in a session") } else { name }
    }

    /// Memory that was freed too soon does its damage in many ways, and seldom in each try of a smaller case.
    fn of_early_free(&self) -> Option<String> {
        let freed =
            ["handles freed early", "send request freed"].into_iter().find(|it| self.option(it).is_some());
        freed.filter(|_| self.verdict == Verdict::Crash).map(|freed| self.of_requests(freed))
    }

    fn of_requests(&self, what: &str) -> String {
        format!("requests, {}: {what}", self.option("form").unwrap_or(self.family()))
    }

    fn family(&self) -> &str {
        self.option(FAMILY).unwrap_or(PLAINEST_FAMILY)
    }

    /// A library has one engine for datatypes, so a fault with derived types of one element shows in any call.
    fn of_element(&self) -> Option<String> {
        let element = self.choices.iter().find(|it| it.label == "element")?;
        let is_derived = self.choices.iter().any(|it| it.label.ends_with("type"));
        let has_own_code =
            ["operation", "representation", "mixed elements"].iter().any(|it| self.option(it).is_some())
                || self.family() == "external32";
        let element = if is_pair(element) { ANY_PAIR.into() } else { format!("of {}", element.option) };
        (is_derived && !has_own_code).then(|| format!("derived types {element}"))
    }

    fn of_use(&self) -> String {
        let family = self.family();
        let essence = self.essence();
        let traits = Vec::from_iter(essence.choices.iter().filter(|it| weight(it) != Weight::Subject));
        let mut listed = Vec::from_iter(traits.iter().map(|it| in_general(it)));
        listed.dedup();
        let listed = listed.join(", ");
        let subject = match self.option("form") {
            Some(form) => {
                format!("{form} {}", self.option("call").filter(|_| traits.is_empty()).unwrap_or(family))
            }
            None => self.option("call").filter(|_| traits.is_empty()).unwrap_or(family).into(),
        };
        match (self.option("operation"), self.option("topology is periodic")) {
            (Some(op), _) if op.starts_with("MPI_") => of_operation(op, family),
            (_, Some(_)) if self.verdict == Verdict::WrongData && self.has_short_axis() => {
                SHORT_PERIODIC_AXIS.into()
            }
            _ if traits.is_empty() => subject,
            _ if traits.len() > MOST_NAMED => format!("{subject}: a case that would not shrink"),
            _ if traits.iter().all(|it| it.label == "completion") => self.of_requests(&listed),
            _ => format!("{subject}: {listed}"),
        }
    }

    /// Every grid but a line through all ranks of the world has one.
    fn has_short_axis(&self) -> bool {
        self.option("topology is").or(self.option("communicator")).is_some()
    }
}

/// The name of a cause that lies in a predefined operation. Libraries treat those of one class alike.
pub fn of_operation(op: &str, family: &str) -> String {
    let class = match op {
        "MPI_MIN" | "MPI_MAX" => "MPI_MIN and MPI_MAX",
        "MPI_MINLOC" | "MPI_MAXLOC" => "MPI_MINLOC and MPI_MAXLOC",
        "MPI_LAND" | "MPI_LOR" | "MPI_LXOR" => "logical operations",
        "MPI_BAND" | "MPI_BOR" | "MPI_BXOR" => "bitwise operations",
        other => other,
    };
    format!("{}: {class}", family.trim_start_matches("local "))
}
