//! Reads a value as the type of the field that it is compared with.

use super::error::Mistake;
use super::syntax::Literal;
use super::test::Constant;
use crate::describe::Type;
use mad_codec::layout::{Format, Meaning, Number};
use std::net::IpAddr;

impl<'a> Literal<'a> {
    pub fn mistake(self, message: impl ToString) -> Mistake<'a> {
        Mistake::new(self.0, message)
    }

    pub fn is_quoted(self) -> bool {
        self.0.ends_with('"')
    }

    /// The bytes that it spells, without quotes and escapes. An unknown escape keeps its backslash,
    /// for the sake of regular expressions.
    pub fn bytes(self) -> Vec<u8> {
        let Some((prefix, mut rest)) =
            self.0.strip_suffix('"').and_then(|text| text.split_once('"'))
        else {
            return self.0.into();
        };
        let mut bytes = Vec::new();
        while let Some((plain, escape)) = rest.split_once('\\').filter(|_| prefix.is_empty()) {
            let hex = escape
                .strip_prefix('x')
                .and_then(|digits| u8::from_str_radix(digits.get(..2)?, 16).ok());
            let (byte, len) = match (escape.as_bytes().first(), hex) {
                (_, Some(byte)) => (byte, 3),
                (Some(b'n'), _) => (b'\n', 1),
                (Some(b'r'), _) => (b'\r', 1),
                (Some(b't'), _) => (b'\t', 1),
                (Some(&byte @ (b'"' | b'\\')), _) => (byte, 1),
                _ => (b'\\', 0),
            };
            bytes.extend(plain.bytes().chain([byte]));
            rest = &escape[len..];
        }
        bytes.extend(rest.bytes());
        bytes
    }

    pub fn text(self) -> String {
        String::from_utf8_lossy(&self.bytes()).into()
    }

    pub fn constant(self, ty: Type) -> Result<Constant, Mistake<'a>> {
        let text = self.text();
        let integer = |value: Option<i128>, expected| {
            value.map(Constant::Integer).ok_or_else(|| self.mistake(expected))
        };
        match ty {
            Type::Layer => Err(self.mistake("a layer has no value; name one of its fields")),
            Type::Number(number) => {
                self.number(number).map(|value| Constant::Integer(value.into()))
            }
            Type::Seconds | Type::Time => integer(
                nanoseconds(&text),
                "expected seconds, such as 0.25, or a time such as 250ms",
            ),
            Type::Text | Type::Bytes(Format::Text) => Ok(Constant::Bytes(self.bytes())),
            Type::Bytes(Format::Hex | Format::Key) if self.is_quoted() => {
                Ok(Constant::Bytes(self.bytes()))
            }
            Type::Ip | Type::Bytes(Format::Ip) => {
                self.address(ty, &text).map(|(bytes, _)| Constant::Bytes(bytes.into()))
            }
            Type::Bytes(Format::Gid) => {
                self.address(ty, &text).map(|(bytes, _)| Constant::Bytes(bytes.into()))
            }
            Type::Bytes(format) => {
                let bytes = format.parse(&text).map_err(|error| self.mistake(error))?;
                Ok(Constant::Bytes(super::test::significant(format, &bytes).into()))
            }
        }
    }

    /// The lowest and highest value that it stands for. They differ for a subnet such as `10.0.0.0/8`.
    pub fn bounds(self, ty: Type) -> Result<(Constant, Constant), Mistake<'a>> {
        let text = self.text();
        let is_address = matches!(ty, Type::Ip | Type::Bytes(Format::Ip | Format::Gid));
        let Some((address, prefix)) = text.split_once('/').filter(|_| is_address) else {
            return self.constant(ty).map(|constant| (constant.clone(), constant));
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

    pub fn number(self, number: &Number) -> Result<u64, Mistake<'a>> {
        let text = self.text();
        let truth = ["false", "true"]
            .iter()
            .position(|word| number.bits == 1 && text.eq_ignore_ascii_case(word));
        truth
            .map(|truth| Ok(truth as u64))
            .unwrap_or_else(|| number.parse(&without_colons(&text)))
            .map_err(|error| match number.meaning {
                Meaning::Names(names) | Meaning::Flags(names)
                    if !text.starts_with(|first: char| first.is_ascii_digit()) =>
                {
                    self.mistake(format!(
                        "{error}{}",
                        suggestion(&text, names.iter().map(|name| name.ident))
                    ))
                }
                _ => self.mistake(error),
            })
    }

    /// The 16 bytes that a field of this type has for an address, and the address's width in bits.
    fn address(self, ty: Type, text: &str) -> Result<([u8; 16], u32), Mistake<'a>> {
        match (text.parse().map_err(|_| self.mistake("expected an IP address or a GID"))?, ty) {
            (IpAddr::V6(address), _) => Ok((address.octets(), 128)),
            (IpAddr::V4(address), Type::Bytes(Format::Ip)) => {
                Ok((address.to_ipv6_compatible().octets(), 32))
            }
            (IpAddr::V4(address), _) => Ok((address.to_ipv6_mapped().octets(), 32)),
        }
    }
}

/// Ends a message with the name that is nearest to `text`.
pub(super) fn suggestion<'a>(text: &str, names: impl Iterator<Item = &'a str>) -> String {
    let text: String = text.chars().take(64).flat_map(char::to_lowercase).collect();
    let nearest = names.min_by_key(|name| strsim::osa_distance(&name.to_lowercase(), &text));
    nearest.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default()
}

/// sysfs and ibv_devinfo write a GUID as `0002:c903:0000:1234`.
fn without_colons(text: &str) -> String {
    let groups: Vec<_> = text.split(':').collect();
    let is_guid = groups.len() > 1 && groups.iter().all(|group| group.len() * groups.len() == 16);
    if is_guid { format!("0x{}", groups.concat()) } else { text.into() }
}

/// Exact, since a double cannot hold the nanoseconds of a time since 1970.
fn nanoseconds(text: &str) -> Option<i128> {
    let units = [("ns", 0), ("us", 3), ("µs", 3), ("ms", 6), ("s", 9), ("", 9)];
    let (number, places) =
        units.iter().find_map(|&(unit, places)| Some((text.strip_suffix(unit)?, places)))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    match format!("{whole}{fraction:0<places$.places$}").parse() {
        Ok(nanos)
            if number.contains(|digit: char| digit.is_ascii_digit())
                && fraction.bytes().all(|digit| digit.is_ascii_digit()) =>
        {
            Some(nanos)
        }
        _ => number
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
            .map(|number| (number * 10f64.powi(places as i32)).round() as i128),
    }
}
