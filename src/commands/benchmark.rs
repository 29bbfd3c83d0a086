//! `mpimark NAME` and `osu_NAME`: one benchmark, inside a launcher.

use mpimark_results::Status;

use super::output_file::OutputFile;
use super::recorder::{Recorder, input_files};
use crate::benchmarks::{self, Event, Listener, Method, Plan};
use crate::cli::BenchmarkRequest;
use crate::error::{JobResult, Kind, Result, warn};
use crate::job::{self, Job};
use crate::output::{Destination, GraphWriter, OmbWriter, TableWriter, counts_table};

pub fn benchmark(request: BenchmarkRequest) -> JobResult<()> {
    let name = &request.benchmark.name;
    let plan =
        Plan::new(request.benchmark, request.options.settings.clone()).map_err(|error| error.about(name))?;
    job::with_mpi(plan.startup(), |job| run(job, &plan, &request).map_err(|error| error.about(name)))
}

/// Everything that rank 0 writes.
struct Writers {
    screen: Option<Box<dyn Listener>>,
    graphs: GraphWriter,
    recorder: Recorder,
    /// The file of `-P`, and its text so far.
    counts: Option<(OutputFile, String)>,
}

impl Listener for Writers {
    fn on_event(&mut self, plan: &Plan, event: Event) -> Result<()> {
        if let Event::Row(row) = event {
            self.recorder.results.results.push(row.clone());
            self.recorder.checkpoint();
        }
        if let (Event::Counts(size, by_rank), Some((file, text))) = (event, &mut self.counts) {
            if file.is_stream() {
                text.clear();
            }
            *text += &counts_table(size, &plan.settings.counted.events, by_rank);
            file.finish(text)?;
        }
        if let Some(screen) = &mut self.screen {
            self.recorder.after_printing(screen.on_event(plan, event))?;
        }
        self.recorder.after_printing(self.graphs.on_event(plan, event))
    }
}

fn run(job: &Job, plan: &Plan, request: &BenchmarkRequest) -> JobResult<()> {
    let options = &request.options;
    let run = job.describe(plan.describe_method())?;
    let destination = if job.is_leader() { options.destination.clone() } else { Destination::default() };
    let screen: Option<Box<dyn Listener>> = match plan.settings.method {
        _ if destination.takes_stdout() => None,
        Method::Omb => Some(Box::new(OmbWriter::new(options.columns))),
        Method::Own => Some(Box::new(TableWriter::new(&run, options.columns, &plan.settings))),
    };
    let recorder = job.world().agree(Recorder::new(run, destination, &input_files(&plan.settings)))?;
    let claim =
        |path| OutputFile::claim(path, &input_files(&plan.settings)).map(|file| (file, String::new()));
    let counts = job.world().on_first(|| plan.settings.counted.file.as_deref().map(claim).transpose())?;
    let mut writers = Writers { screen, graphs: GraphWriter::new(options.graphs), recorder, counts };
    options.warnings.iter().filter(|_| job.is_leader()).for_each(warn);

    let Err(failure) = benchmarks::run(job, plan, &mut writers) else {
        if options.destination.keeps_json() {
            writers.recorder.results.run.controls = job.controls();
        }
        return job.world().agree(writers.recorder.finish(true));
    };
    let (error, rows) = (failure.error(), &mut writers.recorder.results.results);
    // A refusal is no result, and no reason to give up an earlier file.
    if error.is_refusal() && rows.is_empty() {
        return Err(failure);
    }
    // Wrong data has its row already, and is where a benchmark is meant to stop.
    let has_found_wrong_data = error.kind == Kind::Finding;
    if !has_found_wrong_data && error.kind != Kind::OutputClosed {
        rows.push(plan.benchmark.row(&plan.settings).ended(Status::Failed, error));
    }
    // The error that ended the run matters more than one in saving.
    writers.recorder.finish(has_found_wrong_data).unwrap_or_else(warn);
    Err(failure)
}
