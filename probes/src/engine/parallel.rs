//! Keeps several compilers busy.

use std::num::NonZero;
use std::{panic, thread};

/// The most compilers at a time: login nodes have many cores, and many users.
const MOST_JOBS: usize = 8;

pub(super) fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), join(second))
    })
}

pub(super) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let jobs = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_JOBS);
    thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(jobs).max(1));
        let workers: Vec<_> = shares.map(|it| scope.spawn(|| Vec::from_iter(it.iter().map(&work)))).collect();
        workers.into_iter().flat_map(join).collect()
    })
}

fn join<T>(worker: thread::ScopedJoinHandle<T>) -> T {
    worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}
