//! Reads and writes up to 64 bits that lie within eight consecutive bytes.

/// The largest value of a field `bits` wide.
#[inline]
pub const fn max(bits: usize) -> u64 {
    u64::MAX >> (64 - bits)
}

/// For a position that is known only at run time. Bytes past the end read as zero.
#[inline(always)]
pub fn read(bytes: &[u8], offset: usize, bits: usize, lsb_first: bool) -> u64 {
    let word = bytes.get(offset / 8..).and_then(<[u8]>::first_chunk).copied();
    extract(word.unwrap_or_else(|| last_word(bytes, offset / 8)), offset, bits, lsb_first)
}

/// For a constant position, where this compiles to one load. A field that is not all there is zero.
#[inline(always)]
pub fn read_fixed(bytes: &[u8], offset: usize, bits: usize, lsb_first: bool) -> u64 {
    let mut word = [0; 8];
    if let Some(span) = bytes.get(offset / 8..(offset + bits).div_ceil(8)) {
        word[..span.len()].copy_from_slice(span);
    }
    extract(word, offset, bits, lsb_first)
}

#[inline(always)]
fn extract(word: [u8; 8], offset: usize, bits: usize, lsb_first: bool) -> u64 {
    if lsb_first {
        (u64::from_le_bytes(word) >> (offset % 8)) & max(bits)
    } else {
        (u64::from_be_bytes(word) << (offset % 8)) >> (64 - bits)
    }
}

/// The fewer than eight bytes from `start` on, and zeros.
#[inline]
fn last_word(bytes: &[u8], start: usize) -> [u8; 8] {
    let rest = bytes.get(start..).unwrap_or_default();
    match bytes.last_chunk() {
        Some(&last) => u64::from_be_bytes(last).unbounded_shl(64 - 8 * rest.len() as u32),
        None => rest.iter().rfold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    }
    .to_be_bytes()
}

/// Writes the low `bits` of `value`, and says whether it fitted both them and `bytes`.
#[inline(always)]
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
