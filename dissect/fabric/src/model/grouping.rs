//! Sorts requests into groups by the value of a field.

use mad_codec::layout::{Meaning, Number};
use mad_dissect::fields::keys::HIDDEN;
use mad_dissect::fields::{Datum, Selector, summary};
use mad_dissect::{Buffer, Packet};

use super::rows::{Id, Rows};

const MAX_GROUPS: usize = 4096;

/// A longer value is cut, since thousands are kept.
const MAX_VALUE_LEN: usize = 200;

pub(crate) struct Grouping {
    pub values: Rows<String, MAX_GROUPS>,
    field: Selector,
    show_keys: bool,
}

impl Grouping {
    pub fn new(field: Selector, show_keys: bool) -> Self {
        Self { values: Rows::default(), field, show_keys }
    }

    /// The group of the field's first value, which is named with its meaning.
    pub fn group_of(&mut self, packet: &Packet) -> Option<Id> {
        let (mad, mut text, mut found) = (packet.mad?, Buffer::default(), false);
        self.field.for_each(packet, |value| {
            // A request has room for a status, but only its response has one.
            let is_status =
                matches!(value, Datum::Number(Number { meaning: Meaning::Status, .. }, _));
            if (is_status && !mad.is_response()) || std::mem::replace(&mut found, true) {
                return;
            }
            if !self.show_keys && self.field.is_hidden(packet, &value) {
                return text.push_str(HIDDEN);
            }
            value.push_for_people(&mut text);
            if let Datum::Number(number, raw) = value {
                summary::part(&mut text, 0, " ", |text| {
                    _ = number.explain(raw, &mad.scope(), text)
                });
            }
        });
        let text = found.then(|| text.as_str())?;
        let end = text.char_indices().nth(MAX_VALUE_LEN).map_or(text.len(), |(index, _)| index);
        self.values.id(&text[..end], || text[..end].into())
    }
}
