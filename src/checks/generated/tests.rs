//! Cases are built without running MPI, so their making and the search can be tested alone.

use std::collections::{BTreeSet, HashSet};

use mpimark_results::Verdict;
use proptest::prelude::any;

use super::case::{Case, Setting};
use super::cases::{self, Built};
use super::draw::Source;
use super::pools::{self, Pool};
use super::program::MOST_RANKS;
use super::search::{Failure, Search};
use super::{datatype, print};
use crate::built;
use crate::checks::reproducer::helpers_of;
use crate::random::for_all;

fn setting(ranks: usize) -> Setting {
    Setting { ranks, is_on_one_host: true, is_session: false }
}

fn draw(pool: &Pool, seed: u64, ranks: usize) -> Option<Built> {
    cases::build(Source::Seed { seed, pins: &pool.pins, varying: &pool.varying }, setting(ranks))
}

#[test]
fn the_choices_of_a_case_give_that_case_again() {
    let pools = pools::all();
    for_all(1500, (0..pools.len(), any::<u64>(), 2..=MOST_RANKS), |(pool, seed, ranks)| {
        let Some(case) = draw(&pools[pool], seed, ranks) else { return };
        let again = cases::build(Source::Replay(&case.choices), setting(ranks)).unwrap();
        assert_eq!(print::function(&again.program, ranks), print::function(&case.program, ranks));
    });
}

#[test]
fn each_pool_calls_the_procedures_that_it_claims_to_test() {
    let is_present = |pool: &&Pool| !pool.is_session && pool.symbols.iter().all(|it| built::report().has(it));
    for pool in pools::all().iter().filter(is_present) {
        let mut missing = BTreeSet::from_iter(pool.symbols.iter().map(String::as_str));
        let mut cases = (0..10 * pool.cases).filter_map(|seed| draw(pool, seed, 4));
        while let Some(case) = cases.next().filter(|_| !missing.is_empty()) {
            missing.retain(|symbol| !case.program.calls().contains(symbol));
        }
        assert!(missing.is_empty(), "{} never calls {missing:?}", pool.name);
    }
}

#[test]
fn a_reproducer_declares_each_helper_that_its_case_calls() {
    for pool in pools::all() {
        for case in (0..4).filter_map(|seed| draw(&pool, seed, 4)) {
            let code = print::function(&case.program, 4);
            let declarations = helpers_of(&code).0.concat() + include_str!("../harness/check.h");
            for call in case.program.calls().iter().filter(|call| !call.starts_with("MPI")) {
                assert!(declarations.contains(&format!("{call}(")), "{} lacks {call}", pool.name);
            }
        }
    }
}

#[test]
fn no_datatype_overlaps_itself_or_leaves_its_bounds_and_a_filetype_rises() {
    for_all(3000, (any::<u64>(), any::<bool>()), |(seed, is_filetype)| {
        let case = &mut Case::new(Source::Seed { seed, pins: &[], varying: &[] }, setting(2));
        let made = if is_filetype {
            let unit = vec![datatype::draw_basic(case, |basic| basic.size() == basic.extent())];
            datatype::draw_filetype(case, "type", &unit)
        } else {
            let unit = datatype::draw_unit(case);
            datatype::draw(case, "type", &unit)
        };
        let (mut seen, bounds) = (HashSet::new(), made.lb..made.lb + made.extent);
        let mut bytes = made.entries().flat_map(|(offset, scalar)| offset..offset + scalar.size);
        assert!(bytes.all(|byte| bounds.contains(&byte) && seen.insert(byte)), "{made:?}");
        let is_whole = |place: &i64| *place >= 0 && place % made.unit_size() == 0;
        assert!(!is_filetype || (made.places.is_sorted() && made.places.iter().all(is_whole)), "{made:?}");
    });
}

/// The causes that a search of one pool finds in a library that fails as `fault` says, and its launches.
fn search(name: &str, fault: impl FnMut(&[String]) -> Option<Verdict>) -> (Vec<String>, usize) {
    search_with_detail(name, "", fault)
}

fn search_with_detail(
    name: &str,
    detail: &str,
    mut fault: impl FnMut(&[String]) -> Option<Verdict>,
) -> (Vec<String>, usize) {
    let pool = pools::all().into_iter().filter(|pool| pool.name == name).collect();
    let (mut search, mut causes, mut launches) = (Search::default().followed_by(pool, 1, 0), Vec::new(), 1);
    search.setting = setting(4);
    search.begin_launch();
    while search.pool().is_some() {
        let choices = search.case().map(|case| Vec::from_iter(case.choices.iter().map(ToString::to_string)));
        let verdict = choices.and_then(|choices| fault(&choices));
        let finding = search.record(verdict.map(|verdict| Failure { verdict, detail: detail.into() }));
        causes.extend(finding.map(|it| format!("{}, {}", it.cause.verdict.name(), it.cause.name())));
        if matches!(verdict, Some(Verdict::Crash | Verdict::Hang)) || search.needs_fresh_launch() {
            search.begin_launch();
            launches += 1;
        }
    }
    causes.sort();
    (causes, launches)
}

const POOL: &str = "generated/collective/alltoallv";

fn has(choices: &[String], wanted: &[&str]) -> bool {
    wanted.iter().all(|wanted| choices.iter().any(|choice| choice == wanted))
}

#[test]
fn a_common_crash_costs_few_launches_and_hides_no_other_fault() {
    let (causes, launches) = search(POOL, |choices| match () {
        () if has(choices, &["irregular counts"]) => Some(Verdict::Crash),
        () => has(choices, &["MPI_IN_PLACE", "gaps between blocks"]).then_some(Verdict::WrongData),
    });
    assert_eq!(
        causes,
        [
            "crash, collectives: irregular counts",
            "wrong-data, collectives: MPI_IN_PLACE, gaps between blocks"
        ]
    );
    assert!(launches <= 6, "{launches}");
}

#[test]
fn a_fault_with_derived_types_of_one_element_has_one_name_in_all_calls() {
    let fault = |choices: &[String]| {
        let is_derived = choices.iter().any(|choice| choice.contains("type MPI_Type_"));
        let is_other = |choice: &String| choice.starts_with("element ");
        (is_derived && choices.iter().any(is_other)).then_some(Verdict::WrongData)
    };
    for pool in [POOL, "generated/message/irecv"] {
        let (causes, _) = search(pool, fault);
        assert!(
            !causes.is_empty() && causes.iter().all(|it| it == "wrong-data, derived types of MPI_DOUBLE"),
            "{causes:?}"
        );
    }
}

#[test]
fn a_hang_that_does_not_come_back_is_no_fault_but_wrong_data_is() {
    let once = |verdict| {
        let mut failure = Some(verdict);
        search(POOL, |_| failure.take()).0.len()
    };
    assert_eq!([once(Verdict::Hang), once(Verdict::WrongData)], [0, 1]);
}

const SMALLEST: [&str; 3] = ["family collectives", "call MPI_Alltoallv", "irregular counts"];

#[test]
fn a_stray_write_gets_one_verdict_whenever_it_happens_to_crash_or_fail() {
    for (unlucky, accident) in (0..4).flat_map(|nth| [(nth, Verdict::Crash), (nth, Verdict::Error)]) {
        let mut failures = 0..;
        let (causes, _) = search(POOL, |choices| {
            let count = has(choices, &["irregular counts"]).then(|| failures.next())?;
            Some(if count == Some(unlucky) { accident } else { Verdict::WrongData })
        });
        assert_eq!(
            causes,
            ["wrong-data, collectives: irregular counts"],
            "{accident:?} in failure {unlucky}"
        );
    }
}

#[test]
fn the_smallest_case_of_a_stray_write_gets_a_few_launches_to_give_wrong_data() {
    // Larger cases give wrong data. The smallest first has these outcomes, and then that too.
    let verdict_after = |outcomes: &[Option<Verdict>]| {
        let mut outcomes = outcomes.iter().copied();
        let (causes, _) = search(POOL, |choices| {
            let wrong = has(choices, &["irregular counts"]).then_some(Verdict::WrongData);
            if choices == SMALLEST { outcomes.next().unwrap_or(wrong) } else { wrong }
        });
        causes.concat().replace(", collectives: irregular counts", "")
    };
    let (crash, error) = (Some(Verdict::Crash), Some(Verdict::Error));
    assert_eq!(verdict_after(&[crash, crash, error, crash]), "wrong-data");
    assert_eq!(verdict_after(&[crash; 50]), "crash");
    assert_eq!(verdict_after(&[&[crash; 3][..], &[None; 50]].concat()), "crash");
}

#[test]
fn only_a_crash_outside_mpi_or_a_spoilt_handle_is_taken_for_a_stray_write() {
    let verdict_after = |accident, detail: &str| {
        let mut failures = 0..;
        let (causes, _) = search_with_detail(POOL, detail, |choices| {
            let count = has(choices, &["irregular counts"]).then(|| failures.next())??;
            Some(if count < 4 { accident } else { Verdict::WrongData })
        });
        causes.concat().replace(", collectives: irregular counts", "")
    };
    assert_eq!(verdict_after(Verdict::Crash, "rank 1 got a fatal signal between two calls"), "wrong-data");
    assert_eq!(verdict_after(Verdict::Crash, "rank 1 got a fatal signal in MPI_Alltoallv"), "crash");
    assert_eq!(verdict_after(Verdict::Error, "rank 1: MPI_Op_free failed with error 9"), "wrong-data");
    assert_eq!(verdict_after(Verdict::Error, "rank 1: MPI_Alltoallv failed with error 9"), "error");
}

#[test]
fn wrong_data_that_takes_over_from_a_crash_or_an_error_does_not_hide_it() {
    for hidden in [Verdict::Crash, Verdict::Error] {
        // Only one case has it, by its last choice, and an earlier choice of that case gives wrong data.
        let mut unlucky: Option<Vec<String>> = None;
        let (causes, _) = search(POOL, |choices| {
            let is_wrong = has(choices, &["irregular counts"]);
            if is_wrong && choices.last()? != "irregular counts" {
                unlucky.get_or_insert_with(|| choices.to_vec());
            }
            let unlucky = unlucky.as_ref()?;
            let is_fatal = choices.contains(unlucky.last()?) && choices.iter().all(|it| unlucky.contains(it));
            if is_fatal { Some(hidden) } else { is_wrong.then_some(Verdict::WrongData) }
        });
        assert!(causes[0].starts_with(hidden.name()), "{causes:?}");
        assert_eq!(causes[1..], ["wrong-data, collectives: irregular counts"]);
    }
}

#[test]
fn a_bad_conversion_ends_its_own_check_and_meets_no_other() {
    const CONVERSION: &str = "generated/representation/external32";
    for pool in pools::all().iter().filter(|pool| pool.uses_files() && pool.name != CONVERSION) {
        let fault =
            |choices: &[String]| has(choices, &["representation external32"]).then_some(Verdict::Crash);
        assert_eq!(search(&pool.name, fault), (vec![], 1), "{}", pool.name);
    }
    // Once wrong data has been confirmed, the damaged heap makes anything crash.
    let mut failures = 0;
    let (causes, _) = search(CONVERSION, |choices| {
        let is_wrong = has(choices, &["representation external32", "status"]);
        failures += usize::from(is_wrong);
        if is_wrong { Some(Verdict::WrongData) } else { (failures > 2).then_some(Verdict::Crash) }
    });
    assert_eq!(causes, ["wrong-data, files: representation external32, status"]);
}

#[test]
fn a_crash_that_does_not_come_back_is_put_down_to_a_request_that_was_freed() {
    let mut crash = Some(Verdict::Crash);
    let (causes, _) = search("generated/message/waitsome", |choices| {
        let has_any = |start| choices.iter().any(|choice| choice.starts_with(start));
        crash.take_if(|_| has_any("send request freed") && has_any("element ") && has_any("send type "))
    });
    assert_eq!(causes, ["crash, requests, messages: send request freed"]);
}
