//! Reads one number of a layout again and again.

use super::{Count, Field, Given, Kind, Number, Table, View, bits};

/// Where a number lies in its layout, worked out once so that each reading is one load and a shift.
///
/// ```
/// use mad_codec::layout::Slot;
/// use mad_codec::{Layout, RmppHeader};
///
/// let field = RmppHeader::TABLE.field("segment_number").unwrap();
/// let slot = Slot::of(RmppHeader::TABLE, field).unwrap();
/// assert_eq!(slot.read(&RmppHeader::view(&[1, 1, 0xfb, 0, 0, 0, 0, 7])), Some(7));
/// assert_eq!(slot.read(&RmppHeader::view(&[1, 1, 0xfb, 0, 0, 0, 0])), None);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    number: &'static Number,
    offset: usize,
    window: Window,
}

/// Some bits of a layout that one load reads.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    /// They lie in the eight bytes before this one, which may begin before the layout does.
    end: usize,
    mask: u64,
    shift: u32,
    lsb_first: bool,
}

impl Window {
    /// That of all the bytes from the start of `first` to the end of `last`, which are fields of
    /// `table`, if those are at most eight.
    pub fn spanning(table: &Table, first: &Field, last: &Field) -> Option<Self> {
        let (start, end) = (first.offset / 8, (last.offset + last.bits).div_ceil(8));
        let len = end.checked_sub(start).filter(|len| (1..=8).contains(len))?;
        Some(Self::new(table, 8 * start, 8 * len, false))
    }

    fn new(table: &Table, offset: usize, bits: usize, lsb_first: bool) -> Self {
        // A header may start its buffer, and then has no bytes before it.
        let end = (offset + bits).div_ceil(8).max(table.len.min(8));
        let shift = if lsb_first { offset + 64 - 8 * end } else { 8 * end - offset - bits };
        Self { end, mask: bits::max(bits), shift: shift as u32, lsb_first }
    }

    /// Its bits in a view of its table, unless that has too few bytes or is given only in part.
    #[inline(always)]
    pub fn load(&self, view: &View<'_>) -> Option<u64> {
        let bytes = if view.given.mask().is_none() { view.bytes } else { &[] };
        let word = u64::from_le_bytes(*bytes.get(..view.start + self.end)?.last_chunk()?);
        Some(if self.lsb_first { word } else { word.swap_bytes() } >> self.shift & self.mask)
    }
}

impl Slot {
    /// That of a field of `table`, if the field is one number.
    pub fn of(table: &Table, field: &'static Field) -> Option<Self> {
        let (Kind::Number(number), Count::One) = (&field.kind, &field.count) else { return None };
        let window = Window::new(table, field.offset, field.bits, number.lsb_first);
        Some(Self { number, offset: field.offset, window })
    }

    /// The number's bits.
    pub fn window(&self) -> Window {
        self.window
    }

    /// The number's format.
    #[inline]
    pub fn number(&self) -> &'static Number {
        self.number
    }

    /// What [`View::item`] gives for the field, in a view of the slot's table.
    #[inline(always)]
    pub fn read(&self, view: &View<'_>) -> Option<u64> {
        self.window.load(view).or_else(|| self.read_from_part(view.bytes, view.start, view.given))
    }

    #[cold]
    fn read_from_part(&self, bytes: &[u8], start: usize, given: Given<'_>) -> Option<u64> {
        let (offset, bits) = (8 * start + self.offset, self.number.bits);
        (offset + bits <= 8 * bytes.len() && given.has_all(offset, bits))
            .then(|| self.number.read(bytes, offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Registry;
    use crate::layout::{Layout, Value};
    use alloc::vec::Vec;

    #[test]
    fn it_reads_what_the_view_reads_wherever_the_bytes_end() {
        let bytes: Vec<u8> =
            (0..2200u32).map(|at| (at.wrapping_mul(0x9e37_79b9) >> 24) as u8).collect();
        let mask = core::array::from_fn(|at| if at % 5 == 4 { 0x0f } else { 0xff });
        // ERF's time is little-endian.
        let tables =
            Registry::STANDARD.tables().into_iter().chain([crate::link::ErfTimestamp::TABLE]);
        for (table, field) in tables.flat_map(|it| it.fields.iter().map(move |field| (it, field))) {
            let Some(slot) = Slot::of(table, field) else { continue };
            for (start, given) in [(0, Given::ALL), (11, Given::ALL), (11, Given::only(&mask))] {
                let end = start + (field.offset + field.bits).div_ceil(8);
                for len in [end - 1, end, end + 9].map(|len| len.min(bytes.len())) {
                    let view = View::at(table, &bytes[..len], start).with_given(given);
                    let expected = view.item(field).map(|item| match item.value {
                        Value::Number(_, value) => value,
                        _ => unreachable!(),
                    });
                    assert_eq!(slot.read(&view), expected, "{}.{}", table.name, field.name);
                }
            }
        }
    }
}
