//! Checks that reading a MAD loses none of its bits.

use super::{Mad, MadView};
use crate::layout::{Item, Layout, Mismatch, Value};
use crate::{DecodeError, MadHeader, OPA_MAD_LEN};
use alloc::vec::Vec;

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
        // A `Mad` only copies the rest of a long message, which would triple the memory that it takes.
        let packet = &bytes[..bytes.len().min(OPA_MAD_LEN)];
        let mad = match Mad::decode(packet) {
            Ok(mad) => mad,
            Err(DecodeError::Mismatch(mismatch)) => return Err(mismatch),
            Err(_) => return Ok(()),
        };
        // A byte that is never written stays wrong.
        let mut rebuilt: Vec<u8> = packet.iter().map(|byte| !byte).collect();
        if mad.encode_into(&mut rebuilt) != Ok(packet.len()) || rebuilt != packet {
            return Err(changed(MadHeader::TABLE.name));
        }
        rebuilt.extend_from_slice(&bytes[packet.len()..]);
        let mut rebuild = |item: &Item<'_>| {
            rebuilt[item.range()].fill(0);
            write(item, &mut rebuilt);
            if rebuilt == bytes { Ok(()) } else { Err(changed(item.name)) }
        };
        self.modifier().map(Item::attribute).as_ref().map_or(Ok(()), &mut rebuild)?;
        self.placed_attribute().as_ref().map_or(Ok(()), rebuild)
    }
}

/// Writes each value in `item` back to its place. A value that does not fit shows as a changed byte.
#[inline(always)]
fn write(item: &Item<'_>, out: &mut [u8]) {
    match &item.value {
        Value::Number(number, value) => _ = number.write(out, item.offset, *value),
        _ => write_compound(item, out),
    }
}

fn write_compound(item: &Item<'_>, out: &mut [u8]) {
    match &item.value {
        Value::Number(..) => write(item, out),
        Value::Bytes(_, bytes) => out[item.offset / 8..][..bytes.len()].copy_from_slice(bytes),
        Value::Struct(view) => view.for_each_item(
            #[inline(always)]
            |field| write(field, out),
        ),
        Value::List(list) => list.for_each(
            #[inline(always)]
            |entry| write(entry, out),
        ),
    }
}
