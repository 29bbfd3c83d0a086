//! The process's environment, with a record of what was read from it.

use std::collections::BTreeSet;
use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::Error;

/// Remembers each variable that was read, so that Cargo can watch exactly those.
#[derive(Default)]
pub(super) struct Environment {
    pub(super) consulted: BTreeSet<&'static str>,
}

impl Environment {
    /// An empty variable counts as unset.
    pub(super) fn get(&mut self, name: &'static str) -> Option<String> {
        self.consulted.insert(name);
        env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
    }

    /// Finds a program as a shell would.
    pub(super) fn program(&mut self, name: &str) -> Option<PathBuf> {
        if name.contains('/') {
            return Some(absolute(name)).filter(|path| is_executable(path));
        }
        let folders = self.get("PATH")?;
        env::split_paths(&folders).map(|folder| absolute(folder.join(name))).find(|path| is_executable(path))
    }
}

/// Whether Cargo started this process as a build script.
pub(crate) fn in_build_script() -> bool {
    ["OUT_DIR", "TARGET", "HOST", "OPT_LEVEL"].iter().all(|name| env::var_os(name).is_some())
}

/// Resolves a path against the user's folder. Cargo starts each build script in another, but leaves `PWD`.
pub(super) fn absolute(path: impl AsRef<Path>) -> PathBuf {
    let shell_folder = env::var_os("PWD").filter(|_| in_build_script()).map(PathBuf::from);
    shell_folder.or_else(|| env::current_dir().ok()).unwrap_or_default().join(path)
}

pub(super) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The words of a variable such as `CFLAGS`.
pub(crate) fn words_of(variable: &str) -> Result<Vec<String>, Error> {
    let value = env::var_os(variable).unwrap_or_default();
    shell_words::split(&value.to_string_lossy()).map_err(|error| Error::new(format!("{variable}: {error}")))
}
