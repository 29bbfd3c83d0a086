//! How much memory a rank may touch. More would end in the kernel's killer, not in an error.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::error::{Error, Result};

/// The host's memory, or the limit of a control group if that is less. Slurm puts a job in one.
pub struct Allowance {
    bytes: usize,
    /// The same for all ranks of a host that draw on it. `None` is the host's own memory.
    pub group: Option<u64>,
}

impl Allowance {
    pub fn of_this_process() -> Self {
        Self::read(Path::new("/"))
    }

    fn read(root: &Path) -> Self {
        let text = |path: &Path| fs::read_to_string(root.join(path)).unwrap_or_default();
        let meminfo = text("proc/meminfo".as_ref());
        let kilobytes = meminfo.split_whitespace().skip_while(|&word| word != "MemTotal:").nth(1);
        let bytes = kilobytes.and_then(|it| it.parse::<usize>().ok()).map_or(usize::MAX, |it| it << 10);
        let mut least = Self { bytes, group: None };
        for line in text("proc/self/cgroup".as_ref()).lines() {
            let (mount, name, own) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
                [_, "", own] => ("sys/fs/cgroup", "memory.max", own),
                [_, "memory", own] => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", own),
                _ => continue,
            };
            for group in Path::new(own.trim_start_matches('/')).ancestors() {
                let file = root.join(mount).join(group).join(name);
                // Of equal limits, the outermost holds the most ranks.
                if let Some(bytes) = text(&file).trim().parse().ok().filter(|&bytes| bytes <= least.bytes) {
                    least = Self { bytes, group: file.metadata().ok().map(|it| it.ino()) };
                }
            }
        }
        least
    }

    pub fn check(&self, needed: usize) -> Result<()> {
        if needed <= self.bytes {
            return Ok(());
        }
        let (verb, advice) = match self.group {
            Some(_) => ("gives this job", ", or ask for more memory"),
            None => ("has", ""),
        };
        Err(Error::machine(format!(
            "the buffers need {} MiB on a host that {verb} {} MiB; lower -m or -W{advice}",
            needed >> 20,
            self.bytes >> 20
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a host of 8 MiB says to 9 MiB of buffers, with these control groups and their files.
    fn refusal(groups: &str, limits: &[(&str, &str)]) -> String {
        let root = tempfile::tempdir().unwrap();
        let proc = [("proc/meminfo", "MemTotal:  8192 kB\n"), ("proc/self/cgroup", groups)];
        for (path, text) in proc.iter().chain(limits) {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let allowance = Allowance::read(root.path());
        assert!(allowance.check(1 << 20).is_ok());
        allowance.check(9 << 20).unwrap_err().message
    }

    #[test]
    fn the_least_limit_above_a_process_counts() {
        let limits = [
            ("sys/fs/cgroup/job/memory.max", "2097152\n"),
            ("sys/fs/cgroup/job/step/memory.max", "4194304\n"),
            ("sys/fs/cgroup/job/step/task/memory.max", "max\n"),
            ("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "3145728\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"),
        ];
        assert!(refusal("0::/job/step/task\n", &limits).contains("gives this job 2 MiB"));
        assert!(refusal("4:memory:/job\n1:cpu:/\n0::/\n", &limits).contains("gives this job 3 MiB"));
        assert!(refusal("4:memory:/other\n0::/\n", &limits).contains("has 8 MiB"));
    }
}
