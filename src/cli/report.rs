//! The arguments of `mpimark report`, and of `-G`, which draws too.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::values::Parsed;
use super::{Options, Request};

pub struct ReportRequest {
    pub(crate) files: Vec<PathBuf>,
    pub(crate) page: PathBuf,
}

pub fn command() -> Command {
    let path = |name| Arg::new(name).required(true).value_parser(value_parser!(PathBuf));
    Command::new("report").about("Draw features, checks and results on one self-contained HTML page").args([
        path("FILE")
            .num_args(1..)
            .help("JSON from `features`, `check`, `run` or a benchmark, or OMB's text output"),
        path("output").short('o').long("output").value_name("FILE.html").help("The page to write"),
    ])
}

pub fn request(matches: &ArgMatches) -> Request {
    Request::Report(ReportRequest {
        files: matches.get_many("FILE").into_iter().flatten().cloned().collect(),
        page: matches.get_one("output").cloned().unwrap_or_default(),
    })
}

pub fn graphs(options: &mut Options, forms: &str) -> Parsed<()> {
    const FOR_PDF: &str = "for a PDF, keep the results with `-o FILE.json`, \
                           run `mpimark report FILE.json -o FILE.html` and print that page";
    for form in forms.split(',') {
        match &*form.trim().to_ascii_lowercase() {
            "tty" => options.graphs.tty = true,
            "png" => options.graphs.png = true,
            "pdf" => return Err(FOR_PDF.into()),
            _ => return Err("expected tty, png or tty,png".into()),
        }
    }
    (options.settings.keep_samples, options.settings.unbatched) = (true, true);
    Ok(())
}
