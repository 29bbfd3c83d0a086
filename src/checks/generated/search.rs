//! Which case comes next: draw, shrink what fails, confirm it in a fresh launch, and then steer round it.
//!
//! The ranks and the supervisor each hold a search, and give it the same outcomes. So when a case crashes or hangs,
//! the supervisor knows which it was, and new ranks go on from there.

use mpimark_results::Verdict;
use serde::{Deserialize, Serialize};

use super::case::Setting;
use super::cases::{self, Built};
use super::cause::{Cause, covers};
use super::draw::{Choice, Role, Source, hash};
use super::pools::Pool;
use super::print;
use super::shrink::Shrink;
use crate::checks::harness::BETWEEN_CALLS;
use crate::checks::reproducer::Listing;
use crate::random::{key, mix};

/// How often a case is tried in a fresh launch, since its failure may be a race.
const CONFIRMATIONS: usize = 10;
/// How many more launches a case gets to show wrong data, if a stray write may be what makes it crash or fail.
const SECOND_CHANCES: usize = 5;
/// How many causes and detours it keeps of each. The whole search must fit the ranks' command line.
const MEMORY: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub verdict: Verdict,
    pub detail: String,
}

impl Failure {
    fn is_casualty(&self) -> bool {
        matches!(self.verdict, Verdict::Crash | Verdict::Hang)
    }

    /// A crash outside MPI, or a handle that cannot be freed, suggests that the library has damaged the caller's memory.
    fn hints_at_stray_write(&self) -> bool {
        let signs = [BETWEEN_CALLS.to_str().unwrap_or_default(), "_free failed"];
        self.verdict == Verdict::WrongData || signs.iter().any(|sign| self.detail.contains(sign))
    }

    /// Whether shrinking goes on with this failure of a smaller case. Each crash costs a launch, so it is quicker to
    /// follow one than to shrink past it. And a stray write gives a crash or an error by luck, so wrong data in a
    /// smaller case takes over from both. That varies less from run to run.
    fn takes_over_from(&self, larger: &Self) -> bool {
        use Verdict::{Crash, Error, WrongData};
        self.verdict == larger.verdict
            || matches!((larger.verdict, self.verdict), (_, Crash) | (Crash | Error, WrongData))
    }
}

pub struct Finding {
    /// The name of the pool.
    pub check: String,
    pub cause: Cause,
    pub detail: String,
    pub setting: Setting,
    pub round: u64,
    /// The case that failed.
    choices: Vec<Choice>,
}

impl Finding {
    pub fn listing(&self) -> Option<Listing> {
        let Built { program, clause, .. } = cases::build(Source::Replay(&self.choices), self.setting)?;
        let code = print::function(&program, self.setting.ranks);
        let sessions = self.setting.is_session.into();
        Some(Listing { code, entry: print::ENTRY, clause, sessions, tries: CONFIRMATIONS })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Suspicion {
    failure: Failure,
    original: Vec<Choice>,
    /// An earlier case in its launch had failed, and may have damaged the library.
    is_tainted: bool,
    /// The smallest case so far has failed as the first of a launch.
    is_confirmed: bool,
    may_be_stray_write: bool,
    /// How often the smallest case has been launched again to give wrong data.
    chances_used: usize,
}

impl Suspicion {
    fn new(failure: Failure, original: Vec<Choice>, is_tainted: bool) -> Self {
        let may_be_stray_write = failure.hints_at_stray_write();
        Self { failure, original, is_tainted, is_confirmed: false, may_be_stray_write, chances_used: 0 }
    }

    /// Where a stray write lands depends on timing. It may also crash or spoil a handle, but the verdict should repeat.
    fn awaits_wrong_data(&self) -> bool {
        self.may_be_stray_write
            && matches!(self.failure.verdict, Verdict::Crash | Verdict::Error)
            && self.chances_used < SECOND_CHANCES
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Phase {
    #[default]
    Drawing,
    Shrinking(Suspicion, Shrink),
    /// The smallest case, and how many tries have passed.
    Confirming(Suspicion, Vec<Choice>, usize),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Search {
    pools: Vec<Pool>,
    seed: u64,
    round: u64,
    pool: usize,
    case: u64,
    phase: Phase,
    causes: Vec<Cause>,
    pub setting: Setting,
    /// Wider forms of causes that keep coming back, or that cost a launch each time.
    detours: Vec<Cause>,
    /// No case of this launch has failed.
    is_fresh: bool,
    is_first_of_launch: bool,
    /// Cases that seemed to hang, and then did not.
    pub false_hangs: u32,
}

impl Search {
    /// A new search that keeps what this one has learnt.
    pub fn followed_by(self, pools: Vec<Pool>, seed: u64, round: u64) -> Self {
        // Each round looks again for what a detour may have hidden.
        let detours = if round == self.round { self.detours } else { Vec::new() };
        Self { pools, seed, round, pool: 0, case: 0, phase: Phase::Drawing, detours, ..self }
    }

    /// The pool under way, or `None` at the end.
    pub fn pool(&self) -> Option<&Pool> {
        self.pools.get(self.pool)
    }

    pub fn begin_launch(&mut self) {
        (self.is_fresh, self.is_first_of_launch) = (true, true);
    }

    pub fn needs_fresh_launch(&self) -> bool {
        self.is_confirming() && !self.is_fresh
    }

    pub fn is_drawing(&self) -> bool {
        matches!(self.phase, Phase::Drawing)
    }

    pub fn is_confirming(&self) -> bool {
        matches!(self.phase, Phase::Confirming(..))
    }

    /// Whether the case is known to move so much that a slow disk or network could pass for a hang.
    pub fn may_be_slow(&self) -> bool {
        let confirmed = match &self.phase {
            Phase::Confirming(_, smallest, ..CONFIRMATIONS) => &smallest[..],
            Phase::Confirming(suspicion, ..) => &suspicion.original,
            _ => &[],
        };
        let is_large = |choice: &Choice| matches!(&*choice.label, "bytes" | "repeats");
        self.pool().is_some_and(|pool| pool.is_slow) || confirmed.iter().any(is_large)
    }

    /// Leaves out the rest of the pool under way.
    pub fn next_pool(&mut self) {
        (self.pool, self.case, self.phase) = (self.pool + 1, 0, Phase::Drawing);
    }

    /// The case to run now. One that is `None` counts as passed.
    pub fn case(&self) -> Option<Built> {
        match &self.phase {
            Phase::Drawing => self.draw(),
            Phase::Shrinking(_, shrink) => self.replay(&shrink.candidate()?),
            Phase::Confirming(_, smallest, ..CONFIRMATIONS) => self.replay(smallest),
            Phase::Confirming(suspicion, ..) => self.replay(&suspicion.original),
        }
    }

    fn replay(&self, choices: &[Choice]) -> Option<Built> {
        cases::build(Source::Replay(choices), self.setting)
    }

    /// A case that has all of a known cause loses one of those choices, so that it can still show other faults.
    fn draw(&self) -> Option<Built> {
        let pool = self.pool()?;
        let seed = key(&[self.seed.wrapping_add(self.round), hash(&pool.name), self.case]);
        let mut built =
            cases::build(Source::Seed { seed, pins: &pool.pins, varying: &pool.varying }, self.setting)?;
        loop {
            let escapes = |cause: &Cause| {
                let is_drawn = |it: &&Choice| {
                    it.role != Role::Pinned && cause.choices.iter().any(|needed| covers(needed, it))
                };
                let drawn = Vec::from_iter(built.choices.iter().filter(is_drawn));
                let escape = drawn.get(mix(seed, 0) as usize % drawn.len().max(1))?;
                cause.is_part_of(&built.choices).then(|| escape.label.clone())
            };
            let Some(label) = self.detours.iter().chain(&self.causes).find_map(escapes) else {
                return Some(built);
            };
            built.choices.retain(|choice| choice.label != label);
            built = self.replay(&built.choices)?;
        }
    }

    /// Takes in what became of [`Self::case`].
    pub fn record(&mut self, failure: Option<Failure>) -> Option<Finding> {
        let (is_tainted, is_first) = (!self.is_fresh, std::mem::take(&mut self.is_first_of_launch));
        self.is_fresh &= failure.is_none();
        let case = failure.as_ref().and_then(|_| self.case()).map(|built| built.choices).unwrap_or_default();
        match (self.phase.clone(), failure) {
            (Phase::Drawing, None) => self.next_case(),
            (Phase::Drawing, Some(failure)) => {
                let known =
                    self.causes.iter().find(|it| it.verdict == failure.verdict && it.is_part_of(&case));
                if let Some(cause) = known.cloned() {
                    // There was no way round it, so the pool's other cases would meet it too.
                    let finding = self.finding(cause, case, failure.detail);
                    self.next_pool();
                    return finding;
                }
                let shrink = Shrink::new(&self.likeliest_first(&case), failure.is_casualty());
                return self.go_on_shrinking(Suspicion::new(failure, case, is_tainted), shrink);
            }
            // It may be the victim of the failure before it, so the new launch tries it again.
            (Phase::Shrinking(..), Some(Failure { verdict: Verdict::Crash, .. })) if is_tainted => {}
            (Phase::Shrinking(mut suspicion, mut shrink), failure) => {
                suspicion.may_be_stray_write |= failure.as_ref().is_some_and(Failure::hints_at_stray_write);
                let alike = failure.filter(|failure| failure.takes_over_from(&suspicion.failure));
                shrink.is_costly = alike.as_ref().map_or(shrink.is_costly, Failure::is_casualty);
                shrink.record(alike.is_some());
                if let Some(failure) = &alike {
                    suspicion.is_confirmed = is_first && failure.verdict != Verdict::Hang;
                }
                suspicion.failure = alike.unwrap_or(suspicion.failure);
                return self.go_on_shrinking(suspicion, shrink);
            }
            (Phase::Confirming(mut suspicion, ..), Some(failure)) => {
                (suspicion.failure, suspicion.is_confirmed) = (failure, true);
                if !suspicion.awaits_wrong_data() {
                    return self.conclude(case, suspicion.failure);
                }
                suspicion.chances_used += 1;
                self.phase = Phase::Confirming(suspicion, case, 0)
            }
            (Phase::Confirming(suspicion, smallest, _), None) if suspicion.is_confirmed => {
                return self.conclude(smallest, suspicion.failure);
            }
            (Phase::Confirming(suspicion, smallest, tries), None) if tries + 1 < 2 * CONFIRMATIONS => {
                self.phase = Phase::Confirming(suspicion, smallest, tries + 1)
            }
            (Phase::Confirming(suspicion, ..), None) => return self.conclude_unconfirmed(suspicion),
        }
        None
    }

    /// One fault often shows in call after call, and shrinking is quick if the choices that it needs come first.
    fn likeliest_first(&self, case: &[Choice]) -> Vec<Choice> {
        let mut causes = self.causes.iter().rev().filter_map(Cause::in_any_call);
        let likely = causes.find(|it| it.is_part_of(case)).map(|it| it.choices).unwrap_or_default();
        let mut case = case.to_vec();
        case.sort_by_key(|choice| !likely.iter().any(|needed| covers(needed, choice)));
        case
    }

    fn next_case(&mut self) {
        (self.case, self.phase) = (self.case + 1, Phase::Drawing);
        if self.pool().is_some_and(|pool| self.case >= pool.cases) {
            self.next_pool();
        }
    }

    fn go_on_shrinking(&mut self, suspicion: Suspicion, shrink: Shrink) -> Option<Finding> {
        if shrink.candidate().is_some() {
            self.phase = Phase::Shrinking(suspicion, shrink);
            return None;
        }
        let smallest =
            self.replay(shrink.smallest()).map_or_else(|| suspicion.original.clone(), |it| it.choices);
        let cause = self.cause(smallest.clone(), suspicion.failure.verdict);
        let is_settled = suspicion.is_confirmed && !suspicion.awaits_wrong_data();
        if is_settled || self.causes.iter().any(|known| known.vouches_for(&cause)) {
            return self.conclude(smallest, suspicion.failure);
        }
        self.phase = Phase::Confirming(suspicion, smallest, 0);
        None
    }

    /// A slow machine can feign a hang, and a damaged library anything. Other failures were real, if rare.
    fn conclude_unconfirmed(
        &mut self,
        Suspicion { failure, original, is_tainted, .. }: Suspicion,
    ) -> Option<Finding> {
        self.false_hangs += u32::from(failure.verdict == Verdict::Hang);
        let detail = format!("{} (once, and not again in a fresh launch)", failure.detail);
        let finding = self.finding(self.cause(original.clone(), failure.verdict), original, detail);
        self.next_case();
        finding.filter(|_| failure.verdict != Verdict::Hang && !is_tainted)
    }

    fn cause(&self, choices: Vec<Choice>, verdict: Verdict) -> Cause {
        Cause { choices, verdict, needs_session: self.setting.is_session }
    }

    fn conclude(&mut self, choices: Vec<Choice>, failure: Failure) -> Option<Finding> {
        let mut cause = self.cause(choices.clone(), failure.verdict);
        if let Some(at) = self.causes.iter().position(|known| known.is_same_as(&cause)) {
            cause.needs_session = self.causes[at].needs_session;
        }
        let essence = cause.essence();
        if failure.is_casualty() || self.causes.iter().any(|known| known.essence().is_same_as(&essence)) {
            self.detours.push(essence);
        }
        // Even a known cause may have come back in a wider form.
        let is_new = !self.causes.iter().any(|it| it.choices == cause.choices && it.verdict == cause.verdict);
        if is_new {
            self.causes.push(cause.clone());
        }
        for known in [&mut self.causes, &mut self.detours] {
            known.drain(..known.len().saturating_sub(MEMORY));
        }
        let is_bad_conversion = cause.is_bad_conversion_of_file();
        let finding = self.finding(cause, choices, failure.detail);
        match self.pool() {
            Some(pool) if pool.is_stand_in() => self.next_pool(),
            // A library that converts wrongly often damages its heap too, so what fails next is a matter of luck.
            _ if is_bad_conversion => self.next_pool(),
            // It may have taken over from a crash or an error, so the same case runs again, steered round this cause.
            _ if is_new && failure.verdict == Verdict::WrongData => self.phase = Phase::Drawing,
            _ => self.next_case(),
        }
        finding
    }

    fn finding(&self, cause: Cause, choices: Vec<Choice>, detail: String) -> Option<Finding> {
        Some(Finding {
            check: self.pool()?.name.clone(),
            cause,
            detail,
            setting: self.setting,
            round: self.round,
            choices,
        })
    }
}
