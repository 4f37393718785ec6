//! Reads and writes up to 64 bits that lie within eight consecutive bytes.

/// The largest value of a field `bits` wide.
#[inline]
pub const fn max(bits: usize) -> u64 {
    u64::MAX >> (64 - bits)
}

/// Bytes past the end read as zero.
#[inline]
pub fn read(bytes: &[u8], offset: usize, bits: usize, lsb_first: bool) -> u64 {
    let rest = bytes.get(offset / 8..).unwrap_or_default();
    let word = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
    if lsb_first {
        (u64::from_le_bytes(word) >> (offset % 8)) & max(bits)
    } else {
        (u64::from_be_bytes(word) << (offset % 8)) >> (64 - bits)
    }
}

#[inline]
fn padded(rest: &[u8]) -> [u8; 8] {
    core::array::from_fn(|index| rest.get(index).copied().unwrap_or(0))
}

/// Writes the low `bits` of `value`, and says whether it fitted both them and `bytes`.
#[inline]
pub fn write(bytes: &mut [u8], offset: usize, bits: usize, lsb_first: bool, value: u64) -> bool {
    let (start, skip) = (offset / 8, offset % 8);
    let Some(span) = bytes.get_mut(start..start + (skip + bits).div_ceil(8)) else {
        return false;
    };
    let in_place = |value: u64| {
        if lsb_first {
            (value << skip).to_le_bytes()
        } else {
            (value << (64 - bits - skip)).to_be_bytes()
        }
    };
    let (mask, new) = (in_place(max(bits)), in_place(value));
    for ((byte, mask), new) in span.iter_mut().zip(mask).zip(new) {
        *byte = (*byte & !mask) | (new & mask);
    }
    value <= max(bits)
}
