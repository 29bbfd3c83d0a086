//! The ways to ask an installation for its flags.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::environment::{Environment, absolute};
use super::flags::Flags;
use crate::Error;

/// What Intel's wrappers print for their prefix while `I_MPI_ROOT` is unset.
const INTEL_PLACEHOLDER: &str = "I_MPI_SUBSTITUTE_INSTALLDIR";

/// Variables that change a wrapper's answer.
const WRAPPER_VARIABLES: [&str; 8] = [
    "I_MPI_ROOT",
    "OPAL_PREFIX",
    "OMPI_CPPFLAGS",
    "OMPI_CFLAGS",
    "OMPI_LDFLAGS",
    "OMPI_LIBS",
    "MPICC_PROFILE",
    "LOADEDMODULES",
];

#[derive(Clone, Debug, Default)]
pub(super) struct Answer {
    pub(super) flags: Flags,
    pub(super) wrapper: Option<PathBuf>,
    /// The command that the wrapper would run, if it is installed.
    pub(super) compiler: Option<Vec<String>>,
}

/// Asks a wrapper, given as a path or as a command with arguments.
pub(super) fn wrapper(command: &str, environment: &mut Environment) -> Result<Answer, Error> {
    let found = locate(command, environment);
    let (program, arguments) = found.ok_or(Error::new("no such program, or it is not executable"))?;
    environment.consulted.extend(WRAPPER_VARIABLES);
    shown(program.clone(), &arguments).or_else(|refusal| cray_driver(&program, &arguments).ok_or(refusal))
}

/// The MPI of a compiler that is really a wrapper, as in `CC=mpicc`.
pub(super) fn compiler(command: &str, environment: &mut Environment) -> Option<Answer> {
    // A plain compiler must not make the build depend on PATH.
    let mut tentative = Environment::default();
    let (program, arguments) = locate(command, &mut tentative)?;
    let answer = shown(program, &arguments).ok().filter(|answer| answer.flags.links_mpi())?;
    environment.consulted.extend(tentative.consulted.into_iter().chain(WRAPPER_VARIABLES));
    Some(answer)
}

fn locate(command: &str, environment: &mut Environment) -> Option<(PathBuf, Vec<String>)> {
    let words = match absolute(command).is_file() {
        true => vec![command.to_owned()],
        false => shell_words::split(command).ok()?,
    };
    let (name, arguments) = words.split_first()?;
    Some((environment.program(name)?, arguments.to_vec()))
}

fn shown(program: PathBuf, arguments: &[String]) -> Result<Answer, Error> {
    let mut words = ask(&program, arguments, "-show")?;
    let real = program.canonicalize().unwrap_or_else(|_| program.clone());
    if let Some(prefix) = real.ancestors().nth(2) {
        words.iter_mut().for_each(|word| *word = word.replace(INTEL_PLACEHOLDER, &prefix.to_string_lossy()));
    }
    let is_argument = |word: &String| word.starts_with('-') || word.ends_with(".a") || word.contains(".so");
    let flags = words.split_off(words.iter().position(is_argument).unwrap_or(words.len()));
    // Builds never use this compiler, so looking for it must not make them depend on PATH.
    let is_installed = words.first().is_some_and(|name| Environment::default().program(name).is_some());
    Ok(Answer { flags: Flags::parse(flags), wrapper: Some(program), compiler: is_installed.then_some(words) })
}

/// Cray's `cc`, if it is that and has an MPI module loaded.
pub(super) fn cray_driver(program: &Path, arguments: &[String]) -> Option<Answer> {
    let libraries = ask(program, arguments, "--cray-print-opts=libs").ok()?;
    let includes = ask(program, arguments, "--cray-print-opts=cflags").unwrap_or_default();
    let flags = Flags::parse(includes.into_iter().chain(libraries));
    let compiler = Some(vec![program.display().to_string()]);
    flags.links_mpi().then(|| Answer { flags, wrapper: Some(program.into()), compiler })
}

/// The folder that an MPI is installed in: its pkg-config file, its wrapper, or its plain layout.
pub(super) fn installation(folder: &str, environment: &mut Environment) -> Result<Answer, Error> {
    let folder = absolute(folder);
    let inside = |path: &str| folder.join(path).display().to_string();
    let has = |path: &str| folder.join(path).is_file();
    if has("lib/pkgconfig/mpich.pc") {
        return package(&inside("lib/pkgconfig/mpich.pc"), environment);
    }
    if has("bin/mpicc") {
        return wrapper(&inside("bin/mpicc"), environment);
    }
    let is_there = |name: &&str| has(&format!("lib/lib{name}.so")) || has(&format!("lib/lib{name}.a"));
    let library = ["mpich", "mpi"].into_iter().find(is_there);
    let library = library
        .ok_or(Error::new("it has no lib/pkgconfig/mpich.pc, bin/mpicc, lib/libmpich.so or lib/libmpi.so"))?;
    let words = ["-I", &inside("include"), "-L", &inside("lib"), "-l", library];
    Ok(Answer { flags: Flags::parse(words.map(String::from)), ..Answer::default() })
}

/// Asks pkg-config about a package, given by name or as the path of its file.
pub(super) fn package(name: &str, environment: &mut Environment) -> Result<Answer, Error> {
    environment.consulted.extend([
        "PKG_CONFIG",
        "PKG_CONFIG_PATH",
        "PKG_CONFIG_LIBDIR",
        "PKG_CONFIG_SYSROOT_DIR",
    ]);
    let name = if name.ends_with(".pc") { absolute(name).display().to_string() } else { name.to_owned() };
    if name.ends_with(".pc") && name.contains(char::is_whitespace) {
        return Err(Error::new(
            "pkg-config splits a path at spaces; put the file's folder on PKG_CONFIG_PATH, \
             and set MPI_PKG_CONFIG to the package's name",
        ));
    }
    let mut config = pkg_config::Config::new();
    let library = config.cargo_metadata(false).env_metadata(false).probe(&name).map_err(|error| {
        Error::new(match error {
            pkg_config::Error::ProbeFailure { .. } => "pkg-config cannot find or read that package".into(),
            pkg_config::Error::Command { cause, .. } => format!("cannot run pkg-config: {cause}"),
            other => other.to_string(),
        })
    })?;
    let define = |(name, value): (&String, &Option<String>)| match value {
        Some(value) => format!("-D{name}={value}"),
        None => format!("-D{name}"),
    };
    let mut words: Vec<_> = library.defines.iter().map(define).collect();
    words.sort();
    // The C library's linker script in a sysroot names its parts by absolute paths.
    let has_c_library = |root: &String| Path::new(root).join("usr/include/stdio.h").is_file();
    let sysroot = environment.get("PKG_CONFIG_SYSROOT_DIR").filter(has_c_library);
    words.extend(sysroot.map(|root| format!("--sysroot={root}")));
    words.extend(library.include_paths.iter().map(|folder| format!("-I{}", folder.display())));
    words.extend(library.link_paths.iter().map(|folder| format!("-L{}", folder.display())));
    words.extend(library.ld_args.iter().map(|arguments| format!("-Wl,{}", arguments.join(","))));
    words.extend(library.link_files.iter().map(|file| file.display().to_string()));
    words.extend(library.libs.iter().map(|name| format!("-l{name}")));
    Ok(Answer { flags: Flags::parse(words), ..Answer::default() })
}

/// The words of the last line that the program prints in answer to `question`.
fn ask(program: &Path, arguments: &[String], question: &str) -> Result<Vec<String>, Error> {
    let failure = |what: String| Error::new(format!("`{} {question}` {what}", program.display()));
    let output = Command::new(program).args(arguments).arg(question).stdin(Stdio::null()).output();
    let output = output.map_err(|error| failure(format!("did not start: {error}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(failure(format!("failed ({}) {}", output.status, complaint.trim()).trim_end().into()));
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let line = text.lines().rfind(|line| !line.trim().is_empty()).ok_or(failure("printed nothing".into()))?;
    shell_words::split(line).map_err(|error| failure(format!("printed no command line ({error}): {line}")))
}
