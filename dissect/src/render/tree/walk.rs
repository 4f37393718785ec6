//! Walks the layers of a packet, and makes a row of each field.

use super::{Row, Tree, diagram};
use crate::describe::summary::{self, part};
use crate::describe::text::{push_decimal, push_number};
use crate::describe::{Datum, Layer, Origin, Packet, Sink, Spec};
use mad_codec::layout::{Item, List, Meaning, Number, Scope, Value, View};
use std::ops::Range;

/// A set of flags this wide gets a row for each flag.
const MIN_LISTED_FLAG_BITS: usize = 16;

struct Walk<'a> {
    tree: &'a Tree,
    visit: &'a mut dyn FnMut(Row<'_>),
    /// The row being written.
    text: String,
    /// The full name of the current field.
    name: String,
    depth: usize,
    origin: Origin,
    /// Whether the fields of the current layer are shown.
    is_open: bool,
    /// The packet is a response that reports a failure.
    failed: bool,
    /// In a query, the bits of the MAD that its ComponentMask selects.
    selected: Option<Vec<Range<usize>>>,
}

pub(super) fn packet(tree: &Tree, packet: &Packet, visit: &mut dyn FnMut(Row<'_>)) {
    let (text, name, failed) = (
        String::with_capacity(256),
        String::with_capacity(64),
        packet.mad.is_some_and(|mad| !mad.status().is_success()) && summary::is_failure(packet),
    );
    let mut walk = Walk {
        tree,
        visit,
        text,
        name,
        depth: 0,
        origin: Origin::Frame(0),
        is_open: true,
        failed,
        selected: None,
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

impl Walk<'_> {
    fn layer(&mut self, packet: &Packet, layer: &Layer) {
        self.name.clear();
        self.name.push_str(layer.name);
        self.origin = layer.origin;
        self.is_open =
            self.tree.layers.is_empty() || self.tree.layers.iter().any(|name| name == layer.name);
        match &layer.value {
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
            group.emit_to(packet, &mut GroupRows { doc: group.doc, heading, walk: self });
        }
    }

    fn top_level(&mut self, view: &View, position: Option<(usize, usize)>) {
        self.text.push_str(&self.name);
        if let Some((index, count)) = position {
            self.text.push(' ');
            push_decimal(&mut self.text, index as u64 + 1);
            self.text.push_str(" of ");
            push_decimal(&mut self.text, count as u64);
        }
        self.text.push_str(": ");
        let (start, show_keys) = (self.text.len(), self.tree.show_keys);
        if position.is_some() {
            summary::push_layout(view, show_keys, &mut self.text);
        }
        if self.text.len() == start {
            self.text.push_str(headline(view.table().doc));
        }
        self.emit(Datum::Layer, Some(view.range()), false);
        if self.is_open {
            self.members(view);
        }
    }

    fn members(&mut self, view: &View) {
        self.depth += 1;
        view.for_each_item(|item| {
            if self.is_selected(item) {
                self.named(item.name, |walk| walk.item(item, view.scope(), None));
            }
        });
        self.depth -= 1;
    }

    fn is_selected(&self, item: &Item) -> bool {
        let overlaps =
            |bits: &Range<usize>| bits.start < item.offset + item.bits && item.offset < bits.end;
        self.selected.as_ref().is_none_or(|selected| selected.iter().any(overlaps))
    }

    fn named(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        let parent = self.name.len();
        self.name.push('.');
        self.name.push_str(name);
        write(self);
        self.name.truncate(parent);
    }

    /// Starts a row with the field's name or, for an entry of a table, its label and number.
    #[inline(always)]
    fn label(&mut self, entry: Option<(&str, u64)>) {
        match entry {
            Some((label, number)) => {
                self.text.push_str(label);
                self.text.push(' ');
                push_decimal(&mut self.text, number);
            }
            None if self.tree.short_names => self.text.extend(self.name.rsplit('.').next()),
            None => self.text.push_str(&self.name),
        }
    }

    fn item(&mut self, item: &Item, scope: &Scope, entry: Option<(&str, u64)>) {
        let show_keys = self.tree.show_keys;
        match item.value {
            Value::Number(number, value)
                if entry.is_none()
                    && !(item.offset.is_multiple_of(8) && item.bits.is_multiple_of(8)) =>
            {
                diagram::push_field(number, item.offset, value, &mut self.text);
            }
            _ => {}
        }
        self.label(entry);
        match &item.value {
            &Value::Number(number, raw) => {
                self.number(number, raw, scope, Some(item.range()), false)
            }
            Value::Struct(view) => {
                let is_held = item.name != item.field.name;
                let is_blank = (entry.is_some() || is_held)
                    && item.value.is_zero()
                    && view.padding().is_none();
                if is_blank {
                    self.text.push_str(" (all zero)");
                } else {
                    part(&mut self.text, 0, ": ", |text| {
                        summary::push_layout(view, show_keys, text)
                    });
                }
                self.emit(Datum::Layer, Some(item.range()), false);
                if !is_blank {
                    self.members(view);
                }
            }
            Value::List(list) => self.list(item, list, scope),
            &Value::Bytes(format, bytes) => {
                self.leaf(Datum::Bytes(format, bytes), Some(item.range()), false)
            }
        }
    }

    fn list(&mut self, item: &Item, list: &List, scope: &Scope) {
        let (label, first) = list.numbering().unwrap_or(("entry", 0));
        let tally = |(count, unused), is_unused| (count + 1, unused + u64::from(is_unused));
        let (count, unused) = match list.numbers() {
            Some((_, values)) => {
                values.map(|value| Some(value) == item.field.unused).fold((0, 0), tally)
            }
            None => list.iter().map(|entry| entry.is_unused()).fold((0, 0), tally),
        };
        self.text.push_str(": ");
        push_decimal(&mut self.text, count);
        self.text.push_str(if count == 1 { " entry" } else { " entries" });
        if unused > 0 {
            self.text.push_str(", ");
            push_decimal(&mut self.text, unused);
            self.text.push_str(" unused");
        }
        self.emit(Datum::Layer, Some(item.range()), false);
        self.depth += 1;
        for (index, entry) in (0..).zip(list.iter()) {
            if !entry.is_unused() && self.is_selected(&entry) {
                self.item(&entry, scope, Some((label, first.saturating_add(index))));
            }
        }
        self.depth -= 1;
    }

    /// Ends a row with its value.
    fn leaf(&mut self, value: Datum, bytes: Option<Range<usize>>, is_failure: bool) {
        self.text.push_str(": ");
        value.push_for_people(&mut self.text, self.tree.show_keys);
        self.emit(value, bytes, is_failure);
    }

    /// Ends a row with a number and what it means.
    #[inline]
    fn number(
        &mut self,
        number: &'static Number,
        raw: u64,
        scope: &Scope,
        bytes: Option<Range<usize>>,
        is_failure: bool,
    ) {
        let value = Datum::Number(number, raw);
        if number.secret {
            return self.leaf(value, bytes, is_failure);
        }
        self.text.push_str(": ");
        push_number(&mut self.text, number, raw);
        if matches!(number.meaning, Meaning::None) {
            return self.emit(value, bytes, is_failure);
        }
        if matches!(number.meaning, Meaning::Flags(_)) && number.bits >= MIN_LISTED_FLAG_BITS {
            self.emit(value, bytes.clone(), is_failure);
            return self.flags(number, raw, bytes);
        }
        let bare = self.text.len();
        part(&mut self.text, 0, " (", |text| _ = number.explain(raw, scope, text));
        if self.text.len() > bare {
            self.text.push(')');
        }
        self.emit(
            value,
            bytes,
            is_failure || (self.failed && matches!(number.meaning, Meaning::Status)),
        );
    }

    fn flags(&mut self, number: &'static Number, raw: u64, bytes: Option<Range<usize>>) {
        let Meaning::Flags(names) = number.meaning else { return };
        self.depth += 1;
        for flag in names.iter().filter(|flag| raw & flag.value != 0) {
            diagram::push_bits(number.bits, flag.value, raw, &mut self.text);
            self.text.push_str(flag.text);
            self.emit(Datum::Number(number, raw), bytes.clone(), false);
        }
        self.depth -= 1;
    }

    #[inline(always)]
    fn emit(&mut self, value: Datum, bytes: Option<Range<usize>>, is_failure: bool) {
        let bytes = bytes.map(|range| match self.origin {
            Origin::Frame(start) => (Origin::Frame(0), start + range.start..start + range.end),
            Origin::Message => (Origin::Message, range),
        });
        (self.visit)(Row {
            depth: self.depth,
            text: &self.text,
            name: &self.name,
            value,
            bytes,
            is_failure,
        });
        self.text.clear();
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
struct GroupRows<'a, 'b> {
    walk: &'a mut Walk<'b>,
    doc: &'static str,
    heading: Option<&'static str>,
}

impl Sink for GroupRows<'_, '_> {
    fn next_entry(&mut self) {
        self.heading = Some(self.doc);
    }

    /// The summary is the line above the tree.
    fn wants(&self, spec: &'static Spec) -> bool {
        !spec.name.is_empty()
    }

    fn field(&mut self, spec: &'static Spec, value: Datum<'_>, bytes: Option<Range<usize>>) {
        let walk = &mut *self.walk;
        let is_failure = walk.name == "problems";
        if let Some(doc) = self.heading.take() {
            walk.text.extend([&walk.name, ": ", headline(doc)]);
            walk.emit(Datum::Layer, None, is_failure);
        }
        if walk.is_open {
            walk.depth += 1;
            walk.named(spec.name, |walk| {
                walk.label(None);
                match value {
                    Datum::Number(number, raw) => {
                        walk.number(number, raw, &Scope::default(), bytes, is_failure)
                    }
                    _ => walk.leaf(value, bytes, is_failure),
                }
            });
            walk.depth -= 1;
        }
    }
}
