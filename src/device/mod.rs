//! GPUs and hardware counters. Their libraries are loaded at run time, and nothing else in the program knows of
//! any vendor's.

#![allow(unsafe_code)]

mod chosen;
mod cuda;
mod gpu;
mod hip;
mod level_zero;
mod loading;
pub mod papi;
mod place;

pub use chosen::{Wanted, Work, gpu, in_use, open};
pub use gpu::{Api, Gpu};
pub use place::Place;
