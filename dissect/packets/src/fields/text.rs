//! Appends numbers and text to a buffer, several times as fast as `std::fmt` does.

use mad_codec::layout::{Number, Radix};

pub use crate::spelling::{count, plural};

/// Nanoseconds, shown as seconds.
#[derive(Debug, Clone, Copy)]
pub struct Seconds(pub i64);

impl Seconds {
    /// Appends the time, cut to 3, 6 or 9 decimal places.
    #[inline]
    pub fn push_to(self, out: &mut String, places: usize) {
        const NANOS: u64 = 1_000_000_000;
        if self.0 < 0 {
            out.push('-');
        }
        let nanos = self.0.unsigned_abs();
        push_decimal(out, nanos / NANOS);
        out.push('.');
        for unit in [1_000_000, 1000, 1].into_iter().take(places / 3) {
            out.push_str(group(nanos / unit % 1000));
        }
    }
}

/// Appends the first `len` bytes of `cell`. Copying all of it and cutting back needs no call to
/// `memcpy`, since its length is a constant.
#[inline(always)]
fn push_start(out: &mut String, cell: &str, len: usize) {
    let end = out.len() + len;
    out.push_str(cell);
    out.truncate(end);
}

/// Most fields are below 100,000, where the table of digits is up to twice as fast as itoa.
#[inline(always)]
pub(crate) fn push_decimal(out: &mut String, value: u64) {
    match value {
        0..10 => out.push(char::from(b'0' + value as u8)),
        10..1000 => push_group(out, value),
        _ => push_long_decimal(out, value),
    }
}

fn push_long_decimal(out: &mut String, value: u64) {
    if value >= 100_000 {
        return out.push_str(itoa::Buffer::new().format(value));
    }
    push_decimal(out, value / 1000);
    out.push_str(group(value % 1000));
}

/// Appends two or three digits.
#[inline(always)]
fn push_group(out: &mut String, value: u64) {
    let skipped = usize::from(value < 100);
    push_start(out, &GROUPS[3 * value as usize + skipped..][..3], 3 - skipped);
}

#[inline(always)]
fn group(value: u64) -> &'static str {
    &GROUPS[3 * value as usize..][..3]
}

/// `000` to `999`, end to end.
const GROUPS: &str = {
    const DIGITS: [u8; 3000] = {
        let (mut digits, mut at) = ([0; 3000], 0);
        while at < digits.len() {
            digits[at] = b'0' + (at / 3 / [100, 10, 1][at % 3] % 10) as u8;
            at += 1;
        }
        digits
    };
    let Ok(groups) = str::from_utf8(&DIGITS) else { unreachable!() };
    groups
};

/// Appends a value in its field's base.
#[inline(always)]
pub(crate) fn push_number(out: &mut String, number: &Number, value: u64) {
    match number.radix {
        Radix::Decimal => push_decimal(out, value),
        Radix::Hex => {
            out.push_str("0x");
            push_hex_digits(out, value, number.bits.div_ceil(4));
        }
    }
}

#[inline]
pub(crate) fn push_hex_digits(out: &mut String, value: u64, count: usize) {
    for nibble in (0..count).rev() {
        out.push(char::from(b"0123456789abcdef"[(value >> (4 * nibble)) as usize & 0xf]));
    }
}

pub(crate) fn push_hex(out: &mut String, bytes: &[u8]) {
    let mut digits = [0; 256];
    for chunk in bytes.chunks(digits.len() / 2) {
        out.extend(
            faster_hex::hex_encode(chunk, &mut digits[..2 * chunk.len()]).map(|digits| &*digits),
        );
    }
}

#[inline]
pub(crate) fn push_route(out: &mut String, ports: &[u8]) {
    for (hop, &port) in ports.iter().enumerate() {
        if hop > 0 {
            out.push(',');
        }
        push_decimal(out, port.into());
    }
}

#[inline]
pub(crate) fn push_spaces(out: &mut String, count: usize) {
    const SPACES: &str = "                                                                ";
    push_start(out, SPACES, count.min(SPACES.len()));
}

/// Whether a character can steer a terminal, reorder the text around it or break an XML file.
#[inline]
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether text is all printable ASCII. Without an early exit this compiles to vector code.
#[inline]
pub(crate) fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
}

/// Lets `write` append text, and then spells out any control characters in it.
#[inline]
pub fn escaped(out: &mut String, write: impl FnOnce(&mut String)) {
    let start = out.len();
    write(out);
    if !is_plain(&out[start..]) {
        spell_out(out, start, is_control, |character, out| out.extend(character.escape_default()));
    }
}

/// Lets `spell` rewrite each character from byte `start` on that `needs_it`.
pub(crate) fn spell_out(
    out: &mut String,
    start: usize,
    needs_it: impl Fn(char) -> bool,
    spell: fn(char, &mut String),
) {
    let Some(first) = out[start..].find(&needs_it) else { return };
    for character in out.split_off(start + first).chars() {
        if needs_it(character) { spell(character, out) } else { out.push(character) }
    }
}

/// `text` with its control characters spelled out.
pub fn printable(text: &str) -> String {
    let mut out = String::new();
    escaped(&mut out, |out| out.push_str(text));
    out
}

/// The bytes up to the last that is not zero.
pub fn without_end_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}
