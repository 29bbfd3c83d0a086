//! Settles claims with as few compiler runs as it can. The tools' messages only steer the search:
//! every verdict comes from a program that built, or from one with a single probe that did not.

use std::collections::HashSet;

use super::claim::{Claim, program};
use super::compiler::{Compiler, Outcome, excerpt};
use super::control::Positive;
use super::header::{Header, words};
use super::parallel;
use crate::catalogue::Verdict;
use crate::{Error, Status};

type Verdicts<'a> = Vec<(&'a str, Verdict)>;

pub(super) struct Prover<'a> {
    pub(super) compiler: &'a Compiler,
    pub(super) header: &'a Header,
    /// The names that are known to be types.
    pub(super) types: HashSet<&'a str>,
    pub(super) control: &'a Positive<'a>,
}

impl Prover<'_> {
    pub(super) fn all<'a>(&self, names: &[&'a str]) -> Result<Verdicts<'a>, Error> {
        let claims: Vec<_> =
            names.iter().map(|name| Claim::expected(name, self.types.contains(name), self.header)).collect();
        self.together(&Vec::from_iter(&claims))
    }

    pub(super) fn each_alone<'a>(&self, names: &[&'a str]) -> Result<Verdicts<'a>, Error> {
        // A broken toolchain would fail each probe in turn.
        self.control.check()?;
        parallel::map(names, |&name| Ok((name, self.alone(name)?))).into_iter().collect()
    }

    /// Builds all claims as one program. If that fails, it takes out the names that the tools complain of
    /// and tries the rest again; if they name none, it tries each half.
    fn together<'a>(&self, claims: &[&Claim<'a>]) -> Result<Verdicts<'a>, Error> {
        let names = |claims: &[&Claim<'a>]| claims.iter().map(|claim| claim.name).collect::<Vec<_>>();
        if claims.len() <= 1 {
            return self.each_alone(&names(claims));
        }
        let proved =
            |claims: &[&Claim<'a>]| Vec::from_iter(claims.iter().map(|it| (it.name, it.verdict.clone())));
        let outcome = self.compiler.build(&program(claims))?;
        self.control.witness(&outcome);
        let (messages, object) = match outcome {
            Outcome::Linked { .. } => return Ok(proved(claims)),
            Outcome::NotCompiled(messages) => (messages, None),
            Outcome::NotLinked { messages, object } => (messages, Some(object)),
        };
        let named: HashSet<_> = words(&messages).collect();
        let (suspects, rest): (Vec<&Claim>, Vec<_>) = claims.iter().partition(|it| named.contains(it.name));
        if suspects.is_empty() {
            self.control.check()?;
            let (first, second) = claims.split_at(claims.len() / 2);
            return Ok([self.together(first)?, self.together(second)?].concat());
        }
        let suspected = names(&suspects);
        let settle_suspects = || {
            let unlinked = if object.is_some() { self.all_unlinked(&suspects, &messages)? } else { None };
            unlinked.map_or_else(|| self.each_alone(&suspected), Ok)
        };
        let settle_rest = || {
            // Supplying the suspects saves compiling again, unless a macro or an inline function may use one.
            if let Some(object) =
                object.as_ref().filter(|_| suspected.iter().all(|it| self.header.only_declares(it)))
                && self.control.witness(&self.compiler.link_supplying(object, &suspected)?)
            {
                return Ok(proved(&rest));
            }
            self.control.check().and_then(|_| self.together(&rest))
        };
        let (suspects, rest) = parallel::both(settle_suspects, settle_rest);
        Ok([suspects?, rest?].concat())
    }

    /// Proves in one link that no library exports any of the suspects, where the linker lets it.
    fn all_unlinked<'a>(
        &self,
        suspects: &[&Claim<'a>],
        messages: &str,
    ) -> Result<Option<Verdicts<'a>>, Error> {
        let claim = |suspect: &&Claim<'a>| {
            let is_complaint = |line: &&str| line.contains(" undefined") && line.contains(suspect.name);
            let mut lines = messages.lines().filter(is_complaint).map(|line| excerpt(line, "undefined"));
            let reason = lines.find(|line| words(line).any(|word| word == suspect.name))?;
            self.header.definition(suspect.name).is_none().then(|| Claim::unexported(suspect.name, reason))
        };
        let Some(claims) = suspects.iter().map(claim).collect::<Option<Vec<_>>>() else { return Ok(None) };
        // The same claim about a name that every MPI exports must fail. With lld or a static MPI it does not.
        let control = Claim::unexported("MPI_Finalize", String::new());
        let build = |claims: &[&Claim]| self.compiler.without_header().build_last(&program(claims));
        let (outcome, control) = parallel::both(|| build(&Vec::from_iter(&claims)), || build(&[&control]));
        let proved = matches!((outcome?, control?), (Outcome::Linked { .. }, Outcome::NotLinked { .. }));
        Ok(proved.then(|| claims.into_iter().map(|claim| (claim.name, claim.verdict)).collect()))
    }

    /// The reference verdict: one program that uses this name and no other.
    fn alone(&self, name: &str) -> Result<Verdict, Error> {
        if let Some(claim) = Claim::procedure_behind_macro(name, self.header)
            && let Outcome::Linked { .. } = self.compiler.build(&program(&[&claim]))?
        {
            return Ok(claim.verdict);
        }
        let is_type = self.types.contains(name);
        let usable = if is_type { Claim::names_a_type(name) } else { Claim::usable(name, self.header) };
        let complaint = match self.compiler.build(&program(&[&usable]))? {
            Outcome::Linked { .. } => return Ok(usable.verdict),
            Outcome::NotLinked { messages, .. } => {
                return Ok((Status::Unlinked, Some(excerpt(&messages, "undefined"))));
            }
            Outcome::NotCompiled(messages) => messages,
        };
        if !self.header.mentions(name) {
            return Ok(Claim::undeclared(name).verdict);
        }
        if self.header.forbids(name) {
            return Ok(Claim::forbidden(name, self.header).verdict);
        }
        let names_a_type = Claim::names_a_type(name);
        match self.compiler.build(&program(&[&names_a_type]))? {
            Outcome::Linked { .. } => Ok(names_a_type.verdict),
            _ => Ok((Status::Undeclared, Some(excerpt(&complaint, "error")))),
        }
    }
}
