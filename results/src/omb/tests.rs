use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::Status;
use crate::error::Result;
use crate::seeded::cases;
use crate::text_file;

/// One of each layout, with values that say where they belong.
const SURVEY: &str = "
# OSU MPI Latency Test v7.5
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)        Validation  P50 Tail Lat(us)
1                       1.25              Pass              9.00
2                       1.50              Pass              9.00
# Datatype: MPI_INT.
# Size       Avg Latency(us)        Validation  P50 Tail Lat(us)
4                       1.75              Pass              9.00
# OSU MPI Multiple Bandwidth / Message Rate Test v7.5
# [ pairs: 1 ] [ window size: varied ]

# Uni-directional Bandwidth (MB/sec)
# Datatype: MPI_CHAR.
#                 1           2
8              2.25        2.50

# Message Rate Profile
#                 1           2
8         281250.00   312500.00

# OSU MPI Non-blocking Barrier Latency Test v7.5
# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait

# Overall(us)       Compute(us)    Pure Comm.(us)        Overlap(%)
         3.25              9.00              9.00              9.00
Dimensions size = 3
Time took to create topology graph:9.00 us.

# OSU MPI All-to-Allw Personalized Exchange Latency Test v7.5
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)
1                       4.25

# OSU MPI All-to-Allw Personalized Exchange Latency Test v7.5
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)
1                       4.50
# OSU MPI_Get_accumulate latency Test v7.5
# Window creation: MPI_Win_create
# Synchronization: MPI_Win_lock/unlock
# Size          Latency (us)
1                       5.25
# OSU MPI Hello World Test v7.5
This is a test with 2 processes
# OSU MPI Init Test v7.5
nprocs: 2, min: 5 ms, max: 7 ms, avg: 6 ms
# OSU MPI Bandwidth Test v5.6.2
# Size      Bandwidth (MB/s)
16                      7.25
";

/// Each row in a line, without its parameters, and the warnings.
fn read(text: &str) -> Result<(Vec<String>, Vec<String>)> {
    let mut warnings = Vec::new();
    let rows = parse(&text_file::plain(text), &mut |warning| warnings.push(warning))?.results;
    let name = |row: &crate::Row| {
        crate::Key { parameters: Default::default(), memory: None, ..row.key.clone() }.name()
    };
    Ok((rows.iter().map(|row| format!("{}: {:?}", name(row), row.launches)).collect(), warnings))
}

#[test]
fn every_layout_gives_the_rows_that_our_own_run_would() {
    let expected = [
        "latency, MPI_CHAR, size 1: [1.25]",
        "latency, MPI_CHAR, size 2: [1.5]",
        "latency, MPI_INT, size 4: [1.75]",
        "mbw_mr, MPI_CHAR, window 1, size 8: [2.25]",
        "mbw_mr, MPI_CHAR, window 2, size 8: [2.5]",
        "ibarrier, size 0: [3.25]",
        "neighbor_alltoallw, MPI_CHAR, size 1: [4.25]",
        "alltoallw, MPI_CHAR, size 1: [4.5]",
        "get_acc_latency, MPI_SIGNED_CHAR, MPI_SUM, size 1: [5.25]",
        "init, size 0: [6000.0]",
        "bw, MPI_CHAR, window 64, size 16: [7.25]",
    ];
    assert_eq!(read(SURVEY).unwrap(), (expected.map(String::from).to_vec(), vec![]));
}

const CHATTER: [&str; 9] = [
    "",
    "+ srun -n 2 ./osu_latency -m 1:2",
    "# job 4711 on node3",
    "2026-03-01 12:00:01 start",
    "12:00:01 step done",
    "4711",
    "8 tasks started",
    "real\t0m1.25s",
    "[1,1]<stderr>:4 2.50",
];
const TAGS: [&str; 8] =
    ["", "[0] ", " 0: ", "[1,0]<stdout>:", "[prterun-node3-17@1,0]<stdout>: ", "> ", ">>", "> > [0] "];

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn chatter_tags_and_line_ends_change_nothing(
        tag in select(&TAGS[..]),
        end in select(&["\n", "\r\n", "\r", " \n"][..]),
        chatter in vec(vec(select(&CHATTER[..]), 0..3), SURVEY.lines().count()),
    ) {
        let mut noisy = String::new();
        for (line, chatter) in SURVEY.lines().zip(chatter) {
            noisy.extend(chatter.iter().map(|chatter| format!("{chatter}{end}")));
            noisy += &format!("{tag}{line}{end}");
        }
        prop_assert!(has_title(&text_file::plain(&noisy)));
        prop_assert_eq!(read(&noisy).unwrap(), read(SURVEY).unwrap());
    }
}

#[test]
fn colours_fixed_spaces_and_unfinished_echoes_change_nothing() {
    let decorations = [("\n", "\u{1b}[0m\n\u{1b}[1;32m"), (" ", "\u{a0}"), ("# OSU", "next: # OSU")];
    for (plain, decorated) in decorations {
        let text = SURVEY.replace(plain, decorated);
        assert!(has_title(&text));
        assert_eq!(read(&text).unwrap(), read(SURVEY).unwrap());
    }
}

#[test]
fn tags_within_a_line_change_nothing() {
    let in_pieces = |line: &str| format!("[0] {}[0] \n", line.replace("  ", " [0]  "));
    assert_eq!(read(&SURVEY.lines().map(in_pieces).collect::<String>()).unwrap(), read(SURVEY).unwrap());
}

#[test]
fn a_file_cut_anywhere_is_refused_or_gives_only_true_rows() {
    let (whole, _) = read(SURVEY).unwrap();
    for end in 0..SURVEY.len() {
        match read(&SURVEY[..end]) {
            Ok((rows, _)) => assert!(rows.iter().all(|row| whole.contains(row) || row.ends_with("[]"))),
            Err(error) => assert!(error.message.contains("truncated"), "{error}"),
        }
    }
    for cut in ["16", "16      7", "16      7.2"] {
        let text = SURVEY.replace("16                      7.25\n", cut);
        assert!(read(&text).unwrap_err().message.contains("truncated in line"), "{cut}");
    }
    assert_eq!(read(SURVEY.trim_end()).unwrap().0, whole);
}

proptest! {
    #![proptest_config(cases(2000))]

    #[test]
    fn damaged_text_gives_finite_values_or_an_error(
        damage in vec((0..SURVEY.len(), select(&b"\n #.:[]09e-\xff"[..])), 1..=20),
    ) {
        let mut bytes = SURVEY.as_bytes().to_vec();
        damage.into_iter().for_each(|(place, byte)| bytes[place] = byte);
        let rows = parse(&String::from_utf8_lossy(&bytes), &mut drop).map(|results| results.results);
        let mut values = rows.iter().flatten().flat_map(|row| &row.launches);
        prop_assert!(values.all(|value| value.is_finite() && *value >= 0.0));
    }

    #[test]
    fn no_echoed_command_changes_a_value(
        words in vec(select(&[
            "srun", "-n", "-n4", "2", "-H", "a:2,b", "-genv", "A=", "-é", "-lé", "--", "--w", "-W", "-t", "-k", ":", "D",
            "osu_latency", "osu_latency", "-d", "'", ">", "=", "99999999999999999999",
        ][..]), 0..12),
    ) {
        let text = format!("+ {}\n# OSU MPI Latency Test\n# Size Latency (us)\n1 1.00\n", words.join(" "));
        prop_assert_eq!(read(&text).unwrap().0, ["latency, MPI_CHAR, size 1: [1.0]"]);
    }
}

fn put(synchronization: &str, rows: &str) -> String {
    format!("# OSU MPI_Put Latency Test\n# Synchronization: {synchronization}\n# Size Latency (us)\n{rows}\n")
}

#[test]
fn repeats_are_launches_unless_their_settings_differ() {
    let text = put("flush", "1 1.00") + &put("fence", "1 5.00") + &put("flush", "1 2.00");
    let rows = parse(&text, &mut drop).unwrap().results;
    let expected = [
        "put_latency, MPI_CHAR, size 1: [1.0, 2.0]",
        "put_latency, MPI_CHAR, synchronization fence, size 1: [5.0]",
    ];
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| format!("{}: {:?}", row.key.name(), row.launches))),
        expected
    );
}

#[test]
fn one_failed_launch_fails_the_row() {
    let text = ["1 1.00 passed", "1 1.00 failed", "1 1.00 passed"].map(|row| put("flush", row)).concat();
    assert_eq!(parse(&text, &mut drop).unwrap().results[0].status, Status::Failed);
}

#[test]
fn what_is_left_out_is_named() {
    let text = put("flush", "1 1.00\n2 1,50\n4 2.00[node3] warning\n1 3.00") + "# OSU UPC Put Test\n8 1.00\n";
    let (rows, warnings) = read(&text).unwrap();
    assert_eq!(rows, ["put_latency, MPI_CHAR, size 1: [1.0]"]);
    assert_eq!(
        warnings.iter().map(|text| &text[..6]).collect::<Vec<_>>(),
        ["line 5", "line 6", "line 7", "line 8"]
    );
}

#[test]
fn a_job_script_tells_programs_with_one_title_apart() {
    let table = "# OSU MPI-CUDA Bandwidth Test v7.4\n# Size Avg Latency(us)\n1 1.00\n";
    let (rows, _) = read(&format!("+ srun bin/osu_bw_fan_out\n{table}{table}")).unwrap();
    assert_eq!(
        rows,
        ["bw_fan_out, MPI_CHAR, window 64, size 1: [1.0]", "bw, MPI_CHAR, window 64, size 1: [1.0]"]
    );
}
