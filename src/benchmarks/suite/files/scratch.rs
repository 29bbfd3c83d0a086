//! The file that a benchmark works on. It loses its name as soon as all ranks have opened it, and before it holds
//! any data, so that no crash or interrupt can leave it behind.

use std::fs;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::layout::Layout;
use crate::benchmarks::trial::Context;
use crate::error::{Error, JobError, JobResult, Result, survive};
use crate::measure::Pulse;
use crate::mpi::{Comm, File};
use crate::random::fresh_key;

pub struct Scratch<'a> {
    pub file: File<'a>,
    /// The same file without MPI.
    pub plain: fs::File,
    pub layout: Layout,
    folder: Folder<'a>,
}

#[derive(Clone)]
struct Folder<'a> {
    path: PathBuf,
    host: &'a str,
}

impl Folder<'_> {
    fn error(&self, cause: impl std::fmt::Display) -> Error {
        let (host, path) = (self.host, self.path.display());
        Error::machine(format!(
            "{host} cannot keep the file in {path}: {cause}; name another folder with --scratch"
        ))
    }

    fn check(&self, needed: u64) -> Result<()> {
        tempfile::tempfile_in(&self.path).map_err(|error| self.error(error.kind()))?;
        let disk = rustix::fs::statvfs(&self.path).map_err(|error| self.error(error))?;
        match disk.f_bavail.saturating_mul(disk.f_frsize) {
            free if free < needed => {
                Err(self
                    .error(format_args!("it needs {needed} bytes of space, and {free} are free (see -m)")))
            }
            _ => Ok(()),
        }
    }

    /// A library may wait for ever to open a file that only some of its ranks can see. Collective.
    fn check_is_shared(&self, comm: &Comm, name: &str) -> JobResult<()> {
        let sign =
            || tempfile::Builder::new().prefix(name).suffix(".sign").rand_bytes(0).tempfile_in(&self.path);
        let _sign = comm.on_first(|| sign().map(Some).map_err(|error| self.error(error)))?;
        let is_seen = self.path.join(format!("{name}.sign")).exists();
        let apart = self.error("it does not share that folder with rank 0 (see --file-per-rank)");
        comm.agree(if is_seen { Ok(()) } else { Err(apart) })
    }

    /// Some libraries put files for locks beside a shared one, under its name with an ending.
    fn unlink(&self, file: &Path, is_shared: bool) -> io::Result<()> {
        fs::remove_file(file)?;
        let is_companion = |path: &PathBuf| {
            path.as_os_str().as_encoded_bytes().starts_with(file.as_os_str().as_encoded_bytes())
        };
        let neighbors =
            is_shared.then(|| fs::read_dir(&self.path)).transpose()?.into_iter().flatten().flatten();
        // The library may have removed one by itself meanwhile.
        neighbors.map(|entry| entry.path()).filter(is_companion).for_each(|path| _ = fs::remove_file(path));
        Ok(())
    }
}

/// Gives `work` a file with room for `bytes` from each rank. Collective.
pub fn with_file(
    context: &Context,
    bytes: usize,
    work: impl FnOnce(&Scratch) -> JobResult<()>,
) -> JobResult<()> {
    let (Context { job, comm, .. }, files) = (context, &context.settings.files);
    let path = std::path::absolute(files.folder.as_deref().unwrap_or(Path::new(".")));
    let folder = Folder {
        path: comm.agree(path.map_err(|error| Error::usage(error).about("--scratch")))?,
        host: job.own_host(),
    };
    let layout = Layout::new(files, comm.rank(), comm.size());
    // Files of their own may lie on each host's own disk. If the hosts share one, `reserve` finds it full.
    let writers = if files.one_per_rank { job.place_on_host()?.1 } else { comm.size() };
    comm.agree(folder.check(layout.share(bytes).saturating_mul(writers) as u64))?;

    let mut name = format!("mpimark-{:016x}", comm.broadcast(&fresh_key())?);
    match files.one_per_rank {
        true => name += &format!("-{}", comm.rank()),
        false => folder.check_is_shared(comm, &name)?,
    }
    let (path, sharers) =
        (folder.path.join(name), comm.split_in_order(if files.one_per_rank { comm.rank() } else { 0 }, 0)?);
    let file = File::create(&sharers, &path, &files.hints);
    let plain = fs::File::options().read(true).write(true).open(&path);
    if file.is_ok() {
        sharers.meet()?;
    }
    let unlinked = if layout.rank == 0 { folder.unlink(&path, !files.one_per_rank) } else { Ok(()) };
    let file = file.map_err(|error| folder.error(error))?;
    let plain = unlinked.and(plain).map_err(|error| folder.error(error))?;
    if let Some(block) = layout.block {
        file.see_blocks(layout.rank * block, block, layout.ranks * block)?;
    }

    let scratch = Scratch { file, plain, layout, folder };
    let reserved = comm.agree(scratch.reserve(layout.share(bytes)));
    let outcome = survive(reserved.and_then(|()| work(&scratch)))?;
    scratch.file.close()?;
    sharers.free()?;
    outcome.map_err(JobError::Shared)
}

impl Scratch<'_> {
    /// Writes this rank's share once, so that a quota or a full disk shows now, and to all ranks alike.
    fn reserve(&self, share: usize) -> Result<()> {
        const CHUNK: usize = 4 << 20;
        let (filler, first) = (vec![0xa5; CHUNK.min(share)], self.layout.rank * share);
        let mut pulse = Pulse::start();
        for start in (0..share).step_by(CHUNK) {
            let written =
                self.plain.write_all_at(&filler[..CHUNK.min(share - start)], (first + start) as u64);
            // One sync of it all could take as long as a hang.
            written.and_then(|()| self.plain.sync_data()).map_err(|error| self.error(error))?;
            pulse.beat()?;
        }
        Ok(())
    }

    /// Of a plain read or write.
    pub fn error(&self, error: io::Error) -> Error {
        self.folder.error(error)
    }
}
