//! Runs inside mpi-sys's build script, and answers its question with mpimark-probe's discovery.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, process};

use mpimark_probe::Mpi;

/// The fields that mpi-sys reads. Only `include_paths` is filled: a wrapper's compiler may be missing, and
/// a list of libraries cannot carry the order and the flags of the link, so mpimark's build script links.
#[derive(Default)]
pub struct Library {
    pub mpicc: Option<String>,
    pub libs: Vec<String>,
    pub lib_paths: Vec<PathBuf>,
    pub include_paths: Vec<PathBuf>,
}

/// Ends the build script on an error, where mpi-sys would bury the message under a panic.
pub fn probe() -> Result<Library, Vec<Box<dyn Error>>> {
    let include_paths = include_paths().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        process::exit(2)
    });
    Ok(Library { include_paths, ..Library::default() })
}

fn include_paths() -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let mpi = Mpi::find()?;
    mpi.emit_rerun_conditions();
    clang_sys::load().map_err(|cause| {
        format!(
            "libclang is needed to read mpi.h: {cause}\n\
             Install libclang-dev (Debian, Ubuntu) or clang-devel (Fedora, SUSE), or set LIBCLANG_PATH."
        )
    })?;

    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?).join("forward");
    let directives: String = mpi.preprocessor_flags().iter().filter_map(|flag| directive(flag)).collect();
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("mpi.h"), directives + include_str!("forward.h") + &conversions())?;
    // CPPFLAGS may add to the installation's own.
    let further =
        mpi.preprocessor_flags().iter().filter_map(|flag| flag.strip_prefix("-I")).map(PathBuf::from);
    Ok([folder].into_iter().chain(mpi.include_folders()).chain(further).collect())
}

/// See forward.h.
fn conversions() -> String {
    let kinds = ["Comm", "Errhandler", "File", "Group", "Info", "Message", "Op", "Request", "Type", "Win"];
    let define = |name: String, result: &str| {
        format!("#undef {name}\n#define {name}(it) MPIMARK_UNUSED(it, {result})\n")
    };
    let both = |kind: &str| {
        let handle = format!("MPI_{}", kind.replace("Type", "Datatype"));
        define(format!("MPI_{kind}_c2f"), "int") + &define(format!("MPI_{kind}_f2c"), &handle)
    };
    kinds.map(both).concat()
}

/// A `-D`, `-U` or `-include` flag as a line of C.
fn directive(flag: &str) -> Option<String> {
    if let Some(definition) = flag.strip_prefix("-D") {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        return Some(format!("#define {name} {value}\n"));
    }
    let undefine = flag.strip_prefix("-U").map(|name| format!("#undef {name}\n"));
    undefine.or_else(|| flag.strip_prefix("-include").map(|file| format!("#include \"{file}\"\n")))
}
