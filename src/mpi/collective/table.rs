//! The 22 collectives. One row gives an operation its six forms: blocking, nonblocking and persistent,
//! each with int and with large counts.

use super::arguments::{Arguments, Counts};
use super::flow::Flow;
use super::operation::{Form, Operation, Spacing};
use crate::error::Result;
use crate::mpi::ffi;

macro_rules! collectives {
    (|$a:ident, $n:ident| $(
        $name:literal $flow:ident $spacing:ident
        [$blocking:ident $nonblocking:ident $persistent:ident $extension:ident]
        [$blocking_c:ident $nonblocking_c:ident $persistent_c:ident]
        ($($argument:expr),*);
    )*) => {
        pub static OPERATIONS: &[Operation] = &[$(Operation {
            name: $name,
            flow: Flow::$flow,
            spacing: Spacing::$spacing,
            symbols: [stringify!($blocking), stringify!($nonblocking), stringify!($persistent)],
            call: {
                unsafe fn call($a: &Arguments, form: Form, request: *mut ffi::MPI_Request) -> Result<()> {
                    // SAFETY: the caller sized the buffers and arrays by this row's flow.
                    unsafe {
                        let (comm, info) = ($a.comm, ffi::RSMPI_INFO_NULL);
                        match (&$a.counts, form) {
                            (Counts::Plain($n), Form::Blocking) => call!($blocking($($argument,)* comm)),
                            (Counts::Large($n), Form::Blocking) => call!($blocking_c($($argument,)* comm)),
                            (Counts::Plain($n), Form::Nonblocking) => {
                                call!($nonblocking($($argument,)* comm, request))
                            }
                            (Counts::Large($n), Form::Nonblocking) => {
                                call!($nonblocking_c($($argument,)* comm, request))
                            }
                            (Counts::Plain($n), Form::Persistent) => {
                                call!($persistent or $extension($($argument,)* comm, info, request))
                            }
                            (Counts::Large($n), Form::Persistent) => {
                                call!($persistent_c($($argument,)* comm, info, request))
                            }
                        }
                    }
                }
                call
            },
        }),*];
    };
}

collectives! { |a, n|
    "allgather" Allgather Implicit
        [MPI_Allgather MPI_Iallgather MPI_Allgather_init MPIX_Allgather_init]
        [MPI_Allgather_c MPI_Iallgather_c MPI_Allgather_init_c]
        (a.send, n.count, a.datatype, a.receive, n.count, a.datatype);
    "allgatherv" Allgather Items
        [MPI_Allgatherv MPI_Iallgatherv MPI_Allgatherv_init MPIX_Allgatherv_init]
        [MPI_Allgatherv_c MPI_Iallgatherv_c MPI_Allgatherv_init_c]
        (a.send, n.count, a.datatype, a.receive, n.receives(), n.receive_offsets(), a.datatype);
    "allreduce" Allreduce Implicit
        [MPI_Allreduce MPI_Iallreduce MPI_Allreduce_init MPIX_Allreduce_init]
        [MPI_Allreduce_c MPI_Iallreduce_c MPI_Allreduce_init_c]
        (a.send, a.receive, n.count, a.datatype, a.op);
    "alltoall" Alltoall Implicit
        [MPI_Alltoall MPI_Ialltoall MPI_Alltoall_init MPIX_Alltoall_init]
        [MPI_Alltoall_c MPI_Ialltoall_c MPI_Alltoall_init_c]
        (a.send, n.count, a.datatype, a.receive, n.count, a.datatype);
    "alltoallv" Alltoall Items
        [MPI_Alltoallv MPI_Ialltoallv MPI_Alltoallv_init MPIX_Alltoallv_init]
        [MPI_Alltoallv_c MPI_Ialltoallv_c MPI_Alltoallv_init_c]
        (a.send, n.sends(), n.send_offsets(), a.datatype,
         a.receive, n.receives(), n.receive_offsets(), a.datatype);
    "alltoallw" Alltoall Bytes
        [MPI_Alltoallw MPI_Ialltoallw MPI_Alltoallw_init MPIX_Alltoallw_init]
        [MPI_Alltoallw_c MPI_Ialltoallw_c MPI_Alltoallw_init_c]
        (a.send, n.sends(), n.send_offsets(), a.datatypes(),
         a.receive, n.receives(), n.receive_offsets(), a.datatypes());
    "barrier" Nothing Implicit
        [MPI_Barrier MPI_Ibarrier MPI_Barrier_init MPIX_Barrier_init]
        [MPI_Barrier MPI_Ibarrier MPI_Barrier_init]
        ();
    "bcast" Broadcast Implicit
        [MPI_Bcast MPI_Ibcast MPI_Bcast_init MPIX_Bcast_init]
        [MPI_Bcast_c MPI_Ibcast_c MPI_Bcast_init_c]
        (a.receive, n.count, a.datatype, a.root);
    "exscan" Exscan Implicit
        [MPI_Exscan MPI_Iexscan MPI_Exscan_init MPIX_Exscan_init]
        [MPI_Exscan_c MPI_Iexscan_c MPI_Exscan_init_c]
        (a.send, a.receive, n.count, a.datatype, a.op);
    "gather" Gather Implicit
        [MPI_Gather MPI_Igather MPI_Gather_init MPIX_Gather_init]
        [MPI_Gather_c MPI_Igather_c MPI_Gather_init_c]
        (a.send, n.count, a.datatype, a.receive, n.count, a.datatype, a.root);
    "gatherv" Gather Items
        [MPI_Gatherv MPI_Igatherv MPI_Gatherv_init MPIX_Gatherv_init]
        [MPI_Gatherv_c MPI_Igatherv_c MPI_Gatherv_init_c]
        (a.send, n.count, a.datatype, a.receive, n.receives(), n.receive_offsets(), a.datatype, a.root);
    "reduce" Reduce Implicit
        [MPI_Reduce MPI_Ireduce MPI_Reduce_init MPIX_Reduce_init]
        [MPI_Reduce_c MPI_Ireduce_c MPI_Reduce_init_c]
        (a.send, a.receive, n.count, a.datatype, a.op, a.root);
    "reduce_scatter" ReduceScatter Implicit
        [MPI_Reduce_scatter MPI_Ireduce_scatter MPI_Reduce_scatter_init MPIX_Reduce_scatter_init]
        [MPI_Reduce_scatter_c MPI_Ireduce_scatter_c MPI_Reduce_scatter_init_c]
        (a.send, a.receive, n.receives(), a.datatype, a.op);
    "reduce_scatter_block" ReduceScatterBlock Implicit
        [MPI_Reduce_scatter_block MPI_Ireduce_scatter_block
         MPI_Reduce_scatter_block_init MPIX_Reduce_scatter_block_init]
        [MPI_Reduce_scatter_block_c MPI_Ireduce_scatter_block_c MPI_Reduce_scatter_block_init_c]
        (a.send, a.receive, n.count, a.datatype, a.op);
    "scan" Scan Implicit
        [MPI_Scan MPI_Iscan MPI_Scan_init MPIX_Scan_init]
        [MPI_Scan_c MPI_Iscan_c MPI_Scan_init_c]
        (a.send, a.receive, n.count, a.datatype, a.op);
    "scatter" Scatter Implicit
        [MPI_Scatter MPI_Iscatter MPI_Scatter_init MPIX_Scatter_init]
        [MPI_Scatter_c MPI_Iscatter_c MPI_Scatter_init_c]
        (a.send, n.count, a.datatype, a.receive, n.count, a.datatype, a.root);
    "scatterv" Scatter Items
        [MPI_Scatterv MPI_Iscatterv MPI_Scatterv_init MPIX_Scatterv_init]
        [MPI_Scatterv_c MPI_Iscatterv_c MPI_Scatterv_init_c]
        (a.send, n.sends(), n.send_offsets(), a.datatype, a.receive, n.count, a.datatype, a.root);
    "neighbor_allgather" NeighborAllgather Implicit
        [MPI_Neighbor_allgather MPI_Ineighbor_allgather
         MPI_Neighbor_allgather_init MPIX_Neighbor_allgather_init]
        [MPI_Neighbor_allgather_c MPI_Ineighbor_allgather_c MPI_Neighbor_allgather_init_c]
        (a.send, n.count, a.datatype, a.receive, n.count, a.datatype);
    "neighbor_allgatherv" NeighborAllgather Items
        [MPI_Neighbor_allgatherv MPI_Ineighbor_allgatherv
         MPI_Neighbor_allgatherv_init MPIX_Neighbor_allgatherv_init]
        [MPI_Neighbor_allgatherv_c MPI_Ineighbor_allgatherv_c MPI_Neighbor_allgatherv_init_c]
        (a.send, n.count, a.datatype, a.receive, n.receives(), n.receive_offsets(), a.datatype);
    "neighbor_alltoall" NeighborAlltoall Implicit
        [MPI_Neighbor_alltoall MPI_Ineighbor_alltoall MPI_Neighbor_alltoall_init MPIX_Neighbor_alltoall_init]
        [MPI_Neighbor_alltoall_c MPI_Ineighbor_alltoall_c MPI_Neighbor_alltoall_init_c]
        (a.send, n.count, a.datatype, a.receive, n.count, a.datatype);
    "neighbor_alltoallv" NeighborAlltoall Items
        [MPI_Neighbor_alltoallv MPI_Ineighbor_alltoallv
         MPI_Neighbor_alltoallv_init MPIX_Neighbor_alltoallv_init]
        [MPI_Neighbor_alltoallv_c MPI_Ineighbor_alltoallv_c MPI_Neighbor_alltoallv_init_c]
        (a.send, n.sends(), n.send_offsets(), a.datatype,
         a.receive, n.receives(), n.receive_offsets(), a.datatype);
    "neighbor_alltoallw" NeighborAlltoall Addresses
        [MPI_Neighbor_alltoallw MPI_Ineighbor_alltoallw
         MPI_Neighbor_alltoallw_init MPIX_Neighbor_alltoallw_init]
        [MPI_Neighbor_alltoallw_c MPI_Ineighbor_alltoallw_c MPI_Neighbor_alltoallw_init_c]
        (a.send, n.sends(), a.addresses(), a.datatypes(),
         a.receive, n.receives(), a.addresses(), a.datatypes());
}
