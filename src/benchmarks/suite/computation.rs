//! Work that keeps a rank away from MPI.

use std::hint::black_box;

use crate::benchmarks::settings::Processors;
use crate::device::Work;
use crate::error::Result;
use crate::mpi::Comm;

fn multiply() {
    const SIDE: usize = 25;
    static MATRIX: [[f32; SIDE]; SIDE] = [[0.04; SIDE]; SIDE];
    let vector = black_box([1.0f32; SIDE]);
    black_box(black_box(&MATRIX).map(|row| row.iter().zip(&vector).map(|(a, b)| a * b).sum::<f32>()));
}

/// Keeps the processor busy until `seconds` after `start`. Gives the time at which it stopped.
pub fn compute(comm: &Comm, start: f64, seconds: f64) -> f64 {
    let mut end = start;
    while end - start < seconds {
        multiply();
        end = comm.now();
    }
    end
}

/// The same on the processors that the user has chosen.
#[derive(Clone, Copy)]
pub struct Computation {
    gpu: Option<Work>,
    uses_cpu: bool,
}

impl Computation {
    pub fn on(processors: Processors) -> Result<Self> {
        let gpu = (processors != Processors::Cpu).then(Work::prepare).transpose()?;
        Ok(Self { gpu, uses_cpu: processors != Processors::Gpu })
    }

    pub fn run(self, comm: &Comm, start: f64, seconds: f64) -> Result<f64> {
        let Some(gpu) = self.gpu else { return Ok(compute(comm, start, seconds)) };
        let mut end = start;
        while end - start < seconds {
            gpu.during(if self.uses_cpu { multiply } else { || () })?;
            end = comm.now();
        }
        Ok(end)
    }
}
