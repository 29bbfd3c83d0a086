//! The example that uses rsmpi, built against one library and then another.

use std::fs;
use std::path::Path;

use crate::project::{Project, clean_command, installed, job};
use crate::support::run;

#[test]
fn a_change_of_mpi_gives_the_command_that_leads_to_a_right_build() {
    let (Some(mpich), Some(open_mpi)) =
        (installed("/usr/bin/mpicc.mpich"), installed("/usr/bin/mpicc.openmpi"))
    else {
        return;
    };
    let _one_build_at_a_time = Project::take();
    let (root, folder) =
        (env!("CARGO_MANIFEST_DIR"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("gated-rsmpi"));
    fs::create_dir_all(folder.join("src")).unwrap();
    for file in ["Cargo.toml", "build.rs", "src/main.rs"] {
        let text = fs::read_to_string(format!("{root}/examples/gated-rsmpi/{file}")).unwrap();
        fs::write(folder.join(file), text.replace("../../probes", &format!("{root}/probes"))).unwrap();
    }
    let cargo = |wrapper: &str, arguments: &[&str]| {
        let mut cargo = clean_command(env!("CARGO"));
        cargo.current_dir(&folder).env("MPICC", wrapper).env("CARGO_PROFILE_DEV_DEBUG", "false");
        run(cargo.args(arguments).env("CARGO_TARGET_DIR", "target"))
    };
    let builds_and_calls = |wrapper: &str, procedure: &str| {
        cargo(wrapper, &["clean", "-p", "mpi-sys"]).succeeds();
        cargo(wrapper, &["build"]).succeeds();
        let (launcher, program) =
            (wrapper.replace("mpicc", "mpiexec"), folder.join("target/debug/gated-rsmpi"));
        let printed =
            job(&launcher, &[], &[&launcher, "-n", "3", program.to_str().unwrap()]).succeeds().stdout;
        assert_eq!(printed.matches(&format!("has 42 from {procedure}\n")).count(), 3, "{printed}");
    };
    builds_and_calls(&mpich, "MPI_Bcast_init");
    cargo(&open_mpi, &["build"]).ends(101, &["run `cargo clean -p mpi-sys`"]);
    builds_and_calls(&open_mpi, "MPI_Bcast");
}
