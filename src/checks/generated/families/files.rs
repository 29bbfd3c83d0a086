//! Reading and writing files. Plain reads and writes stand on the other side, so that two faults cannot cancel.

use super::views::{self, close, open};
use crate::checks::generated::basic::{BYTES, Basic, Group, Scalar};
use crate::checks::generated::case::Case;
use crate::checks::generated::communicator::{self, Communicator};
use crate::checks::generated::completion::{Request, expect_count};
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, Values, draw_amount};
use crate::checks::generated::datatype::{self, Datatype};
use crate::checks::generated::external;
use crate::checks::generated::program::{Arg, CType, Statement, Step, Var, expect};

/// `%` stands for `read` or `write`.
const ACCESSES: [&str; 14] = [
    "%_at",
    "%",
    "%_at_all",
    "%_all",
    "%_shared",
    "%_ordered",
    "i%_at",
    "i%",
    "i%_at_all",
    "i%_all",
    "i%_shared",
    "%_at_all_begin",
    "%_all_begin",
    "%_ordered_begin",
];

pub fn calls() -> Vec<String> {
    let of_verb = |verb| ACCESSES.iter().map(move |access| format!("MPI_File_{}", access.replace('%', verb)));
    ["write", "read"].into_iter().flat_map(of_verb).collect()
}

const CLAUSE: &str = "MPI 4.1, sections 14.3 to 14.6. An access moves the data that the view makes visible, and no \
                      other. Its status counts what was moved, which at the end of the file is less than was asked.";

/// One member's data.
struct Part {
    member: usize,
    displacement: i64,
    /// In the view, counted in etypes.
    offset: i64,
    in_file: Block,
    in_memory: Block,
    numbers: Values,
    /// The same as the file's bytes have them.
    stored: Values,
}

pub fn build(case: &mut Case) -> Option<()> {
    case.clause = CLAUSE;
    let (comm, call) =
        (communicator::draw_intra(case)?, case.draw.pick("call", 95, &calls(), |call| call).clone());
    let (members, is_write) = (comm.members(), call.contains("write"));
    let representation = case.draw.name("representation", 25, &["native", "external32", "internal"]);
    // With other sizes in the file, the displacements of a view would depend on how it was constructed.
    let keeps_size =
        |basic: &Basic| external::size(&[basic]) == basic.size() && basic.element.significant_bytes() <= 8;
    let basic = datatype::draw_basic(case, |it| {
        it.group != Group::Pair && (representation == "native" || keeps_size(it))
    });
    let (view, parts) = draw_parts(case, &call, representation, basic, &members);

    let end =
        parts.iter().filter(|it| it.in_file.units > 0).map(|it| it.in_file.end_of_unit(it.in_file.units - 1));
    let (end, last) = (end.max().unwrap_or(0), &parts[parts.len() - 1].in_file);
    // The bytes of `internal` are the library's secret, so only MPI can stand on the other side.
    let is_secret = representation == "internal";
    let is_new = is_secret || (is_write && case.draw.flag("new file", 40));
    let is_cut = !is_write && !is_secret && last.units > 0 && case.draw.flag("past the end of the file", 30);
    let length = match () {
        () if is_cut => last.end_of_unit(last.units / 2) - basic.size(),
        () if is_new => end,
        () => end + 64,
    };
    let image = views::image(case, end + 64)?;
    parts
        .iter()
        .filter(|_| !is_write && !is_secret)
        .for_each(|part| image.fill(case, &part.in_file, &part.stored));
    case.on(&[0], c!(save_file(image.pointer, if is_new { 0 } else { length })));

    let mode = if is_secret || case.draw.flag("MPI_MODE_RDWR", 40) {
        "MPI_MODE_RDWR"
    } else if is_write {
        "MPI_MODE_WRONLY"
    } else {
        "MPI_MODE_RDONLY"
    };
    let file = open(case, &comm, mode);
    if case.draw.flag("atomic mode", 15) {
        case.on(&members, c!(MPI_File_set_atomicity(file, true)));
    }
    let mut memories = Vec::new();
    for part in &parts {
        let view =
            args![part.displacement, basic.name, view.handle, Arg::Text(representation), "MPI_INFO_NULL"];
        case.on(&[part.member], c!(MPI_File_set_view(file, view)));
        let memory = Memory::new(case, "data", &[part.member], std::slice::from_ref(&part.in_memory))?;
        if is_write || is_secret {
            memory.fill(case, &part.in_memory, &part.numbers);
        }
        memories.push(memory);
    }
    // A library converts in buffers of its own. If it leaves a part unwritten, an earlier case's data may pass there.
    let poisoned = if representation == "external32" { &members[..] } else { &[] };
    case.on(poisoned, c!(poison_heap(true)));
    let access = Access { comm: &comm, file: &file, parts: &parts, memories: &memories };
    if is_secret && !is_write {
        access.with_offsets(case, "MPI_File_write_at");
        access.pass_to_readers(case);
    }
    let moved = Vec::from_iter(
        parts.iter().map(|it| if is_cut { it.in_file.units_within(length) } else { it.in_file.units }),
    );
    access.make(case, &call, &moved);
    if is_secret && is_write {
        access.pass_to_readers(case);
        access.with_offsets(case, "MPI_File_read_at");
    }
    case.on(poisoned, c!(poison_heap(false)));
    close(case, &comm, &file);

    if is_write && !is_secret {
        case.on(&[0], c!(load_file(image.pointer, length)));
        parts.iter().for_each(|part| image.expect(case, &part.in_file, &part.stored));
        // What a new file holds between the data is undefined.
        if !is_new {
            image.expect_untouched(case);
        }
        return Some(());
    }
    for ((part, memory), units) in parts.iter().zip(&memories).zip(moved) {
        memory.expect(case, &Block { units, ..part.in_memory.clone() }, &part.numbers);
        if !is_cut {
            memory.expect_untouched(case);
        }
    }
    Some(())
}

fn uses_shared_pointer(call: &str) -> bool {
    call.contains("shared") || call.contains("ordered")
}

/// The filetype, and each member's data.
fn draw_parts(
    case: &mut Case,
    call: &str,
    representation: &str,
    basic: &'static Basic,
    members: &[usize],
) -> (Datatype, Vec<Part>) {
    let (unit, is_secret) = (vec![basic], representation == "internal");
    let in_memory = datatype::draw(case, "type", &unit);
    let tile = if is_secret {
        Datatype::predefined(basic)
    } else {
        datatype::draw_filetype(case, "filetype", &unit)
    };
    let arrangements = ["apart", "interleaved", "overlapping"];
    let arrangement = match () {
        () if uses_shared_pointer(call) => "in turn",
        () if is_secret => "apart",
        () => case.draw.name(
            "data of the ranks",
            65,
            &arrangements[..if call.contains("write") { 2 } else { 3 }],
        ),
    };
    let view = if arrangement == "interleaved" {
        views::interleaved(case, &tile, members.len() - 1)
    } else {
        tile.clone()
    };
    let mut units = draw_amount(case, &[&in_memory, &view], &THRESHOLDS);
    if !view.has_gaps() && !in_memory.has_gaps() && case.draw.flag("tens of megabytes", 0) {
        units = (MOST_BYTES / members.len() as i64 / basic.size()).max(1) / units.max(1) * units;
    }
    let skipped = case.draw.degree("offset", 40, &[0, 1, 5]);
    let idler = (members.len() > 1 && case.draw.flag("a rank without data", 25)).then_some(members[0]);

    let mut next = skipped;
    let part = |(rank, &member): (usize, &usize)| {
        let (own, offset) = (if Some(member) == idler { 0 } else { units }, next);
        let span = Block::new(&tile, skipped + units).end() * if is_secret { 4 } else { 1 };
        let displacement = match arrangement {
            "apart" => rank as i64 * span,
            "interleaved" => rank as i64 * (tile.lb + tile.extent),
            _ => 0,
        };
        next += if arrangement == "in turn" { own } else { 0 };
        let mut in_file = Block { offset: displacement, ..Block::new(&view, own) }.shifted(offset);
        let seed = if arrangement == "overlapping" { 0 } else { rank };
        let (numbers, stored) = if representation == "external32" {
            in_file.datatype.scalars = (0..basic.size()).map(|at| (at, Scalar::BYTE)).collect();
            external::sample(&unit, seed)
        } else {
            (Values::noise(seed, 0), Values::noise(seed, 0))
        };
        Part {
            member,
            displacement,
            offset,
            in_file,
            in_memory: Block::new(&in_memory, own),
            numbers,
            stored,
        }
    };
    let parts = members.iter().enumerate().map(part).collect();
    (view, parts)
}

/// More than ROMIO's buffer for collectives holds.
const MOST_BYTES: i64 = 20 << 20;

struct Access<'a> {
    comm: &'a Communicator,
    file: &'a Var,
    parts: &'a [Part],
    memories: &'a [Memory],
}

impl Access<'_> {
    fn with_offsets(&self, case: &mut Case, call: &str) {
        for (part, memory) in self.parts.iter().zip(self.memories) {
            case.on(
                &[part.member],
                c!([call](self.file, part.offset, memory.plainly(&part.in_memory), "MPI_STATUS_IGNORE")),
            );
        }
    }

    fn pass_to_readers(&self, case: &mut Case) {
        case.on(&self.comm.members(), c!(MPI_File_sync(self.file)));
        case.barrier();
        case.on(&self.comm.members(), c!(MPI_File_sync(self.file)));
        self.memories.iter().for_each(|memory| memory.clear(case));
    }

    /// `moved` has the units that each member's call moves.
    fn make(&self, case: &mut Case, call: &str, moved: &[i64]) {
        let (file, procedure) = (self.file, case.sized(call));
        let (has_offset, is_shared) = (call.contains("_at"), uses_shared_pointer(call));
        let status = case.draw.flag("status", 60).then(|| CType::Status.var("status"));
        let place = status.as_ref().map_or("MPI_STATUS_IGNORE".into(), Var::address);
        if is_shared {
            case.on(
                &self.comm.members(),
                c!(MPI_File_seek_shared(file, self.parts[0].offset, "MPI_SEEK_SET")),
            );
        }
        for ((part, memory), &moved) in self.parts.iter().zip(self.memories).zip(moved) {
            let ranks = &[part.member];
            // Only the ordered calls take their turns by themselves.
            if call.contains("shared") {
                case.barrier();
            } else if !is_shared && !has_offset {
                case.on(ranks, c!(MPI_File_seek(file, part.offset, "MPI_SEEK_SET")));
            }
            let data = args![file, has_offset.then_some(part.offset), memory.plainly(&part.in_memory)];
            let mut status = status.clone();
            if call.starts_with("MPI_File_i") {
                let request = Request::draw(case, "requests", ranks);
                case.on(ranks, c!([&procedure](data, request.address())));
                status = request.complete(case, status.is_some());
            } else if call.ends_with("begin") {
                case.on(ranks, c!([&procedure](data)));
                case.on(ranks, c!([call.replace("begin", "end")](file, memory.at(0), place)));
            } else {
                case.on(ranks, c!([&procedure](data, place)));
            }
            if let Some(status) = status {
                let Datatype { handle, places, .. } = &part.in_memory.datatype;
                let (items, rest) = (moved / places.len() as i64, moved % places.len() as i64);
                let count = if rest == 0 { items.into() } else { "MPI_UNDEFINED".into() };
                expect_count(case, ranks, "MPI_Get_count", &status, handle, count);
            }
            if !is_shared && !has_offset && moved == part.in_file.units && case.draw.flag("position", 40) {
                let position = CType::Offset.var("position");
                case.on(ranks, c!(MPI_File_get_position(file, position.address())));
                case.on(ranks, expect(position, part.offset + moved));
            }
        }
    }
}

/// One rank writes through a view with holes, while another fills those holes piece by piece.
pub fn build_race(case: &mut Case) -> Option<()> {
    const TILES: i64 = 1000;

    case.clause = "MPI 4.1, section 14.6.1. Accesses conflict only if they overlap, so two ranks may write \
                   different bytes of a file at the same time.";
    let comm = communicator::draw_intra(case)?;
    let [strider, filler, ..] = comm.members()[..] else { return None };
    // The filler counts in bytes, and all ranks must have etypes of one extent.
    let tile = datatype::draw_filetype(case, "filetype", &vec![&BYTES]);
    let (view, hole) = (views::interleaved(case, &tile, 1), tile.lb + tile.extent);
    let (strided, bytes) = (Block::new(&view, TILES * view.units()), Datatype::predefined(&BYTES));
    let mut holes = Block { offset: hole, ..Block::new(&bytes, TILES * hole) };
    (holes.datatype.places, holes.datatype.extent) = ((0..hole).collect(), 2 * hole);

    let image = views::image(case, TILES * view.extent)?;
    case.on(&[0], c!(save_file(image.pointer, TILES * view.extent)));
    let file = open(case, &comm, "MPI_MODE_RDWR");
    let (first, second) = (Block::new(&bytes, strided.units), Block::new(&bytes, holes.units));
    let [own, pieces] = [(strider, &first), (filler, &second)].map(|(rank, block)| {
        let memory = Memory::new(case, "data", &[rank], std::slice::from_ref(block))?;
        memory.fill(case, block, &Values::noise(rank, 0));
        Some(memory)
    });
    for member in comm.members() {
        let types = args!["MPI_BYTE", if member == strider { &view } else { &bytes }.handle];
        case.on(&[member], c!(MPI_File_set_view(file, 0, types, Arg::Text("native"), "MPI_INFO_NULL")));
    }
    case.barrier();
    let counter = CType::Int.var("turn");
    let times = |factor: i64| Arg::Product([counter.clone().into(), factor.into()].into());
    for (rank, turns, access) in [
        (strider, 8, args![0, own?.plainly(&first)]),
        (filler, TILES, args![times(2 * hole) + hole, pieces?.at(0) + times(hole), hole, "MPI_BYTE"]),
    ] {
        let write =
            Step { ranks: 1 << rank, statement: c!(MPI_File_write_at(file, access, "MPI_STATUS_IGNORE")) };
        case.on(&[rank], Statement::Repeat(counter.clone(), turns, vec![write]));
    }
    close(case, &comm, &file);
    case.on(&[0], c!(load_file(image.pointer, TILES * view.extent)));
    image.expect(case, &strided, &Values::noise(strider, 0));
    image.expect_only(case, &holes, &Values::noise(filler, 0));
    case.repeat(8);
    Some(())
}
