//! The text that each thread lately made of some short tables.
//!
//! A manager gives most ports the same lanes, weights and partitions, and each such table makes many rows.

use std::cell::RefCell;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use mad_codec::layout::{Count, Field, Kind, Value, View};

use super::memo::Memo;
use super::template::is_free_of_scope;
use crate::Buffer;
use crate::fields::keys::may_hold_key;

const ENTRIES: usize = 64;

/// That of an SMP's data. It bounds the text that is kept.
const MAX_TABLE_LEN: usize = 64;

thread_local!(static RECENT: RefCell<[Entry; ENTRIES]> = const { RefCell::new([const { Entry::NONE }; ENTRIES]) });

struct Entry {
    /// The ID of the piece, and the number of the table's first entry.
    place: (usize, u64),
    bytes: Vec<u8>,
    text: Vec<u8>,
}

impl Entry {
    /// No piece has the ID 0.
    const NONE: Self = Self { place: (0, 0), bytes: Vec::new(), text: Vec::new() };
}

/// Writes a table in the slow way.
pub(super) type WriteTable = Box<dyn Fn(&View, &mut Buffer) + Send + Sync>;

/// A table whose text follows from its bytes and its numbering alone.
pub(crate) struct Recalled {
    field: &'static Field,
    id: usize,
    write: WriteTable,
}

impl Recalled {
    /// `None` unless the field is such a table, and a short one.
    pub(super) fn new(field: &'static Field, write: WriteTable) -> Option<Self> {
        let Count::Fixed(count) = field.count else { return None };
        let is_plain = |field: &Field| !may_hold_key(field, field.name) && field.choice.is_none();
        let is_plain_number = |field: &Field| {
            is_plain(field) && matches!(&field.kind, Kind::Number(it) if is_free_of_scope(it))
        };
        let suits = match field.kind {
            Kind::Struct(table) => {
                is_plain(field)
                    && table.fields.iter().all(|it| !it.count.is_list() && is_plain_number(it))
            }
            _ => is_plain_number(field),
        };
        (suits && count * field.bits <= 8 * MAX_TABLE_LEN).then(|| Self {
            field,
            id: Memo::new_id(),
            write,
        })
    }

    /// Writes nothing, and returns `None`, if the view has only part of the table.
    #[inline(never)]
    pub(super) fn write(&self, view: &View, out: &mut Buffer) -> Option<()> {
        let (field, Count::Fixed(count)) = (self.field, self.field.count) else { return None };
        let bytes =
            view.room().get(field.offset / 8..(field.offset + count * field.bits).div_ceil(8))?;
        let item = view.item(field).filter(|_| view.given().mask().is_none())?;
        let Value::List(list) = &item.value else { return None };
        let place = (self.id, list.numbering().map_or(0, |(_, first)| first));
        let index = FixedState::default().hash_one((place, bytes)) as usize % ENTRIES;
        let is_recalled = RECENT.with_borrow(|recent| {
            let entry = Some(&recent[index]).filter(|it| it.place == place && it.bytes == bytes);
            entry.inspect(|entry| out.push_cell(&entry.text, entry.text.len())).is_some()
        });
        if !is_recalled {
            let start = out.len();
            out.hold(|out| (self.write)(view, out));
            RECENT.with_borrow_mut(|recent| {
                let entry = &mut recent[index];
                entry.place = place;
                bytes.clone_into(&mut entry.bytes);
                out.since(start).clone_into(&mut entry.text);
            });
        }
        Some(())
    }
}
