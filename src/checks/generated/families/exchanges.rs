//! Several messages at once: a shift round all ranks, and a crowd of messages that must keep their order.

use crate::checks::generated::case::Case;
use crate::checks::generated::communicator;
use crate::checks::generated::completion::{Request, expect_count, expect_envelope};
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, Values, draw_amount, granule};
use crate::checks::generated::datatype;
use crate::checks::generated::program::{Arg, CType};

pub const SHIFTS: [&str; 4] =
    ["MPI_Sendrecv", "MPI_Sendrecv_replace", "MPI_Isendrecv", "MPI_Isendrecv_replace"];

pub fn shift(case: &mut Case) -> Option<()> {
    case.clause = "MPI 4.1, sections 3.7.2, 3.10 and 3.11. A send-receive acts as a send and a receive at once, \
                   either of which may be with MPI_PROC_NULL.";
    let (comm, call) = (communicator::draw_intra(case)?, case.draw.name("call", 75, &SHIFTS));
    let (members, replaces, unit) = (comm.members(), call.ends_with("replace"), datatype::draw_unit(case));
    let receive_type = datatype::draw(case, "receive type", &unit);
    let send_type = if replaces { receive_type.clone() } else { datatype::draw(case, "send type", &unit) };
    let units = draw_amount(case, &[&send_type, &receive_type], &THRESHOLDS);
    let (sent, received) = (Block::new(&send_type, units), Block::new(&receive_type, units));
    let (receive, into) = Memory::for_block(case, "receive", &members, &received)?;
    let (send, from) = if replaces {
        (receive.clone(), into.clone())
    } else {
        Memory::for_block(case, "send", &members, &sent)?
    };

    let (size, is_open) = (members.len(), case.draw.flag("MPI_PROC_NULL", 35));
    let before = |rank: usize| (rank > 0 || !is_open).then_some((rank + size - 1) % size);
    let after = |rank: usize| (rank + 1 < size || !is_open).then_some((rank + 1) % size);
    let peer = |rank: Option<usize>| rank.map_or("MPI_PROC_NULL".into(), Arg::from);
    let request = call.starts_with("MPI_I").then(|| Request::draw(case, "requests", &members));
    // The standard does not say what the status of the nonblocking forms holds.
    let status = (request.is_none() && case.draw.flag("status", 60)).then(|| CType::Status.var("status"));
    let last = request.as_ref().map(Request::address).or(status.as_ref().map(|status| status.address()));
    let (last, procedure) = (last.unwrap_or("MPI_STATUS_IGNORE".into()), case.sized(call));

    for (rank, &member) in members.iter().enumerate() {
        send.of(member).fill(case, &sent, &Values::noise(rank, 0));
        let into = if replaces { &[] } else { &into[..] };
        case.on(
            &[member],
            c!([&procedure](from, peer(after(rank)), 7, into, peer(before(rank)), 7, comm.handle, last)),
        );
    }
    if let Some(request) = request {
        case.maybe_free_early();
        request.complete(case, false);
    }
    for (rank, &member) in members.iter().enumerate() {
        let source = before(rank);
        if let Some(origin) = source.or(replaces.then_some(rank)) {
            receive.of(member).expect(case, &received, &Values::noise(origin, 0));
        }
        if let Some(status) = &status {
            let tag = if source.is_some() { 7.into() } else { "MPI_ANY_TAG".into() };
            expect_envelope(case, &[member], status, peer(source), tag);
            let count = if source.is_some() && units > 0 { into[1].clone() } else { 0.into() };
            expect_count(case, &[member], "MPI_Get_count", status, &into[2], count);
        }
    }
    receive.expect_untouched(case);
    Some(())
}

/// All ranks send a long message, a short one and a long one to one rank, which tells them apart by their order or
/// by their tags.
pub fn crowd(case: &mut Case) -> Option<()> {
    const MESSAGES: usize = 3;

    case.clause = "MPI 4.1, section 3.5. Of two messages from one sender that a receive could match, it gets the \
                   earlier.";
    let comm = communicator::draw(case)?;
    let receiver = comm.members()[case.draw.index("receiver", comm.members().len())];
    let (senders, unit) = (comm.peers(receiver), datatype::draw_unit(case));
    let types = ["send type", "receive type"].map(|label| datatype::draw(case, label, &unit));
    let long = draw_amount(case, &[&types[0], &types[1]], &THRESHOLDS);
    let lengths = [long, granule(&[&types[0], &types[1]]), long];
    let is_by_tag = case.draw.flag("received backwards by tag", 40);
    let requests = CType::Request.var("requests");

    for (number, units) in lengths.into_iter().enumerate() {
        let block = Block::new(&types[0], units);
        let send = Memory::new(case, &format!("send{number}"), senders, std::slice::from_ref(&block))?;
        senders.iter().for_each(|&sender| send.of(sender).fill(case, &block, &Values::noise(sender, number)));
        let request = requests.at(number).address();
        case.on(
            senders,
            c!(MPI_Isend(send.plainly(&block), comm.rank(receiver), number, comm.handle, request)),
        );
    }
    let room = Block::new(&types[1], long.max(lengths[1]));
    let receive = Memory::new(case, "receive", &[receiver], std::slice::from_ref(&room))?;
    for turn in 0..MESSAGES {
        let number = if is_by_tag { MESSAGES - 1 - turn } else { turn };
        let tag = if is_by_tag { Arg::from(number) } else { "MPI_ANY_TAG".into() };
        for &sender in senders {
            let envelope = args![comm.rank(sender), tag, comm.handle];
            case.on(&[receiver], c!(MPI_Recv(receive.plainly(&room), envelope, "MPI_STATUS_IGNORE")));
            receive.expect_only(
                case,
                &Block::new(&types[1], lengths[number]),
                &Values::noise(sender, number),
            );
        }
    }
    case.on(senders, c!(MPI_Waitall(MESSAGES, requests.at(0).address(), "MPI_STATUSES_IGNORE")));
    Some(())
}
