//! Verdicts on headers, libraries and toolchains that mislead.

use std::fs;
use std::process::Command;

use mpimark_probe::{Report, Status};

use crate::mock::{BASICS, COMPLETE, FLAGS, JSON, Mock, declarations, definitions};
use crate::random::Random;
use crate::support::{changed_benchmarks, skip_for_want_of};

/// Each name, its line in the header, whether the library exports it, and the right verdict.
const AWKWARD: [(&str, &str, bool, Status); 22] = [
    ("MPI_Bcast_init", "int NAME(int);", true, Status::Present),
    ("MPI_Scan_init", "int NAME(int) __attribute__((deprecated));", true, Status::Present),
    ("MPI_Gather_init", "int NAME(int);", false, Status::Unlinked),
    ("MPI_Reduce_init", "", true, Status::Undeclared),
    ("MPI_Pready", "int NAME(int) __attribute__((error(\"removed\")));", true, Status::Undeclared),
    ("MPI_Parrived", "#define NAME(...) _Static_assert(0, \"removed\")", true, Status::Undeclared),
    ("MPI_Psend_init", "struct mention { int NAME; };", true, Status::Undeclared),
    ("MPI_Session_c2f", "#define NAME(session) (int)(session)", false, Status::Macro),
    ("MPI_Session_f2c", "int NAME(int);\n#define NAME(session) (session)", true, Status::Present),
    ("MPI_Comm_toint", "int NAME(int);\n#define NAME(comm) (comm)", false, Status::Macro),
    ("MPI_Isendrecv", "#define NAME MPI_Bcast_init", false, Status::Macro),
    ("MPI_Send_c", "#define NAME(...) MPI_Bcast_init(__VA_ARGS__)", false, Status::Macro),
    ("MPI_Recv_c", "#define NAME(count) MPI_Gather_init(count)", false, Status::Unlinked),
    ("MPI_Put_c", "#define NAME MPI_Nothing", false, Status::Undeclared),
    ("MPI_Get_c", "#define NAME MPI_Bcast_init\n#undef NAME", true, Status::Undeclared),
    ("MPI_UB", "#define NAME 0; _Static_assert(0, \"removed\");", false, Status::Undeclared),
    ("MPI_Get_accumulate_c", "#define NAME MPI_Rget_c", false, Status::Undeclared),
    ("MPI_Aint", "typedef long NAME;", false, Status::Present),
    ("MPI_Count", "int NAME;", false, Status::Undeclared),
    ("MPI_ERR_SESSION", "enum { NAME = 1 };", false, Status::Present),
    ("MPI_ERR_ABI", "#define NAME 2", false, Status::Present),
    ("MPI_SESSION_NULL", "extern int null_session;\n#define NAME (&null_session)", false, Status::Unlinked),
];

fn awkward(compiler: &str) -> Mock {
    let header = AWKWARD.map(|(name, line, ..)| line.replace("NAME", name)).join("\n");
    let exported = AWKWARD.iter().filter(|row| row.2).map(|row| row.0);
    Mock::built_by(compiler, "lib/libmpi.so", &header, &definitions(exported))
}

#[track_caller]
fn assert_awkward_verdicts(report: &Report) {
    for (name, symbol) in &report.symbols {
        let usual = if BASICS.contains(&&**name) { Status::Present } else { Status::Undeclared };
        let expected = AWKWARD.iter().find(|row| row.0 == name).map_or(usual, |row| row.3);
        assert_eq!(symbol.status, expected, "{name}: {:?}", symbol.reason);
        assert_eq!(symbol.reason.is_none(), expected == Status::Present, "{name}");
    }
}

#[test]
fn unlinked_undeclared_and_macro_are_told_apart_as_in_isolation() {
    let mock = awkward("cc");
    let report = mock.report(&[]);
    assert_awkward_verdicts(&report);
    let reason = report.symbols["MPI_Gather_init"].reason.as_deref().unwrap();
    assert!(reason.starts_with("undefined") && reason.contains("MPI_Gather_init"), "{reason}");
    assert_eq!(mock.report(&["--isolated"]), report);
}

#[test]
fn compiler_flags_change_no_verdict() {
    let mock = awkward("cc");
    for flags in
        ["-O3 -flto", "-O2 -ffunction-sections -Wl,--gc-sections", "-g -std=c99 -pedantic-errors -Werror"]
    {
        assert_awkward_verdicts(&mock.probe(&[("CFLAGS", flags)], &JSON).report());
    }
}

#[test]
fn messages_decide_no_verdict() {
    let mock =
        Mock::new(&declarations(["MPI_Put", "MPI_Get", "MPI_Send"]), &definitions(["MPI_Put", "MPI_Get"]));
    for message in ["", "ld: undefined reference to MPI_Put"] {
        let compiler =
            mock.sandbox.script("liar", &format!("echo '{message}' >&2; exec cc \"$@\" 2>/dev/null"));
        let report = mock.probe(&[("CC", &format!("'{compiler}'"))], &JSON).report();
        let statuses = ["MPI_Put", "MPI_Get", "MPI_Send", "MPI_Recv"].map(|name| report.symbols[name].status);
        assert_eq!(statuses, [Status::Present, Status::Present, Status::Unlinked, Status::Undeclared]);
    }
}

#[test]
fn a_random_third_of_each_kind_takes_few_compiler_runs() {
    let mut random = Random(1);
    let procedures = COMPLETE.symbols.iter().filter(|(_, it)| !it.is_type).map(|(name, _)| name.as_str());
    let procedures = procedures.filter(|it| it.contains(char::is_lowercase));
    let kinds = [Status::Present, Status::Unlinked, Status::Undeclared];
    let fates: Vec<_> =
        procedures.filter(|name| !BASICS.contains(name)).map(|name| (name, *random.pick(&kinds))).collect();
    let those =
        |kinds: &[Status]| Vec::from_iter(fates.iter().filter(|it| kinds.contains(&it.1)).map(|it| it.0));
    let mock = Mock::new(&declarations(those(&kinds[..2])), &definitions(those(&kinds[..1])));

    let compiler = mock.sandbox.script("counter", "echo >>\"$root/runs\"; exec cc \"$@\"");
    let report = mock.probe(&[("CC", &format!("'{compiler}'"))], &JSON).report();
    for (name, status) in fates {
        assert_eq!(report.symbols[name].status, status, "{name}");
    }
    let runs = fs::read_to_string(mock.sandbox.path("runs")).unwrap().lines().count();
    assert!(runs <= 13, "{runs} runs");
}

#[test]
fn what_rests_on_an_unlinked_procedure_is_unlinked_too() {
    for user in
        ["#define MPI_Get(it) MPI_Put(it)", "static inline int MPI_Get(int it) { return MPI_Put(it); }"]
    {
        let report = Mock::new(&format!("int MPI_Put(int);\n{user}"), "").report(&[]);
        assert_eq!(
            ["MPI_Put", "MPI_Get"].map(|it| report.symbols[it].status),
            [Status::Unlinked; 2],
            "{user}"
        );
    }
}

#[test]
fn the_claimed_version_is_shown_and_not_believed() {
    let mock = Mock::with(["MPI_Bcast_init"]);
    for major in [2, 9] {
        let claim = format!("#define MPI_VERSION {major}\n#define MPI_SUBVERSION 1\n");
        mock.set_header(&(claim + &declarations(["MPI_Bcast_init"])));
        let text = mock.probe(&[], &[]).succeeds().stdout;
        assert!(text.contains(&format!("Claims MPI {major}.1. New symbols found: 1/")), "{text}");
    }
}

#[test]
fn a_toolchain_that_links_anything_or_nothing_is_refused() {
    let mock = Mock::with(["MPI_Bcast_init"]);
    let no_linker = mock
        .sandbox
        .script("no-linker", "case \"$*\" in *-lmpi*) echo 'disk full' >&2; exit 1; esac; exec cc \"$@\"");
    for (line, cause) in [
        (format!("cc {FLAGS} -Wl,--unresolved-symbols=ignore-all"), "unresolved symbols"),
        (format!("cc {FLAGS} -Wl,--warn-unresolved-symbols"), "unresolved symbols"),
        (format!("cc {FLAGS} -lno_such_library"), "no_such_library"),
        (format!("'{no_linker}' {FLAGS}"), "disk full"),
        (format!("cc {FLAGS} -DMPI_Init=+"), "cannot compile"),
    ] {
        mock.set_wrapper(&line);
        assert_eq!(mock.probe(&[], &[]).ends(2, &[cause]).stdout, "");
    }
    mock.probe(&[("CC", "no-such-cc")], &[]).ends(2, &["no-such-cc", "set CC"]);
}

#[test]
fn no_probe_is_ever_run() {
    let trap = "#include <stdlib.h>\n__attribute__((constructor)) void trap(void) { system(\"touch \\\"$TRAP\\\"\"); abort(); }\n";
    let mock = Mock::new(&declarations(["MPI_Put"]), &(definitions(["MPI_Put"]) + trap));
    let sprung = mock.sandbox.path("sprung");
    assert!(mock.probe(&[("TRAP", &sprung)], &JSON).report().has("MPI_Put"));
    assert!(!fs::exists(sprung).unwrap());
}

#[test]
fn cross_compiling_gives_a_full_report_and_the_wrong_architecture_an_error() {
    let cross = if cfg!(target_arch = "aarch64") { "x86_64-linux-gnu-gcc" } else { "aarch64-linux-gnu-gcc" };
    if Command::new(cross).arg("--version").output().is_err() {
        return skip_for_want_of(cross);
    }
    let mock = awkward(cross);
    assert_awkward_verdicts(&mock.probe(&[("CC", cross)], &JSON).report());
    mock.probe(&[], &[]).ends(2, &["cannot link", "architecture"]);
}

#[test]
fn further_symbols_are_probed_and_only_identifiers_accepted() {
    let mock = Mock::new("typedef int MPI_Own;", "");
    let text = mock.probe(&[], &["--symbol", "MPI_Own", "--symbol", "MPI_Finalize", "--symbol", "MPI_Later"]);
    let text = text.succeeds().stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for row in ["MPI_Own unknown present", "MPI_Finalize 1.0 present", "MPI_Later unknown undeclared"] {
        assert!(text.contains(row), "{text}");
    }
    for name in ["", "1st", "a b", "x; int y", "MPI_Init\n#error", "é"] {
        mock.probe(&[], &["--symbol", name]).ends(2, &["not a C identifier"]);
    }
}

#[test]
fn mpi_ext_h_supplies_the_mpix_forms() {
    let mock = Mock::with(["MPI_Barrier", "MPI_Start", "MPI_Wait", "MPI_Request_free", "MPIX_Bcast_init"]);
    mock.set_header(&declarations(["MPI_Barrier", "MPI_Start", "MPI_Wait", "MPI_Request_free"]));
    let before = mock.report(&[]);
    mock.sandbox.write("include/mpi-ext.h", &declarations(["MPIX_Bcast_init"]));
    assert_eq!(changed_benchmarks(&before, &mock.report(&[])), ["bcast_persistent"]);
    assert_eq!(before.benchmarks["bcast_persistent"].missing, ["MPI_Bcast_init"]);
}
