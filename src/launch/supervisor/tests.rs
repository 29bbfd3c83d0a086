//! The supervisor on a scripted launcher with a virtual clock.

use std::cell::Cell;
use std::collections::VecDeque;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::rc::Rc;

use mpimark_results::{Row, Run};

use super::*;
use crate::error::{Error, Kind};
use crate::launch::launcher::{Event, Launch};
use crate::launch::protocol::Record;

const PATIENCE: Duration = Duration::from_secs(10);
/// The script of two ranks that start MPI, and of their good end.
const START: &str = "alive alive started";
const END: &str = "finished finished exit";

/// A word of a script. `None` is a second of silence.
fn events(word: &str) -> Vec<Option<Event>> {
    let exit = |raw| vec![Some(Event::LauncherExited(ExitStatus::from_raw(raw))), Some(Event::OutputEnded)];
    let record = match word {
        "." => return vec![None],
        "exit" => return exit(0),
        "exit-1" => return exit(1 << 8),
        "killed" => return exit(9),
        "gap" => return vec![Some(Event::RecordLost)],
        "rank-exits" => return vec![Some(Event::RankExited)],
        "alive" => Record::Alive { pid: 1, host: String::new() },
        "started" => Record::Started(Run { ranks: 2, ..Run::default() }.into()),
        "row" => Record::Row(Row::default().into()),
        "progress" => Record::Progress,
        "done" => Record::Done(Ok(String::new())),
        "wrong" => Record::Done(Err(Error::finding("wrong"))),
        "warning" => Record::Warning("careful".into()),
        "refused" => Record::Refused(Error::usage("refused")),
        "fatal" => Record::Fatal(Error::machine("fatal")),
        "finished" => Record::Finished,
        line => return vec![Some(Event::Output(line.into()))],
    };
    vec![Some(Event::Record(record))]
}

struct ScriptedLaunch {
    events: VecDeque<Option<Event>>,
    seconds: Rc<Cell<u64>>,
}

impl Launch for ScriptedLaunch {
    fn poll(&mut self) -> Result<Option<Event>> {
        let event = self.events.pop_front().flatten();
        self.seconds.set(self.seconds.get() + u64::from(event.is_none()));
        Ok(event)
    }

    fn elapsed(&self) -> Duration {
        Duration::from_secs(self.seconds.get())
    }

    fn is_suspended(&self) -> bool {
        false
    }

    fn end(&mut self) {}
}

#[derive(Default)]
struct ScriptedLauncher {
    scripts: VecDeque<String>,
    seconds: Rc<Cell<u64>>,
    /// The tasks of each launch, with `+` if it could oversubscribe.
    launches: Vec<String>,
    oversubscribes: bool,
}

impl Launcher for ScriptedLauncher {
    fn name(&self) -> &str {
        "fake"
    }

    fn launch(&mut self, _: &Placement, assignment: &str) -> Result<Box<dyn Launch>> {
        let tasks = Assignment::<char>::decode(assignment)?.tasks;
        self.launches.push(tasks.into_iter().chain(self.oversubscribes.then_some('+')).collect());
        let script = self.scripts.pop_front().expect("a launch too many");
        let script = script.replace("START", START).replace("END", END);
        let events = script.split_whitespace().flat_map(events).collect();
        Ok(Box::new(ScriptedLaunch { events, seconds: self.seconds.clone() }))
    }

    fn permit_oversubscription(&mut self) -> bool {
        !std::mem::replace(&mut self.oversubscribes, true)
    }

    fn hosts(&self, _: &Placement) -> Vec<String> {
        Vec::new()
    }
}

impl Tracker<char> for Vec<String> {
    fn started(&mut self, _: Run) -> Result<()> {
        Ok(())
    }

    fn begun(&mut self, _: &char) {}

    fn row(&mut self, _: Row) -> Result<()> {
        self.push("row".into());
        Ok(())
    }

    fn done(&mut self, task: &char, outcome: Result<String>) -> Result<()> {
        self.push(format!("{task} {}", if outcome.is_ok() { "done" } else { "wrong" }));
        Ok(())
    }

    fn lost(&mut self, task: &char, casualty: Casualty) -> Result<()> {
        self.push(format!("{task} {}", casualty.to_string().split(':').next().unwrap()));
        Ok(())
    }

    fn warning(&mut self, text: &str) {
        self.push(text.into());
    }
}

struct Story {
    tracked: String,
    launches: Vec<String>,
    seconds: u64,
    error: Option<Error>,
}

/// Performs a task for each letter. Capitals test how MPI starts and ends.
fn supervise(letters: &str, scripts: &[&str]) -> Story {
    let scripts = scripts.iter().map(|&script| script.into()).collect();
    let mut supervisor = Supervisor::new(ScriptedLauncher { scripts, ..Default::default() }, PATIENCE);
    let (tasks, mut tracked): (Vec<char>, Vec<String>) = (letters.chars().collect(), Vec::new());
    let placement = &Placement { ranks: Some(2), ..Placement::default() };
    let outcome = tasks.chunk_by(|a, b| a.is_lowercase() && b.is_lowercase()).try_for_each(|tasks| {
        let is_own = tasks[0].is_uppercase();
        supervisor.perform(Batch { tasks, placement, tests_start: is_own, tests_end: is_own }, &mut tracked)
    });
    let ScriptedLauncher { scripts, seconds, launches, .. } = supervisor.launcher;
    assert!(scripts.is_empty(), "not launched: {scripts:?}");
    Story { tracked: tracked.join(", "), launches, seconds: seconds.get(), error: outcome.err() }
}

#[test]
fn a_casualty_costs_its_own_task_and_no_more_time_than_it_must() {
    for (ending, verdict, seconds) in [
        ("exit-1", "crashed", 0),
        ("exit", "crashed", 0),
        ("rank-exits", "crashed", 3),
        ("fatal", "fatal", 3),
        ("noise . . . . . noise warning", "hung", 11),
    ] {
        let story = supervise("abc", &[&format!("START warning done {ending}"), "START done END"]);
        assert_eq!(story.tracked, format!("careful, a done, b {verdict}, c done"));
        assert_eq!((story.launches, story.seconds), (vec!["abc".into(), "c".into()], seconds), "{ending}");
    }
}

#[test]
fn slow_progress_and_a_slow_start_are_no_hang() {
    let pause = ". ".repeat(9);
    let script = format!("{} START {pause} progress {pause} row {pause} done END", pause.repeat(6));
    assert_eq!(supervise("a", &[&script]).tracked, "row, a done");
}

#[test]
fn a_failure_that_overtakes_results_shifts_no_blame() {
    for news in ["fatal", "rank-exits"] {
        let story = supervise("ab", &[&format!("alive {news} . alive started . row . done")]);
        assert_eq!(
            story.tracked,
            format!("row, a done, b {}", if news == "fatal" { news } else { "crashed" })
        );
    }
}

#[test]
fn a_casualty_after_wrong_data_gets_a_fresh_launch_and_no_row_comes_twice() {
    let story = supervise("ab", &["START wrong row exit-1", "START row row done END"]);
    assert_eq!(story.tracked, "a wrong, row, row, b done");
    assert_eq!(supervise("ab", &["START wrong exit-1", "START exit-1"]).tracked, "a wrong, b crashed");
}

#[test]
fn a_launchers_failure_is_tried_again_and_is_never_a_tasks() {
    for (failure, words) in [
        ("unreachable exit-1", "started no ranks"),
        ("alive exit-1", "started only 1 of the ranks"),
        ("START killed", "failed twice in B"),
        ("START gap", "lost or damaged"),
    ] {
        assert_eq!(supervise("aB", &["START done END", failure, "START done END"]).tracked, "a done, B done");
        let story = supervise("aB", &["START done END", failure, failure]);
        let error = story.error.unwrap();
        assert_eq!((&*story.tracked, error.kind), ("a done", Kind::Launcher));
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn silence_from_a_launcher_that_has_not_failed_may_be_redirected_output() {
    for (scripts, may_be) in [(&["exit", "exit"][..], true), (&[""], true), (&["exit-1", "exit-1"], false)] {
        let error = supervise("a", scripts).error.unwrap();
        assert_eq!(error.message.contains("did not pass on their stdout"), may_be, "{error}");
    }
}

#[test]
fn a_failure_to_start_mpi_is_only_the_fault_of_a_task_that_tests_it() {
    let failure = "alive alive exit-1";
    assert_eq!(supervise("aB", &["START done END", failure]).tracked, "a done, B crashed");
    for story in [supervise("Ab", &["START done END", failure, failure]), supervise("A", &[failure])] {
        assert!(
            story.error.unwrap().message.contains("MPI did not start") && !story.tracked.contains("crashed")
        );
    }
}

#[test]
fn oversubscription_is_permitted_only_after_the_first_launch_started_no_ranks() {
    let good = "START done END";
    assert_eq!(supervise("aB", &["no-slots exit-1", good, good]).launches, ["a", "a+", "B+"]);
    assert_eq!(supervise("aB", &[good, "exit-1", good]).launches, ["a", "B", "B"]);
    assert_eq!(supervise("a", &[""]).seconds, 61);
}

#[test]
fn a_bad_end_is_a_verdict_only_if_the_task_tests_it_and_the_ranks_show_it() {
    assert_eq!(supervise("A", &["START done finished exit-1"]).tracked, "A done, A crashed");
    assert_eq!(supervise("A", &["START done finished finished fatal"]).tracked, "A done, A fatal");
    assert_eq!(supervise("A", &["START done rank-exits . . . finished finished"]).tracked, "A done");
    let warned = "A done, after its last task, A, fake ended with exit status: 1";
    assert_eq!(supervise("A", &["START done finished finished exit-1"]).tracked, warned);
    assert_eq!(
        supervise("a", &["START done fatal"]).tracked,
        "a done, after its last task, a, the job failed: fatal"
    );
}

#[test]
fn a_refusal_or_separate_jobs_end_all_work() {
    assert_eq!(supervise("ab", &["alive alive refused"]).error.unwrap().kind, Kind::Usage);
    assert_eq!(supervise("ab", &["START started"]).error.unwrap().kind, Kind::Launcher);
}
