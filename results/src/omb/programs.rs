//! The programs that have one of OMB's titles, and what a reader must know of each: OMB's text and the
//! files of mpimark 0.1.0 leave the defaults unsaid. A benchmark with no such title need not be here.

use std::sync::LazyLock;

use Trait::*;

use crate::{Key, Parameter, Unit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trait {
    /// It sends no data, and so has no datatype.
    Empty,
    /// It moves one element, whatever `-m` says.
    Atomic,
    /// It takes an operation.
    Reduces,
    /// It reports the bandwidth of a window of messages.
    Windowed,
    MultiPair,
    Partitioned,
    Threaded,
    Forked,
    InPlace,
    Rooted,
    Neighborhood,
    Nonblocking,
}

pub struct Program {
    /// Without `osu_`.
    pub name: String,
    pub title: String,
    /// The folder of OMB's tree.
    pub family: &'static str,
    traits: Vec<Trait>,
}

/// A name, a title or a part of one, and traits.
type Listing = (&'static str, &'static str, &'static [Trait]);

/// A title stands between "OSU MPI" and " Test". Of programs that share one, the plain one comes first.
#[rustfmt::skip]
const FAMILIES: [(&str, &[Listing]); 5] = [
    ("startup", &[
        ("init", " Init", &[Empty]),
        ("hello", " Hello World", &[Empty]),
    ]),
    ("pt2pt", &[
        ("latency", " Latency", &[]),
        ("partitioned_latency", " Partitioned Latency", &[Partitioned]),
        ("isendrecv", " Isendrecv Latency", &[]),
        ("multi_lat", " Multi Latency", &[]),
        ("latency_mp", " Multi-process Latency", &[Forked]),
        ("latency_mt", " Multi-threaded Latency", &[Threaded]),
        ("bw", " Bandwidth", &[Windowed]),
        ("bibw", " Bi-Directional Bandwidth", &[Windowed]),
        ("mbw_mr", " Multiple Bandwidth / Message Rate", &[Windowed, MultiPair]),
    ]),
    ("pt2pt/persistent", &[
        ("latency_persistent", " Latency Persistent", &[]),
        ("bw_persistent", " Bandwidth Persistent", &[Windowed]),
        ("bibw_persistent", " Bi-Directional Bandwidth Persistent", &[Windowed]),
    ]),
    ("congestion", &[
        ("bw_fan_in", " Bandwidth", &[Windowed]),
        ("bw_fan_out", " Bandwidth", &[Windowed]),
    ]),
    ("one-sided", &[
        ("put_latency", "_Put Latency", &[]),
        ("get_latency", "_Get latency", &[]),
        ("acc_latency", "_Accumulate latency", &[Reduces]),
        ("get_acc_latency", "_Get_accumulate latency", &[Reduces]),
        ("fop_latency", "_Fetch_and_op latency", &[Reduces, Atomic]),
        ("cas_latency", "_Compare_and_swap latency", &[Atomic]),
        ("put_bw", "_Put Bandwidth", &[Windowed]),
        ("get_bw", "_Get Bandwidth", &[Windowed]),
        ("put_bibw", "_Put Bi-directional Bandwidth", &[Windowed]),
    ]),
];

/// Each has a blocking, a nonblocking and a persistent program.
const COLLECTIVES: [Listing; 22] = [
    ("allgather", "Allgather", &[InPlace]),
    ("allgatherv", "Allgatherv", &[InPlace]),
    ("allreduce", "Allreduce", &[Reduces, InPlace]),
    ("alltoall", "All-to-All Personalized Exchange", &[InPlace]),
    ("alltoallv", "All-to-Allv Personalized Exchange", &[InPlace]),
    ("alltoallw", "All-to-Allw Personalized Exchange", &[InPlace]),
    ("barrier", "Barrier", &[Empty]),
    ("bcast", "Broadcast", &[Rooted]),
    ("exscan", "Exscan", &[Reduces, InPlace]),
    ("gather", "Gather", &[Rooted, InPlace]),
    ("gatherv", "Gatherv", &[Rooted, InPlace]),
    ("reduce", "Reduce", &[Reduces, Rooted, InPlace]),
    ("reduce_scatter", "Reduce_scatter", &[Reduces, InPlace]),
    ("reduce_scatter_block", "Reduce_scatter_block", &[Reduces, InPlace]),
    ("scan", "Scan", &[Reduces, InPlace]),
    ("scatter", "Scatter", &[Rooted, InPlace]),
    ("scatterv", "Scatterv", &[Rooted, InPlace]),
    ("neighbor_allgather", "Neighborhood Allgather", &[Neighborhood]),
    ("neighbor_allgatherv", "Neighborhood Allgatherv", &[Neighborhood]),
    ("neighbor_alltoall", "Neighborhood Alltoall", &[Neighborhood]),
    ("neighbor_alltoallv", "Neighborhood Alltoallv", &[Neighborhood]),
    ("neighbor_alltoallw", "Neighborhood Alltoallw", &[Neighborhood]),
];

/// The collectives whose title does not follow from their operation and form.
const IRREGULAR_TITLES: [(&str, &str); 4] = [
    ("ialltoall", "Non-blocking All-to-All"),
    ("ibcast", "Non-Blocking Broadcast"),
    ("neighbor_alltoallv", "Neighborhood All-to-Allv"),
    ("neighbor_alltoallw", "All-to-Allw Personalized Exchange"),
];

fn forms((name, title, traits): Listing) -> [Program; 3] {
    let forms = [
        (name.to_owned(), title.to_owned(), None),
        (format!("i{name}"), format!("Non-blocking {title}"), Some(Nonblocking)),
        (format!("{name}_persistent"), format!("{title} Persistent"), None),
    ];
    forms.map(|(name, title, form)| {
        let title = IRREGULAR_TITLES.iter().find(|(odd, _)| *odd == name).map_or(&*title, |(_, title)| title);
        let traits = traits.iter().copied().chain(form).collect();
        Program { title: format!("OSU MPI {title} Latency Test"), name, family: "collective", traits }
    })
}

pub fn all() -> &'static [Program] {
    static ALL: LazyLock<Vec<Program>> = LazyLock::new(|| {
        let listed = FAMILIES.into_iter().flat_map(|(family, entries)| {
            entries.iter().map(move |&(name, title, traits)| Program {
                name: name.into(),
                title: format!("OSU MPI{title} Test"),
                family,
                traits: traits.into(),
            })
        });
        listed.chain(COLLECTIVES.into_iter().flat_map(forms)).collect()
    });
    &ALL
}

pub fn find(name: &str) -> Option<&'static Program> {
    all().iter().find(|program| program.name == name)
}

/// OMB's exact title for the program `osu_NAME`.
pub fn title(name: &str) -> Option<&'static str> {
    find(name).map(|program| &*program.title)
}

impl Program {
    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn is_collective(&self) -> bool {
        self.family == "collective"
    }

    pub fn is_one_sided(&self) -> bool {
        self.family == "one-sided"
    }

    /// A key holds no parameter that has its default, so that naming a default changes nothing.
    pub fn drop_defaults(&self, key: &mut Key) {
        let fetches = self.name == "get_acc_latency";
        let default = |parameter: &Parameter| match parameter {
            Parameter::ExtraRounds if self.is_one_sided() => Some("0"),
            Parameter::ExtraRounds => Some("5"),
            Parameter::Threads => Some("1:2"),
            Parameter::Children => Some("2:2"),
            Parameter::Partitions => Some("8"),
            Parameter::Root => Some("fixed:0"),
            Parameter::TestCalls => Some("0"),
            Parameter::Topology => Some("cart:1:1"),
            // MPI allocates only host memory.
            Parameter::WindowKind if fetches || key.memory.is_some() => Some("create"),
            Parameter::WindowKind => Some("allocate"),
            Parameter::Synchronization if fetches => Some("lock"),
            Parameter::Synchronization if self.name == "put_bibw" => Some("pscw"),
            Parameter::Synchronization => Some("flush"),
            _ => None,
        };
        key.parameters
            .retain(|parameter, value| default(parameter).is_none_or(|usual| value.to_string() != usual));
        if !key.parameters.contains_key(&Parameter::Validated) {
            key.parameters.remove(&Parameter::ExtraRounds);
        }
    }

    pub fn unit(&self) -> Unit {
        if self.is(Windowed) { Unit::MegabytesPerSecond } else { Unit::Microseconds }
    }

    pub fn default_datatype(&self) -> &'static str {
        if self.is_collective() && self.is(Reduces) { "MPI_INT" } else { "MPI_CHAR" }
    }
}
