//! Checks that reading a MAD loses none of its bits.

use super::{Mad, MadView};
use crate::layout::{Item, Layout, Mismatch, Value};
use crate::{DecodeError, MadHeader};

impl Mad {
    /// [`MadView::verify_round_trip`] with the standard attributes.
    ///
    /// # Errors
    /// If any byte changes, which is a fault in this crate.
    pub fn verify_round_trip(bytes: &[u8]) -> Result<(), Mismatch> {
        MadView::lenient(bytes).verify_round_trip()
    }
}

impl MadView<'_> {
    /// Checks that the bytes survive decoding and encoding as a [`Mad`], and that the fields of the
    /// modifier and the attribute rebuild theirs. A MAD whose headers are cut short passes.
    ///
    /// # Errors
    /// If any byte changes, which is a fault in this crate or in an added layout.
    pub fn verify_round_trip(&self) -> Result<(), Mismatch> {
        let bytes = self.bytes();
        let changed = |layer| Mismatch { layer, what: "the bytes changed" };
        let mad = match Mad::decode(bytes) {
            Ok(mad) => mad,
            Err(DecodeError::Mismatch(mismatch)) => return Err(mismatch),
            Err(_) => return Ok(()),
        };
        let encoded = mad.encode().ok().filter(|encoded| encoded == bytes);
        let mut rebuilt = encoded.ok_or(changed(MadHeader::TABLE.name))?;
        for item in self.modifier().map(Item::attribute).into_iter().chain(self.placed_attribute())
        {
            rebuilt[item.range()].fill(0);
            write(&item, &mut rebuilt);
            if rebuilt != bytes {
                return Err(changed(item.name));
            }
        }
        Ok(())
    }
}

/// Writes each value in `item` back to its place. A value that does not fit shows as a changed byte.
fn write(item: &Item<'_>, out: &mut [u8]) {
    match &item.value {
        Value::Number(number, value) => _ = number.write(out, item.offset, *value),
        Value::Bytes(_, bytes) => out[item.offset / 8..][..bytes.len()].copy_from_slice(bytes),
        Value::Struct(view) => view.for_each_item(|field| write(field, out)),
        Value::List(list) => list.for_each(|entry| write(entry, out)),
    }
}
