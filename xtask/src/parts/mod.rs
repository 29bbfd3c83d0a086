//! The table of what can be measured, and what all parts need.

mod build;
mod compare;
mod experiments;
mod imb;
mod links;
mod peers;
mod scale;
mod validation;

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::Options;
use crate::machine::{self, Machine};
use crate::pairs::{self, HEADING};

pub struct Part {
    pub name: &'static str,
    pub about: &'static str,
    pub library: &'static str,
    /// How often each side runs by default.
    pub pairs: usize,
    pub heading: &'static str,
    /// Prints the rows under that heading.
    pub measure: fn(&Bench) -> Result<()>,
}

/// Its package ships OMB.
const MVAPICH: &str = "mvapich-4.1";

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    Part { name: "latency", library: MVAPICH, pairs: 61, heading: HEADING, measure: peers::latency,
           about: "8-byte latency beside a bare C loop" },
    Part { name: "agreement", library: MVAPICH, pairs: 61, heading: HEADING, measure: peers::agreement,
           about: "Reported means beside OMB's" },
    Part { name: "imb", library: "intel-2021.17", pairs: 61, heading: HEADING, measure: imb::agreement,
           about: "Reported means beside those of the Intel MPI Benchmarks" },
    Part { name: "imb-rules", library: "intel-2021.17", pairs: 21, heading: HEADING, measure: imb::rules,
           about: "Where they differ, each beside a C loop that follows its timing rule" },
    Part { name: "survey", library: MVAPICH, pairs: 3, heading: HEADING, measure: peers::survey,
           about: "The time for all two-rank benchmarks beside OMB's" },
    Part { name: "check", library: "mpich-5.0", pairs: 5, heading: HEADING, measure: peers::check,
           about: "The time for a whole check beside one launch" },
    Part { name: "validation", library: MVAPICH, pairs: 11, heading: validation::HEADING, measure: validation::cost,
           about: "The time for osu_latency -c beside OMB's, and beside its traffic alone" },
    Part { name: "validated-bw", library: MVAPICH, pairs: 21, heading: HEADING, measure: validation::bandwidth,
           about: "The bandwidth and the time of osu_bw -c at 4 MiB beside OMB's" },
    Part { name: "validated", library: MVAPICH, pairs: 3, heading: HEADING, measure: validation::every_program,
           about: "The same for every OMB program that takes -c, at 8 bytes and 1 MiB" },
    Part { name: "verdicts", library: MVAPICH, pairs: 20, heading: compare::VERDICTS, measure: compare::verdicts,
           about: "How often compare flags the same thing, and a slower send" },
    Part { name: "compare", library: MVAPICH, pairs: 7, heading: compare::GROWTH, measure: compare::growth,
           about: "The time of compare on ever more rows" },
    Part { name: "vary", library: MVAPICH, pairs: 20, heading: experiments::VERDICTS, measure: experiments::verdicts,
           about: "How often run --vary flags equal sides, and a slower send, beside bursts of load" },
    Part { name: "tune", library: "openmpi-5.0", pairs: 7, heading: HEADING, measure: experiments::gain,
           about: "What tune gains for a C program on 6 test hosts with Open MPI 5.0; needs root" },
    Part { name: "tune-openmpi-4", library: "openmpi-4.1", pairs: 7, heading: HEADING, measure: experiments::gain,
           about: "The same with Open MPI 4.1" },
    Part { name: "tune-mpich", library: "mpich-5.0", pairs: 7, heading: HEADING, measure: experiments::gain,
           about: "The same with MPICH 5.0" },
    Part { name: "tune-intel", library: "intel-2021.17", pairs: 7, heading: HEADING, measure: experiments::gain,
           about: "The same with Intel MPI 2021.17" },
    Part { name: "tune-time", library: "openmpi-5.0", pairs: 1, heading: HEADING, measure: experiments::cost,
           about: "The time of tune there, beside measuring every algorithm at every size" },
    Part { name: "scale", library: "openmpi-5.0", pairs: 1, heading: scale::HEADING, measure: scale::growth,
           about: "What a rank other than 0 receives and validates, from 4 to 64 ranks; needs valgrind" },
    Part { name: "links", library: "openmpi-5.0", pairs: 20, heading: links::TRIALS, measure: links::trials,
           about: "How often links names the right suspects on 8 test hosts, and how long it takes; needs root" },
    Part { name: "links-scale", library: "openmpi-5.0", pairs: 1, heading: links::GROWTH, measure: links::growth,
           about: "Analysing and drawing the links of up to 2,000 made-up hosts; needs GNU time" },
    Part { name: "build", library: MVAPICH, pairs: 1, heading: HEADING, measure: build::rebuild,
           about: "A rebuild for another MPI beside a clean release build" },
];

/// A number that looks random, and is the same for the same key.
fn lot(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

/// One part in progress.
pub struct Bench<'a> {
    pub machine: Machine,
    pub pairs: usize,
    pub options: &'a Options,
}

impl Bench<'_> {
    /// A copy of mpimark for the part's library, which no later build can replace.
    fn mpimark(&self) -> Result<PathBuf> {
        let target = PathBuf::from(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
        if self.options.program.is_none() {
            machine::prepare(&mut self.machine.cargo_build(&target))?;
        }
        let source = self.options.program.clone().unwrap_or(target.join("release/mpimark"));
        self.machine.check_build(&source)?;
        fs::copy(&source, self.machine.scratch("mpimark"))?;
        Ok(self.machine.scratch("mpimark"))
    }

    /// mpimark under the name `osu_BENCHMARK`.
    fn osu_link(&self, mpimark: &Path, benchmark: &str) -> Result<PathBuf> {
        let link = self.machine.scratch(&format!("osu_{benchmark}"));
        std::os::unix::fs::symlink(mpimark, &link)?;
        Ok(link)
    }

    /// OMB's programs, by their names without `osu_`.
    fn omb_programs(&self) -> Result<BTreeMap<String, PathBuf>> {
        let mut folders = vec![self.machine.prefix.join("libexec/osu-micro-benchmarks/mpi")];
        let mut programs = BTreeMap::new();
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(&folder).with_context(|| folder.display().to_string())? {
                let entry = entry?;
                match entry.file_name().to_string_lossy().strip_prefix("osu_") {
                    Some(name) => drop(programs.insert(name.to_owned(), entry.path())),
                    None => folders.push(entry.path()),
                }
            }
        }
        Ok(programs)
    }

    fn omb(&self, name: &str) -> Result<PathBuf> {
        self.omb_programs()?.remove(name).with_context(|| format!("OMB has no osu_{name}"))
    }

    /// Prints the ratio of the first side's figure to the second's.
    fn ratio(&self, title: &str, sides: [&dyn Fn() -> Result<f64>; 2]) -> Result<()> {
        let pairs =
            pairs::take_turns(self.pairs, sides).with_context(|| format!("no figure for: {title}"))?;
        println!("{}", pairs::row(title, &pairs));
        Ok(())
    }
}
