//! `Debug` for the types that hold the raw bytes of a MAD. Such output ends up in logs, so it has
//! no keys, and gives only the length of bytes that may hold one.

use crate::ib::common::Notice;
use crate::ib::snmp::CommunityInfo;
use crate::layout::{Format, List, Sensitivity, Value, View, is_zero};
use crate::rmpp::{Assembly, Receiver, Segments, Sender};
use crate::{Layout, Mad, MadView};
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
                let mut text = alloc::string::String::new();
                format.write(bytes, &mut text)?;
                text.fmt(f)
            }
            Self::Struct(view) => view.fmt(f),
            Self::List(list) => list.fmt(f),
        }
    }
}

impl Debug for View<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct(self.table().title);
        self.for_each_item(|item| {
            if item.field.sensitivity == Some(Sensitivity::Key) && !item.value.is_zero() {
                fields.field(item.name, &format_args!("{HIDDEN}"));
            } else {
                fields.field(item.name, &item.value);
            }
        });
        fields.finish()
    }
}

impl Debug for List<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(|entry| entry.value)).finish()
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
                match self.encode() {
                    Ok(bytes) => Self::view(&bytes).fmt(f),
                    Err(error) => f.debug_tuple(Self::TABLE.title).field(&error).finish(),
                }
            }
        }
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
