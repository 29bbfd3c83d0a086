//! Sizes, values and null datatypes.

use std::process::Command;

use mpimark_probe::{Format, Report};

use crate::mock::{JSON, Mock};
use crate::random::Random;
use crate::support::skip_for_want_of;

fn options<'a>(option: &'a str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    names.into_iter().flat_map(|name| [option, name]).collect()
}

#[test]
fn any_integer_comes_back_whatever_the_flags() {
    let mut random = Random(8);
    let drawn = (0..100)
        .map(|_| (random.below(usize::MAX) as i64 ^ (random.below(2) as i64) << 63) >> random.below(64));
    let values = Vec::from_iter(drawn.chain([0, -1, i64::MIN, i64::MAX]));
    let names = Vec::from_iter((0..values.len()).map(|index| format!("MPI_V{index}")));
    let define = |(name, value): (&String, &i64)| format!("#define {name} ((long long){value:#x}ull)\n");
    let mock = Mock::new(&String::from_iter(names.iter().zip(&values).map(define)), "");
    let arguments = [&JSON[..], &options("--value", names.iter().map(String::as_str))].concat();
    for flags in ["", "-O3 -flto -g", "-std=c99 -pedantic-errors -Werror"] {
        let report = mock.probe(&[("CFLAGS", flags)], &arguments).report();
        assert_eq!(
            Vec::from_iter(names.iter().map(|it| report.values[it].value.unwrap())),
            values,
            "{flags}"
        );
    }
}

#[test]
fn a_question_without_an_answer_gets_a_reason_and_costs_no_other() {
    let header =
        "extern int MPI_VARIABLE; typedef struct opaque MPI_Opaque; typedef struct { int a[5]; } MPI_Status;
        #define MPI_REAL_NUMBER 1.5
        #define MPI_TEXT \"a\"
        #define MPI_HUGE 0xffffffffffffffffull
        #define MPI_BROKEN (
        enum { MPI_MAX_PORT_NAME = 256 };";
    let values =
        ["MPI_VARIABLE", "MPI_REAL_NUMBER", "MPI_TEXT", "MPI_HUGE", "MPI_BROKEN", "MPI_NONE", "MPI_Status"];
    let mock = Mock::new(header, "");
    let sizes = options("--sizeof", ["MPI_Opaque", "char"]);
    let report = mock.report(&[options("--value", values), sizes, vec!["--symbol", "MPI_NONE"]].concat());
    for number in values.map(|name| &report.values[name]).into_iter().chain([&report.sizes["MPI_Opaque"]]) {
        assert!(number.value.is_none() && number.reason.is_some(), "{number:?}");
    }
    let known = [&report.sizes["char"], &report.sizes["MPI_Status"], &report.values["MPI_MAX_PORT_NAME"]];
    assert_eq!(known.map(|it| it.value), [Some(1), Some(20), Some(256)]);
    for option in ["--value", "--sizeof"] {
        mock.probe(&[], &[option, "1) + (2"]).ends(2, &["not a C identifier"]);
    }
}

#[test]
fn a_cross_compiler_gives_its_targets_numbers() {
    let [cross, native] = match cfg!(target_arch = "aarch64") {
        true => [("x86_64-linux-gnu-gcc", [-1, 24]), ("cc", [255, 32])],
        false => [("aarch64-linux-gnu-gcc", [255, 32]), ("cc", [-1, 24])],
    };
    if Command::new(cross.0).arg("--version").output().is_err() {
        return skip_for_want_of(cross.0);
    }
    // The two ABIs differ in the sign of char and in the size of va_list.
    let header = "#define MPI_VERSION ((char)255)\ntypedef __builtin_va_list MPI_Status;";
    for (compiler, expected) in [cross, native] {
        let report =
            Mock::built_by(compiler, "lib/libmpi.so", header, "").probe(&[("CC", compiler)], &JSON).report();
        let numbers = [&report.values["MPI_VERSION"], &report.sizes["MPI_Status"]];
        assert_eq!(numbers.map(|it| it.value.unwrap()), expected, "{compiler}");
    }
}

fn with_handles(definition: &str, null: &str, real: &str) -> Report {
    let header = format!(
        "{definition}\n#define MPI_DATATYPE_NULL {null}\n#define MPI_INTEGER16 MPI_DATATYPE_NULL
        #define MPI_INT {real}\n#define MPIX_CUDA_AWARE_SUPPORT 0"
    );
    Mock::new(&header, "int null_type, int_type;").report(&["--symbol", "MPI_INTEGER16"])
}

#[test]
fn a_null_datatype_and_a_macro_of_zero_are_present_and_say_more() {
    for report in [
        with_handles("", "12", "13"),
        with_handles("extern int null_type, int_type;", "(&null_type)", "(&int_type)"),
    ] {
        assert_eq!(
            ["MPI_INTEGER16", "MPI_INT"].map(|it| (report.has(it), report.symbols[it].is_null)),
            [(true, true), (true, false)]
        );
        assert!(report.render(Format::Text, false).contains("is MPI_DATATYPE_NULL"));
        let header = report.render_with_prefix(Format::CHeader, false, "OWN").unwrap();
        for line in [
            "OWN_IS_NULL_MPI_INTEGER16 1",
            "OWN_HAVE_MPIX_CUDA_AWARE_SUPPORT 1",
            "OWN_VALUE_MPIX_CUDA_AWARE_SUPPORT 0",
        ] {
            assert!(header.contains(&format!("#define {line}\n")), "{line}");
        }
        assert!(
            header.lines().skip(1).all(|line| line.contains(" OWN_")) && !header.contains("IS_NULL_MPI_INT ")
        );
        assert!(report.render_with_prefix(Format::Cmake, false, "a b").is_err());
    }
}

#[test]
fn diff_shows_a_changed_number_and_counts_a_datatype_that_became_null_as_lost() {
    let mock = Mock::new("", "");
    let diff = |old: &str, new: &str| {
        let [old, new] = [("old", old), ("new", new)].map(|(name, header)| {
            mock.set_header(&format!("#define MPI_DATATYPE_NULL 0\n{header}"));
            mock.sandbox.write(name, &mock.probe(&[], &JSON).succeeds().stdout)
        });
        crate::mock::probe(&[], &["diff", &old, &new])
    };
    let changed = diff("typedef int MPI_Aint;", "typedef long MPI_Aint;").succeeds().stdout;
    assert!(changed.contains("Changed: 1 size\n  MPI_Aint (4 to 8)"), "{changed}");
    let lost = diff("#define MPI_REAL16 1", "#define MPI_REAL16 0").ends(1, &[]).stdout;
    assert!(lost.contains("MPI_REAL16 (null)"), "{lost}");
}

#[test]
fn a_name_in_the_wrong_case_leaves_the_right_ones_macro_alone() {
    let mock = Mock::new("typedef int MPI_Fint; enum { MPI_VERSION = 3 };", "");
    let arguments = ["--format=cmake", "--symbol=mpi_init", "--sizeof=mpi_fint", "--value=mpi_version"];
    let cmake = mock.probe(&[], &arguments).succeeds().stdout;
    for line in ["set(HAVE_MPI_INIT 1)", "set(SIZEOF_MPI_FINT 4)", "set(VALUE_MPI_VERSION 3)"] {
        assert!(cmake.contains(line), "{line}");
    }
}
