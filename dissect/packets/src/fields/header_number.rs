//! Reads a number of a header straight from its place. Most filters and columns name such fields.

use super::schema::{Route, Source, Step};
use super::{Datum, Packet};
use crate::link::Forms;
use mad_codec::layout::{Slot, Table, View};

/// The plan for a [`Route`] that ends at one number of a header.
#[derive(Clone)]
pub(super) struct HeaderNumber {
    slot: Slot,
    table: &'static Table,
    header: Header,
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
    pub fn of(route: &Route) -> Option<Self> {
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
        Some(Self { slot: Slot::of(table, field)?, table, header })
    }

    /// Visits the number, if the packet has it.
    #[inline(always)]
    pub fn visit(&self, packet: &Packet, visit: &mut impl FnMut(Datum<'_>)) {
        if let Some(value) = self.read(packet) {
            visit(Datum::Number(self.slot.number(), value));
        }
    }

    #[inline(always)]
    fn read(&self, packet: &Packet) -> Option<u64> {
        let view = match self.header {
            Header::Link(forms, name) => {
                let start = packet.link.start_of(forms)?;
                packet
                    .observed_field(self.table, name)
                    .then(|| View::at(self.table, packet.frame.data, start))?
            }
            Header::Mad => packet.mad.as_ref()?.header(self.table)?,
            Header::PlainBase => {
                let mad = packet.mad.as_ref()?;
                View::at(self.table, mad.bytes(), 0).with_given(mad.given())
            }
        };
        self.slot.read(&view)
    }
}
