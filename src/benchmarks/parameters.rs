//! The settings that move a number: as the parameters in a row's key, and as words for people.

use std::collections::BTreeSet;

use mpimark_results::{Parameter, Parameters, Unit, Value};

use super::benchmark::Benchmark;
use super::settings::{Derived, Method, Processors, Setting, Settings, Topology};
use crate::mpi::collective::Root;

/// Those that differ from the benchmark's defaults, so that naming a default changes no key. `settings` holds
/// only what the benchmark takes.
pub fn of(benchmark: &Benchmark, settings: &Settings) -> Parameters {
    let plain = Settings {
        accelerator: settings.accelerator,
        validation: settings.validation.clone(),
        ..Settings::default()
    };
    let on = |(parameter, is_on): (Parameter, bool)| is_on.then_some((parameter, Value::On));
    let is_iterated = benchmark.is_iterated();
    let switches = [
        (Parameter::OmbMethod, is_iterated && settings.method == Method::Omb),
        (Parameter::Unbatched, is_iterated && settings.method == Method::Own && settings.shows_tails()),
        (Parameter::Validated, settings.validation.is_some()),
        (Parameter::Session, settings.session),
        (Parameter::Cold, settings.cold),
        (Parameter::StartByClock, settings.start_by_clock),
        (Parameter::LargeCount, settings.large_count),
        (Parameter::InPlace, settings.in_place),
        (Parameter::FilePerRank, settings.files.one_per_rank),
        (Parameter::SeparateBuffers, settings.separate_buffers && benchmark.unit == Unit::MegabytesPerSecond),
    ];
    let usual = values(benchmark, &plain);
    let changed = values(benchmark, settings).into_iter().filter(|value| !usual.contains(value));
    switches.into_iter().filter_map(on).chain(changed).collect()
}

/// Each value as its flag spells it.
fn values(benchmark: &Benchmark, settings: &Settings) -> Vec<(Parameter, Value)> {
    let choices = benchmark.choices(settings);
    let number = |count: usize| Value::Number(count as u64);
    let helpers = if benchmark.takes(Setting::Threads) { Parameter::Threads } else { Parameter::Children };
    let root = match settings.root {
        Root::Fixed(rank) => format!("fixed:{rank}"),
        Root::Rotating => "rotate".into(),
    };
    let topology = match &settings.topology {
        Topology::Grid { dimensions, radius } => format!("cart:{dimensions}:{radius}"),
        Topology::Graph(file) => format!("graph:{}", file.display()),
    };
    let derived = settings.derived.as_ref().map(|derived| match derived {
        Derived::Contiguous => "cont".into(),
        Derived::Vector { stride, block } => format!("vect:{stride}:{block}"),
        Derived::Indexed(file) => format!("indx:{}", file.display()),
    });
    let mut values = vec![
        (helpers, Value::Text(format!("{}:{}", choices.helpers[0], choices.helpers[1]))),
        (Parameter::Partitions, number(settings.partitions)),
        (Parameter::Root, Value::Text(root)),
        (Parameter::TestCalls, number(settings.test_calls)),
        (Parameter::Topology, Value::Text(topology)),
        (Parameter::WindowKind, Value::Text(choices.window_kind.name().into())),
        (Parameter::Synchronization, Value::Text(choices.synchronization.name().into())),
    ];
    values.extend(
        settings.validation.as_ref().map(|_| (Parameter::ExtraRounds, Value::Number(choices.extra_rounds))),
    );
    values.extend(workload_values(settings));
    values.extend(derived.map(|shape| (Parameter::Derived, Value::Text(shape))));
    values.extend(settings.pairs.map(|pairs| (Parameter::Pairs, number(pairs))));
    values.extend(settings.hub.clone().map(|hub| (Parameter::Hub, Value::Text(hub))));
    values
}

/// The settings that a run's description names just as a key does.
fn workload_values(settings: &Settings) -> Vec<(Parameter, Value)> {
    let (files, number) = (&settings.files, |count: usize| Value::Number(count as u64));
    let hints = BTreeSet::from_iter(files.hints.iter().map(|(key, value)| format!("{key}={value}")));
    let values = [
        (Parameter::Threads, Some(number(settings.crew))),
        (Parameter::ComputesOn, Some(Value::Text(Processors::NAMED[settings.computes_on as usize].0.into()))),
        (Parameter::Queue, Some(number(settings.queue))),
        (Parameter::Seed, Some(Value::Number(settings.seed))),
        (Parameter::Groups, Some(number(settings.groups))),
        (Parameter::Folder, files.folder.as_ref().map(|folder| Value::Text(folder.display().to_string()))),
        (Parameter::Interleaved, files.interleaved.map(number)),
        (Parameter::Hints, (!hints.is_empty()).then(|| Value::Text(Vec::from_iter(hints).join(",")))),
    ];
    values.into_iter().filter_map(|(parameter, value)| Some((parameter, value?))).collect()
}

impl Settings {
    /// How iterations are counted, and the options that change what a number means. `compare` warns when two
    /// runs differ in these words, so they stay as stored files have them.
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
            (self.files.one_per_rank, Parameter::FilePerRank.label()),
        ];
        let default = Self::default();
        let [source, destination] = self.places().map(|place| place.name());
        let values = [
            self.extra_rounds.map(|rounds| format!("extra rounds {rounds}")),
            self.accelerator.map(|_| format!("memory {source} {destination}")),
            self.derived.as_ref().map(|derived| match derived {
                Derived::Contiguous => "datatype contiguous".into(),
                Derived::Vector { stride, block } => format!("datatype vector stride {stride} block {block}"),
                Derived::Indexed(file) => format!("datatype indexed {}", file.display()),
            }),
            self.pairs.map(|pairs| format!("pairs {pairs}")),
            self.hub.as_ref().map(|hub| format!("hub {hub}")),
            self.helpers.map(|[sender, receiver]| format!("threads or children {sender} {receiver}")),
            (self.partitions != default.partitions).then(|| format!("partitions {}", self.partitions)),
            (self.root != default.root).then(|| match self.root {
                Root::Fixed(rank) => format!("root fixed {rank}"),
                Root::Rotating => "root rotating".into(),
            }),
            (self.test_calls != default.test_calls).then(|| format!("test calls {}", self.test_calls)),
            (self.topology != default.topology).then(|| match &self.topology {
                Topology::Grid { dimensions, radius } => {
                    format!("topology grid dimensions {dimensions} radius {radius}")
                }
                Topology::Graph(file) => format!("topology graph {}", file.display()),
            }),
            self.window_kind.map(|kind| format!("window {}", kind.name())),
            self.synchronization.map(|mode| format!("synchronization {}", mode.name().replace('_', ""))),
        ];
        let switches = switches.into_iter().filter(|&(is_on, _)| is_on).map(|(_, phrase)| phrase.to_owned());
        let changed =
            workload_values(self).into_iter().filter(|value| !workload_values(&default).contains(value));
        [sampling]
            .into_iter()
            .chain(switches)
            .chain(values.into_iter().flatten())
            .chain(changed.map(|(parameter, value)| format!("{} {value}", parameter.label())))
            .collect::<Vec<_>>()
            .join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::benchmarks::{Synchronization, find};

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

    #[test]
    fn a_key_holds_what_its_benchmark_takes_and_no_default() {
        let synchronization = Some(Synchronization::Lock);
        let settings = Settings { synchronization, in_place: true, ..Settings::default() };
        let parameters = |name| find(name).unwrap().row(&settings).key.parameters;
        let lock = (Parameter::Synchronization, Value::Text("lock".into()));
        assert_eq!(parameters("put_latency"), Parameters::from_iter([lock]));
        assert_eq!(parameters("gather"), Parameters::from_iter([(Parameter::InPlace, Value::On)]));
        assert_eq!(
            ["get_acc_latency", "bcast"].map(parameters),
            [Parameters::default(), Parameters::default()]
        );
    }
}
