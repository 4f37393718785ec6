//! Holds the three readings of a declaration equal: deku's, the direct one and the table's.

use super::wire::Place;
use super::{Item, Layout, Table, Value, View};
use crate::EncodeError;
use alloc::{vec, vec::Vec};
use core::fmt;
use deku::{DekuContainerRead, DekuContainerWrite};

/// A fault in this crate: two ways of reading or writing the same bytes disagree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The layout that was being read or written.
    pub layer: &'static str,
    /// What disagreed.
    pub what: &'static str,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.layer, self.what)
    }
}

impl core::error::Error for Mismatch {}

/// Ends at the first disagreement, and says what it was.
type Verdict = Result<(), &'static str>;

/// The typed side of a table.
#[derive(Debug, Clone, Copy)]
pub struct Model {
    verify_bytes: fn(View<'_>) -> Verdict,
    verify_value: fn(&mut dyn FnMut() -> u64) -> Verdict,
}

pub trait Declared:
    Layout + PartialEq + DekuContainerWrite + for<'a> DekuContainerRead<'a>
{
}

impl<L: Layout + PartialEq + DekuContainerWrite + for<'a> DekuContainerRead<'a>> Declared for L {}

impl Model {
    pub(crate) const fn of<L: Declared>() -> Self {
        Self { verify_bytes: verify_bytes::<L>, verify_value: verify_value::<L> }
    }
}

impl View<'_> {
    /// Decodes these bytes with deku and directly, encodes them again both ways, and compares all
    /// that with the bytes and the table. Layouts that the fields hold are checked too. A layout
    /// that is cut short has nothing to compare.
    ///
    /// # Errors
    /// If anything differs, which is a fault in this crate.
    pub fn verify(&self) -> Result<(), Mismatch> {
        if let Some(model) = self.table.model.filter(|_| self.needed() <= self.room().len()) {
            (model.verify_bytes)(*self)
                .map_err(|what| Mismatch { layer: self.table.name, what })?;
        }
        self.verify_held()
    }

    fn verify_held(&self) -> Result<(), Mismatch> {
        for field in self.table.fields {
            let mut views = self.items_of(field).flat_map(|item| item.views());
            views.try_for_each(|view| {
                if field.choice.is_some() { view.verify() } else { view.verify_held() }
            })?;
        }
        Ok(())
    }
}

impl Table {
    /// Builds a typed value whose fields come from `numbers`, and checks that it encodes and
    /// decodes to itself, with deku and directly.
    ///
    /// # Errors
    /// If it does not, which is a fault in this crate.
    pub fn verify_value(&self, numbers: &mut dyn FnMut() -> u64) -> Result<(), Mismatch> {
        let verdict = self.model.map_or(Ok(()), |model| (model.verify_value)(numbers));
        verdict.map_err(|what| Mismatch { layer: self.name, what })
    }
}

fn verify_bytes<L: Declared>(view: View<'_>) -> Verdict {
    let (_, mut value) = L::from_bytes((view.bytes(), 0)).map_err(|_| "deku cannot read it")?;
    require(view.decode().as_ref() == Ok(&value), "deku and the direct read differ")?;
    let written = value.to_bytes().map_err(|_| "deku cannot write what it read")?;
    require(value.encode().as_ref() == Ok(&written), "deku and the direct write differ")?;
    compare(view, &written, &typed_leaves(&mut value))
}

fn compare(view: View<'_>, written: &[u8], typed: &[(usize, u64)]) -> Verdict {
    let (mut leaves, mut expected) = (Vec::new(), vec![0; view.bytes().len()]);
    for_each_leaf(view, &mut |item, bits, value| {
        leaves.push((bits, value));
        // Bytes between fields are another layer's, and are written as zeros.
        let range = item.range();
        expected[range.start - view.start..range.end - view.start]
            .copy_from_slice(&view.bytes[range]);
    });
    require(leaves == typed, "deku and the table differ")?;
    require(written == expected, "the bytes changed")
}

fn verify_value<L: Declared>(numbers: &mut dyn FnMut() -> u64) -> Verdict {
    let mut value = L::default();
    value.visit(0, &mut |bits, _| numbers() & super::bits::max(bits));
    let mut bytes = value.encode().map_err(|_| "a valid value does not encode")?;
    if L::TABLE.tail.is_some() {
        // The counts now call for entries, which are read from further numbers.
        const ROOM: usize = 1 << 12;
        bytes.extend((0..ROOM / 8).flat_map(|_| numbers().to_be_bytes()));
        value = L::read(&bytes, Place::START);
        if L::view(&bytes).check_len().is_err() {
            return Ok(());
        }
        bytes = value.encode().map_err(|_| "a valid value does not encode")?;
    }
    require(L::decode(&bytes).as_ref() == Ok(&value), "the value changed")?;
    verify_bytes::<L>(L::view(&bytes))
}

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn typed_leaves<L: Layout>(value: &mut L) -> Vec<(usize, u64)> {
    let mut leaves = Vec::new();
    value.visit(0, &mut |bits, value| {
        leaves.push((bits, value));
        value
    });
    leaves
}

/// Visits the width and value of each number and byte, in the order of the typed visitor.
fn for_each_leaf(view: View<'_>, visit: &mut dyn FnMut(&Item<'_>, usize, u64)) {
    fn descend(item: Item<'_>, bytes: &[u8], visit: &mut dyn FnMut(&Item<'_>, usize, u64)) {
        match item.value {
            Value::Number(_, value) => visit(&item, item.bits, value),
            Value::Bytes(..) => item.range().for_each(|at| {
                visit(&Item { offset: 8 * at, bits: 8, ..item }, 8, bytes[at].into());
            }),
            Value::Struct(view) => for_each_leaf(view, visit),
            Value::List(list) => list.iter().for_each(|entry| descend(entry, bytes, visit)),
        }
    }
    let items = view.table.fields.iter().filter_map(|field| view.item(field));
    items.for_each(|item| descend(item, view.bytes, visit));
}

/// Finds the field that kept `value` from being written to `bytes`.
#[cold]
pub(super) fn too_wide<L: Layout>(value: &L, bytes: &[u8]) -> EncodeError {
    let leaves = typed_leaves(&mut value.clone());
    let wide = leaves.iter().position(|&(bits, value)| value > super::bits::max(bits)).unwrap_or(0);
    let (mut field, mut position) = ("", 0);
    for_each_leaf(L::view(bytes), &mut |item, _, _| {
        if position == wide {
            field = item.name;
        }
        position += 1;
    });
    let (bits, value) = leaves.get(wide).copied().unwrap_or_default();
    EncodeError::TooWide { layer: L::TABLE.name, field, value, bits }
}
