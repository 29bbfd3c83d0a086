//! The kinds of benchmark: what each does, and its defaults.

use super::one_sided::{OneSided, Tempo};
use super::pt2pt::{Company, Exchange, Stream};
use crate::mpi::Element;
use crate::mpi::collective::{Flow, Form, Operation};
use crate::results::Unit;

#[derive(Clone, Copy)]
pub enum Family {
    PingPong(Exchange, Company),
    /// A ping-pong beside forked children.
    Forked,
    /// A ping-pong dealt out to threads.
    Threaded,
    Stream(Stream),
    Collective(&'static Operation, Form),
    OneSided(OneSided),
    Init,
    Hello,
}

/// Timed and warm-up iterations.
#[derive(Clone, Copy)]
pub struct Counts {
    pub iterations: u64,
    pub warmup: u64,
}

impl Family {
    /// Larger messages get fewer iterations.
    pub const LARGE: usize = 8192;

    /// The folder of OMB's tree that holds it.
    pub fn directory(self) -> &'static str {
        match self {
            Self::Init | Self::Hello => "startup",
            Self::Collective(..) => "collective",
            Self::OneSided(_) => "one-sided",
            Self::Stream(Stream { company: Company::FanIn | Company::FanOut, .. }) => "congestion",
            Self::Stream(Stream { persistent: true, .. }) | Self::PingPong(Exchange::Persistent, _) => {
                "pt2pt/persistent"
            }
            _ => "pt2pt",
        }
    }

    pub fn is_startup(self) -> bool {
        matches!(self, Self::Init | Self::Hello)
    }

    pub fn flow(self) -> Option<Flow> {
        if let Self::Collective(operation, _) = self { Some(operation.flow) } else { None }
    }

    pub fn one_sided(self) -> Option<OneSided> {
        if let Self::OneSided(one_sided) = self { Some(one_sided) } else { None }
    }

    pub fn is_nonblocking(self) -> bool {
        matches!(self, Self::Collective(_, Form::Nonblocking))
    }

    /// Who takes part, unless it is every rank.
    pub fn company(self) -> Option<Company> {
        match self {
            Self::PingPong(_, company) | Self::Stream(Stream { company, .. }) => Some(company),
            Self::Forked | Self::Threaded | Self::OneSided(_) => Some(Company::Two),
            Self::Collective(..) | Self::Init | Self::Hello => None,
        }
    }

    pub fn moves_data(self) -> bool {
        !self.is_startup() && self.flow() != Some(Flow::Nothing)
    }

    /// Whether the call has a count, and so a range of sizes.
    pub fn is_sized(self) -> bool {
        self.moves_data() && self.one_sided().is_none_or(|one_sided| one_sided.call.has_count())
    }

    pub fn takes_op(self) -> bool {
        self.flow().is_some_and(Flow::reduces)
            || self.one_sided().is_some_and(|one_sided| one_sided.call.takes_op())
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::Stream(_) | Self::OneSided(OneSided { tempo: Tempo::Bandwidth | Tempo::BothWays, .. }) => {
                Unit::MegabytesPerSecond
            }
            _ => Unit::Microseconds,
        }
    }

    /// Whether several messages are in flight at once.
    pub fn has_window(self) -> bool {
        self.unit() == Unit::MegabytesPerSecond
    }

    pub fn is_multi_pair_stream(self) -> bool {
        matches!(self, Self::Stream(Stream { company: Company::Pairs, .. }))
    }

    pub fn default_type(self) -> &'static Element {
        if self.flow().is_some_and(Flow::reduces) { Element::INT } else { Element::CHAR }
    }

    pub fn default_max_size(self) -> usize {
        if self.flow().is_some() { 1 << 20 } else { 4 << 20 }
    }

    pub fn default_extra_rounds(self) -> u64 {
        if self.one_sided().is_some() { 0 } else { 5 }
    }

    /// Threads or forked processes, of the sender and of the receiver.
    pub fn default_helpers(self) -> [usize; 2] {
        if matches!(self, Self::Threaded) { [1, 2] } else { [2, 2] }
    }

    /// OMB's counts for a message of this size.
    pub fn counts(self, size: usize) -> Counts {
        let [small, large] = match self {
            _ if self.is_multi_pair_stream() => [(100, 10), (100, 10)],
            _ if self.has_window() => [(100, 10), (20, 2)],
            Self::Collective(..) => [(1000, 100), (100, 10)],
            _ => [(10_000, 100), (1000, 10)],
        };
        let (iterations, warmup) = if size > Self::LARGE { large } else { small };
        Counts { iterations, warmup }
    }

    /// What is timed, in a sentence.
    pub fn timing_rule(self) -> &'static str {
        match self {
            Self::PingPong(Exchange::Simultaneous, _) => "one exchange in both directions at once",
            Self::PingPong(..) | Self::Forked | Self::Threaded => "half a round trip",
            Self::Stream(Stream { both_ways: true, .. }) => "a window of messages each way",
            Self::Stream(_) => "a window of messages and its acknowledgement",
            Self::Collective(_, Form::Nonblocking) => {
                "post, compute for as long as the bare call takes, wait"
            }
            Self::Collective(operation, _) if operation.flow == Flow::Nothing => "barriers back to back",
            Self::Collective(..) => "one operation between untimed barriers, averaged over the ranks",
            Self::OneSided(OneSided { tempo: Tempo::Latency, .. }) => "one call and its synchronization",
            Self::OneSided(_) => "a window of calls and their synchronization",
            Self::Init => "the start of MPI, averaged over the ranks",
            Self::Hello => "nothing: the job starts and counts its ranks",
        }
    }
}
