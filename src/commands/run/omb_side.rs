//! A folder of OMB's programs as a side of an experiment.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use mpimark_results::{Row, Setup, Status, omb};

use crate::benchmarks::{Benchmark, Messages};
use crate::cli::{RunRequest, omb_flags};
use crate::error::{Error, Result};
use crate::job::Part;
use crate::launch::{Ended, Environment, LauncherCommand, Placement, ProcessLauncher};

/// From OMB's prefix down to `libexec/osu-micro-benchmarks/mpi/pt2pt/persistent`.
const DEEPEST: usize = 5;

pub struct OmbSide<'a> {
    request: &'a RunRequest,
    folder: PathBuf,
    programs: Vec<(&'static Benchmark, PathBuf)>,
    launcher: ProcessLauncher,
    whole: Placement,
    pair: Placement,
    patience: Duration,
}

fn find_programs(folder: &Path, depth: usize, found: &mut HashMap<OsString, PathBuf>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        match entry.path() {
            path if !path.is_dir() => _ = found.insert(entry.file_name(), path),
            path if depth > 0 => find_programs(&path, depth - 1, found),
            _ => {}
        }
    }
}

/// The launcher of an MPI that ships OMB under its own prefix.
fn launcher_beside(folder: &Path) -> Option<String> {
    let libexec = folder.ancestors().find(|it| it.ends_with("libexec"));
    let launcher = libexec.and_then(Path::parent).unwrap_or(folder).join("bin/mpiexec");
    launcher.is_file().then(|| shell_words::quote(&launcher.to_string_lossy()).into())
}

impl<'a> OmbSide<'a> {
    pub fn new(
        request: &'a RunRequest,
        folder: &Path,
        environment: &Environment,
        selected: &[&'static Benchmark],
        patience: Duration,
    ) -> Result<Self> {
        let folder = std::path::absolute(folder).map_err(Error::usage)?;
        let mut found = HashMap::new();
        find_programs(&folder, DEEPEST, &mut found);
        let program = |&benchmark: &&'static Benchmark| {
            let path = found.remove(&OsString::from(format!("osu_{}", benchmark.name)))?;
            (benchmark.is_iterated() && omb::title(&benchmark.name).is_some()).then_some((benchmark, path))
        };
        let programs = Vec::from_iter(selected.iter().filter_map(program));
        if programs.is_empty() {
            return Err(Error::usage(format!(
                "{} has no osu_* program for these benchmarks",
                folder.display()
            )));
        }

        let typed = request.launch.launcher.command.clone().or_else(|| launcher_beside(&folder));
        let command = LauncherCommand::new(typed.as_deref())?;
        let Ok([whole]) = <[_; 1]>::try_from(request.launch.placement.placements(&command)?) else {
            return Err(Error::usage(
                "OMB's output does not name its ranks: give -n and --nodes one count each",
            ));
        };
        let has_hosts = whole.nodes.unwrap_or(command.hosts().len()) > 1;
        // A launcher with a count of its own keeps it.
        let pair = command.placements(&[2], if has_hosts { &[2] } else { &[] }, None).ok();
        let pair = pair.and_then(|mut only| only.pop()).unwrap_or(whole.clone());
        let [whole, pair] = [whole, pair].map(|it| Placement { environment: environment.clone(), ..it });
        let launcher = ProcessLauncher::new(command, Vec::new())?;
        Ok(Self { request, folder, programs, launcher, whole, pair, patience })
    }

    /// One launch of each program that is wanted.
    pub fn take_turn(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Row>> {
        let (settings, mut rows) = (&self.request.options.settings, Vec::new());
        for (benchmark, program) in self.programs.iter().filter(|(benchmark, _)| is_wanted(&benchmark.name)) {
            let placement = if benchmark.part(settings) == Part::Pair { &self.pair } else { &self.whole };
            let flags = [omb_flags(benchmark, &self.request.flags), self.size_flags(benchmark)].concat();
            let ended = self.launcher.run_foreign(Some(placement), program, &flags, self.patience)?;
            let (library, ranks) =
                (format!("OMB in {}", self.folder.display()), placement.ranks.unwrap_or(0));
            let setup = Arc::new(Setup { library, ranks, ..Setup::default() });
            let failed = |why| vec![benchmark.row(settings).ended(Status::Failed, why)];
            for mut row in read(benchmark, &flags, &ended).unwrap_or_else(failed) {
                row.key.setup = setup.clone();
                rows.push(row);
            }
        }
        Ok(rows)
    }

    fn size_flags(&self, benchmark: &Benchmark) -> Vec<OsString> {
        let (Messages::UpTo(largest), sizes) = (benchmark.messages, self.request.options.settings.sizes)
        else {
            return Vec::new();
        };
        let factor = if sizes.factor == 2 { String::new() } else { format!(":{}", sizes.factor) };
        let [min, max] = [sizes.min.unwrap_or(1), sizes.max.unwrap_or(largest)].map(|size| size.max(1));
        vec!["-m".into(), format!("{min}:{max}{factor}").into()]
    }
}

fn read(
    benchmark: &Benchmark,
    flags: &[OsString],
    Ended { status, lines }: &Ended,
) -> Result<Vec<Row>, String> {
    const LINES_SHOWN: usize = 3;

    // The reader takes a row's settings from the command above it.
    let flags = shell_words::join(flags.iter().map(|flag| flag.to_string_lossy()));
    let text = format!("$ osu_{} {flags}\n{}\n", benchmark.name, lines.join("\n"));
    let last_words = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
    match status {
        None => Err("hung: it printed nothing for too long (see --timeout)".into()),
        Some(status) if !status.success() => Err(format!("ended with {status}\n{last_words}")),
        Some(_) => {
            omb::parse(&text, &mut drop).map(|it| it.results).map_err(|why| format!("{why}\n{last_words}"))
        }
    }
}
