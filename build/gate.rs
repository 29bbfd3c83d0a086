//! Generates `gate!`, the one consumer of the cfgs.

use std::collections::BTreeSet;

use mpimark_probe::Report;

/// `gate!(MPI_Bcast_init, { present }, { absent })` compiles one of the two blocks.
pub fn definition(report: &Report, uncallable: &BTreeSet<String>) -> String {
    let arm = |pattern: &str, condition: &str| {
        format!(
            "    ({pattern}, $present:block, $absent:block) => \
             {{{{ #[cfg({condition})] $present #[cfg(not({condition}))] $absent }}}};\n"
        )
    };
    let (always, never) = ("true", "false");
    let symbols = report.symbols.iter().filter(|(_, it)| !it.is_type);
    let arms: String = symbols
        .map(|(name, it)| arm(name, if uncallable.contains(name) { never } else { &it.cfg }))
        .collect();
    format!("macro_rules! gate {{\n{arms}{}}}\n", arm("$basic:ident", always))
}

/// Switches off the benchmarks that would meet a closed gate, so that the report stays true of this build.
pub fn withdraw_benchmarks(report: &mut Report, uncallable: &BTreeSet<String>) {
    let usable: BTreeSet<_> = report
        .symbols
        .keys()
        .filter(|name| report.has(name) && !uncallable.contains(*name))
        .cloned()
        .collect();
    for (name, benchmark) in report.benchmarks.iter_mut().filter(|(_, benchmark)| benchmark.enabled) {
        let unmet = benchmark.needs.iter().filter(|any_of| !any_of.iter().any(|it| usable.contains(it)));
        benchmark.missing = unmet.filter_map(|any_of| any_of.first().cloned()).collect();
        benchmark.enabled = benchmark.missing.is_empty();
        if !benchmark.enabled {
            let missing = benchmark.missing.join(", ");
            println!(
                "cargo::warning={name} is off: mpi.h has {missing} only in a form that Rust cannot call"
            );
        }
    }
}
