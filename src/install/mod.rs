//! Laying out an installed tree, which can be moved and in which nobody else's file is touched.

mod manifest;
mod tree;

use std::fs;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use manifest::{MANIFEST, Manifest};

use crate::error::{Error, Result};
use crate::output;

enum Entry {
    File(Vec<u8>),
    Program(Vec<u8>),
    /// To a relative path.
    Link(PathBuf),
}

/// Installs under `root`, and gives the number of entries. Nothing is written unless all of it may be.
pub fn install(root: &Path) -> Result<usize> {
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
    place(&root.join(MANIFEST), &Entry::File(output::json(&planned)?.into_bytes()))?;
    Ok(entries.len() + 1)
}

fn place(path: &Path, entry: &Entry) -> Result<()> {
    let failed = |error: io::Error| Error::usage(format!("cannot write {}: {error}", path.display()));
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
    match entry {
        Entry::File(contents) => output::replace(path, contents),
        Entry::Program(contents) => {
            output::replace(path, contents)?;
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).map_err(failed)
        }
        Entry::Link(target) => {
            path.symlink_metadata().map_or(Ok(()), |_| fs::remove_file(path)).map_err(failed)?;
            symlink(target, path).map_err(failed)
        }
    }
}
