//! Compiles those written checks whose symbols the library has, and lists them all for src/checks.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::fs;
use std::path::Path;

use mpimark_probe::Report;

const TOPICS: &str = "src/checks/written";
const HARNESS: &str = "src/checks/harness";
const HEADER_START: &str = "/* check:";

/// One check of a topic's file.
struct Piece<'a> {
    fields: BTreeMap<&'a str, String>,
    code: &'a str,
}

impl<'a> Piece<'a> {
    /// From the text after [`HEADER_START`].
    fn parse(text: &'a str) -> Option<Self> {
        let (header, code) = text.split_once("*/\n")?;
        let (name, header) = header.split_once('\n')?;
        let (mut fields, mut key) = (BTreeMap::from([("check", name.trim().to_owned())]), "");
        for line in header.lines().filter_map(|line| line.strip_prefix(" * ")) {
            let value;
            (key, value) = if line.starts_with(' ') { (key, line) } else { line.split_once(':')? };
            let field = fields.entry(key).or_default();
            *field = format!("{field} {}", value.trim()).trim().to_owned();
        }
        Some(Self { fields, code: code.trim() })
    }

    fn field(&self, key: &str) -> &str {
        self.fields.get(key).map_or("", String::as_str)
    }

    /// The variant of `Start` that the header names, so that a mistyped one does not compile.
    fn start(&self) -> String {
        let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
        words(self.fields.get("start").map_or("shared", String::as_str)).map(capitalised).collect()
    }

    /// Its last function.
    fn entry(&self) -> Option<&str> {
        self.code.lines().rev().find_map(|line| line.strip_prefix("static void ")?.split('(').next())
    }

    fn tested(&self) -> BTreeSet<&str> {
        let calls = self.code.split("TEST(").skip(1).filter_map(|call| words(call).next());
        calls.chain(words(self.field("symbols"))).filter(|name| name.starts_with("MPI")).collect()
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Gives a Rust expression, for a module that has the types `Written` and `Start`.
pub fn build(compiler: &cc::Build, report: &Report, out: &Path) -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TOPICS}\ncargo::rerun-if-changed={HARNESS}");
    let files =
        fs::read_dir(TOPICS)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<BTreeSet<_>>>()?;
    let mut compiler = compiler.clone();
    // Names such as `rank` must not take the place of a library's own.
    compiler.include(HARNESS).flag("-fvisibility=hidden");
    let mut harness = compiler.clone();

    let (mut rows, mut number) = (String::new(), 0);
    for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "c")) {
        let text = fs::read_to_string(file)?;
        let mut parts = text.split(HEADER_START);
        let preamble = parts.next().unwrap_or_default().trim();
        let mut unit = format!("#include \"check.h\"\n#include \"written.h\"\n{preamble}\n");
        for part in parts {
            let malformed = || format!("{}: cannot read the check{:.60}", file.display(), part);
            let piece = Piece::parse(part).ok_or_else(malformed)?;
            let (entry, code, tested) = (piece.entry().ok_or_else(malformed)?, piece.code, piece.tested());
            let named = words(code).chain(tested.clone()).filter(|name| report.symbols.contains_key(*name));
            let needs = Vec::from_iter(BTreeSet::from_iter(named));
            number += 1;
            let body = if needs.iter().all(|name| report.has(name)) {
                unit += &format!("{code}\nvoid mpimark_check_{number}(void) {{ {entry}(); }}\n");
                format!(
                    "Some({{ unsafe extern \"C\" {{ fn mpimark_check_{number}(); }} mpimark_check_{number} }})"
                )
            } else {
                "None".into()
            };
            let fields = ["check", "ranks", "kind", "clause", "context"]
                .map(|key| format!("{key}: {:?}, ", piece.field(key)))
                .concat();
            let (start, symbols) = (piece.start(), Vec::from_iter(tested));
            rows += &format!(
                "Written {{ {fields}start: Start::{start}, symbols: &{symbols:?}, needs: &{needs:?}, \
                 preamble: {preamble:?}, code: {code:?}, entry: {entry:?}, body: {body} }},\n"
            );
        }
        if unit.contains("mpimark_check_") {
            let source = out.join(file.file_name().unwrap_or_default());
            fs::write(&source, unit)?;
            compiler.file(source);
        }
    }
    // Only the harness's loops over data are worth optimising, and they are so in a debug build too.
    compiler.opt_level(0).try_compile("mpimark_written")?;
    harness.opt_level(2).file(Path::new(HARNESS).join("embedded.c")).try_compile("mpimark_harness")?;
    Ok(format!("&[\n{rows}]"))
}
