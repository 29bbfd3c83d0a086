//! `mpimark features` and `mpimark list`: what this build has.

use crate::cli::FeaturesRequest;
use crate::error::{Error, Result};
use crate::mpi::usable;
use crate::output::print_once;
use crate::{benchmarks, built, job};

pub fn features(request: FeaturesRequest) -> Result<()> {
    job::warn_of_another_library();
    let report = built::report();
    let required = report.require(&request.require.join(",")).map_err(|error| match error.exit_status() {
        1 => Error::finding(error),
        _ => Error::usage(error),
    });
    // An unmet requirement counts even if nobody reads the report to its end.
    let printed = print_once(&report.render(request.format, request.verbose));
    required.and(printed)
}

pub fn list() -> Result<()> {
    let all = benchmarks::all();
    let width = all.iter().map(|benchmark| benchmark.name.len()).max().unwrap_or(0);
    let line = |benchmark: &benchmarks::Benchmark| {
        let state = match usable::missing_for(&benchmark.name) {
            [] => "enabled".into(),
            missing => format!("lacks {}", missing.join(", ")),
        };
        format!("{:width$}  {:16}  {state}\n", benchmark.name, benchmark.folder)
    };
    print_once(&all.iter().map(line).collect::<String>())
}
