//! What the wrappers of MPI guarantee, on real ranks: each test starts itself again under the launcher.

#[path = "../../tests/run/harness/environment.rs"]
mod environment;

use std::process::{Command, Output};

use super::{Job, with_mpi};
use crate::error::{Kind, Result};
use crate::mpi::collective::{CallOptions, Collective, Form, OPERATIONS};
use crate::mpi::{
    Buffer, Comm, Direction, Element, Lock, Message, Payload, Route, Runtime, Startup, Target, Transfers,
    Window, WindowKind, ffi,
};
use crate::{built, surroundings};

const LEN: usize = 64;

/// Runs the calling test on two ranks, where it does `work` and gets nothing back.
fn on_two_ranks(work: impl FnOnce(&Job) -> Result<()>) -> Option<Output> {
    if surroundings::rank().is_some() {
        with_mpi(Startup::PLAIN, |job| Ok(work(job)?)).unwrap();
        return None;
    }
    let _turn = environment::take_turn();
    let output = Command::new("timeout")
        .args(["60", built::LAUNCHER, "-n", "2"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .envs(environment::of(&built::report().library))
        // Has malloc hand out memory that is not zero.
        .env("MALLOC_PERTURB_", "165")
        .output();
    Some(output.unwrap())
}

fn passes_on_two_ranks(work: impl FnOnce(&Comm) -> Result<()>) {
    if let Some(output) = on_two_ranks(|job| work(job.world())) {
        let passes = String::from_utf8_lossy(&output.stdout).matches(" 1 passed").count();
        assert!(output.status.success() && passes == 2, "{output:?}");
    }
}

fn resident_mebibytes() -> usize {
    surroundings::own_status("RssAnon").unwrap().trim_end_matches(" kB").parse::<usize>().unwrap() >> 10
}

/// Large enough that the allocator gives it back to the kernel, and that nothing else shows beside it.
const LARGE_MEBIBYTES: usize = 64;

fn is_released(holder: impl Sized) -> bool {
    let before = resident_mebibytes();
    drop(holder);
    resident_mebibytes() + LARGE_MEBIBYTES / 2 < before
}

#[test]
fn a_panic_on_one_thread_of_one_rank_ends_the_job() {
    let output = on_two_ranks(|job| {
        if job.world().rank() == 1 {
            // Nothing ever joins it, and rank 0 waits for this rank.
            std::thread::spawn(|| panic!("out of cheese"));
            loop {
                std::thread::park();
            }
        }
        job.world().meet()
    });
    let Some(Output { status, stderr, .. }) = output else { return };
    let stderr = String::from_utf8_lossy(&stderr);
    assert!(
        status.code() == Some(70) && stderr.contains("out of cheese; this is a bug in mpimark"),
        "{stderr}"
    );
}

#[test]
fn a_request_that_was_not_waited_for_never_starts_again_and_keeps_its_memory() {
    passes_on_two_ranks(|world| {
        let payload = Payload::new(Element::CHAR, LARGE_MEBIBYTES << 20, false)?;
        let route = |peer| Route::new(world, Message::new(&payload)?, peer, 0);
        for persistent in [false, true] {
            let mut receive = Transfers::window(Direction::Receive, vec![route(world.rank())?], persistent)?;
            let in_flight = receive.start()?;
            route(world.rank())?.send()?;
            in_flight.wait()?;
            assert!(is_released(receive));

            let mut receive = Transfers::window(Direction::Receive, vec![route(world.rank())?], persistent)?;
            let _ = receive.start()?;
            assert_eq!(receive.start().err().map(|error| error.kind), Some(Kind::Bug));
            assert!(!is_released(receive));
            // The library writes to that memory only now.
            route(world.rank())?.send()?;
        }

        let broadcast = OPERATIONS.iter().find(|operation| operation.name == "bcast").unwrap();
        let mut collective =
            Collective::new(broadcast, CallOptions::plain(Form::Nonblocking), world, &payload)?;
        let mut in_flight = collective.start()?;
        while !in_flight.test()? {}
        assert_eq!(collective.run().err().map(|error| error.kind), Some(Kind::Bug));
        assert_eq!(collective.free().err().map(|error| error.kind), Some(Kind::Bug));
        Ok(())
    });
}

#[test]
fn a_failed_call_keeps_its_class_and_only_the_memory_of_its_time() {
    passes_on_two_ranks(|world| {
        let (payload, earlier) =
            (Payload::new(Element::CHAR, 1, false)?, Buffer::new(LARGE_MEBIBYTES << 20)?);
        let error = Route::new(world, Message::new(&payload)?, 99, 0)?.send().unwrap_err();
        assert_eq!(error.kind, Kind::Call { class: ffi::MPI_ERR_RANK as i32 });
        assert!(error.message.contains("(MPI_ERR_RANK)"), "{error}");
        assert_eq!([earlier, Buffer::new(LARGE_MEBIBYTES << 20)?].map(is_released), [false, true]);
        Ok(())
    });
}

#[test]
fn a_second_runtime_is_refused() {
    passes_on_two_ranks(|_| {
        assert_eq!(Runtime::start(Startup::SESSION).err().map(|error| error.kind), Some(Kind::Bug));
        Ok(())
    });
}

#[test]
fn windows_keep_their_guarantees() {
    passes_on_two_ranks(|world| WindowKind::NAMED.iter().try_for_each(|&(_, kind)| exercise(world, kind)));
}

/// Rank 0 exposes nothing, and reaches into what rank 1 exposes.
fn exercise(world: &Comm, kind: WindowKind) -> Result<()> {
    let is_origin = world.rank() == 0;
    let window = Window::new(world, kind, if is_origin { 0 } else { LEN }, 1)?;
    let payload = Payload::new(Element::CHAR, 8, false)?;
    let message = Message::new(&payload)?;
    message.buffer().upload(0, &[7; 8])?;

    for (rank, offset) in [(1, LEN - 7), (1, usize::MAX), (0, 0), (2, 0)] {
        let target = Target { rank, offset };
        // Only the origin fails. The other rank would wait for ever if that left the epoch open.
        let fenced =
            window.fenced(1, |epoch, _| if is_origin { epoch.get(&message, target) } else { Ok(()) });
        assert_eq!(fenced.err().map(|error| error.kind), is_origin.then_some(Kind::Bug), "{kind:?}");
    }
    let last = Target { rank: 1, offset: LEN - 8 };
    window.fenced(1, |epoch, _| if is_origin { epoch.put(&message, last) } else { Ok(()) })?;
    if !is_origin {
        let mut memory = [0xff; LEN];
        window.memory().download(0, &mut memory)?;
        assert_eq!(memory[..], [&[0; LEN - 8][..], &[7; 8]].concat(), "{kind:?}");
    }
    window.free()?;

    // Each rank gets the exclusive lock only if the other's failed access gave it back.
    let window = Window::new(world, kind, LEN, 1)?;
    let past_the_end = Target { rank: 1, offset: LEN };
    let locked = window.locked(1, Lock::Exclusive, |epoch| epoch.put(&message, past_the_end));
    assert_eq!(locked.err().map(|error| error.kind), Some(Kind::Bug), "{kind:?}");
    // The end of this lock would not complete an access to another rank.
    let elsewhere = window.locked(0, Lock::Shared, |epoch| epoch.put(&message, last));
    assert!(elsewhere.is_err_and(|error| error.message.contains("does not cover")), "{kind:?}");
    window.free()
}
