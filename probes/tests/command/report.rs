//! The report's formats.

use mpimark_probe::{Format, Report};

use crate::mock::{COMPLETE, JSON, Mock};
use crate::random::Random;

#[test]
fn the_same_library_gives_the_same_bytes_wherever_it_lies() {
    let write =
        || Mock::new("int MPI_Put(int);\n#define MPI_Get +", "").probe(&[("CFLAGS", "-g")], &JSON).succeeds();
    assert_eq!(write().stdout, write().stdout);
}

#[test]
fn json_comes_back_as_it_went() {
    assert_eq!(Report::from_json(&COMPLETE.render(Format::Json, false)).unwrap(), *COMPLETE);
}

#[test]
fn foreign_and_newer_json_is_refused_with_the_cause() {
    for (text, cause) in [
        ("", "EOF"),
        ("Open MPI 4.1.4", "line 1"),
        ("{}", "missing field `schema`"),
        (r#"{"schema": 1, "results": []}"#, "missing field `library`"),
        (r#"{"schema": 2}"#, "has schema 2"),
    ] {
        let error = Report::from_json(text).unwrap_err();
        assert!(error.to_string().contains(cause) && error.exit_status() == 2, "{error}");
    }
}

#[test]
fn json_with_a_line_missing_is_refused_or_usable() {
    let json = COMPLETE.render(Format::Json, false);
    let (mut random, mut accepted) = (Random(2), 0);
    for _ in 0..40 {
        let mut lines: Vec<_> = json.lines().collect();
        lines.remove(random.below(lines.len()));
        if let Ok(mut report) = Report::from_json(&lines.join("\n")) {
            report.disable("mpi-4.0").unwrap();
            assert!(report.render(Format::Text, true).contains("MPI_Bcast_init"));
            accepted += 1;
        }
    }
    assert!((1..40).contains(&accepted), "{accepted} accepted");
}

#[test]
fn the_short_text_names_a_minor_feature_only_if_it_is_not_whole() {
    let mut report = COMPLETE.clone();
    let words =
        |report: &Report| Vec::from_iter(report.render(Format::Text, false).split_whitespace()).join(" ");
    assert!(words(&report).contains(" 25 more full ") && !words(&report).contains(" io "));
    report.disable("MPI_File_open").unwrap();
    let all = report.features["io"].symbols.len();
    let io = format!(" io partial {}/{all}", all - 1);
    assert!(words(&report).contains(" 24 more full ") && words(&report).contains(&io));
}

#[test]
fn the_short_text_fits_24_lines_whatever_is_off() {
    let (mut random, names) = (Random(3), Vec::from_iter(COMPLETE.symbols.keys()));
    let mut report = COMPLETE.clone();
    for _ in 0..40 {
        report.disable(&Vec::from_iter((0..20).map(|_| random.pick(&names).as_str())).join(",")).unwrap();
        let text = report.render(Format::Text, false);
        assert!(text.lines().count() <= 24, "{text}");
    }
}

#[test]
fn the_verbose_forms_list_every_symbol() {
    for format in [Format::Text, Format::Markdown] {
        let text = COMPLETE.render(format, true);
        assert!(COMPLETE.symbols.keys().all(|name| text.contains(&format!("{name} "))), "{format:?}");
    }
}

#[test]
fn a_headers_text_stays_text_in_markdown() {
    let mock = Mock::new("#define MPICH_VERSION \"<b>_1_\"\n#define MPI_Put(a, b) (a | b * 2)", "");
    let markdown = mock.probe(&[], &["--format", "markdown", "--verbose"]).succeeds().stdout;
    assert!(markdown.starts_with("# MPICH \\<b\\>\\_1\\_\n"), "{markdown}");
    assert!(markdown.contains("| MPI_Put | 2.0 | macro | defined as (a \\| b \\* 2) |"), "{markdown}");
}

#[test]
fn every_listed_format_parses_and_no_other() {
    assert!(Format::NAMES.iter().all(|name| name.parse::<Format>().is_ok()));
    assert!("yaml".parse::<Format>().unwrap_err().to_string().contains("text, json, markdown"));
}
