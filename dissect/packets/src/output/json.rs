//! A packet as one line of JSON. `docs/json.md` describes the format.

use super::Format;
use crate::buffer::Literal;
use crate::fields::text::{Seconds, is_control, push_decimal, spell_out};
use crate::fields::{Datum, Group, Layer, Packet, Part, Read, Sink, Spec};
use crate::plan::{Piece, Plans, Sampler, SmallNumbers, Template};
use crate::{Buffer, Evidence};
use mad_codec::layout::{Field, Item, List, Number, Radix, Table, Value, View};
use std::fmt::Write;
use std::ops::Range;

// Every value is written with a comma after it. `close` removes the last one of an object or list.

static LAYOUTS: Plans<Plan> = Plans::new();
static OPENINGS: Plans<Literal<CELL_LEN>> = Plans::new();
static KEYS: Plans<Literal<CELL_LEN>> = Plans::new();

/// Most names are shorter, with their quotes and colon.
const CELL_LEN: usize = 32;

struct Plan {
    /// The key and the bracket of a layer that is read through the table.
    opening: Literal<CELL_LEN>,
    template: Template<CELL_LEN>,
}

impl Plan {
    #[inline(always)]
    fn of(table: &'static Table) -> &'static Self {
        let template = || Template::new(table, &push_field, piece);
        LAYOUTS.get(table, || Self { opening: key_and(table.name, "{"), template: template() })
    }
}

fn key_and(name: &str, bracket: &str) -> Literal<CELL_LEN> {
    Literal::new(|out| {
        push_key(out, name);
        out.push_str(bracket);
    })
}

fn piece(sampler: Sampler) -> Piece<CELL_LEN> {
    let field = sampler.field;
    if let Some(numbers) = SmallNumbers::of(field).filter(|_| !field.reserved) {
        return Piece::Table(numbers, key_and(field.name, "["), "],");
    }
    if let Some(table) = sampler.embedded_numbers() {
        let members = Template::new(table, &push_field, piece);
        return sampler.embedded(table, key_and(field.name, "{"), members, |out| close(out, "},"));
    }
    match sampler.slot() {
        None if field.count.is_list() => sampler.table(|view, out| push_field(view, field, out)),
        None => sampler.bytes(),
        Some(slot) if field.reserved => sampler.zero(slot),
        Some(slot) if slot.number().is_json_number() => sampler.digits(slot, Radix::Decimal),
        Some(slot) => sampler.digits(slot, slot.number().radix),
    }
}

/// An object on one line for each packet, with every field.
pub struct Json;

impl Format for Json {
    fn push(&self, packet: &Packet, out: &mut Buffer) {
        out.push('{');
        packet
            .with_body(|packet| packet.for_each_layer(&mut |layer| push_layer(packet, layer, out)));
        close(out, "}\n");
    }
}

/// Escapes the control characters that JSON allows, and so serde_json leaves, in finished JSON.
/// They can stand only in its strings.
pub fn printable(json: String) -> String {
    Buffer::string(|out| {
        out.push_str(&json);
        spell_out(out, 0, |character| character >= ' ' && is_control(character), push_escape);
    })
}

fn push_escape(character: char, out: &mut Buffer) {
    match character {
        '"' | '\\' => _ = write!(out, "\\{character}"),
        _ => _ = write!(out, "\\u{:04x}", u32::from(character)),
    }
}

#[inline(always)]
fn push_layer(packet: &Packet, layer: &Layer, out: &mut Buffer) {
    let mut object = Object { out, group: layer.group, start: None };
    match layer.read {
        Some(Read::One(view)) => {
            let plan = Plan::of(view.table());
            object.start = Some(object.out.len());
            plan.opening.push_to(object.out);
            let evidence =
                if layer.part == Part::Link { packet.frame.evidence } else { Evidence::CAPTURED };
            push_members(view, plan, evidence, object.out);
        }
        Some(Read::Several(list)) => {
            push_key(object.out, layer.name);
            push_list(list, object.out);
        }
        None => {}
    }
    if let Some(group) = layer.group {
        group.emit_to(packet, &mut object);
    }
    let Object { out, start, .. } = object;
    match start {
        None => {}
        Some(_) if layer.group.is_some_and(|group| group.repeats) => close(out, "}],"),
        // A header of nothing but reserved zeros says nothing.
        Some(start) if layer.group.is_none() && out.as_bytes().ends_with(b"{") => {
            out.truncate(start)
        }
        Some(_) => close(out, "},"),
    }
}

/// The object of a layer, or its list of objects. A group opens it at its first field.
struct Object<'a, 'b> {
    out: &'a mut Buffer<'b>,
    group: Option<&'static Group>,
    /// Where its key starts, once it is open.
    start: Option<usize>,
}

impl Object<'_, '_> {
    #[inline(always)]
    fn open(&mut self) {
        let Some(group) = self.group else { return };
        let opening = || key_and(group.name, if group.repeats { "[{" } else { "{" });
        self.start = Some(self.out.len());
        OPENINGS.get(group, opening).push_to(self.out);
    }

    #[inline(always)]
    fn push_key(&mut self, spec: &'static Spec) {
        if self.start.is_none() && !spec.name.is_empty() {
            self.open();
        }
        let group = self.group;
        // A field with no name is all of its group.
        let name = move || group.filter(|_| spec.name.is_empty()).map_or(spec.name, |it| it.name);
        KEYS.get(spec, move || key_and(name(), "")).push_to(self.out);
    }
}

impl Sink for Object<'_, '_> {
    fn next_entry(&mut self) {
        match self.start {
            None => self.open(),
            Some(_) => close(self.out, "},{"),
        }
    }

    fn field(&mut self, spec: &'static Spec, value: Datum<'_>, _: Option<Range<usize>>) {
        self.push_key(spec);
        push_datum(&value, self.out);
    }

    fn written(&mut self, spec: &'static Spec, write: &dyn Fn(&mut Buffer)) {
        self.push_key(spec);
        push_text(self.out, |out| out.hold(write));
    }
}

/// `evidence` says which fields of a link header are there.
fn push_members(view: &View, Plan { template, .. }: &Plan, evidence: Evidence, out: &mut Buffer) {
    let table = view.table();
    let mut index = 0;
    loop {
        if evidence.observed_all_link_fields() {
            index = template.run(index, view, out);
        }
        match table.fields.get(index) {
            Some(field) if evidence.observed_link_field(field.name) => push_field(view, field, out),
            Some(_) => {}
            None => break,
        }
        index += 1;
    }
    view.padding().inspect(|item| push_item(item, out));
}

#[inline(never)]
fn push_field(view: &View, field: &'static Field, out: &mut Buffer) {
    view.for_each_item_of(field, |item| push_item(item, out));
}

fn push_item(item: &Item, out: &mut Buffer) {
    push_key(out, item.name);
    push_value(&item.value, out);
}

#[inline]
fn push_value(value: &Value, out: &mut Buffer) {
    match value {
        Value::Struct(view) => {
            out.push('{');
            push_members(view, Plan::of(view.table()), Evidence::CAPTURED, out);
            close(out, "},");
        }
        Value::List(list) => push_list(list, out),
        _ => push_datum(&(*value).into(), out),
    }
}

/// Text is passed on only before a value, since `close` looks back at the comma after one.
fn push_list(list: &List, out: &mut Buffer) {
    out.push('[');
    list.for_each(
        #[inline(always)]
        |entry| {
            out.pass_on();
            match entry.value {
                Value::Number(number, value) => push_number(number, value, out),
                _ => push_value(&entry.value, out),
            }
        },
    );
    close(out, "],");
}

#[inline(always)]
fn push_number(number: &'static Number, value: u64, out: &mut Buffer) {
    if number.is_json_number() {
        push_decimal(out, value);
        out.push(',');
    } else {
        push_string(&Datum::Number(number, value), out);
    }
}

#[inline(always)]
fn push_datum(value: &Datum, out: &mut Buffer) {
    match *value {
        Datum::Number(number, value) => push_number(number, value, out),
        Datum::Seconds(nanos) => {
            Seconds(nanos).push_to(out, 9);
            out.push(',');
        }
        Datum::Text(text) => push_text(out, |out| out.push_str(text)),
        _ => push_string(value, out),
    }
}

fn push_string(value: &Datum, out: &mut Buffer) {
    if value.is_free_text() {
        return push_text(out, |out| value.push_to(out));
    }
    out.push('"');
    value.push_to(out);
    out.push_str("\",");
}

/// More is escaped than JSON needs, since JSON is often printed to a terminal.
#[inline(always)]
fn push_text(out: &mut Buffer, write: impl FnOnce(&mut Buffer)) {
    out.push('"');
    let start = out.len();
    write(out);
    spell_out(out, start, |it| matches!(it, '"' | '\\') || is_control(it), push_escape);
    out.push_str("\",");
}

/// Names are identifiers, and need no escaping.
#[inline(always)]
fn push_key(out: &mut Buffer, name: &str) {
    out.push('"');
    out.push_str(name);
    out.push_str("\":");
}

#[inline(always)]
fn close(out: &mut Buffer, closer: &str) {
    out.truncate(out.len() - usize::from(out.as_bytes().ends_with(b",")));
    out.push_str(closer);
}
