//! The value of a field, whether it was read from the packet or computed.

use super::summary::part;
use super::text::{self, Seconds};
use crate::Buffer;
use mad_codec::layout::{Format, Number, Value, is_zero};
use std::fmt::{self, Write};
use std::net::IpAddr;

/// What kind of value a field has.
#[derive(Debug, Clone, Copy)]
pub enum Type {
    /// A layer or an embedded layout, which is only present or absent.
    Layer,
    /// An unsigned number, with its width and meaning.
    Number(&'static Number),
    /// Bytes of the packet, and how they are shown.
    Bytes(Format),
    /// Computed text.
    Text,
    /// A length of time.
    Seconds,
    /// A point in time, which has too many digits for a JSON number.
    Time,
    /// An address from an IP header.
    Ip,
    /// An Ethernet address.
    Mac,
}

/// One value of a field. Each variant belongs to the [`Type`] of the same name.
#[derive(Debug, Clone, Copy)]
pub enum Datum<'a> {
    /// The layer or layout is present.
    Layer,
    /// A number's description, and its value.
    Number(&'static Number, u64),
    /// How the bytes are shown, and the bytes.
    Bytes(Format, &'a [u8]),
    /// Computed text.
    Text(&'a str),
    /// Nanoseconds.
    Seconds(i64),
    /// Nanoseconds since the epoch.
    Time(i64),
    /// An address from an IP header.
    Ip(IpAddr),
    /// An Ethernet address.
    Mac([u8; 6]),
}

impl Type {
    /// Its name in the field reference.
    pub fn name(self) -> &'static str {
        match self {
            Self::Layer => "layer",
            Self::Number(_) => "number",
            Self::Bytes(Format::Gid) => "gid",
            Self::Bytes(Format::Ip) | Self::Ip => "ip",
            Self::Bytes(Format::Text) | Self::Text => "text",
            Self::Bytes(Format::Route) => "route",
            Self::Bytes(Format::PortMask) => "mask",
            Self::Bytes(_) => "bytes",
            Self::Seconds => "seconds",
            Self::Time => "time",
            Self::Mac => "mac",
        }
    }

    /// Whether JSON has it as a number, rather than a string or an object.
    #[inline]
    pub fn is_json_number(self) -> bool {
        match self {
            Self::Number(number) => number.is_json_number(),
            Self::Seconds => true,
            _ => false,
        }
    }
}

impl<'a> From<Value<'a>> for Datum<'a> {
    #[inline]
    fn from(value: Value<'a>) -> Self {
        match value {
            Value::Number(number, value) => Self::Number(number, value),
            Value::Bytes(format, bytes) => Self::Bytes(format, bytes),
            Value::Struct(_) | Value::List(_) => Self::Layer,
        }
    }
}

impl Datum<'_> {
    /// Whether its text comes from the wire or a user, and so may hold anything.
    #[inline]
    pub(crate) fn is_free_text(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Bytes(Format::Text, _))
    }

    /// Whether it is a number or bytes with no bit set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        match self {
            Self::Number(_, value) => *value == 0,
            Self::Bytes(_, bytes) => is_zero(bytes),
            _ => false,
        }
    }

    /// Appends the value exactly, with no name, quoting or escaping.
    #[inline]
    pub fn push_to(&self, out: &mut Buffer) {
        match *self {
            Self::Layer => out.push('1'),
            Self::Number(number, value) => text::push_number(out, number, value),
            Self::Bytes(Format::Hex, bytes) => text::push_hex(out, bytes),
            Self::Bytes(Format::Route, ports) => text::push_bytes(out, ports),
            Self::Bytes(format, bytes) => _ = format.write(bytes, out),
            Self::Text(text) => out.push_str(text),
            Self::Seconds(nanos) | Self::Time(nanos) => push_nanoseconds(nanos, out),
            Self::Ip(address) => _ = write!(out, "{address}"),
            Self::Mac(address) => push_mac(address, out),
        }
    }

    /// Appends the value as a person should see it: free text is quoted and escaped. The caller
    /// hides keys.
    #[inline]
    pub fn push_for_people(&self, out: &mut Buffer) {
        match *self {
            Self::Bytes(Format::Text, _) => {
                out.push('"');
                text::escaped(out, |out| self.push_to(out));
                out.push('"');
            }
            Self::Number(number, value) => text::push_number(out, number, value),
            Self::Bytes(Format::PortMask, mask) => push_ports(mask, out),
            Self::Bytes(Format::Hex | Format::Key, bytes) => push_opaque(bytes, out),
            Self::Text(text) => text::escaped(out, |out| out.push_str(text)),
            Self::Seconds(nanos) | Self::Time(nanos) => push_nanoseconds(nanos, out),
            _ => self.push_to(out),
        }
    }
}

/// As [`push_to`](Datum::push_to) writes it.
impl fmt::Display for Datum<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Buffer::string(|out| self.push_to(out)))
    }
}

#[inline(never)]
fn push_nanoseconds(nanos: i64, out: &mut Buffer) {
    Seconds(nanos).push_to(out, 9);
}

#[inline(never)]
fn push_mac([a, b, c, d, e, f]: [u8; 6], out: &mut Buffer) {
    _ = write!(out, "{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}:{f:02x}");
}

/// Hex in which a long run of zeros at the end is counted, and then the same bytes as text if they
/// read as such, as private data often does.
fn push_opaque(bytes: &[u8], out: &mut Buffer) {
    const MAX_SPELLED_ZEROS: usize = 8;
    const MIN_TEXT_LEN: usize = 4;
    let used = text::without_end_zeros(bytes);
    let zeros = bytes.len() - used.len();
    if zeros <= MAX_SPELLED_ZEROS {
        text::push_hex(out, bytes);
    } else {
        text::push_hex(out, used);
        _ = write!(out, "{}{zeros} zero bytes", if used.is_empty() { "" } else { " and " });
    }
    if used.len() >= MIN_TEXT_LEN && used.iter().all(|byte| matches!(byte, b' '..=b'~')) {
        out.push_str(" (\"");
        for part in used.chunks(text::LONG_VALUE_STEP) {
            _ = write!(out, "{}", part.escape_ascii());
            if used.len() > part.len() {
                out.pass_on();
            }
        }
        out.push_str("\")");
    }
}

/// The ports of a mask, such as `1-4,7`.
fn push_ports(mask: &[u8], out: &mut Buffer) {
    if is_zero(mask) {
        return out.push_str("none");
    }
    let (start, mut previous) = (out.len(), None);
    let mut ports = mad_codec::ports_of_mask(mask).peekable();
    while let Some(port) = ports.next() {
        let is_in_run = previous.replace(port).is_some_and(|previous| previous + 1 == port);
        if !(is_in_run && ports.peek() == Some(&(port + 1))) {
            let separator = if is_in_run { "-" } else { "," };
            part(out, start, separator, |out| text::push_decimal(out, port as u64));
        }
    }
}
