//! The languages of MPI, and an installation's wrapper for each.

use std::path::PathBuf;

use super::environment::{Environment, is_executable};
use super::{Mpi, sources};
use crate::Error;

pub(crate) struct Language {
    pub(crate) name: &'static str,
    pub(crate) source: &'static str,
    pub(crate) usual_compiler: &'static str,
    pub(crate) compiler_variable: &'static str,
    pub(crate) flags_variable: &'static str,
    wrapper_variable: &'static str,
    /// The name of a C wrapper, and that of its sibling for this language.
    siblings: &'static [(&'static str, &'static str)],
}

pub(crate) const C: Language = Language {
    name: "C",
    source: "probe.c",
    usual_compiler: "cc",
    compiler_variable: "CC",
    flags_variable: "CFLAGS",
    wrapper_variable: "MPICC",
    siblings: &[],
};

pub(crate) const CXX: Language = Language {
    name: "C++",
    source: "probe.cpp",
    usual_compiler: "c++",
    compiler_variable: "CXX",
    flags_variable: "CXXFLAGS",
    wrapper_variable: "MPICXX",
    siblings: &[
        ("mpicc", "mpicxx"),
        ("mpigcc", "mpigxx"),
        ("mpiicc", "mpiicpc"),
        ("mpiicx", "mpiicpx"),
        ("cc", "CC"),
    ],
};

pub(crate) const FORTRAN: Language = Language {
    name: "Fortran",
    source: "probe.f90",
    usual_compiler: "gfortran",
    compiler_variable: "FC",
    flags_variable: "FCFLAGS",
    wrapper_variable: "MPIFC",
    siblings: &[
        ("mpicc", "mpifort"),
        ("mpicc", "mpif90"),
        ("mpigcc", "mpif90"),
        ("mpiicc", "mpiifort"),
        ("mpiicx", "mpiifx"),
        ("cc", "ftn"),
    ],
};

impl Mpi {
    /// The same installation, as the flags that build a program in another language.
    pub(crate) fn in_language(&self, language: &Language) -> Result<Self, Error> {
        let Language { name, wrapper_variable, compiler_variable, .. } = language;
        let mut environment = Environment::default();
        let sibling = || Some(self.sibling_wrapper(language)?.display().to_string());
        let in_compiler =
            environment.get(compiler_variable).filter(|it| sources::compiler(it, &mut environment).is_some());
        let is_named_by_compiler = in_compiler.is_some();
        let answer = match environment.get(wrapper_variable).or(in_compiler).or_else(sibling) {
            Some(command) => {
                let answer = sources::wrapper(&command, &mut environment);
                answer.map_err(|error| error.about(format!("the {name} wrapper `{command}`")))?
            }
            // C++ calls the C library.
            None if *name == CXX.name => sources::Answer { compiler: None, ..self.answer.clone() },
            None => {
                return Err(Error::new(format!(
                    "this MPI has no {name} wrapper; set {wrapper_variable} to one"
                )));
            }
        };
        let preprocessor_flags = answer.flags.preprocess.clone();
        Ok(Self { answer, preprocessor_flags, is_named_by_compiler, ..self.clone() })
    }

    fn sibling_wrapper(&self, language: &Language) -> Option<PathBuf> {
        let mut wrappers = self.wrapper_links();
        if wrappers.is_empty() {
            let launcher = self.launcher()?;
            wrappers.push(
                launcher.with_file_name("mpicc").with_extension(launcher.extension().unwrap_or_default()),
            );
        }
        // A suffix tells installations apart, so the sibling keeps it: mpicc.mpich, mpicc_abi.
        let siblings = |wrapper: &PathBuf| {
            let name = wrapper.file_name()?.to_str()?;
            let rename =
                |(c, other)| Some(wrapper.with_file_name(format!("{other}{}", name.strip_prefix(c)?)));
            Some(Vec::from_iter(language.siblings.iter().copied().filter_map(rename)))
                .filter(|it| !it.is_empty())
        };
        // The end of a chain of links is surest to belong to this MPI.
        wrappers.iter().rev().find_map(siblings)?.into_iter().find(|it| is_executable(it))
    }
}
