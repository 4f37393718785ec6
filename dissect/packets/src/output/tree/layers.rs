//! Starts the rows of each layer of a packet.

use super::Tree;
use super::groups::GroupRows;
use super::plan::{Heading, Place, Plan, heading, headline};
use super::rows::Rows;
use super::walk::{At, Walk};
use crate::fields::keys::Hiding;
use crate::fields::text::push_decimal;
use crate::fields::{Datum, Layer, Origin, Packet, Part, Read, has_items, summary};
use crate::plan::Plans;
use crate::{Buffer, Evidence};
use mad_codec::layout::{List, View};
use std::ops::Range;

/// The plans with full names, and then those with short ones.
static LAYOUTS: [Plans<(Heading, Plan)>; 2] = [const { Plans::new() }; 2];

/// The index of a record, and the count of them all.
type Position = (usize, usize);

pub(super) fn packet<'b>(tree: &Tree, packet: &Packet, rows: impl Rows<'b>) {
    let failed = packet.mad.is_some_and(|mad| !mad.status().is_success() && !mad.is_rmpp_control())
        && summary::is_failure(packet);
    let mask = packet.message().as_ref().and_then(summary::query_mask);
    let mut walk = Walk::new(rows, failed);
    packet.for_each_layer(&mut |layer| {
        let is_open = tree.layers.is_empty() || is_chosen(tree, layer);
        if let Some(read) = layer.read {
            if let Some(mask) = mask {
                walk.selected = selected_bits(packet, layer, mask);
            }
            layouts(&mut walk, tree, packet, layer, read, is_open);
        }
        if let Some(group) = layer.group {
            walk.origin = Origin::Frame(0);
            let (walk, needs_heading) = (&mut walk, layer.read.is_none());
            group.emit_to(
                packet,
                &mut GroupRows { walk, tree, packet, group, needs_heading, is_open },
            );
        }
    });
}

#[inline(never)]
fn is_chosen(tree: &Tree, layer: &Layer) -> bool {
    tree.layers.iter().any(|name| name == layer.name)
}

/// Those of the MAD that a query's ComponentMask selects, if `layer` is its record.
#[inline(never)]
fn selected_bits(packet: &Packet, layer: &Layer, mask: u64) -> Option<Vec<Range<usize>>> {
    let record = packet.attribute().filter(|it| it.name == layer.name)?.views().next()?;
    let (start, mut selected) = (8 * record.range().start, Vec::new());
    record.table().for_each_component(&mut |component| {
        if component.mask & mask != 0 {
            selected.push(start + component.offset..start + component.offset + component.bits);
        }
    });
    // What follows the fixed part, such as the GIDs of a MultiPathRecord, is always meant.
    selected.push(start + 8 * record.table().len..8 * record.range().end);
    Some(selected)
}

/// The rows of the layout, records or blocks that a layer has.
fn layouts<'b>(
    walk: &mut Walk<impl Rows<'b>>,
    tree: &Tree,
    packet: &Packet,
    layer: &Layer,
    read: Read,
    is_open: bool,
) {
    let (hiding, at) = (Hiding::new(tree.show_keys), At::layer(layer.name));
    walk.origin = layer.origin;
    (walk.hiding, walk.evidence) = match (layer.part, &packet.mad) {
        (Part::Link, _) => (Hiding::Nothing, packet.frame.evidence),
        (Part::Data, Some(mad)) if hiding.hides_attribute_of(mad) => {
            walk.rows.begin(0, false);
            walk.rows.text().push_str(layer.name);
            return walk.hidden(at, Datum::Layer, packet.attribute().map(|item| item.range()));
        }
        (Part::Data, Some(mad)) => (hiding.in_data_of(mad), Evidence::CAPTURED),
        _ => (hiding, Evidence::CAPTURED),
    };
    let mut layout = |view: &View, position: Option<Position>| {
        let table = view.table();
        let (heading, plan) = LAYOUTS[usize::from(tree.short_names)].get(table, || {
            let place = Place::top(tree.short_names).inside(table.name, 0);
            (heading(table.name, table.doc), Plan::new(table, place))
        });
        walk.rows.begin(0, false);
        match position {
            Some(position) => push_record_heading(view, position, walk.hiding, walk.rows.text()),
            None => heading.push_to(walk.rows.text()),
        }
        walk.end(at, Datum::Layer, || Some(view.range()), false);
        if is_open {
            walk.members(view, plan);
        }
        walk.rows.text().pass_on();
    };
    match read {
        // A header of nothing but reserved zeros says nothing.
        Read::One(view) if view.table().fields.iter().all(|it| it.reserved) && !has_items(view) => {
        }
        Read::One(view) => layout(view, None),
        Read::Several(list) => for_each_record(list, &mut layout),
    }
}

/// Visits each with its position, if there are several.
#[inline(never)]
fn for_each_record(list: &List, visit: &mut dyn FnMut(&View, Option<Position>)) {
    let count = list.iter().count();
    for (index, view) in list.iter().flat_map(|entry| entry.views()).enumerate() {
        visit(&view, (count > 1).then_some((index, count)));
    }
}

/// Such as `path_record 2 of 5: `, and then its summary if it has one.
fn push_record_heading(view: &View, (index, count): Position, hiding: Hiding, out: &mut Buffer) {
    out.extend([view.table().name, " "]);
    push_decimal(out, index as u64 + 1);
    out.push_str(" of ");
    push_decimal(out, count as u64);
    out.push_str(": ");
    let start = out.len();
    summary::push_layout(view, hiding, out);
    if out.len() == start {
        out.push_str(headline(view.table().doc));
    }
}
