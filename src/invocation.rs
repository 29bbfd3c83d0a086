//! The name that the program was started by, which decides whether it stands in for one of OMB's programs.

use std::ffi::OsStr;
use std::path::Path;

/// The benchmark that an `osu_*` name stands for, if the program was started by one.
pub fn omb_benchmark() -> Option<String> {
    benchmark_in(&std::env::args_os().next()?).map(str::to_owned)
}

/// Distributions add the MPI to a program's name, as in `osu_latency.openmpi` or `osu_latency_mpich`.
fn benchmark_in(program: &OsStr) -> Option<&str> {
    let name = Path::new(program).file_name()?.to_str()?.strip_prefix("osu_")?;
    let suffix =
        [".", "-", "_openmpi", "_mpich", "_mvapich"].iter().filter_map(|start| name.find(start)).min();
    Some(&name[..suffix.unwrap_or(name.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_is_no_part_of_the_name() {
        for program in [
            "osu_bw",
            "/opt/omb-7.5/osu_bw.openmpi",
            "osu_bw-mpich",
            "osu_bw_openmpi",
            "./osu_bw.mpich-4.0.x",
        ] {
            assert_eq!(benchmark_in(program.as_ref()), Some("bw"));
        }
        assert_eq!(benchmark_in("/osu_tree/mpimark".as_ref()), None);
    }
}
