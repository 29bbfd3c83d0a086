//! From the table of flags to a command's arguments, and from what was typed to options.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::flags::{FLAGS, Flag, Reach, Takes};
use super::{strings, values};
use crate::benchmarks::{Family, Method, Settings};
use crate::error::{Error, Result};
use crate::output::{Columns, Destination, Graphs};

const PLACEMENTS: [&str; 5] = ["H", "D", "M", "MD", "MH"];

pub struct Options {
    pub(crate) settings: Settings,
    pub(crate) columns: Columns,
    pub(crate) destination: Destination,
    pub(crate) graphs: Graphs,
    pub(crate) warnings: Vec<String>,
}

/// What flags are for: one family's benchmark, or with `None` a selection of any.
#[derive(Clone, Copy)]
pub struct Subject {
    pub family: Option<Family>,
    pub method: Method,
}

impl Subject {
    /// The settings when no flag is given.
    pub fn defaults(self) -> Settings {
        let single = Settings { method: self.method, ..Settings::default() };
        // A whole survey has some two thousand rows.
        if self.family.is_some() { single } else { Settings { budget: 0.01, precision: 0.02, ..single } }
    }

    fn flags(self) -> impl Iterator<Item = &'static Flag> {
        FLAGS.iter().filter(move |flag| match (self.family, flag.reach) {
            (None, reach) => matches!(reach, Reach::Everywhere | Reach::OwnMethod),
            (Some(_), Reach::OwnMethod) if self.method == Method::Omb => false,
            (Some(family), _) => (flag.applies)(family),
        })
    }

    fn takes_placements(self) -> bool {
        self.family.is_some_and(|family| family.company().is_some())
    }

    pub fn add_flags(self, command: Command) -> Command {
        let argument = |flag: &Flag| {
            let help = (flag.help)(self);
            let argument =
                Arg::new(flag.long).long(flag.long).short(flag.short).hide(help.is_empty()).help(help);
            match flag.takes {
                Takes::Nothing => argument.num_args(0).default_missing_value(""),
                Takes::Value(name) => argument.value_name(name),
                Takes::Optional(name) => argument.value_name(name).num_args(0..=1).default_missing_value(""),
            }
            .action(ArgAction::Append)
        };
        let placements =
            Arg::new("placements").value_names(["SRC", "DST"]).num_args(2).value_parser(PLACEMENTS).hide_possible_values(true).help(
                "With -d, where sender and receiver keep their buffers: H(ost), D(evice) or M(anaged) [default: as -d]",
            );
        command
            .infer_long_args(true)
            .args(self.flags().map(argument))
            .args(self.takes_placements().then_some(placements))
    }

    pub fn read(self, matches: &ArgMatches) -> Result<Options> {
        let mut options = Options {
            settings: self.defaults(),
            columns: Columns { full: false, message_rate: true },
            destination: Destination::default(),
            graphs: Graphs::default(),
            warnings: Vec::new(),
        };
        for flag in self.flags() {
            for value in strings(matches, flag.long) {
                (flag.set)(&mut options, value).map_err(|why| {
                    let name = flag.short.map_or(format!("--{}", flag.long), |short| format!("-{short}"));
                    Error::usage(why).about(format_args!("{name} {value}"))
                })?;
            }
        }
        let placements: Vec<&str> =
            if self.takes_placements() { strings(matches, "placements").collect() } else { Vec::new() };
        match (&mut options.settings.accelerator, &placements[..]) {
            (Some(accelerator), [source, destination]) => {
                let place = |text| values::placement(text).map_err(Error::usage);
                accelerator.ends = Some([place(source)?, place(destination)?]);
            }
            (_, [] | ["H", "H"]) => {}
            _ => options.warnings.push("the buffers are in host memory, since no -d was given".into()),
        }
        Ok(options)
    }
}

/// Puts `--` before two closing placements, so that `-c D D` does not read `D` as the value of `-c`.
pub fn mark_placements(mut words: Vec<OsString>) -> Vec<OsString> {
    if let [_, .., before, source, destination] = &words[..]
        && before != "--"
        && [source, destination].iter().all(|word| PLACEMENTS.iter().any(|placement| *word == placement))
    {
        words.insert(words.len() - 2, "--".into());
    }
    words
}
