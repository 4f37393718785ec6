//! Bit diagrams such as `..01 1...`.

use mad_codec::layout::Number;

/// Appends the bytes that a number lies in, with a dot for each bit that is not its own. A
/// little-endian field is drawn high byte first.
pub fn push_field(number: &Number, offset: usize, value: u64, out: &mut String) {
    let width = (offset % 8 + number.bits).next_multiple_of(8);
    let shift = if number.lsb_first { offset % 8 } else { width - offset % 8 - number.bits };
    push_bits(width, number.max() << shift, value << shift, out);
}

/// Appends the low `width` bits of `value`, with a dot for each that is not in `mask`.
pub fn push_bits(width: usize, mask: u64, value: u64, out: &mut String) {
    for bit in (0..width).rev() {
        out.push(match (mask >> bit & 1, value >> bit & 1) {
            (0, _) => '.',
            (_, 0) => '0',
            _ => '1',
        });
        if bit % 4 == 0 {
            out.push(' ');
        }
    }
    out.push_str("= ");
}
