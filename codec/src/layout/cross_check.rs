//! Checks that the three readings of a declaration agree: deku's, the direct code's and the table's.
//! Only tests and fuzzers turn this on, with the feature `cross-check`.

use super::leaves::{for_each_leaf, typed_leaves};
use super::wire::Place;
use super::{Declared, Mismatch, Table, View};
use crate::MadView;
use alloc::{vec, vec::Vec};

/// Ends at the first disagreement, and says what it was.
type Verdict = Result<(), &'static str>;

/// The checks of one layout's type, which its table points at.
#[derive(Debug, Clone, Copy)]
pub(super) struct Model {
    check_bytes: fn(View<'_>) -> Verdict,
    check_value: fn(&mut dyn FnMut() -> u64) -> Verdict,
}

impl Model {
    pub(super) const fn of<L: Declared>() -> Self {
        Self { check_bytes: check_bytes::<L>, check_value: check_value::<L> }
    }
}

impl MadView<'_> {
    /// [Cross-checks](View::cross_check) the headers, the modifier and each attribute.
    ///
    /// # Errors
    /// If anything differs, which is a fault in this crate.
    pub fn cross_check(&self) -> Result<(), Mismatch> {
        let attributes = self.placed_attribute().into_iter().flat_map(|item| item.views());
        self.headers().chain(self.modifier()).chain(attributes).try_for_each(|it| it.cross_check())
    }
}

impl View<'_> {
    /// Decodes these bytes with deku and directly, encodes them again both ways, and compares all
    /// that with the bytes and the table. Layouts that the fields hold are checked too. A layout
    /// that is cut short has nothing to compare.
    ///
    /// # Errors
    /// If anything differs, which is a fault in this crate.
    pub fn cross_check(&self) -> Result<(), Mismatch> {
        if let Some(model) = self.table.model.filter(|_| self.needed() <= self.room().len()) {
            (model.check_bytes)(*self).map_err(|what| Mismatch { layer: self.table.name, what })?;
        }
        self.cross_check_held()
    }

    fn cross_check_held(&self) -> Result<(), Mismatch> {
        for field in self.table.fields {
            let mut views = self.items_of(field).flat_map(|item| item.views());
            views.try_for_each(|view| {
                if field.choice.is_some() { view.cross_check() } else { view.cross_check_held() }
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
    pub fn cross_check_value(&self, numbers: &mut dyn FnMut() -> u64) -> Result<(), Mismatch> {
        let verdict = self.model.map_or(Ok(()), |model| (model.check_value)(numbers));
        verdict.map_err(|what| Mismatch { layer: self.name, what })
    }
}

fn check_bytes<L: Declared>(view: View<'_>) -> Verdict {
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

fn check_value<L: Declared>(numbers: &mut dyn FnMut() -> u64) -> Verdict {
    let mut value = L::default();
    value.visit(0, &mut |bits, _| numbers() & super::bits::max(bits));
    if L::TABLE.tail.is_some() {
        let mut bytes = vec![0; L::LEN];
        value.write(&mut bytes, Place::START);
        // The counts now call for entries, which are read from further numbers.
        const ROOM: usize = 1 << 12;
        bytes.extend((0..ROOM / 8).flat_map(|_| numbers().to_be_bytes()));
        value = L::read(&bytes, Place::START);
        if L::view(&bytes).check_len().is_err() {
            return Ok(());
        }
    }
    let bytes = value.encode().map_err(|_| "a valid value does not encode")?;
    require(L::decode(&bytes).as_ref() == Ok(&value), "the value changed")?;
    check_bytes::<L>(L::view(&bytes))
}

fn require(holds: bool, otherwise: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise) }
}
