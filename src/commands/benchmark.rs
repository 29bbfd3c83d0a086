//! `mpimark NAME` and `osu_NAME`: one benchmark, inside a launcher.

use crate::benchmarks::{self, Event, Listener, Method, Plan};
use crate::cli::BenchmarkRequest;
use crate::error::{JobResult, Kind, Result, warn};
use crate::job::{self, Job};
use crate::output::{Destination, GraphWriter, OmbWriter, Recorder, TableWriter};
use mpimark_results::Status;

pub fn benchmark(request: BenchmarkRequest) -> JobResult<()> {
    let name = &request.benchmark.name;
    let plan =
        Plan::new(request.benchmark, request.options.settings.clone()).map_err(|error| error.about(name))?;
    job::with_mpi(plan.startup(), |job| run(job, &plan, &request).map_err(|error| error.about(name)))
}

/// Everything that rank 0 writes.
struct Audience {
    screen: Option<Box<dyn Listener>>,
    graphs: GraphWriter,
    recorder: Recorder,
}

impl Listener for Audience {
    fn on_event(&mut self, plan: &Plan, event: Event) -> Result<()> {
        if let Event::Row(row) = event {
            self.recorder.add(row.clone())?;
        }
        self.screen.as_mut().map_or(Ok(()), |screen| screen.on_event(plan, event))?;
        self.graphs.on_event(plan, event)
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
    let graphs = GraphWriter::new(options.graphs);
    let mut audience =
        Audience { screen, graphs, recorder: job.world().agree(Recorder::new(run, destination))? };
    options.warnings.iter().filter(|_| job.is_leader()).for_each(warn);

    match benchmarks::run(job, plan, &mut audience) {
        Ok(()) => job.world().agree(audience.recorder.finish()),
        // A refusal is no result, and no reason to give up an earlier file.
        Err(error) if error.error().is_refusal() && audience.recorder.results.results.is_empty() => {
            Err(error)
        }
        Err(error) => {
            // Wrong data has its row already. The error that ended the run matters more than one in saving.
            if !matches!(error.error().kind, Kind::Finding | Kind::OutputClosed) {
                let _ = audience
                    .recorder
                    .add(plan.benchmark.row(&plan.settings).ended(Status::Failed, error.error()));
            }
            if let Err(unsaved) = audience.recorder.finish() {
                warn(unsaved);
            }
            Err(error)
        }
    }
}
