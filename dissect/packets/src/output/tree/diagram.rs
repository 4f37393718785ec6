//! Bit diagrams such as `..01 1...`.

use crate::Buffer;
use mad_codec::layout::Number;

/// Four bits and a space.
const NIBBLE_LEN: usize = 5;

/// The drawing of each nibble, by its mask and then its value.
static NIBBLES: [[[u8; 8]; 16]; 16] = {
    let (mut nibbles, mut count) = ([[[b' '; 8]; 16]; 16], 0);
    while count < 16 * 16 * 4 {
        let (mask, value, bit) = (count / 64, count / 4 % 16, count % 4);
        nibbles[mask][value][3 - bit] = match (mask >> bit & 1, value >> bit & 1) {
            (0, _) => b'.',
            (_, 0) => b'0',
            _ => b'1',
        };
        count += 1;
    }
    nibbles
};

/// Whether a field shares a byte with another, and so has a diagram.
pub fn is_drawn(offset: usize, bits: usize) -> bool {
    !(offset | bits).is_multiple_of(8)
}

/// Appends the bytes that a number lies in, with a dot for each bit that is not its own. A
/// little-endian field is drawn high byte first.
pub fn push_field(number: &Number, offset: usize, value: u64, out: &mut Buffer) {
    let width = (offset % 8 + number.bits).next_multiple_of(8);
    let shift = if number.lsb_first { offset % 8 } else { width - offset % 8 - number.bits };
    push_bits(width, number.max() << shift, value << shift, out);
}

/// Appends the low `width` bits of `value`, with a dot for each that is not in `mask`.
#[inline]
pub fn push_bits(width: usize, mask: u64, value: u64, out: &mut Buffer) {
    for nibble in (0..width.div_ceil(4)).rev() {
        let of = |bits: u64| (bits >> (4 * nibble) & 0xf) as usize;
        out.push_cell(&NIBBLES[of(mask)][of(value)], NIBBLE_LEN);
    }
    out.push_str("= ");
}
