//! What all collectives share: their three forms, and their root.

use crate::checks::generated::case::Case;
use crate::checks::generated::communicator::Communicator;
use crate::checks::generated::completion::Request;
use crate::checks::generated::program::Arg;
use crate::checks::symbols::symbol_in_use;
use crate::mpi::collective::{Flow, Form, OPERATIONS, Operation};

/// In the order of [`Form::ALL`].
pub const FORMS: [&str; 3] = ["blocking", "nonblocking", "persistent"];

/// The operations with these flows, in that order.
pub fn operations(flows: &[Flow]) -> Vec<&'static Operation> {
    flows.iter().flat_map(|&flow| OPERATIONS.iter().filter(move |it| it.flow == flow)).collect()
}

pub struct Call {
    pub operation: &'static Operation,
    form: Form,
    procedure: String,
}

impl Call {
    pub fn draw(case: &mut Case, flows: &[Flow]) -> Self {
        let operation = *case.draw.pick("call", 90, &operations(flows), |it| it.symbol(Form::Blocking));
        let form = *case.draw.pick("form", 66, &Form::ALL, |&form| FORMS[form as usize]);
        Self { operation, form, procedure: case.sized(&symbol_in_use(operation.symbol(form))) }
    }

    pub fn is_large(&self) -> bool {
        self.procedure.ends_with("_c")
    }

    /// Makes the call with each member's arguments, up to the communicator. `prepare` and `verify` stand before
    /// and after each start, and are given its number.
    pub fn run(
        &self,
        case: &mut Case,
        comm: &Communicator,
        arguments: &[Vec<Arg>],
        prepare: impl Fn(&mut Case, usize),
        verify: impl Fn(&mut Case, usize),
    ) {
        let (members, is_persistent) = (comm.members(), self.form == Form::Persistent);
        let request = (self.form != Form::Blocking).then(|| Request::draw(case, "requests", &members));
        let rest = args![
            comm.handle,
            is_persistent.then_some("MPI_INFO_NULL"),
            request.as_ref().map(Request::address)
        ];
        let call = |case: &mut Case| {
            for (&member, arguments) in members.iter().zip(arguments) {
                case.on(&[member], c!([&self.procedure](arguments, rest)));
            }
        };
        if is_persistent {
            call(case);
        }
        let starts = case.draw.degree("starts", if is_persistent { 70 } else { 15 }, &[1, 2, 3]) as usize;
        for start in 1..=starts {
            prepare(case, start);
            match &request {
                Some(request) if is_persistent => request.start(case),
                _ => call(case),
            }
            if let Some(request) = &request {
                if start == starts {
                    case.maybe_free_early();
                }
                request.complete(case, false);
            }
            verify(case, start);
        }
        request.iter().filter(|_| is_persistent).for_each(|request| request.free(case));
    }
}

/// Any member.
pub fn draw_root(case: &mut Case, comm: &Communicator) -> usize {
    comm.members()[case.draw.index("root", comm.members().len())]
}

/// How a member names the root.
pub fn root_argument(comm: &Communicator, root: usize, member: usize) -> Arg {
    match comm.is_inter() && comm.side(root) == comm.side(member) {
        true if member == root => "MPI_ROOT".into(),
        true => "MPI_PROC_NULL".into(),
        false => comm.rank(root).into(),
    }
}
