//! Bit diagrams such as `..01 1...`.

use mad_codec::layout::Number;
use std::sync::LazyLock;

/// Four bits and a space.
const NIBBLE_LEN: usize = 5;

/// Appends the bytes that a number lies in, with a dot for each bit that is not its own. A
/// little-endian field is drawn high byte first.
pub fn push_field(number: &Number, offset: usize, value: u64, out: &mut String) {
    let width = (offset % 8 + number.bits).next_multiple_of(8);
    let shift = if number.lsb_first { offset % 8 } else { width - offset % 8 - number.bits };
    push_bits(width, number.max() << shift, value << shift, out);
}

/// Appends the low `width` bits of `value`, with a dot for each that is not in `mask`.
pub fn push_bits(width: usize, mask: u64, value: u64, out: &mut String) {
    static NIBBLES: LazyLock<Vec<String>> =
        LazyLock::new(|| (0..=u8::MAX).map(|both| nibble(both >> 4, both)).collect());
    for shift in (0..width).step_by(4).rev() {
        let both = (mask >> shift & 0xf) << 4 | value >> shift & 0xf;
        out.push_str(&NIBBLES[both as usize][..NIBBLE_LEN]);
    }
    out.push_str("= ");
}

fn nibble(mask: u8, value: u8) -> String {
    let draw = |bit: u8| match (mask >> bit & 1, value >> bit & 1) {
        (0, _) => '.',
        (_, 0) => '0',
        _ => '1',
    };
    (0..4).rev().map(draw).chain([' ']).collect()
}
