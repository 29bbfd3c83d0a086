//! `mpimark install PREFIX`.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, tell};

pub fn install(prefix: &Path) -> Result<()> {
    let prefix = std::path::absolute(prefix).map_err(|error| Error::usage(error).about("PREFIX"))?;
    let root = match std::env::var_os("DESTDIR").filter(|staging| !staging.is_empty()) {
        Some(staging) => PathBuf::from(staging).join(prefix.strip_prefix("/").unwrap_or(&prefix)),
        None => prefix,
    };
    let count = crate::install::install(&root)?;
    tell(format_args!("installed {count} files and links under {}", root.display()));
    Ok(())
}
