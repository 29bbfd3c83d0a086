//! The choices that make a case. Each has a label and a list of options, of which the first is the plainest.
//! A case is the list of its choices that are not the plainest, so leaving one out gives a simpler case, and
//! what remains after shrinking describes the fault.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::random::{key, mix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Its check fixes it.
    Pinned,
    /// One of several kinds of thing.
    Kind,
    /// A step on a scale, on which a fault is likely to hold for the higher steps too.
    Degree,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub index: usize,
    /// Empty for a flag.
    pub option: String,
    pub role: Role,
}

impl Choice {
    /// Its label at any depth of nesting.
    pub fn stem(&self) -> Cow<'_, str> {
        match self.label.contains('\'') {
            true => self.label.replace("'s parent", "").replace("'s inner", "").into(),
            false => Cow::Borrowed(&self.label),
        }
    }
}

impl Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.option.is_empty() {
            f.write_str(&self.label)
        } else {
            write!(f, "{} {}", self.label, self.option)
        }
    }
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// See the fields of `Pool`.
    Seed {
        seed: u64,
        pins: &'a [(String, String)],
        varying: &'a [String],
    },
    Replay(&'a [Choice]),
}

pub struct Draw<'a> {
    source: Source<'a>,
    pub made: Vec<Choice>,
}

pub fn hash(text: &str) -> u64 {
    text.bytes().fold(0, |key, byte| mix(key, byte.into()))
}

impl<'a> Draw<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, made: Vec::new() }
    }

    /// `percent` is the chance of another option than the first.
    fn choose(
        &mut self,
        label: &str,
        count: usize,
        name: &dyn Fn(usize) -> String,
        role: Role,
        percent: u64,
    ) -> usize {
        let (index, role) = match self.source {
            Source::Replay(choices) => {
                let choice = choices.iter().find(|choice| choice.label == label && choice.index < count);
                choice.map_or((0, role), |choice| (choice.index, choice.role))
            }
            Source::Seed { pins, .. } if pins.iter().any(|(pinned, _)| pinned == label) => {
                let is_pinned =
                    |&index: &usize| pins.iter().any(|pin| pin.0 == label && pin.1 == name(index));
                ((0..count).find(is_pinned).unwrap_or(0), Role::Pinned)
            }
            Source::Seed { varying: some @ [_, ..], .. } if !some.iter().any(|it| it == label) => (0, role),
            Source::Seed { seed, .. } => {
                let dice = |throw| key(&[seed, hash(label), throw]);
                let other = |throw| 1 + dice(throw) as usize % (count - 1);
                match role {
                    _ if count < 2 || dice(0) % 100 >= percent => (0, role),
                    // High steps cost the most time.
                    Role::Degree => (other(1).min(other(2)), role),
                    _ => (other(1), role),
                }
            }
        };
        if index > 0 && !self.made.iter().any(|choice| choice.label == label) {
            self.made.push(Choice { label: label.into(), index, option: name(index), role });
        }
        index
    }

    /// The index of one of `options`, which is another than the first in `percent` of the cases.
    pub fn place<T>(&mut self, label: &str, percent: u64, options: &[T], name: fn(&T) -> &str) -> usize {
        self.choose(label, options.len(), &|index| name(&options[index]).into(), Role::Kind, percent)
    }

    pub fn pick<'o, T>(
        &mut self,
        label: &str,
        percent: u64,
        options: &'o [T],
        name: fn(&T) -> &str,
    ) -> &'o T {
        &options[self.place(label, percent, options, name)]
    }

    pub fn name(&mut self, label: &str, percent: u64, options: &[&'static str]) -> &'static str {
        options[self.place(label, percent, options, |name| name)]
    }

    pub fn flag(&mut self, label: &str, percent: u64) -> bool {
        self.choose(label, 2, &|index| ["no", ""][index].into(), Role::Kind, percent) == 1
    }

    pub fn degree(&mut self, label: &str, percent: u64, steps: &[i64]) -> i64 {
        steps[self.choose(label, steps.len(), &|index| steps[index].to_string(), Role::Degree, percent)]
    }

    /// Any number below `count`, each as likely as the others.
    pub fn index(&mut self, label: &str, count: usize) -> usize {
        self.choose(label, count, &|index| index.to_string(), Role::Kind, 100 - 100 / count.max(1) as u64)
    }
}
