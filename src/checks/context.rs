//! What a check is given beside its job.

use std::path::PathBuf;

use crate::error::{Error, JobResult, Result};
use crate::job::Job;

/// Called now and then by a long check, to show that it is getting on.
pub type Heartbeat = fn() -> Result<()>;

pub struct Context {
    pub heartbeat: Heartbeat,
    /// A new folder, which the supervisor has made and will remove.
    pub scratch: PathBuf,
}

impl Context {
    /// A name for a file that all ranks can reach. Collective.
    pub fn scratch_file(&self, job: &Job, name: &str) -> JobResult<PathBuf> {
        let unreachable = || {
            let (host, folder) = (job.own_host(), self.scratch.display());
            Error::lacking(format!(
                "{host} cannot see {folder}; name a folder that all hosts share with --scratch"
            ))
        };
        job.world().agree(self.scratch.is_dir().then(|| self.scratch.join(name)).ok_or_else(unreachable))
    }
}
