//! The program has two faces, and the name that it was started by picks one.

use std::path::Path;

/// The benchmark that an `osu_*` name stands for, if the program was started by one.
pub fn omb_benchmark() -> Option<String> {
    let program = std::env::args_os().next()?;
    Path::new(&program).file_name()?.to_str()?.strip_prefix("osu_").map(str::to_owned)
}
