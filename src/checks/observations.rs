//! What the standard leaves open about collectives that move nothing. Programs come to depend on it.

use super::check::Check;
use crate::error::{JobResult, Result};
use crate::job::Job;
use crate::mpi::collective::{CallOptions, Collective, Flow, Form, OPERATIONS, Operation};
use crate::mpi::{Comm, Element, Payload};

/// Takes the world, for keeping score, and the communicator to run the operation on.
type Probe = fn(&Comm, &Comm, &'static Operation) -> Result<String>;

const PROBES: [(&str, Probe); 4] = [
    ("waits-at-count-0", |world, comm, operation| waiting(world, comm, operation, 0)),
    ("waits-at-count-1", |world, comm, operation| waiting(world, comm, operation, 1)),
    ("identical-buffers", |_, comm, operation| confused_buffers(comm, operation, false)),
    ("null-buffers", |_, comm, operation| confused_buffers(comm, operation, true)),
];

pub fn all() -> Vec<Check> {
    let mut checks = Vec::new();
    for (name, probe) in PROBES {
        // A broadcast has one buffer, which cannot be identical to another.
        let applies = |flow| flow != Flow::Nothing && (flow, name) != (Flow::Broadcast, "identical-buffers");
        for operation in OPERATIONS.iter().filter(|operation| applies(operation.flow)) {
            let symbols = [operation.symbol(Form::Blocking)];
            checks.push(
                Check::collective(format!("{name}/{}", operation.name), &symbols, move |job, _| {
                    observe(job, operation, probe)
                })
                .observation(),
            );
        }
    }
    checks
}

fn observe(job: &Job, operation: &'static Operation, probe: Probe) -> JobResult<String> {
    // A new communicator, since some libraries change algorithm after a number of calls on one.
    let world = job.world();
    let fresh = if operation.flow.among_neighbors() { world.ring()? } else { world.split(0)? };
    let remark = probe(world, &fresh, operation)?;
    fresh.free()?;
    Ok(remark)
}

/// Whether the other ranks wait for a late first rank, and for a late last one. Only a barrier must.
fn waiting(world: &Comm, comm: &Comm, operation: &'static Operation, count: usize) -> Result<String> {
    let shares = if operation.flow.splits_result() { comm.size() } else { 1 };
    let payload = Payload::new(Element::INT, count * shares, false)?;
    let mut collective = Collective::new(operation, CallOptions::plain(Form::Blocking), comm, &payload)?;
    // A first call may wait for connections to be made.
    collective.run()?;
    let last = comm.size() - 1;
    let mut is_awaited =
        |late| world.count(world.leaves_early(late, || collective.run())?).map(|leavers| leavers < last);
    Ok(match (is_awaited(0)?, is_awaited(last)?) {
        (true, true) => "waits for a late first or last rank",
        (true, false) => "waits for a late first rank only",
        (false, true) => "waits for a late last rank only",
        (false, false) => "waits for no one",
    }
    .into())
}

fn confused_buffers(comm: &Comm, operation: &'static Operation, null: bool) -> Result<String> {
    let payload = Payload::new(Element::INT, 0, false)?;
    let mut collective = Collective::new(operation, CallOptions::plain(Form::Blocking), comm, &payload)?;
    collective.confuse_buffers(null)?;
    let is_refused = match collective.run() {
        Err(error) if !error.is_failed_call() => return Err(error),
        outcome => outcome.is_err(),
    };
    Ok(if comm.count(is_refused)? > 0 { "refused with an error" } else { "accepted" }.into())
}
