//! Packing and unpacking, in the library's own representation and in external32.

use crate::checks::generated::basic::BYTES;
use crate::checks::generated::case::Case;
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, Values, draw_amount};
use crate::checks::generated::datatype::{self, Datatype};
use crate::checks::generated::external;
use crate::checks::generated::program::{Arg, CType, Statement, expect};

pub const CALLS: [&str; 2] = ["MPI_Pack", "MPI_Unpack"];
pub const EXTERNAL_CALLS: [&str; 2] = ["MPI_Pack_external", "MPI_Unpack_external"];

/// What is packed is unpacked, or sent and received as it was; or a message is received packed.
pub fn build(case: &mut Case) -> Option<()> {
    let (call, unit) = (case.draw.name("call", 50, &CALLS), &datatype::draw_unit(case));
    case.clause = "MPI 4.1, section 5.2. Packed data can be unpacked or received with any datatype of its \
                   signature, and MPI_Pack_size bounds its length.";
    let types = ["send type", "receive type"].map(|label| datatype::draw(case, label, unit));
    let (units, values) = (draw_amount(case, &[&types[0], &types[1]], &THRESHOLDS), Values::noise(0, 0));
    let [sent, received] = types.map(|datatype| Block::new(&datatype, units));
    let (send, from) = Memory::for_block(case, "send", &[0], &sent)?;
    let (receive, into) = Memory::for_block(case, "receive", &[0], &received)?;
    let room = 2 * units * sent.datatype.unit_size() + 1024;
    let packed = Memory::new(case, "packed", &[0], &[Block::new(&Datatype::predefined(&BYTES), room)])?.at(0);
    let [length, bound, position] = ["length", "bound", "position"].map(|name| CType::Int.var(name));
    let is_sent = case.draw.flag("through a message", 40);

    send.fill(case, &sent, &values);
    if is_sent && call == "MPI_Unpack" {
        let status = CType::Status.var("status").address();
        case.on(&[0], c!(MPI_Sendrecv(from, 0, 0, packed, room, "MPI_PACKED", 0, 0, "world", status)));
        case.on(&[0], c!(MPI_Get_count(status, "MPI_PACKED", length.address())));
    } else {
        case.on(&[0], c!(MPI_Pack_size(from[1..], "world", bound.address())));
        case.on(&[0], c!(MPI_Pack(from, packed, room, length.address(), "world")));
        case.on(&[0], expect(Arg::IsAtMost([length.clone().into(), bound.into()].into()), true));
    }
    if is_sent && call == "MPI_Pack" {
        case.on(
            &[0],
            c!(MPI_Sendrecv(packed, length, "MPI_PACKED", 0, 0, into, 0, 0, "world", "MPI_STATUS_IGNORE")),
        );
    } else {
        case.on(&[0], c!(MPI_Unpack(packed, length, position.address(), into, "world")));
        case.on(&[0], expect(position, length));
    }
    receive.expect_only(case, &received, &values);
    Some(())
}

/// Only the bytes can tell: a library that packs them wrongly usually unpacks them to the right value again.
pub fn build_external(case: &mut Case) -> Option<()> {
    let (call, unit) = (case.draw.name("call", 50, &EXTERNAL_CALLS), &datatype::draw_unit(case));
    case.clause = "MPI 4.1, sections 5.3 and 14.5.2. In external32 each type has a fixed size and is big-endian, \
                   reals follow IEEE 754, and nothing stands between the values.";
    let datatype = datatype::draw(case, "type", unit);
    let units = draw_amount(case, &[&datatype], &THRESHOLDS[..11]);
    let (native, (numbers, bytes)) = (Block::new(&datatype, units), external::sample(unit, 0));
    let external = Block::new(&Datatype::predefined(&BYTES), units * external::size(unit));
    let (memory, data) = Memory::for_block(case, "data", &[0], &native)?;
    // A library with wrong sizes should show them, and not run out of room.
    let room = Block { units: 2 * external.units + 64, ..external.clone() };
    let packed = Memory::new(case, "packed", &[0], std::slice::from_ref(&room))?;
    let (name, position, bound) =
        (Arg::Text("external32"), CType::Aint.var("position"), CType::Aint.var("bound"));

    case.on(&[0], Statement::Assign(position.clone(), 0.into()));
    // Some libraries read memory that they never wrote as they convert, and would pass or fail by luck.
    case.on(&[0], c!(poison_heap(true)));
    if call == "MPI_Pack_external" {
        memory.fill(case, &native, &numbers);
        case.on(&[0], c!([call](name, data, packed.at(0), room.units, position.address())));
        case.on(&[0], expect(position.clone(), external.units));
        packed.expect_only(case, &external, &bytes);
        case.on(&[0], c!(MPI_Pack_external_size(name, data[1..], bound.address())));
        case.on(&[0], expect(Arg::IsAtMost([position.into(), bound.into()].into()), true));
    } else {
        packed.fill(case, &external, &bytes);
        case.on(&[0], c!([call](name, packed.at(0), room.units, position.address(), data)));
        case.on(&[0], expect(position, external.units));
        memory.expect_only(case, &native, &numbers);
    }
    case.on(&[0], c!(poison_heap(false)));
    Some(())
}
