//! The text that each thread lately made of some narrow fields.
//!
//! Versions, flags, opcodes and lanes take few values in any one capture, and they are most of the
//! fields of a packet. Finding the text of a run of them takes as long as writing one.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::SCATTER;
use crate::Buffer;

const ENTRIES: usize = 512;

thread_local!(static MEMO: RefCell<Memo> = RefCell::new(Memo(Box::new([const { Entry::NONE }; ENTRIES]))));

/// A new text takes the place of whichever has the same index.
pub(super) struct Memo(Box<[Entry; ENTRIES]>);

/// The ID of a run, and the bits that it has in a packet.
pub(super) type Key = (usize, u64);

pub(super) struct Entry {
    key: Key,
    text: Vec<u8>,
}

impl Memo {
    /// An ID that no other run has.
    pub fn new_id() -> usize {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        MEMO.with_borrow_mut(work)
    }

    #[inline(always)]
    pub fn entry(&mut self, (id, bits): Key) -> &mut Entry {
        let hash = (bits ^ bits >> 32).wrapping_add((id as u64) << 20).wrapping_mul(SCATTER);
        &mut self.0[(hash >> (64 - ENTRIES.ilog2())) as usize]
    }
}

impl Entry {
    /// No run has the ID 0.
    const NONE: Self = Self { key: (0, 0), text: Vec::new() };

    /// Appends the text for `key`, and says whether it had that.
    #[inline(always)]
    pub fn push_to(&self, key: Key, out: &mut Buffer) -> bool {
        if self.key == key {
            out.push_cell(&self.text, self.text.len());
        }
        self.key == key
    }

    pub fn replace(&mut self, key: Key, text: &[u8]) {
        self.key = key;
        self.text.clear();
        self.text.extend_from_slice(text);
    }
}
