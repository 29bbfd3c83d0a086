//! The first release stored no parameters with its rows. Its command says what they were.

use std::path::Path;

use crate::omb::arguments::Arguments;
use crate::omb::programs;
use crate::{Parameter, Results, Value};

pub fn add_parameters(Results { run, results, .. }: &mut Results) {
    let words = shell_words::split(&run.command).unwrap_or_default();
    let Some((started_as, words)) = words.split_first() else { return };
    let is_omb =
        Path::new(started_as).file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"osu_"));

    for rows in results.chunk_by_mut(|one, next| one.key.benchmark == next.key.benchmark) {
        let Some(program) = programs::find(&rows[0].key.benchmark) else { continue };
        let arguments = Arguments::parse(program, words);
        let mut parameters = arguments.parameters(program);
        let method = match is_omb {
            _ if program.family == "startup" => None,
            true => Some(Parameter::OmbMethod),
            false => arguments.get("-z").or(arguments.get("-G")).map(|_| Parameter::Unbatched),
        };
        parameters.extend(method.map(|method| (method, Value::On)));
        for row in rows.iter_mut().filter(|row| row.key.parameters.is_empty()) {
            row.key.parameters = parameters.clone();
            program.drop_defaults(&mut row.key);
        }
    }
}
