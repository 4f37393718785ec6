//! Which rows of the tree are open. That carries over from packet to packet.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use mad_dissect::fields::Packet;
use mad_dissect::output::tree::{Row, Tree};
use std::hash::BuildHasher;

/// Names a row by its path, so that the same field has the same key in every packet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    /// A hash of the parent's key and the row's name.
    name: u64,
    /// Tells apart the records of a table and the entries of a list, which share a name.
    repeat: usize,
}

/// Visits each row with its key and the keys of the rows that enclose it.
pub fn for_each_row(tree: &Tree, packet: &Packet, mut visit: impl FnMut(Row<'_>, Key, &[Key])) {
    let mut path: Vec<Key> = Vec::new();
    tree.for_each_row(packet, &mut |row| {
        let sibling = path.get(row.depth).copied();
        path.truncate(row.depth);
        let name = FixedState::default().hash_one((path.last(), row.name));
        let repeat = sibling.filter(|it| it.name == name).map_or(0, |it| it.repeat + 1);
        let key = Key { name, repeat };
        visit(row, key, &path);
        path.push(key);
    });
}

#[derive(Default)]
pub struct Folds {
    chosen: HashMap<Key, bool>,
    /// Set once all rows have been opened or closed together.
    all: Option<bool>,
}

impl Folds {
    pub fn is_open(&self, key: Key, by_default: bool) -> bool {
        self.chosen.get(&key).copied().or(self.all).unwrap_or(by_default)
    }

    pub fn set(&mut self, key: Key, is_open: bool) {
        self.chosen.insert(key, is_open);
    }

    pub fn set_all(&mut self, is_open: bool) {
        *self = Self { all: Some(is_open), ..Self::default() };
    }
}
