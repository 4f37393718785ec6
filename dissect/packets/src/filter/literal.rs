//! Reads a value as the type of the field that it is compared with.

use super::date;
use super::error::Mistake;
use super::predicate::Constant;
use super::syntax::Literal;
use crate::fields::Type;
use crate::nearest_name;
use jiff::tz::TimeZone;
use mad_codec::Gid;
use mad_codec::layout::{Format, Meaning, Number};
use std::net::IpAddr;

/// Whose name a value is compared with. To tshark, digits are never anything but a plain number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Own,
    Tshark,
}

impl<'a> Literal<'a> {
    pub fn mistake(self, message: impl ToString) -> Mistake<'a> {
        Mistake::new(self.0, message)
    }

    pub fn is_quoted(self) -> bool {
        self.0.ends_with('"')
    }

    /// The bytes that it spells, without quotes and escapes.
    pub fn bytes(self) -> Vec<u8> {
        self.bytes_keeping(&[])
    }

    /// As [`bytes`](Self::bytes), but an escape that starts with one of `kept` stays as it is. So
    /// does an unknown one, for the sake of regular expressions.
    pub fn bytes_keeping(self, kept: &[char]) -> Vec<u8> {
        let Some((prefix, mut rest)) =
            self.0.strip_suffix('"').and_then(|text| text.split_once('"'))
        else {
            return self.0.into();
        };
        let mut bytes = Vec::new();
        while let Some((plain, escape)) = rest.split_once('\\').filter(|_| prefix.is_empty()) {
            let known = unescape(escape).filter(|_| !escape.starts_with(kept));
            let (meant, len) = known.unwrap_or((vec![b'\\'], 0));
            bytes.extend(plain.bytes().chain(meant));
            rest = &escape[len..];
        }
        bytes.extend(rest.bytes());
        bytes
    }

    pub fn text(self) -> String {
        String::from_utf8_lossy(&self.bytes()).into()
    }

    pub fn constant(self, ty: Type, dialect: Dialect) -> Result<Constant, Mistake<'a>> {
        let text = self.text();
        let integer = |value: Option<i128>, expected| {
            value.map(Constant::Integer).ok_or_else(|| self.mistake(expected))
        };
        match ty {
            Type::Layer => Err(self.mistake("a layer has no value; name one of its fields")),
            Type::Number(number) => {
                self.number(number, dialect).map(|value| Constant::Integer(value.into()))
            }
            Type::Time => integer(
                nanoseconds(&text).or_else(|| date::nanoseconds(&text, &TimeZone::system())),
                r#"expected seconds since 1970, or a date such as "2026-01-05 12:00:00""#,
            ),
            Type::Seconds => integer(
                nanoseconds(&text),
                "expected seconds, such as 0.25, or a time such as 250ms",
            ),
            Type::Text | Type::Bytes(Format::Text) => Ok(Constant::Bytes(self.bytes())),
            Type::Bytes(Format::Hex | Format::Key) if self.is_quoted() => {
                Ok(Constant::Bytes(self.bytes()))
            }
            Type::Bytes(Format::Hex | Format::Key) | Type::Mac => hex_bytes(&text)
                .map(Constant::Bytes)
                .ok_or_else(|| self.mistake("expected bytes in hex, such as 6d:61:64")),
            Type::Ip | Type::Bytes(Format::Ip | Format::Gid) => {
                self.address(ty, &text).map(|(bytes, _)| Constant::Bytes(bytes.into()))
            }
            Type::Bytes(format) => {
                let bytes = format.parse(&text).map_err(|error| self.mistake(error))?;
                Ok(Constant::Bytes(super::predicate::significant(format, &bytes).into()))
            }
        }
    }

    /// The lowest and highest value that it stands for. They differ for a subnet such as `10.0.0.0/8`.
    pub fn bounds(self, ty: Type, dialect: Dialect) -> Result<(Constant, Constant), Mistake<'a>> {
        let text = self.text();
        let is_address = matches!(ty, Type::Ip | Type::Bytes(Format::Ip | Format::Gid));
        let Some((address, prefix)) = text.split_once('/').filter(|_| is_address) else {
            return self.constant(ty, dialect).map(|constant| (constant.clone(), constant));
        };
        let (bytes, width) = self.address(ty, address)?;
        let free = prefix.parse().ok().and_then(|prefix| width.checked_sub(prefix));
        let free = free
            .ok_or_else(|| self.mistake(format!("expected a prefix length of at most {width}")))?;
        let (address, host) =
            (u128::from_be_bytes(bytes), u128::MAX.checked_shr(128 - free).unwrap_or(0));
        let bound = |address: u128| Constant::Bytes(address.to_be_bytes().into());
        Ok((bound(address & !host), bound(address | host)))
    }

    pub fn number(self, number: &Number, dialect: Dialect) -> Result<u64, Mistake<'a>> {
        let mut text = self.text();
        let is_octal = text.starts_with('0') && number.printed(&text).is_none();
        if dialect == Dialect::Tshark || is_octal {
            text = in_hex(&text, number.max()).ok_or_else(|| {
                self.mistake("a number that starts with 0 is octal, as in tshark, and this is not")
            })?;
        }
        let truth = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word));
        if let Some(truth) = truth.filter(|_| number.bits == 1) {
            return Ok(truth as u64);
        }
        let is_name = !text.starts_with(|first: char| first.is_ascii_digit());
        number.parse(&text).map_err(|error| match number.meaning {
            Meaning::Names(names) | Meaning::Flags(names) if is_name => {
                let hint = suggestion(&text, names.iter().map(|name| name.ident));
                self.mistake(format!("{error}{hint}"))
            }
            _ => self.mistake(error),
        })
    }

    /// The 16 bytes that a field of this type has for an address, and the address's width in bits.
    fn address(self, ty: Type, text: &str) -> Result<([u8; 16], u32), Mistake<'a>> {
        let gid = || text.parse().map(|gid: Gid| IpAddr::V6(gid.into())).ok();
        let address = text.parse().ok().or_else(gid);
        match (address.ok_or_else(|| self.mistake("expected an IP address or a GID"))?, ty) {
            (IpAddr::V6(address), _) => Ok((address.octets(), 128)),
            (IpAddr::V4(address), Type::Bytes(Format::Ip)) => {
                Ok((address.to_ipv6_compatible().octets(), 32))
            }
            (IpAddr::V4(address), _) => Ok((address.to_ipv6_mapped().octets(), 32)),
        }
    }
}

/// Ends a message with the name that is nearest to `text`, if one is near.
pub(super) fn suggestion<'a>(text: &str, names: impl Iterator<Item = &'a str>) -> String {
    nearest_name(text, names).map(|name| format!("; the nearest is `{name}`")).unwrap_or_default()
}

/// What the text after a backslash stands for, and how much of it does so. The escapes are C's.
fn unescape(escape: &str) -> Option<(Vec<u8>, usize)> {
    let number = |start: usize, radix, most| {
        let digits = escape[start..].chars().take(most).take_while(|digit| digit.is_digit(radix));
        let end = start + digits.count();
        Some((u32::from_str_radix(&escape[start..end], radix).ok()?, end))
    };
    let byte = |(value, len)| Some((vec![u8::try_from(value).ok()?], len));
    let character = |digits| {
        let (value, len) = number(1, 16, digits).filter(|&(_, len)| len > digits)?;
        Some((char::from_u32(value)?.to_string().into(), len))
    };
    let meant = match *escape.as_bytes().first()? {
        b'0'..=b'7' => return byte(number(0, 8, 3)?),
        b'x' => return byte(number(1, 16, 2)?),
        b'u' => return character(4),
        b'U' => return character(8),
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        itself @ (b'"' | b'\'' | b'\\') => itself,
        _ => return None,
    };
    Some((vec![meant], 1))
}

/// Groups of hex digits between `:`, `-` or `.`. A group is whole bytes, or one digit for a byte.
fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let digits = ["0x", "0X", ":"].iter().find_map(|prefix| text.strip_prefix(prefix));
    let group = |group: &str| match group.len() {
        0 => None,
        1 => Format::Hex.parse(&format!("0{group}")).ok(),
        _ => Format::Hex.parse(group).ok(),
    };
    let groups: Option<Vec<_>> = digits.unwrap_or(text).split([':', '-', '.']).map(group).collect();
    groups.map(|groups| groups.concat())
}

/// A position or a length in a slice.
pub(super) fn index(text: &str) -> Option<usize> {
    Number::decimal(64).parse(&in_hex(text, u64::MAX)?).ok()?.try_into().ok()
}

/// Rewrites decimal and octal digits in hex, which has one reading. Other text stays as it is, and so
/// does a decimal above `max`, which may be a name. `09` is no number.
fn in_hex(text: &str, max: u64) -> Option<String> {
    let digits = text.strip_prefix('+').unwrap_or(text);
    let value = if digits.starts_with('0') && digits.bytes().all(|digit| digit.is_ascii_digit()) {
        Some(u64::from_str_radix(digits, 8).ok()?)
    } else {
        text.parse().ok().filter(|&value| value <= max)
    };
    Some(value.map_or_else(|| text.into(), |value| format!("{value:#x}")))
}

/// Exact, since a double cannot hold the nanoseconds of a time since 1970.
fn nanoseconds(text: &str) -> Option<i128> {
    let units = [("ns", 0), ("us", 3), ("µs", 3), ("ms", 6), ("s", 9), ("", 9)];
    let (number, places) =
        units.iter().find_map(|&(unit, places)| Some((text.strip_suffix(unit)?, places)))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let is_decimal = number.contains(|digit: char| digit.is_ascii_digit())
        && fraction.bytes().all(|digit| digit.is_ascii_digit());
    if is_decimal && let Ok(nanos) = format!("{whole}{fraction:0<places$.places$}").parse() {
        return Some(nanos);
    }
    let real = number.parse::<f64>().ok().filter(|real| real.is_finite())?;
    Some((real * 10f64.powi(places as i32)).round() as i128)
}
