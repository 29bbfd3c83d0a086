//! The external32 representation: big-endian, with IEEE reals and sizes that do not depend on the machine.

use super::basic::{Basic, Scalar};
use super::data::Values;
use crate::mpi::Class;
use crate::random::key;

/// Data that fits both representations, as numbers in memory and as the bytes of external32.
pub fn sample(unit: &[&Basic], seed: usize) -> (Values, Values) {
    const UNITS: usize = 3;

    let (mut numbers, mut bytes) = (Vec::new(), Vec::new());
    for basic in unit.iter().cycle().take(UNITS * unit.len()) {
        for (_, scalar) in basic.scalars() {
            let (dice, size) = (key(&[seed as u64, numbers.len() as u64]), basic.external_size(scalar));
            let number = match basic.element.class {
                _ if scalar.is_real() => (dice as i64 >> 42) | 1,
                Class::Logical => dice as i64 & 1,
                Class::Signed if basic.name != "MPI_WCHAR" => dice as i64 >> (64 - 8 * size),
                _ => (dice >> (65 - 8 * size)) as i64,
            };
            numbers.push(number);
            bytes.extend(encode(scalar, size, number).into_iter().map(i64::from));
        }
    }
    (Values::Cycle(numbers), Values::Cycle(bytes))
}

pub fn size(unit: &[&Basic]) -> i64 {
    unit.iter().flat_map(|basic| basic.scalars().into_iter().map(|(_, it)| basic.external_size(it))).sum()
}

/// A real counts in sixteenths, and is not zero.
fn encode(scalar: Scalar, size: i64, number: i64) -> Vec<u8> {
    let real = number as f64 / 16.0;
    match scalar.kind {
        "FLOAT" => (real as f32).to_be_bytes().into(),
        "DOUBLE" => real.to_be_bytes().into(),
        "LONG_DOUBLE" => {
            let (sign, magnitude) = (u128::from(real < 0.0), u128::from(real.abs().to_bits()));
            (sign << 127 | ((magnitude << 60) + ((16383 - 1023) << 112))).to_be_bytes().into()
        }
        _ => number.to_be_bytes()[8 - size as usize..].into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_the_bytes_that_ieee_754_gives_them() {
        let hex = |kind, size, number| -> String {
            encode(Scalar { kind, size: 0 }, size, number).iter().map(|byte| format!("{byte:02x}")).collect()
        };
        assert_eq!(hex("LONG_DOUBLE", 16, 16), format!("3fff{:028}", 0));
        assert_eq!(hex("LONG_DOUBLE", 16, -40), format!("c0004{:027}", 0));
        assert_eq!([hex("FLOAT", 4, -24), hex("INT64", 4, -2)], ["bfc00000", "fffffffe"]);
    }
}
