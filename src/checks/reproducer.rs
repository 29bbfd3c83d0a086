//! A failure as one file of C that needs nothing but MPI.

use std::collections::BTreeSet;

use mpimark_results::Fault;

/// The C of one check or one case.
#[derive(Clone)]
pub struct Listing {
    pub code: String,
    pub entry: &'static str,
    pub clause: &'static str,
    /// How many sessions start MPI, one after the other. With none, `MPI_Init` does.
    pub sessions: usize,
    /// How often it runs, unless it fails before that.
    pub tries: usize,
}

/// What a maintainer needs to know of a failure.
pub struct Report<'a> {
    pub check: &'a str,
    pub library: &'a str,
    pub ranks: usize,
    pub fault: &'a Fault,
}

/// The parts of the harness that only some checks need: words that show the need, declarations and definitions.
const HELPERS: [(&[&str], &str, &str); 5] = [
    (&["TEST(", "EXPECT_TEXT(", "absent(", "observe(", "excuse("], include_str!("harness/written.h"), ""),
    (
        &["LAYOUT(", "= allocate(", "expect_untouched("],
        include_str!("harness/data.h"),
        include_str!("harness/data.c"),
    ),
    (&["set_operand_layout("], include_str!("harness/operations.h"), include_str!("harness/operations.c")),
    (&["save_file("], include_str!("harness/files.h"), include_str!("harness/files.c")),
    (&["poison_heap("], include_str!("harness/heap.h"), include_str!("harness/heap.c")),
];

/// The declarations and the definitions of the helpers that this code needs.
pub(super) fn helpers_of(code: &str) -> (Vec<&'static str>, Vec<&'static str>) {
    let helpers = HELPERS.iter().filter(|(words, ..)| words.iter().any(|word| code.contains(word)));
    helpers.map(|it| (it.1, it.2)).unzip()
}

pub fn source(report: &Report, listing: &Listing) -> String {
    let Report { check, library, ranks, fault: Fault { verdict, cause, detail, notes, .. } } = report;
    let Listing { code, entry, clause, sessions, tries } = listing;
    let fields = [
        ("ranks", &*ranks.to_string()),
        ("library", library),
        ("check", &format!("{check}, of mpimark {}", env!("CARGO_PKG_VERSION"))),
        ("fault", &format!("{}: {cause}", verdict.name())),
        ("expected", clause),
        ("actual", detail),
        ("note", &notes.join(" ")),
        ("run", &format!("mpicc this.c && mpiexec -n {ranks} ./a.out, which exits 0 unless the fault shows")),
    ];
    let lines = fields.iter().filter(|field| !field.1.is_empty()).map(|(key, text)| comment_lines(key, text));
    let header = lines.collect::<String>().replacen(" *", "/*", 1) + " */\n";

    let (declarations, definitions) = helpers_of(code);
    let mut settings = format!(
        "\n/* The rest is the same for every check. */\n#define CHECK {entry}\n#define RANKS {ranks}\n#define TRIES {tries}\n"
    );
    let mut start = include_str!("harness/start_world.c");
    if *sessions > 0 {
        (settings, start) =
            (settings + &format!("#define SESSIONS {sessions}\n"), include_str!("harness/start_session.c"));
    }
    let ending = [start, include_str!("harness/standalone.c")];
    let extensions = extension_names(code);
    let parts = [
        &[&header, include_str!("harness/check.h"), &extensions],
        &declarations[..],
        &[code, &settings],
        &definitions,
        &ending,
    ];
    Vec::from_iter(parts.concat().into_iter().filter(|part| !part.is_empty())).join("\n")
}

/// Open MPI 4 has the persistent collectives in a header of their own, as `MPIX_`. Others get the standard names.
fn extension_names(code: &str) -> String {
    let words = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let names = BTreeSet::from_iter(words.filter_map(|it| it.strip_prefix("MPIX_")?.strip_suffix("_init")));
    if names.is_empty() {
        return String::new();
    }
    let defines = String::from_iter(names.iter().map(|it| format!("#define MPIX_{it}_init MPI_{it}_init\n")));
    let header = "#if __has_include(<mpi-ext.h>)\n#include <mpi-ext.h>\n#endif\n";
    format!("{header}#ifndef OMPI_HAVE_MPI_EXT_PCOLLREQ\n{defines}#endif\n")
}

/// Wraps the text. It may come from the library, so whatever could end the comment or warn in it is broken up.
fn comment_lines(key: &str, text: &str) -> String {
    const WIDTH: usize = 110;

    let text = text.replace("*/", "* /").replace("/*", "/ *").replace("?/", "? /").replace('\\', "\\ .");
    let mut lines = vec![format!(" * {key}:")];
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!(" *     {word}")),
        }
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::sample::select;

    use crate::random::for_all;

    #[test]
    fn no_text_can_end_the_comment_or_continue_a_line() {
        for_all(2000, vec(select(vec!["*", "/", "?", "\\", "\n", " ", "x"]), 0..12), |pieces| {
            let lines = super::comment_lines("actual", &pieces.concat());
            assert!(!["*/", "/*", "??/", "\\\n"].iter().any(|danger| lines.contains(danger)), "{lines}");
        });
    }
}
