//! Files with two whole numbers a line: a graph's edges, or the blocks of an indexed datatype.

use std::path::Path;

use super::settings::limits;
use crate::error::{Error, Result};
use crate::text_file;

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
        let content = text.split('#').next().unwrap_or_default();
        let fields = content.split(|c: char| c.is_whitespace() || ",;|\"".contains(c));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Dice;

    fn values(text: &str) -> Result<Vec<[usize; 2]>, usize> {
        let pairs = parse(&text_file::plain(text), ["SOURCE", "DEST"]).map_err(|(line, _)| line)?;
        Ok(pairs.iter().map(|pair| pair.values).collect())
    }

    #[test]
    fn any_way_of_saving_a_file_reads_as_the_clean_one() {
        let mut dice = Dice(12);
        for _ in 0..500 {
            let pairs: Vec<[usize; 2]> =
                (0..dice.below(6)).map(|_| [dice.below(999), dice.below(999)]).collect();
            let mut pick = |options: &[&'static str]| options[dice.below(options.len())];
            let newline = pick(&["\n", "\r\n", "\r"]);
            let mut text =
                pick(&["", "\u{feff}", "Ring of 4 ranks\n", "source;dest\n", "# edges\n\n"]).to_owned();
            for [a, b] in &pairs {
                let (indent, between) = (pick(&["", " ", "\t"]), pick(&[",", ", ", "\t", " ", ";"]));
                text += &format!("{indent}{a}{between}{b}{}{newline}", pick(&["", " ", ",", " # why", "\n"]));
            }
            assert_eq!(values(text.trim_end_matches(pick(&[newline, "?"]))), Ok(pairs), "{text:?}");
        }
    }

    #[test]
    fn a_doubtful_line_is_an_error_with_its_number() {
        for (text, line) in
            [("0,1\n1\n", 2), ("O, 1\n", 1), ("0,1\n\n1,2,3", 3), ("-1,0", 1), ("0,1\nend", 2)]
        {
            assert_eq!(values(text), Err(line), "{text:?}");
        }
        assert_eq!(values("about 0, 1\n1, 0"), Err(1));
        assert_eq!(values("destination,source\n0,1"), Err(1));
    }
}
