//! Starts the rows of each layer of a packet, and makes those of computed fields.

use super::Tree;
use super::plan::{Place, Plan, RowText, push_value};
use super::rows::{Rows, indent};
use super::walk::{At, Walk};
use crate::buffer::Literal;
use crate::fields::keys::Hiding;
use crate::fields::text::push_decimal;
use crate::fields::{Datum, Group, Layer, Origin, Packet, Part, Read, Sink, Spec};
use crate::fields::{has_items, hidden, problems, summary};
use crate::plan::Plans;
use crate::{Buffer, Evidence};
use mad_codec::layout::{List, Scope, View};
use std::ops::Range;

/// Each of these has plans with full names, and then plans with short ones.
static LAYOUTS: [Plans<(Heading, Plan)>; 2] = [const { Plans::new() }; 2];
static GROUPS: [Plans<Heading>; 2] = [const { Plans::new() }; 2];
static SPECS: [Plans<(Place, RowText)>; 2] = [const { Plans::new() }; 2];

type Heading = Literal<96>;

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

fn heading(name: &str, doc: &str) -> Heading {
    Literal::new(|out| out.extend([name, ": ", headline(doc)]))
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

/// The first sentence of a description, without its full stop.
fn headline(doc: &str) -> &str {
    doc.split_once(". ").map_or(doc.strip_suffix('.').unwrap_or(doc), |(first, _)| first)
}

/// Makes rows of a group's fields, with a heading before the first of each entry.
struct GroupRows<'a, R> {
    walk: &'a mut Walk<R>,
    tree: &'a Tree,
    packet: &'a Packet<'a>,
    group: &'static Group,
    needs_heading: bool,
    is_open: bool,
}

impl<'b, R: Rows<'b>> Sink for GroupRows<'_, R> {
    fn next_entry(&mut self) {
        self.needs_heading = true;
    }

    /// Leaves out `info`, the one field with no name, since it is the line above the tree.
    fn wants(&self, spec: &'static Spec) -> bool {
        !spec.name.is_empty()
    }

    fn field(&mut self, spec: &'static Spec, value: Datum<'_>, bytes: Option<Range<usize>>) {
        if self.needs_heading {
            self.heading();
        }
        let (group, &Tree { short_names, show_keys, .. }) = (self.group, self.tree);
        let (place, start) = SPECS[usize::from(short_names)].get(spec, || {
            let place = Place::top(short_names).inside(group.name, 0);
            let start = Literal::new(|out| {
                indent(place.depth, out);
                place.push_label(spec.name, out);
                out.push_str(": ");
            });
            (place, start)
        });
        let is_hidden = !show_keys && hidden::is_hidden(self.packet, group, spec, &value);
        if R::IS_TEXT && self.is_open && !is_hidden && !self.is_failure() {
            let out = self.walk.rows.text();
            start.push_to(out);
            push_datum(&value, out);
            out.push('\n');
        } else if self.is_open {
            self.row(place, spec, value, bytes, is_hidden);
        }
    }
}

impl<'b, R: Rows<'b>> GroupRows<'_, R> {
    fn is_failure(&self) -> bool {
        std::ptr::eq(self.group, &problems::PROBLEMS)
    }

    #[inline(never)]
    fn heading(&mut self) {
        let (group, is_failure) = (self.group, self.is_failure());
        let plans = &GROUPS[usize::from(self.tree.short_names)];
        self.needs_heading = false;
        self.walk.rows.begin(0, is_failure);
        plans.get(group, || heading(group.name, group.doc)).push_to(self.walk.rows.text());
        self.walk.end(At::layer(group.name), Datum::Layer, || None, is_failure);
    }

    /// A row that is more than mere text.
    #[inline(never)]
    fn row(
        &mut self,
        place: &Place,
        spec: &'static Spec,
        value: Datum,
        bytes: Option<Range<usize>>,
        is_hidden: bool,
    ) {
        let (at, is_failure) =
            (At { parent: &place.parent, name: spec.name, depth: place.depth }, self.is_failure());
        self.walk.rows.begin(at.depth, is_failure);
        let out = self.walk.rows.text();
        place.push_label(spec.name, out);
        if is_hidden {
            return self.walk.hidden(at, value, bytes);
        }
        out.push_str(": ");
        push_datum(&value, out);
        self.walk.end(at, value, || bytes, is_failure);
    }
}

#[inline(always)]
fn push_datum(value: &Datum, out: &mut Buffer) {
    match *value {
        Datum::Number(number, raw) => push_value(number, raw, &Scope::default(), out),
        _ => value.push_for_people(out),
    }
}
