//! Calls a procedure of MPI 5.0 only where the library has it; elsewhere the call would not link.

fn main() {
    println!("sessions: {}", if cfg!(mpi_feature = "sessions") { "yes" } else { "no" });
    match abi_version() {
        Some((major, minor)) => println!("standard ABI: {major}.{minor}"),
        None => println!("standard ABI: no"),
    }
}

#[cfg(has_mpi_abi_get_version)]
fn abi_version() -> Option<(i32, i32)> {
    use std::ffi::c_int;

    unsafe extern "C" {
        fn MPI_Abi_get_version(major: *mut c_int, minor: *mut c_int) -> c_int;
    }
    let (mut major, mut minor) = (-1, -1);
    // SAFETY: both pointers are valid, and the standard allows this call before MPI_Init.
    let code = unsafe { MPI_Abi_get_version(&mut major, &mut minor) };
    (code == 0 && major >= 0).then_some((major, minor))
}

#[cfg(not(has_mpi_abi_get_version))]
fn abi_version() -> Option<(i32, i32)> {
    None
}
