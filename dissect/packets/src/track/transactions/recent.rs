//! A queue in which an entry can also be found by its digest.
//!
//! Every MAD passes through it, and a hash map that removes each one again takes as long as all the
//! rest of pairing. So the entries with one slot are chained, and a chain just ends where the queue does.

use std::collections::VecDeque;

const SLOTS: usize = 1 << 14;

#[derive(Debug)]
struct Link {
    digest: u64,
    /// The serial number of the entry before it in its slot.
    earlier: u32,
}

/// Entries have serial numbers, which wrap around.
#[derive(Debug)]
pub(super) struct Recent<T> {
    entries: VecDeque<T>,
    /// One for each entry. They are kept apart, so that a search stays in the cache.
    links: VecDeque<Link>,
    first: u32,
    /// The serial number of the latest entry in each slot.
    slots: Vec<u32>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), links: VecDeque::new(), first: 1, slots: vec![0; SLOTS] }
    }
}

impl<T> Recent<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn oldest(&self) -> Option<&T> {
        self.entries.front()
    }

    #[inline]
    pub fn remove_oldest(&mut self) {
        self.entries.pop_front();
        self.first = self.first.wrapping_add(self.links.pop_front().is_some().into());
    }

    #[inline(always)]
    pub fn push(&mut self, digest: u64, value: T) {
        let serial = self.first.wrapping_add(self.entries.len() as u32);
        let earlier = std::mem::replace(&mut self.slots[digest as usize % SLOTS], serial);
        self.links.push_back(Link { digest, earlier });
        self.entries.push_back(value);
    }

    /// The latest entry with this digest.
    #[inline]
    pub fn get_mut(&mut self, digest: u64) -> Option<&mut T> {
        let (mut serial, mut end) = (self.slots[digest as usize % SLOTS], self.entries.len());
        loop {
            // A chain leads only backwards, even where the numbers have wrapped.
            let index = Some(serial.wrapping_sub(self.first) as usize).filter(|&it| it < end)?;
            if self.links[index].digest == digest {
                return self.entries.get_mut(index);
            }
            (serial, end) = (self.links[index].earlier, index);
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
            let (mut recent, mut plain) = (Recent { first, ..Recent::default() }, VecDeque::new());
            for (value, (digest, removes)) in steps.into_iter().enumerate() {
                // Three digests share each slot.
                let digest = digest / 2 * SLOTS as u64 + digest % 2;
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
