//! What validation found: agreed between the ranks, put into words, and logged.

use std::fmt::Write as _;
use std::fs::{self, OpenOptions};
use std::io::{self, Write as _};
use std::path::Path;

use super::cases::Case;
use crate::error::{Error, Result};
use crate::mpi::Comm;
use crate::validate::{Findings, Mismatch};

/// The outcome of one pair of type and operation.
pub struct CaseValidation {
    pub case: Case,
    /// None for a pass. Rank 0 has the first of each rank that had one, and the others have the earliest.
    pub mismatches: Vec<Mismatch>,
    /// The last size that was run.
    pub size: usize,
}

impl CaseValidation {
    /// Collective.
    pub fn agree(comm: &Comm, case: Case, size: usize, findings: &Findings) -> Result<Self> {
        let own = findings.mismatches.first().cloned();
        let anywhere = comm.max(f64::from(own.is_some()))? > 0.0;
        let mut mismatches: Vec<Mismatch> = Vec::new();
        if anywhere {
            mismatches.extend(comm.gather(&own)?.into_iter().flatten());
            let earliest = comm.broadcast(&mismatches.iter().min_by_key(|it| it.iteration).cloned())?;
            mismatches.extend(earliest.filter(|_| comm.rank() > 0));
        }
        // Even if the library garbles the agreement, a rank keeps what it saw itself.
        mismatches.extend(own.filter(|_| mismatches.is_empty()));
        Ok(Self { case, size, mismatches })
    }

    pub fn passed(&self) -> bool {
        self.mismatches.is_empty()
    }

    /// The earliest mismatch, in words.
    pub fn failure(&self) -> Option<String> {
        let Mismatch { rank, iteration, place, offset, expected, actual } =
            self.mismatches.iter().min_by_key(|mismatch| mismatch.iteration)?;
        let op = self.case.op.map(|op| format!(", op {}", op.name())).unwrap_or_default();
        Some(format!(
            "wrong data at size {}, iteration {iteration}, rank {rank}, offset {offset} of the {place}, \
             type {}{op}: expected {expected}, actual {actual}",
            self.size, self.case.element.name
        ))
    }

    /// Adds this rank's mismatches to its log in `folder`, if it has any.
    pub fn log(&self, findings: &Findings, folder: &Path) -> Result<()> {
        let Case { element, op } = self.case;
        let mut text = String::new();
        for round in findings.mismatches.chunk_by(|a, b| (a.iteration, &a.place) == (b.iteration, &b.place)) {
            let _ = writeln!(
                text,
                "Size: {}, Iteration:{}, Datatype: {}",
                self.size, round[0].iteration, element.name
            );
            if let Some(op) = op.filter(|&op| op != crate::mpi::Op::Sum) {
                let _ = writeln!(text, "Operation: {}", op.name());
            }
            let _ = writeln!(text, "Position{:>20}{:>18}", "Expected", "Actual");
            for Mismatch { offset, expected, actual, .. } in round {
                let _ = writeln!(text, "{:<10} {expected:>17} {actual:>17}", offset / element.size);
            }
        }
        let path = folder.join(format!("log-{}.log", findings.rank));
        let append = || -> io::Result<()> {
            fs::create_dir_all(folder)?;
            OpenOptions::new().create(true).append(true).open(&path)?.write_all(text.as_bytes())
        };
        if text.is_empty() {
            Ok(())
        } else {
            append().map_err(|error| Error::usage(error).about(path.display()))
        }
    }
}
