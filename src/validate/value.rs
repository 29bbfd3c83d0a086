//! One element of any type, and the local model of each operation on it.

use crate::mpi::{Class, Element, Op};

/// Floating-point values are always ones that the type holds exactly, and so are their sums and products.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Integer(i128),
    Float { re: f64, im: f64 },
}

/// The bits that a type has for a magnitude: all but the sign, or a float's mantissa as far as f64 goes.
pub fn magnitude_bits(element: &Element) -> u32 {
    match element.class {
        Class::Signed => 8 * element.size as u32 - 1,
        Class::Unsigned | Class::Character => 8 * element.size as u32,
        Class::Logical => 1,
        Class::Real | Class::Complex if element.part_size() == 4 => f32::MANTISSA_DIGITS,
        Class::Real | Class::Complex => f64::MANTISSA_DIGITS,
    }
}

/// Where the low `size` bytes of a 128-bit integer lie in this machine's byte order.
fn low_bytes(size: usize) -> std::ops::Range<usize> {
    if cfg!(target_endian = "little") { 0..size } else { 16 - size..16 }
}

impl Value {
    /// Any value of the type, spread over all its significant bits.
    pub fn arbitrary(element: &Element, bits: u64) -> Self {
        let width = magnitude_bits(element);
        // Odd, so never zero, and not a whole number.
        let real = |bits: u64| ((bits as i64 >> (64 - width)) | 1) as f64 / 16.0;
        match element.class {
            Class::Signed => Self::Integer((bits as i64 >> (63 - width)).into()),
            Class::Real => Self::Float { re: real(bits), im: 0.0 },
            Class::Complex => Self::Float { re: real(bits), im: real(bits.rotate_left(32)) },
            _ => Self::Integer((bits >> (64 - width)).into()),
        }
    }

    pub fn load(element: &Element, bytes: &[u8]) -> Self {
        if let Class::Real | Class::Complex = element.class {
            let (re, im) = bytes.split_at(element.part_size());
            let im = if im.is_empty() { 0.0 } else { Element::load_real(im) };
            return Self::Float { re: Element::load_real(re), im };
        }
        let mut wide = [0; 16];
        wide[low_bytes(element.size)].copy_from_slice(bytes);
        let spare = if element.class == Class::Signed { 128 - 8 * element.size } else { 0 };
        Self::Integer(i128::from_ne_bytes(wide) << spare >> spare)
    }

    pub fn store(self, element: &Element, bytes: &mut [u8]) {
        match self {
            Self::Integer(value) => bytes.copy_from_slice(&value.to_ne_bytes()[low_bytes(element.size)]),
            Self::Float { re, im } => {
                let parts = bytes.chunks_exact_mut(element.part_size());
                parts.zip([re, im]).for_each(|(part, value)| Element::store_real(value, part));
            }
        }
    }

    /// What a target that holds `self` holds after `op` with `operand`.
    pub fn apply(self, op: Op, operand: Self) -> Self {
        use Value::{Float, Integer};
        match (op, self, operand) {
            (Op::Replace, ..) => operand,
            (Op::Sum, Integer(a), Integer(b)) => Integer(a + b),
            (Op::Prod, Integer(a), Integer(b)) => Integer(a.wrapping_mul(b)),
            (Op::Min, Integer(a), Integer(b)) => Integer(a.min(b)),
            (Op::Max, Integer(a), Integer(b)) => Integer(a.max(b)),
            (Op::Land, Integer(a), Integer(b)) => Integer((a != 0 && b != 0).into()),
            (Op::Lor, Integer(a), Integer(b)) => Integer((a != 0 || b != 0).into()),
            (Op::Lxor, Integer(a), Integer(b)) => Integer(((a != 0) != (b != 0)).into()),
            (Op::Band, Integer(a), Integer(b)) => Integer(a & b),
            (Op::Bor, Integer(a), Integer(b)) => Integer(a | b),
            (Op::Bxor, Integer(a), Integer(b)) => Integer(a ^ b),
            (Op::Sum, Float { re: a, im: b }, Float { re: c, im: d }) => Float { re: a + c, im: b + d },
            (Op::Prod, Float { re: a, im: b }, Float { re: c, im: d }) => {
                Float { re: a * c - b * d, im: a * d + b * c }
            }
            (Op::Min, Float { re: a, .. }, Float { re: b, .. }) => Float { re: a.min(b), im: 0.0 },
            (Op::Max, Float { re: a, .. }, Float { re: b, .. }) => Float { re: a.max(b), im: 0.0 },
            // No-op, and the pairs that the standard leaves undefined.
            _ => self,
        }
    }
}

/// Whether two stored elements are the same value, to the last bit. Padding and the sign of a zero, which
/// depends on the order of a reduction, do not count.
pub fn same(element: &Element, a: &[u8], b: &[u8]) -> bool {
    let (size, significant) = (element.part_size(), element.significant_bytes());
    let is_float = matches!(element.class, Class::Real | Class::Complex);
    let is_zero = |part: &[u8]| {
        let bits: u32 = part[..significant].iter().map(|byte| byte.count_ones()).sum();
        let value = Element::load_real(part);
        value == 0.0 && bits == u32::from(value.is_sign_negative())
    };
    a.chunks(size)
        .zip(b.chunks(size))
        .all(|(a, b)| a[..significant] == b[..significant] || (is_float && is_zero(a) && is_zero(b)))
}

/// The poison of a true value is no answer, although it is not zero either.
pub fn are_both_true(expected: &[u8], actual: &[u8]) -> bool {
    let is_true = |bytes: &[u8]| bytes.iter().any(|&byte| byte != 0);
    is_true(expected) && is_true(actual) && !expected.iter().zip(actual).all(|(a, b)| *a == !b)
}

/// A stored element, for people. A long double also shows its bytes, since f64 hides the last of them.
pub fn show(element: &Element, bytes: &[u8]) -> String {
    let number = match Value::load(element, bytes) {
        Value::Integer(value) => value.to_string(),
        Value::Float { re, im } if element.class == Class::Complex => format!("{re:?}{im:+?}i"),
        Value::Float { re, .. } => format!("{re:?}"),
    };
    if element.part_size() <= 8 {
        return number;
    }
    let parts = bytes.chunks(element.part_size()).flat_map(|part| &part[..element.significant_bytes()]);
    format!("{number}[{}]", parts.map(|byte| format!("{byte:02x}")).collect::<String>())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::any;

    use super::*;
    use crate::random::for_all;

    fn stored(element: &Element, value: Value) -> Vec<u8> {
        let mut bytes = vec![0; element.size];
        value.store(element, &mut bytes);
        bytes
    }

    #[test]
    fn every_type_stores_its_values_exactly_and_notices_any_flipped_bit() {
        for element in Element::ALL {
            let bit = (0..element.size / element.part_size(), 0..element.significant_bytes(), 0..8);
            for_all(300, (any::<u64>(), bit), |(bits, (part, byte, bit))| {
                let value = Value::arbitrary(element, bits);
                let bytes = stored(element, value);
                assert_eq!(Value::load(element, &bytes), value, "{element:?}");

                let mut flipped = bytes.clone();
                flipped[part * element.part_size() + byte] ^= 1u8 << bit;
                assert!(!same(element, &bytes, &flipped), "{element:?}");
                assert_ne!(show(element, &bytes), show(element, &flipped));
            });
        }
    }

    #[test]
    fn zeros_of_either_sign_are_the_same_but_the_smallest_number_is_not() {
        for element in [Element::FLOAT, Element::DOUBLE, Element::LONG_DOUBLE] {
            let [plus, minus] = [0.0, -0.0].map(|re| stored(element, Value::Float { re, im: 0.0 }));
            assert!(same(element, &plus, &minus));
            let mut tiny = plus.clone();
            tiny[1] = 1;
            assert!(!same(element, &plus, &tiny));
        }
    }

    #[test]
    fn operations_give_the_values_that_c_gives() {
        let expected = [6, -72, -6, 12, 1, 1, 0, 8, -2, -10, -6, 12];
        for (&op, expected) in Op::ALL.iter().zip(expected) {
            assert_eq!(Value::Integer(12).apply(op, Value::Integer(-6)), Value::Integer(expected), "{op:?}");
        }
        let product = Value::Float { re: 1.0, im: 2.0 }.apply(Op::Prod, Value::Float { re: 3.0, im: 4.0 });
        assert_eq!(product, Value::Float { re: -5.0, im: 10.0 });
    }
}
