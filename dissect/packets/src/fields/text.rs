//! Appends numbers and text to a buffer, several times as fast as `std::fmt` does.

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::LazyLock;

use mad_codec::layout::{Meaning, Number, Radix, Scope};

use crate::Buffer;
pub use crate::spelling::{count, plural};

/// How many bytes of a long value are written before the text is passed on.
pub(crate) const LONG_VALUE_STEP: usize = 4096;

/// Nanoseconds, shown as seconds.
#[derive(Debug, Clone, Copy)]
pub struct Seconds(pub i64);

impl Seconds {
    /// Appends the time, cut to 3, 6 or 9 decimal places.
    #[inline(always)]
    pub(crate) fn push_to(self, out: &mut Buffer, places: usize) {
        const NANOS: u64 = 1_000_000_000;
        if self.0 < 0 {
            out.push('-');
        }
        let nanos = self.0.unsigned_abs();
        push_decimal(out, nanos / NANOS);
        let fraction = (nanos % NANOS) as u32;
        out.fill(|room: &mut [u8; 11]| {
            room[0] = b'.';
            for (at, unit) in [(1, 1_000_000), (4, 1000), (7, 1)].into_iter().take(places / 3) {
                room[at..at + 4].copy_from_slice(&PADDED[(fraction / unit % 1000) as usize]);
            }
            1 + places.min(9) / 3 * 3
        });
    }
}

/// Cut to a precision of 3, 6 or 9 decimal places, and by default to 9.
impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = f.precision().unwrap_or(9);
        f.write_str(&Buffer::string(|out| self.push_to(out, places)))
    }
}

/// `000` to `999`, each in a cell that one instruction copies.
static PADDED: [[u8; 4]; 1000] = {
    let (mut cells, mut value) = ([[0; 4]; 1000], 0);
    while value < cells.len() {
        let [hundreds, tens, ones] = [value / 100, value / 10 % 10, value % 10];
        cells[value] = [b'0' + hundreds as u8, b'0' + tens as u8, b'0' + ones as u8, 0];
        value += 1;
    }
    cells
};

/// The same without leading zeros. The last byte of a cell counts its digits.
static UNPADDED: [[u8; 4]; 1000] = {
    let (mut cells, mut value) = (PADDED, 0);
    while value < cells.len() {
        let [hundreds, tens, ones, _] = cells[value];
        cells[value] = match value {
            0..10 => [ones, 0, 0, 1],
            10..100 => [tens, ones, 0, 2],
            _ => [hundreds, tens, ones, 3],
        };
        value += 1;
    }
    cells
};

/// The digits of the largest number.
pub(crate) const MAX_DIGITS: usize = 20;

#[inline(always)]
pub(crate) fn push_decimal(out: &mut Buffer, value: u64) {
    out.fill(
        #[inline(always)]
        |room| write_decimal(room, value),
    );
}

/// Returns the count of digits. Most numbers are short, and for those the tables beat itoa by far.
#[inline(always)]
pub(crate) fn write_decimal(room: &mut [u8; MAX_DIGITS], value: u64) -> usize {
    match value {
        ..1000 => write_group(room, value),
        _ => write_long_decimal(room, value).min(MAX_DIGITS),
    }
}

#[inline(always)]
fn write_group(room: &mut [u8; MAX_DIGITS], value: u64) -> usize {
    let cell = &UNPADDED[value as usize];
    room[..4].copy_from_slice(cell);
    usize::from(cell[3] & 3)
}

#[inline(never)]
fn write_long_decimal(room: &mut [u8; MAX_DIGITS], value: u64) -> usize {
    let (mut len, groups) = match value {
        ..1_000_000 => (write_group(room, value / 1000), 1),
        1_000_000..1_000_000_000 => (write_group(room, value / 1_000_000), 2),
        1_000_000_000..1_000_000_000_000 => (write_group(room, value / 1_000_000_000), 3),
        _ => return write_huge_decimal(room, value),
    };
    for (least, unit) in [(3, 1_000_000), (2, 1000), (1, 1)] {
        if groups >= least {
            room[len..len + 4].copy_from_slice(&PADDED[(value / unit % 1000) as usize]);
            len += 3;
        }
    }
    len
}

#[inline(never)]
fn write_huge_decimal(room: &mut [u8; MAX_DIGITS], value: u64) -> usize {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value).as_bytes();
    room[..digits.len()].copy_from_slice(digits);
    digits.len()
}

/// Appends the bytes in decimal, with commas between them.
#[inline(never)]
pub(crate) fn push_bytes(out: &mut Buffer, bytes: &[u8]) {
    push_list(
        out,
        bytes,
        #[inline(always)]
        |room, byte| {
            let cell = &UNPADDED[usize::from(byte)];
            let len = usize::from(cell[3] & 3);
            room[..4].copy_from_slice(cell);
            room[len] = b',';
            len + 1
        },
    );
}

/// The same for the high and the low half of each byte.
#[inline(never)]
pub(crate) fn push_nibbles(out: &mut Buffer, bytes: &[u8]) {
    static PAIRS: LazyLock<[([u8; 8], u8); 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| {
            let (text, mut cell) = (format!("{},{},", byte >> 4, byte & 0xf), [0; 8]);
            cell[..text.len()].copy_from_slice(text.as_bytes());
            (cell, text.len() as u8)
        })
    });
    let pairs = &*PAIRS;
    push_list(
        out,
        bytes,
        #[inline(always)]
        |room, byte| {
            let (cell, len) = pairs[usize::from(byte)];
            *room = cell;
            len.into()
        },
    );
}

/// `write` gives the text of one byte and a comma, and returns its length.
#[inline(always)]
fn push_list(out: &mut Buffer, bytes: &[u8], write: impl Fn(&mut [u8; 8], u8) -> usize) {
    const CHUNK_LEN: usize = 32;
    const LEN: usize = 8 * CHUNK_LEN;
    for chunk in bytes.chunks(CHUNK_LEN) {
        out.fill(
            #[inline(always)]
            |room: &mut [u8; LEN + 8]| {
                // The remainder changes nothing, but shows the compiler that there is room.
                let next = |at: usize, &byte: &u8| {
                    at + room[at % LEN..].first_chunk_mut().map_or(0, |it| write(it, byte))
                };
                chunk.iter().fold(0, next)
            },
        );
    }
    out.truncate(out.len() - usize::from(!bytes.is_empty()));
}

/// Appends what a number means, as [`Number::explain`] does.
#[inline(always)]
pub(crate) fn explain(number: &Number, value: u64, scope: &Scope, out: &mut Buffer) {
    match number.meaning {
        Meaning::Names(_) => out.push_str(number.name(value).unwrap_or_default()),
        _ => _ = number.explain(value, scope, out),
    }
}

/// Appends a value in its field's base.
#[inline(always)]
pub(crate) fn push_number(out: &mut Buffer, number: &Number, value: u64) {
    match number.radix {
        Radix::Decimal => push_decimal(out, value),
        Radix::Hex => {
            out.push_str("0x");
            push_hex_digits(out, value, number.bits.div_ceil(4));
        }
    }
}

/// The two digits of each byte.
static HEX_PAIRS: [[u8; 2]; 256] = {
    let (mut pairs, digits, mut byte) = ([[0; 2]; 256], b"0123456789abcdef", 0);
    while byte < pairs.len() {
        pairs[byte] = [digits[byte >> 4], digits[byte & 0xf]];
        byte += 1;
    }
    pairs
};

/// Appends the last `count` digits of `value`, which is from 1 to 16.
#[inline(always)]
pub(crate) fn push_hex_digits(out: &mut Buffer, value: u64, count: usize) {
    out.fill(
        #[inline(always)]
        |room| write_hex(room, value, count),
    );
}

/// Writes those digits, and returns their count.
#[inline(always)]
pub(crate) fn write_hex(room: &mut [u8; MAX_DIGITS], value: u64, count: usize) -> usize {
    let bytes = (value << (64 - 4 * count)).to_be_bytes();
    let mut spell = |part: Range<usize>| {
        part.for_each(|at| room.as_chunks_mut().0[at] = HEX_PAIRS[usize::from(bytes[at])]);
    };
    spell(0..2);
    if count > 4 {
        spell(2..8);
    }
    count.min(16)
}

/// Appends two digits a byte. The text of many bytes is passed on as it is made.
#[inline(never)]
pub(crate) fn push_hex(out: &mut Buffer, bytes: &[u8]) {
    const CHUNK_LEN: usize = 64;
    for (index, chunk) in bytes.chunks(CHUNK_LEN).enumerate() {
        if index * CHUNK_LEN >= LONG_VALUE_STEP {
            out.pass_on();
        }
        out.fill(|room: &mut [u8; 2 * CHUNK_LEN]| {
            faster_hex::hex_encode(chunk, &mut room[..2 * chunk.len()]).map_or(0, |it| it.len())
        });
    }
}

/// The most spaces that [`push_spaces`] appends.
pub(crate) const MAX_SPACES: usize = 64;

#[inline(always)]
pub(crate) fn push_spaces(out: &mut Buffer, count: usize) {
    out.push_cell(&[b' '; MAX_SPACES], count.min(MAX_SPACES));
}

/// Whether a character can steer a terminal, reorder the text around it or break an XML file.
#[inline]
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Lets `write` append text, and then spells out any control characters in it.
#[inline]
pub(crate) fn escaped(out: &mut Buffer, write: impl FnOnce(&mut Buffer)) {
    let start = out.len();
    write(out);
    spell_out(out, start, is_control, |it, out| _ = write!(out, "{}", it.escape_default()));
}

/// Lets `spell` rewrite each character from byte `start` on that `needs_it`. Of printable ASCII,
/// only a quote and a backslash may need it.
#[inline]
pub(crate) fn spell_out(
    out: &mut Buffer,
    start: usize,
    needs_it: fn(char) -> bool,
    spell: fn(char, &mut Buffer),
) {
    if let Some(at) = first_unusual(out.since(start)) {
        spell_rest(out, start + at, needs_it, spell);
    }
}

/// The first byte that is a quote, a backslash or not printable ASCII.
#[inline]
fn first_unusual(text: &[u8]) -> Option<usize> {
    #[inline(always)]
    fn is_unusual(&byte: &u8) -> bool {
        (byte.wrapping_sub(b' ') > b'~' - b' ') | (byte == b'"') | (byte == b'\\')
    }

    /// With no branch and a constant length, this tests all the bytes at once.
    #[inline(always)]
    fn is_plain<const N: usize>(cell: &[u8; N]) -> bool {
        !cell.iter().fold(false, |any, byte| any | is_unusual(byte))
    }

    let plain_len = 16 * text.as_chunks::<16>().0.iter().take_while(|it| is_plain(it)).count();
    let ends_plainly = match text.len() - plain_len {
        ..=8 => text.last_chunk::<8>().is_some_and(is_plain),
        9..16 => text.last_chunk::<16>().is_some_and(is_plain),
        _ => false,
    };
    let rest = if ends_plainly { &[] } else { &text[plain_len..] };
    rest.iter().position(is_unusual).map(|at| plain_len + at)
}

#[inline(never)]
fn spell_rest(
    out: &mut Buffer,
    start: usize,
    needs_it: fn(char) -> bool,
    spell: fn(char, &mut Buffer),
) {
    if str::from_utf8(out.since(start)).is_ok_and(|text| !text.contains(needs_it)) {
        return;
    }
    for character in out.split_off(start).chars() {
        if needs_it(character) { spell(character, out) } else { out.push(character) }
    }
}

/// `text` with its control characters spelled out.
pub fn printable(text: &str) -> String {
    Buffer::string(|out| escaped(out, |out| out.push_str(text)))
}

/// The bytes up to the last that is not zero.
pub fn without_end_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_std_writes_them() {
        let edges = (0..20).map(|power| 10u64.pow(power)).flat_map(|it| [it - 1, it, it + 1]);
        for value in (0..2100).chain(edges).chain([0x0123_4567_89ab_cdef, u64::MAX]) {
            assert_eq!(Buffer::string(|out| push_decimal(out, value)), value.to_string());
            for count in 1..=16 {
                let digits = Buffer::string(|out| push_hex_digits(out, value, count));
                assert_eq!(digits, format!("{value:016x}")[16 - count..]);
            }
        }
    }

    #[test]
    fn a_list_of_any_length_has_all_its_entries() {
        let all: Vec<u8> = (0..=u8::MAX).rev().collect();
        let joined = |entries: &[u8]| Vec::from_iter(entries.iter().map(u8::to_string)).join(",");
        for bytes in (0..=all.len()).map(|len| &all[..len]) {
            let nibbles = Vec::from_iter(bytes.iter().flat_map(|byte| [byte / 16, byte % 16]));
            assert_eq!(Buffer::string(|out| push_bytes(out, bytes)), joined(bytes));
            assert_eq!(Buffer::string(|out| push_nibbles(out, bytes)), joined(&nibbles));
        }
    }

    #[test]
    fn an_unusual_byte_is_found_at_any_place_in_text_of_any_length() {
        let usual = Vec::from_iter((b' '..=b'~').filter(|it| !b"\"\\".contains(it)));
        assert_eq!(first_unusual(&usual), None);
        for (len, byte) in (0..50).flat_map(|len| (0..=u8::MAX).map(move |byte| (len, byte))) {
            for at in 0..len {
                let mut text = usual[..len].to_vec();
                text[at] = byte;
                assert_eq!(first_unusual(&text), (!usual.contains(&byte)).then_some(at));
            }
        }
    }

    #[test]
    fn seconds_are_cut_and_not_rounded() {
        let shown = |nanos, places| format!("{:.places$}", Seconds(nanos));
        assert_eq!(shown(1_002_030_999, 3), "1.002");
        assert_eq!(shown(-2_030_999, 6), "-0.002030");
        assert_eq!(shown(i64::MIN, 9), "-9223372036.854775808");
    }
}
