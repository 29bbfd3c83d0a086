//! The files that launches start: this program's own, and those that the user names.

use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Error, Result};

pub struct Program {
    pub path: PathBuf,
    stamp: (u64, u64, i64),
}

fn stamp(path: &Path) -> io::Result<(u64, u64, i64)> {
    fs::metadata(path).map(|file| (file.ino(), file.size(), file.mtime()))
}

/// Whether a shell with this `PATH` would find something to run.
pub fn is_command(name: &Path, path: Option<impl AsRef<OsStr>>) -> bool {
    let can_run = |file: &Path| file.metadata().is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0);
    match name.components().count() {
        1 => path.iter().flat_map(std::env::split_paths).any(|folder| can_run(&folder.join(name))),
        _ => can_run(name),
    }
}

impl Program {
    pub fn own() -> io::Result<Self> {
        let path = std::env::current_exe()?;
        Ok(Self { stamp: stamp(&path)?, path })
    }

    /// Another build may belong to another MPI, and its results to another file.
    pub fn check_is_unchanged(&self) -> Result<()> {
        if stamp(&self.path).is_ok_and(|stamp| stamp == self.stamp) {
            return Ok(());
        }
        let path = self.path.display();
        Err(Error::machine(format!(
            "the rest was not run: {path} was rebuilt or removed meanwhile; start it again"
        )))
    }
}
