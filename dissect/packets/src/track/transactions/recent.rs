//! A queue in which an entry can also be found by its digest.
//!
//! Every MAD passes through it, and a hash map that removes each one again takes as long as all the
//! rest of pairing. So the entries with one slot are chained, and a chain just ends where the queue does.

use std::collections::VecDeque;

/// There are few slots at first, since threads that take turns must pass them from cache to cache.
const MIN_SLOTS: usize = 256;

#[derive(Debug)]
struct Entry<T> {
    digest: u64,
    /// The serial number of the entry before it in its slot.
    earlier: u32,
    value: T,
}

/// Entries have serial numbers, which wrap around.
#[derive(Debug)]
pub(super) struct Recent<T> {
    entries: VecDeque<Entry<T>>,
    first: u32,
    /// The serial number of the latest entry in each slot. Their count is a power of two.
    slots: Vec<u32>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), first: 1, slots: vec![0; MIN_SLOTS] }
    }
}

impl<T> Recent<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn oldest(&self) -> Option<&T> {
        self.entries.front().map(|entry| &entry.value)
    }

    #[inline]
    pub fn remove_oldest(&mut self) {
        self.first = self.first.wrapping_add(self.entries.pop_front().is_some().into());
    }

    #[inline(always)]
    pub fn push(&mut self, digest: u64, value: T) {
        if 2 * self.entries.len() == self.slots.len() {
            self.add_slots();
        }
        let (serial, slot) =
            (self.first.wrapping_add(self.entries.len() as u32), self.slot(digest));
        let earlier = std::mem::replace(&mut self.slots[slot], serial);
        self.entries.push_back(Entry { digest, earlier, value });
    }

    #[cold]
    fn add_slots(&mut self) {
        self.slots = vec![self.first.wrapping_sub(1); 2 * self.slots.len()];
        for Entry { digest, value, .. } in std::mem::take(&mut self.entries) {
            self.push(digest, value);
        }
    }

    #[inline(always)]
    fn slot(&self, digest: u64) -> usize {
        digest as usize & (self.slots.len() - 1)
    }

    /// Reads the start of a chain. Many such reads overlap, where each search would wait for its own.
    #[inline]
    pub fn prefetch(&self, digest: u64) {
        let index = self.slots[self.slot(digest)].wrapping_sub(self.first) as usize;
        // There is no branch on the index, since that would be guessed wrongly half the time.
        let entry = self.entries.get(index.min(self.entries.len().saturating_sub(1)));
        std::hint::black_box(entry.map(|entry| entry.digest));
    }

    /// The latest entry with this digest.
    #[inline]
    pub fn get_mut(&mut self, digest: u64) -> Option<&mut T> {
        let (mut serial, mut end) = (self.slots[self.slot(digest)], self.entries.len());
        loop {
            // A chain leads only backwards, even where the numbers have wrapped.
            let index = Some(serial.wrapping_sub(self.first) as usize).filter(|&it| it < end)?;
            if self.entries[index].digest == digest {
                return Some(&mut self.entries[index].value);
            }
            (serial, end) = (self.entries[index].earlier, index);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_finds_what_a_search_of_the_queue_finds(
            first in prop_oneof![Just(1), Just(u32::MAX - 20)],
            steps in prop::collection::vec((0..6u64, any::<bool>()), 0..80),
        ) {
            let (mut recent, mut plain) = (Recent { first, slots: vec![0; 2], ..Recent::default() }, VecDeque::new());
            for (value, (digest, removes)) in steps.into_iter().enumerate() {
                // Three digests share each slot.
                let digest = ((digest / 2) << 32) | (digest % 2);
                let expected = plain.iter().rev().find(|(it, _)| *it == digest).map(|&(_, it)| it);
                prop_assert_eq!(recent.get_mut(digest).copied(), expected);
                recent.push(digest, value);
                plain.push_back((digest, value));
                if removes && value % 3 != 0 {
                    recent.remove_oldest();
                    plain.pop_front();
                }
            }
        }
    }
}
