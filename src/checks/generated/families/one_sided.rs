//! Puts, gets and atomic calls.

use super::messages::draw_ends;
use super::windows::Window;
use crate::checks::generated::basic::{Basic, Group};
use crate::checks::generated::case::Case;
use crate::checks::generated::communicator;
use crate::checks::generated::completion::Request;
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, Values, draw_amount};
use crate::checks::generated::datatype::{self, Datatype, Unit};
use crate::checks::generated::program::Arg;
use crate::checks::generated::reduction::Reduction;
use crate::mpi::{Class, Op};

pub const CALLS: [&str; 10] = [
    "MPI_Put",
    "MPI_Get",
    "MPI_Accumulate",
    "MPI_Get_accumulate",
    "MPI_Fetch_and_op",
    "MPI_Compare_and_swap",
    "MPI_Rput",
    "MPI_Rget",
    "MPI_Raccumulate",
    "MPI_Rget_accumulate",
];

/// What the target holds before and after, and what each origin gives.
struct Effect {
    unit: Unit,
    op: Option<Arg>,
    before: Values,
    operands: Vec<Values>,
    compare: Option<Values>,
    after: Values,
}

impl Effect {
    fn of_transfer(case: &mut Case, is_put: bool) -> Self {
        let (before, operand) = (Values::noise(0, 0), Values::noise(0, 1));
        let after = if is_put { operand.clone() } else { before.clone() };
        Self {
            unit: datatype::draw_unit(case),
            op: None,
            before,
            operands: vec![operand],
            compare: None,
            after,
        }
    }

    /// All members may accumulate at once, unless the result would then show in which order they did.
    fn of_operation(case: &mut Case, fetches: bool, members: usize) -> Self {
        let reduction = Reduction::draw_atomic(case, fetches);
        let origins = if !fetches && reduction.commutes() && case.draw.flag("from all ranks", 35) {
            members
        } else {
            1
        };
        // A call on one element would otherwise meet only one pair of operands for each type.
        let terms = reduction.terms(origins + 1, case.draw.index("operands", 16));
        let (before, operands, after) =
            (terms.of(0), (1..=origins).map(|it| terms.of(it)).collect(), terms.result(origins + 1));
        Self {
            unit: vec![reduction.basic],
            op: Some(reduction.handle),
            before,
            operands,
            compare: None,
            after,
        }
    }

    fn of_swap(case: &mut Case) -> Self {
        let is_integer =
            |basic: &Basic| basic.group != Group::Pair && (basic.allows(Op::Band) || basic.allows(Op::Land));
        let basic = datatype::draw_basic(case, is_integer);
        // A comparison that is too narrow would overlook the highest bit.
        let (held, highest_bit) = if basic.element.class == Class::Logical {
            (1, 1)
        } else {
            (0x0123_4567_1234_5678, 1 << (8 * basic.size() - 1))
        };
        let (new, differs) = (held ^ 1, case.draw.flag("compare differs", 40));
        let numbers = if differs { [held, new, held ^ highest_bit, held] } else { [held, new, held, new] };
        let [before, operand, compare, after] = numbers.map(|number| Values::Cycle(vec![number]));
        Self { unit: vec![basic], op: None, before, operands: vec![operand], compare: Some(compare), after }
    }
}

pub fn build(case: &mut Case) -> Option<()> {
    case.clause = "MPI 4.1, sections 12.3 and 12.5. A one-sided call moves or combines the data that its datatypes \
                   describe. It is complete at the origin and at the target once its epoch ends.";
    let (comm, call) = (communicator::draw_intra(case)?, case.draw.name("call", 90, &CALLS));
    let ([origin, target], has_request) = (draw_ends(case, &comm), call.starts_with("MPI_R"));
    let verb = call[if has_request { "MPI_R" } else { "MPI_" }.len()..].to_lowercase();
    let (gives, fetches) = (verb != "get", !matches!(&*verb, "put" | "accumulate"));
    let effect = match &*verb {
        "put" | "get" => Effect::of_transfer(case, gives),
        "compare_and_swap" => Effect::of_swap(case),
        _ => Effect::of_operation(case, fetches, comm.members().len()),
    };
    let origins = if effect.operands.len() > 1 { comm.members() } else { vec![origin] };

    let is_single = verb.contains("_and_");
    let types = [("origin type", gives), ("target type", true), ("result type", fetches)]
        .map(|(label, is_used)| (is_used && !is_single).then(|| datatype::draw(case, label, &effect.unit)));
    let drawn = Vec::from_iter(types.iter().flatten());
    let units = if is_single { 1 } else { draw_amount(case, &drawn, &THRESHOLDS[..12]) };
    let [given, held, fetched] =
        types.map(|it| Block::new(&it.unwrap_or_else(|| Datatype::predefined(effect.unit[0])), units));
    let window = Window::draw(case, &comm, &held, &origins, target, has_request)?;
    let is_null = case.draw.flag("MPI_PROC_NULL", 6);

    let mut arguments = Vec::new();
    let mut buffer = |case: &mut Case, name, block: &Block| {
        let memory = Memory::new(case, name, &origins, std::slice::from_ref(block))?;
        arguments.extend(if is_single { vec![memory.at(0)] } else { memory.arguments(case, block) });
        Some(memory)
    };
    let source = if gives { Some(buffer(case, "origin", &given)?) } else { None };
    if let Some(source) = &source {
        origins
            .iter()
            .zip(&effect.operands)
            .for_each(|(&origin, operand)| source.of(origin).fill(case, &given, operand));
    }
    if let Some(compare) = &effect.compare {
        buffer(case, "compare", &given)?.fill(case, &given, compare);
    }
    let result = if fetches { Some(buffer(case, "result", &fetched)?) } else { None };
    let place = args![
        if is_null { "MPI_PROC_NULL".into() } else { Arg::from(comm.rank(target)) },
        window.displacement
    ];
    arguments.extend(if is_single {
        args![held.datatype.handle, place]
    } else {
        args![place, held.count(), held.datatype.handle]
    });

    let (procedure, targeted) = (case.sized(call), window.memory.of(target));
    let request = has_request.then(|| Request::draw(case, "requests", &origins));
    window.locally(case, |case| {
        window.memory.clear(case);
        targeted.fill(case, &held, &effect.before);
    });
    let access = |case: &mut Case| {
        case.on(
            &origins,
            c!([procedure](arguments, effect.op, window.handle, request.as_ref().map(Request::address))),
        );
        case.maybe_free_early();
        request.iter().for_each(|request| drop(request.complete(case, false)));
        has_request
    };
    window.epoch(case, access, |case| {
        source.iter().for_each(|source| source.clear(case));
        let arrived = Block { units: if is_null { 0 } else { units }, ..fetched.clone() };
        result.iter().for_each(|result| result.expect_only(case, &arrived, &effect.before));
    });
    window.locally(case, |case| {
        targeted.expect(case, &held, if is_null { &effect.before } else { &effect.after });
        window.memory.expect_untouched(case);
    });
    Some(())
}
