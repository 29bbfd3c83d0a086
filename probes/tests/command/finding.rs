//! Which MPI is found, and what is said when none is.

use std::os::unix::fs::symlink;

use mpimark_probe::{Mpi, Probe};

use crate::mock::{FLAGS, JSON, Mock, declarations, definitions, probe};
use crate::support::{Sandbox, path_from, skip_for_want_of};

/// No real MPI has this, so finding it shows that the mock was probed.
const MARK: &str = "MPI_Only_in_the_mock";

#[track_caller]
fn assert_finds_the_mock(settings: &[(&str, &str)]) {
    assert!(probe(settings, &[JSON, ["--symbol", MARK]].concat()).report().has(MARK));
}

#[test]
fn a_bad_setting_is_named_and_no_other_mpi_is_tried() {
    let good = Mock::with([MARK]);
    let path = path_from(&good.sandbox.path("bin"));
    assert_finds_the_mock(&[("PATH", &path), ("MPICC", "")]);
    let unbalanced = good.sandbox.wrapper("unbalanced", "cc \"-I");
    for (name, value) in [
        ("MPICC", "/nonexistent"),
        ("MPICC", "false"),
        ("MPICC", "true"),
        ("MPICC", "echo"),
        ("MPICC", "'"),
        ("MPICC", &unbalanced),
        ("MPI_PKG_CONFIG", "typo"),
        ("CRAY_MPICH_DIR", "/nonexistent"),
        ("MPIMARK_RPATH", "perhaps"),
    ] {
        let run = probe(&[("PATH", &path), (name, value)], &[]).ends(2, &[&format!("{name}={value}")]);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn without_any_mpi_it_says_what_was_tried_and_what_to_do() {
    let phrases = ["MPICC", "MPI_PKG_CONFIG", "Cray", "mpicc", "pkg-config", "apt install", "module load"];
    probe(&[("PATH", &Sandbox::new().path(""))], &[]).ends(2, &phrases);
}

#[test]
fn intels_placeholder_and_a_missing_compiler_do_no_harm() {
    let mock = Mock::with([MARK]);
    mock.set_wrapper(&format!("no-such-cc {}", FLAGS.replace("$root", "I_MPI_SUBSTITUTE_INSTALLDIR")));
    assert_finds_the_mock(&[("MPICC", &mock.wrapper)]);
}

#[test]
fn mpicc_may_carry_arguments() {
    let mock = Mock::with([MARK]);
    let wrapper = mock.sandbox.script("picky", "[ \"$1\" = -mpi-abi ] && exec \"$root/bin/mpicc\"");
    assert_finds_the_mock(&[("MPICC", &format!("'{wrapper}' -mpi-abi"))]);
}

#[test]
fn cray_is_found_by_its_driver_or_its_folder() {
    let mock = Mock::with([MARK]);
    let driver = mock.sandbox.cray_driver(r#"-I"$root/include""#, r#"-L"$root/lib" -Wl,--as-needed,-lmpi"#);
    assert_finds_the_mock(&[("MPICC", &driver)]);
    assert_finds_the_mock(&[("PATH", &path_from(&mock.sandbox.path("craype")))]);
    assert_finds_the_mock(&[("CRAY_MPICH_DIR", &mock.sandbox.path(""))]);
    std::fs::remove_file(&mock.wrapper).unwrap();
    assert_finds_the_mock(&[("CRAY_MPICH_DIR", &mock.sandbox.path(""))]);
}

#[test]
fn a_cray_driver_without_an_mpi_module_is_passed_over() {
    let mock = Mock::with([MARK]);
    mock.sandbox.cray_driver("-I/opt/libsci", "-lsci_gnu");
    let folders = format!("{}:{}", mock.sandbox.path("craype"), mock.sandbox.path("bin"));
    assert_finds_the_mock(&[("PATH", &path_from(&folders))]);
}

#[test]
fn pkg_config_gives_folders_libraries_and_definitions() {
    if std::process::Command::new("pkg-config").arg("--version").output().is_err() {
        return skip_for_want_of("pkg-config");
    }
    let mock = Mock::new(&format!("#if MODE == 2\n{}#endif", declarations([MARK])), &definitions([MARK]));
    let root = mock.sandbox.path("").replace(' ', "\\ ");
    let flags = format!("Cflags: -I{root}include -DMODE=2\nLibs: -L{root}lib -lmpi\n");
    let file = mock
        .sandbox
        .write("lib/pkgconfig/mpich.pc", &format!("Name: m\nDescription: m\nVersion: 1\n{flags}"));
    assert_finds_the_mock(&[
        ("MPI_PKG_CONFIG", "mpich"),
        ("PKG_CONFIG_PATH", &mock.sandbox.path("lib/pkgconfig")),
    ]);
    probe(&[("MPI_PKG_CONFIG", &file)], &[]).ends(2, &["PKG_CONFIG_PATH"]);

    let without_spaces = tempfile::tempdir().unwrap();
    let folder = format!("{}/mpich", without_spaces.path().display());
    symlink(mock.sandbox.path(""), &folder).unwrap();
    assert_finds_the_mock(&[("MPI_PKG_CONFIG", &format!("{folder}/lib/pkgconfig/mpich.pc"))]);
    assert_finds_the_mock(&[("CRAY_MPICH_DIR", &folder)]);
}

#[test]
fn static_archives_keep_their_order() {
    let library = format!("int transport(void);\nint {MARK}(int it) {{ return transport(); }}");
    let mock = Mock::built_by("cc", "lib/libmpi.a", &declarations([MARK]), &library);
    mock.sandbox.library("cc", "lib/libtransport.a", "int transport(void) { return 0; }", &[]);
    mock.set_wrapper(r#"cc -I"$root/include" "$root/lib/libmpi.a" -L "$root/lib" -ltransport"#);
    assert_finds_the_mock(&[("MPICC", &mock.wrapper)]);
    assert_eq!(Probe::new(&Mpi::from_wrapper(&mock.wrapper).unwrap()).run().unwrap().library_file, None);
}

#[test]
fn the_library_file_is_found_behind_a_linker_script() {
    let mock = Mock::built_by("cc", "lib/libreal.so", "", "");
    mock.sandbox.write("lib/libmpi.so", "INPUT(-lreal)");
    let findings = Probe::new(&Mpi::from_wrapper(&mock.wrapper).unwrap()).run().unwrap();
    let root = std::fs::canonicalize(mock.sandbox.path("")).unwrap();
    assert_eq!(findings.library_file, Some(root.join("lib/libreal.so")));
    assert_eq!(findings.prefix(), Some(root.as_path()));
}

#[test]
fn the_launcher_follows_the_wrapper_through_alternatives() {
    let Mock { sandbox, .. } = Mock::new("", "");
    let other = sandbox.script("bin/mpiexec", "");
    let ours = sandbox.script("bin/mpiexec.ours", "");
    let launcher = |wrapper| Mpi::from_wrapper(&sandbox.path(wrapper)).unwrap().launcher().unwrap();
    assert_eq!(launcher("bin/mpicc"), std::path::Path::new(&other));
    for (link, target) in [("bin/mpicc.ours", "bin/mpicc"), ("mpi", "bin/mpicc.ours"), ("bin/chosen", "mpi")]
    {
        symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    assert_eq!(launcher("bin/chosen"), std::path::Path::new(&ours));
}

/// Two libraries that a report tells apart by `MPI_Put`.
fn with_and_without_put() -> (Mock, Mock) {
    (Mock::with(["MPI_Put"]), Mock::with([]))
}

#[test]
fn a_wrapper_in_cc_names_the_mpi_and_must_agree_with_mpicc() {
    let (named, other) = with_and_without_put();
    let (cc, path) = (("CC", &*named.wrapper), ("PATH", &*path_from(&other.sandbox.path("bin"))));
    assert!(probe(&[cc, path], &JSON).report().has("MPI_Put"));
    assert!(probe(&[cc, ("MPICC", &named.wrapper)], &JSON).report().has("MPI_Put"));
    assert!(probe(&[cc], &["--libs=-lmpi", "--format=json"]).report().has("MPI_Put"));
    probe(&[cc, ("MPICC", &other.wrapper)], &[]).ends(2, &["MPICC=", " CC=", "two MPIs"]);
}

#[test]
fn mpi_home_is_the_last_resort_and_otherwise_gets_a_note() {
    let (home, other) = with_and_without_put();
    // The tools that the prober needs, and no mpicc.
    for tool in ["cc", "as", "ld", "cat"] {
        home.sandbox.script(&format!("tools/{tool}"), &format!("PATH=/usr/bin:/bin exec {tool} \"$@\""));
    }
    for name in ["MPI_HOME", "MPI_ROOT"] {
        let setting = (name, &*home.sandbox.path(""));
        assert!(
            !other.probe(&[setting], &JSON).ends(0, &[name, "not the MPI in use"]).report().has("MPI_Put")
        );
        assert_eq!(home.probe(&[setting], &[]).succeeds().stderr, "");
        assert!(probe(&[setting, ("PATH", &home.sandbox.path("tools"))], &JSON).report().has("MPI_Put"));
    }
}

#[test]
fn cppflags_reach_the_probes() {
    let mock = Mock::new("#ifdef OLD\nenum { MPI_UB };\n#endif", "");
    assert_eq!(
        ["", "-D OLD", "-Wp,-DOLD", "-Wp,-DA,-DOLD"]
            .map(|it| mock.probe(&[("CPPFLAGS", it)], &JSON).report().has("MPI_UB")),
        [false, true, true, true]
    );
}

#[test]
fn given_flags_beat_every_setting() {
    let (named, other) = with_and_without_put();
    let [cflags, libs] = [("-I", "include"), ("", "lib/libmpi.so")]
        .map(|(flag, path)| format!("{flag}'{}'", named.sandbox.path(path)));
    let arguments = [&JSON[..], &["--cflags", &cflags, "--libs", &libs]].concat();
    assert!(probe(&[("MPICC", &other.wrapper)], &arguments).report().has("MPI_Put"));
    probe(&[], &["--cflags", "'open"]).ends(2, &["'open"]);
    probe(&[], &["--meson", "nowhere"]).ends(2, &["nowhere/meson-info"]);
}
