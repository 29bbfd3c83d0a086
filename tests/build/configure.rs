//! `./configure`, in a folder of its own. `scripts/check-reframe` goes on to `make` and `make install`.

use std::fs;

use crate::project::{clean_command, installed};
use crate::support::{Run, Sandbox, run};

fn configure(folder: &Sandbox, arguments: &[&str]) -> Run {
    let mut command = clean_command(concat!(env!("CARGO_MANIFEST_DIR"), "/configure"));
    command.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/configure"));
    run(command.current_dir(folder.path("")).args(arguments))
}

#[test]
fn what_cannot_be_done_is_refused_by_name() {
    let folder = Sandbox::new();
    let options = "--enable-openacc --enable-ncclomb --disable-c \
                   CC=oshcc --host=s390x-linux-gnu --libexecdir=/elsewhere --enable-mpi5 stray";
    for option in options.split_whitespace() {
        configure(&folder, &[option]).ends(2, &[option]);
    }
    configure(&folder, &["--prefix=some/dir"]).ends(2, &["absolute"]);
    assert!(configure(&folder, &["--help"]).succeeds().stdout.contains("[/usr/local]"));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn a_packagers_line_gives_the_report_and_an_unmet_mpi4_no_makefile() {
    let Some(wrapper) = installed("mpich-3.4/bin/mpicc") else { return };
    let (folder, cc, prefix) = (Sandbox::new(), format!("CC={wrapper}"), "/opt/it's $(here) `now`");
    let line = [
        &cc,
        "CXX=mpicxx",
        "LDFLAGS=-lrt",
        "--enable-cuda",
        "--with-rocm=/opt",
        "--enable-sycl",
        "--enable-papi",
        "--disable-silent-rules",
        "--build",
        "any",
        "--prefix",
        prefix,
    ];
    assert!(configure(&folder, &line).succeeds().stdout.contains("MPICH 3.4"));
    let show = r#". ./config.sh; printf '%s|' "$configured_prefix" "$MPICC" "$CC" $RUSTFLAGS"#;
    let settings = run(clean_command("sh").current_dir(folder.path("")).args(["-c", show])).succeeds().stdout;
    assert!(
        settings.starts_with(&format!("{prefix}|{wrapper}||")) && settings.ends_with("=-lrt|"),
        "{settings}"
    );

    assert!(fs::read_to_string(folder.path("config.sh")).unwrap().contains("export PATH="));
    assert!(fs::exists(folder.path("Makefile")).unwrap());
    configure(&folder, &[&cc, "--enable-mpi4"]).ends(1, &["mpi-4.0", "MPI_Session_init"]);
    assert!(!fs::exists(folder.path("Makefile")).unwrap());
}
