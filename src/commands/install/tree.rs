//! What an installed tree holds, by path under the prefix.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Command;
use clap_complete::Shell;
use mpimark_probe::Format;

use crate::error::{Error, Result};
use crate::{benchmarks, built, cli};

pub enum Entry {
    File(Vec<u8>),
    Program(Vec<u8>),
    /// To a relative path.
    Link(PathBuf),
}

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "share/bash-completion/completions/mpimark"),
    (Shell::Fish, "share/fish/vendor_completions.d/mpimark.fish"),
    (Shell::Zsh, "share/zsh/site-functions/_mpimark"),
];
const REPORTS: [(Format, &str); 2] =
    [(Format::Json, "share/mpimark/features.json"), (Format::Text, "share/mpimark/features.txt")];
/// Files of the source tree, and where each is installed.
const COPIES: [(&str, &str); 5] = [
    (include_str!("../../../LICENSE-APACHE"), "share/doc/mpimark/LICENSE-APACHE"),
    (include_str!("../../../LICENSE-MIT"), "share/doc/mpimark/LICENSE-MIT"),
    (include_str!("../../../share/aclocal/mpimark.m4"), "share/aclocal/mpimark.m4"),
    (
        include_str!("../../../share/cmake/mpimark/mpimark-config.cmake"),
        "share/cmake/mpimark/mpimark-config.cmake",
    ),
    (include_str!("../../../share/mpimark/meson/meson.build"), "share/mpimark/meson/meson.build"),
];

pub(super) fn entries() -> Result<Vec<(PathBuf, Entry)>> {
    let mut entries = programs()?;
    entries.extend(omb_links());
    entries.extend(
        REPORTS.map(|(format, path)| (path.into(), Entry::File(built::report().render(format, true).into()))),
    );
    entries.extend(COPIES.map(|(text, path)| (path.into(), Entry::File(text.into()))));
    entries.extend(manual_pages()?);
    entries.extend(COMPLETIONS.map(|(shell, path)| (path.into(), completions(shell))));
    Ok(entries)
}

/// This program, and those of the others that were built beside it.
fn programs() -> Result<Vec<(PathBuf, Entry)>> {
    let own =
        std::env::current_exe().map_err(|error| Error::usage(error).about("cannot find this program"))?;
    let others = ["mpimark-probe", "mpimark-results"].map(|name| (name, own.with_file_name(name)));
    let copy = |(name, source): (&str, PathBuf)| {
        let contents = fs::read(&source).map_err(|error| Error::usage(error).about(source.display()))?;
        Ok((Path::new("bin").join(name), Entry::Program(contents)))
    };
    [("mpimark", own)]
        .into_iter()
        .chain(others.into_iter().filter(|(_, file)| file.is_file()))
        .map(copy)
        .collect()
}

fn omb_links() -> impl Iterator<Item = (PathBuf, Entry)> {
    let is_built = |name: &str| built::report().benchmarks.get(name).is_some_and(|it| it.enabled);
    let enabled = benchmarks::all().iter().filter(move |benchmark| is_built(&benchmark.name));
    enabled.map(|benchmark| {
        let folder = Path::new("libexec/osu-micro-benchmarks/mpi").join(benchmark.folder);
        let to_prefix: PathBuf = folder.iter().map(|_| "..").collect();
        (folder.join(format!("osu_{}", benchmark.name)), Entry::Link(to_prefix.join("bin/mpimark")))
    })
}

/// One for the program, one for each command, and one for each benchmark.
fn manual_pages() -> Result<Vec<(PathBuf, Entry)>> {
    let mut program = cli::program().disable_help_subcommand(true);
    program.build();
    let page = |command: &Command| {
        let (page, mut roff) = (clap_mangen::Man::new(command.clone().hide(false)), Vec::new());
        page.render(&mut roff).map_err(Error::usage)?;
        Ok((Path::new("share/man/man1").join(page.get_filename()), Entry::File(roff)))
    };
    [&program].into_iter().chain(program.get_subcommands()).map(page).collect()
}

fn completions(shell: Shell) -> Entry {
    let mut program =
        cli::program().disable_help_subcommand(true).mut_subcommands(|command| command.hide(false));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "mpimark", &mut script);
    Entry::File(script)
}
