//! The folder that `accept` fills. Other files in it are left alone.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use mpimark_results::file::replace;
use mpimark_results::write::steps::{self, Ending};

use crate::commands::output_file::{OutputFile, is_same_file};
use crate::error::{Error, Result};

const SUMMARY: &str = "accept.xml";
pub const PAGE: &str = "report.html";
/// The names of the steps' files, with their extensions.
const FILES: [(&str, &[&str]); 6] = [
    ("features", &["json", "txt"]),
    ("hosts", &["json", "txt"]),
    ("check", &["json", "txt", "xml"]),
    ("links", &["json", "txt", "xml"]),
    ("results", &["json", "txt", "xml"]),
    ("compare", &["txt"]),
];

pub struct Folder {
    path: PathBuf,
    /// Its claim keeps a second run out.
    summary: OutputFile,
}

impl Folder {
    pub fn claim(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let cannot =
            |error| Error::machine(error).about(format_args!("cannot make the folder {}", path.display()));
        fs::create_dir_all(path).map_err(cannot)?;
        let is_own = |input: &&&Path| own_files(path).any(|own| is_same_file(&own, input));
        if let Some(input) = inputs.iter().find(is_own) {
            let (input, path) = (input.display(), path.display());
            return Err(Error::usage(format!(
                "{input} is an input, and -o {path} would replace it; name another folder"
            )));
        }
        Ok(Self { path: path.into(), summary: OutputFile::claim(&path.join(SUMMARY), inputs)? })
    }

    /// Removes an earlier run's files, which would pass for this one's.
    pub fn clear(&mut self) -> Result<()> {
        self.summarize(&[], false)?;
        own_files(&self.path).try_for_each(|file| match fs::remove_file(&file) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Error::machine(error).about(format_args!("cannot replace {}", file.display())))
            }
            _ => Ok(()),
        })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(replace(&self.file(name), text.as_bytes())?)
    }

    pub fn summarize(&mut self, steps: &[(&str, Ending)], is_complete: bool) -> Result<()> {
        self.summary.finish(&steps::junit(steps, is_complete))
    }
}

/// All but the summary.
fn own_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let names =
        FILES.iter().flat_map(|(name, extensions)| extensions.iter().map(move |it| format!("{name}.{it}")));
    names.chain([PAGE.into()]).map(|name| folder.join(name))
}
