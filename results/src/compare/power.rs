//! Whether the launches were enough to show a change.

use super::ComparedRow;
use super::correction::{can_tell, launches_needed, rows_needed};

/// A slower call moves about as many sizes of one benchmark. A test that needs more would miss it.
const ROWS_OF_A_REAL_CHANGE: usize = 10;

/// How small a change the launches could have shown.
pub enum Power {
    /// Even that of one row.
    Full,
    /// Only that of a few rows at once.
    Limited(String),
    TooLow(String),
}

impl Power {
    pub fn of(compared: &[ComparedRow]) -> Self {
        let mut launches: Vec<[usize; 2]> =
            compared.iter().filter_map(|entry| Some(entry.change.as_ref()?.launches)).collect();
        launches.sort_by_key(|&[old, new]| old * new);
        let (rows, untested) = (launches.len(), launches.iter().filter(|&&counts| !can_tell(counts)).count());
        let needed = launches_needed(rows.max(1));
        let advice =
            format!("{needed} launches a side would do for a single row (`mpimark run --launches {needed}`)");
        let Some(&[old, new]) = launches.get(if untested > 0 { 0 } else { rows / 2 }) else {
            return Self::Full;
        };

        let together = rows_needed([old, new], rows);
        let limit = format!(
            "with {old} old and {new} new, a change shows only if {together} of the {rows} rows share it"
        );
        match together {
            _ if untested > 0 => Self::TooLow(format!(
                "too few launches to tell: with {old} old and {new} new, {untested} of the {rows} rows cannot be \
                 tested; {advice}"
            )),
            0 | 1 => Self::Full,
            _ if together > ROWS_OF_A_REAL_CHANGE.min(rows / 10) => {
                Self::TooLow(format!("too few launches to tell: {limit}; {advice}"))
            }
            _ => Self::Limited(format!("launches: {limit}; {advice}")),
        }
    }
}
