//! `Debug` for the types that hold the raw bytes of a MAD. Such output ends up in logs, so it has
//! no keys, and gives only the length of bytes that may hold one.

use crate::ib::common::Notice;
use crate::ib::snmp::CommunityInfo;
use crate::layout::{Format, Item, List, Scope, Sensitivity, Value, View, is_zero};
use crate::rmpp::{Assembly, Receiver, Segments, Sender};
use crate::{Layout, Mad, MadView};
use alloc::string::String;
use core::fmt::{self, Debug, Formatter};

/// Stands in the place of a key that is set.
const HIDDEN: &str = "hidden";

struct Length<'a>(&'a [u8]);

impl Debug for Length<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}

impl Debug for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(number, 1..) if number.secret => f.write_str(HIDDEN),
            Self::Number(number, value) => number.digits(value, f),
            Self::Bytes(Format::Key, bytes) if !is_zero(bytes) => f.write_str(HIDDEN),
            Self::Bytes(Format::Hex, bytes) => Length(bytes).fmt(f),
            Self::Bytes(format, bytes) => {
                let mut text = String::new();
                format.write(bytes, &mut text)?;
                // Only text from the wire needs quotes and escapes.
                if format == Format::Text { text.fmt(f) } else { f.write_str(&text) }
            }
            Self::Struct(view) => view.fmt(f),
            Self::List(list) => list.fmt(f),
        }
    }
}

/// A value with its meaning, unless it is a key.
struct Explained<'a>(&'a Item<'a>, &'a Scope);

impl Debug for Explained<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(Item { field, value, .. }, scope) = *self;
        match *value {
            _ if field.sensitivity == Some(Sensitivity::Key) && !value.is_zero() => {
                f.write_str(HIDDEN)
            }
            Value::Number(number, value) => {
                let mut words = String::new();
                number.explain(value, scope, &mut words)?;
                match number.name(value) {
                    Some(name) => f.write_str(name),
                    None if words.is_empty() => number.digits(value, f),
                    None => number.digits(value, f).and_then(|()| write!(f, " ({words})")),
                }
            }
            Value::Bytes(Format::Hex, bytes) if field.sensitivity.is_none() => {
                Format::Hex.write(bytes, f)
            }
            // Numbers stay on one line, also in the alternate form.
            Value::List(list) if list.numbers().is_some() => write!(f, "{list:?}"),
            _ => value.fmt(f),
        }
    }
}

impl Debug for View<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct(self.table().title);
        self.for_each_item(|item| _ = fields.field(item.name, &Explained(item, self.scope())));
        fields.finish()
    }
}

impl Debug for List<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut entries = f.debug_list();
        self.for_each(|entry| _ = entries.entry(&Explained(entry, &Scope::default())));
        entries.finish()
    }
}

impl Debug for MadView<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut layers = f.debug_struct("MadView");
        self.headers().for_each(|header| _ = layers.field(header.table().name, &header));
        layers.field("data", &Length(self.data())).finish()
    }
}

impl Debug for Mad {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mad")
            .field("header", &self.header)
            .field("rmpp", &self.rmpp)
            .field("class_header", &self.class_header)
            .field("data", &Length(&self.data))
            .field("trailing", &Length(&self.trailing))
            .finish()
    }
}

/// For a layout with a key in a field of plain bytes or text.
macro_rules! as_view {
    ($($layout:ty),*) => {$(
        impl Debug for $layout {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl fmt::Display for $layout {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.display(), f)
            }
        }

        crate::impl_serde!($layout);
        crate::impl_arbitrary!($layout);
    )*};
}
as_view!(CommunityInfo, Notice);
#[cfg(feature = "omni-path")]
as_view!(crate::opa::common::OpaNotice, crate::opa::smp::OpaAggregate);

macro_rules! name_only {
    ($($name:ident $(<$life:lifetime>)?),*) => {$(
        impl Debug for $name $(<$life>)? {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
name_only!(Assembly, Receiver, Segments<'_>, Sender);
