//! Builds whose MPI is missing, misnamed or oddly described.

use std::env;
use std::os::unix::fs::symlink;

use crate::project::{C_FLAGS, LAUNCHER, LINK_FLAGS, Project};
use crate::support::{Sandbox, path_from};

const CARGO_FAILURE: i32 = 101;

fn plain_wrapper(sandbox: &Sandbox, extra: &str) -> String {
    sandbox.wrapper("mpicc", &format!("cc {extra} {C_FLAGS} {LINK_FLAGS}"))
}

#[test]
fn a_bad_setting_stops_the_build_and_is_named() {
    let project = Project::take();
    for (name, value) in [("MPICC", "/nonexistent"), ("MPICC", "false"), ("MPI_PKG_CONFIG", "typo")] {
        project.try_build(&[(name, value)]).ends(CARGO_FAILURE, &[&format!("error: {name}={value}")]);
    }
}

#[test]
fn without_any_mpi_the_build_says_how_to_get_one() {
    let sandbox = Sandbox::new();
    for tool in ["rustc", "cc", "as", "ld"] {
        let path = env::var("PATH").unwrap();
        let found = env::split_paths(&path).map(|folder| folder.join(tool)).find(|file| file.exists());
        symlink(found.unwrap(), sandbox.path(tool)).unwrap();
    }
    let build = Project::take().try_build(&[("PATH", &sandbox.path(""))]);
    build.ends(CARGO_FAILURE, &["no MPI was found", "apt install", "module load"]);
}

#[test]
fn a_missing_libclang_is_named_by_its_package() {
    let sandbox = Sandbox::new();
    let settings = [("MPICC", &*plain_wrapper(&sandbox, "")), ("LIBCLANG_PATH", &sandbox.path(""))];
    Project::take().try_build(&settings).ends(CARGO_FAILURE, &["libclang-dev"]);
}

#[test]
fn bindings_of_another_mpi_than_the_probed_one_stop_the_build() {
    let sandbox = Sandbox::new();
    sandbox.write("mpi-sys/mpi.h", "#include_next <mpi.h>\n#define MVAPICH2_NUMVERSION 1\n");
    // Only mpi-sys's build script is told of that header.
    let wrapper = plain_wrapper(&sandbox, r#"-I"$root/$CARGO_PKG_NAME""#);
    let build = Project::take().try_build(&[("MPICC", &wrapper)]);
    build.ends(CARGO_FAILURE, &["mpi-sys was built against another MPI", "cargo clean"]);
}

#[test]
fn crays_driver_is_used_and_its_unreferenced_library_stays_linked() {
    let (project, sandbox) = (Project::take(), Sandbox::new());
    sandbox.library("cc", "lib/libmpi_gtl_x.so", "int gtl;", &[]);
    sandbox.cray_driver(C_FLAGS, &format!(r#"-L"$root/lib" -lmpi_gtl_x {LINK_FLAGS}"#));
    project.build(&[("PATH", &path_from(&sandbox.path("craype")))]);
    assert!(project.dynamic_section().contains("libmpi_gtl_x.so"));
    project.measures(LAUNCHER, &["latency"]);
}

#[test]
fn crays_folder_is_used_and_the_run_path_can_be_left_out() {
    let (project, sandbox) = (Project::take(), Sandbox::new());
    sandbox.library("cc", "lib/libmpi_gtl_x.so", "int gtl;", &[]);
    sandbox.wrapper("bin/mpicc", &format!(r#"cc {C_FLAGS} {LINK_FLAGS} -L"$root/lib" -lmpi_gtl_x"#));
    project.try_build(&[("CRAY_MPICH_DIR", &sandbox.path("")), ("MPIMARK_RPATH", "0")]).succeeds();
    let section = project.dynamic_section();
    assert!(section.contains("libmpi_gtl_x.so") && !section.contains("PATH)"), "{section}");
}

#[test]
fn archives_given_by_quoted_paths_keep_their_place_in_the_link() {
    let (project, sandbox) = (Project::take(), Sandbox::new());
    let flags = shell_words::split(C_FLAGS).unwrap();
    // As a profiling library does, the first takes a procedure over only if it precedes the MPI.
    let profiler =
        "#include <mpi.h>\nvoid note(void);\nint MPI_Finalize(void) { note(); return PMPI_Finalize(); }";
    let notes = "#include <stdio.h>\nvoid note(void) { fputs(\"profiled\\n\", stderr); }";
    sandbox.library("cc", "libprofiler.a", profiler, &flags);
    sandbox.library("cc", "libnotes.a", notes, &flags);
    for archives in [r#""$root/libprofiler.a" "$root/libnotes.a""#, r#"-L"$root" -lprofiler -lnotes"#] {
        project.build(&[("MPICC", &plain_wrapper(&sandbox, archives))]);
        project.measures(LAUNCHER, &["latency"]).ends(0, &["profiled"]);
    }
}

#[test]
fn a_build_with_nothing_changed_probes_nothing() {
    let (project, sandbox) = (Project::take(), Sandbox::new());
    let compiler = Sandbox::new();
    let counter = compiler.script("counter", "echo \"$*\" >>\"$root/runs\"; exec cc \"$@\"");
    let settings = [("MPICC", &*plain_wrapper(&sandbox, "")), ("CC", &counter)];
    let runs = || std::fs::read_to_string(compiler.path("runs")).unwrap();
    project.try_build(&settings).succeeds();
    let first = runs();
    assert!(first.contains("probe.c"), "{first}");
    let second = project.try_build(&settings).succeeds().stderr;
    assert!(runs() == first && !second.contains("Running"), "{second}");
}
