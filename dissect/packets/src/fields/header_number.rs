//! Reads a number of a header straight from its place. Most filters and columns name such fields.

use super::schema::{Route, Source, Step};
use super::{Packet, frame};
use crate::link::Forms;
use mad_codec::layout::{Number, Slot, Table, View};

/// The plan for a [`Route`] that ends at one number of a header, or at the frame's own number.
#[derive(Clone)]
pub(crate) struct HeaderNumber {
    number: &'static Number,
    /// None for the frame's number.
    place: Option<(Header, &'static Table, Slot)>,
}

#[derive(Clone, Copy)]
enum Header {
    /// With the field's name, which says whether a source made it up.
    Link(Forms, &'static str),
    /// One of the MAD's.
    Mad,
    /// The base header, whatever the class.
    PlainBase,
}

impl HeaderNumber {
    pub(super) fn of(route: &Route) -> Option<Self> {
        if let Route::Group(_, Some(spec)) = route {
            return frame::as_frame_number(spec).map(|number| Self { number, place: None });
        }
        let &Route::Table(source, table, ref steps) = route else { return None };
        let [Step { field: Some(field), name, .. }] = steps[..] else { return None };
        let header = match source {
            _ if name != field.name || field.reserved => return None,
            Source::Link => Header::Link(Forms::of(table), name),
            Source::InfiniBandLink => Header::Link(Forms::on_infiniband(table), name),
            Source::Header => Header::Mad,
            Source::PlainBaseHeader => Header::PlainBase,
            _ => return None,
        };
        let slot = Slot::of(table, field)?;
        Some(Self { number: slot.number(), place: Some((header, table, slot)) })
    }

    #[inline(always)]
    pub fn number(&self) -> &'static Number {
        self.number
    }

    #[inline(always)]
    pub fn read(&self, packet: &Packet) -> Option<u64> {
        let Some((header, table, slot)) = &self.place else { return Some(packet.frame.number) };
        let view = match *header {
            Header::Link(forms, name) => {
                let start = packet.link.start_of(forms)?;
                packet
                    .observed_field(table, name)
                    .then(|| View::at(table, packet.frame.data, start))?
            }
            Header::Mad => packet.mad.as_ref()?.header(table)?,
            Header::PlainBase => {
                let mad = packet.mad.as_ref()?;
                View::at(table, mad.bytes(), 0).with_given(mad.given())
            }
        };
        slot.read(&view)
    }
}
