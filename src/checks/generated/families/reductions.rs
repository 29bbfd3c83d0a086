//! The collectives that combine data, and `MPI_Reduce_local`.

use super::forms::{Call, draw_root, root_argument};
use crate::checks::generated::case::Case;
use crate::checks::generated::communicator::{self, Communicator};
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, draw_amount};
use crate::checks::generated::program::{Arg, CType};
use crate::checks::generated::reduction::Reduction;
use crate::mpi::collective::Flow;

pub const FLOWS: [Flow; 6] =
    [Flow::Allreduce, Flow::Reduce, Flow::Scan, Flow::Exscan, Flow::ReduceScatterBlock, Flow::ReduceScatter];

const CLAUSE: &str = "MPI 4.1, sections 6.9 to 6.11. A reduction applies its operation to the operands in the order \
                      of the ranks, or in any order if the operation is commutative.";

/// One member's part in a reduction.
struct Share {
    member: usize,
    /// Where its operands are, if it has any.
    operands: Option<Memory>,
    receive: Memory,
    /// How many operands its result combines, and which units of that it gets.
    terms: usize,
    start: i64,
    units: i64,
    is_in_place: bool,
}

pub fn build(case: &mut Case) -> Option<()> {
    case.clause = CLAUSE;
    let call = Call::draw(case, &FLOWS);
    let flow = call.operation.flow;
    let comm = if matches!(flow, Flow::Scan | Flow::Exscan) {
        communicator::draw_intra(case)
    } else {
        communicator::draw(case)
    }?;
    let root = flow.has_root().then(|| draw_root(case, &comm));
    let (reduction, datatype) = Reduction::draw(case);
    let amount = draw_amount(case, &[&datatype], &THRESHOLDS[..if flow.splits_result() { 12 } else { 14 }]);
    let is_irregular = flow == Flow::ReduceScatter && case.draw.flag("irregular counts", 60);
    let is_in_place = !comm.is_inter() && case.draw.flag("MPI_IN_PLACE", 35);

    let (mut shares, mut arguments) = (Vec::new(), Vec::new());
    let parts =
        |member| if flow.splits_result() { parts(&comm, member, amount, is_irregular) } else { vec![amount] };
    let whole = Block::new(&datatype, parts(comm.groups[0][0]).iter().sum());
    for member in comm.members() {
        let (rank, parts) = (comm.rank(member), parts(member));
        let (gives, gets) =
            root.map_or((true, true), |root| (comm.peers(root).contains(&member), member == root));
        let [send, receive] =
            ["send", "receive"].map(|name| Memory::new(case, name, &[member], std::slice::from_ref(&whole)));
        let (send, receive, is_in_place) = (send?, receive?, is_in_place && gets);
        let mut buffer = |memory: &Memory, is_significant: bool| {
            if !is_significant && case.draw.flag("null where not significant", 50) {
                "NULL".into()
            } else {
                memory.at(0)
            }
        };
        let from = if is_in_place { Arg::from("MPI_IN_PLACE") } else { buffer(&send, gives) };
        let count = match flow {
            Flow::ReduceScatter => (if call.is_large() { CType::Count } else { CType::Int })
                .array(parts.iter().map(|units| units / datatype.units())),
            _ => (parts[0] / datatype.units()).into(),
        };
        let root = root.map(|root| root_argument(&comm, root, member));
        arguments.push(args![from, buffer(&receive, gets), count, datatype.handle, reduction.handle, root]);

        let own = if flow.splits_result() { rank } else { 0 };
        let terms = match flow {
            Flow::Scan => rank + 1,
            Flow::Exscan => rank,
            _ => comm.peers(member).len() * usize::from(gets),
        };
        let operands = gives.then(|| if is_in_place { receive.clone() } else { send });
        shares.push(Share {
            member,
            operands,
            receive,
            terms,
            start: parts[..own].iter().sum(),
            units: parts[own],
            is_in_place,
        });
    }

    let terms = |member, start| reduction.terms(comm.group(member).len(), 2 * start + comm.side(member));
    let prepare = |case: &mut Case, start| {
        for Share { member, operands, .. } in &shares {
            operands
                .iter()
                .for_each(|it| it.fill(case, &whole, &terms(*member, start).of(comm.rank(*member))));
        }
    };
    let verify = |case: &mut Case, start| {
        for share in shares.iter().filter(|share| share.terms > 0) {
            let result = terms(comm.peers(share.member)[0], start).result(share.terms);
            let skipped = Block::new(&datatype, share.start).scalars();
            share.receive.expect(case, &Block::new(&datatype, share.units), &result.after(skipped));
            // The rest of the operands may then hold anything.
            if !(share.is_in_place && flow.splits_result()) {
                share.receive.expect_untouched(case);
            }
        }
    };
    call.run(case, &comm, &arguments, prepare, verify);
    Some(())
}

/// The units that each rank of a member's group gets of a scattered result. Both groups have the same total.
fn parts(comm: &Communicator, member: usize, amount: i64, is_irregular: bool) -> Vec<i64> {
    let each = if comm.is_inter() { amount * comm.peers(member).len() as i64 } else { amount };
    let mut parts = vec![each; comm.group(member).len()];
    if let ([first, .., last], true) = (&mut parts[..], is_irregular) {
        (*first, *last) = (0, 2 * each);
    }
    parts
}

pub fn build_local(case: &mut Case) -> Option<()> {
    case.clause = CLAUSE;
    let (reduction, datatype) = Reduction::draw(case);
    let (block, terms) =
        (Block::new(&datatype, draw_amount(case, &[&datatype], &THRESHOLDS[..11])), reduction.terms(2, 0));
    let [left, right] =
        ["left", "right"].map(|name| Memory::new(case, name, &[0], std::slice::from_ref(&block)));
    let (left, right, procedure) = (left?, right?, case.sized("MPI_Reduce_local"));
    left.fill(case, &block, &terms.of(0));
    right.fill(case, &block, &terms.of(1));
    case.on(&[0], c!([procedure](left.at(0), right.plainly(&block), reduction.handle)));
    right.expect_only(case, &block, &terms.result(2));
    Some(())
}
