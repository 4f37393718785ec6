//! Threads that run batches, and give them back in the order in which they came.

use super::batch::{Batch, Job};
use anyhow::Context;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

/// One thread reads and tracks, and cannot feed more than this.
const MAX_THREADS: usize = 6;
const BATCHES_PER_THREAD: usize = 2;

/// Batches go to the threads in turn, and so come back from them in turn.
#[derive(Default)]
pub struct Workers {
    threads: Vec<(Sender<Batch>, Receiver<Batch>)>,
    submitted: usize,
    returned: usize,
}

impl Workers {
    /// The threads start with the first batch, so a small capture has none.
    pub fn submit(&mut self, batch: Batch, job: &Arc<Job>) -> anyhow::Result<()> {
        if self.threads.is_empty() {
            let count = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
            self.threads = (0..count)
                .map(|_| spawn(Arc::clone(job)))
                .collect::<Result<_, _>>()
                .context("cannot start a thread")?;
        }
        let (sender, _) = &self.threads[self.submitted % self.threads.len()];
        self.submitted += 1;
        sender.send(batch).ok().context("a rendering thread has stopped")
    }

    /// Waits for the batch that has been out the longest.
    pub fn oldest(&mut self) -> Option<Batch> {
        if self.returned == self.submitted {
            return None;
        }
        let (_, receiver) = &self.threads[self.returned % self.threads.len()];
        self.returned += 1;
        // Carrying on would silently lose that thread's packets.
        Some(receiver.recv().expect("a rendering thread panicked"))
    }

    /// The same, only if every thread has enough to do. This bounds the memory.
    pub fn oldest_if_busy(&mut self) -> Option<Batch> {
        let is_busy = self.submitted - self.returned >= BATCHES_PER_THREAD * self.threads.len();
        is_busy.then(|| self.oldest())?
    }
}

fn spawn(job: Arc<Job>) -> std::io::Result<(Sender<Batch>, Receiver<Batch>)> {
    let ((submit, submitted), (finish, finished)) = (channel::<Batch>(), channel());
    thread::Builder::new().spawn(move || {
        submitted.iter().try_for_each(|mut batch| {
            batch.run(&job);
            finish.send(batch).ok()
        })
    })?;
    Ok((submit, finished))
}
