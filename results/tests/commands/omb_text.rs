//! OMB's text as job scripts, old releases and mails leave it.

use serde_json::json;

use crate::fixtures::{Folder, omb, page, results, row, with};

fn launches(text: &str) -> Vec<Vec<f64>> {
    Folder::with(&[("file", &text)]).rows("file").into_iter().map(|row| row.launches).collect()
}

/// Two runs of `osu_latency`, each below its line.
fn runs([first, second]: [&str; 2]) -> String {
    format!("{first}{}{second}{}", omb("Latency", 1.0), omb("Latency", 2.0))
}

#[test]
fn placements_that_only_the_command_shows_are_separate_rows() {
    let run = |(placement, value)| {
        format!("+ srun -n 2 ./osu_latency -d cuda {placement}{}", omb("Latency", value))
    };
    let text = [("H D", 1.0), ("D D", 2.0), ("D H", 3.0), ("D D", 4.0)]
        .map(run)
        .concat()
        .replace("MPI L", "MPI-CUDA L");
    let outcome = Folder::with(&[("file", &text)]).run("compare file file", 0);
    let headings = ["host to device", "device", "device to host"]
        .map(|it| format!("latency, MPI_CHAR, {it} memory (us)"));
    assert_eq!(outcome.headings(), headings);
    assert_eq!(launches(&text), [vec![1.0], vec![2.0, 4.0], vec![3.0]]);
}

#[test]
fn runs_whose_commands_differ_are_not_pooled() {
    let commands = [
        ["$ osu_latency H D", "$ osu_latency D H"],
        ["# osu_latency -d cuda MD MD", "# osu_latency -d cuda MH MH"],
        ["[me@login osu]$ ./osu_latency -i 100", "[me@login osu]$ ./osu_latency -i 200"],
        ["+ osu_latency -D cont", "+ osu_latency"],
        ["+ osu_latency --new-flag 1", "+ osu_latency --new-flag 2"],
        ["+ /opt/mpich/osu_latency", "+ /opt/ompi/osu_latency"],
        ["mpirun -np 2 osu_latency", "mpirun -np 4 osu_latency"],
        ["++ srun --ntasks=2 osu_latency", "++ srun -n4 osu_latency"],
        ["+ srun -N 1 -n 2 osu_latency", "+ srun -N 2 -n 2 osu_latency"],
        ["+ srun -w 'n[1,2]' osu_latency", "+ srun -w 'n[1,3]' osu_latency"],
        ["+ mpiexec.hydra -hosts a,b osu_latency", "+ mpiexec.hydra -hosts a,c osu_latency"],
        ["+ mpirun -H a:1,b:3 osu_latency", "+ mpirun -H a:2,b:2 osu_latency"],
        ["+ mpirun_rsh -np 2 a b osu_latency", "+ mpirun_rsh -np 2 a a osu_latency"],
        ["+ mpirun --bind-to core osu_latency", "+ mpirun --bind-to none osu_latency"],
        ["+ mpirun -x UCX_TLS=rc osu_latency", "+ mpirun -x UCX_TLS=tcp osu_latency"],
        ["+ mpirun -genv FI_PROVIDER tcp osu_latency", "+ mpirun -genv FI_PROVIDER psm3 osu_latency"],
        ["+ aprun -e UCX_TLS=rc osu_latency", "+ aprun -e UCX_TLS=tcp osu_latency"],
        ["$ UCX_TLS=rc mpirun osu_latency", "$ UCX_TLS=tcp mpirun osu_latency"],
        [
            "$ cd osu && mpirun -n 2 osu_latency.openmpi | tee log",
            "$ cd osu && mpirun -n 4 osu_latency.openmpi | tee log",
        ],
        ["+ osu_latency H D\n+ tee osu_latency.log", "+ osu_latency D H\n+ tee osu_latency.log"],
        ["Running osu_latency (H D):", "Running osu_latency (D H):"],
        ["srun osu_latency \\\n -d cuda H D", "srun osu_latency \\\n -d cuda D D"],
        ["mpirun --mca btl tcp \\\n> osu_latency -i 1", "mpirun --mca btl sm \\\n> osu_latency -i 1"],
        ["$ srun osu_latency.openmpi", "$ srun osu_latency.mpich"],
        ["$ srun osu_latency_openmpi", "$ srun osu_latency_mpich"],
        ["+ export SITE_RAILS=1\n+ ./job", "+ SITE_RAILS=2\n+ ./job"],
        ["+ UCX_TLS=rc\n+ srun osu_latency", "+ UCX_TLS=tcp\n+ srun osu_latency"],
        ["$ export UCX_TLS=rc; srun osu_latency", "$ unset UCX_TLS; srun osu_latency"],
        ["$ module load openmpi\n$ srun osu_latency", "$ module load mpich\n$ srun osu_latency"],
        ["$ taskset 1 srun osu_latency", "$ taskset 2 srun osu_latency"],
        ["numactl -N 0 srun osu_latency", "numactl -N 1 srun osu_latency"],
        ["siterun -np 2 osu_latency", "siterun -np 4 osu_latency"],
        ["+ ./pin 0 osu_latency\n+ tee osu_latency.log", "+ ./pin 1 osu_latency\n+ tee osu_latency.log"],
        ["+ srun -n 2 nice -n 5 osu_latency", "+ srun -n 4 nice -n 5 osu_latency"],
        ["$ srun osu_latency $HOST", "$ srun osu_latency $GPU"],
        ["$ mpirun -n 2 -x A='a;b' osu_latency", "$ mpirun -n 4 -x A='a;b' osu_latency"],
        ["$ srun osu_latency 2>&1 H D", "$ srun osu_latency > log D H"],
        ["+ sh -c 'mpirun -n 2 osu_latency'", "+ sh -c 'mpirun -n 4 osu_latency'"],
    ];
    for pair in commands {
        assert_eq!(launches(&runs(pair)), [[1.0], [2.0]], "{pair:?}");
    }
}

#[test]
fn other_spellings_of_one_command_are_its_launches() {
    let commands = [
        ["+ mpirun -np 2 ./osu_latency -i 5 -x1", "$ mpirun -n 2 osu_latency --warmup=1 --iter 5"],
        ["+ srun -l -o one -w a,b osu_latency > 1.txt", "+ srun --nodelist=b,a osu_latency 2>&1 # again"],
        ["== osu_latency, run 1 ==", "== osu_latency, run 2 =="],
        ["12:00:01 + osu_latency H H", "12:00:09 + osu_latency -o out.json"],
        ["+ osu_bw -W 2", ""],
        ["$ for i in 1 2; do mpirun -n 2 osu_latency -i 5; done", ""],
        ["$ mpirun \\\n -n 2 osu_latency \\\n -i 5", "$ time mpirun -n 2 osu_latency -i 5"],
        ["+ export UCX_TLS=rc\n+ srun osu_latency", "+ srun osu_latency"],
        ["+ export UCX_TLS=rc\n+ UCX_TLS=tcp srun osu_latency", "+ UCX_TLS=tcp\n+ srun osu_latency"],
        ["+ RUN=1\nSLURM_JOB_ID=7\n+ srun osu_latency", "+ RUN=2\nSLURM_JOB_ID=8\n+ srun osu_latency"],
        ["12:00:01 run 1: srun osu_latency", "12:00:09 run 2: srun osu_latency"],
        ["+ echo run 1 of osu_latency", "+ tee osu_latency.2.log"],
        ["+ srun -J osu_latency_1 osu_latency", "+ srun -o osu_latency.2 osu_latency"],
    ];
    for pair in commands {
        assert_eq!(launches(&runs(pair)), [[1.0, 2.0]], "{pair:?}");
    }
}

#[test]
fn a_command_gives_the_key_that_mpimark_would() {
    let table = |datatype| {
        format!(
            "# OSU MPI_Put Bandwidth Test v7.5\n# Window creation: MPI_Win_allocate\n\
             # Synchronization: MPI_Win_post/start/complete/wait\n# Datatype: {datatype}.\n# Size Bandwidth (MB/s)\n8 1.00\n"
        )
    };
    let text = format!(
        "+ mpirun -n 2 -H a,b osu_put_bw -W 8 -s pscw -T all\n{}{}",
        table("MPI_CHAR"),
        table("MPI_INT")
    );
    let rows = Folder::with(&[("file", &text)]).rows("file");
    assert_eq!(rows[1].key.name(), "put_bw, MPI_INT, window 8, synchronization pscw, size 8");
    let setup = json!({"library": "", "hosts": {"a": 1, "b": 1}, "ranks": 2, "environment": {}});
    assert_eq!(serde_json::to_value(&*rows[1].key.setup).unwrap(), setup);
}

#[test]
fn runs_on_one_number_of_ranks_are_no_study_of_scaling() {
    for (placement, is_study) in [("-np 2 -H a,b", false), ("-np 4", true)] {
        let log = runs(["+ mpirun -np 2 osu_latency", &format!("+ mpirun {placement} osu_latency")]);
        assert_eq!(page(&[("log", &log)]).contains("against ranks"), is_study, "{placement}");
    }
}

#[test]
fn secrets_tell_runs_apart_and_are_not_shown() {
    for command in [
        "+ API_TOKEN=? srun osu_latency",
        "+ export API_TOKEN=?",
        "+ export OMPI_MCA_orte_precondition_transports=?",
        "+ mpirun -x UCX_IB_PKEY=? osu_latency",
        "+ mpirun -genv API_TOKEN ? osu_latency",
        "+ srun --export=ALL,API_TOKEN=? osu_latency",
        "+ siterun --password ? osu_latency",
    ] {
        let [first, second] = ["sesame1", "sesame2"].map(|secret| command.replace('?', secret));
        let text = runs([&first, &second]);
        assert_eq!(launches(&text), [[1.0], [2.0]], "{command}");
        let rows = Folder::with(&[("file", &text)]).rows("file");
        assert!(!format!("{rows:?}").contains("sesame"), "{command}");
    }
}

#[test]
fn echoed_runs_meet_json_and_runs_with_no_echo() {
    for echo in
        ["+ srun -n 2 osu_latency", "+ export UCX_TLS=rc\n+ numactl -N 0 siterun -np 2 osu_latency_mpich"]
    {
        let (bare, ours) = (omb("Latency", 1.0), results([row("latency", 8, 1.0, 1)]));
        let folder = Folder::with(&[("echoed", &format!("{echo}{bare}")), ("bare", &bare), ("ours", &ours)]);
        for old in ["bare", "ours"] {
            assert_eq!(folder.run(&format!("compare {old} echoed"), 0).rows(), ["8 1.000 1.000 1.000 - -"]);
        }
    }
}

#[test]
fn repeats_far_apart_get_a_warning() {
    for (command, second, warns) in [
        ("", 10.0, true),
        ("", 9.0, false),
        ("+ osu_latency", 10.0, true),
        ("$ mpirun -np $N osu_latency", 10.0, true),
        ("do osu_latency $flags", 10.0, true),
    ] {
        let text = [1.0, second].map(|value| format!("{command}{}", omb("Latency", value))).concat();
        let outcome = Folder::with(&[("file", &text)]).run("report file -o page", 0);
        assert_eq!(
            outcome.stderr.contains("latency, MPI_CHAR, size 8 lie tenfold apart"),
            warns,
            "{outcome:?}"
        );
    }
}

#[test]
fn gpu_rows_meet_gpu_rows_whatever_else_a_file_holds() {
    let buffers = "v7.5\n# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)";
    let titled = omb("Latency", 5.0).replace("MPI L", "MPI-CUDA L");
    let ours =
        results([row("latency", 8, 1.0, 1), with(row("latency", 8, 5.0, 1), "/memory", json!("device"))]);
    for gpu in
        [titled.replace("v7.5", buffers), format!("+ osu_latency -d cuda D D{}", omb("Latency", 5.0)), titled]
    {
        let folder = Folder::with(&[("both", &(omb("Latency", 1.0) + &gpu)), ("gpu", &gpu), ("ours", &ours)]);
        assert_eq!(folder.rows("both")[1].key, folder.rows("gpu")[0].key);
        for old in ["both", "ours"] {
            let rows = folder.run(&format!("compare {old} gpu"), 0).rows();
            assert_eq!(rows, ["8 1.000 - - - - only in old", "8 5.000 5.000 1.000 - -"], "{old}\n{gpu}");
        }
    }
}

#[test]
fn older_releases_are_read() {
    let ibarrier = "# OSU MPI Non-blocking Barrier Latency Test v5.6.3\n# Overall = Coll. Init + Compute\n\n";
    let pairs = "# OSU MPI Multi BW / Message Rate Test v3.0\n[ pairs: 2 ] [ window size: 16 ]\n";
    let cases = [
        (format!("{ibarrier}       Overall(us)    Compute(us)\n  1.50  9.00\n"), "ibarrier"),
        (format!("{pairs}#  Size    MB/sec    Messages/sec\n1 1.50 9.00\n"), "mbw_mr"),
        ("# OSU One Sided MPI_Get latency Test v3.0\n# Size\tLatency (us)\n0\t\t1.50\n".into(), "get_latency"),
        ("# OSU MPI One Sided MPI_Put Bi-directional Bandwidth Test v3.8\n# Size Bi-Bandwidth (MB/s)\n1 1.50\n".into(), "put_bibw"),
        ("# OSU MPI Bidirectional Bandwidth Test (Version 2.2)\n# Size Bi-Bandwidth (MB/s)\n1 1.50\n".into(), "bibw"),
        ("# OSU Broadcast Latency Test v3.1\n# Size Latency (us)\n1 1.50\n".into(), "bcast"),
    ];
    for (text, benchmark) in cases {
        let rows = Folder::with(&[("file", &text)]).rows("file");
        assert_eq!((rows.len(), &*rows[0].key.benchmark, rows[0].median), (1, benchmark, Some(1.5)));
    }
}

#[test]
fn a_quoted_file_gives_the_rows_of_the_plain_one() {
    let text = runs(["+ osu_latency -i 1", "+ osu_latency -i 2"]);
    for mark in ["> ", ">", "> >> "] {
        let quoted: String = text.lines().map(|line| format!("{mark}{line}\n")).collect();
        assert_eq!(launches(&quoted), [[1.0], [2.0]]);
    }
}

#[test]
fn a_whole_file_that_cannot_be_read_is_refused_for_its_cause() {
    let latency = omb("Latency", 1.25);
    let cases = [
        (
            latency.replace("MPI Latency", "OpenSHMEM Put"),
            "line 2: mpimark does not know the title \"OSU OpenSHMEM Put Test\"",
        ),
        (latency.replace("1.25\n", "1,25"), "line 5 does not fit its table"),
        (latency.replace("8   ", "Segmentation fault "), "may say why its run failed"),
        ("# OSU MPI Hello World Test v7.5\nThis is a test with 2 processes\n".into(), "times nothing"),
    ];
    for (text, cause) in cases {
        let outcome = Folder::with(&[("file", &text)]).run("compare file file", 2);
        assert!(!outcome.says(cause).stderr.contains("truncated"));
    }
}

#[test]
fn the_table_of_another_suite_is_no_launch_of_the_one_before() {
    let text = omb("Latency", 1.0) + &omb("Latency", 2.0).replace("MPI Latency Test", "Java Latency");
    Folder::with(&[("file", &text)]).run("report file -o page", 0).says("line 9: this table has no title");
    assert_eq!(launches(&text), [[1.0]]);
}
