//! The ways in which two files measured different things, which a reader should know before trusting
//! their comparison.

use std::collections::HashSet;
use std::sync::Arc;

use super::{ComparedRow, Pair};
use crate::contrast::{Aspect, NOT_GIVEN, contrast, labels, listed, shortened};
use crate::groups::grouped;
use crate::{Key, Measured, Run};

/// Past so many sentences, the others are only counted.
const SHOWN: usize = 30;

fn sentence(name: &str, values: &[String]) -> Option<String> {
    let [old, new] = values else { return None };
    (old != new).then(|| format!("the set-ups differ in {name}: {old} (old), {new} (new)"))
}

/// A sentence for each difference.
pub fn differences(old: &Measured, new: &Measured, rows: &[ComparedRow]) -> Vec<String> {
    let (is_mixed, unknown) = (old.origin != new.origin, Arc::default());
    let pairs = rows.iter().filter_map(|row| match row.pair {
        Pair::Both(old, new) if old.typical().or(new.typical()).is_some() => Some([&old.key, &new.key]),
        _ => None,
    });
    // Taken apart, so that two lists of hosts are set against each other once, and not for each benchmark.
    let apart = pairs.flat_map(|keys| {
        let setups = keys.map(|key| Key { setup: key.setup.clone(), ..Key::default() });
        [setups, keys.map(|key| Key { setup: Arc::clone(&unknown), ..key.without_size() })]
    });
    let mut seen = HashSet::new();
    let distinct = apart.filter(|keys| seen.insert(keys.clone()));
    let mut sentences: Vec<String> = distinct.flat_map(|keys| of_keys(keys.each_ref(), is_mixed)).collect();
    if is_mixed {
        let texts =
            [("old", old), ("new", new)].into_iter().filter_map(|(side, it)| Some((side, it.origin.tool()?)));
        sentences.extend(texts.map(|(side, tool)| {
            let advice = if tool == "OMB" { "; to compare like with like, keep the stdout of the osu_* names" } else { "" };
            format!(
                "the set-ups differ in method: the {side} file is {tool}'s text, which gives means and names no \
                 library, where mpimark gives medians{advice}"
            )
        }));
    } else {
        sentences.extend(of_runs([old, new].map(|side| &side.results.run)));
    }

    let mut seen = HashSet::new();
    sentences.retain(|sentence| seen.insert(sentence.clone()));
    if sentences.len() > SHOWN + 1 {
        let unshown = sentences.drain(SHOWN..).count();
        sentences.push(format!("the set-ups differ in {unshown} more ways"));
    }
    sentences
}

fn of_keys([old, new]: [&Key; 2], is_mixed: bool) -> Vec<String> {
    // That OMB's text says less than JSON is no difference between the runs.
    let is_known = |(aspect, values): &(Aspect, Vec<String>)| match aspect {
        Aspect::Hosts | Aspect::Ranks => !is_mixed || values.iter().all(|value| value != NOT_GIVEN),
        _ => !is_mixed || aspect.is_in_series(),
    };
    let guess = (old.benchmark != new.benchmark || old.window != new.window).then(|| {
        format!(
            "{} (old) is compared with {} (new), since OMB's text does not always tell them apart",
            old.series(),
            new.series()
        )
    });
    let types = [old, new].map(|key| key.datatype.clone().unwrap_or_default());
    let guess = guess.into_iter().chain(sentence("datatype", &types));
    let aspects = contrast(&[old, new]).into_iter().filter(is_known);
    aspects.filter_map(|(aspect, values)| sentence(aspect.name(), &values)).chain(guess).collect()
}

/// What a run records and no key holds.
fn of_runs(runs: [&Run; 2]) -> impl Iterator<Item = String> {
    let each = |value: fn(&Run) -> String| shortened(runs.map(value).into());
    let cpus = |run: &Run| {
        run.binding.iter().enumerate().map(|(rank, bound)| format!("rank {rank} on {}", bound.cpus)).collect()
    };
    let file = |run: &Run| match &run.library.loaded_file {
        Some(file) if run.library.substituted => file.clone(),
        _ => "as built".into(),
    };
    let aspects = [
        ("loaded library", each(|run| run.library.loaded.clone())),
        ("library file", each(file)),
        ("binding", listed(runs.map(cpus).into(), "; ")),
        ("method", each(|run| run.method.clone())),
    ];
    aspects.into_iter().filter_map(|(name, values)| sentence(name, &values))
}

/// Why rows of the same benchmark, type and size found no partner: one file has several, and none of them
/// is more like the other file's than the rest.
pub fn ambiguity(rows: &[ComparedRow]) -> Option<String> {
    let singles = rows.iter().map(|row| row.pair).filter(|pair| !matches!(pair, Pair::Both(..)));
    let alike = grouped(singles, |pair| {
        let key = &pair.row().key;
        (key.subject(), key.window, key.size, key.unit)
    });
    let is_old = |pair: &Pair| matches!(pair, Pair::OnlyOld(_));
    let rivals = alike.iter().find(|pairs| pairs.iter().any(is_old) && !pairs.iter().all(is_old))?;

    let keys: Vec<&Key> = rivals.iter().map(|pair| &pair.row().key).collect();
    let (labels, olds) = (labels(&keys), rivals.iter().filter(|pair| is_old(pair)).count());
    let [old, new] = [&labels[..olds], &labels[olds..]].map(|labels| match labels {
        [first, second, rest @ ..] if rest.len() > 1 => format!("{first}; {second}; and {} more", rest.len()),
        _ => labels.join("; "),
    });
    let advice = match contrast(&keys).iter().any(|(aspect, _)| *aspect == Aspect::Hosts) {
        true => "the launches landed on different hosts, so run both sides on the same ones",
        false => "run the same commands for both",
    };
    Some(format!(
        "{} has no clear partner: the old file has {old}, and the new one has {new}; {advice}",
        keys[0].subject().join(", ")
    ))
}
