//! Appends numbers and text to a buffer, several times as fast as `std::fmt` does.

/// Nanoseconds, shown as seconds.
#[derive(Debug, Clone, Copy)]
pub struct Seconds(pub i64);

impl Seconds {
    /// Appends the time, cut to 1 to 9 decimal places.
    #[inline]
    pub fn push_to(self, out: &mut String, places: usize) {
        const NANOS: u64 = 1_000_000_000;
        if self.0 < 0 {
            out.push('-');
        }
        let nanos = self.0.unsigned_abs();
        push_decimal(out, nanos / NANOS);
        out.push('.');
        // The leading 1 keeps the fraction's leading zeros.
        out.push_str(&itoa::Buffer::new().format(NANOS + nanos % NANOS)[1..=places]);
    }
}

#[inline]
pub fn push_decimal(out: &mut String, value: u64) {
    match u8::try_from(value) {
        Ok(digit @ 0..10) => out.push(char::from(b'0' + digit)),
        _ => out.push_str(itoa::Buffer::new().format(value)),
    }
}

/// Appends `0x` and a digit for every four of `bits`.
#[inline]
pub fn push_hex_number(out: &mut String, value: u64, bits: usize) {
    let mut digits = [0; 16];
    if let Ok(digits) = faster_hex::hex_encode(&value.to_be_bytes(), &mut digits) {
        out.push_str("0x");
        out.push_str(&digits[16 - bits.div_ceil(4)..]);
    }
}

pub fn push_hex(out: &mut String, bytes: &[u8]) {
    let mut digits = [0; 256];
    for chunk in bytes.chunks(digits.len() / 2) {
        out.extend(
            faster_hex::hex_encode(chunk, &mut digits[..2 * chunk.len()]).map(|digits| &*digits),
        );
    }
}

#[inline]
pub fn push_route(out: &mut String, ports: &[u8]) {
    for (hop, &port) in ports.iter().enumerate() {
        if hop > 0 {
            out.push(',');
        }
        push_decimal(out, port.into());
    }
}

#[inline]
pub fn push_spaces(out: &mut String, count: usize) {
    const SPACES: &str = "                                                                ";
    out.push_str(&SPACES[..count.min(SPACES.len())]);
}

/// Whether a character can steer a terminal, or reorder the text around it.
#[inline]
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{061c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Lets `write` append text, and then spells out any control characters in it.
#[inline]
pub fn escaped(out: &mut String, write: impl FnOnce(&mut String)) {
    let start = out.len();
    write(out);
    if out[start..].contains(is_control) {
        for character in out.split_off(start).chars() {
            if is_control(character) {
                out.extend(character.escape_default());
            } else {
                out.push(character);
            }
        }
    }
}

/// `text` with its control characters spelled out.
pub fn printable(text: &str) -> String {
    let mut out = String::new();
    escaped(&mut out, |out| out.push_str(text));
    out
}

pub fn without_end_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}
