//! Writes through the field tables. `maddump -T json` has a faster writer of its own, and a test
//! holds the two equal.

use crate::layout::{Format, Kind, Layout, Numeric, Scope, Value, View, is_zero};
use crate::{Body, Mad, MadView};
use alloc::string::String;
use core::ops::Range;
use serde::ser::{Error, Serialize, SerializeMap, Serializer};

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut text = String::new();
        match *self {
            Self::Number(number, value) if number.is_json_number() => {
                return serializer.serialize_u64(value);
            }
            Self::Number(number, value) => number.digits(value, &mut text),
            Self::Bytes(format, bytes) => format.write(bytes, &mut text),
            Self::Struct(view) => return view.serialize(serializer),
            Self::List(list) => return serializer.collect_seq(list.iter().map(|it| it.value)),
        }
        .map_err(Error::custom)?;
        serializer.serialize_str(&text)
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.items().map(|item| (item.name, item.value)))
    }
}

/// An object with a member for each layer, keys included. A binary format gets the wire form.
impl Serialize for MadView<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_bytes(self.bytes());
        }
        let (body, mut layers) = (self.body(), serializer.serialize_map(None)?);
        for view in self.headers().chain(self.modifier()) {
            // A header of nothing but reserved zeros says nothing.
            if view.table().name == "mad" || view.items().next().is_some() {
                layers
                    .serialize_entry(view.table().name, &Header { mad: self, body: &body, view })?;
            }
        }
        if let Body::Attribute(item) = body
            && !matches!(item.value, Value::Struct(view) if view.items().next().is_none())
        {
            layers.serialize_entry(item.name, &item.value)?;
        }
        layers.end()
    }
}

/// As for a [`MadView`]. An attribute that is not standard is `mad.data`, in hex: to have its fields,
/// serialize a [view with your registry](crate::Registry::view).
impl Serialize for Mad {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        MadView::lenient(&self.encode().map_err(Error::custom)?).serialize(serializer)
    }
}

/// A header's fields, and then the bytes of the MAD that no layout reads.
struct Header<'a> {
    mad: &'a MadView<'a>,
    body: &'a Body<'a>,
    view: View<'a>,
}

impl Serialize for Header<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { mad, body, view } = *self;
        let hex = |range: &Range<usize>| Value::Bytes(Format::Hex, &mad.bytes()[range.clone()]);
        let mut fields = serializer.serialize_map(None)?;
        view.items().try_for_each(|item| fields.serialize_entry(item.name, &item.value))?;
        let is_base = view.table().name == "mad";
        if is_base && mad.given().mask().is_none() {
            fields.serialize_entry("length", &mad.bytes().len())?;
        }
        if let ("mad", Body::Opaque(data)) | ("rmpp", Body::Segment(data)) =
            (view.table().name, body)
        {
            fields.serialize_entry("data", &hex(data))?;
        }
        let rest = mad.trailing(body);
        if is_base && !is_zero(&mad.bytes()[rest.clone()]) && mad.given().has_bytes(rest.clone()) {
            fields.serialize_entry("trailing", &hex(&rest))?;
        }
        fields.end()
    }
}

pub fn serialize_layout<L: Layout, S: Serializer>(
    layout: &L,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let bytes = layout.encode().map_err(Error::custom)?;
    if !serializer.is_human_readable() {
        return serializer.serialize_bytes(&bytes);
    }
    let view = L::view(&bytes);
    view.within(Scope { hop_count: hops_in_use(view), ..Scope::default() }).serialize(serializer)
}

/// With no MAD to give the hop count, it is that of the layout's longest route.
fn hops_in_use(view: View<'_>) -> u8 {
    let fields = view.table().fields.iter();
    let routes = fields.filter(|field| matches!(field.kind, Kind::Bytes(Format::Route)));
    let hops = routes.filter_map(|field| {
        view.room()[view.item(field)?.range()].iter().rposition(|&port| port != 0)
    });
    hops.max().unwrap_or(0).try_into().unwrap_or(u8::MAX)
}

pub fn serialize_number<N: Numeric, S: Serializer>(
    number: &N,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if !serializer.is_human_readable() {
        return serializer.serialize_u64(number.to_raw());
    }
    Value::Number(&N::NUMBER, number.to_raw()).serialize(serializer)
}
