//! Tables and lists that stop growing at a limit.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::quality::FixedState;

/// A row's number.
pub(crate) type Id = u32;

/// Up to `LIMIT` rows, in order of arrival. A row is found by a 64-bit digest of its key, so that a
/// lookup needs no owned key.
#[derive(Debug)]
pub(crate) struct Rows<T, const LIMIT: usize> {
    ids: HashMap<u64, Id>,
    pub rows: Vec<T>,
    overflowed: u64,
}

impl<T, const LIMIT: usize> Default for Rows<T, LIMIT> {
    fn default() -> Self {
        Self { ids: HashMap::default(), rows: Vec::new(), overflowed: 0 }
    }
}

impl<T, const LIMIT: usize> Rows<T, LIMIT> {
    /// The row for `key`, which is made if it is new and there is room.
    #[inline(always)]
    pub fn id(&mut self, key: impl Hash, make: impl FnOnce() -> T) -> Option<Id> {
        let digest = FixedState::default().hash_one(key);
        self.ids.get(&digest).copied().or_else(|| {
            if self.rows.len() == LIMIT {
                self.overflowed += 1;
                return None;
            }
            let id = self.rows.len() as Id;
            self.rows.push(make());
            self.ids.insert(digest, id);
            Some(id)
        })
    }

    /// As [`id`](Self::id), but gives the row.
    pub fn row(&mut self, key: impl Hash, make: impl FnOnce() -> T) -> Option<&mut T> {
        let id = self.id(key, make);
        self.get_mut(id)
    }

    /// How often a new key found no room.
    pub fn overflowed(&self) -> u64 {
        self.overflowed
    }

    pub fn contains(&self, key: impl Hash) -> bool {
        self.ids.contains_key(&FixedState::default().hash_one(key))
    }

    pub fn get(&self, id: Option<Id>) -> Option<&T> {
        self.rows.get(id? as usize)
    }

    #[inline]
    pub fn get_mut(&mut self, id: Option<Id>) -> Option<&mut T> {
        self.rows.get_mut(id? as usize)
    }
}

/// The first entries of a list, and how many more there were.
#[derive(Debug)]
pub(crate) struct Capped<T> {
    pub entries: Vec<T>,
    pub left_out: u64,
}

impl<T> Default for Capped<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), left_out: 0 }
    }
}

impl<T> Capped<T> {
    const LIMIT: usize = 20_000;

    pub fn push(&mut self, entry: T) {
        if self.entries.len() < Self::LIMIT {
            self.entries.push(entry);
        } else {
            self.left_out += 1;
        }
    }
}
