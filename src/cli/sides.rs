//! `--vary` and `--side`: the sides of an experiment, and the flags that each is given.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

use super::values::Parsed;
use crate::error::{Error, Result};
use crate::launch::Environment;

const HEADING: &str = "Comparing sides";
const MOST_SIDES: usize = 64;
const OWN_LABEL: &str = "this build";

#[derive(Args, Clone, Default)]
pub struct SideOptions {
    /// Compare values of a variable; an empty one unsets it, and \, is a comma. Several give their product
    #[arg(help_heading = HEADING, long, value_name = "NAME=V1,V2", value_parser = variation)]
    vary: Vec<Variation>,
    /// Compare another build of mpimark, or for run a folder of OMB's programs. A lone one meets this build
    #[arg(help_heading = HEADING, long, value_name = "LABEL=PROGRAM", value_parser = named_program)]
    side: Vec<(String, PathBuf)>,
}

#[derive(Clone, Debug, PartialEq)]
struct Variation {
    name: String,
    values: Vec<Option<String>>,
}

#[derive(Clone)]
pub struct Side {
    pub label: String,
    /// `None` for this very program.
    pub program: Option<PathBuf>,
    pub environment: Environment,
}

fn variation(text: &str) -> Parsed<Variation> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let (name, list) = (text.split_once('=').filter(|(name, _)| is_name(name)))
        .ok_or("expected a variable's name, `=`, and its values with commas between them")?;
    let (mut values, mut value, mut characters) = (Vec::new(), String::new(), list.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            ',' => values.push(std::mem::take(&mut value)),
            '\\' => value.push(characters.next_if(|next| [',', '\\'].contains(next)).unwrap_or('\\')),
            _ => value.push(character),
        }
    }
    let values = values.into_iter().chain([value]).map(|value| Some(value).filter(|it| !it.is_empty()));
    Ok(Variation { name: name.into(), values: values.collect() })
}

fn named_program(text: &str) -> Parsed<(String, PathBuf)> {
    let parts =
        text.split_once('=').filter(|(label, program)| !label.trim().is_empty() && !program.is_empty());
    let (label, program) = parts.ok_or("expected a label, `=`, and a program or a folder")?;
    Ok((label.trim().into(), program.into()))
}

impl SideOptions {
    pub fn is_given(&self) -> bool {
        !self.vary.is_empty() || !self.side.is_empty()
    }

    /// Each program with each combination of values. With one side there is nothing to compare, and the command
    /// runs as usual in that side's environment.
    pub fn sides(&self) -> Result<Vec<Side>> {
        let own = (self.side.len() < 2).then_some((if self.side.is_empty() { "" } else { OWN_LABEL }, None));
        let programs =
            own.into_iter().chain(self.side.iter().map(|(label, path)| (&**label, Some(path.clone()))));
        let side = |(label, program): (&str, _)| Side {
            label: label.into(),
            program,
            environment: Environment::new(),
        };
        let mut sides = Vec::from_iter(programs.map(side));

        let count = self.vary.iter().fold(sides.len(), |count, it| count.saturating_mul(it.values.len()));
        if count > MOST_SIDES {
            return Err(Error::usage(format!(
                "--vary and --side give {count} sides, past the limit of {MOST_SIDES}; vary fewer things at once"
            )));
        }
        for Variation { name, values } in &self.vary {
            if sides[0].environment.contains_key(name) {
                return Err(Error::usage(format!(
                    "--vary names {name} twice; give all its values in one list"
                )));
            }
            sides = sides.iter().flat_map(|side| values.iter().map(|value| side.with(name, value))).collect();
        }
        // Equal sides are a control, and still need labels of their own.
        for later in 1..sides.len() {
            while sides[..later].iter().any(|earlier| earlier.label == sides[later].label) {
                sides[later].label += " again";
            }
        }
        Ok(sides)
    }
}

impl Side {
    fn with(&self, name: &str, value: &Option<String>) -> Self {
        let mut side = self.clone();
        let setting = value.as_ref().map_or(format!("{name} unset"), |value| format!("{name}={value}"));
        side.label = format!("{} {setting}", side.label).trim_start().into();
        side.environment.insert(name.into(), value.clone());
        side
    }
}

/// A flag that the user gave, by its long name. The value is empty if it has none.
pub struct TypedFlag {
    pub long: String,
    pub value: OsString,
}

impl TypedFlag {
    pub fn word(&self) -> OsString {
        let separator = if self.value.is_empty() { "" } else { "=" };
        [format!("--{}{separator}", self.long).into(), self.value.clone()].into_iter().collect()
    }
}

/// The flags that every side is to get: all but those that say what the sides are, and what becomes of their
/// results.
pub fn flags_for_sides(command: &Command, matches: &ArgMatches) -> Vec<TypedFlag> {
    const KEPT_BACK: [&str; 7] = ["vary", "side", "output", "format", "launches", "limits", "reproducers"];

    let mut flags = Vec::new();
    for argument in command.get_arguments() {
        let (id, long) =
            (argument.get_id().as_str(), argument.get_long().filter(|it| !KEPT_BACK.contains(it)));
        let Some(long) = long.filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine)) else {
            continue;
        };
        flags.extend(matches.get_raw(id).into_iter().flatten().map(|value| TypedFlag {
            long: long.into(),
            value: if argument.get_action().takes_values() { value.into() } else { OsString::new() },
        }));
    }
    flags
}

#[cfg(test)]
mod tests {
    use proptest::option;

    use super::*;
    use crate::launch::vary_flags;
    use crate::random::for_all;

    fn labels(vary: &[&str], side: &[&str]) -> Result<Vec<String>> {
        let vary = vary.iter().map(|text| variation(text).unwrap()).collect();
        let side = side.iter().map(|text| named_program(text).unwrap()).collect();
        Ok(SideOptions { vary, side }.sides()?.into_iter().map(|side| side.label).collect())
    }

    #[test]
    fn sides_are_the_product_of_programs_and_values() {
        assert_eq!(
            labels(&["A=1,2", "B=,x\\,y"], &[]).unwrap(),
            ["A=1 B unset", "A=1 B=x,y", "A=2 B unset", "A=2 B=x,y"]
        );
        assert_eq!(labels(&["A=1"], &["old=x"]).unwrap(), ["this build A=1", "old A=1"]);
        assert_eq!(labels(&[], &["old=x", "new=y"]).unwrap(), ["old", "new"]);
        assert_eq!(labels(&["A=1,1,1"], &[]).unwrap(), ["A=1", "A=1 again", "A=1 again again"]);
        assert!(labels(&["A=1", "A=2"], &[]).is_err());
        assert!(["A", "=1", "1A=1", "A B=1", "-u=1"].iter().all(|text| variation(text).is_err()));
    }

    #[test]
    fn any_value_reaches_a_side_as_it_is() {
        let pieces =
            proptest::collection::vec(proptest::sample::select(&["a", ",", "\\", "=", " "][..]), 1..6);
        for_all(500, option::of(pieces), |pieces| {
            let value = pieces.map(|pieces| pieces.concat());
            let flag = String::from_iter(vary_flags(&[("A".into(), value.clone())].into()));
            assert_eq!(
                variation(&flag["--vary=".len()..]),
                Ok(Variation { name: "A".into(), values: vec![value] })
            );
        });
    }
}
