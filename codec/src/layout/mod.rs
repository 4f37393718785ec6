//! Field tables: what a layout holds, and views that read it in place.
//!
//! Every header and attribute is a deku struct that also implements [`Layout`]. Its [`Table`] lists
//! each field's name, position and format, so that a program can show or filter any of them without
//! knowing the type. A [`View`] reads borrowed bytes through a table, with no allocation.
//!
//! ```
//! use mad_codec::layout::Value;
//! use mad_codec::{Layout, RmppHeader};
//!
//! let view = RmppHeader::view(&[1, 1, 0xfb, 0, 0, 0, 0, 7, 0, 0, 1, 0x78]);
//! assert_eq!(view.get(RmppHeader::SEGMENT_NUMBER), Some(7));
//!
//! let last = view.items().last().unwrap();
//! assert_eq!((last.name, last.offset), ("payload_length", 64));
//! assert!(matches!(last.value, Value::Number(_, 376)));
//! ```

mod accessor;
mod bits;
mod choice;
mod component;
#[cfg(feature = "cross-check")]
mod cross_check;
mod field;
mod format;
mod given;
mod leaves;
mod list;
mod number;
mod parse;
mod retired;
mod sensitivity;
mod slot;
mod table;
mod view;
mod wire;

pub use crate::error::Mismatch;
pub use accessor::Accessor;
pub use choice::Choice;
pub use component::Component;
pub use field::{Count, Field, Index, Kind, Rule, Summary};
pub use format::Format;
pub(crate) use format::{ip_bytes, until_nul};
pub use given::Given;
pub use list::List;
pub use mad_codec_derive::Layout;
pub(crate) use number::write_flags;
pub use number::{Meaning, Name, Number, Radix, is_spelled};
pub use retired::Retired;
pub use sensitivity::Sensitivity;
pub use slot::{Slot, Window};
pub use table::Table;
pub use view::{Item, Scope, Value, View, is_zero};
pub(crate) use wire::Numeric;
pub use wire::Wire;

use crate::{DecodeError, EncodeError};
use alloc::{vec, vec::Vec};
use core::fmt;
use deku::{DekuContainerRead, DekuContainerWrite};
use wire::Place;

/// What the derive and the type macros expand to.
#[doc(hidden)]
pub mod derived {
    pub use super::wire::Numeric;
    pub use super::wire::{
        Place, Size, Visitor, Wire, read_tail, tail_bits, visit_all, write_counted, write_tail,
    };
    pub use super::{Accessor, Field, Kind, Layout, Meaning, Retired, Sensitivity, Table};
    pub use crate::Definition;
    pub use crate::definition::{NoAttribute, Probe};
    pub use crate::types::macros::{bits_of, compare_codes, write_named};
    pub use deku;
}

/// A header or attribute with a bit-exact wire form. Implement it with the
/// [derive](macro@Layout).
pub trait Layout: Wire + Clone + Default {
    /// The layout's fields.
    const TABLE: &'static Table;

    /// Size in bytes or, for a layout that ends in a `Vec`, the size before it.
    const LEN: usize;

    /// The attribute that it is the body of, if it implements [`Attribute`](crate::Attribute).
    #[doc(hidden)]
    const OWN_DEFINITION: Option<&'static crate::Definition>;

    /// Reads the layout from the start of `bytes`, and ignores what follows it.
    ///
    /// # Errors
    /// If `bytes` is too short.
    #[inline]
    fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        // With the length known, no field needs a check of its own.
        if bytes.len() >= Self::LEN && const { Self::TABLE.tail.is_none() } {
            return Ok(Self::read(bytes, Place::START));
        }
        Self::view(bytes).decode()
    }

    /// A view that reads fields from the start of `bytes` on demand.
    #[inline]
    fn view(bytes: &[u8]) -> View<'_> {
        View::at(Self::TABLE, bytes, 0)
    }

    /// Bytes that this value takes on the wire.
    #[inline]
    fn encoded_len(&self) -> usize {
        Self::LEN + self.tail_bits().div_ceil(8)
    }

    /// The wire form.
    ///
    /// # Errors
    /// If a value is too wide for its field, or a `Vec` disagrees with the fields that count it.
    fn encode(&self) -> Result<Vec<u8>, EncodeError> {
        let mut bytes = vec![0; self.encoded_len()];
        self.encode_into(&mut bytes)?;
        Ok(bytes)
    }

    /// Writes the wire form to the start of `buffer`, and returns its length.
    ///
    /// # Errors
    /// As for [`encode`](Self::encode), or if `buffer` is too short.
    #[inline]
    fn encode_into(&self, buffer: &mut [u8]) -> Result<usize, EncodeError> {
        let (needed, available) = (self.encoded_len(), buffer.len());
        let bytes = buffer.get_mut(..needed);
        let bytes = bytes.ok_or(EncodeError::BufferTooSmall { needed, available })?;
        if self.write(bytes, Place::START) {
            Ok(needed)
        } else {
            Err(leaves::why_unwritten(self, bytes))
        }
    }

    /// Shows each field with its meaning, as a [`View`] does, and hides keys. It is the `Display` of
    /// this crate's layouts, and serves for yours too.
    fn display(&self) -> impl fmt::Display {
        Shown(self)
    }
}

struct Shown<'a, L>(&'a L);

impl<L: Layout> fmt::Display for Shown<'_, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::display::write_layout(L::TABLE, self.0.encode(), f)
    }
}

/// A layout that deku can read and write too.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a whole deku struct",
    note = "a layout derives `Clone`, `PartialEq`, and `DekuRead` and `DekuWrite` of deku 0.20"
)]
pub trait Declared:
    Layout + PartialEq + DekuContainerWrite + for<'a> DekuContainerRead<'a>
{
}

#[diagnostic::do_not_recommend]
impl<L: Layout + PartialEq + DekuContainerWrite + for<'a> DekuContainerRead<'a>> Declared for L {}
