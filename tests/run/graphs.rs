//! `-G`, and OMB's text as `compare` reads it back.

use crate::harness::Job;

#[test]
fn graphs_leave_stdout_alone_under_both_names() {
    for job in [Job::osu, Job::mpimark] {
        let outcome = job(2, "latency -m 4:8 -i 50 -G tty,png").run();
        outcome
            .succeeds()
            .says_once("size 4 (us)")
            .says_once("size 8 (us)")
            .says_once("wrote latency-MPI_CHAR.png");
        assert!(outcome.sizes() == [4, 8] && !outcome.stdout.contains(['*', '|']), "{outcome}");
        assert!(outcome.stderr.contains('*') && outcome.stderr.contains("iteration 50"), "{outcome}");

        let file = std::fs::read(outcome.path("latency-MPI_CHAR.png")).unwrap();
        let mut picture = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        let mut pixels = vec![0; picture.output_buffer_size().unwrap()];
        picture.next_frame(&mut pixels).unwrap();
        let inks: std::collections::BTreeSet<u8> = pixels.into_iter().collect();
        assert_eq!(inks.len(), 5, "paper, text, frame, samples and median");
    }
}

#[test]
fn pdf_points_to_the_report() {
    Job::alone("latency -G png,pdf").run().exits(2).says_once("mpimark report");
}

#[test]
fn the_text_of_a_run_has_the_rows_of_its_json() {
    let commands =
        ["mbw_mr -V", "put_bw", "acc_latency --op max", "cas_latency", "iallreduce -f", "barrier", "init"];
    for command in commands {
        let run = Job::osu(2, &format!("{command} -m 4:8 -i 2 -x 1 -o json")).run();
        let files = Job::alone("compare text json").file("text", &run.succeeds().stdout);
        let outcome = files.file("json", &run.file("json").unwrap()).run();
        assert!(!outcome.succeeds().stdout.contains("only in"), "{outcome}");
    }
}
