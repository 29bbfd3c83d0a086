//! Replacing a file so that a reader, or a crash, finds either the old one or the new one.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::error::{Error, Result};

/// A device, a pipe or an open descriptor is appended to, never replaced.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name));
    is_descriptor || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Where a path's links lead, whether or not a file is there yet.
fn followed(path: &Path) -> io::Result<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MOST_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links lead in a circle"))
}

/// The file that `path` leads to, and a new one beside it.
fn successor(path: &Path) -> io::Result<(PathBuf, NamedTempFile)> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let path = followed(path)?;
    let old = path.metadata().ok().map(|old| old.permissions());
    let new = Builder::new()
        .prefix(".mpimark")
        .permissions(old.clone().unwrap_or(Permissions::from_mode(0o666)))
        .tempfile_in(path.parent().unwrap_or(&path))?;
    // The umask has taken bits away. Where the file system refuses them, the results still matter more.
    old.into_iter().for_each(|old| _ = new.as_file().set_permissions(old));
    Ok((path, new))
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".into(),
        io::ErrorKind::Other => error.to_string(),
        kind => kind.to_string(),
    };
    Error::unwritable(format!("cannot write {}: {cause}", path.display()))
}

pub fn check_writable(path: &Path) -> Result<()> {
    if is_stream(path) { Ok(()) } else { successor(path).map(drop).map_err(|error| unwritable(path, error)) }
}

pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        if is_stream(path) {
            return fs::File::options().append(true).open(path)?.write_all(contents);
        }
        let (path, mut new) = successor(path)?;
        new.write_all(contents)?;
        new.persist(path)?;
        Ok(())
    };
    write().map_err(|error| unwritable(path, error))
}
