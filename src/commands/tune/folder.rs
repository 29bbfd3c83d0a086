//! The folder that `tune` fills. Other files in it are left alone.

use std::path::{Path, PathBuf};

use mpimark_results::file::replace;
use mpimark_results::write::plain;

use super::vendors::Settings;
use crate::commands::output_file::OutputFile;
use crate::error::{Error, Result};
use crate::launch::Environment;

pub const SCRIPT: &str = "env.sh";
pub const RESULTS: &str = "results.json";
/// How the script begins, by which a later run knows the folder for its own.
pub const TITLE: &str = "Settings for";
const RULES: &str = "rules";

pub struct Folder {
    path: PathBuf,
    /// Its claim keeps a second run out.
    script: OutputFile,
}

impl Folder {
    pub fn claim(path: &Path) -> Result<Self> {
        let cannot =
            |error| Error::machine(error).about(format_args!("cannot make the folder {}", path.display()));
        let path = std::fs::create_dir_all(path).and_then(|()| std::path::absolute(path)).map_err(cannot)?;
        let script = std::fs::read(path.join(SCRIPT)).unwrap_or_default();
        let is_ours = script.starts_with(format!("# {TITLE}").as_bytes());
        if let Some(file) =
            [SCRIPT, RESULTS, RULES].map(|name| path.join(name)).iter().find(|file| !is_ours && file.exists())
        {
            return Err(Error::usage(format!(
                "{} is not from `mpimark tune`; give -o another folder",
                file.display()
            )));
        }
        Ok(Self { script: OutputFile::claim(&path.join(SCRIPT), &[])?, path })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Where the library's file of rules lies.
    pub fn rules(&self) -> String {
        self.file(RULES).display().to_string()
    }

    /// Gives the variables that apply the settings.
    pub fn write(
        &mut self,
        Settings { environment, file }: Settings,
        comments: &[String],
    ) -> Result<Environment> {
        file.iter().try_for_each(|text| replace(&self.file(RULES), text.as_bytes()))?;
        let comments = comments.iter().map(|line| format!("# {}\n", plain(line)));
        let exports = environment.iter().map(|(name, value)| match value {
            Some(value) => format!("export {name}={}\n", shell_words::quote(value)),
            None => format!("unset {name}\n"),
        });
        self.script.finish(&String::from_iter(comments.chain(exports))).map(|()| environment)
    }
}
