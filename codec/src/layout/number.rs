//! How an integer field is read, shown, explained and parsed.

use super::{Scope, Sensitivity, bits};
use crate::{Status, StatusCode};
use core::fmt::{self, Write};

/// The format of an integer field.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Number {
    /// Width, from 1 to 64.
    pub bits: usize,
    /// The base that it is shown in.
    pub radix: Radix,
    /// What its values mean.
    pub meaning: Meaning,
    /// Whether it is a key that views for people should hide.
    pub secret: bool,
    pub(crate) sensitivity: Option<Sensitivity>,
    /// Whether it is a P_Key or Q_Key, which some tools print in hex without `0x`.
    #[doc(hidden)]
    pub is_key: bool,
    /// Whether it is little-endian, with offsets that count from the low bit of a byte.
    pub lsb_first: bool,
}

/// The base that a number is shown in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Radix {
    /// Base 10.
    Decimal,
    /// Base 16, with `0x` and all the field's digits.
    Hex,
}

/// What the values of a field mean.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Meaning {
    /// No more than the number.
    None,
    /// Values have names.
    Names(&'static [Name]),
    /// Bits have names.
    Flags(&'static [Name]),
    /// A function puts a value in words.
    Words(fn(u64, &mut dyn Write) -> fmt::Result),
    /// A function puts a value in words that depend on the MAD around it.
    InScope(fn(u64, &Scope, &mut dyn Write) -> fmt::Result),
    /// A MAD's status, which depends on its class.
    Status,
    /// A MAD's attribute ID, which depends on its class.
    Attribute,
    /// A ComponentMask, which depends on the record.
    Components,
}

/// The name of a value or a bit.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Name {
    /// The value, or the bit's mask.
    pub value: u64,
    /// The Rust identifier.
    pub ident: &'static str,
    /// How it is shown.
    pub text: &'static str,
}

/// What can follow the digits of a name that is an amount, and how many of the least unit that is.
const UNITS: [(&str, u32); 8] = [
    ("", 1),
    ("X", 1),
    ("B", 1),
    ("-bit", 1),
    (" Mb/s", 1),
    ("G", 1_000),
    (" Gb/s", 1_000),
    (" Tb/s", 1_000_000),
];

impl Name {
    #[doc(hidden)]
    #[inline]
    pub const fn new(value: u64, ident: &'static str, text: &'static str) -> Self {
        Self { value, ident, text }
    }

    /// For a name that is an amount, such as `2.5 Gb/s`, its digits and the size of its unit.
    fn as_amount(&self) -> Option<(&'static str, u32)> {
        let unit = self.text.trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
        let digits = self.text.strip_suffix(unit).filter(|digits| !digits.is_empty())?;
        UNITS.iter().find(|&&(known, _)| known == unit).map(|&(_, size)| (digits, size))
    }

    pub(super) fn digits(&self) -> Option<&'static str> {
        self.as_amount().map(|(digits, _)| digits)
    }

    /// The value that `text` spells.
    pub(crate) fn find(names: &[Self], text: &str) -> Option<u64> {
        let spells = |name: &&Self| is_spelled(name.text, text) || is_spelled(name.ident, text);
        names.iter().find(spells).map(|name| name.value)
    }
}

/// Whether `text` is `name`, whatever its case, spaces, hyphens and underscores.
pub fn is_spelled(name: &str, text: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(name).eq(letters(text))
}

impl Number {
    /// A plain decimal number of this width.
    ///
    /// # Panics
    /// Unless `bits` is from 1 to 64.
    pub const fn decimal(bits: usize) -> Self {
        assert!(bits >= 1 && bits <= 64);
        Self {
            bits,
            radix: Radix::Decimal,
            meaning: Meaning::None,
            secret: false,
            sensitivity: None,
            is_key: false,
            lsb_first: false,
        }
    }

    /// A plain hexadecimal number of this width.
    ///
    /// # Panics
    /// Unless `bits` is from 1 to 64.
    pub const fn hex(bits: usize) -> Self {
        Self { radix: Radix::Hex, ..Self::decimal(bits) }
    }

    #[doc(hidden)]
    pub const fn sensitive(self, why: Sensitivity) -> Self {
        Self { secret: matches!(why, Sensitivity::Key), sensitivity: Some(why), ..self }
    }

    /// Whether JSON has it as a number. A wider one is a string, since a double would round it.
    #[inline]
    pub const fn is_json_number(&self) -> bool {
        self.bits <= f64::MANTISSA_DIGITS as usize
    }

    /// The largest value.
    #[inline]
    pub const fn max(&self) -> u64 {
        bits::max(self.bits)
    }

    /// The number at a bit offset that a table gives. Bytes past the end read as zero.
    #[inline(always)]
    pub fn read(&self, bytes: &[u8], offset: usize) -> u64 {
        bits::read(bytes, offset, self.bits, self.lsb_first)
    }

    /// Writes `value` at a bit offset that a table gives. Returns `false` if it is too wide or the
    /// bytes end too soon.
    #[inline(always)]
    #[must_use]
    pub fn write(&self, bytes: &mut [u8], offset: usize, value: u64) -> bool {
        offset % 8 + self.bits <= 64 && bits::write(bytes, offset, self.bits, self.lsb_first, value)
    }

    /// The name of `value`, if values have names and this one does.
    #[inline]
    pub fn name(&self, value: u64) -> Option<&'static str> {
        let Meaning::Names(names) = self.meaning else { return None };
        names.iter().find(|name| name.value == value).map(|name| name.text)
    }

    /// The amount that the name of `value` is, in bytes, lanes, bits or Mb/s: 2,500 for `2.5 Gb/s`.
    pub fn amount(&self, value: u64) -> Option<u32> {
        let (Meaning::Names(names) | Meaning::Flags(names)) = self.meaning else { return None };
        let (digits, size) = names.iter().find(|name| name.value == value)?.as_amount()?;
        Some((digits.parse::<f32>().ok()? * size as f32) as u32)
    }

    /// Writes `value` in this field's base.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn digits(&self, value: u64, out: &mut dyn Write) -> fmt::Result {
        match self.radix {
            Radix::Decimal => write!(out, "{value}"),
            Radix::Hex => write!(out, "0x{value:0width$x}", width = self.bits.div_ceil(4)),
        }
    }

    /// Writes what `value` means, or nothing if the number says it all.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn explain(&self, value: u64, scope: &Scope, out: &mut dyn Write) -> fmt::Result {
        match self.meaning {
            Meaning::None => Ok(()),
            Meaning::Names(_) => out.write_str(self.name(value).unwrap_or_default()),
            Meaning::Flags(names) => {
                write_flags(names.iter().map(|name| (name.value, name.text)), value, out)
            }
            Meaning::Words(words) => words(value, out),
            Meaning::InScope(words) => words(value, scope, out),
            Meaning::Status if value == 0 => {
                out.write_str(StatusCode::Success.name().unwrap_or_default())
            }
            Meaning::Status => write!(out, "{}", Status(value as u16).in_words(scope.protocol)),
            Meaning::Attribute => {
                let attribute = scope
                    .protocol
                    .and_then(|protocol| scope.registry.attribute(protocol, value as u16));
                out.write_str(attribute.map_or("", |attribute| attribute.name))
            }
            Meaning::Components => {
                match scope.attribute.and_then(|attribute| attribute.request_layout()) {
                    Some(record) => record.write_components(value, out),
                    None => Ok(()),
                }
            }
        }
    }
}

/// Writes the names of the masks that `value` has, and its other bits in hex.
pub(crate) fn write_flags(
    names: impl Iterator<Item = (u64, &'static str)>,
    value: u64,
    out: &mut dyn Write,
) -> fmt::Result {
    let (mut unnamed, mut separator) = (value, "");
    for (mask, name) in names.filter(|(mask, _)| value & mask != 0) {
        out.write_str(separator)?;
        out.write_str(name)?;
        unnamed &= !mask;
        separator = "|";
    }
    if unnamed != 0 {
        write!(out, "{separator}{unnamed:#x}")?;
    }
    Ok(())
}
