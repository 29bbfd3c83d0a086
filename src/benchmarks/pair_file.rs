//! Files with two whole numbers a line: a graph's edges, or the blocks of an indexed datatype.

use std::path::Path;

use mpimark_results::text_file;

use super::settings::limits;
use crate::error::{Error, Result};

pub struct Pair {
    pub line: usize,
    pub values: [usize; 2],
}

pub fn error_at(path: &Path, line: usize, message: impl std::fmt::Display) -> Error {
    Error::usage(format!("{}:{line}: {message}", path.display()))
}

/// `columns` names the two numbers, in capitals.
pub fn read(path: &Path, columns: [&str; 2]) -> Result<Vec<Pair>> {
    let text = text_file::read(path, limits::FILE_BYTES, "check that it is the right one")?;
    let pairs = parse(&text, columns).map_err(|(line, why)| error_at(path, line, why))?;
    if pairs.is_empty() {
        let cause = format!("no line of the form `{}` in UTF-8 text", columns.join(", "));
        return Err(Error::usage(cause).about(path.display()));
    }
    Ok(pairs)
}

fn parse(text: &str, columns: [&str; 2]) -> Result<Vec<Pair>, (usize, String)> {
    let mut pairs = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let content = without_comment(text);
        let fields = content.split(is_separator);
        let fields: Vec<&str> = fields.filter(|field| !field.is_empty()).collect();
        let numbers: Vec<Option<usize>> = fields.iter().map(|field| field.parse().ok()).collect();
        match numbers[..] {
            [] => {}
            [Some(first), Some(second)] => pairs.push(Pair { line, values: [first, second] }),
            [None, None] if fields[0].to_uppercase().starts_with(columns[1]) => {
                return Err((line, format!("the columns must be in the order {}", columns.join(", "))));
            }
            // A title or header, which a mistyped first pair such as `O, 1` or `rank 0, 1` is not.
            [None] | [None, .., None] | [None, .., None, _]
                if pairs.is_empty() && fields[0].starts_with(char::is_alphabetic) => {}
            _ => {
                let found: String = content.trim().chars().take(40).collect();
                return Err((
                    line,
                    format!("expected `{}` as whole numbers, found {found:?}", columns.join(", ")),
                ));
            }
        }
    }
    Ok(pairs)
}

/// A spreadsheet's error values start with `#` too. They stand where a number was meant, and are no comment.
fn without_comment(line: &str) -> &str {
    const ERROR_VALUES: [&str; 12] = [
        "#DIV/0!",
        "#N/A",
        "#NAME?",
        "#NULL!",
        "#NUM!",
        "#REF!",
        "#VALUE!",
        "#SPILL!",
        "#CALC!",
        "#ERROR!",
        "#FIELD!",
        "#GETTING_DATA",
    ];
    let (content, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
    let (cell, rest) = comment.split_at(comment.find(is_separator).unwrap_or(comment.len()));
    // In any language, such a value is one word of capitals, as is the row of signs in a column that is too narrow.
    let has_their_form = !cell.contains(char::is_lowercase) && !cell.contains(char::is_numeric);
    let is_beside_a_number = content.trim_matches(is_separator).is_empty()
        && rest.starts_with([',', ';', '\t', '"'])
        && cell.len() > 1
        && rest.trim_matches(is_separator).parse::<usize>().is_ok();
    if ERROR_VALUES.contains(&cell) || (has_their_form && is_beside_a_number) { line } else { content }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || ",;|\"".contains(character)
}

#[cfg(test)]
mod tests {
    use proptest::bool;
    use proptest::collection::vec;
    use proptest::sample::select;

    use super::*;
    use crate::random::for_all;

    fn values(text: &str) -> Result<Vec<[usize; 2]>, usize> {
        let pairs = parse(&text_file::plain(text), ["SOURCE", "DEST"]).map_err(|(line, _)| line)?;
        Ok(pairs.iter().map(|pair| pair.values).collect())
    }

    #[test]
    fn any_way_of_saving_a_file_reads_as_the_clean_one() {
        let pick = |options: &'static [&'static str]| select(options);
        let start = pick(&["", "\u{feff}", "Ring of 4 ranks\n", "source;dest\n", "# edges\n\n"]);
        let padding = [
            pick(&["", " ", "\t"]),
            pick(&[",", ", ", "\t", " ", ";"]),
            pick(&["", " ", ",", " # why", "\n"]),
        ];
        let lines = vec(([0..999usize, 0..999], padding), 0..6);
        for_all(
            500,
            (start, lines, pick(&["\n", "\r\n", "\r"]), bool::ANY),
            |(start, lines, newline, is_cut)| {
                let mut text = start.to_owned();
                for ([a, b], [indent, between, end]) in &lines {
                    text += &format!("{indent}{a}{between}{b}{end}{newline}");
                }
                let text = if is_cut { text.trim_end_matches(newline) } else { &text };
                assert_eq!(values(text), Ok(lines.iter().map(|&(pair, _)| pair).collect()), "{text:?}");
            },
        );
    }

    #[test]
    fn a_doubtful_line_is_an_error_with_its_number() {
        for (text, line) in
            [("0,1\n1\n", 2), ("O, 1\n", 1), ("0,1\n\n1,2,3", 3), ("-1,0", 1), ("0,1\nend", 2)]
        {
            assert_eq!(values(text), Err(line), "{text:?}");
        }
        for cell in ["#DIV/0!", "#N/A", "\"#REF!\"", "#WERT!", "####"] {
            assert_eq!(values(&format!("0,1\n{cell},2\n")), Err(2), "{cell}");
            assert_eq!(values(&format!("{cell};2\n0;1\n")), Err(1), "{cell}");
            assert_eq!(values(&format!("0,1\n2,{cell}\n")), Err(2), "{cell}");
        }
        assert_eq!(values("0,1\n#N/A,#N/A"), Err(2));
        assert_eq!(values("####\n#SOURCE,DEST\n#2,3\n# RING 4\n#TODO!\n0,1 #OK"), Ok(vec![[0, 1]]));
        assert_eq!(values("about 0, 1\n1, 0"), Err(1));
        assert_eq!(values("destination,source\n0,1"), Err(1));
    }
}
