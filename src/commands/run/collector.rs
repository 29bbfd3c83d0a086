//! Gathers the rows of a run from its launches, shows them, and keeps them safe.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use mpimark_results::limits::Limits;
use mpimark_results::{Launches, Results, Row, Run, Setup, Status, write};

use super::attempts::Attempts;
use super::task::BenchmarkTask;
use crate::benchmarks::{self, Plan};
use crate::cli::{Options, RunRequest};
use crate::commands::recorder::{Recorder, input_files};
use crate::error::{Error, Kind, Result, warn, worst};
use crate::job::{self, Part};
use crate::launch::{Casualty, Progress, Tracker};
use crate::output::{self, Destination, TableWriter};

pub struct Collector<'a> {
    request: &'a RunRequest,
    /// False on the ranks of a launcher that have nothing to write.
    writes: bool,
    /// Which of the `--launches` is under way, from 0.
    pub launch: usize,
    /// That of the launch under way.
    setup: Arc<Setup>,
    /// The first launch with each set-up, and its place among those.
    first_launches: HashMap<Arc<Setup>, (usize, Run)>,
    /// The set-up of each part of those launches that has run a benchmark.
    parts: HashMap<(Arc<Setup>, Part), Arc<Setup>>,
    /// For each set-up that a row can have: its table's place in the output, and the run for its heading.
    first_parts: HashMap<Arc<Setup>, (usize, Run)>,
    /// How many set-ups the placement under way has had.
    setups_of_placement: usize,
    recorder: Recorder,
    limits: Option<Limits>,
    /// In the same places as the recorder's rows.
    rows: Launches,
    attempts: HashMap<String, Attempts>,
    first_skip: Option<Error>,
    /// With the set-up that its heading describes.
    table: Option<(Arc<Setup>, TableWriter)>,
    /// Whether a row is final when it arrives, and so can be shown at once.
    streams: bool,
    shown: HashSet<usize>,
    progress: Progress,
}

impl<'a> Collector<'a> {
    pub fn new(
        request: &'a RunRequest,
        writes: bool,
        limits: Option<Limits>,
        host_file: Option<&Path>,
    ) -> Result<Self> {
        let Options { settings, destination, .. } = &request.options;
        let destination = if writes { destination.clone() } else { Destination::default() };
        let mut inputs = input_files(settings);
        inputs.extend(request.limits.as_deref().into_iter().chain(host_file));
        Ok(Self {
            request,
            writes,
            launch: 0,
            setup: Arc::default(),
            first_launches: HashMap::new(),
            parts: HashMap::new(),
            first_parts: HashMap::new(),
            setups_of_placement: 0,
            recorder: Recorder::new(job::planned_run(settings.describe()), destination, &inputs)?,
            limits,
            rows: Launches::default(),
            attempts: HashMap::new(),
            first_skip: None,
            table: None,
            streams: request.launches() == 1,
            shown: HashSet::new(),
            progress: Progress::new(0),
        })
    }

    /// Keeps the plans that can run, and gives the others their rows.
    pub fn admit(
        &mut self,
        selection: Vec<(BenchmarkTask, Result<Plan>)>,
        placements: usize,
    ) -> Result<Vec<Plan>> {
        let mut admitted = Vec::new();
        for (task, plan) in selection {
            match plan {
                Ok(plan) => admitted.push(plan),
                Err(error) => self.quietly(|collector| collector.done(&task, Err(error)))?,
            }
        }
        self.progress = Progress::new(if self.writes {
            admitted.len() * self.request.launches() * placements
        } else {
            0
        });
        Ok(admitted)
    }

    /// A benchmark that was given up, or did not fit, gets a new chance on other ranks.
    pub fn begin_placement(&mut self) {
        self.attempts.clear();
        self.setups_of_placement = 0;
    }

    /// Does work that counts for no progress, and whose rows are not final.
    pub fn quietly(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let streams = std::mem::replace(&mut self.streams, false);
        let progress = std::mem::replace(&mut self.progress, Progress::new(0));
        let outcome = work(self);
        (self.streams, self.progress) = (streams, progress);
        outcome
    }

    /// Those of the first launch stand for the run.
    pub fn note_controls(&mut self, controls: BTreeMap<String, String>) {
        let run = &mut self.recorder.results.run;
        if run.controls.is_empty() {
            run.controls = controls;
        }
    }

    pub fn has_given_up(&self, task: &BenchmarkTask) -> bool {
        self.attempts.get(&task.to_string()).is_some_and(Attempts::are_over)
    }

    fn attempts(&mut self, task: &BenchmarkTask) -> &mut Attempts {
        self.attempts.entry(task.to_string()).or_default()
    }

    fn count(&self, status: Status) -> usize {
        self.recorder.results.results.iter().filter(|row| row.status == status).count()
    }

    /// An earlier file is not given up for skipped rows alone.
    fn has_results(&self) -> bool {
        self.count(Status::Ok) + self.count(Status::Failed) > 0
    }

    /// That of the ranks which run this benchmark in the launch under way.
    fn setup_of(&mut self, benchmark: &str) -> Arc<Setup> {
        let Some((place, launch)) = self.first_launches.get(&self.setup) else { return self.setup.clone() };
        let part =
            benchmarks::find(benchmark).map_or(Part::Whole, |it| it.part(&self.request.options.settings));
        let describe = || {
            let run = part.of(launch);
            let entry = self.first_parts.entry(Arc::new(run.setup()));
            let setup = entry.key().clone();
            entry.or_insert((*place, run));
            setup
        };
        self.parts.entry((self.setup.clone(), part)).or_insert_with(describe).clone()
    }

    fn show(&mut self, place: usize) -> Result<()> {
        let Options { columns, settings, destination, .. } = &self.request.options;
        if !self.writes || destination.takes_stdout() || !self.shown.insert(place) {
            return Ok(());
        }
        self.progress.clear();
        let Results { run, results, .. } = &self.recorder.results;
        let (row, setup) = (&results[place], results[place].key.setup.clone());
        let run = self.first_parts.get(&setup).map_or(run, |(_, run)| run);
        self.table.take_if(|(shown, _)| *shown != setup);
        let (_, table) = self.table.get_or_insert_with(|| (setup, TableWriter::new(run, *columns, settings)));
        self.recorder.after_printing(table.row(row))
    }

    /// Shows and saves all rows, by set-up and then in the order of the suite.
    fn write_all(&mut self, is_complete: bool) -> [Result<()>; 2] {
        let position = |row: &Row| {
            let setup = self.first_parts.get(&row.key.setup).map_or(0, |(setup, _)| *setup);
            (setup, benchmarks::all().iter().position(|benchmark| benchmark.name == row.key.benchmark))
        };
        let mut order: Vec<(usize, Row)> =
            self.recorder.results.results.iter().cloned().enumerate().collect();
        order.sort_by_cached_key(|(_, row)| position(row));

        let shown = order.iter().try_for_each(|&(place, _)| self.show(place));
        let shown = shown.and_then(|()| self.show_closing(is_complete));
        self.recorder.results.results = order.into_iter().map(|(_, row)| row).collect();
        let is_saved = self.has_results() || self.request.options.destination.takes_stdout();
        [if is_saved { self.recorder.finish(is_complete) } else { Ok(()) }, shown]
    }

    /// What a reader of the table must know beyond its rows.
    fn show_closing(&mut self, is_complete: bool) -> Result<()> {
        let breaches = &self.recorder.results.breaches;
        if !self.writes
            || self.request.options.destination.takes_stdout()
            || (is_complete && breaches.is_empty())
        {
            return Ok(());
        }
        let text = if is_complete {
            write::breaches(breaches, "# ")
        } else {
            format!("# This table is {}.\n", write::INCOMPLETE)
        };
        self.recorder.after_printing(output::print(&format!("\n{text}")))
    }

    /// Saves and shows what there is, for a run that ends with an error which is reported elsewhere.
    pub fn break_off(mut self) {
        if self.has_results()
            && let Err(error) = worst(self.write_all(false))
            && error.kind != Kind::OutputClosed
        {
            warn(error);
        }
    }

    /// Saves and shows what there is, whatever `outcome` was, and judges the run.
    pub fn finish(mut self, outcome: Result<()>) -> Result<()> {
        self.progress.clear();
        if outcome.is_err() && !self.has_results() {
            return outcome;
        }
        let judged = if outcome.is_ok() { self.recorder.judge(self.limits.as_ref()) } else { Ok(()) };
        let [saved, shown] = self.write_all(outcome.is_ok());
        let verdict = match (self.count(Status::Failed), self.count(Status::Ok), self.first_skip) {
            (failed @ 1.., ..) => Err(Error::finding(format!("{failed} of the rows failed"))),
            (_, 0, Some(error)) if self.writes => Err(error.about("nothing ran")),
            _ => Ok(()),
        };
        worst([outcome, judged, verdict, saved, shown])
    }
}

impl Tracker<BenchmarkTask> for Collector<'_> {
    fn started(&mut self, run: Run) -> Result<()> {
        let (setup, known) = (Arc::new(run.setup()), self.first_launches.len());
        if let Some((same, _)) = self.first_launches.get_key_value(&setup) {
            self.setup = same.clone();
            return Ok(());
        }
        self.setups_of_placement += 1;
        let whole = &mut self.recorder.results.run;
        if known == 0 {
            *whole = Run { command: whole.command.clone(), date: whole.date.clone(), ..run.clone() };
        } else if self.setups_of_placement == 2 {
            let what =
                if setup.hosts == self.setup.hosts { "another library or tuning" } else { "other hosts" };
            self.warning(&format!("a launch has {what} than the first, so their rows are kept apart"));
        }
        self.first_launches.insert(setup.clone(), (known, run));
        self.setup = setup;
        Ok(())
    }

    fn begun(&mut self, task: &BenchmarkTask) {
        self.progress.show(&task.to_string());
    }

    fn row(&mut self, mut row: Row) -> Result<()> {
        row.key.setup = self.setup_of(&row.key.benchmark);
        let (merged, name) = (&mut self.recorder.results.results, row.key.benchmark.clone());
        let place = self.rows.add(row);
        merged.resize_with(merged.len().max(place + 1), Row::default);
        merged[place] = self.rows.merged_at(place);
        if merged[place].status != Status::Skipped {
            self.recorder.checkpoint();
        }
        if self.streams {
            self.show(place)?;
            self.progress.show(&name);
        }
        Ok(())
    }

    fn done(&mut self, task: &BenchmarkTask, outcome: Result<String>) -> Result<()> {
        self.progress.advance();
        self.attempts(task).note_survival();
        let Err(error) = outcome else { return Ok(()) };
        self.attempts(task).is_settled = true;
        if error.is_refusal() {
            self.first_skip.get_or_insert(error.clone().about(task));
            return self.row(task.0.row(&self.request.options.settings).ended(Status::Skipped, error));
        }
        // Wrong data has its rows already.
        if error.kind == Kind::Finding { Ok(()) } else { Err(error) }
    }

    fn lost(&mut self, task: &BenchmarkTask, casualty: Casualty) -> Result<()> {
        // A failed row would accuse the library.
        if let Casualty::Error(error) = &casualty
            && !casualty.may_be_the_librarys()
        {
            return self.done(task, Err(error.clone()));
        }
        self.progress.advance();
        self.attempts(task).note_casualty(&casualty);
        let (launch, launches) = (self.launch + 1, self.request.launches());
        if self.has_given_up(task) && launch < launches {
            self.warning(&format!(
                "{task} keeps failing, and is left out after launch {launch} of {launches}"
            ));
        }
        let when = if launches > 1 { format!("launch {launch} of {launches}: ") } else { String::new() };
        self.row(
            task.0.row(&self.request.options.settings).ended(Status::Failed, format!("{when}{casualty}")),
        )
    }

    fn note(&mut self, controls: serde_json::Value) -> Result<()> {
        serde_json::from_value(controls).map(|controls| self.note_controls(controls)).map_err(Error::bug)
    }

    fn idle(&mut self) {
        self.recorder.save_if_due();
    }

    fn warning(&mut self, text: &str) {
        self.progress.clear();
        warn(text);
    }
}
