//! Finds the MPI. A setting that names one is final: a mistake in it never leads to another MPI.

mod environment;
mod flags;
mod sources;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use environment::in_build_script;
use environment::{Environment, is_executable};
use sources::Answer;

use crate::Error;

/// The pkg-config packages that are tried when nothing names an MPI.
const PACKAGES: [&str; 5] = ["mpi-c", "mpi", "ompi", "mpich", "impi"];

/// An MPI installation, as the flags that build a C program against it.
#[derive(Clone, Debug)]
pub struct Mpi {
    /// How it was found, for messages: `MPICC=/opt/mpi/bin/mpicc`.
    pub(crate) origin: String,
    pub(crate) variables: BTreeSet<&'static str>,
    answer: Answer,
    run_path: bool,
}

impl Mpi {
    /// Takes the first of: `MPICC`, `MPI_PKG_CONFIG`, Cray's `cc`, `CRAY_MPICH_DIR`, `mpicc` on `PATH`,
    /// and the usual pkg-config packages.
    ///
    /// # Errors
    /// If the first that is set or present does not answer, or none is.
    pub fn find() -> Result<Self, Error> {
        let mut environment = Environment::default();
        let (origin, answer) = search(&mut environment).ok_or_else(nothing_found)?;
        Self::new(origin, answer, environment)
    }

    /// The MPI of one compiler wrapper, given as `MPICC` would give it.
    ///
    /// # Errors
    /// If the wrapper does not print its flags.
    pub fn from_wrapper(command: &str) -> Result<Self, Error> {
        let mut environment = Environment::default();
        let answer = sources::wrapper(command, &mut environment);
        Self::new(format!("the wrapper `{command}`"), answer, environment)
    }

    fn new(
        origin: String,
        answer: Result<Answer, Error>,
        mut environment: Environment,
    ) -> Result<Self, Error> {
        let advice = "Correct it to name an MPI that works; no other is tried in its place.";
        let answer = answer.map_err(|cause| Error::new(format!("{origin}: {cause}\n{advice}")))?;
        let run_path = match environment.get("MPIMARK_RPATH").as_deref() {
            None | Some("1") => true,
            Some("0") => false,
            Some(other) => return Err(Error::new(format!("MPIMARK_RPATH={other}: expected 0 or 1"))),
        };
        environment.consulted.extend(["CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH"]);
        Ok(Self { origin, variables: environment.consulted, answer, run_path })
    }

    /// The `-I`, `-D` and like flags, each joined with its value: what a binding generator needs.
    pub fn preprocessor_flags(&self) -> &[String] {
        &self.answer.flags.preprocess
    }

    /// The folders that those flags name, in the order that they are searched.
    pub fn include_folders(&self) -> Vec<PathBuf> {
        self.answer.flags.include_folders()
    }

    /// All flags for compiling C.
    pub fn compile_flags(&self) -> Vec<String> {
        [self.preprocessor_flags(), &self.answer.flags.general].concat()
    }

    /// All flags for linking, to follow the objects. They set a run path unless `MPIMARK_RPATH=0`.
    pub fn link_flags(&self) -> Vec<String> {
        self.answer.flags.link(self.run_path)
    }

    /// C text that includes `mpi.h` and, where this MPI has one, `mpi-ext.h`.
    pub fn includes(&self) -> &'static str {
        let folders = self.include_folders();
        let has = |header| folders.iter().any(|folder| folder.join(header).is_file());
        // An mpi-ext.h on the compiler's own path may belong to another MPI.
        if has("mpi.h") && !has("mpi-ext.h") {
            return "#include <mpi.h>\n";
        }
        "#include <mpi.h>\n#if __has_include(<mpi-ext.h>)\n#include <mpi-ext.h>\n#endif\n"
    }

    /// The `mpiexec` of this installation, if it has one.
    pub fn launcher(&self) -> Option<PathBuf> {
        let links = self.wrapper_links();
        let includes = self.include_folders();
        // Where installations share a folder, a suffix tells them apart: mpicc.mpich, include/mpich.
        let suffixes = links.iter().filter_map(|link| link.extension()).chain(includes.iter().flatten());
        let mut names: Vec<_> = suffixes.map(|suffix| format!("mpiexec.{}", suffix.display())).collect();
        names.push("mpiexec".into());

        let beside_wrapper = links.iter().rev().filter_map(|link| link.parent()).map(PathBuf::from);
        let libraries = self.library_folders();
        let beside_library = libraries.into_iter().flat_map(prefixes).map(|prefix| prefix.join("bin"));
        let in_folder = |folder: PathBuf| names.iter().map(|it| folder.join(it)).find(|it| is_executable(it));
        beside_wrapper.chain(beside_library).find_map(in_folder)
    }

    pub(crate) fn library_folders(&self) -> Vec<&Path> {
        self.answer.flags.library_folders()
    }

    pub(crate) fn wrapped_compiler(&self) -> Option<&[String]> {
        self.answer.compiler.as_deref()
    }

    /// The files and folders whose change may mean another MPI.
    pub(crate) fn source_paths(&self) -> Vec<PathBuf> {
        let links = self.wrapper_links();
        // Cargo follows links, so it sees a switch in /etc/alternatives only as a change of that folder.
        let switches =
            links.iter().filter_map(|link| link.parent()).filter(|it| it.ends_with("alternatives"));
        switches
            .chain(self.answer.wrapper.as_deref())
            .map(PathBuf::from)
            .chain(self.include_folders())
            .collect()
    }

    /// The wrapper, then each path that its symbolic links lead through.
    fn wrapper_links(&self) -> Vec<PathBuf> {
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        std::iter::successors(self.answer.wrapper.clone(), follow).take(40).collect()
    }
}

/// The install prefixes that a path inside a `lib` or `lib64` folder may belong to, nearest first.
pub(crate) fn prefixes(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors()
        .filter(|folder| folder.ends_with("lib") || folder.ends_with("lib64"))
        .filter_map(Path::parent)
}

fn search(environment: &mut Environment) -> Option<(String, Result<Answer, Error>)> {
    if let Some(command) = environment.get("MPICC") {
        return Some((format!("MPICC={command}"), sources::wrapper(&command, environment)));
    }
    if let Some(name) = environment.get("MPI_PKG_CONFIG") {
        return Some((format!("MPI_PKG_CONFIG={name}"), sources::package(&name, environment)));
    }
    let cray_folder = environment.get("CRAY_MPICH_DIR");
    if let Some(answer) = environment.program("cc").and_then(|cc| sources::cray_driver(&cc, &[])) {
        environment.consulted.insert("LOADEDMODULES");
        return Some(("Cray's `cc` on PATH".into(), Ok(answer)));
    }
    if let Some(folder) = cray_folder {
        return Some((format!("CRAY_MPICH_DIR={folder}"), sources::cray_folder(&folder, environment)));
    }
    if let Some(path) = environment.program("mpicc") {
        let path = path.display().to_string();
        return Some((format!("`{path}` on PATH"), sources::wrapper(&path, environment)));
    }
    PACKAGES.iter().find_map(|name| {
        let answer = sources::package(name, environment).ok()?;
        Some((format!("the pkg-config package `{name}`"), Ok(answer)))
    })
}

fn nothing_found() -> Error {
    Error::new(format!(
        "no MPI was found. Tried:
  MPICC, MPI_PKG_CONFIG and CRAY_MPICH_DIR: not set
  Cray's `cc` and `mpicc`: not on PATH
  pkg-config: none of {}
Install one (`apt install libopenmpi-dev openmpi-bin`, `dnf install openmpi-devel`), load one
(`module avail`, then `module load NAME`), or set MPICC to its compiler wrapper.",
        PACKAGES.join(", ")
    ))
}
