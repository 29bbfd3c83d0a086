//! The report as a C header or a CMake script, under the names that autoconf would give.

use std::collections::BTreeMap;

use crate::{Coverage, Report};

const NOTICE: &str = "What the MPI library has, as mpimark-probe found. Generated: do not edit.";

pub(super) fn c_header(report: &Report) -> Vec<String> {
    let mut lines = vec![format!("/* {NOTICE} */")];
    lines.extend(identity(report).map(|(name, text)| format!("#define {name} \"{}\"", c_escape(text))));
    lines.extend(answers(report).into_iter().map(|(name, yes)| match yes {
        true => format!("#define {name} 1"),
        // Unlike autoconf's other checks, AC_CHECK_DECLS defines its macro either way.
        false if name.starts_with("HAVE_DECL_") => format!("#define {name} 0"),
        false => format!("/* #undef {name} */"),
    }));
    lines
}

pub(super) fn cmake(report: &Report) -> Vec<String> {
    let mut lines = vec![format!("# {NOTICE}")];
    lines.extend(identity(report).map(|(name, text)| format!("set({name} \"{}\")", cmake_escape(text))));
    lines.extend(answers(report).into_iter().map(|(name, yes)| format!("set({name} {})", u8::from(yes))));
    lines
}

fn identity(report: &Report) -> [(&str, &str); 2] {
    [("MPIMARK_MPI_VENDOR", &report.library.vendor), ("MPIMARK_MPI_VERSION", &report.library.version)]
}

fn answers(report: &Report) -> BTreeMap<String, bool> {
    let mut answers = BTreeMap::new();
    // `MPI_Aint` and `MPI_AINT` share a macro, which must not promise the one that is missing.
    let mut answer = |prefix: &str, name: &str, yes: bool| {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
        *answers.entry(format!("{prefix}{name}")).or_insert(true) &= yes;
    };
    for name in report.symbols.keys() {
        answer("HAVE_", name, report.has(name));
        let is_constant = !name.contains(char::is_lowercase);
        if is_constant {
            answer("HAVE_DECL_", name, report.has(name));
        }
    }
    for (name, feature) in &report.features {
        answer("HAVE_MPI_FEATURE_", name, feature.status == Coverage::Full);
    }
    answers
}

/// Octal, because a hexadecimal escape would swallow the digits after it.
fn c_escape(text: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b" .-+_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    text.bytes().map(escape).collect()
}

fn cmake_escape(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '"' | '$' | '@' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}
