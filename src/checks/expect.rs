//! Comparing what a library did with what the standard promises.

use std::fmt::Debug;

use crate::error::{Error, Result};

pub fn expect<T: PartialEq + Debug>(what: &str, expected: T, actual: T) -> Result<()> {
    if expected == actual {
        return Ok(());
    }
    Err(Error::finding(format!("{what}: expected {expected:?}, actual {actual:?}")))
}

/// Names the first element that differs.
pub fn expect_all<T: PartialEq + Debug>(what: &str, expected: &[T], actual: &[T]) -> Result<()> {
    let at = expected.iter().zip(actual).take_while(|(expected, actual)| expected == actual).count();
    expect(&format!("{what}, element {at}"), expected.get(at), actual.get(at))
}
