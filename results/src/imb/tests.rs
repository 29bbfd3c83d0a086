use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::seeded::cases;
use crate::{Results, Status};

const TITLE: &str = "#    Intel(R) MPI Benchmarks 2021.10, MPI-1 part\n";
const END: &str = "# All processes entering MPI_Finalize\n";
const TIMES: &str = "#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]";
const TWO_GROUPS: &str = "# ( 2 groups of 3 processes each running simultaneous )\n# Group  0:  0 1 2";

fn table(name: &str, ranks: &str, heading: &str, rows: &str) -> String {
    format!("#-----\n# Benchmarking {name} \n{ranks}\n#-----\n   {heading}\n{rows}\n\n")
}

fn read(text: &str) -> (Results, Vec<String>) {
    let mut warnings = Vec::new();
    assert!(has_table(text));
    (parse(text, &mut |warning| warnings.push(warning)).unwrap(), warnings)
}

fn rows(text: &str) -> Vec<String> {
    let row = |row: &crate::Row| format!("{} on {}: {:?}", row.key.name(), row.key.setup.ranks, row.launches);
    read(text).0.results.iter().map(row).collect()
}

#[test]
fn each_table_becomes_our_benchmark_in_our_units() {
    let [two, four] = [2, 4].map(|ranks| format!("# #processes = {ranks} "));
    let expected = [
        (
            table("PingPong", &two, "#bytes #repetitions t[usec] Mbytes/sec", "8 1000 0.50 16.00"),
            "latency, MPI_CHAR, size 8 on 2: [0.5]",
        ),
        (
            table("Allreduce", &four, TIMES, "8 1000 1.00 3.00 2.00"),
            "allreduce, MPI_FLOAT, MPI_SUM, size 8 on 4: [2.0]",
        ),
        (
            table("Reduce_scatter", &four, TIMES, "8 1000 1.00 3.00 2.00"),
            "reduce_scatter, MPI_FLOAT, MPI_SUM, size 32 on 4: [2.0]",
        ),
        (table("Barrier", &four, &TIMES[7..], "1000 1.00 3.00 2.00"), "barrier, size 0 on 4: [2.0]"),
        (
            table("Uniband", &two, "#bytes #repetitions Mbytes/sec Msg/sec", "1000 9 95.37 100000"),
            "mbw_mr, MPI_CHAR, window 64, size 1000 on 2: [100.0]",
        ),
        (
            table("Multi-Bcast", TWO_GROUPS, TIMES, "8 9 1.00 3.00 2.00"),
            "bcast, MPI_CHAR, groups 2, size 8 on 6: [2.0]",
        ),
        (
            table(
                "Multi-Bcast",
                TWO_GROUPS,
                &format!("Group {TIMES}"),
                "0 8 9 1.00 3.00 2.00\n1 8 9 1.00 5.00 4.00",
            ),
            "bcast, MPI_CHAR, groups 2, size 8 on 6: [3.0]",
        ),
    ];
    for (text, row) in expected {
        assert_eq!(rows(&text), [row]);
        for label in ["[0] ", " 0: ", "[1,0]<stdout>:", "> "] {
            assert_eq!(rows(&String::from_iter(text.lines().map(|line| format!("{label}{line}\n")))), [row]);
        }
    }
}

#[test]
fn repeats_are_launches_and_a_run_without_its_end_is_incomplete() {
    let run = TITLE.to_owned() + &table("Bcast", "# #processes = 2", TIMES, "8 9 1.00 3.00 2.00");
    let (whole, cut) = (read(&format!("{run}{END}{run}{END}")).0, read(&format!("{run}{run}{END}")).0);
    assert_eq!((&whole.results[0].launches[..], &*whole.run.method), (&[2.0, 2.0][..], "IMB 2021.10"));
    assert!(whole.run.complete && !cut.run.complete);
    assert!(parse(&format!("{run}16 9 1.0"), &mut drop).unwrap_err().message.contains("truncated"));
}

#[test]
fn a_table_of_the_same_name_from_another_of_its_programs_is_left_out() {
    let ping_pong =
        |time| table("PingPong", "# #processes = 2", "#bytes #repetitions t[usec]", &format!("8 9 {time}"));
    let text = [TITLE, &ping_pong(1), END, &TITLE.replace("MPI-1", "MPI-P2P"), &ping_pong(2), END].concat();
    assert_eq!(rows(&text), ["latency, MPI_CHAR, size 8 on 2: [1.0]"]);
    assert_eq!(read(&text).1, ["only IMB-MPI1's benchmarks are read, and not PingPong of another program"]);
}

#[test]
fn what_has_no_value_is_named() {
    let lines =
        "8 9 1.00 3.00 2.00 0.00\n16 9 1.00 3.00 2.00 4.00\n32 time-out.; Time limit is over\n64 9 1.00";
    let text = table("Bcast", "", &format!("{TIMES} defects"), lines)
        + &table("Ibcast", "", TIMES, "8 9 1.00 3.00 2.00");
    let (results, warnings) = read(&text);
    let statuses = Vec::from_iter(results.results.iter().map(|row| row.status));
    assert_eq!(statuses, [Status::Ok, Status::Failed, Status::Skipped]);
    assert!(warnings[0].ends_with("not Ibcast") && warnings[1].ends_with("left out: 9"), "{warnings:?}");
}

proptest! {
    #![proptest_config(cases(500))]

    #[test]
    fn no_order_of_lines_makes_the_reader_panic(
        lines in prop::collection::vec(select(&[
            TITLE, END, TIMES, TWO_GROUPS, "# Benchmarking", "# Benchmarking Reduce_scatter", "# Benchmarking Barrier",
            "# #processes = 18446744073709551615", "18446744073709551615 1 nan -1 inf", "8 9 1.00 3.00 2.00", "",
        ][..]), 0..12),
    ) {
        let rows = parse(&lines.join("\n"), &mut drop).map(|it| it.results).unwrap_or_default();
        prop_assert!(rows.iter().flat_map(|row| &row.launches).all(|value| value.is_finite() && *value >= 0.0));
    }
}
