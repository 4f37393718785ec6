//! What can go wrong in decoding, encoding and parsing, and at the peer.

use crate::{Protocol, Status};
use core::fmt;

/// Why bytes could not be decoded.
///
/// ```
/// let error = mad_codec::Mad::decode(&[1, 1, 1, 1]).unwrap_err();
/// assert_eq!(error.to_string(), "mad at byte 0 needs 24 bytes, and has 4");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end within a layout.
    Short {
        /// The layout's layer.
        layer: &'static str,
        /// The byte at which it starts.
        offset: usize,
        /// Its size in bytes.
        needed: usize,
        /// The bytes from `offset` on.
        available: usize,
    },
    /// The bytes hold something other than the layout that was asked for.
    OtherLayout {
        /// The type that was asked for.
        wanted: &'static str,
        /// What is there.
        found: &'static str,
    },
    /// A [`Mad`](crate::Mad) was read whose fields have no wire form.
    Unencodable(EncodeError),
    /// deku refused a header that is whole.
    Mismatch(Mismatch),
}

/// Why a value could not be encoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EncodeError {
    /// A value has more bits than its field.
    TooWide {
        /// The layout's layer.
        layer: &'static str,
        /// The field.
        field: &'static str,
        /// Its value.
        value: u64,
        /// Its width.
        bits: usize,
    },
    /// The caller's buffer is too short.
    BufferTooSmall {
        /// Bytes to write.
        needed: usize,
        /// Size of the buffer.
        available: usize,
    },
    /// The data does not fit a MAD of this class.
    DataTooLong {
        /// Size of the data.
        len: usize,
        /// The most that fits.
        max: usize,
    },
    /// deku refused a header whose values all fit.
    Mismatch(Mismatch),
}

/// A fault in this crate: two ways of reading or writing the same bytes disagree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Mismatch {
    /// The layout that was being read or written.
    pub layer: &'static str,
    /// What disagreed.
    pub what: &'static str,
}

/// Why text is not a value of a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParseError {
    /// The text does not have the form that this describes.
    Expected(&'static str),
    /// A number has more bits than its field.
    TooWide {
        /// The number.
        value: u64,
        /// The field's width.
        bits: usize,
    },
    /// A string has more bytes than its field.
    TooLong {
        /// Size of the string.
        len: usize,
        /// Size of the field.
        max: usize,
    },
}

/// A response says that its request failed.
///
/// ```
/// use mad_codec::ib::sa::PathRecord;
/// use mad_codec::{Mad, SaStatus};
///
/// let response = Mad::get::<PathRecord>().response().with_status(SaStatus::NoRecords);
/// let error = response.check_status().unwrap_err();
/// assert_eq!(error.to_string(), "SubnAdm request failed: no records (0x0300)");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StatusError {
    /// The response's status.
    pub status: Status,
    /// The protocol, which gives the status's high byte its meaning.
    pub protocol: Protocol,
}

impl StatusError {
    pub(crate) fn check(status: Status, protocol: Protocol) -> Result<(), Self> {
        if status.is_success() { Ok(()) } else { Err(Self { status, protocol }) }
    }
}

impl fmt::Display for StatusError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { status, protocol } = *self;
        write!(f, "{protocol} request failed: {} ({status})", status.in_words(Some(protocol)))
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Short { layer, offset, needed, available } => {
                write!(f, "{layer} at byte {offset} needs {needed} bytes, and has {available}")
            }
            Self::OtherLayout { wanted, found } => write!(f, "expected {wanted}, found {found}"),
            Self::Unencodable(error) => write!(f, "the MAD does not encode: {error}"),
            Self::Mismatch(mismatch) => mismatch.fmt(f),
        }
    }
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooWide { layer, field, value, bits } => {
                write!(f, "{layer}.{field}: {}", ParseError::TooWide { value, bits })
            }
            Self::BufferTooSmall { needed, available } => {
                write!(f, "the buffer has {available} bytes, and {needed} are needed")
            }
            Self::DataTooLong { len, max } => {
                write!(f, "data: {}", ParseError::TooLong { len, max })
            }
            Self::Mismatch(mismatch) => mismatch.fmt(f),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.layer, self.what)
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expected(form) => write!(f, "expected {form}"),
            Self::TooWide { value, bits: 1 } => write!(f, "{value} does not fit in 1 bit"),
            Self::TooWide { value, bits } => write!(f, "{value} does not fit in {bits} bits"),
            Self::TooLong { len, max } => write!(f, "{len} bytes do not fit in {max}"),
        }
    }
}

impl core::error::Error for DecodeError {}
impl core::error::Error for EncodeError {}
impl core::error::Error for Mismatch {}
impl core::error::Error for ParseError {}
impl core::error::Error for StatusError {}
