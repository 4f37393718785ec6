//! The room for one batch, and the place where it waits if its text is done before its turn.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::buffer::Streamer;
use crate::link::Link;
use crate::source::{Block, Progress};
use crate::track::{Fingerprint, Tracked};

/// Each batch that is set aside takes as much memory as a thread.
const MAX_SET_ASIDE: usize = 2;

/// A batch and what is made of it. It is used again for later ones, so that nothing is allocated.
#[derive(Default)]
pub(super) struct Desk {
    pub turn: u64,
    pub progress: Progress,
    pub block: Block,
    pub links: Vec<Link>,
    pub prints: Vec<Option<Fingerprint>>,
    pub tracked: Vec<Tracked>,
    pub is_selected: Vec<bool>,
    pub delivery: Delivery,
}

impl Desk {
    /// Whether its batch, if it had one, has been delivered.
    pub fn is_empty(&self) -> bool {
        self.delivery.waits_for.is_none()
    }
}

/// How far a batch has come through the outputs.
#[derive(Default)]
pub(super) struct Delivery {
    pub text: Streamer,
    /// The index of the output that `text` is for, while the batch is set aside.
    pub waits_for: Option<usize>,
    /// The length of the longest text that was made of the batch.
    pub longest_text: usize,
}

/// The desks that no thread has.
pub(super) struct Shelf {
    desks: Mutex<Vec<Desk>>,
    /// How many more batches may be set aside.
    room: AtomicUsize,
}

impl Shelf {
    pub fn new(threads: usize) -> Self {
        Self { desks: Mutex::default(), room: (threads - 1).min(MAX_SET_ASIDE).into() }
    }

    /// Reserves the room to set a batch aside, if there is any.
    pub fn reserve(&self) -> bool {
        self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |it| it.checked_sub(1)).is_ok()
    }

    /// Takes a desk, and gives back the oldest whose turn has come at the output that it waits for.
    /// If there is none it gives an empty one.
    ///
    /// Every thread does this after every batch. So the one that finishes a batch finds the next,
    /// unless that one's own thread does.
    pub fn exchange(&self, desk: Desk, has_come: impl Fn(usize, u64) -> bool) -> Desk {
        let mut desks = self.desks.lock().unwrap_or_else(PoisonError::into_inner);
        let len = desk.block.len;
        desks.push(desk);
        let is_due = |it: &Desk| it.delivery.waits_for.is_some_and(|at| has_come(at, it.turn));
        let due =
            (0..desks.len()).filter(|&at| is_due(&desks[at])).min_by_key(|&at| desks[at].turn);
        if let Some(at) = due {
            self.room.fetch_add(1, Ordering::Relaxed);
            // An empty desk may stay here for long, and must not keep a large message alive.
            desks.iter_mut().filter(|it| it.is_empty()).for_each(|it| it.tracked.clear());
            return desks.remove(at);
        }
        match desks.iter().rposition(Desk::is_empty) {
            Some(at) => desks.remove(at),
            None => Desk { block: Block::new(len), ..Desk::default() },
        }
    }
}
