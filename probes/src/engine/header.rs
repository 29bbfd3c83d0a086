//! The preprocessed header: it chooses the probe for each name.

use std::collections::{BTreeMap, HashMap};

use crate::identifier::is_word_character;

#[derive(Clone, Debug, Default)]
pub(super) struct Header {
    macros: BTreeMap<String, Macro>,
    /// How often each word stands outside the macros, and in their definitions.
    words: HashMap<String, [usize; 2]>,
}

#[derive(Clone, Debug)]
pub(super) struct Macro {
    /// `None` if it is object-like.
    pub(super) parameters: Option<Vec<String>>,
    pub(super) body: String,
}

impl Header {
    pub(super) fn parse(preprocessed: &str) -> Self {
        let mut header = Self::default();
        for line in preprocessed.lines() {
            if let Some(definition) = line.strip_prefix("#define ") {
                let name_end = definition.find(|c| !is_word_character(c)).unwrap_or(definition.len());
                let (name, rest) = definition.split_at(name_end);
                header.count(rest, 1);
                header.macros.insert(name.into(), Macro::parse(rest));
            } else if let Some(name) = line.strip_prefix("#undef ") {
                header.macros.remove(name.trim());
            } else {
                header.count(line, 0);
            }
        }
        header
    }

    fn count(&mut self, text: &str, place: usize) {
        for word in words(text) {
            match self.words.get_mut(word) {
                Some(counts) => counts[place] += 1,
                None => self.words.entry(word.into()).or_default()[place] = 1,
            }
        }
    }

    pub(super) fn definition(&self, name: &str) -> Option<&Macro> {
        self.macros.get(name)
    }

    /// A hint only: the name may stand in a string, or be declared by means that do not spell it.
    pub(super) fn mentions(&self, name: &str) -> bool {
        self.macros.contains_key(name) || self.has_identifier(name)
    }

    /// A hint that the name is a macro which stops the compiler, as Open MPI makes of removed names.
    pub(super) fn forbids(&self, name: &str) -> bool {
        let asserts = |name: &str| self.definition(name).is_some_and(|it| it.body.contains("_Static_assert"));
        asserts(name) || self.definition(name).is_some_and(|it| words(&it.body).any(asserts))
    }

    /// Whether the name stands once, so that nothing else in the header refers to it.
    pub(super) fn only_declares(&self, name: &str) -> bool {
        self.words.get(name) == Some(&[1, 0]) && !self.macros.contains_key(name)
    }

    /// Whether the name stands anywhere but in a macro's definition.
    pub(super) fn has_identifier(&self, name: &str) -> bool {
        self.words.get(name).is_some_and(|&[outside, _]| outside > 0)
    }
}

impl Macro {
    /// Reads what follows the name in a definition.
    fn parse(text: &str) -> Self {
        let Some((list, body)) = text.strip_prefix('(').and_then(|text| text.split_once(')')) else {
            return Self { parameters: None, body: text.trim().into() };
        };
        let parameters = list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from);
        Self { parameters: Some(parameters.collect()), body: body.trim().into() }
    }

    /// The procedure that this macro is only another name for: `B` in `A B` and in `A(x, y) B(x, (y))`.
    pub(super) fn alias(&self) -> Option<&str> {
        let target = words(&self.body).next().filter(|target| self.body.starts_with(target))?;
        let rest = &self.body[target.len()..];
        let Some(parameters) = &self.parameters else { return rest.is_empty().then_some(target) };
        let passed: String = rest.chars().filter(|c| !"() ".contains(*c)).collect();
        let forwards = passed == parameters.join(",").replace("...", "__VA_ARGS__");
        (forwards && rest.trim_start().starts_with('(')).then_some(target)
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_character(c)).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn only_a_macro_that_forwards_its_arguments_unchanged_is_an_alias() {
        for (definition, alias) in [
            (" B", Some("B")),
            ("(x,y) B(x, (y))", Some("B")),
            ("(...) B(__VA_ARGS__)", Some("B")),
            ("() B()", Some("B")),
            ("(x,y) B(y, x)", None),
            ("(x) B(x, 0)", None),
            ("(x) (MPI_Fint)(x)", None),
            ("(x) x", None),
            ("", None),
        ] {
            assert_eq!(Macro::parse(definition).alias(), alias, "{definition}");
        }
    }

    #[test]
    fn the_last_directive_about_a_name_counts_whatever_surrounds_it() {
        let mut random = Random(6);
        for _ in 0..2000 {
            let pieces = ["#define ", "#undef ", "A", "(", ")", ",", " ", "\n", "é", "..."];
            let noise: String = (0..random.below(20)).map(|_| *random.pick(&pieces)).collect();
            let &(last, body) = random.pick(&[("#define A 1", Some("1")), ("#undef A", None)]);
            let header = Header::parse(&format!("{noise}\n{last}\n"));
            assert_eq!(header.definition("A").map(|it| it.body.as_str()), body, "{noise:?}");
            assert!(header.macros.values().all(|it| it.alias().is_none_or(|name| it.body.starts_with(name))));
        }
    }
}
