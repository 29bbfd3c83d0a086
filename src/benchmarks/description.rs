//! A run's method in words. `compare` warns when two differ, so every option that moves a number is named.

use std::fmt::Debug;

use super::plan::Plan;
use super::settings::{Method, Settings};

impl Plan {
    /// What is timed, how often and under which options, in words.
    pub fn describe_method(&self) -> String {
        let mut phrases = vec![self.family().timing_rule().to_owned()];
        if self.family().one_sided().is_some() {
            phrases.push(format!(
                "{} with {}",
                self.window_kind().symbols()[0],
                self.synchronization().title()
            ));
        }
        if !self.family().is_startup() {
            phrases.push(self.settings.describe());
        }
        phrases.join("; ")
    }
}

impl Settings {
    /// How iterations are counted, and the options that change what a number means, in words.
    pub fn describe(&self) -> String {
        let sampling = match self.iterations {
            Some(iterations) => format!("{iterations} iterations"),
            None if self.method == Method::Omb || self.validation.is_some() => {
                "OMB's iteration counts".into()
            }
            None => format!("sampled to ±{}% or for {} ms", self.precision * 100.0, self.budget * 1e3),
        };
        let switches = [
            (self.session, "in a session"),
            (self.validation.is_some(), "validated"),
            (self.cold, "cache-cold buffers"),
            (self.start_by_clock, "started by synchronized clocks"),
            (self.large_count, "large-count calls"),
            (self.in_place, "in place"),
            (self.separate_buffers, "a buffer for each message"),
        ];
        let default = Self::default();
        let values = [
            changed("extra rounds", &self.extra_rounds, &default.extra_rounds),
            changed("memory", &self.accelerator.map(|it| it.ends.unwrap_or([it.place; 2])), &None),
            changed("datatype", &self.derived, &default.derived),
            changed("pairs", &self.pairs, &default.pairs),
            changed("threads or children", &self.helpers, &default.helpers),
            changed("partitions", &self.partitions, &default.partitions),
            changed("root", &self.root, &default.root),
            changed("test calls", &self.test_calls, &default.test_calls),
            changed("topology", &self.topology, &default.topology),
            changed("window", &self.window_kind, &default.window_kind),
            changed("synchronization", &self.synchronization, &default.synchronization),
        ];
        let switches = switches.into_iter().filter(|&(is_on, _)| is_on).map(|(_, phrase)| phrase.to_owned());
        [sampling]
            .into_iter()
            .chain(switches)
            .chain(values.into_iter().flatten())
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// The name and the words of a value that is not the default.
fn changed<T: PartialEq + Debug>(name: &str, value: &T, default: &T) -> Option<String> {
    let text = format!("{value:?}").to_lowercase();
    let words = text.split(|c: char| c.is_whitespace() || "()[]{},:\"".contains(c));
    let words: Vec<&str> = words.filter(|word| !["", "some"].contains(word)).collect();
    (value != default).then(|| format!("{name} {}", words.join(" ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::benchmarks::one_sided::Synchronization;
    use crate::mpi::collective::Root;

    #[test]
    fn options_that_move_a_number_are_named() {
        let synchronization = Some(Synchronization::Fence);
        let settings = Settings {
            iterations: Some(5),
            cold: true,
            root: Root::Fixed(2),
            synchronization,
            ..Settings::default()
        };
        assert_eq!(
            settings.describe(),
            "5 iterations; cache-cold buffers; root fixed 2; synchronization fence"
        );
    }
}
