//! What a window guarantees, on two ranks: the test starts itself again under the launcher.

#[path = "../../tests/run/harness/environment.rs"]
mod environment;

use std::fs::File;
use std::process::Command;

use crate::built;
use crate::error::{Kind, Result};
use crate::mpi::{Comm, Element, Lock, Message, Payload, Runtime, Startup, Target, Window, WindowKind};
use crate::surroundings;

const LEN: usize = 64;

#[test]
fn windows_keep_their_guarantees() {
    if surroundings::rank().is_some() {
        let runtime = Runtime::start(Startup::default()).unwrap();
        WindowKind::NAMED.iter().for_each(|&(_, kind)| exercise(runtime.world(), kind).unwrap());
        return runtime.finalize().unwrap();
    }
    let turn =
        File::options().create(true).append(true).open(std::env::temp_dir().join("mpimark-tests.lock"));
    let turn = turn.unwrap();
    turn.lock().unwrap();
    let output = Command::new("timeout")
        .args(["60", built::LAUNCHER, "-n", "2"])
        .arg(std::env::current_exe().unwrap())
        .arg("windows_keep_their_guarantees")
        .envs(environment::of(&built::report().library))
        // Has malloc hand out memory that is not zero.
        .env("MALLOC_PERTURB_", "165")
        .output()
        .unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stdout.matches(" 1 passed").count() == 2, "{stdout}{stderr}");
}

/// Rank 0 exposes nothing, and reaches into what rank 1 exposes.
fn exercise(world: &Comm, kind: WindowKind) -> Result<()> {
    let is_origin = world.rank() == 0;
    let window = Window::new(world, kind, if is_origin { 0 } else { LEN })?;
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
    let window = Window::new(world, kind, LEN)?;
    let past_the_end = Target { rank: 1, offset: LEN };
    let locked = window.locked(1, Lock::Exclusive, |epoch| epoch.put(&message, past_the_end));
    assert_eq!(locked.err().map(|error| error.kind), Some(Kind::Bug), "{kind:?}");
    window.free()
}
