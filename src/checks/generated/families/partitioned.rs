//! Partitioned messages, whose two ends may cut them differently.

use super::messages::draw_ends;
use crate::checks::generated::case::Case;
use crate::checks::generated::communicator;
use crate::checks::generated::completion::Request;
use crate::checks::generated::data::{Block, Memory, THRESHOLDS, Values, draw_amount};
use crate::checks::generated::datatype;
use crate::checks::generated::program::CType;

pub fn build(case: &mut Case) -> Option<()> {
    const QUARTERS: i64 = 4;

    case.clause = "MPI 4.1, section 4.2. Once all partitions are ready, both requests complete and the data has \
                   arrived. Only the total size must be the same at both ends.";
    let comm = communicator::draw(case)?;
    let ([from, to], unit) = (draw_ends(case, &comm), datatype::draw_unit(case));
    let types = ["send type", "receive type"].map(|label| datatype::draw(case, label, &unit));
    let units = QUARTERS * draw_amount(case, &[&types[0], &types[1]], &THRESHOLDS[..12]);
    let [sent, received] = types.map(|datatype| Block::new(&datatype, units));

    let mut end = |name: &str, call: &str, [rank, peer]: [usize; 2], block: &Block| {
        let memory = Memory::new(case, name, &[rank], std::slice::from_ref(block))?;
        let partitions = case.draw.degree(&format!("{name} partitions"), 40, &[QUARTERS, 2, 1]);
        let request = Request::draw(case, &format!("{name} requests"), &[rank]);
        let data = args![memory.at(0), partitions, block.count() / partitions, block.datatype.handle];
        case.on(
            &[rank],
            c!([call](data, comm.rank(peer), 7, comm.handle, "MPI_INFO_NULL", request.address())),
        );
        Some((memory, request, partitions))
    };
    let (send, sending, partitions) = end("send", "MPI_Psend_init", [from, to], &sent)?;
    let (receive, receiving, _) = end("receive", "MPI_Precv_init", [to, from], &received)?;

    for round in 0..case.draw.degree("starts", 50, &[1, 2, 3]) {
        let values = Values::noise(from, round as usize);
        receiving.start(case);
        sending.start(case);
        send.fill(case, &sent, &values);
        let backwards = (0..partitions).rev();
        match case.draw.name("readied by", 60, &["MPI_Pready_range", "MPI_Pready", "MPI_Pready_list"]) {
            "MPI_Pready" => {
                backwards.for_each(|part| case.on(&[from], c!(MPI_Pready(part, sending.handle()))))
            }
            "MPI_Pready_list" => case
                .on(&[from], c!(MPI_Pready_list(partitions, CType::Int.array(backwards), sending.handle()))),
            _ => case.on(&[from], c!(MPI_Pready_range(0, partitions - 1, sending.handle()))),
        }
        receiving.complete(case, false);
        sending.complete(case, false);
        receive.expect_only(case, &received, &values);
    }
    sending.free(case);
    receiving.free(case);
    Some(())
}
