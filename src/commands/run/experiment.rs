//! `run` with several sides. In each turn every side has one launch, in a new order, so that whatever else the
//! machine does falls on all alike.

use std::collections::BTreeMap;
use std::time::Duration;

use mpimark_results::experiment::{Experiment, turns_needed};
use mpimark_results::limits::Limits;
use mpimark_results::{Launches, Row, Run, Status, Stored, write};

use super::attempts::LIMIT;
use super::omb_side::OmbSide;
use crate::benchmarks::Benchmark;
use crate::cli::{RunRequest, Side};
use crate::commands::recorder::{Recorder, input_files};
use crate::commands::side::{SideOutcome, SideRunner, check_program};
use crate::error::{Error, Kind, Result, warn, worst, worst_of_sides};
use crate::launch::Progress;
use crate::random::{fresh_key, shuffled};
use crate::{job, output};

struct Entrant<'a> {
    side: Side,
    omb: Option<OmbSide<'a>>,
    rows: Launches,
    /// Each benchmark that it has run, with the turns in which that failed.
    failures: BTreeMap<String, usize>,
    /// Why it takes no more turns.
    error: Option<Error>,
}

struct Turns<'a> {
    request: &'a RunRequest,
    entrants: Vec<Entrant<'a>>,
    runner: SideRunner,
    recorder: Recorder,
    progress: Progress,
}

pub fn conduct(
    request: &RunRequest,
    sides: Vec<Side>,
    selected: &[&'static Benchmark],
    limits: Option<Limits>,
    patience: Duration,
) -> Result<()> {
    let (command, options) = (request.launch.launcher.command()?, &request.options);
    if options.settings.validation.as_ref().is_some_and(|validation| validation.log.is_some()) {
        return Err(Error::usage("the folder of -c log holds one run; log one side at a time"));
    }
    let enter = |side: Side| {
        check_program(&side)?;
        let folder = side.program.as_deref().filter(|path| path.is_dir());
        let omb = folder.map(|folder| OmbSide::new(request, folder, &side.environment, selected, patience));
        let (rows, failures) = Default::default();
        Ok(Entrant { omb: omb.transpose()?, side, rows, failures, error: None })
    };
    let entrants: Vec<Entrant> = sides.into_iter().map(enter).collect::<Result<_>>()?;
    let mut inputs = input_files(&options.settings);
    inputs.extend(request.limits.as_deref().into_iter().chain(command.host_file()));
    inputs.extend(entrants.iter().filter_map(|entrant| entrant.side.program.as_deref()));
    let mut method = options.settings.describe() + "; the sides take turns";
    method.extend(has_omb(&entrants).then_some("; a launch counts by its mean, as OMB's do"));
    let recorder = Recorder::new(job::planned_run(method), options.destination.clone(), &inputs)?;

    let (runner, progress) = (SideRunner::new(command)?, Progress::new(entrants.len()));
    let mut turns = Turns { request, entrants, runner, recorder, progress };
    let outcome = turns.take_all();
    turns.finish(outcome, limits.as_ref())
}

fn has_omb(entrants: &[Entrant]) -> bool {
    entrants.iter().any(|entrant| entrant.omb.is_some())
}

impl Turns<'_> {
    /// The first turn shows how many comparisons there are, and so how many turns they need.
    fn take_all(&mut self) -> Result<()> {
        self.take_one()?;
        let Some(experiment) = Experiment::of(&self.recorder.results.results) else { return Ok(()) };
        let needed = Some(experiment.comparisons()).filter(|&count| count > 0).map_or(1, turns_needed);
        let turns = self.request.launches.unwrap_or(needed);
        if turns < needed {
            self.warn(&format!(
                "{turns} launches a side may miss a difference; without --launches, each has {needed}"
            ));
        }
        self.progress = Progress::new((turns - 1) * self.entrants.len());
        (1..turns).try_for_each(|_| self.take_one())
    }

    fn take_one(&mut self) -> Result<()> {
        for index in shuffled(self.entrants.len(), fresh_key()) {
            let remaining = self.entrants.iter().filter(|entrant| entrant.error.is_none()).count();
            if self.entrants[index].error.is_none() && remaining > 1 {
                self.progress.show(&write::plain(&self.entrants[index].side.label));
                match self.launch(index) {
                    Err(error) if error.kind == Kind::Interrupted => return Err(error),
                    outcome => self.entrants[index].error = outcome.err(),
                }
            }
            self.progress.advance();
        }
        Ok(())
    }

    fn launch(&mut self, index: usize) -> Result<()> {
        let Entrant { side, omb, failures, .. } = &self.entrants[index];
        let still_wanted =
            failures.iter().filter(|(_, failed)| **failed < LIMIT).map(|(name, _)| name.clone());
        let patterns =
            if failures.is_empty() { self.request.launch.patterns.clone() } else { still_wanted.collect() };
        if patterns.is_empty() && !failures.is_empty() {
            return Ok(());
        }
        if let Some(omb) = omb {
            let rows = omb.take_turn(|name| failures.get(name).is_none_or(|&failed| failed < LIMIT))?;
            self.enter(index, rows);
            return Ok(());
        }
        let SideOutcome { stored, error, warnings } =
            self.runner.run(side, "run", self.request.flags.iter(), &patterns);
        warnings.iter().for_each(|text| self.warn(text));
        if let Some(Stored::Measured(measured)) = stored {
            let whole = &mut self.recorder.results.run;
            if whole.ranks == 0 || index == 0 {
                let Run { command, date, method, .. } = whole.clone();
                *whole = Run { command, date, method, complete: false, ..measured.results.run };
            }
            self.enter(index, measured.results.results);
        }
        error.map_or(Ok(()), Err)
    }

    fn enter(&mut self, index: usize, rows: Vec<Row>) {
        let (by_mean, entrant) = (has_omb(&self.entrants), &mut self.entrants[index]);
        for rows in rows.chunk_by(|a, b| a.key.benchmark == b.key.benchmark) {
            if rows.iter().any(|row| row.status != Status::Skipped) {
                let has_failed = rows.iter().any(|row| row.status == Status::Failed);
                *entrant.failures.entry(rows[0].key.benchmark.clone()).or_default() +=
                    usize::from(has_failed);
            }
        }
        for mut row in rows {
            row.key.set_side(&entrant.side.label);
            if by_mean {
                (row.median, row.ci95, row.ci95_basis) = (row.mean, None, None);
            }
            entrant.rows.add(Row { launches: row.median.into_iter().collect(), ..row });
        }
        self.recorder.results.results =
            self.entrants.iter().flat_map(|entrant| entrant.rows.merged()).collect();
        self.recorder.checkpoint();
    }

    fn warn(&self, text: &str) {
        self.progress.clear();
        warn(text);
    }

    fn finish(mut self, outcome: Result<()>, limits: Option<&Limits>) -> Result<()> {
        self.progress.clear();
        let mut errors = Vec::from_iter(self.entrants.iter().filter_map(|entrant| entrant.error.clone()));
        // A side that lacks a feature must not make a skip of another that broke.
        errors.sort_by_key(|error| error.kind == Kind::Lacking);
        let mut errors = errors.into_iter();
        let outcome = worst([outcome, errors.next().map_or(Ok(()), Err)]);
        errors.for_each(warn);
        if self.recorder.results.results.is_empty() {
            return outcome;
        }
        let judged = if outcome.is_ok() { self.recorder.judge(limits) } else { Ok(()) };
        let saved = self.recorder.finish(outcome.is_ok());

        let results = &self.recorder.results;
        let mut text =
            Experiment::of(&results.results).map(|it| write::standings::text(&it)).unwrap_or_default();
        let failed = Vec::from_iter(results.results.iter().filter(|row| row.status == Status::Failed));
        for Row { key, detail, .. } in &failed {
            text += &format!(
                "# {} FAILED: {}\n",
                write::plain(&key.name()),
                write::plain(detail.as_deref().unwrap_or_default())
            );
        }
        text += &write::breaches(&results.breaches, "# ");
        text.extend(outcome.is_err().then(|| format!("# This table is {}.\n", write::INCOMPLETE)));
        let shown =
            if self.request.options.destination.takes_stdout() { Ok(()) } else { output::print(&text) };
        let verdict = Error::finding(format!("{} of the rows failed", failed.len()));
        let verdict = worst([judged, if failed.is_empty() { Ok(()) } else { Err(verdict) }]);
        worst([worst_of_sides(outcome, verdict), saved, shown])
    }
}
