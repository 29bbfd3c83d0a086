//! Flags, and the names of benchmarks, checks, features and cfgs, are still accepted.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::fixtures::{self, assert_none_lost};
use crate::{features, mpimark, run_as};

/// A command line with every spelling of every flag. The parser refuses an unknown one before it meets `--help`.
fn with_every_flag<'a>(flags: impl Iterator<Item = &'a str>, spelling: usize) -> Vec<&'a str> {
    let words = flags.flat_map(|flag| {
        let names: Vec<&str> = flag.trim_matches(['*', '=']).split(',').collect();
        let value = if flag.contains("--format") { "json" } else { "2" };
        [names[spelling % names.len()]].into_iter().chain(flag.ends_with('=').then_some(value))
    });
    words.chain(["--help"]).collect()
}

#[test]
fn every_flag_is_accepted_in_both_spellings_and_under_both_names() {
    let benchmarks = fixtures::table("benchmarks.txt");
    for paragraph in fixtures::text("flags.txt").split("\n\n").skip(1) {
        let (commands, flags) = paragraph.split_once(':').unwrap();
        for (command, spelling) in commands.split_whitespace().flat_map(|name| [(name, 0), (name, 1)]) {
            mpimark(&[vec![command], with_every_flag(flags.split_whitespace(), spelling)].concat());
            if benchmarks.iter().any(|line| line[0] == command) {
                let shared = flags.split_whitespace().filter(|flag| !flag.starts_with('*'));
                run_as(&format!("osu_{command}"), &with_every_flag(shared, spelling));
            }
        }
    }
    for flag in ["-V", "--version"] {
        assert!(mpimark(&[flag]).contains(env!("CARGO_PKG_VERSION")));
    }
    for flag in ["-v", "--version"] {
        assert!(run_as("osu_bw", &[flag]).contains(env!("CARGO_PKG_VERSION")));
    }
}

fn first_words(text: &str, count: usize) -> BTreeSet<String> {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split_whitespace().take(count).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn every_benchmark_is_listed_in_its_folder() {
    assert_none_lost(
        &first_words(&fixtures::text("benchmarks.txt"), 2),
        &first_words(&mpimark(&["list"]), 2),
    );
}

#[test]
fn every_check_keeps_its_name() {
    let listed = mpimark(&["check", "--list"]);
    assert_none_lost(&first_words(&fixtures::text("checks.txt"), 1), &first_words(&listed, 1));
}

#[test]
fn every_cfg_and_every_field_of_the_feature_report_is_still_there() {
    let cfgs = |report: &Value| {
        let symbols = report["symbols"].as_object().unwrap().iter();
        symbols.map(|(name, symbol)| format!("{name} {}", symbol["cfg"])).collect()
    };
    // Which symbols have a reason, and which lists are empty, depends on the library.
    let fields = |report: &Value| {
        let entries = |section: &str| report[section].as_object().unwrap();
        let sections = ["symbols", "features", "benchmarks"];
        let mut fields = fixtures::fields(&json!([report["schema"], report["library"]]));
        for (section, (name, entry)) in
            sections.iter().flat_map(|it| entries(it).iter().map(move |e| (it, e)))
        {
            fields.insert(format!("{section}.{name}"));
            fields.extend(entry.as_object().unwrap().keys().map(|field| format!("{section}.*.{field}")));
        }
        fields
    };
    let (released, now) = (fixtures::json("features.json"), features());
    assert_none_lost(&cfgs(&released), &cfgs(&now));
    assert_none_lost(&fields(&released), &fields(&now));
}

#[test]
fn every_format_of_the_feature_report_is_accepted() {
    for format in ["text", "json", "markdown", "c-header", "cmake"] {
        assert!(mpimark(&["features", "--format", format]).to_lowercase().contains("sessions"), "{format}");
    }
}
