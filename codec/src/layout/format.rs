//! How a string of bytes is shown and parsed.

use crate::ParseError;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// The format of a field that is a string of bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Opaque: two hex digits a byte.
    Hex,
    /// A GID, as IPv6 text.
    Gid,
    /// IPv6 text, or IPv4 text for an address in the last four of 16 bytes.
    Ip,
    /// UTF-8 up to the first NUL. Control characters are not escaped.
    Text,
    /// A directed route, such as `0,1,5`.
    Route,
    /// One big-endian number with a bit per port, in hex.
    PortMask,
    /// A key, in hex, which views for people should hide.
    Key,
}

impl Format {
    /// Writes `bytes` as text.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write(self, bytes: &[u8], out: &mut dyn Write) -> fmt::Result {
        match (self, <[u8; 16]>::try_from(bytes)) {
            // `::1` and its like stay IPv6.
            (Self::Ip, Ok([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, a, b, c, d]))
                if a != 0 || [b, c, d] == [0; 3] =>
            {
                write!(out, "{}", Ipv4Addr::new(a, b, c, d))
            }
            (Self::Gid | Self::Ip, Ok(address)) => write!(out, "{}", Ipv6Addr::from(address)),
            (Self::Text, _) => until_nul(bytes).utf8_chunks().try_for_each(|chunk| {
                out.write_str(chunk.valid())?;
                out.write_str(if chunk.invalid().is_empty() { "" } else { "\u{fffd}" })
            }),
            (Self::Route, _) => bytes.iter().enumerate().try_for_each(|(hop, port)| {
                write!(out, "{}{port}", if hop == 0 { "" } else { "," })
            }),
            (Self::PortMask, _) => {
                let start = bytes
                    .iter()
                    .position(|&byte| byte != 0)
                    .unwrap_or(bytes.len().saturating_sub(1));
                out.write_str("0x")?;
                Self::Hex.write(&bytes[start..], out)
            }
            _ => bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}")),
        }
    }

    /// Reads what [`write`](Self::write) writes. Hex may have `0x` before it, and `:` or spaces
    /// within. A GID may be 32 such digits, or two `0x` halves. The result may be shorter than the field: a port mask belongs at its end, and all
    /// else at its start.
    ///
    /// # Errors
    /// If the text does not have this format.
    pub fn parse(self, text: &str) -> Result<Vec<u8>, ParseError> {
        let (bytes, expected) = match self {
            Self::Hex | Self::Key => (hex(text, false), "an even number of hex digits"),
            Self::PortMask => (hex(text, true), "a mask in hex"),
            Self::Gid => (gid(text), "a GID, written as an IPv6 address or as 32 hex digits"),
            Self::Ip => (text.trim().parse().ok().map(|ip| ip_bytes(ip).into()), "an IP address"),
            Self::Text => (Some(text.into()), "text"),
            Self::Route => (
                text.split(',').map(|port| port.trim().parse().ok()).collect(),
                "a route such as 0,1,5",
            ),
        };
        bytes.ok_or(ParseError::Expected(expected))
    }
}

pub(crate) fn ip_bytes(address: IpAddr) -> [u8; 16] {
    match address {
        IpAddr::V4(address) => address.to_ipv6_compatible().octets(),
        IpAddr::V6(address) => address.octets(),
    }
}

pub(crate) fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

fn gid(text: &str) -> Option<Vec<u8>> {
    let address = text.trim().parse().ok().map(|gid: Ipv6Addr| gid.octets().into());
    address.or_else(|| {
        let parts = text.split(':').map(|part| hex(part, false));
        Some(parts.collect::<Option<Vec<_>>>()?.concat()).filter(|bytes| bytes.len() == 16)
    })
}

/// An odd digit is the first byte of a number, and a mistake in a string.
fn hex(text: &str, is_number: bool) -> Option<Vec<u8>> {
    let text = text.trim();
    let digits =
        text.strip_prefix("0x").unwrap_or(text).chars().filter(|digit| !matches!(digit, ':' | ' '));
    let digits = digits.map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<Vec<_>>>()?;
    let bytes =
        digits.rchunks(2).rev().map(|pair| pair.iter().fold(0, |byte, digit| byte << 4 | digit));
    (is_number || digits.len().is_multiple_of(2)).then(|| bytes.collect())
}
