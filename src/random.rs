//! Reproducible pseudo-random numbers: every rank derives the same ones from the same key.

use std::hash::{BuildHasher, RandomState};

/// Scrambles a key and a counter into 64 well-spread bits, with SplitMix64's constants.
#[inline]
pub fn mix(key: u64, counter: u64) -> u64 {
    let bits = key.wrapping_add(counter.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// One key from several numbers, whose order matters.
pub fn key(parts: &[u64]) -> u64 {
    parts.iter().fold(0, |key, &part| mix(key, part))
}

/// The numbers below `count`, in an order that the key decides.
pub fn shuffled(count: usize, key: u64) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.sort_by_key(|&index| mix(key, index as u64));
    order
}

/// A key that differs from one call to the next, for orders that must not repeat.
pub fn fresh_key() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

/// Tests a property on generated values, the same ones in every run, and shrinks one that fails it.
#[cfg(test)]
pub fn for_all<Values: proptest::strategy::Strategy>(
    cases: u32,
    values: Values,
    property: impl Fn(Values::Value),
) {
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    let config =
        Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let holds = |value| {
        property(value);
        Ok(())
    };
    TestRunner::new(config).run(&values, holds).unwrap();
}
