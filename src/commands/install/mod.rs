//! `mpimark install PREFIX`: lays out a tree that can be moved, and touches nobody else's file.

mod manifest;
mod tree;

use std::fs;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use manifest::{MANIFEST, Manifest};
use tree::Entry;

use crate::error::{Error, Result, log};
use mpimark_results::{file, write};

pub fn install(prefix: &Path) -> Result<()> {
    let prefix = std::path::absolute(prefix).map_err(|error| Error::usage(error).about("PREFIX"))?;
    let root = match std::env::var_os("DESTDIR").filter(|staging| !staging.is_empty()) {
        Some(staging) => PathBuf::from(staging).join(prefix.strip_prefix("/").unwrap_or(&prefix)),
        None => prefix,
    };
    let count = install_under(&root)?;
    log(format_args!("installed {count} files and links under {}", root.display()));
    Ok(())
}

/// Installs under `root`, and gives the number of entries. Nothing is written unless all of it may be.
fn install_under(root: &Path) -> Result<usize> {
    let entries = tree::entries()?;
    let (earlier, planned) = (Manifest::read(root)?, Manifest::of(&entries));
    let is_ours = |path: &Path| earlier.describes(root, path) || planned.describes(root, path);
    let is_taken = |path: &Path| root.join(path).symlink_metadata().is_ok() && !is_ours(path);
    let taken: Vec<&PathBuf> = entries.iter().map(|(path, _)| path).filter(|path| is_taken(path)).collect();
    if let [first, others @ ..] = &taken[..] {
        let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        return Err(Error::usage(format!(
            "{}{others}: already there, and not as mpimark installed it. Nothing was written; \
             move it away or choose another prefix",
            root.join(first).display()
        )));
    }

    // Such as the link of a benchmark that the new library lacks.
    for path in earlier.paths().filter(|path| !planned.lists(path) && earlier.describes(root, path)) {
        fs::remove_file(root.join(path))
            .map_err(|error| Error::usage(error).about(root.join(path).display()))?;
    }
    for (path, entry) in &entries {
        place(&root.join(path), entry)?;
    }
    place(&root.join(MANIFEST), &Entry::File(write::json(&planned)?.into_bytes()))?;
    Ok(entries.len() + 1)
}

fn place(path: &Path, entry: &Entry) -> Result<()> {
    let failed = |error: io::Error| Error::machine(format!("cannot write {}: {error}", path.display()));
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
    match entry {
        Entry::File(contents) => Ok(file::replace(path, contents)?),
        Entry::Program(contents) => {
            file::replace(path, contents)?;
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).map_err(failed)
        }
        Entry::Link(target) => {
            path.symlink_metadata().map_or(Ok(()), |_| fs::remove_file(path)).map_err(failed)?;
            symlink(target, path).map_err(failed)
        }
    }
}
