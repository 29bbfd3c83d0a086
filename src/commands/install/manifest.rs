//! The record by which a later install knows its own files from everybody else's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::tree::Entry;
use crate::error::{Error, Result};
use mpimark_results::SCHEMA;

pub const MANIFEST: &str = "share/mpimark/manifest.json";

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    schema: u64,
    /// By path under the prefix.
    installed: BTreeMap<PathBuf, Mark>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mark {
    Link(PathBuf),
    /// The 64-bit FNV-1a hash of the contents, in hexadecimal.
    Fnv1a(String),
}

impl Mark {
    fn of_contents(contents: &[u8]) -> Self {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self::Fnv1a(format!("{:016x}", contents.iter().fold(0xcbf2_9ce4_8422_2325, step)))
    }

    fn on_disk(path: &Path) -> Option<Self> {
        let contents = || path.is_file().then(|| fs::read(path).ok()).flatten();
        fs::read_link(path).ok().map(Self::Link).or_else(|| Some(Self::of_contents(&contents()?)))
    }
}

impl Manifest {
    pub(super) fn of(entries: &[(PathBuf, Entry)]) -> Self {
        let mark = |entry: &Entry| match entry {
            Entry::File(contents) | Entry::Program(contents) => Mark::of_contents(contents),
            Entry::Link(target) => Mark::Link(target.clone()),
        };
        Self {
            schema: SCHEMA,
            installed: entries.iter().map(|(path, entry)| (path.clone(), mark(entry))).collect(),
        }
    }

    /// Empty where nothing was installed before.
    pub fn read(root: &Path) -> Result<Self> {
        let path = root.join(MANIFEST);
        if path.symlink_metadata().is_err() {
            return Ok(Self::of(&[]));
        }
        let stays_inside = |path: &Path| path.components().all(|part| matches!(part, Component::Normal(_)));
        let manifest: Option<Self> =
            fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        manifest.filter(|it| it.schema == SCHEMA && it.paths().all(stays_inside)).ok_or_else(|| {
            Error::usage("not a manifest that this mpimark can read; move it away or choose another prefix")
                .about(path.display())
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.installed.keys().map(PathBuf::as_path)
    }

    pub fn lists(&self, path: &Path) -> bool {
        self.installed.contains_key(path)
    }

    /// Whether the file under `root` is exactly the one that is listed.
    pub fn describes(&self, root: &Path, path: &Path) -> bool {
        self.installed.get(path).is_some_and(|mark| Mark::on_disk(&root.join(path)).as_ref() == Some(mark))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_that_stored_manifests_hold_stays_fnv_1a() {
        assert!(Mark::of_contents(b"foobar") == Mark::Fnv1a("85944171f73967e8".into()));
    }
}
