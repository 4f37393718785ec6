//! Without `-K`, output for people hides keys, and any bytes in which a key may lie unmarked.
//!
//! Senders reuse buffers, so any bytes that no layout reads may be left over from a MAD with a key.
//! A value that is all zeros is never hidden.

use mad_codec::layout::{Field, Item, Kind, Meaning, Number, Sensitivity, Value};
use mad_codec::{MadView, Method};

/// What stands in place of a hidden value.
pub const HIDDEN: &str = "(hidden; -K shows it)";

/// How much of a layout is hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hiding {
    /// Everything is shown.
    Nothing,
    /// The fields that may hold a key.
    Keys,
    /// Those, and whole attributes. An agent ignores the data of an SMP Get, which is often stale,
    /// and may send it back with a failure.
    Attributes,
}

impl Hiding {
    /// Hides keys, unless `show_keys` is set.
    #[inline]
    pub fn new(show_keys: bool) -> Self {
        if show_keys { Self::Nothing } else { Self::Keys }
    }

    /// What is hidden of the data of `mad`, where `self` holds for its headers.
    #[inline]
    pub(crate) fn in_data_of(self, mad: &MadView) -> Self {
        let is_ignored = mad.class().is_subnet_management()
            && ((mad.method() == Method::Get && !has_query(mad))
                || (mad.is_response() && !mad.status().is_success()));
        if self == Self::Keys && is_ignored { Self::Attributes } else { self }
    }

    /// Whether the attribute of `mad` is hidden as a whole. A container says which members it wants.
    #[inline]
    pub(crate) fn hides_attribute_of(self, mad: &MadView) -> bool {
        self.in_data_of(mad) == Self::Attributes && !is_container(mad)
    }

    /// Whether the value of `item` is hidden.
    #[inline(always)]
    pub fn hides(self, item: &Item) -> bool {
        let is_suspect = match (self, &item.value) {
            (Self::Nothing, _) => false,
            (Self::Attributes, Value::Struct(_) | Value::List(_)) => true,
            (_, Value::Struct(_) | Value::List(_)) if item.field.choice.is_some() => false,
            _ => may_hold_key(item.field, item.name),
        };
        is_suspect && !item.value.is_zero()
    }
}

/// Whether the item `name` that `field` gives is a key, or bytes that no layout reads.
#[inline(always)]
pub(crate) fn may_hold_key(field: &Field, name: &str) -> bool {
    if field.reserved {
        // A few reserved bits share their byte with fields that the sender wrote.
        return !(1..8).contains(&field.bits);
    }
    field.sensitivity == Some(Sensitivity::Key)
        || field.bytes_name() == Some(name)
        // Private data is what an application chose to send, and often says why it was refused.
        || (field.choice.is_some() && name == field.name && name != "private_data")
}

/// Whether the field is shown whatever its value, since it is neither reserved nor a key.
pub(crate) fn is_always_shown(field: &Field) -> bool {
    !field.reserved && !may_hold_key(field, field.name)
}

/// Whether the data of a Get of this attribute says what is wanted, such as a register.
#[inline]
pub(crate) fn has_query(mad: &MadView) -> bool {
    mad.definition().is_some_and(|attribute| attribute.has_query)
}

/// Whether the attribute is a list of others, each of which starts with its ID.
#[inline]
pub(crate) fn is_container(mad: &MadView) -> bool {
    let first = mad.definition().and_then(|attribute| attribute.response_layout()?.fields.first());
    first.is_some_and(|field| {
        matches!(field.kind, Kind::Number(Number { meaning: Meaning::Attribute, .. }))
    })
}
