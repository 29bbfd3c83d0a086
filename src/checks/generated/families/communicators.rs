//! A new communicator has the right members in the right order, and carries a collective.

use crate::checks::generated::case::Case;
use crate::checks::generated::communicator;
use crate::checks::generated::program::{CType, Statement, expect};

pub fn build(case: &mut Case) -> Option<()> {
    case.clause = "MPI 4.1, sections 7.4.2, 7.6.2 and 8.5. A constructor gives each member a working communicator \
                   with the ranks that its arguments say, and gives the other callers MPI_COMM_NULL.";
    let comm = communicator::draw(case)?;
    let [own, size, sum] = ["own rank", "size", "sum"].map(|name| CType::Int.var(name));
    for member in comm.members() {
        let (ranks, peers) = (&[member], comm.peers(member));
        case.on(ranks, c!(MPI_Comm_rank(comm.handle, own.address())));
        case.on(ranks, expect(own.clone(), comm.rank(member)));
        let query = if comm.is_inter() { "MPI_Comm_remote_size" } else { "MPI_Comm_size" };
        case.on(ranks, c!([query](comm.handle, size.address())));
        case.on(ranks, expect(size.clone(), peers.len()));
        case.on(ranks, Statement::Assign(own.clone(), (1 << member).into()));
        case.on(ranks, c!(MPI_Allreduce(own.address(), sum.address(), 1, "MPI_INT", "MPI_SUM", comm.handle)));
        case.on(ranks, expect(sum.clone(), peers.iter().map(|peer| 1 << peer).sum::<i32>()));
    }
    let times = case.draw.degree("repeats", 15, &[1, 3, 12]);
    case.repeat(times);
    Some(())
}
