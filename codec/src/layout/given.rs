//! Which bits of a MAD are known, where its source tells only part of it.

use super::Accessor;
use super::wire::Wire;
use crate::{MAD_LEN, MadHeader};
use core::ops::Range;

/// The bits of a MAD that its source gives. A capture gives all of them, and a log a few fields.
///
/// A [`View`](super::View) has no item for a field that is not given.
///
/// ```
/// use mad_codec::layout::Given;
/// use mad_codec::{Mad, MadHeader, MadView, ib::smp::NodeInfo};
///
/// let bytes = Mad::get::<NodeInfo>().encode()?;
/// let mut mask = [0; 256];
/// assert!(MadHeader::ATTR_ID.write(&mut mask, &u16::MAX));
///
/// let mad = MadView::new(&bytes)?.with_given(Given::only(&mask));
/// let header = mad.headers().next().unwrap();
/// assert_eq!(header.get(MadHeader::ATTR_ID), Some(0x11));
/// assert_eq!(header.get(MadHeader::TID), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Given<'a>(Option<&'a [u8; MAD_LEN]>);

impl<'a> Given<'a> {
    /// Every bit.
    pub const ALL: Self = Self(None);

    /// The bits that are set in `mask`.
    pub const fn only(mask: &'a [u8; MAD_LEN]) -> Self {
        Self(Some(mask))
    }

    /// The mask, unless this is [`ALL`](Self::ALL).
    #[inline]
    pub const fn mask(self) -> Option<&'a [u8; MAD_LEN]> {
        self.0
    }

    /// Whether this field of the base header is given.
    #[inline]
    pub fn has<T: Wire>(self, field: Accessor<MadHeader, T>) -> bool {
        self.has_all(field.offset(), field.bits())
    }

    /// Whether all of these bytes are given.
    #[inline]
    pub fn has_bytes(self, bytes: Range<usize>) -> bool {
        self.has_all(8 * bytes.start, 8 * bytes.len())
    }

    /// Whether any bit of these bytes is given.
    #[inline]
    pub fn has_any_of(self, bytes: Range<usize>) -> bool {
        self.0.is_none_or(|mask| mask.iter().take(bytes.end).skip(bytes.start).any(|&it| it != 0))
    }

    #[inline(always)]
    pub(crate) fn has_all(self, offset: usize, bits: usize) -> bool {
        self.0.is_none_or(|mask| are_set(mask, offset, bits))
    }
}

#[inline(never)]
fn are_set(mask: &[u8], offset: usize, bits: usize) -> bool {
    let end = offset.saturating_add(bits);
    (offset / 8..end.div_ceil(8)).all(|index| {
        let before = offset.saturating_sub(8 * index);
        let after = (8 * index + 8).saturating_sub(end);
        let wanted = (u8::MAX >> before) & (u8::MAX << after);
        mask.get(index).is_some_and(|byte| byte & wanted == wanted)
    })
}

#[cfg(test)]
mod tests {
    use super::are_set;

    #[test]
    fn a_field_is_given_only_with_its_first_and_last_bit() {
        let mask = [0b0001_1111, 0xff, 0b1100_0000];
        for (offset, bits) in (0..26).flat_map(|offset| (1..26).map(move |bits| (offset, bits))) {
            assert_eq!(are_set(&mask, offset, bits), offset >= 3 && offset + bits <= 18);
        }
    }
}
