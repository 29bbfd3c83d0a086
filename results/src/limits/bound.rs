//! One end of a limit, and the ways of typing its amount and its size.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::write::figure;
use crate::{Unit, parse_size};

/// Each spelling, its unit, and how many of that unit it is. Bits are spelt out, since `Gb/s` and `GB/s` differ
/// only in case.
const UNITS: [(&str, Unit, f64); 15] = {
    use Unit::{MegabytesPerSecond as Rate, Microseconds as Time};
    [
        ("ns", Time, 1e-3),
        ("us", Time, 1.0),
        ("µs", Time, 1.0),
        ("μs", Time, 1.0),
        ("usec", Time, 1.0),
        ("microseconds", Time, 1.0),
        ("ms", Time, 1e3),
        ("s", Time, 1e6),
        ("kb/s", Rate, 1e-3),
        ("mb/s", Rate, 1.0),
        ("gb/s", Rate, 1e3),
        ("mib/s", Rate, 1.048_576),
        ("gib/s", Rate, 1_073.741_824),
        ("mbit/s", Rate, 0.125),
        ("gbit/s", Rate, 125.0),
    ]
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bound {
    pub is_minimum: bool,
    pub value: f64,
    /// None stands for the row's own.
    pub unit: Option<Unit>,
}

impl Bound {
    /// By what factor the value is past the bound, if it is.
    pub fn excess(&self, value: f64) -> Option<f64> {
        let [low, high] = if self.is_minimum { [value, self.value] } else { [self.value, value] };
        (low < high).then(|| high / low)
    }

    /// A value with its unit, and with all its digits if a few would seem to be within the bound.
    pub fn beside(&self, value: f64) -> String {
        let short =
            Some(figure(value)).filter(|short| short.parse().is_ok_and(|short| self.excess(short).is_some()));
        format!("{} {}", short.unwrap_or(value.to_string()), self.unit.map_or("", Unit::name))
    }
}

impl Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "at {} {}", if self.is_minimum { "least" } else { "most" }, self.value)?;
        self.unit.map_or(Ok(()), |unit| write!(f, " {}", unit.name()))
    }
}

pub fn unit(text: &str) -> Result<(Unit, f64), String> {
    let text = text.trim();
    if text.ends_with("b/s") && text.starts_with(['K', 'M', 'G']) || text.to_lowercase().ends_with("bps") {
        return Err(format!("{text:?} may mean bits or bytes; write MB/s or GB/s, or else Mbit/s or Gbit/s"));
    }
    let known = UNITS.iter().find(|(name, ..)| *name == text.to_lowercase());
    let unknown = || format!("{text:?} is not a unit such as us, ms, MB/s, GB/s or Gbit/s");
    known.map(|&(_, unit, factor)| (unit, factor)).ok_or_else(unknown)
}

/// A number, and the text of the unit that follows it.
pub fn amount(text: &str) -> Result<(f64, &str), String> {
    let is_of_unit = |c: char| (c.is_alphabetic() && !"eE".contains(c)) || c == '/';
    let (number, unit) = text.split_at(text.find(is_of_unit).unwrap_or(text.len()));
    let number =
        number.trim().replace('_', "").parse().ok().filter(|number| (0.0..f64::MAX).contains(number));
    let malformed =
        || format!("{text:?} is not an amount such as 2.5 or \"20000 MB/s\", with no comma or sign");
    Ok((number.ok_or_else(malformed)?, unit.trim()))
}

/// As `-m` takes it, or with its digits in groups.
pub fn size(text: &str) -> Result<u64, String> {
    u64::try_from(parse_size(&text.replace([' ', '_'], ""))?)
        .map_err(|_| format!("{text:?} is too large a size"))
}
