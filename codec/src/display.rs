//! `Display` for MADs and layouts. Like `Debug`, it has no keys, and gives only the length of bytes
//! that may hold one.

use crate::layout::{Table, View};
use crate::{Body, EncodeError, Mad, MadView};
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display, Formatter};

/// Each field with its meaning, on one line or with `{:#}` on a line each. Keys are hidden.
impl Display for View<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Debug::fmt(self, f)
    }
}

/// Writes a layout through its table, given what it encodes to.
pub(crate) fn write_layout(
    table: &'static Table,
    encoded: Result<Vec<u8>, EncodeError>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    match encoded {
        Ok(bytes) => Debug::fmt(&View::at(table, &bytes, 0), f),
        Err(error) => write!(f, "{} that does not encode ({error})", table.title),
    }
}

/// One line that says what the MAD is. `{:#}` adds the fields of its attribute, with keys hidden.
impl Display for MadView<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ", self.protocol(), self.method())?;
        match self.definition() {
            Some(definition) => f.write_str(definition.name)?,
            None => write!(f, "{:#06x}", self.attr_id())?,
        }
        if self.attr_mod() != 0 {
            write!(f, ", modifier {:#x}", self.attr_mod())?;
        }
        if let Some(route) = self.route() {
            f.write_str(", route ")?;
            crate::layout::Format::Route.write(route, f)?;
        }
        write!(f, ", TID {:#x}", self.tid())?;
        if let Some(rmpp) = self.rmpp().filter(|_| self.is_segment() || self.is_rmpp_control()) {
            write!(f, ", RMPP {} {}", rmpp.r#type, rmpp.segment_number)?;
        }
        if !self.status().is_success() {
            write!(f, ": {}", self.status().in_words(Some(self.protocol())))?;
        }
        match f.alternate().then(|| self.body()) {
            Some(Body::Attribute(item)) => {
                item.views().try_for_each(|view| write!(f, "\n{view:#}"))
            }
            Some(Body::Opaque(data) | Body::Segment(data)) => write!(f, "\n{} bytes", data.len()),
            Some(Body::Empty) | None => Ok(()),
        }
    }
}

/// As for a [`MadView`].
impl Display for Mad {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.encode() {
            Ok(bytes) => Display::fmt(&MadView::lenient(&bytes), f),
            Err(error) => write!(f, "a MAD that does not encode ({error})"),
        }
    }
}
