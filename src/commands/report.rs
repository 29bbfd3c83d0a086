//! `mpimark report`: stored files as one HTML page.

use std::path::PathBuf;

use crate::cli::ReportRequest;
use crate::error::{Error, Result};
use crate::input;
use crate::output::{self, html};

pub fn report(ReportRequest { files, page }: ReportRequest) -> Result<()> {
    output::check_writable(&page)?;
    if let Ok(target) = page.canonicalize()
        && files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == target))
    {
        return Err(Error::usage(format!("{} is also an input; give -o another name", page.display())));
    }
    let read = |path: PathBuf| input::read(&path).map(|stored| (path, stored));
    let files = files.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    output::replace(&page, html::render(&files).as_bytes())
}
