//! Walks the layers of a packet, and makes a row of each field.

use super::rows::Rows;
use super::{Row, Tree, diagram};
use crate::Evidence;
use crate::fields::keys::{HIDDEN, Hiding};
use crate::fields::summary::{self, part};
use crate::fields::text::{push_decimal, push_number};
use crate::fields::{Datum, Group, Layer, Origin, Packet, Part, Sink, Spec, hidden};

use mad_codec::layout::{Item, List, Meaning, Number, Scope, Value, View};
use std::ops::Range;

/// A set of flags this wide gets a row for each flag.
const MIN_LISTED_FLAG_BITS: usize = 16;

/// The bytes that a field lies in, if it was read from the packet.
type Bytes = Option<Range<usize>>;

struct Walk<'a, R> {
    tree: &'a Tree,
    rows: R,
    /// The current field's full name is `parent`, which ends with a dot, and then `name`.
    parent: String,
    name: &'static str,
    depth: usize,
    origin: Origin,
    /// What is hidden of the current layer.
    hiding: Hiding,
    /// Whether the fields of the current layer are shown.
    is_open: bool,
    /// The packet is a response that reports a failure.
    failed: bool,
    /// In a query, the bits of the MAD that its ComponentMask selects.
    selected: Option<Vec<Range<usize>>>,
    /// The frame's, in a link header, of which some fields may be made up.
    evidence: Evidence,
}

pub(super) fn packet(tree: &Tree, packet: &Packet, rows: impl Rows) {
    let failed = packet.mad.is_some_and(|mad| !mad.status().is_success() && !mad.is_rmpp_control())
        && summary::is_failure(packet);
    let mut walk = Walk {
        tree,
        rows,
        parent: String::with_capacity(64),
        name: "",
        depth: 0,
        origin: Origin::Frame(0),
        hiding: Hiding::Keys,
        is_open: true,
        failed,
        selected: None,
        evidence: Evidence::CAPTURED,
    };
    let query = packet
        .message()
        .as_ref()
        .and_then(|mad| Some((summary::query_mask(mad)?, packet.attribute()?)));
    packet.for_each_layer(|layer| {
        let query = query.as_ref().filter(|(_, record)| record.name == layer.name);
        walk.selected =
            query.and_then(|(mask, record)| Some(selected_bits(record.views().next()?, *mask)));
        walk.layer(packet, layer);
    });
}

fn selected_bits(record: View, mask: u64) -> Vec<Range<usize>> {
    let (start, mut selected) = (8 * record.range().start, Vec::new());
    record.table().for_each_component(&mut |component| {
        if component.mask & mask != 0 {
            selected.push(start + component.offset..start + component.offset + component.bits);
        }
    });
    // What follows the fixed part, such as the GIDs of a MultiPathRecord, is always meant.
    selected.push(start + 8 * record.table().len..8 * record.range().end);
    selected
}

impl<R: Rows> Walk<'_, R> {
    fn layer(&mut self, packet: &Packet, layer: &Layer) {
        self.name = layer.name;
        self.origin = layer.origin;
        self.evidence =
            if layer.part == Part::Link { packet.frame.evidence } else { Evidence::CAPTURED };
        self.is_open =
            self.tree.layers.is_empty() || self.tree.layers.iter().any(|name| name == layer.name);
        let hiding = Hiding::new(self.tree.show_keys);
        self.hiding = match (layer.part, &packet.mad) {
            (Part::Data, Some(mad)) => hiding.in_data_of(mad),
            (Part::Link, _) => Hiding::Nothing,
            _ => hiding,
        };
        let is_hidden = layer.part == Part::Data
            && packet.mad.is_some_and(|mad| hiding.hides_attribute_of(&mad));
        match &layer.value {
            _ if is_hidden => {
                self.rows.begin(self.depth);
                self.label(None);
                self.hidden(Datum::Layer, packet.attribute().map(|item| item.range()));
            }
            Some(Value::Struct(view)) if !is_blank_header(view) => self.top_level(view, None),
            Some(Value::List(list)) => {
                let views = list.iter().flat_map(|entry| entry.views());
                let count = list.iter().count();
                views.enumerate().for_each(|(index, view)| {
                    self.top_level(&view, (count > 1).then_some((index, count)))
                });
            }
            _ => {}
        }
        if let Some(group) = layer.group {
            self.origin = Origin::Frame(0);
            let heading = layer.value.is_none().then_some(group.doc);
            group.emit_to(packet, &mut GroupRows { packet, group, heading, walk: self });
        }
    }

    fn top_level(&mut self, view: &View, position: Option<(usize, usize)>) {
        self.rows.begin(self.depth);
        self.rows.text().push_str(self.name);
        if let Some((index, count)) = position {
            self.rows.text().push(' ');
            push_decimal(self.rows.text(), index as u64 + 1);
            self.rows.text().push_str(" of ");
            push_decimal(self.rows.text(), count as u64);
        }
        self.rows.text().push_str(": ");
        let start = self.rows.text().len();
        if position.is_some() {
            summary::push_layout(view, self.hiding, self.rows.text());
        }
        if self.rows.text().len() == start {
            self.rows.text().push_str(headline(view.table().doc));
        }
        self.emit(Datum::Layer, Some(view.range()), false);
        if self.is_open {
            self.members(view);
        }
    }

    fn members(&mut self, view: &View) {
        self.inside(|walk| {
            view.for_each_item(|item| {
                if walk.is_selected(item) && walk.evidence.observed_link_field(item.name) {
                    walk.name = item.name;
                    walk.item(item, view.scope(), None);
                }
            });
        });
    }

    #[inline(always)]
    fn is_selected(&self, item: &Item) -> bool {
        let overlaps =
            |bits: &Range<usize>| bits.start < item.offset + item.bits && item.offset < bits.end;
        self.selected.as_ref().is_none_or(|selected| selected.iter().any(overlaps))
    }

    /// Lets `write` make the rows of the current field's members.
    #[inline(always)]
    fn inside(&mut self, write: impl FnOnce(&mut Self)) {
        let (parent, name) = (self.parent.len(), self.name);
        self.parent.push_str(name);
        self.parent.push('.');
        self.depth += 1;
        write(self);
        self.depth -= 1;
        self.parent.truncate(parent);
        self.name = name;
    }

    /// Starts a row with the field's name or, for an entry of a table, its label and number.
    #[inline(always)]
    fn label(&mut self, entry: Option<(&str, u64)>) {
        match entry {
            Some((label, number)) => {
                self.rows.text().push_str(label);
                self.rows.text().push(' ');
                push_decimal(self.rows.text(), number);
            }
            None => {
                if !self.tree.short_names {
                    self.rows.text().push_str(&self.parent);
                }
                self.rows.text().push_str(self.name);
            }
        }
    }

    #[inline(always)]
    fn item(&mut self, item: &Item, scope: &Scope, entry: Option<(&str, u64)>) {
        self.rows.begin(self.depth);
        if self.hiding.hides(item) {
            self.label(entry);
            return self.hidden(item.value.into(), Some(item.range()));
        }
        let Value::Number(number, raw) = item.value else {
            return self.compound(item, scope, entry);
        };
        if entry.is_none() && !(item.offset | item.bits).is_multiple_of(8) {
            diagram::push_field(number, item.offset, raw, self.rows.text());
        }
        self.label(entry);
        self.number(number, raw, scope, Some(item.range()));
    }

    #[inline(never)]
    fn compound(&mut self, item: &Item, scope: &Scope, entry: Option<(&str, u64)>) {
        let hiding = self.hiding;
        self.label(entry);
        match &item.value {
            Value::Struct(view) => {
                let is_held = item.name != item.field.name;
                let is_blank = (entry.is_some() || is_held)
                    && item.value.is_zero()
                    && view.padding().is_none();
                if is_blank {
                    self.rows.text().push_str(" (all zero)");
                } else {
                    part(self.rows.text(), 0, ": ", |text| {
                        summary::push_layout(view, hiding, text)
                    });
                }
                self.emit(Datum::Layer, Some(item.range()), false);
                if !is_blank {
                    self.members(view);
                }
            }
            Value::List(list) => self.list(item, list, scope),
            value => self.leaf((*value).into(), Some(item.range()), false),
        }
    }

    fn list(&mut self, item: &Item, list: &List, scope: &Scope) {
        let (label, first) = list.numbering().unwrap_or(("entry", 0));
        let (mut count, mut unused) = (0, 0);
        list.for_each(|entry| (count, unused) = (count + 1, unused + u64::from(entry.is_unused())));
        self.rows.text().push_str(": ");
        push_decimal(self.rows.text(), count);
        self.rows.text().push_str(if count == 1 { " entry" } else { " entries" });
        if unused > 0 {
            self.rows.text().push_str(", ");
            push_decimal(self.rows.text(), unused);
            self.rows.text().push_str(" unused");
        }
        self.emit(Datum::Layer, Some(item.range()), false);
        self.depth += 1;
        let mut number = first;
        list.for_each(|entry| {
            if !entry.is_unused() && self.is_selected(entry) {
                self.item(entry, scope, Some((label, number)));
            }
            number = number.saturating_add(1);
        });
        self.depth -= 1;
    }

    /// Ends a row with its value.
    fn leaf(&mut self, value: Datum, bytes: Bytes, is_failure: bool) {
        self.rows.text().push_str(": ");
        value.push_for_people(self.rows.text());
        self.emit(value, bytes, is_failure);
    }

    /// Ends a row without its value.
    #[inline(never)]
    fn hidden(&mut self, value: Datum, bytes: Bytes) {
        self.rows.text().extend([": ", HIDDEN]);
        self.rows.end(&self.parent, Row { is_hidden: true, ..self.row(value, bytes) });
    }

    /// Ends a row with a number and what it means.
    #[inline(always)]
    fn number(&mut self, number: &'static Number, raw: u64, scope: &Scope, bytes: Bytes) {
        let value = Datum::Number(number, raw);
        self.rows.text().push_str(": ");
        push_number(self.rows.text(), number, raw);
        if matches!(number.meaning, Meaning::None) {
            return self.emit(value, bytes, false);
        }
        self.meaning(number, raw, scope, bytes);
    }

    fn meaning(&mut self, number: &'static Number, raw: u64, scope: &Scope, bytes: Bytes) {
        let value = Datum::Number(number, raw);
        if matches!(number.meaning, Meaning::Flags(_)) && number.bits >= MIN_LISTED_FLAG_BITS {
            self.emit(value, bytes.clone(), false);
            return self.flags(number, raw, bytes);
        }
        let bare = self.rows.text().len();
        part(self.rows.text(), 0, " (", |text| _ = number.explain(raw, scope, text));
        if self.rows.text().len() > bare {
            self.rows.text().push(')');
        }
        self.emit(value, bytes, self.failed && matches!(number.meaning, Meaning::Status));
    }

    fn flags(&mut self, number: &'static Number, raw: u64, bytes: Bytes) {
        let Meaning::Flags(names) = number.meaning else { return };
        self.depth += 1;
        for flag in names.iter().filter(|flag| raw & flag.value != 0) {
            self.rows.begin(self.depth);
            diagram::push_bits(number.bits, flag.value, raw, self.rows.text());
            self.rows.text().push_str(flag.text);
            self.emit(Datum::Number(number, raw), bytes.clone(), false);
        }
        self.depth -= 1;
    }

    #[inline(always)]
    fn emit(&mut self, value: Datum, bytes: Bytes, is_failure: bool) {
        self.rows.end(&self.parent, Row { is_failure, ..self.row(value, bytes) });
    }

    #[inline(always)]
    fn row<'v>(&self, value: Datum<'v>, bytes: Bytes) -> Row<'v> {
        let bytes = bytes.map(|range| match self.origin {
            Origin::Frame(start) => (Origin::Frame(0), start + range.start..start + range.end),
            Origin::Message => (Origin::Message, range),
        });
        let (depth, name) = (self.depth, self.name);
        Row { depth, text: "", name, value, bytes, is_failure: false, is_hidden: false }
    }
}

/// The first sentence of a description, without its full stop.
fn headline(doc: &str) -> &str {
    let mut stops = memchr::memchr_iter(b'.', doc.as_bytes());
    &doc[..stops
        .find(|&stop| matches!(doc.as_bytes().get(stop + 1), None | Some(b' ')))
        .unwrap_or(doc.len())]
}

/// Whether a layout has nothing but reserved bits, and those are zero.
fn is_blank_header(view: &View) -> bool {
    view.table().fields.iter().all(|field| field.reserved) && view.items().next().is_none()
}

/// Makes rows of a group's fields, with a heading before the first of each entry.
struct GroupRows<'a, 'b, R> {
    walk: &'a mut Walk<'b, R>,
    packet: &'a Packet<'a>,
    group: &'static Group,
    heading: Option<&'static str>,
}

impl<R: Rows> Sink for GroupRows<'_, '_, R> {
    fn next_entry(&mut self) {
        self.heading = Some(self.group.doc);
    }

    /// Leaves out `info`, the one field with no name, since it is the line above the tree.
    fn wants(&self, spec: &'static Spec) -> bool {
        !spec.name.is_empty()
    }

    fn field(&mut self, spec: &'static Spec, value: Datum<'_>, bytes: Bytes) {
        let walk = &mut *self.walk;
        let is_failure = walk.name == "problems";
        if let Some(doc) = self.heading.take() {
            walk.rows.begin(walk.depth);
            walk.rows.text().extend([walk.name, ": ", headline(doc)]);
            walk.emit(Datum::Layer, None, is_failure);
        }
        if walk.is_open {
            let is_hidden =
                !walk.tree.show_keys && hidden::is_hidden(self.packet, self.group, spec, &value);
            walk.inside(|walk| {
                walk.name = spec.name;
                walk.rows.begin(walk.depth);
                walk.label(None);
                match value {
                    _ if is_hidden => walk.hidden(value, bytes),
                    Datum::Number(number, raw) => {
                        walk.number(number, raw, &Scope::default(), bytes)
                    }
                    _ => walk.leaf(value, bytes, is_failure),
                }
            });
        }
    }
}
