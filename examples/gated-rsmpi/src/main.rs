//! Broadcasts a number: persistently where the MPI can, and through rsmpi elsewhere.

use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

#[cfg(has_mpi_bcast_init)]
fn broadcast(world: &SimpleCommunicator, number: &mut i32) -> &'static str {
    use mpi::ffi;

    // SAFETY: the number outlives the request, which is completed and freed here.
    unsafe {
        let (buffer, mut request) = (std::ptr::from_mut(number).cast(), ffi::RSMPI_REQUEST_NULL);
        ffi::MPI_Bcast_init(
            buffer,
            1,
            ffi::RSMPI_INT32_T,
            0,
            world.as_raw(),
            ffi::RSMPI_INFO_NULL,
            &mut request,
        );
        ffi::MPI_Start(&mut request);
        ffi::MPI_Wait(&mut request, ffi::RSMPI_STATUS_IGNORE);
        ffi::MPI_Request_free(&mut request);
    }
    "MPI_Bcast_init"
}

#[cfg(not(has_mpi_bcast_init))]
fn broadcast(world: &SimpleCommunicator, number: &mut i32) -> &'static str {
    world.process_at_rank(0).broadcast_into(number);
    "MPI_Bcast"
}

fn main() {
    let universe = mpi::initialize().expect("nothing else has started MPI");
    let world = universe.world();
    let mut number = if world.rank() == 0 { 42 } else { 0 };
    let procedure = broadcast(&world, &mut number);
    println!("rank {} has {number} from {procedure}", world.rank());
}
