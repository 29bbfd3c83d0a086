//! Files and processes for tests, here and in mpimark's own build tests.

mod skip;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use mpimark_probe::Report;
pub use skip::skip_for_want_of;
use tempfile::TempDir;

/// The settings that choose an MPI or change a verdict.
pub const SETTINGS: [&str; 18] = [
    "MPICC",
    "MPI_PKG_CONFIG",
    "CRAY_MPICH_DIR",
    "I_MPI_ROOT",
    "MPIMARK_DISABLE",
    "MPIMARK_REQUIRE",
    "MPIMARK_RPATH",
    "MPI_HOME",
    "MPI_ROOT",
    "MPIFC",
    "MPICXX",
    "FC",
    "CXX",
    "CC",
    "CPPFLAGS",
    "CFLAGS",
    "LDFLAGS",
    "LD_LIBRARY_PATH",
];

/// A temporary folder. Its name has a space, so every test also tests quoting.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("an mpi ").unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    pub fn write(&self, name: &str, text: &str) -> String {
        fs::create_dir_all(self.0.path().join(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// A shell script, in which `$root` is this folder.
    pub fn script(&self, name: &str, body: &str) -> String {
        let path = self.write(name, &format!("#!/bin/sh\nroot='{}'\n{body}\n", self.0.path().display()));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// A wrapper that answers `-show` with `line`.
    pub fn wrapper(&self, name: &str, line: &str) -> String {
        self.script(name, &format!("cat <<END\n{line}\nEND"))
    }

    /// A `cc` that refuses `-show`, answers Cray's questions, and otherwise compiles.
    pub fn cray_driver(&self, cflags: &str, libs: &str) -> String {
        let answer = |part, line| format!("--cray-print-opts={part}) cat <<END\n{line}\nEND\n;;");
        let answers = [answer("cflags", cflags), answer("libs", libs)].join("\n");
        self.script(
            "craype/cc",
            &format!("case $1 in\n-show) exit 1;;\n{answers}\n*) exec gcc \"$@\";;\nesac"),
        )
    }

    /// Builds C text into a shared library or, for a name that ends in `.a`, an archive.
    pub fn library(&self, compiler: &str, name: &str, text: &str, flags: &[String]) -> String {
        let (source, object) = (self.write(&format!("{name}.c"), text), self.path(&format!("{name}.o")));
        run(Command::new(compiler).args(["-fPIC", "-c", &source, "-o", &object]).args(flags)).succeeds();
        match name.ends_with(".a") {
            true => run(Command::new("ar").args(["rcs", &self.path(name), &object])),
            false => run(Command::new(compiler).args(["-shared", "-o", &self.path(name), &object])),
        }
        .succeeds();
        self.path(name)
    }
}

/// `PATH` with one more folder in front.
pub fn path_from(folder: &str) -> String {
    format!("{folder}:{}", std::env::var("PATH").unwrap())
}

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    Run { status: output.status.code(), stdout, stderr }
}

impl Run {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.ends(0, &[])
    }

    /// Checks the exit status, and that stderr has each of `phrases`.
    #[track_caller]
    pub fn ends(self, status: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in:\n{}", self.stderr);
        }
        assert!(!self.stderr.contains("panicked at"), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn report(self) -> Report {
        Report::from_json(&self.succeeds().stdout).unwrap()
    }
}

/// The benchmarks that are enabled in one report and not in the other.
pub fn changed_benchmarks(before: &Report, after: &Report) -> Vec<String> {
    let changed = before.benchmarks.iter().filter(|(name, it)| it.enabled != after.benchmarks[*name].enabled);
    changed.map(|(name, _)| name.clone()).collect()
}
