//! Takes a capture through the stages on several threads.
//!
//! A thread reads a batch and takes it through every stage, so the bytes stay in one core's cache.
//! A stage that depends on order keeps its state in a [`Relay`].

use super::{Batch, Census, Relay, Turn};
use mad_dissect::source::capture::{self, Reader};
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{process, thread};

/// The stages that take turns cannot feed more than this.
const MAX_THREADS: usize = 6;

/// Why the reading of a capture stopped.
pub enum Ending {
    Complete,
    /// The work needed no more.
    Early,
    Damage(capture::Error),
}

/// Passes the capture to `work` in batches of about `batch_len` bytes. Each thread has its own clone
/// of `work`. After a break, the batches that had already been read still come.
pub fn for_each_batch(
    reader: &mut Reader,
    batch_len: usize,
    work: impl FnMut(&mut Batch) -> ControlFlow<()> + Clone + Send,
) -> (Ending, Census) {
    // A pipe gets one thread, as another that waited for input could not be told to stop.
    let batches = reader.progress().1.map_or(0, |len| len / batch_len as u64);
    let threads = match batches {
        0 | 1 => 1,
        _ => thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS),
    };
    let shared = Shared {
        supply: Mutex::new(Supply { reader, next: Turn::default(), ending: None }),
        census: Relay::new(Census::default()),
        has_enough: AtomicBool::new(false),
        batch_len,
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            let (shared, work) = (&shared, work.clone());
            // If a thread cannot start, the others do its share.
            _ = thread::Builder::new().spawn_scoped(scope, move || shared.run_or_exit(work));
        }
        shared.run_or_exit(work);
    });
    let supply = shared.supply.into_inner().unwrap_or_else(PoisonError::into_inner);
    let ending = supply.ending.filter(|_| !shared.has_enough.into_inner());
    (ending.unwrap_or(Ending::Early), shared.census.into_inner())
}

struct Supply<'a> {
    reader: &'a mut Reader,
    next: Turn,
    ending: Option<Ending>,
}

struct Shared<'a> {
    supply: Mutex<Supply<'a>>,
    census: Relay<Census>,
    has_enough: AtomicBool,
    batch_len: usize,
}

impl Shared<'_> {
    /// After a panic, the other threads would wait for ever for this one to take its turn.
    fn run_or_exit(&self, work: impl FnMut(&mut Batch) -> ControlFlow<()>) {
        const PANICKED: i32 = 101;
        if panic::catch_unwind(AssertUnwindSafe(|| self.run(work))).is_err() {
            process::exit(PANICKED);
        }
    }

    fn run(&self, mut work: impl FnMut(&mut Batch) -> ControlFlow<()>) {
        let mut batch = Batch::new(self.batch_len);
        while self.refill(&mut batch) {
            batch.parse();
            self.census.in_turn(batch.turn, |census| {
                batch.links.iter().for_each(|link| census.count(link.content));
            });
            if work(&mut batch).is_break() {
                self.has_enough.store(true, Ordering::Relaxed);
            }
        }
    }

    /// Returns `false` if there is no more to do.
    fn refill(&self, batch: &mut Batch) -> bool {
        let mut supply = self.supply.lock().unwrap_or_else(PoisonError::into_inner);
        if supply.ending.is_some() || self.has_enough.load(Ordering::Relaxed) {
            return false;
        }
        supply.ending = match supply.reader.next_block(&mut batch.block) {
            Ok(true) => None,
            Ok(false) => Some(Ending::Complete),
            Err(damage) => Some(Ending::Damage(damage)),
        };
        (batch.turn, batch.progress) = (supply.next.advance(), supply.reader.progress());
        true
    }
}
