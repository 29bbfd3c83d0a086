//! `--bindings`, and the launcher.

use std::process::Command;

use mpimark_probe::{Format, Report};

use crate::mock::{FLAGS, JSON, Mock};
use crate::support::{run, skip_for_want_of};

fn mock() -> Mock {
    let header = "enum { MPI_COMM_WORLD }; int MPI_Comm_rank(int, int *);";
    let fortran = "void mpi_init_(void) {} void mpi_comm_rank_(void) {} void mpi_finalize_(void) {}";
    let mock = Mock::new(header, &format!("int MPI_Comm_rank(void) {{ return 0; }} {fortran}"));
    let header = std::fs::read_to_string(mock.sandbox.path("include/mpi.h")).unwrap();
    mock.sandbox.write(
        "include/mpi.h",
        &format!("#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{header}#ifdef __cplusplus\n}}\n#endif\n"),
    );
    mock
}

fn bindings(mock: &Mock, settings: &[(&str, &str)]) -> Report {
    mock.probe(settings, &[&JSON[..], &["--bindings"]].concat()).report()
}

#[track_caller]
fn assert_lacks(report: &Report, binding: &str, cause: &str) {
    let build = &report.bindings[binding];
    assert!(!build.available && build.reason.as_ref().unwrap().contains(cause), "{build:?}");
}

#[test]
fn each_fortran_binding_is_built_with_the_fortran_wrappers_flags() {
    if Command::new("gfortran").arg("--version").output().is_err() {
        return skip_for_want_of("gfortran");
    }
    let mock = mock();
    mock.sandbox.wrapper("bin/mpifort", &format!(r#"not-installed -I"$root/fortran" {FLAGS}"#));
    let constant = "      integer, parameter :: MPI_COMM_WORLD = 0\n";
    mock.sandbox.write("fortran/mpif.h", constant);
    mock.sandbox.write("fortran/mpi.f90", &format!("module mpi\n{constant}end module\n"));
    run(Command::new("gfortran").args(["-c", "mpi.f90"]).current_dir(mock.sandbox.path("fortran")))
        .succeeds();
    mock.sandbox.write("fortran/mpi_f08.mod", "of another compiler\n");

    let report = bindings(&mock, &[]);
    assert!(
        report.bindings["mpif.h"].available && report.bindings["use mpi"].available,
        "{:?}",
        report.bindings
    );
    assert_lacks(&report, "use mpi_f08", "only the compiler that made it");
    let header = report.render(Format::CHeader, false);
    assert!(
        header.contains("#define HAVE_MPI_BINDING_USE_MPI 1")
            && header.contains("#undef HAVE_MPI_BINDING_USE_MPI_F08")
    );
}

#[test]
fn a_missing_compiler_or_wrapper_is_the_answer_for_its_language_alone() {
    if Command::new("c++").arg("--version").output().is_err() {
        return skip_for_want_of("a C++ compiler");
    }
    let mock = mock();
    assert_lacks(&bindings(&mock, &[]), "use mpi", "no Fortran wrapper; set MPIFC");
    mock.sandbox.wrapper("bin/mpif90", &format!("gfortran {FLAGS}"));
    let mut report = bindings(&mock, &[("FC", "no-such-fortran")]);
    assert_lacks(&report, "mpif.h", "the Fortran compiler `no-such-fortran` did not start");
    assert!(
        report.render(Format::Cmake, false).contains("set(HAVE_MPI_BINDING_CXX 1)"),
        "{:?}",
        report.bindings
    );
    report.bindings.clear();
    assert_eq!(report, mock.report(&[]));
}

#[test]
fn another_mpis_wrapper_answers_nothing_about_this_one() {
    if Command::new("c++").arg("--version").output().is_err() {
        return skip_for_want_of("a C++ compiler");
    }
    let (ours, other) = (mock(), mock());
    let wrapper = other.sandbox.wrapper("bin/mpicxx", &format!("c++ {FLAGS}"));
    for variable in ["MPICXX", "CXX"] {
        assert_lacks(&bindings(&ours, &[(variable, &wrapper)]), "C++", "another MPI");
        assert!(bindings(&other, &[(variable, &wrapper)]).bindings["C++"].available);
    }
}

#[test]
fn the_header_names_the_launcher_and_says_if_mpi_ext_h_is_needed() {
    let mock = mock();
    let header = || mock.report(&[]).render(Format::CHeader, false);
    assert!(header().contains("#undef MPIMARK_MPIEXEC ") && header().contains("#undef HAVE_MPI_EXT_H "));
    let launcher = mock.sandbox.script("bin/mpiexec", "");
    mock.sandbox.write("include/mpi-ext.h", "");
    assert_eq!(mock.report(&[]).launcher.unwrap().path, launcher);
    assert!(
        header().contains("MPIMARK_MPIEXEC_NUMPROC_FLAG \"-n\"")
            && header().contains("#define HAVE_MPI_EXT_H 1")
    );
}
