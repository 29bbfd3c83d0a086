//! From the arguments of a benchmark's command to its part of a key. The commands come from job scripts'
//! echoes and from the files of mpimark 0.1.0, and so follow getopt's rules.

use super::programs::{Program, Trait};
use crate::{Parameter, Parameters, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    /// A value only if it is attached, as in `-z50`.
    Optional,
    Value,
}

/// The short name, if any, the long one, and what follows it.
type Flag = (Option<char>, &'static str, Takes);

#[rustfmt::skip]
const FLAGS: &[Flag] = &[
    (Some('a'), "array-size", Takes::Value),      (Some('b'), "buffer-num", Takes::Value),
    (Some('c'), "validation", Takes::Optional),   (Some('d'), "accelerator", Takes::Value),
    (Some('D'), "ddt", Takes::Value),             (Some('f'), "full", Takes::Nothing),
    (Some('G'), "graph", Takes::Value),           (Some('i'), "iterations", Takes::Value),
    (Some('I'), "session", Takes::Nothing),       (Some('k'), "root-rank", Takes::Value),
    (Some('l'), "in-place", Takes::Nothing),      (Some('m'), "message-size", Takes::Value),
    (Some('M'), "mem-limit", Takes::Value),       (Some('N'), "nhbr", Takes::Value),
    (Some('o'), "output", Takes::Value),          (Some('p'), "num-pairs", Takes::Value),
    (Some('P'), "papi", Takes::Value),            (Some('q'), "partitions", Takes::Value),
    (Some('r'), "cuda-target", Takes::Value),     (Some('R'), "print-rate", Takes::Value),
    (Some('s'), "sync-option", Takes::Value),     (Some('t'), "num-test-calls", Takes::Value),
    (Some('T'), "type", Takes::Value),            (Some('u'), "validation-warmup", Takes::Value),
    (Some('V'), "vary-window", Takes::Nothing),   (Some('w'), "win-options", Takes::Value),
    (Some('W'), "window-size", Takes::Value),     (Some('x'), "warmup", Takes::Value),
    (Some('z'), "tail-lat", Takes::Optional),     (None, "budget", Takes::Value),
    (None, "cold", Takes::Nothing),               (None, "large-count", Takes::Nothing),
    (None, "op", Takes::Value),                   (None, "precision", Takes::Value),
    (None, "start", Takes::Value),
];

const PLACEMENTS: [&str; 5] = ["H", "D", "M", "MD", "MH"];

#[derive(Clone, Default)]
pub struct Arguments {
    /// Each flag as `-m` or `--cold`, however it was spelt, and its value.
    flags: Vec<(String, String)>,
    /// Of the sender's and the receiver's buffers.
    pub placements: Option<[&'static str; 2]>,
}

impl Arguments {
    /// Words that are neither flags nor placements are passed over.
    pub fn parse(program: &Program, words: &[impl AsRef<str>]) -> Self {
        let (mut flags, mut others) = (Vec::new(), Vec::new());
        let mut words = words.iter().map(AsRef::as_ref).peekable();
        while let Some(word) = words.next() {
            let mut add = |known: Option<&Flag>, spelt: String, attached: &str| {
                let is_apart = attached.is_empty()
                    && match known {
                        Some(&(_, _, takes)) => takes == Takes::Value,
                        None => {
                            words.peek().is_some_and(|next| next.starts_with(|c: char| c.is_ascii_digit()))
                        }
                    };
                let value = if is_apart { words.next().unwrap_or_default() } else { attached };
                flags.push((known.map_or(spelt, name), value.to_owned()));
            };
            let is_name = |text: &&str| text.starts_with(|c: char| c.is_ascii_alphabetic());
            if let Some(long) = word.strip_prefix("--").filter(is_name) {
                let (long, value) = long.split_once('=').unwrap_or((long, ""));
                // A unique beginning will do, and which is unique depends on the program.
                let candidates = FLAGS.iter().filter(|flag| flag.1.starts_with(long));
                add(
                    candidates.min_by_key(|flag| (flag.1 != long, !applies(&name(flag), program))),
                    format!("--{long}"),
                    value,
                );
            } else if let Some(letters) = word.strip_prefix('-').filter(is_name) {
                for (place, letter) in letters.char_indices() {
                    let known = FLAGS.iter().find(|flag| flag.0 == Some(letter));
                    let is_switch = matches!(known, Some((_, _, Takes::Nothing)));
                    add(
                        known,
                        format!("-{letter}"),
                        if is_switch { "" } else { &letters[place + letter.len_utf8()..] },
                    );
                    if !is_switch {
                        break;
                    }
                }
            } else {
                let bare = word.trim_matches(|c: char| c.is_ascii_punctuation());
                others.push(PLACEMENTS.into_iter().find(|&placement| placement == bare));
            }
        }
        Self { flags, placements: others.windows(2).find_map(|pair| Some([pair[0]?, pair[1]?])) }
    }

    pub fn is_empty(&self) -> bool {
        self.flags.is_empty() && self.placements.is_none()
    }

    /// The value that counts, which is the last. It is empty for a switch.
    pub fn get(&self, flag: &str) -> Option<&str> {
        self.flags.iter().rfind(|(name, _)| name == flag).map(|(_, value)| value.trim())
    }

    /// The parameters that the flags set, whether or not to their defaults.
    pub fn parameters(&self, program: &Program) -> Parameters {
        let settings = self.flags.iter().filter(|(flag, _)| applies(flag, program));
        let mut parameters = Parameters::new();
        for (parameter, value) in settings.filter_map(|(flag, value)| setting(flag, value.trim(), program)) {
            match value {
                Some(value) => parameters.insert(parameter, value),
                None => parameters.remove(&parameter),
            };
        }
        parameters
    }

    /// The flags that no other part of a key stands for, in a fixed order. The name of a file to write
    /// changes no number.
    pub fn remaining(&self, program: &Program) -> Vec<String> {
        let is_kept = |(flag, value): &&(String, String)| {
            let is_parameter = applies(flag, program) && setting(flag, value, program).is_some();
            !is_parameter && !["-o", "-T", "--op", "-W", "-V"].contains(&&**flag)
        };
        let mut kept: Vec<_> = self.flags.iter().filter(is_kept).collect();
        kept.sort_by_key(|(flag, _)| flag);
        kept.iter().map(|(flag, value)| format!("{flag} {value}").trim_end().into()).collect()
    }
}

fn name(&(short, long, _): &Flag) -> String {
    short.map_or_else(|| format!("--{long}"), |short| format!("-{short}"))
}

/// Whether a flag changes what this program measures.
fn applies(flag: &str, program: &Program) -> bool {
    let (has_data, is_one_sided) = (!program.is(Trait::Empty), program.is_one_sided());
    match flag {
        "-c" | "-u" => program.family != "startup",
        "--cold" => has_data,
        "--start" => program.is_collective(),
        "--large-count" => has_data && !program.is(Trait::Atomic),
        "-D" => has_data && !is_one_sided && !program.is(Trait::Reduces) && !program.is(Trait::Partitioned),
        "-l" => program.is(Trait::InPlace),
        "-k" => program.is(Trait::Rooted),
        "-N" => program.is(Trait::Neighborhood),
        "-w" | "-s" => is_one_sided,
        "-W" => program.is(Trait::Windowed),
        "-b" => program.is(Trait::Windowed) && !is_one_sided,
        "-p" => program.is(Trait::MultiPair),
        "-q" => program.is(Trait::Partitioned),
        "-t" => [Trait::Nonblocking, Trait::Threaded, Trait::Forked].into_iter().any(|it| program.is(it)),
        _ => true,
    }
}

/// The parameter that a flag stands for, and its value unless the flag turns it off.
fn setting(flag: &str, text: &str, program: &Program) -> Option<(Parameter, Option<Value>)> {
    let on_if = |word: &str| text.eq_ignore_ascii_case(word).then_some(Value::On);
    let (on, value) = (Some(Value::On), Some(canonical(text)));
    let both_sides = |fewest: u64| match canonical(text) {
        Value::Number(receiver) => Some(Value::Text(format!("{fewest}:{receiver}"))),
        both => Some(both),
    };
    Some(match flag {
        "-c" => (Parameter::Validated, on),
        "-u" => (Parameter::ExtraRounds, value),
        "-I" => (Parameter::Session, on),
        "--cold" => (Parameter::Cold, on),
        "--start" => (Parameter::StartByClock, on_if("clock")),
        "--large-count" => (Parameter::LargeCount, on),
        "-l" => (Parameter::InPlace, on),
        "-b" => (Parameter::SeparateBuffers, on_if("multiple")),
        "-D" => (Parameter::Derived, value),
        "-p" => (Parameter::Pairs, value),
        "-t" if program.is(Trait::Threaded) => (Parameter::Threads, both_sides(1)),
        "-t" if program.is(Trait::Forked) => (Parameter::Children, both_sides(0)),
        "-t" => (Parameter::TestCalls, value),
        "-q" => (Parameter::Partitions, value),
        "-k" if text.parse::<u64>().is_ok() => (Parameter::Root, Some(canonical(&format!("fixed:{text}")))),
        "-k" => (Parameter::Root, value),
        "-N" => (Parameter::Topology, value),
        "-w" => (Parameter::WindowKind, value),
        "-s" => (Parameter::Synchronization, value),
        _ => return None,
    })
}

/// One spelling for each value: words in lower case, numbers without zeros in front, files' names as given.
fn canonical(text: &str) -> Value {
    let part =
        |part: &str| part.trim().parse::<u64>().map_or(part.trim().to_lowercase(), |it| it.to_string());
    match text.split_once(':') {
        Some((tag, file)) if ["indx", "graph"].contains(&&*part(tag)) => {
            Value::Text(format!("{}:{file}", part(tag)))
        }
        _ => text.parse().map_or_else(
            |_| Value::Text(text.split_terminator(':').map(part).collect::<Vec<_>>().join(":")),
            Value::Number,
        ),
    }
}
