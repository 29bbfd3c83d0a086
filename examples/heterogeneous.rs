//! Asks whether the world is heterogeneous, and whether its even and its odd ranks are.
//!
//!     cargo build --example heterogeneous && mpiexec -n 4 target/debug/examples/heterogeneous
//!
//! With rsmpi, pass `communicator.as_raw()`.

#![allow(unsafe_code)]

use std::ptr::null_mut;

use mpi_sys::{MPI_Comm_free, MPI_Comm_rank, MPI_Comm_split, MPI_Finalize, MPI_Init, RSMPI_COMM_WORLD};

fn main() -> Result<(), mpimark::Error> {
    // SAFETY: MPI runs throughout, on this one thread. Its default error handler checks the return codes.
    unsafe {
        MPI_Init(null_mut(), null_mut());
        let (world, mut half, mut rank) = (RSMPI_COMM_WORLD, RSMPI_COMM_WORLD, 0);
        MPI_Comm_rank(world, &mut rank);
        MPI_Comm_split(world, rank % 2, 0, &mut half);

        let (of_world, of_half) = (mpimark::is_heterogeneous(world)?, mpimark::is_heterogeneous(half)?);
        println!("rank {rank}: world {of_world}, half {of_half}");
        MPI_Comm_free(&mut half);
        MPI_Finalize();
    }
    Ok(())
}
