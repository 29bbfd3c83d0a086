//! From the table of flags to a command's arguments, and from what was typed to options.

use std::ffi::{OsStr, OsString};

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::flags::{FLAGS, Flag, Reach, Takes};
use super::options::{Options, Subject};
use super::sides::TypedFlag;
use super::values;
use crate::benchmarks::{Benchmark, Method};
use crate::error::{Error, Result};
use crate::output::{Columns, Destination, Graphs};

fn is_placement(word: impl AsRef<OsStr>) -> bool {
    values::PLACEMENTS.iter().any(|(name, _)| word.as_ref() == *name)
}

fn strings<'a>(matches: &'a ArgMatches, id: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    matches.get_many::<String>(id).into_iter().flatten().map(String::as_str)
}

fn applies(flag: &Flag, subject: Subject) -> bool {
    match (subject.benchmark, flag.reach) {
        (None, reach) => matches!(reach, Reach::Everywhere | Reach::OwnMethod),
        (Some(_), Reach::OwnMethod) if subject.method == Method::Omb => false,
        (Some(benchmark), _) => flag.setting.is_none_or(|setting| benchmark.takes(setting)),
    }
}

fn flags(subject: Subject) -> impl Iterator<Item = &'static Flag> {
    FLAGS.iter().flat_map(|(_, flags)| *flags).filter(move |flag| applies(flag, subject))
}

fn takes_placements(subject: Subject) -> bool {
    subject.benchmark.is_some_and(|benchmark| benchmark.ranks.are_linked())
}

pub fn with_flags(command: Command, subject: Subject) -> Command {
    let argument = |flag: &Flag| {
        let help = (flag.help)(subject);
        let argument = Arg::new(flag.long).long(flag.long).short(flag.short).hide(help.is_empty()).help(help);
        match flag.takes {
            Takes::Nothing => argument.num_args(0).default_missing_value(""),
            Takes::Value(name) => argument.value_name(name),
            Takes::Optional(name) => argument.value_name(name).num_args(0..=1).default_missing_value(""),
        }
        .action(ArgAction::Append)
    };
    let placements =
            Arg::new("placements").value_names(["SRC", "DST"]).num_args(1..=2).help(
                "With -d, where sender and receiver keep their buffers: H(ost), D(evice), M(anaged), or MD or MH for managed memory last touched there [default: as -d]",
            );
    let grouped = FLAGS.iter().flat_map(|&(heading, flags)| {
        flags
            .iter()
            .filter(move |flag| applies(flag, subject))
            .map(move |flag| argument(flag).help_heading(heading))
    });
    command.infer_long_args(true).args(grouped).args(takes_placements(subject).then_some(placements))
}

pub fn read(matches: &ArgMatches, subject: Subject) -> Result<Options> {
    let mut options = Options {
        settings: subject.defaults(),
        columns: Columns { full: false, message_rate: true },
        destination: Destination::default(),
        graphs: Graphs::default(),
        warnings: Vec::new(),
    };
    for flag in flags(subject) {
        for value in strings(matches, flag.long) {
            (flag.set)(&mut options, value).map_err(|why| {
                let name = flag.short.map_or(format!("--{}", flag.long), |short| format!("-{short}"));
                Error::usage(why).about(format_args!("{name} {value}"))
            })?;
        }
    }
    let placements: Vec<&str> =
        if takes_placements(subject) { strings(matches, "placements").collect() } else { Vec::new() };
    let stray = placements.iter().find(|word| placements.len() == 1 || !is_placement(word));
    if let Some(stray) = stray {
        return Err(Error::usage(format!(
            "unexpected argument '{stray}'; only two placements, such as `D D`, may stand without a flag"
        )));
    }
    match (&mut options.settings.accelerator, &placements[..]) {
        (Some(accelerator), [source, destination]) => {
            let place = |text| values::named(text, values::PLACEMENTS).map_err(Error::usage);
            accelerator.ends = Some([place(source)?, place(destination)?]);
        }
        (_, [] | ["H", "H"]) => {}
        _ => options.warnings.push("the buffers are in host memory, since no -d was given".into()),
    }
    Ok(options)
}

/// Those of these flags that OMB's program for a benchmark knows, as it spells them. `-m` is not among them,
/// since OMB misreads our forms of it.
pub fn omb_flags(benchmark: &'static Benchmark, typed: &[TypedFlag]) -> Vec<OsString> {
    let spell = |typed: &TypedFlag| {
        let subject = Subject { benchmark: Some(benchmark), method: Method::Omb };
        let short =
            flags(subject).find(|flag| flag.long == typed.long)?.short.filter(|&short| short != 'm')?;
        Some([format!("-{short}").into(), typed.value.clone()].into_iter().collect())
    };
    typed.iter().filter_map(spell).collect()
}

/// Puts `--` before two closing placements, so that `-c D D` does not read `D` as the value of `-c`.
pub fn mark_placements(mut words: Vec<OsString>) -> Vec<OsString> {
    if let [_, .., before, source, destination] = &words[..]
        && before != "--"
        && [source, destination].iter().all(is_placement)
    {
        words.insert(words.len() - 2, "--".into());
    }
    words
}
