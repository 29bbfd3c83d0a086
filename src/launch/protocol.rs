//! What a supervisor and its ranks say to each other: an assignment on the ranks' command line, and records
//! on their stdout.
//!
//! Each rank sends `Alive`, and `Started` lists the ranks. After that, only what `links` and `hosts` report
//! grows with their number.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;
use mpimark_results::links::Placed;
use mpimark_results::{Row, Run};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::random::fresh_key;

/// The tasks of one launch, in the order in which its ranks perform them.
#[derive(Serialize, Deserialize)]
pub struct Assignment<T> {
    /// Tells the ranks of this launch from other processes on their host.
    pub launch: u64,
    /// With none, the ranks only start MPI and meet.
    pub tasks: Vec<T>,
}

impl<T> Assignment<T> {
    pub fn new(tasks: Vec<T>) -> Self {
        Self { launch: fresh_key(), tasks }
    }

    /// One word, which no shell between here and a rank will change. Linux takes none of more than 128 KiB.
    pub fn encode(&self) -> Result<String>
    where
        T: Serialize,
    {
        serde_json::to_vec(self).map(|json| BASE64.encode(compress_to_vec(&json, 2))).map_err(Error::bug)
    }

    pub fn decode(word: &str) -> Result<Self>
    where
        T: DeserializeOwned,
    {
        let json = BASE64.decode(word).ok().and_then(|deflated| decompress_to_vec(&deflated).ok());
        let assignment = json.and_then(|json| serde_json::from_slice(&json).ok());
        assignment.ok_or_else(|| Error::usage("cannot read --worker; is mpimark the same on every host?"))
    }
}

/// Rank 0 sends these, except where another sender is named.
#[derive(Clone, Serialize, Deserialize)]
pub enum Record {
    /// From each rank, before it starts MPI: the launcher has done its part.
    Alive {
        pid: u32,
        host: String,
    },
    /// MPI runs, and the first task begins.
    Started(Box<Run>),
    Row(Box<Row>),
    /// One round of `links`, or one retest.
    Links(Vec<Placed>),
    /// Whatever a task and its tracker have to say to each other.
    Note(serde_json::Value),
    /// A long task is getting on.
    Progress,
    /// All ranks have left the task, and the next one begins. With a remark, or an error that all survived.
    Done(Result<String>),
    /// From any rank.
    Warning(String),
    /// The request itself is wrong, so that no other launch would do better. From any rank.
    Refused(Error),
    /// From a rank that is about to abort the job.
    Fatal(Error),
    /// From the first and the last rank, after MPI has ended.
    Finished,
}

/// How long a failed rank leaves the report to lower ranks, whose abort then ends it. So when all ranks
/// fail at once, at most 16 say so.
pub fn report_delay(rank: usize) -> Duration {
    Duration::from_millis(1500) * rank.max(1).ilog(16)
}

/// The name of the host on which process ids have a meaning. MPI's own name for it may be any other.
pub(super) fn kernel_host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
