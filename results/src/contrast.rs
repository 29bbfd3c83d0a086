//! What tells keys apart, in words: for the labels of tables and lines, and for `compare`'s warnings.

use std::collections::{BTreeSet, HashMap};

use crate::groups::grouped;
use crate::{Key, Parameter, Row, Value};

/// Values up to this long are shown whole. Of longer ones, only what differs is shown.
const LONGEST_WHOLE: usize = 80;
const ITEMS_SHOWN: usize = 8;
/// The characters shown on each side of the part that differs.
const CONTEXT: usize = 12;

/// Each row with a name that tells it from the others. Rows that differ only in their labels come together.
pub fn named<'a>(rows: impl IntoIterator<Item = &'a Row>) -> impl Iterator<Item = (&'a Row, String)> {
    grouped(rows, |row| row.key.name()).into_iter().flat_map(|namesakes| {
        let labels = labels(&Vec::from_iter(namesakes.iter().map(|row| &row.key)));
        namesakes.into_iter().zip(labels).map(|(row, label)| {
            (row, if label.is_empty() { row.key.name() } else { format!("{}, {label}", row.key.name()) })
        })
    })
}

/// A part of a key besides its subject, window and size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aspect<'a> {
    Memory,
    Parameter(Parameter),
    Library,
    Hosts,
    RanksPerHost,
    Ranks,
    Variable(&'a str),
}

impl<'a> Aspect<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Memory => "memory",
            Self::Parameter(parameter) => parameter.label(),
            Self::Library => "library",
            Self::Hosts => "hosts",
            Self::RanksPerHost => "ranks per host",
            Self::Ranks => "ranks",
            Self::Variable(name) => name,
        }
    }

    /// Whether [`Key::series`] names it.
    pub fn is_in_series(self) -> bool {
        self == Self::Memory || matches!(self, Self::Parameter(parameter) if !parameter.is_incidental())
    }
}

pub const NOT_GIVEN: &str = "not given";

/// Each aspect in which the keys differ, with its value in each key.
pub fn contrast<'a>(keys: &[&'a Key]) -> Vec<(Aspect<'a>, Vec<String>)> {
    let each = |value: &dyn Fn(&Key) -> String| shortened(keys.iter().map(|key| value(key)).collect());
    let mut aspects = vec![(Aspect::Memory, each(&|key| key.memory.clone().unwrap_or("host".into())))];
    for &parameter in keys.iter().flat_map(|key| key.parameters.keys()).collect::<BTreeSet<_>>() {
        let is_switch = keys.iter().any(|key| key.parameters.get(&parameter) == Some(&Value::On));
        let absent = match parameter {
            _ if is_switch => "off",
            _ if parameter.is_incidental() => NOT_GIVEN,
            _ => "default",
        };
        let value = |key: &Key| key.parameters.get(&parameter).map_or(absent.into(), Value::to_string);
        aspects.push((Aspect::Parameter(parameter), each(&value)));
    }
    if keys.iter().any(|key| key.setup != keys[0].setup) {
        let given = |text: String| if text.is_empty() || text == "0" { NOT_GIVEN.into() } else { text };
        let ranks = each(&|key| given(key.setup.ranks.to_string()));
        let hosts = listed(keys.iter().map(|key| key.setup.hosts.keys().cloned().collect()).collect(), ",");
        // Where hosts or ranks differ, the ranks of each host differ as a matter of course.
        let placement = (!varies(&hosts) && !varies(&ranks)).then(|| {
            let counts =
                |key: &&Key| key.setup.hosts.iter().map(|(host, ranks)| format!("{host}:{ranks}")).collect();
            (Aspect::RanksPerHost, listed(keys.iter().map(counts).collect(), ","))
        });
        aspects.push((Aspect::Library, each(&|key| given(key.setup.library.clone()))));
        aspects.extend([(Aspect::Hosts, hosts), (Aspect::Ranks, ranks)].into_iter().chain(placement));
        for name in keys.iter().flat_map(|key| key.setup.environment.keys()).collect::<BTreeSet<_>>() {
            let value = |key: &Key| {
                key.setup.environment.get(name).map_or("unset".into(), |text| format!("{text:?}"))
            };
            aspects.push((Aspect::Variable(name), each(&value)));
        }
    }
    aspects.retain(|(_, values)| varies(values));
    aspects
}

/// For keys that all differ, labels that all differ. A key that stands alone needs none.
pub fn labels(keys: &[&Key]) -> Vec<String> {
    labels_from(&contrast(keys), vec![None; keys.len()])
}

/// The same from some aspects, each label after an opening of its own.
pub fn labels_from(aspects: &[(Aspect, Vec<String>)], openings: Vec<Option<String>>) -> Vec<String> {
    let mut uses = HashMap::new();
    let label = |(index, opening): (usize, Option<String>)| {
        let parts = aspects.iter().map(|(aspect, values)| format!("{} {}", aspect.name(), values[index]));
        let label = opening.into_iter().chain(parts).collect::<Vec<_>>().join(", ");
        match *uses.entry(label.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => label,
            count => format!("{label} (set-up {count})"),
        }
    };
    openings.into_iter().enumerate().map(label).collect()
}

fn varies(values: &[String]) -> bool {
    values.iter().any(|value| *value != values[0])
}

/// Lists, each without repeats, as text. Long ones are cut down to the items that some other list lacks.
pub fn listed(lists: Vec<Vec<String>>, separator: &str) -> Vec<String> {
    let is_short =
        lists.iter().all(|list| list.iter().map(|item| item.len() + 1).sum::<usize>() <= LONGEST_WHOLE);
    let mut uses: HashMap<&str, usize> = HashMap::new();
    lists.iter().flatten().for_each(|item| *uses.entry(item).or_default() += 1);
    let text = |list: &Vec<String>| {
        let own: Vec<&str> =
            list.iter().map(String::as_str).filter(|item| uses[item] < lists.len()).collect();
        let (shown, shared) = (own.len().min(ITEMS_SHOWN), list.len() - own.len());
        let mut parts = Vec::from_iter((shown > 0).then(|| own[..shown].join(separator)));
        parts.extend((own.len() > shown).then(|| format!("{} more", own.len() - shown)));
        parts.extend((shared > 0).then(|| format!("{shared} in common")));
        match () {
            () if list.is_empty() => NOT_GIVEN.into(),
            () if is_short => list.join(separator),
            () => parts.join(" and "),
        }
    };
    lists.iter().map(text).collect()
}

/// Long texts lose the beginning and the end that they all share.
pub fn shortened(texts: Vec<String>) -> Vec<String> {
    if texts.iter().all(|text| text.len() <= LONGEST_WHOLE) {
        return texts;
    }
    let texts: Vec<Vec<char>> = texts.iter().map(|text| text.chars().collect()).collect();
    let shortest = texts.iter().map(Vec::len).min().unwrap_or(0);
    let all_share =
        |place: &dyn Fn(&[char]) -> char| texts.iter().all(|text| place(text) == place(&texts[0]));
    let head = (0..shortest).take_while(|&index| all_share(&|text| text[index])).count();
    let tail = (1..=shortest - head).take_while(|&back| all_share(&|text| text[text.len() - back])).count();
    let cut = |text: &Vec<char>| {
        let start = head.saturating_sub(CONTEXT);
        let end = (text.len() - tail.saturating_sub(CONTEXT)).min(start + 2 * LONGEST_WHOLE);
        let [before, after] = [start > 0, end < text.len()].map(|is_cut| if is_cut { "..." } else { "" });
        format!("{before}{}{after}", String::from_iter(&text[start..end]))
    };
    texts.iter().map(cut).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded::cases;

    proptest! {
        #![proptest_config(cases(200))]

        #[test]
        fn long_texts_that_differ_are_shown_short_and_different(
            head in "[aé,]{0,300}", one in "[aé,]{0,200}", other in "[aé,]{0,5}", tail in "[aé,]{0,300}",
        ) {
            let shown = shortened([&one, &other].map(|middle| format!("{head}{middle}{tail}")).into());
            prop_assert_eq!(shown[0] == shown[1], one == other);
            prop_assert!(shown.iter().all(|text| text.chars().count() <= 2 * LONGEST_WHOLE + 6));
        }
    }
}
