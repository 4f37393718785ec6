//! Reads an integer field from text.

use super::number::{Meaning, Name, Number, Radix};
use super::{Format, Sensitivity};
use crate::{ParseError, Status};

impl Number {
    /// Reads a decimal, `0x` or `0b` number, the name of a value, flag names joined by `|`, or a
    /// [printed form](Self::printed).
    ///
    /// # Errors
    /// If the text is none of these, is too wide for the field, or can be two values. The rate `10`
    /// is such a text: code 10 is 120 Gb/s.
    pub fn parse(&self, text: &str) -> Result<u64, ParseError> {
        match self.each_flag(text, Self::parse_one)? {
            value if value > self.max() => Err(ParseError::TooWide { value, bits: self.bits }),
            value => Ok(value),
        }
    }

    /// The value that other tools print as `text`, where that is no plain number:
    ///
    /// - an amount without its unit, such as the rate `100`, the MTU `2048` or the width `4`;
    /// - hex without `0x`, if the field is a key or has 64 bits in hex, and all its digits are there:
    ///   `ffff`, `0002c90300001234` or `0002:c903:0000:1234`;
    /// - a GUID of any length in hex, or after ibnetdiscover's `H-`, `S-` or `R-`.
    pub fn printed(&self, text: &str) -> Option<u64> {
        let text = text.trim();
        let mut amounts = self.amounts(text);
        match (amounts.next(), amounts.next()) {
            (Some(name), None) => Some(name.value),
            _ => self.bare_hex(text),
        }
    }

    /// The names that are `digits` and a unit.
    fn amounts(&self, digits: &str) -> impl Iterator<Item = &'static Name> {
        let names = match self.meaning {
            Meaning::Names(names) | Meaning::Flags(names) => names,
            _ => &[],
        };
        names.iter().filter(move |name| name.digits() == Some(digits))
    }

    /// For `FromStr`, which reads what `Display` and other tools write, and so prefers that form.
    #[doc(hidden)]
    pub fn parse_printed(&self, text: &str) -> Result<u64, ParseError> {
        self.each_flag(text, |number, text| {
            number.printed(text).map_or_else(|| number.parse(text), Ok)
        })
    }

    /// For JSON, in which a string of decimal digits is that number if it fits. Only a GUID or key that
    /// zeros pad to all its digits is hex.
    #[cfg(feature = "serde")]
    pub(crate) fn parse_decimal_first(&self, text: &str) -> Result<u64, ParseError> {
        self.each_flag(text, |number, text| {
            let is_hex = text.starts_with('0') && number.bare_hex(text).is_some();
            let decimal = text.trim().parse().ok().filter(|&it| it <= number.max() && !is_hex);
            decimal.map_or_else(|| number.parse(text), Ok)
        })
    }

    fn each_flag(
        &self,
        text: &str,
        parse: fn(&Self, &str) -> Result<u64, ParseError>,
    ) -> Result<u64, ParseError> {
        match self.meaning {
            Meaning::Flags(_) => text.split('|').try_fold(0, |all, it| Ok(all | parse(self, it)?)),
            _ => parse(self, text),
        }
    }

    fn parse_one(&self, text: &str) -> Result<u64, ParseError> {
        let text = text.trim();
        let number = integer(text);
        let mut amounts = self.amounts(text);
        if let Some(name) = amounts.next() {
            return match number.filter(|&code| code != name.value && self.is_named(code)) {
                _ if amounts.next().is_some() => Err(ParseError::Expected("a unit or a 0x code")),
                Some(code) => Err(ParseError::Ambiguous { code, name: name.text }),
                None => Ok(name.value),
            };
        }
        if let Some(hex) = self.bare_hex(text) {
            let is_in_doubt = number.is_some_and(|it| it != hex) && !text.starts_with('0');
            return if is_in_doubt { Err(HEX_OR_DECIMAL) } else { Ok(hex) };
        }
        // C reads these as octal, and OpenSM's dumps write hex so.
        if text.starts_with('0') && text.parse().is_ok_and(|decimal: u64| decimal > 7) {
            return Err(ParseError::Expected(
                "0x before hex, or decimal that does not start with 0",
            ));
        }
        let (named, expected) = match self.meaning {
            Meaning::Names(names) => (Name::find(names, text), "a number or the name of a value"),
            Meaning::Flags(names) => {
                (Name::find(names, text), "a number or flag names joined by |")
            }
            Meaning::Status => (
                Status::named(text).map(|status| status.0.into()),
                "a number or the name of a status",
            ),
            _ => (None, "a number"),
        };
        let fitting = number.filter(|&number| number <= self.max());
        fitting.or(named).or(number).ok_or(ParseError::Expected(expected))
    }

    /// Whether `value`, or each of its bits, has a name.
    fn is_named(&self, value: u64) -> bool {
        match self.meaning {
            Meaning::Flags(names) => names.iter().fold(value, |rest, it| rest & !it.value) == 0,
            _ => self.name(value).is_some(),
        }
    }

    fn bare_hex(&self, text: &str) -> Option<u64> {
        let is_guid = self.sensitivity == Some(Sensitivity::Guid) && self.bits == 64;
        if !(self.is_key || (self.bits == 64 && self.radix == Radix::Hex)) {
            return None;
        }
        let of_node = ["H-", "S-", "R-"].iter().find_map(|kind| text.strip_prefix(kind));
        let text = of_node.filter(|_| is_guid).unwrap_or(text);
        let group_len = text.split(':').next()?.len();
        let is_group = |group: &str| {
            group.len() == group_len && group.bytes().all(|digit| digit.is_ascii_hexdigit())
        };
        let groups = text.split(':').try_fold(0, |count, it| is_group(it).then_some(count + 1))?;
        if 4 * groups * group_len == self.bits {
            let bytes = Format::Hex.parse(text).ok()?;
            return Some(bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)));
        }
        u64::from_str_radix(text, 16).ok().filter(|_| is_guid)
    }
}

const HEX_OR_DECIMAL: ParseError =
    ParseError::Expected("a number with 0x, since these digits can be hex or decimal");

fn integer(text: &str) -> Option<u64> {
    match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => u64::from_str_radix(digits, 16).ok(),
        Some(("0b" | "0B", digits)) => u64::from_str_radix(digits, 2).ok(),
        _ => text.parse().ok(),
    }
}
