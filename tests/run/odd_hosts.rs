//! Ranks that have loaded another library than the rest, or than the program was built against.

use crate::harness::Job;

#[test]
fn another_library_on_one_host_is_named() {
    let odd =
        |command| Job::mpimark(3, command).hosts("abc").shim("foreign").env("LIBRARY_0", "Other 1.0").run();
    for (command, start) in [("hosts", "\nodd host"), ("barrier -i 1", "\n# odd host")] {
        let outcome = odd(command);
        assert!(
            outcome.succeeds().stdout.contains(&format!("{start} a: library is Other 1.0, but ")),
            "{outcome}"
        );
    }
}

#[test]
fn a_table_names_the_library_that_ran() {
    let heading = |job: Job| job.run().succeeds().stdout.lines().next().unwrap().to_owned();
    let library = &crate::harness::library::report().library;
    let built = format!("{} {}", library.vendor, library.version);
    for job in [|| Job::mpimark(2, "barrier -i 1"), || Job::alone("run barrier -i 1")] {
        let (own, other) =
            (heading(job()), heading(job().shim("foreign").env("LIBRARY", "MPICH Version: 9.9")));
        assert!(own.starts_with(&format!("# library  {built} (")) && !own.contains("built against"), "{own}");
        assert_eq!(
            other,
            format!("# library  MPICH 9.9 (loaded: MPICH Version: 9.9); built against {built}")
        );
    }
}
