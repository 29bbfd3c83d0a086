//! A program as C.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::program::{ARRAY_LENGTH, Arg, CType, Program, RankSet, Statement, Step, Var};

/// The name of the function that [`function`] defines.
pub const ENTRY: &str = "check";

/// Notes the variables that it meets, and whether each is an array.
#[derive(Default)]
struct Printer(BTreeMap<CType, BTreeMap<Rc<str>, bool>>);

pub fn function(program: &Program, ranks: usize) -> String {
    let mut printer = Printer::default();
    let body = printer.block(&program.steps, RankSet::MAX >> (RankSet::BITS as usize - ranks));
    let declaration = |(&ctype, names): (&CType, &BTreeMap<Rc<str>, bool>)| {
        let star = if ctype == CType::Pointer { "*" } else { "" };
        let length = |is_array| if is_array { format!("[{ARRAY_LENGTH}]") } else { String::new() };
        let names = names.iter().map(|(name, &is_array)| format!("{star}{name}{}", length(is_array)));
        format!("static {} {};\n", type_name(ctype), Vec::from_iter(names).join(", "))
    };
    let declarations: String = printer.0.iter().map(declaration).collect();
    // A reproducer calls it several times, and each must find numbers such as a position of packing at zero.
    let is_number = |ctype: &CType| matches!(ctype, CType::Int | CType::Aint | CType::Count | CType::Offset);
    let numbers = printer.0.iter().filter(|(ctype, _)| is_number(ctype)).flat_map(|(_, names)| names);
    let mut reset: String =
        numbers.filter(|(_, is_array)| !**is_array).map(|(name, _)| format!("{name} = ")).collect();
    reset.extend((!reset.is_empty()).then_some("0;\n"));
    format!("{declarations}\nstatic void {ENTRY}(void) {{\n{}}}\n", indented(&(reset + &body)))
}

pub fn expression(arg: &Arg) -> String {
    Printer::default().arg(arg)
}

fn type_name(ctype: CType) -> String {
    match ctype {
        CType::Int => "int".into(),
        CType::Pointer => "char".into(),
        _ => format!("MPI_{ctype:?}"),
    }
}

fn indented(lines: &str) -> String {
    lines.lines().map(|line| format!("    {line}\n")).collect()
}

/// A statement of C that governs `body`.
fn governing(head: &str, body: &str) -> String {
    if body.lines().count() == 1 {
        format!("{head} {body}")
    } else {
        format!("{head} {{\n{}}}\n", indented(body))
    }
}

impl Printer {
    /// `present` are the ranks that reach it.
    fn block(&mut self, steps: &[Step], present: RankSet) -> String {
        let mut text = String::new();
        for run in steps.chunk_by(|a, b| a.ranks == b.ranks) {
            let ranks = run[0].ranks;
            let body: String = run.iter().map(|step| self.statement(&step.statement, ranks)).collect();
            let tests =
                (0..RankSet::BITS).filter(|rank| ranks >> rank & 1 == 1).map(|it| format!("rank == {it}"));
            let head = format!("if ({})", Vec::from_iter(tests).join(" || "));
            text += &if ranks == present { body } else { governing(&head, &body) };
        }
        text
    }

    fn statement(&mut self, statement: &Statement, present: RankSet) -> String {
        match statement {
            Statement::Call(name, args) if name.starts_with("MPI") => {
                format!("TRY({name}({}));\n", self.list(args))
            }
            Statement::Call(name, args) => format!("{name}({});\n", self.list(args)),
            Statement::Assign(var, value) => format!("{} = {};\n", self.var(var), self.arg(value)),
            Statement::Allocate(var, bytes) => format!("{} = allocate({bytes});\n", self.var(var)),
            Statement::Expect(actual, expected) => {
                format!("EXPECT({}, {});\n", self.arg(actual), self.arg(expected))
            }
            Statement::Until(flag, body) => {
                format!("do {} while (!{});\n", self.statement(body, present).trim_end(), self.var(flag))
            }
            Statement::Repeat(counter, times, body) => {
                let counter = self.var(counter);
                governing(
                    &format!("for ({counter} = 0; {counter} < {times}; {counter}++)"),
                    &self.block(body, present),
                )
            }
        }
    }

    fn var(&mut self, Var { ctype, name, index }: &Var) -> String {
        self.0.entry(*ctype).or_default().insert(name.clone(), index.is_some());
        index.map_or_else(|| name.to_string(), |index| format!("{name}[{index}]"))
    }

    fn list(&mut self, args: &[Arg]) -> String {
        Vec::from_iter(args.iter().map(|arg| self.arg(arg))).join(", ")
    }

    fn arg(&mut self, arg: &Arg) -> String {
        let mut infix =
            |[left, right]: &[Arg; 2], sign| format!("{} {sign} {}", self.arg(left), self.arg(right));
        match arg {
            Arg::Sum(terms) => infix(terms, "+"),
            Arg::Product(factors) => infix(factors, "*"),
            Arg::IsAtMost(sides) => infix(sides, "<="),
            Arg::Number(i64::MIN) => "INT64_MIN".into(),
            Arg::Number(number) => number.to_string(),
            Arg::Constant(name) => (*name).into(),
            Arg::Text(text) => format!("{text:?}"),
            Arg::Value(var) => self.var(var),
            Arg::Address(var) => format!("&{}", self.var(var)),
            Arg::SourceOf(status) => format!("{}.MPI_SOURCE", self.var(status)),
            Arg::TagOf(status) => format!("{}.MPI_TAG", self.var(status)),
            // C has no empty arrays.
            Arg::Array(ctype, items) if items.is_empty() => format!("({}[1]){{0}}", type_name(*ctype)),
            Arg::Array(ctype, items) => format!("({}[]){{{}}}", type_name(*ctype), self.list(items)),
            Arg::Table(name, items) => format!("{name}({})", self.list(items)),
        }
    }
}
