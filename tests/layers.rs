//! The walls between the modules of `src/`, as docs/architecture.md describes them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;

/// From the top. A module may use only those on later lines.
const LAYERS: &[&[&str]] = &[
    &["commands"],
    &["cli"],
    &["launch", "output"],
    &["checks", "links"],
    &["benchmarks"],
    &["job"],
    &["measure"],
    &["validate"],
    &["mpi"],
    &["device"],
    &["built"],
    &["error"],
    &["invocation", "random", "surroundings"],
];

/// The supervisor must outlive whatever the library does, so it uses nothing that calls MPI.
const CALLS_MPI: [&str; 8] = ["checks", "links", "benchmarks", "job", "measure", "validate", "mpi", "device"];
const MAY_BE_UNSAFE: [&str; 3] = ["mpi", "device", "checks"];

/// A module's path from the crate's root.
type Module = Vec<String>;

/// The source of each module under `folder`, without its comments and its tests.
fn sources(folder: &Path, parent: &Module, found: &mut BTreeMap<Module, String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = if name == "mod" { parent.clone() } else { [&parent[..], &[name.into()]].concat() };
        if path.is_dir() {
            sources(&path, &module, found);
        } else if path.extension().unwrap() == "rs" && !["lib", "main", "tests"].contains(&name) {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            found.insert(
                module,
                code.map(|line| line.split("//").next().unwrap().to_owned() + "\n").collect(),
            );
        }
    }
}

fn project() -> BTreeMap<Module, String> {
    let mut found = BTreeMap::new();
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new(), &mut found);
    found
}

/// The modules that `source` names, each as the innermost one on a path. rustfmt leaves braces one deep.
fn imports(module: &Module, source: &str, all: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let paths = Regex::new(r"\b((?:\w+::)+)(?:\{([^}]*)\}|(\w+))").unwrap();
    let mut named = BTreeSet::new();
    for path in paths.captures_iter(source) {
        for last in path.get(2).or(path.get(3)).unwrap().as_str().split(',') {
            let mut target = module.clone();
            for part in path[1].split_terminator("::").chain(last.trim().split("::")) {
                match part {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    _ => target.push(part.into()),
                }
            }
            let innermost =
                (1..=target.len()).rev().map(|len| &target[..len]).find(|it| all.contains_key(*it));
            named.extend(innermost.filter(|&it| it != module).map(<[String]>::to_vec));
        }
    }
    named
}

fn imports_against_the_layers(all: &BTreeMap<Module, String>) -> Vec<String> {
    let depth = |name: &str| {
        LAYERS
            .iter()
            .position(|layer| layer.contains(&name))
            .unwrap_or_else(|| panic!("{name} is in no layer"))
    };
    let mut wrong = Vec::new();
    for (module, source) in all {
        let (from, own_depth) = (&*module[0], depth(&module[0]));
        for to in imports(module, source, all).iter().map(|target| &*target[0]).filter(|&to| to != from) {
            if depth(to) <= own_depth || (from == "launch" && CALLS_MPI.contains(&to)) {
                wrong.push(format!("{} uses {to}", module.join("::")));
            }
        }
    }
    wrong
}

/// The files that are on a circle of imports, or between two.
fn circles(all: &BTreeMap<Module, String>) -> Vec<String> {
    let mut left: BTreeMap<&Module, _> =
        all.iter().map(|(it, source)| (it, imports(it, source, all))).collect();
    loop {
        let is_at_an_end = |(module, used): &(&&Module, &BTreeSet<Module>)| {
            !used.iter().any(|it| left.contains_key(it)) || !left.values().any(|used| used.contains(**module))
        };
        let Some((&end, _)) = left.iter().find(is_at_an_end) else {
            return left.keys().map(|module| module.join("::")).collect();
        };
        left.remove(end);
    }
}

#[test]
fn each_module_uses_only_the_layers_below_it() {
    assert_eq!(imports_against_the_layers(&project()), [""; 0]);
}

#[test]
fn no_files_import_one_another_in_a_circle() {
    assert_eq!(circles(&project()), [""; 0]);
}

#[test]
fn unsafe_code_stays_where_raw_calls_are() {
    let lifts_the_ban = project().into_iter().filter(|(_, source)| source.contains("unsafe_code"));
    let modules: BTreeSet<String> = lifts_the_ban.map(|(module, _)| module[0].clone()).collect();
    assert_eq!(modules, MAY_BE_UNSAFE.map(String::from).into());
}

#[test]
fn a_wrong_import_is_noticed_however_it_is_written() {
    let with = |module: &str, line: &str| {
        let mut all = project();
        all.get_mut(&module.split("::").map(String::from).collect::<Module>()).unwrap().push_str(line);
        all
    };
    for line in ["use crate::job::Job;", "use crate::{built, job};", "super::super::job::abandon(&error);"] {
        assert_eq!(imports_against_the_layers(&with("mpi::comm", line)), ["mpi::comm uses job"]);
    }
    assert_eq!(imports_against_the_layers(&with("launch", "use crate::mpi::Comm;")), ["launch uses mpi"]);
    assert!(
        circles(&with("benchmarks::trial", "use super::plan::Plan;")).contains(&"benchmarks::plan".into())
    );
}
