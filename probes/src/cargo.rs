//! The edge towards Cargo: the only place that prints directives.
//!
//! They have one colon, because Cargo refuses two from a package that supports Rust before 1.77.

use std::env;
use std::path::Path;

use crate::catalogue::cfg;
use crate::stale::check_mpi_sys;
use crate::{Coverage, Error, Findings, Mpi, Probe, Report};

/// Does all that a build script needs: finds MPI, probes it, applies `MPIMARK_DISABLE` and
/// `MPIMARK_REQUIRE`, and tells Cargo the cfgs, the link flags and when to run the script again.
///
/// # Errors
/// If no working MPI is found, a setting is wrong, or a requirement is not met.
pub fn configure() -> Result<(Mpi, Findings), Error> {
    let mpi = Mpi::find()?;
    mpi.emit_rerun_conditions();
    mpi.notes().iter().for_each(|note| println!("cargo:warning={note}"));
    check_mpi_sys(&mpi)?;
    let mut findings = Probe::new(&mpi).run()?;
    findings.library_file.iter().for_each(|file| watch(file));

    let report = &mut findings.report;
    apply_setting("MPIMARK_DISABLE", |list| report.disable(list))?;
    apply_setting("MPIMARK_REQUIRE", |list| report.require(list))?;
    report.emit_cfgs();
    mpi.emit_link_flags();
    Ok((mpi, findings))
}

fn apply_setting(variable: &str, apply: impl FnOnce(&str) -> Result<(), Error>) -> Result<(), Error> {
    println!("cargo:rerun-if-env-changed={variable}");
    let list = env::var_os(variable).unwrap_or_default();
    apply(&list.to_string_lossy()).map_err(|error| error.about(variable))
}

fn watch(path: &Path) {
    // Cargo takes a missing file for a changed one, on every build.
    if path.exists() {
        println!("cargo:rerun-if-changed={}", path.display());
    }
}

impl Mpi {
    /// Has Cargo run the build script again when a setting or a file that led to this MPI changes.
    pub fn emit_rerun_conditions(&self) {
        self.variables.iter().for_each(|name| println!("cargo:rerun-if-env-changed={name}"));
        self.source_paths().iter().for_each(|path| watch(path));
    }

    /// Has Cargo link this package's programs and tests against the MPI, in the order that it asks for.
    pub fn emit_link_flags(&self) {
        // rustc names the C library before these flags, which is too early for a static MPI.
        for flag in self.link_flags().iter().map(String::as_str).chain(["-lc"]) {
            println!("cargo:rustc-link-arg={flag}");
        }
    }
}

impl Report {
    /// Declares every cfg to Cargo, and sets those of the available symbols and snippets and the full features.
    pub fn emit_cfgs(&self) {
        let snippets = self.snippets.iter().map(|(name, build)| (name.clone(), build.available));
        for (name, is_available) in self.verdicts_in_capitals().into_iter().chain(snippets) {
            println!("cargo:rustc-check-cfg=cfg({})", cfg(&name));
            if is_available {
                println!("cargo:rustc-cfg={}", cfg(&name));
            }
        }
        for (name, feature) in &self.features {
            println!("cargo:rustc-check-cfg=cfg(mpi_feature, values({name:?}))");
            if feature.status == Coverage::Full {
                println!("cargo:rustc-cfg=mpi_feature={name:?}");
            }
        }
    }
}
