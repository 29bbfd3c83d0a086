//! The file of `-o`: claimed before the work, saved as results arrive, and written elsewhere if it has to be.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use mpimark_results::file::{check_writable, is_stream, replace};

use crate::cli::VerdictFormat;
use crate::error::{Error, Result, warn};
use crate::launch::HostLock;
use crate::output;

/// Saves the final verdicts in `format` and prints their text, or without a file prints them in `format`. Gives how
/// the saving and the printing went.
pub fn deliver(
    file: Option<OutputFile>,
    format: VerdictFormat,
    render: impl Fn(VerdictFormat) -> Result<String>,
) -> [Result<()>; 2] {
    let (saved, on_stdout) = match file {
        Some(mut file) => (render(format).and_then(|text| file.finish(&text)), VerdictFormat::Text),
        None => (Ok(()), format),
    };
    [saved, render(on_stdout).and_then(|text| output::print(&text))]
}

pub struct OutputFile {
    path: PathBuf,
    is_stream: bool,
    /// On the name, which may have no file yet. Only runs on this host see it.
    _name_lock: Option<HostLock>,
    /// On the file that was saved last. Runs on other hosts see it, if the file system shares locks.
    file_lock: Option<File>,
    is_outdated: bool,
    has_warned: bool,
    is_written: bool,
    next_save: Instant,
}

impl OutputFile {
    /// Fails now, and not after the work, if the file cannot or must not be replaced.
    pub fn claim(path: &Path, inputs: &[&Path]) -> Result<Self> {
        check_writable(path)?;
        let is_stream = is_stream(path);
        let refusal = |why: &str| Error::usage(format!("-o {} {why}; name another file", path.display()));
        let (mut name_lock, mut file_lock) = (None, None);
        if !is_stream {
            if inputs.iter().any(|input| is_same_file(path, input)) {
                return Err(refusal("is an input of this command"));
            }
            let in_use = || refusal("is being written by another run");
            name_lock = Some(HostLock::acquire(&lock_name(path)).ok_or_else(in_use)?);
            file_lock = match lock(path) {
                Err(TryLockError::WouldBlock) => return Err(in_use()),
                locked => locked.ok(),
            };
        }
        Ok(Self {
            path: path.into(),
            is_stream,
            _name_lock: name_lock,
            file_lock,
            is_outdated: false,
            has_warned: false,
            is_written: false,
            next_save: Instant::now(),
        })
    }

    /// Notes that there are new results. An earlier file stays until then.
    pub fn mark_outdated(&mut self) {
        self.is_outdated = true;
    }

    /// Whether to [`save`](Self::save) now. A stream is written only once, at the end.
    pub fn is_due(&self) -> bool {
        self.is_outdated && !self.is_stream && Instant::now() >= self.next_save
    }

    /// Saves the results so far, since an abort or SIGKILL gives no warning. However long they grow, this
    /// takes at most a twentieth of the time. A failure is only a warning, and leaves the file due again.
    pub fn save(&mut self, render: impl FnOnce() -> Result<String>) {
        let start = Instant::now();
        match render().and_then(|text| self.write(&text)) {
            Ok(()) => self.is_outdated = false,
            Err(error) => self.warn_once(&error),
        }
        self.next_save = start + 20 * start.elapsed();
    }

    /// Whether each write adds to the earlier ones, and does not replace them.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// Writes the final results. If that keeps failing, the error names the file that has them instead.
    pub fn finish(&mut self, text: &str) -> Result<()> {
        const PAUSES_MS: [u64; 4] = [100, 200, 500, 1000];

        let mut pauses = PAUSES_MS.into_iter().map(Duration::from_millis);
        while let Err(error) = self.write(text) {
            // A stream may have taken a part already.
            let Some(pause) = pauses.next().filter(|_| !self.is_stream) else {
                return Err(self.rescue(text, error));
            };
            self.warn_once(&error);
            std::thread::sleep(pause);
        }
        Ok(())
    }

    fn write(&mut self, text: &str) -> Result<()> {
        replace(&self.path, text.as_bytes())?;
        self.is_written = true;
        if !self.is_stream {
            self.file_lock = lock(&self.path).ok();
        }
        Ok(())
    }

    fn warn_once(&mut self, error: &Error) {
        if !std::mem::replace(&mut self.has_warned, true) {
            warn(format_args!("{error}; will try again"));
        }
    }

    fn rescue(&self, text: &str, error: Error) -> Error {
        let suffix = self.path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
        let write_in = |folder: PathBuf| {
            let mut file =
                tempfile::Builder::new().prefix("mpimark-").suffix(&suffix).tempfile_in(folder).ok()?;
            file.write_all(text.as_bytes()).and_then(|()| file.as_file().sync_all()).ok()?;
            file.into_temp_path().keep().ok()
        };
        let folders = std::env::current_dir().into_iter().chain([std::env::temp_dir()]);
        Error::machine(match folders.into_iter().find_map(write_in) {
            Some(rescued) => format!("{error}; the results are in {}", rescued.display()),
            None => {
                format!("{error}, nor a file in the working or the temporary folder. The results:\n{text}")
            }
        })
    }
}

impl Drop for OutputFile {
    fn drop(&mut self) {
        if !self.is_written && self.path.is_file() && !self.is_stream {
            warn(format_args!("{} was not written, and still holds what it did before", self.path.display()));
        }
    }
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    identity(one).is_some_and(|one| identity(other) == Some(one))
}

/// The same for all paths and links that lead to one file.
fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// The same for all paths and links that lead to one name, even if no file has that name yet.
fn lock_name(path: &Path) -> String {
    const MOST_LINKS: usize = 40;

    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let target = std::iter::successors(Some(Path::new(".").join(path)), follow).take(MOST_LINKS).last();
    let mut hasher = DefaultHasher::new();
    target.as_ref().map(|target| (target.parent().and_then(identity), target.file_name())).hash(&mut hasher);
    format!("output/{:x}", hasher.finish())
}

fn lock(path: &Path) -> Result<File, TryLockError> {
    // NFS grants an exclusive lock only on a file that is open for writing.
    let file = File::options().append(true).open(path).map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn refusal(path: &Path, inputs: &[&Path]) -> String {
        OutputFile::claim(path, inputs).err().map(|error| error.message).unwrap_or_default()
    }

    #[test]
    fn an_input_is_refused_by_any_path_or_link() {
        let folder = tempfile::tempdir().unwrap();
        let [input, soft, hard, roundabout] =
            ["in", "soft", "hard", "sub/../in"].map(|it| folder.path().join(it));
        fs::create_dir(folder.path().join("sub")).unwrap();
        fs::write(&input, "kept").unwrap();
        symlink("in", &soft).unwrap();
        fs::hard_link(&input, &hard).unwrap();
        for other in [&input, &soft, &hard, &roundabout] {
            assert!(
                refusal(other, &[&input]).contains("is an input")
                    && refusal(&input, &[other]).contains("input")
            );
        }
    }

    #[test]
    fn a_claim_holds_before_and_after_a_save_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let [path, link] = ["results", "link"].map(|name| folder.path().join(name));
        symlink("results", &link).unwrap();

        let mut file = OutputFile::claim(&link, &[]).unwrap();
        assert!(refusal(&path, &[]).contains("another run") && !path.exists());
        file.save(|| Ok("saved".into()));
        // As a run on another host finds it.
        file._name_lock = None;
        assert!(refusal(&path, &[]).contains("another run"));
        drop(file);

        assert_eq!(
            (refusal(&path, &[]), fs::read_to_string(&path).unwrap()),
            (String::new(), "saved".into())
        );
        assert_eq!((link.is_symlink(), fs::read_dir(&folder).unwrap().count()), (true, 2));
    }
}
