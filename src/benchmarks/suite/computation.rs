//! Work that keeps a rank away from MPI.

use std::hint::black_box;

use crate::mpi::Comm;

/// Keeps the processor busy until `seconds` after `start`. Gives the time at which it stopped.
pub fn compute(comm: &Comm, start: f64, seconds: f64) -> f64 {
    const SIDE: usize = 25;
    static MATRIX: [[f32; SIDE]; SIDE] = [[0.04; SIDE]; SIDE];
    let mut end = start;
    while end - start < seconds {
        let vector = black_box([1.0f32; SIDE]);
        black_box(black_box(&MATRIX).map(|row| row.iter().zip(&vector).map(|(a, b)| a * b).sum::<f32>()));
        end = comm.now();
    }
    end
}
