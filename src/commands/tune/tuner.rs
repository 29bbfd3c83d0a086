//! The two stages of tuning: races that find winners, and fresh turns against the default that confirm them.

use std::collections::BTreeSet;

use mpimark_results::experiment::{Experiment, Outcome};
use mpimark_results::{Launches, Results, Row, Run, stats, write};

use super::choices::Choices;
use super::folder::{self, Folder};
use super::race::{ROUNDS, Race};
use super::task::{Heat, TuneTask};
use super::track::Track;
use super::vendors::{Algorithm, Settings, Vendor};
use crate::error::{Result, log, warn};
use crate::launch::{Environment, Placement, Progress};
use crate::random::{fresh_key, shuffled};

/// With these, a gain is confirmed even if one turn goes against it. A size leaves once its gain is shown.
const TURNS: usize = 10;
const SIDES: [&str; 2] = ["default", "tuned"];

/// The collectives and sizes at which the tuned settings win.
type Gains = BTreeSet<(String, Option<u64>)>;

/// A collective, and what is to be raced for it.
pub struct Contest {
    pub heat: Heat,
    pub algorithms: Vec<Algorithm>,
}

pub struct Tuner {
    pub track: Track,
    pub vendor: Box<dyn Vendor>,
    pub folder: Folder,
    pub choices: Choices,
    /// The rows of the rules that were confirmed.
    pub results: Results,
    /// The rank counts whose rules are still to be confirmed.
    pub unconfirmed: BTreeSet<usize>,
    /// A line for each algorithm that was refused, and each rule that was withdrawn.
    pub notes: Vec<String>,
    pub has_a_result: bool,
    pub is_cut_short: bool,
}

impl Tuner {
    /// Gives the number of ranks, unless none started in time.
    pub fn race(&mut self, placement: &Placement, contest: &Contest) -> Result<Option<usize>> {
        let Contest { heat, algorithms } = contest;
        let (mut race, mut ranks) = (Race::new(&heat.sizes, algorithms.len()), None);
        for round in 0..ROUNDS.len() {
            let (starters, is_first) = (race.starters(), round == 0);
            let mut progress = Progress::new(starters.len());
            // The default opens the race, which shows that the launcher works.
            let order =
                if is_first { (0..starters.len()).collect() } else { shuffled(starters.len(), fresh_key()) };
            for (entrant, sizes) in order.into_iter().map(|index| starters[index].clone()) {
                let algorithm = entrant.map(|index| &algorithms[index]);
                let name = algorithm.map_or("the default", |algorithm| &algorithm.name);
                progress.show(&format!(
                    "{}, round {} of {}: {name}",
                    heat.collective,
                    round + 1,
                    ROUNDS.len()
                ));
                let forced = algorithm.map(|it| self.vendor.force(&heat.collective, it)).unwrap_or_default();
                let task = TuneTask::Measure(Heat { sizes, validates: is_first, ..heat.clone() });
                let Some(lap) = self.track.lap(placement, forced, &[task])? else {
                    self.is_cut_short = true;
                    return Ok(ranks);
                };
                progress.advance();
                let count = *ranks.get_or_insert(lap.run.ranks);
                for row in &lap.rows {
                    row.key
                        .size
                        .zip(row.median)
                        .into_iter()
                        .for_each(|(size, time)| race.record(entrant, size, time));
                }
                if let Some((collective, how)) = lap.failures.first() {
                    progress.clear();
                    self.note(format!("{collective} on {count} ranks: {name} is refused: {how}"));
                    race.disqualify(entrant);
                    // The round may never end, and this one may be among the saved winners.
                    self.adopt(&race, contest, count)?;
                    if entrant.is_none() {
                        return Ok(ranks);
                    }
                }
            }
            race.end_round();
            self.adopt(&race, contest, ranks.unwrap_or_default())?;
        }
        let (count, raced) = (ranks.unwrap_or_default(), write::counted(algorithms.len(), "algorithm"));
        let ahead = race.winners().values().flatten().count();
        log(format_args!(
            "{} on {count} ranks: raced {raced}; the default is behind at {ahead} of {} sizes",
            heat.collective,
            heat.sizes.len()
        ));
        Ok(ranks)
    }

    /// Saves the winners so far. Until there is a result, the settings of an earlier run stay.
    fn adopt(&mut self, race: &Race, Contest { heat, algorithms }: &Contest, ranks: usize) -> Result<()> {
        if !race.has_a_result() {
            return Ok(());
        }
        let winners =
            race.winners().into_iter().map(|(size, it)| (size, it.map(|index| algorithms[index].clone())));
        self.choices.set(ranks, &heat.collective, winners.collect());
        self.unconfirmed.insert(ranks);
        self.has_a_result = true;
        self.save().map(drop)
    }

    /// Measures the settings as they are written, validated, and withdraws each winner that does not win again.
    pub fn confirm(&mut self, placement: &Placement, ranks: usize, budget: f64) -> Result<()> {
        let (mut sides, mut progress) =
            (SIDES.map(|_| Launches::default()), Progress::new(SIDES.len() * TURNS));
        let (mut tuned, mut turns, mut shown) = (self.save()?, 0, Gains::new());
        'turns: while turns < TURNS {
            for side in shuffled(SIDES.len(), fresh_key()) {
                let heat = |(collective, sizes)| Heat {
                    collective,
                    sizes,
                    budget,
                    validates: side == 1 && turns == 0,
                };
                let tasks = Vec::from_iter(
                    self.undecided(ranks, &shown).into_iter().map(heat).map(TuneTask::Measure),
                );
                progress.show(&format!("{} settings on {ranks} ranks", SIDES[side]));
                let environment = if side == 1 { tuned.clone() } else { Environment::new() };
                let Some(lap) = self.track.lap(placement, environment, &tasks)? else { break 'turns };
                progress.advance();
                if self.results.run.ranks == 0 && side == 0 && lap.run.ranks > 0 {
                    self.results.run = Run { command: self.results.run.command.clone(), ..lap.run };
                }
                for mut row in lap.rows {
                    row.key.set_side(SIDES[side]);
                    sides[side].add(row);
                }
                for (collective, how) in lap.failures {
                    progress.clear();
                    self.note(format!(
                        "{collective} on {ranks} ranks keeps the default: with the {} settings, {how}",
                        SIDES[side]
                    ));
                    self.choices.retain(ranks, |other, _| other != collective);
                    tuned = self.save()?;
                }
            }
            turns += 1;
            if turns >= stats::FEWEST {
                shown = proven(&merged(&sides));
                if self.undecided(ranks, &shown).is_empty() {
                    break;
                }
            }
        }
        drop(progress);
        if turns < stats::FEWEST && !self.choices.tuned(ranks).is_empty() {
            self.is_cut_short = true;
            return Ok(());
        }
        self.keep_the_proven(ranks, merged(&sides));
        self.save().map(drop)
    }

    /// The collectives and sizes that have a rule, and no gain to show for it yet.
    fn undecided(&self, ranks: usize, shown: &Gains) -> Vec<(String, Vec<u64>)> {
        let mut tuned = self.choices.tuned(ranks);
        tuned.retain_mut(|(collective, sizes)| {
            sizes.retain(|&size| !shown.contains(&(collective.clone(), Some(size))));
            !sizes.is_empty()
        });
        tuned
    }

    fn keep_the_proven(&mut self, ranks: usize, mut rows: Vec<Row>) {
        let candidates = self.choices.tuned(ranks);
        let won = proven(&rows);
        self.choices.retain(ranks, |collective, size| won.contains(&(collective.into(), Some(size))));
        self.unconfirmed.remove(&ranks);

        let kept = self.choices.tuned(ranks);
        let is_kept =
            |name: &str, size: &u64| kept.iter().any(|(it, sizes)| it == name && sizes.contains(size));
        rows.retain(|row| row.key.size.is_some_and(|size| is_kept(&row.key.benchmark, &size)));
        self.results.results.extend(rows);
        for (collective, sizes) in candidates {
            let lost =
                Vec::from_iter(sizes.iter().filter(|size| !is_kept(&collective, size)).map(u64::to_string));
            if !lost.is_empty() {
                let sizes = lost.join(", ");
                self.notes.push(format!("{collective} on {ranks} ranks keeps the default at {sizes} bytes: the gain did not repeat"));
            }
        }
    }

    fn note(&mut self, text: String) {
        warn(&text);
        self.notes.push(text.lines().next().unwrap_or_default().into());
    }

    /// The rules in words, and what a user must know of them.
    pub fn comments(&self) -> Vec<String> {
        let rules = self.choices.rules();
        let state = |ranks| if self.unconfirmed.contains(ranks) { " (not confirmed)" } else { "" };
        let mut lines = Vec::from_iter(rules.iter().map(|rule| format!("{rule}{}", state(&rule.ranks))));
        lines.extend(rules.is_empty().then(|| "No algorithm was shown to beat the default.".into()));
        let reduces = rules.iter().any(|rule| rule.collective.contains("reduce"));
        lines.extend(self.vendor.caveat().filter(|_| reduces).map(Into::into));
        lines.extend((!self.results.run.complete).then(|| format!("This list is {}.", write::INCOMPLETE)));
        lines
    }

    /// Writes all that is known so far, and gives the variables that apply it.
    pub fn save(&mut self) -> Result<Environment> {
        let mut settings = self.vendor.settings(&self.choices.rules(), &self.folder.rules());
        if self.choices.rules().is_empty() {
            settings = Settings { environment: Environment::new(), ..settings };
        } else {
            // A variable of the user's that forces an algorithm would override the rules.
            settings.environment =
                self.track.neutral.clone().into_iter().chain(settings.environment).collect();
        }
        let title = format!(
            "{} {}, from `{}`. Source this file.",
            folder::TITLE,
            self.results.run.library.name(),
            self.results.run.command
        );
        mpimark_results::file::replace(
            &self.folder.file(folder::RESULTS),
            write::json(&self.results)?.as_bytes(),
        )?;
        self.folder.write(settings, &[vec![title], self.comments()].concat())
    }
}

fn merged(sides: &[Launches]) -> Vec<Row> {
    sides.iter().flat_map(Launches::merged).collect()
}

fn proven(rows: &[Row]) -> Gains {
    let contests = Experiment::of(rows).map(|experiment| experiment.contests).unwrap_or_default();
    let won = contests
        .into_iter()
        .filter(|it| matches!(it.outcome, Outcome::Won { winner, .. } if winner == SIDES[1]));
    won.map(|contest| (contest.key.benchmark, contest.key.size)).collect()
}
