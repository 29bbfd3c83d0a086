//! Finds the MPI. A setting that names one is final: a mistake in it never leads to another MPI.

mod environment;
mod flags;
mod language;
mod search;
mod sources;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use environment::{Environment, is_executable};
pub(crate) use environment::{in_build_script, words_of};
use flags::Flags;
pub(crate) use language::{C, CXX, FORTRAN, Language};
use search::{Found, search};
use sources::Answer;

use crate::Error;

/// They change what a compiler finds.
const COMPILER_VARIABLES: [&str; 4] = ["CPATH", "CPPFLAGS", "C_INCLUDE_PATH", "LIBRARY_PATH"];

/// An MPI installation, as the flags that build a C program against it.
#[derive(Clone, Debug)]
pub struct Mpi {
    /// How it was found, for messages: `MPICC=/opt/mpi/bin/mpicc`.
    pub(crate) origin: String,
    pub(crate) variables: BTreeSet<&'static str>,
    /// `CC` is a wrapper of this MPI, and so no compiler of its own.
    pub(crate) is_named_by_compiler: bool,
    answer: Answer,
    /// The answer's, then those of `CPPFLAGS`.
    preprocessor_flags: Vec<String>,
    notes: Vec<String>,
    run_path: bool,
}

impl Mpi {
    /// The macro that [`includes`](Self::includes) defines along with `mpi-ext.h`.
    pub(crate) const EXTENSIONS_MARK: &str = "MPIMARK_MPI_EXT_H";

    /// Takes the first of: `MPICC`, `MPI_PKG_CONFIG`, a wrapper in `CC`, Cray's `cc`, `CRAY_MPICH_DIR`, `mpicc`
    /// on `PATH`, the usual pkg-config packages, `MPI_HOME` and `MPI_ROOT`.
    ///
    /// # Errors
    /// If the first that is set or present does not answer, none is, or `CC` is another MPI's wrapper.
    pub fn find() -> Result<Self, Error> {
        Self::new(search)
    }

    /// The MPI of one compiler wrapper, given as `MPICC` would give it.
    ///
    /// # Errors
    /// If the wrapper does not print its flags.
    pub fn from_wrapper(command: &str) -> Result<Self, Error> {
        Self::new(|environment, _| {
            Ok((format!("the wrapper `{command}`"), sources::wrapper(command, environment)))
        })
    }

    /// The MPI that another build system found, as its flags for compiling and for linking, one word each.
    ///
    /// # Errors
    /// If a setting is wrong.
    pub fn from_flags(flags: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Error> {
        let answer = Answer { flags: Flags::parse(flags.into_iter().map(Into::into)), ..Answer::default() };
        Self::new(|_, _| Ok(("the given flags".into(), Ok(answer))))
    }

    fn new(
        find: impl FnOnce(&mut Environment, Option<Found>) -> Result<Found, Error>,
    ) -> Result<Self, Error> {
        let mut environment = Environment::default();
        let in_cc = environment.get("CC").and_then(|command| {
            Some((format!("CC={command}"), sources::compiler(&command, &mut environment)?))
        });
        let (origin, answer) = find(&mut environment, in_cc.clone().map(|(cc, answer)| (cc, Ok(answer))))?;
        let advice = "Correct it to name an MPI that works; no other is tried in its place.";
        let mut answer = answer.map_err(|cause| Error::new(format!("{origin}: {cause}\n{advice}")))?;
        let header = answer.flags.header();
        if let Some((cc, other)) = &in_cc {
            if let Some((ours, theirs)) = header.clone().zip(other.flags.header()).filter(|(a, b)| a != b) {
                let (ours, theirs) = (ours.display(), theirs.display());
                return Err(Error::new(format!(
                    "{origin} and {cc} name two MPIs ({ours} and {theirs}); unset one, or make CC a plain compiler"
                )));
            }
            // What CC compiles gets its flags too.
            if answer.flags != other.flags {
                answer.flags.extend(other.flags.clone());
            }
            answer.wrapper = answer.wrapper.or(other.wrapper.clone());
            answer.compiler.clone_from(&other.compiler);
        }
        let cppflags = Flags::parse(words_of("CPPFLAGS")?);
        answer.flags.general.extend(cppflags.general);
        let run_path = match environment.get("MPIMARK_RPATH").as_deref() {
            None | Some("1") => true,
            Some("0") => false,
            Some(other) => return Err(Error::new(format!("MPIMARK_RPATH={other}: expected 0 or 1"))),
        };
        Ok(Self {
            preprocessor_flags: [answer.flags.preprocess.clone(), cppflags.preprocess].concat(),
            notes: header
                .map_or(Vec::new(), |header| search::passed_over(&origin, &header, &mut environment)),
            variables: environment.consulted.into_iter().chain(COMPILER_VARIABLES).collect(),
            is_named_by_compiler: in_cc.is_some(),
            origin,
            answer,
            run_path,
        })
    }

    /// What the user should know of how this MPI was chosen, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The `-I`, `-D` and like flags, each joined with its value: what a binding generator needs.
    pub fn preprocessor_flags(&self) -> &[String] {
        &self.preprocessor_flags
    }

    /// The folders that the installation's own flags name, in the order that they are searched.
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
        "#include <mpi.h>\n#if __has_include(<mpi-ext.h>)\n#include <mpi-ext.h>\n#define MPIMARK_MPI_EXT_H\n#endif\n"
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
        let include_roots =
            includes.iter().flat_map(|it| it.ancestors()).filter(|it| it.ends_with("include"));
        let beside_header = include_roots.filter(|_| links.is_empty()).map(|root| root.with_file_name("bin"));
        let in_folder = |folder: PathBuf| names.iter().map(|it| folder.join(it)).find(|it| is_executable(it));
        beside_wrapper.chain(beside_library).chain(beside_header).find_map(in_folder)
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
