//! `mpimark check`: starts the ranks, and turns what becomes of each check into a verdict.

use std::collections::HashMap;
use std::path::Path;

use crate::check::{self, Check, Launch, PATIENCE};
use crate::cli::{CheckFormat, CheckRequest};
use crate::error::{Error, Kind, Result, tell};
use crate::input::Stored;
use crate::launch::{Casualty, Progress, Supervisor, Tracker, channel, surroundings};
use crate::results::{CheckResult, CheckResults, Observation, Run, SCHEMA, Verdict};
use crate::selection::{Names, select};
use crate::{input, job, output};

pub fn check(request: CheckRequest) -> Result<()> {
    let all = check::all(request.assume_gpu_aware);
    if let Some(tasks) = &request.launch.worker {
        return work(tasks.iter().filter_map(|task| all.iter().find(|check| check.name == *task)).collect());
    }
    let all: Vec<&Check> = all.iter().collect();
    let checks = select(&request.launch.patterns, &all, names, "`mpimark check --list` names the checks")?;
    if request.list {
        return output::print(
            &checks.iter().map(|it| format!("{:48} {}\n", it.name, it.symbols.join(" "))).collect::<String>(),
        );
    }
    if surroundings::is_inside_launcher() {
        return Err(Error::usage(
            "check starts its own ranks: run it without a launcher, or name one with --launcher",
        ));
    }
    let known = request.expect.as_deref().map(read_known).transpose()?;
    request.output.as_deref().map_or(Ok(()), output::check_writable)?;
    job::warn_of_another_library();

    let launcher = request.launch.launcher()?;
    let mut ledger =
        Ledger { run: Run::planned(String::new()), outcomes: HashMap::new(), progress: Progress::new(0) };
    let flags = Vec::from_iter(request.assume_gpu_aware.then(|| "--assume-gpu-aware".to_owned()));
    let arguments = ["check".into()].into_iter().chain(flags.iter().map(Into::into)).collect();
    let supervisor =
        Supervisor::new(launcher.clone(), arguments, request.launch.timeout.unwrap_or(PATIENCE))?;
    let supervised = supervise(&checks, supervisor, &mut ledger);
    if supervised.is_err() && ledger.run.ranks == 0 {
        return supervised;
    }
    let mut results = ledger.results(&checks, &[flags, launcher.as_flags()].concat());
    known.iter().for_each(|known| accept_known(&mut results, known));
    let written = write(&request, &results);

    let news = results.checks.iter().filter(|check| check.verdict.is_failure() && !check.expected).count();
    supervised?;
    if news > 0 {
        Err(Error::finding(format!("{news} of {} checks failed", results.checks.len())))
    } else {
        written
    }
}

/// A check is also selected by any beginning of its path, and by the symbols that it tests.
fn names(check: &Check) -> Names {
    let beginnings =
        check.name.match_indices('/').flat_map(|(at, _)| [&check.name[..at], &check.name[..=at]]);
    let groups =
        beginnings.map(str::to_owned).chain(check.symbols.iter().map(|symbol| symbol.to_lowercase()));
    Names { own: check.name.clone(), groups: groups.collect() }
}

/// A rank that a supervisor has started.
fn work(checks: Vec<&Check>) -> Result<()> {
    let first = checks.first().ok_or_else(|| Error::usage("a worker needs a check"))?;
    if first.launch == Launch::SecondSession {
        job::with_mpi(first.startup(), |_| Ok(()))?;
    }
    let tasks: Vec<(&str, &Check)> = checks.iter().map(|&check| (check.name.as_str(), check)).collect();
    channel::serve(first.startup(), String::new(), &tasks, |job, check| {
        if job.world().size() < 2 {
            return job.world().agree(Err(Error::usage("the checks need at least 2 ranks")));
        }
        check.perform(job)
    })
}

fn supervise(checks: &[&Check], mut supervisor: Supervisor, ledger: &mut Ledger) -> Result<()> {
    let mut present = Vec::new();
    for check in checks {
        match check.is_present() {
            Ok(()) => present.push(check),
            Err(error) => ledger.done(&check.name, Err(error))?,
        }
    }
    ledger.progress = Progress::new(present.len());
    let is_shared = |check: &Check| matches!(check.launch, Launch::Shared(_));
    present.sort_by_key(|check| (!is_shared(check), check.startup()));
    present.chunk_by(|a, b| is_shared(a) && a.launch == b.launch).try_for_each(|batch| {
        let tasks: Vec<&str> = batch.iter().map(|check| check.name.as_str()).collect();
        supervisor.perform(&tasks, batch[0].startup().session, ledger)
    })
}

/// The verdicts so far, with their details.
struct Ledger {
    run: Run,
    outcomes: HashMap<String, (Verdict, String)>,
    progress: Progress,
}

impl Tracker for Ledger {
    fn started(&mut self, run: Run) -> Result<()> {
        self.run = run;
        Ok(())
    }

    fn begun(&mut self, task: &str) {
        self.progress.show(task);
    }

    fn done(&mut self, task: &str, outcome: Result<String>) -> Result<()> {
        let verdict = match outcome.as_ref().map_err(|error| error.kind) {
            Ok(_) => Verdict::Works,
            Err(Kind::Usage) => return outcome.map(drop),
            Err(Kind::Finding) => Verdict::WrongData,
            Err(Kind::Lacking) => Verdict::Absent,
            Err(_) => Verdict::Error,
        };
        self.progress.advance();
        self.outcomes.insert(task.into(), (verdict, outcome.unwrap_or_else(|error| error.message)));
        Ok(())
    }

    fn lost(&mut self, task: &str, casualty: Casualty) -> Result<()> {
        let verdict = match &casualty {
            Casualty::Error(error) if error.kind == Kind::Lacking => Verdict::Absent,
            Casualty::Error(_) => Verdict::Error,
            Casualty::Crash(_) => Verdict::Crash,
            Casualty::Hang(_) => Verdict::Hang,
        };
        if self.outcomes.insert(task.into(), (verdict, casualty.to_string())).is_none() {
            self.progress.advance();
        }
        Ok(())
    }
}

impl Ledger {
    /// Checks that an interruption kept from running are left out.
    fn results(mut self, checks: &[&Check], flags: &[String]) -> CheckResults {
        let program = std::env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
        let Run { library, ranks, .. } = self.run.clone();
        let mut results =
            CheckResults { schema: SCHEMA, library, ranks, checks: Vec::new(), observations: Vec::new() };
        for check @ Check { name, symbols, is_observation, .. } in checks {
            let Some((verdict, detail)) = self.outcomes.remove(name) else { continue };
            // Absent for want of a GPU or of threads, it says nothing about symbols that the library has.
            let is_untested = verdict == Verdict::Absent && check.is_present().is_ok();
            let (name, symbols) = (name.clone(), if is_untested { Vec::new() } else { symbols.clone() });
            let alone =
                [program.clone(), "check".into(), name.clone()].into_iter().chain(flags.iter().cloned());
            if *is_observation {
                let detail = if verdict == Verdict::Works { detail } else { verdict.name().into() };
                results.observations.push(Observation { name, detail });
            } else {
                let command = verdict.is_failure().then(|| shell_words::join(alone));
                results.checks.push(CheckResult { name, symbols, verdict, detail, command, expected: false });
            }
        }
        results
    }
}

fn read_known(path: &Path) -> Result<CheckResults> {
    match input::read(path)? {
        Stored::Checks(known) => Ok(known),
        _ => Err(Error::usage("not the results of a check; write them with `mpimark check --format json`")
            .about(path.display())),
    }
}

/// A failure is known only if the same check failed in the same way.
fn accept_known(results: &mut CheckResults, known: &CheckResults) {
    let known: HashMap<&str, Verdict> =
        known.checks.iter().map(|check| (check.name.as_str(), check.verdict)).collect();
    for check in &mut results.checks {
        let before = known.get(check.name.as_str()).filter(|verdict| verdict.is_failure());
        check.expected = before == Some(&check.verdict);
        if before.is_some() && check.verdict == Verdict::Works {
            tell(format_args!("{} was expected to fail, and works", check.name));
        }
    }
}

/// With a file, stdout gets the text.
fn write(request: &CheckRequest, results: &CheckResults) -> Result<()> {
    let render = |format| match format {
        CheckFormat::Text => Ok(output::checks::text(results, request.verbose)),
        CheckFormat::Json => output::json(results),
        CheckFormat::Junit => Ok(output::checks::junit(results)),
    };
    let Some(file) = &request.output else { return output::print(&render(request.format)?) };
    output::replace(file, render(request.format)?.as_bytes())?;
    output::print(&render(CheckFormat::Text)?)
}
