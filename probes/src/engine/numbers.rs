//! Sizes and values, read from an object file. Nothing is run, so a cross compiler gives its target's.

use std::collections::{HashMap, HashSet};

use super::compiler::{Compiler, excerpt};
use super::control::Positive;
use super::header::{Header, words};
use super::parallel;
use crate::Error;

const FRAME: &str = include_str!("../../c/numbers.c");
const LABEL: &[u8] = b"probe number ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Quantity {
    Size,
    Value,
    /// 1 for a datatype that is `MPI_DATATYPE_NULL`.
    Nullness,
}

pub(super) type Question<'a> = (Quantity, &'a str);
/// The number, or why there is none.
type Answers<'a> = Vec<(Question<'a>, Result<i64, String>)>;

/// `asked` are the user's questions, which may be about C itself and so not show in the header.
pub(super) fn answer<'a>(
    compiler: &Compiler,
    control: &Positive,
    header: &Header,
    usual: &[Question<'a>],
    asked: &[Question<'a>],
) -> Result<Answers<'a>, Error> {
    let is_possible = |&(quantity, name): &Question| {
        header.mentions(name) && (quantity != Quantity::Nullness || header.mentions("MPI_DATATYPE_NULL"))
    };
    let (possible, absent): (Vec<_>, Vec<_>) = usual.iter().copied().partition(is_possible);
    let absent = absent.into_iter().map(|question| (question, Err("not in the header".into())));
    Ok([absent.collect(), together(compiler, control, &possible)?, together(compiler, control, asked)?]
        .concat())
}

/// If one question stops the compiler, those that its messages name are put alone, or else each half is.
fn together<'a>(
    compiler: &Compiler,
    control: &Positive,
    questions: &[Question<'a>],
) -> Result<Answers<'a>, Error> {
    if questions.is_empty() {
        return Ok(Vec::new());
    }
    let messages = match compiler.object(&program(questions))? {
        Ok(object) => return Ok(read(&object, questions)),
        Err(messages) => messages,
    };
    control.check()?;
    if let [question] = questions {
        return Ok(vec![(*question, Err(excerpt(&messages, "error")))]);
    }
    let named: HashSet<_> = words(&messages).collect();
    let (suspects, rest): (Vec<_>, Vec<_>) = questions.iter().copied().partition(|it| named.contains(it.1));
    let groups: Vec<_> = match suspects.is_empty() {
        true => questions.chunks(questions.len().div_ceil(2)).collect(),
        false => suspects.chunks(1).chain([&rest[..]]).collect(),
    };
    let answers: Result<Vec<_>, _> =
        parallel::map(&groups, |it| together(compiler, control, it)).into_iter().collect();
    Ok(answers?.concat())
}

fn program(questions: &[Question]) -> String {
    let line = |(index, (quantity, name)): (usize, &Question)| match quantity {
        Quantity::Size => format!("PROBE_NUMBER({index}, sizeof({name}))\n"),
        Quantity::Value => format!("PROBE_NUMBER({index}, ({name}))\n"),
        Quantity::Nullness => format!("PROBE_TRUTH({index}, ({name} == MPI_DATATYPE_NULL))\n"),
    };
    FRAME.to_owned() + &questions.iter().enumerate().map(line).collect::<String>()
}

fn read<'a>(object: &[u8], questions: &[Question<'a>]) -> Answers<'a> {
    let record_at = |start: usize| {
        let rest = object[start..].strip_prefix(LABEL)?;
        let (index, rest) = rest.split_at(rest.iter().position(|&byte| byte == 0)?);
        let [_end_of_label, is_known, bytes @ ..] = *rest.first_chunk::<10>()?;
        let index: usize = str::from_utf8(index).ok()?.parse().ok()?;
        Some((index, (is_known == 1).then_some(i64::from_le_bytes(bytes))))
    };
    let records: HashMap<_, _> = (0..object.len()).filter_map(record_at).collect();
    let answer = |index| match records.get(&index) {
        Some(&Some(number)) => Ok(number),
        Some(None) => Err("not a 64-bit integer that is known before the program is linked".into()),
        None => Err("the compiler's object file does not hold it as plain data".into()),
    };
    questions.iter().enumerate().map(|(index, &question)| (question, answer(index))).collect()
}
