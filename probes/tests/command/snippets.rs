//! `--compiles`.

use mpimark_probe::Format;

use crate::mock::{JSON, Mock};

const HEADER: &str = "typedef struct { int MPI_TAG; } MPI_Status; int MPI_Send(void *), MPI_Put(int);";

/// A name, the code, and a part of the reason why it does not build.
const SNIPPETS: [(&str, &str, Option<&str>); 12] = [
    ("member", "int tag(MPI_Status *it) { return it->MPI_TAG; }", None),
    ("whole", "#include <mpi.h>\nint main(void) { return MPI_Send(0); }", None),
    ("windows", "\u{feff}/* A title */\r\n\r\nint (*send)(void *) = MPI_Send;\r\n", None),
    ("comment", "#define ANY 1 /* with mpi.h */\nMPI_Status status;", None),
    ("unused", "int f(void) { int unused; return 0; }", None),
    ("no_member", "\nint count(MPI_Status *it) { return it->count; }", Some("no_member:2:")),
    ("signature", "int (*send)(const void *) = MPI_Send;", Some("incompatible")),
    ("constness", "int f(const int *it) { return MPI_Send(it); }", Some("const")),
    ("undeclared", "int f(void) { return MPI_Hidden(); }", Some("MPI_Hidden")),
    ("unlinked", "static int f(void) { return MPI_Put(0); }", Some("undefined")),
    ("broken", "/* int MPI_Recv(", Some("error")),
    ("declares", "#define MPI_Recv 1\nint MPI_Put(int it) { return it; }", None),
];

#[test]
fn each_gets_its_own_verdict_and_changes_no_other() {
    let mock = Mock::new(HEADER, "int MPI_Send(void *it) { return 0; }\nint MPI_Hidden(void) { return 0; }");
    let options =
        SNIPPETS.map(|(name, code, _)| format!("--compiles={name}={}", mock.sandbox.write(name, code)));
    let arguments = Vec::from_iter(options.iter().map(String::as_str).chain(JSON));
    let mut report = mock
        .probe(&[("CFLAGS", "-O2 -Wall -Werror -Werror=missing-prototypes --no-warnings")], &arguments)
        .report();
    for (name, _, reason) in SNIPPETS {
        let build = &report.snippets[name];
        assert_eq!(build.available, reason.is_none(), "{name}: {build:?}");
        assert!(reason.is_none_or(|part| build.reason.as_ref().unwrap().contains(part)), "{build:?}");
    }
    let cmake = report.render(Format::Cmake, false);
    assert!(cmake.contains("set(HAVE_MEMBER 1)") && cmake.contains("set(HAVE_BROKEN 0)"));
    report.snippets.clear();
    assert_eq!(report, mock.report(&[]));
}

#[test]
fn a_bad_argument_is_refused() {
    let mock = Mock::new("", "");
    let (file, large) = (mock.sandbox.write("a.c", ""), mock.sandbox.write("b.c", &" ".repeat(2 << 20)));
    for (argument, cause) in [
        (file.clone(), "NAME=FILE"),
        (format!("a b={file}"), "not a C identifier"),
        (format!("mpi_send={file}"), "rename it"),
        (format!("TWICE={file}"), "rename it"),
        (format!("large={large}"), "limit of 1 MiB"),
        ("a=nowhere.c".into(), "nowhere.c: cannot read it"),
    ] {
        mock.probe(&[], &["--compiles", &format!("twice={file}"), "--compiles", &argument]).ends(2, &[cause]);
    }
}
