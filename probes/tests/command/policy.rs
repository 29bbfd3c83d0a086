//! Requiring and disabling.

use mpimark_probe::{Coverage, Report, Status};

use crate::mock::{BASICS, COMPLETE, Mock, declarations};
use crate::support::changed_benchmarks;

fn without(list: &str) -> Report {
    let mut report = COMPLETE.clone();
    report.disable(list).unwrap();
    report
}

/// Each persistent collective's symbol with its benchmarks. Three also have one for the cost of setting up.
fn persistent_collectives() -> Vec<(&'static str, Vec<String>)> {
    let symbols = &COMPLETE.features["persistent-collectives"].symbols;
    assert_eq!(symbols.len(), 22);
    let benchmarks = |symbol: &str| {
        let operation = symbol["MPI_".len()..].to_lowercase().replace("_init", "");
        let setup =
            ["allreduce", "alltoall", "bcast"].contains(&&*operation).then(|| format!("{operation}_setup"));
        [format!("{operation}_persistent")].into_iter().chain(setup).collect()
    };
    symbols.iter().map(|it| (it.as_str(), benchmarks(it))).collect()
}

#[test]
fn by_default_all_that_is_found_is_on() {
    assert!(COMPLETE.benchmarks.values().all(|benchmark| benchmark.enabled));
    assert!(COMPLETE.features.values().all(|feature| feature.status == Coverage::Full));
}

#[test]
fn disabling_one_persistent_collective_removes_its_benchmark_alone_despite_an_mpix_form() {
    for (symbol, benchmarks) in persistent_collectives() {
        let report = without(symbol);
        assert_eq!(changed_benchmarks(&COMPLETE, &report), benchmarks);
        assert_eq!(report.benchmarks[&benchmarks[0]].missing, [symbol]);
        assert_eq!(report.features["persistent-collectives"].status, Coverage::Partial);
    }
}

#[test]
fn a_header_without_one_persistent_collective_removes_its_benchmark_alone() {
    let names = || COMPLETE.symbols.keys().map(String::as_str);
    let standard = || names().filter(|name| !name.starts_with("MPIX_") && !BASICS.contains(name));
    let mock = Mock::with(standard());
    for (symbol, benchmarks) in persistent_collectives() {
        mock.set_header(&declarations(standard().filter(|name| *name != symbol)));
        assert_eq!(changed_benchmarks(&COMPLETE, &mock.report(&[])), benchmarks);
    }
}

#[test]
fn a_feature_takes_its_mpix_forms_along_but_not_the_reverse() {
    assert_eq!(changed_benchmarks(&COMPLETE, &without("persistent-collectives")).len(), 22 + 3);
    assert_eq!(changed_benchmarks(&COMPLETE, &without("mpix-persistent-collectives")).len(), 0);
}

#[test]
fn a_version_is_required_with_those_before_it_and_disabled_with_those_after() {
    let report = without("MPI-4.1");
    assert!(report.has("MPI_Bcast_init") && !report.has("MPI_Buffer_flush") && !report.has("MPI_Comm_toint"));
    assert!(report.require("mpi-4.0").is_ok() && report.require("mpi-4.1").is_err());
    assert!(
        without("MPI_Pready").require("mpi-5.0").unwrap_err().to_string().contains("MPI_Pready (disabled)")
    );
    assert!(without("standard-abi, sized-logicals").require("mpi-5.0").is_ok());
}

#[test]
fn lists_ignore_case_spaces_and_empty_entries() {
    assert_eq!(
        without(" Persistent_Collectives,, mpi_pready ,"),
        without("persistent-collectives,MPI_Pready")
    );
    assert_eq!(without(""), *COMPLETE);
}

#[test]
fn an_unmet_requirement_names_every_missing_symbol_and_still_prints_the_report() {
    let mock = Mock::with(["MPI_Pready", "MPI_Put"]);
    mock.probe(&[], &["--require", "mpi_pready"]).succeeds();
    let run = mock.probe(&[], &["--require", "partitioned", "--require", "MPI_Put", "--disable", "MPI_Put"]);
    let run = run.ends(1, &["MPI_Psend_init (undeclared)", "MPI_Parrived", "MPI_Put (disabled)"]);
    assert!(!run.stderr.contains("MPI_Pready ") && run.stdout.contains("partitioned"));
    assert_eq!(mock.report(&["--disable", "MPI_Put"]).symbols["MPI_Put"].status, Status::Disabled);
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let mock = Mock::new("", "");
    for (option, typed, advice) in [
        ("--require", "sesions", "`sessions`"),
        ("--require", "persistent", "`persistent-collectives`"),
        ("--require", "mpi-4", "`mpi-4."),
        ("--disable", "MPI_Bcast_int", "`MPI_Bcast_init`"),
        ("--disable", "zzz", "name a symbol or a feature"),
    ] {
        mock.probe(&[], &[option, typed]).ends(2, &[typed, advice]);
    }
}

#[test]
fn an_old_standard_demands_its_own_symbols_and_no_later_or_removed_ones() {
    let mut report = COMPLETE.clone();
    report.disable("MPI_File_iwrite_all,MPI_Address,MPI_Comm_c2f").unwrap();
    report.require("mpi-3.0").unwrap();
    let error = report.require("mpi-3.1").unwrap_err().to_string();
    assert!(error.contains("missing:\n  MPI_File_iwrite_all (disabled)\n"), "{error}");
    assert_eq!(report.symbols["MPI_Address"].removed.as_deref(), Some("3.0"));
}

#[test]
fn a_type_and_a_constant_that_differ_only_in_case_are_told_apart() {
    let mock = Mock::new("typedef long MPI_Count;", "");
    mock.probe(&[], &["--require", "MPI_Count"]).succeeds();
    mock.probe(&[], &["--require", "MPI_COUNT"]).ends(1, &["MPI_COUNT"]);
    let defines = |arguments: &[&str]| mock.probe(&[], &[&["--format", "cmake"], arguments].concat()).stdout;
    assert!(defines(&[]).contains("set(HAVE_MPI_COUNT 0)"));
    assert!(defines(&["--symbol", "MPI_Count"]).contains("set(HAVE_MPI_COUNT 1)"));
}
