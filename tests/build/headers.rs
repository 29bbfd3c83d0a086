//! Builds against the same library under an edited header.

use mpimark_probe::Status;

use crate::project::{C_FLAGS, LAUNCHER, LINK_FLAGS, Project};
use crate::support::{Sandbox, changed_benchmarks, skip_for_want_of};

/// Writes headers that come before the real ones, hide `names` from them, and end with `text`.
fn edit_headers(sandbox: &Sandbox, names: &[&str], text: &str) {
    for (header, prefix, text) in [("mpi.h", "MPI_", text), ("mpi-ext.h", "MPIX_", "")] {
        let names = names.iter().filter(|name| name.starts_with(prefix));
        let hide: String = names.clone().map(|name| format!("#define {name} hidden_{name}\n")).collect();
        let restore: String = names.map(|name| format!("#undef {name}\n")).collect();
        let real = format!("#if __has_include_next(<{header}>)\n#include_next <{header}>\n#endif");
        sandbox
            .write(&format!("include/{header}"), &format!("#pragma once\n{hide}{real}\n{restore}{text}\n"));
    }
}

fn wrapper(sandbox: &Sandbox, libraries: &str) -> String {
    sandbox.wrapper("mpicc", &format!(r#"cc -I"$root/include" {C_FLAGS} {libraries} {LINK_FLAGS}"#))
}

#[test]
fn hiding_one_persistent_collective_removes_its_benchmarks_alone() {
    let (project, sandbox) = (Project::take(), Sandbox::new());
    let wrapper = wrapper(&sandbox, "");
    edit_headers(&sandbox, &[], "");
    let whole = project.build(&[("MPICC", &wrapper)]);
    if !whole.benchmarks["bcast_persistent"].enabled {
        return skip_for_want_of("an MPI with persistent collectives");
    }

    let disabled = [("MPICC", &*wrapper), ("MPIMARK_DISABLE", "mpi_allreduce_init")];
    assert_eq!(
        changed_benchmarks(&whole, &project.build(&disabled)),
        ["allreduce_persistent", "allreduce_setup"]
    );
    project.launch(LAUNCHER, &[], &["allreduce_persistent"]).ends(77, &["MPI_Allreduce_init"]);
    project.measures(LAUNCHER, &["bcast_persistent"]);

    // No setting leads to this header, so only its being watched can rebuild the bindings.
    edit_headers(&sandbox, &["MPI_Bcast_init", "MPIX_Bcast_init"], "");
    assert_eq!(
        changed_benchmarks(&whole, &project.build(&[("MPICC", &wrapper)])),
        ["bcast_persistent", "bcast_setup"]
    );
    project.launch(LAUNCHER, &[], &["bcast_persistent"]).ends(77, &["MPI_Bcast_init"]);
    project.measures(LAUNCHER, &["allreduce_persistent"]);

    let required = project.try_build(&[("MPICC", &wrapper), ("MPIMARK_REQUIRE", "persistent-collectives")]);
    required.ends(101, &["MPIMARK_REQUIRE", "MPI_Bcast_init (undeclared)"]);
}

#[test]
fn a_header_without_the_fortran_conversions_builds() {
    let (project, sandbox) = (Project::take(), Sandbox::new());
    let gone = ["MPI_Fint", "MPI_Comm_c2f", "MPI_Type_f2c"];
    edit_headers(&sandbox, &gone[1..], "#undef MPI_Fint\n#define MPI_Fint no_such_type");
    let report = project.build(&[("MPICC", &wrapper(&sandbox, ""))]);
    assert!(!gone.iter().any(|name| report.has(name)));
    project.measures(LAUNCHER, &["latency"]);
}

#[test]
fn partitioned_procedures_build_with_either_count_type_and_constness() {
    let (project, sandbox) = (Project::take(), Sandbox::new());
    let names = ["MPI_Psend_init", "MPI_Precv_init", "MPI_Pready", "MPI_Pready_list"];
    sandbox.library(
        "cc",
        "libpartitioned.so",
        &names.map(|it| format!("void {it}(void) {{}}")).concat(),
        &[],
    );
    let wrapper = wrapper(&sandbox, r#"-L"$root" -lpartitioned"#);
    for (count, constness) in [("int", ""), ("MPI_Count", "const")] {
        let tail = format!("int, {count}, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request *");
        let declarations = format!(
            "int MPI_Psend_init({constness} void *, {tail});
             int MPI_Precv_init(void *, {tail});
             int MPI_Pready(int, MPI_Request);
             int MPI_Pready_list(int, {constness} int *, MPI_Request);"
        );
        edit_headers(&sandbox, &names, &declarations);
        assert!(project.build(&[("MPICC", &wrapper)]).benchmarks["partitioned_latency"].enabled, "{count}");
    }
}

#[test]
fn a_macro_is_called_if_it_is_an_alias_and_otherwise_costs_only_its_benchmark() {
    let (project, sandbox) = (Project::take(), Sandbox::new());
    let macros = "#define MPI_Bcast PMPI_Bcast
        #define MPI_Allreduce(from, to, n, type, op, comm) PMPI_Allreduce(from, to, n, type, op, comm)
        #define MPI_Scan(from, to, n, type, op, comm) PMPI_Scan(from, to, (n) + 0, type, op, comm)";
    let names = ["MPI_Bcast", "MPI_Allreduce", "MPI_Scan"];
    edit_headers(&sandbox, &names, macros);
    let settings = [("MPICC", &*wrapper(&sandbox, ""))];
    project.try_build(&settings).ends(0, &["scan is off"]);
    let report = project.build(&settings);
    assert_eq!(names.map(|name| report.symbols[name].status), [Status::Macro; 3]);
    project.measures(LAUNCHER, &["bcast"]);
    project.measures(LAUNCHER, &["allreduce"]);
    project.launch(LAUNCHER, &[], &["scan"]).ends(77, &["MPI_Scan"]);
}
