//! Messages from one rank to another or to itself, in every mode and with every way to receive them.

use crate::checks::generated::case::Case;
use crate::checks::generated::communicator::{self, Communicator};
use crate::checks::generated::completion::{Request, expect_count, expect_envelope};
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, Values, draw_amount, granule};
use crate::checks::generated::datatype::{self, elements};
use crate::checks::generated::program::{Arg, CType, Statement, Var, expect};

pub const SENDS: [&str; 12] = [
    "MPI_Send",
    "MPI_Isend",
    "MPI_Send_init",
    "MPI_Ssend",
    "MPI_Issend",
    "MPI_Ssend_init",
    "MPI_Bsend",
    "MPI_Ibsend",
    "MPI_Bsend_init",
    "MPI_Rsend",
    "MPI_Irsend",
    "MPI_Rsend_init",
];

pub const RECEIVES: [&str; 9] = [
    "MPI_Recv",
    "MPI_Irecv",
    "MPI_Recv_init",
    "MPI_Probe",
    "MPI_Iprobe",
    "MPI_Mprobe",
    "MPI_Improbe",
    "MPI_Mrecv",
    "MPI_Imrecv",
];

/// A sender and a receiver. The plainest are rank 0 and the next.
pub fn draw_ends(case: &mut Case, comm: &Communicator) -> [usize; 2] {
    let sender = comm.members()[case.draw.index("sender", comm.members().len())];
    let peers = comm.peers(sender);
    if !comm.is_inter() && case.draw.flag("to itself", 25) {
        return [sender; 2];
    }
    let skipped = case.draw.index("receiver", peers.len().max(2) - 1);
    [sender, peers[(comm.rank(sender) + 1 + skipped) % peers.len()]]
}

/// One end of the transfer.
struct End {
    rank: [usize; 1],
    call: &'static str,
    /// In the form that the case uses.
    procedure: String,
    memory: Memory,
    block: Block,
    /// A buffer, a count and a datatype.
    data: Vec<Arg>,
    /// The peer, the tag and the communicator.
    envelope: Vec<Arg>,
    request: Option<Request>,
}

impl End {
    fn new(
        case: &mut Case,
        name: &str,
        rank: usize,
        call: &'static str,
        block: Block,
        envelope: Vec<Arg>,
    ) -> Option<Self> {
        let (memory, data) = Memory::for_block(case, name, &[rank], &block)?;
        let has_request = call.ends_with("_init") || (call.starts_with("MPI_I") && !call.ends_with("probe"));
        let request = has_request.then(|| Request::draw(case, &format!("{name} requests"), &[rank]));
        let procedure = case.sized(match call {
            "MPI_Probe" | "MPI_Iprobe" => "MPI_Recv",
            "MPI_Mprobe" | "MPI_Improbe" => "MPI_Mrecv",
            _ => call,
        });
        let end = Self { rank: [rank], call, procedure, memory, block, data, envelope, request };
        if end.is_persistent() {
            end.call(case);
        }
        Some(end)
    }

    fn is_persistent(&self) -> bool {
        self.call.ends_with("_init")
    }

    fn call(&self, case: &mut Case) {
        let request = self.request.as_ref().map(Request::address);
        case.on(&self.rank, c!([&self.procedure](self.data, self.envelope, request)));
    }

    fn start(&self, case: &mut Case) {
        match &self.request {
            Some(request) if self.is_persistent() => request.start(case),
            _ => self.call(case),
        }
    }

    /// Completes its request, if it has one.
    fn finish(&self, case: &mut Case, wants_status: bool) -> Option<Var> {
        let request = self.request.as_ref()?;
        let status = request.complete(case, wants_status);
        if !self.is_persistent() {
            request.expect_null(case);
        }
        status
    }
}

/// What the receiver's status must say.
struct Arrival {
    source: Arg,
    tag: Arg,
    count: Arg,
    elements: Option<i64>,
}

impl Arrival {
    fn expect(&self, case: &mut Case, receiver: &End, status: &Var) {
        let (ranks, datatype) = (&receiver.rank, &receiver.data[2]);
        expect_envelope(case, ranks, status, self.source.clone(), self.tag.clone());
        expect_count(case, ranks, "MPI_Get_count", status, datatype, self.count.clone());
        if let Some(elements) = self.elements {
            expect_count(case, ranks, "MPI_Get_elements", status, datatype, elements.into());
        }
    }
}

pub fn build(case: &mut Case) -> Option<()> {
    case.clause = "MPI 4.1, chapter 3. A message arrives whole and where the receiver's datatype says. Its status \
                   gives the source, the tag and the length; from MPI_PROC_NULL that is MPI_PROC_NULL, MPI_ANY_TAG \
                   and 0.";
    let comm = communicator::draw(case)?;
    let [from, to] = draw_ends(case, &comm);
    let (send, mut receive) = (case.draw.name("send", 85, &SENDS), case.draw.name("receive", 85, &RECEIVES));
    let has_mode = |letter: &str| send.to_lowercase().contains(&format!("{letter}send"));
    let is_local = send.starts_with("MPI_I") || send.ends_with("_init") || has_mode("b");
    let needs_posted_receive = has_mode("r") || (from == to && !is_local);
    if needs_posted_receive && receive != "MPI_Recv_init" {
        receive = "MPI_Irecv";
    }
    let can_be_posted = matches!(receive, "MPI_Irecv" | "MPI_Recv_init");
    let is_posted_first =
        needs_posted_receive || (can_be_posted && case.draw.flag("receive posted first", 40));
    let is_sent_first = is_local && !is_posted_first && case.draw.flag("sent first", 50);

    let unit = datatype::draw_unit(case);
    let [send_type, receive_type] =
        ["send type", "receive type"].map(|label| datatype::draw(case, label, &unit));
    let room = draw_amount(case, &[&send_type, &receive_type], &THRESHOLDS);
    let is_short = case.draw.flag("room to spare", 35);
    let (units, room) = if is_short {
        (room + send_type.units(), room + 2 * granule(&[&send_type, &receive_type]))
    } else {
        (room, room)
    };

    let is_null = case.draw.flag("MPI_PROC_NULL", 10);
    let peer = |member| if is_null { "MPI_PROC_NULL".into() } else { Arg::from(comm.rank(member)) };
    let tag = case.draw.degree("tag", 30, &[7, 0, 32767]);
    let source =
        if !is_null && case.draw.flag("MPI_ANY_SOURCE", 30) { "MPI_ANY_SOURCE".into() } else { peer(from) };
    let wanted_tag = if case.draw.flag("MPI_ANY_TAG", 30) { "MPI_ANY_TAG".into() } else { Arg::from(tag) };
    let sender =
        End::new(case, "send", from, send, Block::new(&send_type, units), args![peer(to), tag, comm.handle])?;
    let receiver = End::new(
        case,
        "receive",
        to,
        receive,
        Block::new(&receive_type, room),
        args![source, wanted_tag, comm.handle],
    )?;

    let arrived = Block::new(&receive_type, if is_null { 0 } else { units });
    let item = if receiver.data[2] == receive_type.handle { receive_type.units() } else { room.max(1) };
    let arrival = case.draw.flag("status", 60).then(|| Arrival {
        source: peer(from),
        tag: if is_null { "MPI_ANY_TAG".into() } else { tag.into() },
        count: if arrived.units % item == 0 { (arrived.units / item).into() } else { "MPI_UNDEFINED".into() },
        elements: elements(&unit)
            .filter(|_| case.draw.flag("MPI_Get_elements", 50))
            .map(|each| each * arrived.units),
    });
    let rounds = case.draw.degree("messages", 45, &[1, 2, 3]);
    if has_mode("b") {
        attach_buffer(case, from, rounds * (2 * units * send_type.unit_size() + 4096));
    }

    for round in 1..=rounds {
        let (values, is_last) = (Values::noise(from, round as usize), round == rounds);
        sender.memory.fill(case, &sender.block, &values);
        if is_posted_first {
            receiver.start(case);
            case.barrier();
        }
        sender.start(case);
        let may_be_freed = is_last || !sender.is_persistent();
        let freed =
            sender.request.as_ref().filter(|_| may_be_freed && case.draw.flag("send request freed", 25));
        if let Some(request) = freed {
            request.free(case);
        } else if let Some(request) =
            sender.request.as_ref().filter(|_| is_sent_first && has_mode("s") && !is_null)
        {
            // A synchronous send cannot complete before its receive has begun.
            let flag = CType::Int.var("too early");
            case.on(&[from], c!(MPI_Test(request.address(), flag.address(), "MPI_STATUS_IGNORE")));
            case.on(&[from], expect(flag, false));
        }
        if is_sent_first {
            case.barrier();
        }
        if !can_be_posted {
            probe_and_receive(case, &receiver, arrival.as_ref(), is_null);
        } else if !is_posted_first {
            receiver.start(case);
        }
        if is_last && arrival.is_none() {
            case.maybe_free_early();
        }
        if let (Some(status), Some(arrival)) = (receiver.finish(case, arrival.is_some()), &arrival) {
            arrival.expect(case, &receiver, &status);
        }
        receiver.memory.expect_only(case, &arrived, &values);
        if freed.is_none() {
            sender.finish(case, false);
            sender.memory.clear(case);
        }
        for request in [&sender, &receiver].iter().filter_map(|end| end.request.as_ref()) {
            if case.draw.flag("completed twice", 25) {
                request.complete_idle(case);
            }
        }
        case.barrier();
        for (end, is_live) in [(&sender, freed.is_none()), (&receiver, true)] {
            end.request
                .iter()
                .filter(|_| is_last && is_live && end.is_persistent())
                .for_each(|it| it.free(case));
        }
    }
    Some(())
}

fn attach_buffer(case: &mut Case, rank: usize, bytes: i64) {
    let buffer = CType::Pointer.var("attached");
    case.on(&[rank], Statement::Allocate(buffer.clone(), bytes));
    case.on(&[rank], c!(MPI_Buffer_attach(buffer, bytes)));
    case.at_end(&[rank], c!(MPI_Buffer_detach(buffer.address(), CType::Int.var("bytes").address())));
}

/// The ways to receive that begin only once the message is under way.
fn probe_and_receive(case: &mut Case, receiver: &End, arrival: Option<&Arrival>, is_null: bool) {
    let End { rank, call, data, envelope, .. } = receiver;
    let (status, flag, message) =
        (CType::Status.var("status"), CType::Int.var("flag"), CType::Message.var("message"));
    let place = if arrival.is_some() { status.address() } else { "MPI_STATUS_IGNORE".into() };
    let inspect =
        |case: &mut Case| arrival.into_iter().for_each(|arrival| arrival.expect(case, receiver, &status));
    let matched = receiver.procedure.to_lowercase().contains("mrecv").then(|| message.address());
    if matches!(*call, "MPI_Iprobe" | "MPI_Improbe") {
        let probe = c!([*call](envelope, flag.address(), matched, place));
        case.on(rank, Statement::Until(flag, probe.into()));
    } else if *call != "MPI_Recv" {
        case.on(rank, c!([if matched.is_some() { "MPI_Mprobe" } else { call }](envelope, matched, place)));
    }
    if call.ends_with("robe") {
        inspect(case);
    }
    if matched.is_some() && is_null {
        case.on(rank, expect(message.clone(), "MPI_MESSAGE_NO_PROC"));
    }
    let last = receiver.request.as_ref().map_or(place, Request::address);
    let source = if matched.is_some() { matched.as_slice() } else { envelope };
    case.on(rank, c!([&receiver.procedure](data, source, last)));
    if receiver.request.is_none() {
        inspect(case);
    }
    if matched.is_some() {
        case.on(rank, expect(message, "MPI_MESSAGE_NULL"));
    }
}
