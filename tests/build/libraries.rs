//! Builds against real libraries that differ in what they have and in how they are found.

use crate::project::{Project, installed};
use crate::support::{Sandbox, path_from, skip_for_want_of};

#[test]
fn intel_2021_11_has_sessions_without_persistent_collectives() {
    let Some(bin) = installed("intel-2021.11/bin") else { return };
    let (project, launcher) = (Project::take(), format!("{bin}/mpiexec"));
    let settings = [("MPICC", &*format!("{bin}/mpicc")), ("MPIMARK_REQUIRE", "sessions")];
    assert_eq!(project.build(&settings).library.version, "2021.11.0");
    project.measures(&launcher, &["latency", "-I"]);
    project.launch(&launcher, &[], &["bcast_persistent"]).ends(77, &["MPI_Bcast_init"]);
    assert!(project.mpimark(&["list"]).succeeds().stdout.contains("bcast_persistent"));
}

#[test]
fn open_mpi_4_1_has_the_reverse_and_a_change_of_path_rebuilds_everything() {
    let (Some(debian), Some(conda)) = (installed("/usr/bin/mpicc.openmpi"), installed("mpich-3.4/bin"))
    else {
        return;
    };
    let (project, sandbox) = (Project::take(), Sandbox::new());
    std::os::unix::fs::symlink(debian, sandbox.path("mpicc")).unwrap();
    let report = project.build(&[("PATH", &path_from(&sandbox.path("")))]);
    assert_eq!(report.library.vendor, "Open MPI");
    if report.library.version.starts_with("4.1") {
        project.measures("/usr/bin/mpiexec.openmpi", &["bcast_persistent"]);
        project.launch("/usr/bin/mpiexec.openmpi", &[], &["latency", "-I"]).ends(77, &["MPI_Session_init"]);
    } else {
        skip_for_want_of("Open MPI 4.1 as the system's");
    }

    // Its handles are integers, so stale bindings would crash; and its wrapper's compiler is not installed.
    assert_eq!(project.build(&[("PATH", &path_from(&conda))]).library.vendor, "MPICH");
    project.measures(&format!("{conda}/mpiexec"), &["allreduce"]);
}

#[test]
fn loading_another_library_than_the_probed_one_is_reported() {
    let (Some(bin), Some(other)) = (installed("mpich-3.4/bin"), installed("mpich-5.0/lib")) else { return };
    let (project, launcher) = (Project::take(), format!("{bin}/mpiexec"));
    project.build(&[("MPICC", &format!("{bin}/mpicc"))]);
    project.measures(&launcher, &["latency"]);
    let stderr = project.launch(&launcher, &[("LD_LIBRARY_PATH", &other)], &["latency"]).stderr;
    assert!(stderr.contains("was built against") && stderr.contains("mpich-5.0"), "{stderr}");
}

#[test]
fn an_older_library_at_run_time_costs_only_what_it_lacks() {
    let project = Project::take();
    for (built, loaded) in
        [("mpich-5.0", "mpich-3.4"), ("mpich-5.0", "intel-2021.11"), ("openmpi-5.0", "/usr")]
    {
        let (Some(built), Some(loaded)) = (installed(built), installed(loaded)) else { return };
        project.build(&[("MPICC", &format!("{built}/bin/mpicc"))]);
        let launcher = format!("{loaded}/bin/mpiexec{}", if loaded == "/usr" { ".openmpi" } else { "" });
        let folders = format!("{loaded}/lib:{loaded}/lib/{}-linux-gnu", std::env::consts::ARCH);
        let swapped = [("LD_LIBRARY_PATH", &*folders)];

        project.launch(&launcher, &swapped, &["latency", "-c"]).ends(0, &["was built against"]);
        project
            .launch(&launcher, &swapped, &["partitioned_latency"])
            .ends(77, &["MPI_Psend_init", "the loaded"]);
        let verdicts = project.check(&launcher, &swapped, &["partitioned", "groups"]).succeeds().stdout;
        assert!(verdicts.contains("absent") && verdicts.contains("works"), "{verdicts}");
    }
}

#[test]
fn the_standard_abi_builds_and_runs_though_its_wrapper_gives_no_run_path() {
    let Some(bin) = installed("mpich-5.0/bin") else { return };
    let project = Project::take();
    assert!(project.build(&[("MPICC", &format!("{bin}/mpicc_abi"))]).has("MPI_ABI_VERSION"));
    project.measures(&format!("{bin}/mpiexec"), &["allreduce_persistent"]);
}
