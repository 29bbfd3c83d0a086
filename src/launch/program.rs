//! This program's own file, which every launch starts again.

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
