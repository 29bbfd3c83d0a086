//! The user's own C. Each snippet is a program apart, so none can change another verdict.

use super::compiler::{Compiler, Outcome, excerpt};
use crate::{Build, Error, Mpi};

const MAIN: &str = include_str!("../../c/main.c");

const FLAGS: [&str; 8] = [
    // Code that is optimised away would not have to link.
    "-O0",
    "-Wl,--no-gc-sections",
    // A wrong signature is what a snippet is there to catch, and older compilers only warn of one.
    "-Werror=implicit-function-declaration",
    "-Werror=implicit-int",
    "-Werror=incompatible-pointer-types",
    "-Werror=int-conversion",
    "-Werror=pointer-sign",
    // Clang counts a dropped `const` as an incompatible pointer, and only warns that it lacks this flag.
    "-Werror=discarded-qualifiers",
];

pub(super) fn build(compiler: &Compiler, mpi: &Mpi, name: &str, code: &str) -> Result<Build, Error> {
    // A snippet that includes mpi.h itself may first define a macro that changes it.
    let includes_mpi = |line: &str| {
        let line = line.replace([' ', '\t'], "");
        line.starts_with("#include<mpi.h>") || line.starts_with("#include\"mpi.h\"")
    };
    let includes = if code.lines().any(includes_mpi) { "" } else { mpi.includes() };
    let program = format!("{includes}#line 1 \"{name}\"\n{code}\n");
    let outcome = match compiler.strict(&FLAGS).build_with(&program, MAIN)? {
        Outcome::Linked { .. } => Ok(()),
        Outcome::NotLinked { messages, .. } => Err(excerpt(&messages, "undefined")),
        Outcome::NotCompiled(messages) => {
            let is_ours = |line: &&str| line.starts_with(&format!("{name}:")) && line.contains(" error");
            Err(messages.lines().find(is_ours).map_or_else(|| excerpt(&messages, "error"), String::from))
        }
    };
    Ok(outcome.into())
}
