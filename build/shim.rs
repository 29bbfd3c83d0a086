//! Compiles the C shim, and binds it together with the procedures that were found.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::path::Path;

use mpimark_probe::{Findings, Mpi};

use crate::{dispatch, weak};

const SOURCE: &str = "src/mpi/shim.c";
const POINTERS: &str = "src/mpi/procedures.c";
const HEADER: &str = "src/mpi/shim.h";

pub struct Shim {
    /// Rust items, for a module that imports all of mpi-sys.
    pub bindings: String,
    /// Procedures that C can call and Rust cannot: macros that do work of their own, and inline functions.
    pub uncallable: BTreeSet<String>,
    /// See [`dispatch::definition`].
    pub dispatch: String,
    /// Set up for C that calls this MPI, with a `HAS_` macro for each symbol that it has.
    pub compiler: cc::Build,
}

pub fn build(mpi: &Mpi, findings: &Findings, out: &Path) -> Result<Shim, Box<dyn Error>> {
    [SOURCE, POINTERS, HEADER].iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
    let report = &findings.report;
    let values = report.symbols.iter().filter(|(_, it)| it.status.is_available() && !it.is_type);
    let available: Vec<_> = values.map(|(name, _)| name.as_str()).collect();
    let defines: String =
        available.iter().map(|it| format!("#define HAS_{} 1\n", it.to_uppercase())).collect();
    let prelude = out.join("prelude.h");
    fs::write(&prelude, defines + mpi.includes())?;
    let prelude = ["-include".to_owned(), prelude.display().to_string()];

    // rustc's linker cannot read the C compiler's link-time-optimisation objects.
    let flags = mpi.compile_flags().into_iter().chain(prelude.clone()).chain(["-fno-lto".into()]);
    let mut compiler = cc::Build::new();
    compiler.flags(flags).clone().file(SOURCE).try_compile("mpimark_shim")?;

    // Binding every procedure, not only those of mpi-ext.h, shows which of them Rust can call.
    let procedures =
        available.into_iter().filter(|it| it.starts_with("MPI") && it.contains(char::is_lowercase));
    let targets: Vec<_> = procedures.map(|name| (name, findings.alias(name).unwrap_or(name))).collect();
    let wanted: Vec<_> = targets.iter().flat_map(|&(name, target)| [name, target]).collect();
    let items = bindgen::builder()
        .header(HEADER)
        .clang_args(mpi.preprocessor_flags().iter().chain(&prelude))
        .allowlist_item("mpimark_.*")
        .allowlist_function(wanted.join("|"))
        .allowlist_recursively(false)
        .formatter(bindgen::Formatter::None)
        .generate()
        .map_err(|error| format!("bindgen cannot read {HEADER}: {error}"))?
        .to_string();

    let is_bound = |name: &str| items.contains(&format!("fn {name} ("));
    let (mut exports, mut callable, mut uncallable) = (String::new(), BTreeSet::new(), BTreeSet::new());
    for (name, target) in targets {
        if let Some(bound) = [target, name].into_iter().find(|name| is_bound(name)) {
            exports += &format!("{name}, ");
            callable.insert((name, bound));
        } else if !is_bound(&name.replacen("MPI_", "mpimark_", 1)) {
            uncallable.insert(name.to_owned());
        }
    }
    let (pragmas, list) = (out.join("weak.h"), out.join("procedures.h"));
    fs::write(&pragmas, weak::pragmas(mpi, findings, &callable))?;
    fs::write(list, weak::list(&callable))?;
    compiler.flag("-include").flag(pragmas);
    // The library's deprecated procedures get a pointer too.
    compiler.clone().flag("-w").include(out).file(POINTERS).try_compile("mpimark_procedures")?;

    let pointers = weak::pointers(&items, &callable);
    // A name that is exported one by one hides mpi-sys's, where two globs would clash.
    let bindings = format!(
        "#[allow(warnings, unsafe_code, clippy::all)]\nmod shim {{\nuse mpi_sys::*;\n{items}\n}}\n\
         mod pointers {{\nuse mpi_sys::*;\n{pointers}\n}}\n\
         #[allow(unused_imports)]\npub use {{pointers::{{{exports}}}, shim::*}};\n"
    );
    Ok(Shim { bindings, uncallable, dispatch: dispatch::definition(&items, &callable), compiler })
}
