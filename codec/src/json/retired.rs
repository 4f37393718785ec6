//! Writes the reserved fields that stored JSON has and today's layouts have split up.

use crate::layout::{Format, Number, Retired, Table};

use super::fields::{Place, no_room};
use super::node::{Node, Object};
use super::{Problem, value};

/// The retired fields that `object` gives.
pub fn given(table: &'static Table, object: Object) -> impl Iterator<Item = &'static Retired> {
    table.retired.iter().filter(move |retired| match object.get(retired.name) {
        None => false,
        // What is still reserved may have kept the name. It is shorter.
        Some(node) if table.field(retired.name).is_some() => has_width(node, retired),
        Some(_) => true,
    })
}

fn has_width(node: &Node, retired: &Retired) -> bool {
    let is_number = node.text().is_ok_and(|text| text.starts_with("0x"));
    !is_number && value::hex(node).is_ok_and(|bytes| 8 * bytes.len() == retired.bits)
}

pub fn write(
    bytes: &mut [u8],
    place: Place,
    retired: &Retired,
    node: &Node,
) -> Result<(), Problem> {
    let start = 8 * place.start + retired.offset;
    let end = start + retired.bits;
    if end > 8 * place.end {
        return Err(no_room());
    }
    if retired.is_bytes {
        return value::fill(&mut bytes[start / 8..end / 8], &value::hex(node)?, Format::Hex);
    }
    _ = Number::decimal(retired.bits).write(bytes, start, value::plain(node, retired.bits)?);
    Ok(())
}
