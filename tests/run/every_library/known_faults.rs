//! The faults of the libraries themselves, as docs/validation.md lists them. Each must be reported, and nothing
//! else may be.

use crate::harness::{Outcome, Row, library};

/// What a row does not tell about its run.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub ranks: usize,
    pub window: &'a str,
    pub in_place_at_each_root: bool,
}

impl Setting<'_> {
    pub const PLAIN: Self = Self { ranks: 2, window: "allocate", in_place_at_each_root: false };
}

struct Fault {
    libraries: &'static [&'static str],
    strikes: fn(&Row, Setting) -> bool,
}

const TESTED: [&str; 8] = [
    "Intel MPI 2021.11",
    "Intel MPI 2021.17",
    "MPICH 3.4",
    "MPICH 4.0",
    "MPICH 5.0",
    "MVAPICH 4.1",
    "Open MPI 4.1",
    "Open MPI 5.0",
];

const WIDE: &str = "LONG LONG_LONG UNSIGNED_LONG UNSIGNED_LONG_LONG INT64_T UINT64_T";

/// Whether the row has one of these operations on one of these types.
fn computes(row: &Row, ops: &str, types: &str) -> bool {
    let among = |list: &str, name: &str| list.split(' ').any(|item| name.strip_prefix("MPI_") == Some(item));
    among(ops, &row.op) && among(types, &row.datatype)
}

/// Open MPI has other code for a few elements in a window whose memory it did not allocate.
fn in_own_memory(row: &Row, setting: Setting) -> bool {
    row.benchmark.ends_with("_latency") && row.size <= Some(64) && setting.window != "allocate"
}

const FAULTS: &[Fault] = &[
    Fault {
        libraries: &["Intel MPI 2021.17", "MPICH 4.0"],
        strikes: |row, _| row.benchmark == "gather_persistent",
    },
    Fault {
        libraries: &["Intel MPI 2021.17", "MPICH 4.0"],
        strikes: |row, setting| row.benchmark == "allgather_persistent" && setting.ranks.is_power_of_two(),
    },
    Fault {
        libraries: &["Intel MPI 2021.17", "MPICH 4.0", "MVAPICH 4.1"],
        strikes: |row, _| row.benchmark == "scatter_persistent",
    },
    Fault {
        libraries: &["MPICH 4.0"],
        strikes: |row, _| row.datatype.starts_with("MPI_U") && ["MPI_MIN", "MPI_MAX"].contains(&&*row.op),
    },
    Fault { libraries: &["Open MPI 4.1"], strikes: |row, _| computes(row, "MIN MAX", "UNSIGNED_LONG") },
    Fault {
        libraries: &["Open MPI 4.1", "Open MPI 5.0"],
        strikes: |row, setting| {
            let unsigned = "UNSIGNED UNSIGNED_LONG UNSIGNED_LONG_LONG UINT32_T UINT64_T";
            let logical = |types| computes(row, "LAND LOR LXOR", types);
            in_own_memory(row, setting)
                && (computes(row, "MIN MAX", unsigned)
                    || logical(WIDE)
                    || logical("INT UNSIGNED INT32_T UINT32_T"))
        },
    },
    Fault {
        libraries: &["Open MPI 4.1"],
        strikes: |row, setting| in_own_memory(row, setting) && computes(row, "SUM", "C_FLOAT_COMPLEX"),
    },
    Fault {
        libraries: &["Open MPI 5.0"],
        strikes: |row, setting| in_own_memory(row, setting) && computes(row, "BAND BOR BXOR", WIDE),
    },
    // A crash, at the first root other than 0.
    Fault {
        libraries: &["MPICH 4.0"],
        strikes: |row, setting| row.benchmark == "reduce" && setting.in_place_at_each_root,
    },
    // A crash, at the first 64-bit type.
    Fault {
        libraries: &["Open MPI 4.1"],
        strikes: |row, setting| {
            row.benchmark == "cas_latency" && setting.window == "allocate" && row.size.is_none()
        },
    },
];

/// Whether the library must get this row wrong.
fn is_expected(row: &Row, setting: Setting) -> bool {
    FAULTS.iter().any(|it| it.libraries.iter().any(|name| library::is(name)) && (it.strikes)(row, setting))
}

/// Whether it may. A release that is not listed is allowed any fault that another one has.
pub fn is_possible(row: &Row, setting: Setting) -> bool {
    match TESTED.into_iter().any(library::is) {
        true => is_expected(row, setting),
        false => FAULTS.iter().any(|fault| (fault.strikes)(row, setting)),
    }
}

/// Expects a validated run to fail where the library is at fault and nowhere else, and gives its rows.
#[track_caller]
pub fn judge(outcome: &Outcome, setting: Setting) -> Vec<Row> {
    let rows = outcome.results();
    let is_reported = |row: &Row| {
        let same =
            |other: &&Row| other.size.is_none() || (&other.datatype, &other.op) == (&row.datatype, &row.op);
        rows.iter().filter(|other| other.benchmark == row.benchmark).filter(same).any(Row::failed)
    };
    let false_alarms: Vec<_> = rows.iter().filter(|row| row.failed() && !is_possible(row, setting)).collect();
    let missed: Vec<_> =
        rows.iter().filter(|row| row.passed() && is_expected(row, setting) && !is_reported(row)).collect();
    let unchecked: Vec<_> = rows.iter().filter(|row| row.status == "ok" && !row.passed()).collect();
    assert!(
        false_alarms.is_empty() && missed.is_empty() && unchecked.is_empty(),
        "`{}`\nfalse alarms: {false_alarms:#?}\nmissed: {missed:#?}\nunchecked: {unchecked:#?}",
        outcome.command
    );
    outcome.exits(rows.iter().any(Row::failed).into());
    rows
}
