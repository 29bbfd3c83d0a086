//! Gathers the rows of a run from its launches, shows them, and keeps them safe.

use std::collections::HashSet;

use crate::benchmarks::{self, Benchmark, Plan};
use crate::cli::{Options, RunRequest};
use crate::error::{Error, Kind, Result, worst};
use crate::launch::{Casualty, Progress, Tracker};
use crate::output::{Destination, Recorder, TableWriter};
use mpimark_results::{Launches, Row, Run, Status};

pub struct Collector<'a> {
    options: &'a Options,
    /// False on the ranks of a launcher that have nothing to write.
    speaks: bool,
    recorder: Recorder,
    /// In the same places as the recorder's rows.
    launches: Launches,
    /// Benchmarks that are not to be tried again, and the first error among them.
    ended: HashSet<String>,
    first_skip: Option<Error>,
    table: Option<TableWriter>,
    /// Whether a row is final when it arrives, and so can be shown at once.
    streams: bool,
    shown: HashSet<usize>,
    progress: Progress,
}

impl<'a> Collector<'a> {
    pub fn new(request: &'a RunRequest, speaks: bool) -> Result<Self> {
        let options = &request.options;
        let destination = if speaks { options.destination.clone() } else { Destination::default() };
        Ok(Self {
            options,
            speaks,
            recorder: Recorder::new(crate::job::planned_run(options.settings.describe()), destination)?,
            launches: Launches::default(),
            ended: HashSet::new(),
            first_skip: None,
            table: None,
            streams: request.launches == 1,
            shown: HashSet::new(),
            progress: Progress::new(0),
        })
    }

    /// Keeps the plans that can run, and gives the others their rows.
    pub fn admit(&mut self, plans: Vec<(&Benchmark, Result<Plan>)>, launches: usize) -> Result<Vec<Plan>> {
        let mut admitted = Vec::new();
        for (benchmark, plan) in plans {
            match plan {
                Ok(plan) => admitted.push(plan),
                Err(error) => self.quietly(|collector| collector.done(&benchmark.name, Err(error)))?,
            }
        }
        self.progress = Progress::new(if self.speaks { admitted.len() * launches } else { 0 });
        Ok(admitted)
    }

    /// Does work that counts for no progress, and whose rows are not final.
    pub fn quietly(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let streams = std::mem::replace(&mut self.streams, false);
        let progress = std::mem::replace(&mut self.progress, Progress::new(0));
        let outcome = work(self);
        (self.streams, self.progress) = (streams, progress);
        outcome
    }

    pub fn has_ended(&self, plan: &Plan) -> bool {
        self.ended.contains(&plan.benchmark.name)
    }

    fn end(&mut self, name: &str, status: Status, detail: impl ToString) -> Result<()> {
        self.ended.insert(name.into());
        let row = benchmarks::find(name).map(|it| it.row(&self.options.settings)).unwrap_or_default();
        self.row(row.ended(status, detail))
    }

    fn show(&mut self, place: usize) -> Result<()> {
        let (Options { columns, settings, destination, .. }, results) =
            (self.options, &self.recorder.results);
        if !self.speaks || destination.takes_stdout() || !self.shown.insert(place) {
            return Ok(());
        }
        self.progress.clear();
        self.table
            .get_or_insert_with(|| TableWriter::new(&results.run, *columns, settings))
            .row(&results.results[place])
    }

    /// Saves and shows what there is, whatever `outcome` was, and judges the run.
    pub fn finish(mut self, outcome: Result<()>) -> Result<()> {
        self.progress.clear();
        let rows = &self.recorder.results.results;
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let (measured, failed) = (count(Status::Ok), count(Status::Failed));
        if outcome.is_err() && measured + failed == 0 {
            return outcome;
        }
        let position =
            |row: &Row| benchmarks::all().iter().position(|benchmark| benchmark.name == row.key.benchmark);
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_cached_key(|&place| position(&rows[place]));

        let shown = order.into_iter().try_for_each(|place| self.show(place));
        self.recorder.results.results.sort_by_cached_key(position);
        let saved = if measured + failed > 0 || self.options.destination.takes_stdout() {
            self.recorder.finish()
        } else {
            Ok(())
        };
        let verdict = match self.first_skip {
            _ if failed > 0 => Err(Error::finding(format!("{failed} of the rows failed"))),
            Some(error) if measured == 0 && self.speaks => Err(error.about("nothing ran")),
            _ => Ok(()),
        };
        worst([outcome, verdict, saved, shown])
    }
}

impl Tracker for Collector<'_> {
    fn started(&mut self, run: Run) -> Result<()> {
        // The command and the date stay those of the whole run.
        let planned = std::mem::take(&mut self.recorder.results.run);
        self.recorder.results.run = Run { command: planned.command, date: planned.date, ..run };
        Ok(())
    }

    fn begun(&mut self, task: &str) {
        self.progress.show(task);
    }

    fn row(&mut self, mut row: Row) -> Result<()> {
        row.key.setup = self.recorder.results.run.setup().into();
        let (rows, name) = (&mut self.recorder.results.results, row.key.benchmark.clone());
        let place = self.launches.add(row);
        rows.resize_with(rows.len().max(place + 1), Row::default);
        rows[place] = self.launches.merged_at(place);
        // An earlier file is not given up for skipped rows alone.
        if self.recorder.results.results[place].status != Status::Skipped {
            self.recorder.checkpoint()?;
        }
        if self.streams {
            self.show(place)?;
            self.progress.show(&name);
        }
        Ok(())
    }

    fn done(&mut self, task: &str, outcome: Result<String>) -> Result<()> {
        self.progress.advance();
        match outcome {
            Err(error) if error.is_refusal() => {
                self.first_skip.get_or_insert(error.clone().about(task));
                self.end(task, Status::Skipped, error)
            }
            // Wrong data has its rows already, and another launch would add nothing to them.
            Err(error) if error.kind == Kind::Finding => {
                self.ended.insert(task.into());
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    }

    fn lost(&mut self, task: &str, casualty: Casualty) -> Result<()> {
        self.progress.advance();
        self.end(task, Status::Failed, casualty)
    }
}
