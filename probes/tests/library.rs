//! Verdicts on the real MPI that the environment names. `scripts/matrix` runs these on each library.

#[path = "support/random.rs"]
mod random;
#[path = "support/skip.rs"]
mod skip;

use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use mpimark_probe::{Coverage, Findings, Format, Mpi, Probe, Status};

/// One row a symbol, and one column of `yes`, `no` or `macro` a library.
const FIXTURE: &str = include_str!("fixtures/symbols.tsv");

static MPI: LazyLock<Mpi> = LazyLock::new(|| Mpi::find().unwrap());
static FOUND: LazyLock<Findings> = LazyLock::new(|| Probe::new(&MPI).run().unwrap());

/// The library's name as the fixture would spell it: `openmpi-4.1`.
fn short_name() -> String {
    let library = &FOUND.report.library;
    let vendor = library.vendor.replace("Intel MPI", "intel").replace(' ', "").to_lowercase();
    format!("{vendor}-{}", library.version.split('.').take(2).collect::<Vec<_>>().join("."))
}

#[test]
fn verdicts_equal_the_fixture() {
    let named = env::var("MPIMARK_TEST_LIBRARY").ok();
    let is_abi = named.as_deref() == Some("mpich-5.0-abi");
    let name = if is_abi { "mpich-5.0".into() } else { short_name() };
    assert!(is_abi || named.is_none_or(|named| named == name), "probed {name}");
    let mut rows = FIXTURE.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let Some(column) = rows.next().unwrap().iter().position(|heading| *heading == name) else {
        return skip::skip_for_want_of(&format!("a column for {name} in the fixture"));
    };
    for row in rows {
        let symbol = &FOUND.report.symbols[row[0]];
        let expected = match row[0] {
            "MPI_ABI_VERSION" | "MPI_ABI_SUBVERSION" if is_abi => "yes",
            "MPI_Session_c2f" | "MPI_Session_f2c" if is_abi => "no",
            _ => row[column],
        };
        let found = match symbol.status {
            Status::Present => "yes",
            Status::Macro => "macro",
            _ => "no",
        };
        assert_eq!((found, symbol.since.as_str()), (expected, row[2]), "{} on {name}", row[0]);
    }
}

#[test]
fn verdicts_equal_those_of_one_program_a_symbol() {
    if env::var_os("MPIMARK_TEST_ISOLATED").is_some() {
        assert_eq!(Probe::new(&MPI).isolated(true).run().unwrap().report, FOUND.report);
    }
    // The sample's programs share nothing with the prober's templates.
    let folder = tempfile::tempdir().unwrap();
    let symbols = Vec::from_iter(FOUND.report.symbols.iter().filter(|(_, it)| it.status != Status::Macro));
    let mut random = random::Random(short_name().bytes().map(u64::from).sum());
    for _ in 0..16 {
        let (name, symbol) = random.pick(&symbols);
        let statement = if symbol.is_type {
            format!("(void)({name} *)0")
        } else {
            format!("volatile long it = (long){name}")
        };
        // Intel's header uses NULL, and leaves defining it to the program.
        let program = format!("#include <stddef.h>\n{}int main(void) {{ {statement}; }}", MPI.includes());
        fs::write(folder.path().join("one.c"), program).unwrap();
        let mut cc = Command::new("cc");
        cc.current_dir(&folder).args(MPI.compile_flags()).arg("one.c").args(MPI.link_flags());
        assert_eq!(cc.output().unwrap().status.success(), symbol.status.is_available(), "{name}");
    }
}

#[test]
fn sizes_values_and_null_datatypes_equal_what_a_c_program_prints() {
    let report = &FOUND.report;
    let sizes = report
        .sizes
        .iter()
        .filter(|it| report.has(it.0))
        .map(|(name, it)| (format!("sizeof({name})"), it.value));
    let values =
        report.values.iter().filter(|it| report.has(it.0)).map(|(name, it)| (name.clone(), it.value));
    let features =
        ["predefined-datatypes", "fortran-datatypes", "cxx-datatypes", "sized-logicals", "short-floats"];
    let datatypes = features.iter().flat_map(|it| &report.features[*it].symbols).filter(|it| report.has(it));
    let nulls =
        datatypes.map(|it| (format!("{it} == MPI_DATATYPE_NULL"), Some(report.symbols[it].is_null.into())));
    let numbers = Vec::from_iter(sizes.chain(values).chain(nulls));

    let print = |(it, _): &(String, _)| format!("printf(\"{it}: %lld\\n\", (long long)({it}));\n");
    let prints = String::from_iter(numbers.iter().map(print));
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("all.c"),
        format!("#include <stdio.h>\n{}int main(void) {{ {prints} }}", MPI.includes()),
    )
    .unwrap();
    let mut cc = Command::new("cc");
    assert!(
        cc.current_dir(&folder)
            .args(MPI.compile_flags())
            .arg("all.c")
            .args(MPI.link_flags())
            .status()
            .unwrap()
            .success()
    );
    let printed =
        String::from_utf8(Command::new(folder.path().join("a.out")).output().unwrap().stdout).unwrap();
    assert!(numbers.len() > 80, "{printed}");
    assert_eq!(
        printed,
        String::from_iter(numbers.iter().map(|(it, value)| format!("{it}: {}\n", value.unwrap())))
    );
}

#[test]
fn every_mpi_3_symbol_is_found() {
    for feature in ["point-to-point", "collectives", "one-sided", "support"] {
        assert_eq!(FOUND.report.features[feature].status, Coverage::Full, "{feature}");
    }
    FOUND.report.require("mpi-3.1").unwrap();
    if FOUND.report.has("MPI_ABI_VERSION") {
        FOUND.report.require("mpi-5.0").unwrap();
    }
}

#[test]
fn the_text_report_fits_one_screen() {
    let text = FOUND.report.render(Format::Text, false);
    assert!(text.lines().count() <= 24 && text.lines().all(|line| line.len() <= 100), "{text}");
    for symbol in FOUND.report.benchmarks.values().flat_map(|benchmark| &benchmark.missing) {
        assert!(text.contains(symbol), "no {symbol} in:\n{text}");
    }
}
