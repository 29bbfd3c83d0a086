//! The report as a C header or a CMake script, under the names that autoconf would give.

use std::collections::BTreeMap;

use crate::{Coverage, Report};

const NOTICE: &str = "What the MPI library has, as mpimark-probe found. Generated: do not edit.";

enum Definition<'a> {
    Text(Option<&'a str>),
    Flag(bool),
    Number(Option<i64>),
}

use Definition::{Flag, Number, Text};

pub(super) fn c_header(report: &Report, prefix: &str) -> Vec<String> {
    let lines = definitions(report).map(|(name, definition)| match definition {
        Text(Some(text)) => format!("#define {prefix}{name} \"{}\"", c_escape(text)),
        Flag(true) => format!("#define {prefix}{name} 1"),
        // C has no literal for the least number.
        Number(Some(i64::MIN)) => format!("#define {prefix}{name} (-{} - 1)", i64::MAX),
        Number(Some(number @ ..0)) => format!("#define {prefix}{name} ({number})"),
        Number(Some(number)) => format!("#define {prefix}{name} {number}"),
        Text(None) | Flag(false) | Number(None) => format!("/* #undef {prefix}{name} */"),
    });
    [format!("/* {NOTICE} */")].into_iter().chain(lines).collect()
}

pub(super) fn cmake(report: &Report, prefix: &str) -> Vec<String> {
    let lines = definitions(report).map(|(name, definition)| match definition {
        Text(text) => format!("set({prefix}{name} \"{}\")", cmake_escape(text.unwrap_or_default())),
        Flag(yes) => format!("set({prefix}{name} {})", u8::from(yes)),
        Number(Some(number)) => format!("set({prefix}{name} {number})"),
        Number(None) => format!("set({prefix}{name} \"\")"),
    });
    [format!("# {NOTICE}")].into_iter().chain(lines).collect()
}

fn definitions(report: &Report) -> impl Iterator<Item = (String, Definition<'_>)> {
    let launcher = report.launcher.as_ref();
    let texts = [
        ("MPIMARK_MPI_VENDOR", Some(&report.library.vendor)),
        ("MPIMARK_MPI_VERSION", Some(&report.library.version)),
        ("MPIMARK_MPIEXEC", launcher.map(|it| &it.path)),
        ("MPIMARK_MPIEXEC_NUMPROC_FLAG", launcher.map(|it| &it.ranks_flag)),
    ];
    texts
        .into_iter()
        .map(|(name, text)| (name.to_owned(), Text(text.map(String::as_str))))
        .chain(answers(report))
}

fn answers(report: &Report) -> BTreeMap<String, Definition<'_>> {
    let mut answers = BTreeMap::new();
    let mut define = |kind: &str, name: &str, definition| answers.insert(macro_name(kind, name), definition);
    for (name, yes) in report.verdicts_in_capitals() {
        define("HAVE_", &name, Flag(yes));
    }
    for (name, symbol) in report.symbols.iter().filter(|(name, _)| !name.contains(char::is_lowercase)) {
        // Unlike autoconf's other checks, AC_CHECK_DECLS defines its macro either way.
        define("HAVE_DECL_", name, Number(Some(report.has(name).into())));
        if symbol.is_null {
            define("IS_NULL_", name, Flag(true));
        }
    }
    for (name, feature) in &report.features {
        define("HAVE_MPI_FEATURE_", name, Flag(feature.status == Coverage::Full));
    }
    for (kind, numbers) in [("SIZEOF_", &report.sizes), ("VALUE_", &report.values)] {
        // Of names that differ only in case, one that has a value has the last word.
        for (name, number) in numbers.iter().chain(numbers.iter().filter(|(_, it)| it.value.is_some())) {
            define(kind, name, Number(number.value));
        }
    }
    for (kind, builds) in [("HAVE_", &report.snippets), ("HAVE_MPI_BINDING_", &report.bindings)] {
        for (name, build) in builds {
            define(kind, name, Flag(build.available));
        }
    }
    if let Some(yes) = report.mpi_ext_h {
        define("HAVE_", "mpi-ext.h", Flag(yes));
    }
    answers
}

fn macro_name(kind: &str, name: &str) -> String {
    let name = name.replace('+', "X").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    kind.to_owned() + &name.to_ascii_uppercase()
}

#[cfg(feature = "engine")]
impl Report {
    /// Whether another answer has the macro that a snippet of this name would get.
    pub(crate) fn defines_macro_of(&self, snippet: &str) -> bool {
        answers(self).contains_key(&macro_name("HAVE_", snippet))
    }
}

/// Octal, because a hexadecimal escape would swallow the digits after it.
fn c_escape(text: &str) -> String {
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b" .-+_/".contains(&byte) {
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
