//! One probe: a claim about a name, as C that builds only if the claim is true.

use super::header::Header;
use crate::Status;
use crate::catalogue::Verdict;

const PROGRAM: &str = include_str!("../../c/program.c");
const CONSTANT: &str = include_str!("../../c/constant.c");
const PROCEDURE: &str = include_str!("../../c/procedure.c");
const MACRO: &str = include_str!("../../c/macro.c");
const TYPE: &str = include_str!("../../c/type.c");
const UNEXPORTED: &str = include_str!("../../c/unexported.c");
const FORBIDDEN: &str = include_str!("../../c/forbidden.c");
const UNDECLARED: &str = include_str!("../../c/undeclared.c");

pub(super) struct Claim<'a> {
    pub(super) name: &'a str,
    /// What is proved if the probe builds.
    pub(super) verdict: Verdict,
    declaration: String,
    statement: String,
}

impl<'a> Claim<'a> {
    /// What the header makes likely.
    pub(super) fn expected(name: &'a str, is_type: bool, header: &Header) -> Self {
        if !header.mentions(name) {
            return Self::undeclared(name);
        }
        if header.forbids(name) {
            return Self::forbidden(name, header);
        }
        if is_type {
            return Self::names_a_type(name);
        }
        // A call takes longer to compile than an address, and shows more only where an attribute can forbid it.
        if header.definition(name).is_none()
            && !["error", "__error__"].iter().any(|it| header.has_identifier(it))
        {
            return Self::new(name, (Status::Present, None), "", CONSTANT);
        }
        Self::procedure_behind_macro(name, header).unwrap_or_else(|| Self::usable(name, header))
    }

    /// A header may declare a procedure and also shortcut it with a macro. Then both must work.
    pub(super) fn procedure_behind_macro(name: &'a str, header: &Header) -> Option<Self> {
        let is_function_like = header.definition(name)?.parameters.is_some();
        let both = || Self::usable(name, header).statement + PROCEDURE;
        (is_function_like && header.has_identifier(name))
            .then(|| Self::new(name, (Status::Present, None), "", &both()))
    }

    pub(super) fn usable(name: &'a str, header: &Header) -> Self {
        let is_constant = !name.contains(|c: char| c.is_ascii_lowercase());
        let definition = header.definition(name).filter(|it| !is_constant || it.parameters.is_some());
        let Some(definition) = definition else {
            let template = if is_constant { CONSTANT } else { PROCEDURE };
            return Self::new(name, (Status::Present, None), "", template);
        };
        let statement = match (&definition.parameters, definition.alias()) {
            (None, _) => PROCEDURE.to_owned(),
            // `...` hides how many arguments a call takes.
            (Some(parameters), Some(target)) if parameters == &["..."] => PROCEDURE.replace("@NAME@", target),
            (Some(parameters), _) => MACRO.replace("@ARGUMENTS@", &zeros(parameters)),
        };
        Self::new(name, (Status::Macro, Some(format!("defined as {}", definition.body))), "", &statement)
    }

    pub(super) fn undeclared(name: &'a str) -> Self {
        Self::new(name, (Status::Undeclared, Some("not in the header".into())), UNDECLARED, "")
    }

    pub(super) fn forbidden(name: &'a str, header: &Header) -> Self {
        let parameters = header.definition(name).and_then(|it| it.parameters.as_deref());
        let arguments = parameters.map(|it| format!("({})", zeros(it))).unwrap_or_default();
        let verdict = (Status::Undeclared, Some("the header forbids it with a static assertion".into()));
        Self::new(name, verdict, &FORBIDDEN.replace("@ARGUMENTS@", &arguments), "")
    }

    /// For a name that is known to compile.
    pub(super) fn unexported(name: &'a str, reason: String) -> Self {
        let keep = CONSTANT.replace("@NAME@", "probe_address_of_@NAME@()");
        let statement = format!("    void *probe_address_of_@NAME@(void);\n{keep}");
        Self::new(name, (Status::Unlinked, Some(reason)), UNEXPORTED, &statement)
    }

    pub(super) fn names_a_type(name: &'a str) -> Self {
        Self::new(name, (Status::Present, None), TYPE, "")
    }

    /// The control: false of every library, so a link that accepts it proves nothing.
    pub(super) fn impossible() -> Self {
        let statement = format!("    int @NAME@(void);\n{PROCEDURE}");
        Self::new("MPI_Probe_control_that_no_library_has", (Status::Present, None), "", &statement)
    }

    fn new(name: &'a str, verdict: Verdict, declaration: &str, statement: &str) -> Self {
        let [declaration, statement] =
            [declaration, statement].map(|template| template.replace("@NAME@", name));
        Self { name, verdict, declaration, statement }
    }
}

/// 0 converts to every integer, pointer and handle.
fn zeros(parameters: &[String]) -> String {
    vec!["0"; parameters.len()].join(", ")
}

/// A program that builds only if all the claims are true.
pub(super) fn program(claims: &[&Claim]) -> String {
    let declarations: String = claims.iter().map(|claim| claim.declaration.as_str()).collect();
    let statements: String = claims.iter().map(|claim| claim.statement.as_str()).collect();
    PROGRAM.replace("@DECLARATIONS@", &declarations).replace("@STATEMENTS@", &statements)
}
