//! Reads with `maddump encode`'s reader. serde has no warnings, so that program's are errors here.

use super::fields::{Place, Writer};
use super::layers::Layers;
use super::node::Node;
use super::{MAX_MESSAGE_LEN, Problem, body, mad, value};
use crate::layout::{Field, Layout, Numeric, Scope, Table};
use crate::{Mad, Registry};
use alloc::{vec, vec::Vec};
use core::fmt;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, Visitor};

/// Takes what `maddump encode` takes, and ignores the layers around the MAD.
impl<'de> Deserialize<'de> for Mad {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Registry::STANDARD.deserialize(deserializer)
    }
}

/// Reads a MAD that may have any attribute of this registry.
impl<'de> DeserializeSeed<'de> for &'static Registry {
    type Value = Mad;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Mad, D::Error> {
        let bytes = wire_form(deserializer, |node| mad_bytes(self, node))?;
        Mad::decode(&bytes).map_err(Error::custom)
    }
}

fn mad_bytes(registry: &'static Registry, node: &Node) -> Result<Vec<u8>, Problem> {
    let layers = Layers::sort(registry, node.object()?)?;
    if !layers.has_mad() {
        return Err(Problem::new("this frame has no MAD"));
    }
    if layers.has("log") {
        return Err(Problem::new("a log gives only part of a MAD").under("log"));
    }
    let (bytes, warnings) = mad::build(&layers, &mut 0, MAX_MESSAGE_LEN)?;
    warnings.into_iter().next().map_or(Ok(bytes), Err)
}

pub fn deserialize_layout<'de, L: Layout, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<L, D::Error> {
    L::decode(&wire_form(deserializer, |node| layout_bytes(L::TABLE, node))?).map_err(Error::custom)
}

fn layout_bytes(table: &'static Table, node: &Node) -> Result<Vec<u8>, Problem> {
    let scope = Scope::default();
    let mut bytes = vec![0; body::needed(table, scope, node, &mut Vec::new())];
    let place = Place { table, start: 0, end: bytes.len(), scope };
    let mut writer = Writer::new(scope.registry, &mut bytes);
    // Padding lies outside the layout.
    writer.layout(place, node.object()?, &[Field::PADDING.name])?;
    writer.warnings.pop().map_or(Ok(bytes), Err)
}

pub fn deserialize_number<'de, N: Numeric, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<N, D::Error> {
    let node = if deserializer.is_human_readable() {
        Node::deserialize(deserializer)?
    } else {
        Node::Unsigned(u64::deserialize(deserializer)?)
    };
    let value = value::number(&node, &N::NUMBER, &Scope::default()).map_err(Error::custom)?;
    value::doubt(&node, &N::NUMBER, value)
        .map_or(Ok(N::from_raw(value)), |it| Err(Error::custom(it)))
}

/// The bytes that `build` makes of a text format's value, or those that a binary format has.
fn wire_form<'de, D: Deserializer<'de>>(
    deserializer: D,
    build: impl FnOnce(&Node) -> Result<Vec<u8>, Problem>,
) -> Result<Vec<u8>, D::Error> {
    if deserializer.is_human_readable() {
        build(&Node::deserialize(deserializer)?).map_err(Error::custom)
    } else {
        deserializer.deserialize_byte_buf(WireForm)
    }
}

struct WireForm;

impl Visitor<'_> for WireForm {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("bytes")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.into())
    }
}
