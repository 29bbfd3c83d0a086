//! The C example through each build system, on a library that has the gated procedure and one that lacks it.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::examples::{PROBES, command, copy};
use crate::mock::{FLAGS, Mock};
use crate::support::{path_from, run, skip_for_want_of};

const HEADER: &str = "typedef int MPI_Request;
    #define MPI_VERSION 3
    #define MPI_SUBVERSION 1
    enum { MPI_INT, MPI_COMM_WORLD, MPI_INFO_NULL, MPI_STATUS_IGNORE };
    int MPI_Comm_rank(int, int *), MPI_Bcast(void *, int, int, int, int);
    int MPI_Bcast_init(void *, int, int, int, int, int, int *);
    int MPI_Start(int *), MPI_Wait(int *, int), MPI_Request_free(int *);";
const FILES: [&str; 6] =
    ["broadcast.c", "Makefile", "CMakeLists.txt", "configure.ac", "autoconf.mk.in", "meson.build"];

/// `script` builds `broadcast`, with the library under `$root`. The `mpicc` on `PATH` is another MPI's.
fn builds(tool: &str, script: &str) {
    if Command::new(tool).arg("--version").output().is_err() {
        return skip_for_want_of(tool);
    }
    for (called, others) in [
        ("MPI_Bcast", &[][..]),
        ("MPI_Bcast_init", &["MPI_Bcast", "MPI_Start", "MPI_Wait", "MPI_Request_free"]),
    ] {
        let rank = "int MPI_Comm_rank(int comm, int *rank) { return *rank = 0; }\n".to_owned();
        let procedures =
            others.iter().chain([&called]).map(|name| format!("int {name}(void) {{ return 0; }}\n"));
        let (mock, decoy) = (Mock::new(HEADER, &(rank + &procedures.collect::<String>())), Mock::new("", ""));
        mock.sandbox.script("bin/mpicc", &wrapper());

        // Autoconf refuses a folder with a space.
        let folder = tempfile::tempdir().unwrap();
        let Some(()) = copy("gated-c", &FILES, folder.path()) else { return };
        let [root, bin] = ["mpi", "bin"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink(mock.sandbox.path(""), &root).unwrap();
        fs::create_dir(&bin).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_mpimark-probe"), bin.join("mpimark-probe")).unwrap();

        let mut shell = command("sh", folder.path());
        shell.env("PATH", path_from(&format!("{}:{}", bin.display(), decoy.sandbox.path("bin"))));
        shell.env("root", &root).env("share", Path::new(PROBES).join("../share"));
        run(shell.args(["-ec", script])).succeeds();
        let program =
            run(Command::new(folder.path().join("broadcast")).env("LD_LIBRARY_PATH", root.join("lib")));
        assert_eq!(program.stdout, format!("rank 0 has 42 from {called}\n"), "{}", program.stderr);
    }
}

/// It compiles, and answers the questions of MPICH's wrapper and of Open MPI's.
fn wrapper() -> String {
    format!(
        r#"root=$(dirname "$(dirname "$0")")
case $1 in
-show) echo cc {FLAGS} ;;
--showme:compile) echo "-I$root/include" ;;
--showme:link) echo "-L$root/lib -lmpi" ;;
--showme:version) echo "Open MPI 4.1.0" ;;
*) exec cc "$@" {FLAGS} ;;
esac"#
    )
}

#[test]
fn make() {
    builds("make", r#"make MPICC="$root/bin/mpicc" CFLAGS='-Wall -Werror'"#);
}

const CMAKE: &str =
    r#"cmake -S . -B build -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$PWD" -Dmpimark_DIR="$share/cmake/mpimark""#;

#[test]
fn cmake_with_a_wrapper_or_as_its_compiler() {
    for variable in ["MPI_C_COMPILER", "CMAKE_C_COMPILER"] {
        builds("cmake", &format!(r#"{CMAKE} -D{variable}="$root/bin/mpicc"; cmake --build build"#));
    }
}

#[test]
fn cmake_without_a_wrapper() {
    let found =
        r#"-DMPI_C_HEADER_DIR="$root/include" -DMPI_C_LIB_NAMES=mpi -DMPI_mpi_LIBRARY="$root/lib/libmpi.so""#;
    // CMake would add the headers of any MPI that pkg-config knows.
    builds(
        "cmake",
        &format!(
            "PKG_CONFIG_LIBDIR=/nonexistent {CMAKE} -DMPI_SKIP_COMPILER_WRAPPER=ON {found}; cmake --build build"
        ),
    );
}

#[test]
fn autoconf_with_a_wrapper_or_with_flags() {
    for settings in
        [r#"CC="$root/bin/mpicc""#, r#"CPPFLAGS="-I$root/include" LDFLAGS="-L$root/lib" LIBS=-lmpi"#]
    {
        let prepare = r#"export LD_LIBRARY_PATH="$root/lib"; aclocal -I "$share/aclocal"; autoconf"#;
        let agrees =
            r#"grep -q "Persistent broadcast: $(grep -c 'define HAVE_MPI_BCAST_INIT ' mpi_features.h)" log"#;
        builds("aclocal", &format!("{prepare}; ./configure {settings} >log; {agrees}; make -f autoconf.mk"));
    }
}

#[test]
fn meson_with_a_native_file() {
    builds(
        "meson",
        r#"cp -r "$share/mpimark/meson" mpimark
        printf "[binaries]\nmpicc = '%s'\n" "$root/bin/mpicc" >native.ini
        PKG_CONFIG_LIBDIR=/nonexistent meson setup build --native-file native.ini
        ninja -C build
        cp build/broadcast ."#,
    );
}
