//! Finds each row's partner in the other file: the row with the same key or, failing that, the only row
//! that differs from it in no more than its set-up and its parameters.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use crate::omb::programs::{self, Trait};
use crate::{Key, Measured, Origin, Row};

#[derive(Clone, Copy)]
pub enum Pair<'a> {
    Both(&'a Row, &'a Row),
    OnlyOld(&'a Row),
    OnlyNew(&'a Row),
}

impl<'a> Pair<'a> {
    /// The row that names the pair.
    pub fn row(self) -> &'a Row {
        let (Self::Both(_, row) | Self::OnlyOld(row) | Self::OnlyNew(row)) = self;
        row
    }

    pub fn sides(self) -> [Option<&'a Row>; 2] {
        match self {
            Self::Both(old, new) => [Some(old), Some(new)],
            Self::OnlyOld(old) => [Some(old), None],
            Self::OnlyNew(new) => [None, Some(new)],
        }
    }
}

/// The parts of a key that a stage of pairing may overlook.
#[derive(Clone, Copy)]
enum Part {
    Library,
    Hosts,
    Variables,
    Ranks,
    IncidentalParameters,
    Parameters,
    Placement,
    UseOfGpu,
    Window,
    Program,
    Datatype,
}

/// What is tried for the set-up, at each step of `OTHERS`.
const SETUPS: [&[Part]; 6] = {
    use Part::{Hosts, Library, Ranks, Variables};
    [
        &[Library],
        &[Library, Hosts],
        &[Library, Variables],
        &[Library, Hosts, Variables],
        &[Library, Hosts, Ranks],
        &[Library, Hosts, Variables, Ranks],
    ]
};
/// Each is overlooked together with those before it.
const OTHERS: [Part; 4] = [Part::IncidentalParameters, Part::Parameters, Part::Placement, Part::UseOfGpu];
/// OMB's text need not give a bandwidth's window, and the fan tests have the title of `bw`.
const UNPRINTED: [Part; 2] = [Part::Window, Part::Program];

fn stages(origins: [Origin; 2]) -> impl Iterator<Item = Vec<Part>> {
    // IMB reduces floats, where we and OMB reduce ints.
    let last_resorts = [(Origin::ImbText, &[Part::Datatype][..]), (Origin::OmbText, &UNPRINTED)];
    let last_resorts = last_resorts.into_iter().filter(|(origin, _)| origins.contains(origin));
    let last_resorts = Vec::from_iter(last_resorts.flat_map(|(_, parts)| parts.iter().copied()));
    let loosened = (0..=last_resorts.len()).flat_map(move |resorts| {
        let resorts = last_resorts[..resorts].to_vec();
        (0..=OTHERS.len())
            .flat_map(move |count| SETUPS.map(|setup| [&resorts, &OTHERS[..count], setup].concat()))
    });
    [Vec::new()].into_iter().chain(loosened)
}

/// A number for each `Part` of a key, and last one for all that is never overlooked but the size. Equal
/// parts have equal numbers, so a stage takes no longer with thousands of hosts.
type Numbers = [usize; 12];

fn numbered(keys: &[&Key]) -> Vec<Numbers> {
    fn number<'a, T: Hash + Eq>(keys: &[&'a Key], part: impl Fn(&'a Key) -> T) -> Vec<usize> {
        let mut numbers = HashMap::new();
        let number = |key: &&'a Key| {
            let next = numbers.len();
            *numbers.entry(part(key)).or_insert(next)
        };
        keys.iter().map(number).collect()
    }
    let parameters = |is_incidental: bool| {
        number(keys, |key| {
            Vec::from_iter(key.parameters.iter().filter(|it| it.0.is_incidental() == is_incidental))
        })
    };
    let vague_title = |key: &Key| {
        let program = programs::find(&key.benchmark)?;
        (program.is(Trait::Windowed) && !program.is(Trait::MultiPair)).then_some(&program.title)
    };
    // Many series share one set-up, whose hosts need hashing only once.
    let (setups, mut hosts) = (number(keys, |key| Arc::as_ptr(&key.setup)), HashMap::new());
    let mut hosts_of_setup = HashMap::new();
    let hosts_of = |(key, setup): (&&Key, usize)| {
        *hosts_of_setup.entry(setup).or_insert_with(|| *hosts.entry(key.setup.hosts.clone()).or_insert(setup))
    };
    let parts = [
        number(keys, |key| &key.setup.library),
        keys.iter().zip(setups).map(hosts_of).collect(),
        number(keys, |key| &key.setup.environment),
        number(keys, |key| key.setup.ranks),
        parameters(true),
        parameters(false),
        number(keys, |key| &key.memory),
        number(keys, |key| key.memory.is_some()),
        number(keys, |key| key.window),
        number(keys, |key| &key.benchmark),
        number(keys, |key| &key.datatype),
        number(keys, |key| (vague_title(key).ok_or((&key.benchmark, key.window)), &key.op, key.unit)),
    ];
    (0..keys.len()).map(|index| parts.each_ref().map(|numbers| numbers[index])).collect()
}

pub fn pair<'a>(old: &'a Measured, new: &'a Measured) -> Vec<Pair<'a>> {
    let rows: Vec<&Row> = old.results.results.iter().chain(&new.results.results).collect();
    let first_new = old.results.results.len();
    let (series, series_of) = series(&rows, first_new);
    let numbers = numbered(&series);

    let mut partners: Vec<Option<usize>> = vec![None; rows.len()];
    // A series that has met its match at some sizes takes no worse one at the others.
    let mut matched = HashSet::new();
    for overlooked in stages([old.origin, new.origin]) {
        let is_open = |place: usize| !matched.contains(&series_of[place]);
        if !(0..first_new).any(is_open) || !(first_new..rows.len()).any(is_open) {
            break;
        }
        let mut alike: HashMap<(Numbers, Option<u64>), Vec<usize>> = HashMap::new();
        for (place, row) in rows.iter().enumerate() {
            let mut loosened = numbers[series_of[place]];
            overlooked.iter().for_each(|&part| loosened[part as usize] = 0);
            alike.entry((loosened, row.key.size)).or_default().push(place);
        }
        let unique = alike.into_values().filter_map(|places| <[usize; 2]>::try_from(places).ok());
        let found: Vec<_> = unique
            .filter(|&[old, new]| old < first_new && new >= first_new && is_open(old) && is_open(new))
            .collect();
        for [old, new] in found {
            (partners[old], partners[new]) = (Some(new), Some(old));
            matched.extend([series_of[old], series_of[new]]);
        }
    }
    let pair = |(place, partner): (usize, Option<usize>)| match (place < first_new, partner) {
        (true, Some(new)) => Some(Pair::Both(rows[place], rows[new])),
        (true, None) => Some(Pair::OnlyOld(rows[place])),
        (false, Some(_)) => None,
        (false, None) => Some(Pair::OnlyNew(rows[place])),
    };
    partners.into_iter().enumerate().filter_map(pair).collect()
}

/// A key of each series of each side, and the index of each row's series.
fn series<'a>(rows: &[&'a Row], first_new: usize) -> (Vec<&'a Key>, Vec<usize>) {
    let (mut keys, mut indices) = (Vec::new(), HashMap::new());
    let index = |(place, row): (usize, &&'a Row)| {
        *indices.entry((place < first_new, row.key.without_size())).or_insert_with(|| {
            keys.push(&row.key);
            keys.len() - 1
        })
    };
    let series_of = rows.iter().enumerate().map(index).collect();
    (keys, series_of)
}
