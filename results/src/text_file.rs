//! Reading a file that the user names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};

/// The text without a byte-order mark and with `\n` for every kind of line end. Errors name the file.
pub fn read(path: &Path, limit_bytes: u64, if_too_large: &str) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit_bytes + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::bad_input(format!("cannot read {}: {error}", path.display())))?;
    if bytes.len() as u64 > limit_bytes {
        let cause = format!("the file is past the limit of {} MiB; {if_too_large}", limit_bytes >> 20);
        return Err(Error::bad_input(cause).about(path.display()));
    }
    Ok(plain(&String::from_utf8_lossy(&bytes)))
}

pub fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
