//! The formats for build systems, as read by a C compiler and by CMake.

use std::fs;
use std::process::Command;

use mpimark_probe::{Format, Report};

use crate::mock::Mock;
use crate::support::{SETTINGS, Sandbox, run, skip_for_want_of};

const VENDOR: &str = r#"a" */ ??/ \n ${HOME} @HOME@ ;) # é1 \"#;

/// Whether each macro must be true for [`report`].
const ANSWERS: [(&str, bool); 9] = [
    ("HAVE_MPI_PUT", true),
    ("HAVE_MPI_GET", false),
    ("HAVE_MPI_BCAST_INIT", false),
    ("HAVE_MPI_ERR_SESSION", true),
    ("HAVE_DECL_MPI_ERR_SESSION", true),
    ("HAVE_DECL_MPI_ABSENT", false),
    ("HAVE_MPI_TWIN", false),
    ("HAVE_MPI_FEATURE_SESSIONS", false),
    ("HAVE_MPI_FEATURE_ODD_NAME", true),
];

fn report() -> Report {
    let header = "int MPI_Put(int), MPI_Get(int);\nenum { MPI_ERR_SESSION, MPI_TWIN };";
    let mock = Mock::new(header, "int MPI_Put(int it) { return it; }");
    let extras = ["MPI_ERR_SESSION", "MPI_ABSENT", "MPI_TWIN", "MPI_Twin"].map(|name| ["--symbol", name]);
    let mut report = mock.report(extras.as_flattened());
    let mut feature = report.features["sessions"].clone();
    feature.status = mpimark_probe::Coverage::Full;
    report.features.insert("odd)name".into(), feature);
    report.library.vendor = VENDOR.into();
    report
}

#[test]
fn a_c_compiler_reads_the_verdicts_and_the_vendor() {
    let sandbox = Sandbox::new();
    sandbox.write("found.h", &report().render(Format::CHeader, false));
    let check = |(name, yes): (&str, bool)| match yes || name.starts_with("HAVE_DECL_") {
        true => format!("#if {name} != {}\n#error {name}\n#endif\n", u8::from(yes)),
        false => format!("#ifdef {name}\n#error {name}\n#endif\n"),
    };
    let main = "int main(void) { return fputs(MPIMARK_MPI_VENDOR, stdout) < 0; }\n";
    let includes = "#include <stdio.h>\n#include \"found.h\"\n#include \"found.h\"\n";
    let source = sandbox.write("main.c", &[includes, &ANSWERS.map(check).concat(), main].concat());
    let strict = ["-std=c89", "-pedantic", "-Wall", "-Wundef", "-Werror"];
    run(Command::new("cc").args(strict).args([&source, "-o", &sandbox.path("main")])).succeeds();
    assert_eq!(run(&mut Command::new(sandbox.path("main"))).succeeds().stdout, VENDOR);
}

#[test]
fn cmake_reads_the_verdicts_and_the_vendor() {
    if Command::new("cmake").arg("--version").output().is_err() {
        return skip_for_want_of("cmake");
    }
    let check = |(name, yes)| {
        format!("if({} {name})\nmessage(FATAL_ERROR {name})\nendif()\n", if yes { "NOT" } else { "" })
    };
    let script = report().render(Format::Cmake, false) + &ANSWERS.map(check).concat();
    let sandbox = Sandbox::new();
    let script = sandbox.write("found.cmake", &(script + "message(\"${MPIMARK_MPI_VENDOR}\")\n"));
    assert_eq!(run(Command::new("cmake").args(["-P", &script])).succeeds().stderr, format!("{VENDOR}\n"));
}

#[test]
fn every_format_has_the_same_bytes_from_any_working_and_temporary_folder() {
    let mock = Mock::new("int MPI_Put(int);\n#define MPI_Get +", "");
    for format in Format::NAMES {
        let [first, second] = ["here", "somewhere/else"].map(|place| {
            let (working, temporary) = (mock.sandbox.path(place), mock.sandbox.path(&format!("{place}/tmp")));
            fs::create_dir_all(&temporary).unwrap();
            let mut command = Command::new(env!("CARGO_BIN_EXE_mpimark-probe"));
            SETTINGS.iter().fold(&mut command, Command::env_remove);
            command.args(["--mpicc", &mock.wrapper, "--verbose", "--format", format]);
            run(command.current_dir(working).env("TMPDIR", temporary)).succeeds().stdout
        });
        assert!(first.to_uppercase().contains("MPI_PUT") && !first.contains("an mpi "), "{first}");
        assert_eq!(first, second, "{format}");
    }
}
