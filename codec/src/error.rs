//! What can go wrong in decoding, encoding and parsing, and at the peer.

use crate::{MgmtClass, Protocol, Status};
use thiserror::Error;

/// Why bytes could not be decoded.
///
/// ```
/// let error = mad_codec::Mad::decode(&[1, 1, 1, 1]).unwrap_err();
/// assert_eq!(error.to_string(), "mad at byte 0 needs 24 bytes, and has 4");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end within a layout.
    #[error("{layer} at byte {offset} needs {needed} bytes, and has {available}")]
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
    #[error("expected {wanted}, found {found}")]
    OtherLayout {
        /// The type that was asked for.
        wanted: &'static str,
        /// What is there.
        found: &'static str,
    },
    /// A [`Mad`](crate::Mad) was read whose fields have no wire form.
    #[error("the MAD does not encode: {0}")]
    Unencodable(EncodeError),
    /// deku refused a header that is whole.
    #[error(transparent)]
    Mismatch(Mismatch),
}

/// Why a value could not be encoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// A value has more bits than its field.
    #[error("{layer}.{field}: {}", ParseError::TooWide { value: *value, bits: *bits })]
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
    #[error("the buffer has {available} bytes, and {needed} are needed")]
    BufferTooSmall {
        /// Bytes to write.
        needed: usize,
        /// Size of the buffer.
        available: usize,
    },
    /// The data does not fit a MAD of this class.
    #[error("data: {len} bytes do not fit in {max}")]
    DataTooLong {
        /// Size of the data.
        len: usize,
        /// The most that fits.
        max: usize,
    },
    /// A list has more or fewer entries than the fields that count them say.
    #[error("{layer}.{field}: the number of entries differs from their count")]
    Miscounted {
        /// The layout's layer.
        layer: &'static str,
        /// The list. The fault may lie in a list within one of its entries.
        field: &'static str,
    },
    /// The modifier counts more or fewer blocks than were given.
    #[error("the modifier's count of blocks is {counted}, not {given}; set it before the blocks")]
    BlockCount {
        /// Blocks that were given.
        given: usize,
        /// Blocks according to the modifier.
        counted: usize,
    },
    /// A layout was given in a place that is for another.
    #[error("{found} was given in place of {wanted}")]
    OtherLayout {
        /// What belongs there.
        wanted: &'static str,
        /// What was given.
        found: &'static str,
    },
    /// A key, a route or an OUI was given to a class that has no place for one.
    #[error("class {:#04x} has no {what}", u8::from(*class))]
    NotInClass {
        /// The class.
        class: MgmtClass,
        /// What was given.
        what: &'static str,
    },
    /// A request to the SA has values in its record, and no ComponentMask that makes them count.
    #[error("{layer}: the SA ignores fields that no ComponentMask selects; build it with a Query")]
    NoComponentMask {
        /// The record's layer.
        layer: &'static str,
    },
    /// deku refused a header whose values all fit.
    #[error(transparent)]
    Mismatch(Mismatch),
}

/// A fault in this crate: two ways of reading or writing the same bytes disagree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Error)]
#[non_exhaustive]
#[error("{layer}: {what}")]
pub struct Mismatch {
    /// The layout that was being read or written.
    pub layer: &'static str,
    /// What disagreed.
    pub what: &'static str,
}

/// Why text is not a value of a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Error)]
#[non_exhaustive]
pub enum ParseError {
    /// The text does not have the form that this describes.
    #[error("expected {0}")]
    Expected(&'static str),
    /// The digits are one value as a code, and another as an amount.
    #[error("this can be {name} or the code {code:#x}; write one of those")]
    Ambiguous {
        /// The digits as a code.
        code: u64,
        /// The name that starts with them.
        name: &'static str,
    },
    /// A number has more bits than its field.
    #[error("{value} does not fit in {bits} {}", if *bits == 1 { "bit" } else { "bits" })]
    TooWide {
        /// The number.
        value: u64,
        /// The field's width.
        bits: usize,
    },
    /// A string has more bytes than its field.
    #[error("{len} bytes do not fit in {max}")]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Error)]
#[non_exhaustive]
#[error("{protocol} request failed: {} ({status})", status.in_words(Some(*protocol)))]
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
