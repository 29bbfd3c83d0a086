//! What a datatype says about itself, and where its data lies.

use crate::checks::generated::case::Case;
use crate::checks::generated::completion::expect_count;
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, Values, draw_amount};
use crate::checks::generated::datatype::{self, Datatype, elements};
use crate::checks::generated::program::{CType, expect};

pub fn build(case: &mut Case) -> Option<()> {
    case.clause = "MPI 4.1, sections 5.1 and 13.3. A datatype's size, its bounds and the place of its data follow \
                   from its type map, and a status counts its basic elements.";
    let unit = datatype::draw_unit(case);
    let made = datatype::draw(case, "send type", &unit);
    match case.draw.name("question", 50, &["data", "bounds", "elements of a status"]) {
        "bounds" => expect_bounds(case, &made),
        "elements of a status" => {
            let (status, elements) = (CType::Status.var("status"), 2 * made.units() * elements(&unit)?);
            case.on(&[0], c!(MPI_Status_set_elements(status.address(), made.handle, elements)));
            expect_count(case, &[0], "MPI_Get_elements", &status, &made.handle, elements.into());
            expect_count(case, &[0], "MPI_Get_count", &status, &made.handle, 2.into());
        }
        _ => {
            let other = datatype::draw(case, "receive type", &unit);
            let (units, values) = (draw_amount(case, &[&made, &other], &THRESHOLDS), Values::noise(0, 0));
            let (sent, received) = (Block::new(&made, units), Block::new(&other, units));
            let (send, from) = Memory::for_block(case, "send", &[0], &sent)?;
            let (receive, into) = Memory::for_block(case, "receive", &[0], &received)?;
            send.fill(case, &sent, &values);
            case.on(&[0], c!(MPI_Sendrecv(from, 0, 0, into, 0, 0, "world", "MPI_STATUS_IGNORE")));
            receive.expect_only(case, &received, &values);
        }
    }
    Some(())
}

fn expect_bounds(case: &mut Case, datatype: &Datatype) {
    let size = CType::Int.var("size");
    case.on(&[0], c!(MPI_Type_size(datatype.handle, size.address())));
    case.on(&[0], expect(size, datatype.units() * datatype.unit_size()));

    let start = datatype.entries().map(|(offset, _)| offset).min().unwrap_or(0);
    let end = datatype.entries().map(|(offset, scalar)| offset + scalar.size).max().unwrap_or(0);
    for (query, names, bounds) in [
        ("MPI_Type_get_extent", ["lb", "extent"], [datatype.lb, datatype.extent]),
        ("MPI_Type_get_true_extent", ["true lb", "true extent"], [start, end - start]),
    ] {
        let [lb, extent] = names.map(|name| CType::Aint.var(name));
        case.on(&[0], c!([query](datatype.handle, lb.address(), extent.address())));
        case.on(&[0], expect(lb, bounds[0]));
        case.on(&[0], expect(extent, bounds[1]));
    }
}
