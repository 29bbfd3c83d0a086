//! Seeded randomness for the tests, so that every run tries the same cases.

use proptest::prelude::Rng;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng};

/// The settings of a property: a fixed seed, and no file of failures.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Uniform samples for simulations, which measure a rate and so are no properties.
pub struct Uniform(TestRng);

impl Uniform {
    pub fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    /// In the open interval (0, 1).
    pub fn fraction(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 2f64.powi(32)
    }
}
