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

/// Numbers of one width that follow each other. It loads eight bytes at a time.
pub struct Stream<'a> {
    bytes: &'a [u8],
    /// Of the first bit that has not been loaded.
    offset: usize,
    bits: usize,
    lsb_first: bool,
    /// The loaded numbers, with the next in the highest bits.
    word: u64,
    loaded: usize,
}

impl<'a> Stream<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], offset: usize, bits: usize, lsb_first: bool) -> Self {
        Self { bytes, offset, bits, lsb_first, word: 0, loaded: 0 }
    }

    #[inline(always)]
    pub fn take(&mut self) -> u64 {
        if self.loaded < self.bits {
            self.offset -= self.loaded;
            self.loaded = if self.lsb_first { self.bits } else { 64 - self.offset % 8 };
            let loaded = read(self.bytes, self.offset, self.loaded, self.lsb_first);
            (self.word, self.offset) = (loaded << (64 - self.loaded), self.offset + self.loaded);
        }
        self.word = self.word.rotate_left(self.bits as u32);
        self.loaded = self.loaded.saturating_sub(self.bits);
        self.word & max(self.bits)
    }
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

/// Writes the low `bits` of `value`, and says whether it fitted both them and `bytes`. This is for a
/// position that is known only at run time.
#[inline(always)]
pub fn write(bytes: &mut [u8], offset: usize, bits: usize, lsb_first: bool, value: u64) -> bool {
    // Words that overlap would make each write wait for the one before.
    let (word, skip) = (bytes.as_chunks_mut().0.get_mut(offset / 64), offset % 64);
    let Some(word) = word.filter(|_| skip + bits <= 64) else {
        return write_by_bytes(bytes, offset, bits, lsb_first, value);
    };
    let in_place = |value| u64::from_ne_bytes(place(value, skip, bits, lsb_first));
    let (mask, new) = (in_place(max(bits)), in_place(value));
    *word = ((u64::from_ne_bytes(*word) & !mask) | (new & mask)).to_ne_bytes();
    value <= max(bits)
}

#[inline(never)]
fn write_by_bytes(
    bytes: &mut [u8],
    offset: usize,
    bits: usize,
    lsb_first: bool,
    value: u64,
) -> bool {
    write_fixed(bytes, offset, bits, lsb_first, value)
}

/// As [`write()`], for a constant position.
#[inline(always)]
pub fn write_fixed(
    bytes: &mut [u8],
    offset: usize,
    bits: usize,
    lsb_first: bool,
    value: u64,
) -> bool {
    let (start, skip) = (offset / 8, offset % 8);
    let Some(span) = bytes.get_mut(start..start + (skip + bits).div_ceil(8)) else {
        return false;
    };
    let mask = place(max(bits), skip, bits, lsb_first);
    let new = place(value, skip, bits, lsb_first);
    for ((byte, mask), new) in span.iter_mut().zip(mask).zip(new) {
        *byte = (*byte & !mask) | (new & mask);
    }
    value <= max(bits)
}

/// A word that has `value` after `skip` bits.
#[inline(always)]
fn place(value: u64, skip: usize, bits: usize, lsb_first: bool) -> [u8; 8] {
    if lsb_first {
        (value << skip).to_le_bytes()
    } else {
        (value << (64 - bits - skip)).to_be_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTES: [u8; 21] = *b"\x9e7y\xb9\x7fJ|\x15\xf3\x9c\xc0`\\\xed\xc84\x10\x82'k\xf3";

    /// Every offset and width that lie within eight bytes, in both orders.
    fn places() -> impl Iterator<Item = (usize, usize, bool)> {
        let all = (0..8 * BYTES.len()).flat_map(|offset| (1..=64).map(move |bits| (offset, bits)));
        all.filter(|(offset, bits)| offset % 8 + bits <= 64)
            .flat_map(|(offset, bits)| [(offset, bits, false), (offset, bits, true)])
    }

    #[test]
    fn a_stream_gives_what_single_reads_give() {
        for (first, bits, lsb_first) in places() {
            let mut stream = Stream::new(&BYTES, first, bits, lsb_first);
            let offsets = (first..8 * BYTES.len()).step_by(bits);
            for offset in offsets.take_while(|offset| offset % 8 + bits <= 64) {
                assert_eq!(stream.take(), read(&BYTES, offset, bits, lsb_first));
            }
        }
    }

    #[test]
    fn both_writes_change_the_same_bits() {
        for (offset, bits, lsb_first) in places() {
            for value in [!read(&BYTES, offset, bits, lsb_first) & max(bits), u64::MAX - 1] {
                let [mut one, mut other] = [BYTES; 2];
                let fitted = write(&mut one, offset, bits, lsb_first, value);
                assert_eq!(fitted, write_fixed(&mut other, offset, bits, lsb_first, value));
                assert_eq!(one, other);
            }
        }
    }
}
