//! A packet as one line of JSON. `docs/json.md` describes the format.

use super::Format;
use crate::fields::text::{is_control, is_plain, push_decimal, spell_out};
use crate::fields::{Datum, Layer, Packet, Part, Sink, Spec, Type};
use mad_codec::layout::{Item, Number, Value, View};
use std::fmt::Write;
use std::ops::Range;

// Every value is written with a comma after it. `close` removes the last one of an object or list.

/// An object on one line for each packet, with every field.
pub struct Json;

impl Format for Json {
    fn push(&self, packet: &Packet, out: &mut String) {
        out.push('{');
        packet.for_each_layer(|layer| push_layer(packet, layer, out));
        close(out, "}\n");
    }
}

/// Escapes the control characters that JSON allows, and so serde_json leaves, in finished JSON.
/// They can stand only in its strings.
pub fn printable(mut json: String) -> String {
    spell_out(&mut json, 0, |character| character >= ' ' && is_control(character), push_escape);
    json
}

fn push_escape(character: char, out: &mut String) {
    match character {
        '"' | '\\' => out.extend(['\\', character]),
        _ => _ = write!(out, "\\u{:04x}", u32::from(character)),
    }
}

#[inline]
fn push_layer(packet: &Packet, layer: &Layer, out: &mut String) {
    let Some(group) = layer.group else {
        let start = out.len();
        push_key(out, layer.name);
        let empty = out.len() + "{},".len();
        match &layer.value {
            Some(Value::Struct(view)) if layer.part == Part::Link => {
                push_link_header(packet, view, out)
            }
            value => value.iter().for_each(|value| push_value(value, out)),
        }
        // A header of nothing but reserved zeros says nothing.
        if out.len() == empty && matches!(layer.value, Some(Value::Struct(_))) {
            out.truncate(start);
        }
        return;
    };
    let mut members = Members { out, name: layer.name, repeats: group.repeats, closer: None };
    if let Some(Value::Struct(view)) = &layer.value {
        members.open("{", "},");
        push_members(view, members.out);
    }
    group.emit_to(packet, &mut members);
    if let Some(closer) = members.closer {
        close(out, closer);
    }
}

/// Writes the fields of a group, and opens the layer at the first.
struct Members<'a> {
    out: &'a mut String,
    name: &'static str,
    repeats: bool,
    closer: Option<&'static str>,
}

impl Members<'_> {
    fn open(&mut self, opener: &str, closer: &'static str) {
        push_key(self.out, self.name);
        self.out.push_str(opener);
        self.closer = Some(closer);
    }
}

impl Sink for Members<'_> {
    fn next_entry(&mut self) {
        match self.closer {
            None => self.open("[{", "}],"),
            Some(_) => close(self.out, "},{"),
        }
    }

    fn field(&mut self, spec: &'static Spec, value: Datum<'_>, _: Option<Range<usize>>) {
        if spec.name.is_empty() {
            push_key(self.out, self.name);
        } else {
            match self.closer {
                None if self.repeats => self.next_entry(),
                None => self.open("{", "},"),
                Some(_) => {}
            }
            push_key(self.out, spec.name);
        }
        push_datum(value, self.out);
    }
}

#[inline]
fn push_link_header(packet: &Packet, view: &View, out: &mut String) {
    out.push('{');
    view.for_each_item(|item| {
        if packet.frame.evidence.observed_link_field(item.name) {
            push_member(item, out);
        }
    });
    close(out, "},");
}

#[inline]
fn push_members(view: &View, out: &mut String) {
    view.for_each_item(|item| push_member(item, out));
}

#[inline(always)]
fn push_member(item: &Item, out: &mut String) {
    push_key(out, item.name);
    match item.value {
        Value::Number(number, value) => push_number(number, value, out),
        _ => push_value(&item.value, out),
    }
}

fn push_value(value: &Value, out: &mut String) {
    match value {
        Value::Struct(view) => {
            out.push('{');
            push_members(view, out);
            close(out, "},");
        }
        Value::List(list) => {
            out.push('[');
            match list.numbers() {
                Some((number, values)) => values.for_each(|value| push_number(number, value, out)),
                None => list.iter().for_each(|entry| push_value(&entry.value, out)),
            }
            close(out, "],");
        }
        _ => push_datum((*value).into(), out),
    }
}

#[inline(always)]
fn push_number(number: &'static Number, value: u64, out: &mut String) {
    if Type::Number(number).is_json_number() {
        push_decimal(out, value);
    } else {
        push_string(Datum::Number(number, value), out);
    }
    out.push(',');
}

#[inline]
fn push_datum(value: Datum, out: &mut String) {
    match value {
        Datum::Number(number, value) => return push_number(number, value, out),
        Datum::Seconds(_) => value.push_to(out),
        _ => push_string(value, out),
    }
    out.push(',');
}

fn push_string(value: Datum, out: &mut String) {
    out.push('"');
    let start = out.len();
    value.push_to(out);
    // More is escaped than JSON needs, since JSON is often printed to a terminal.
    let needs_escape = |character| matches!(character, '"' | '\\') || is_control(character);
    let text = &out[start..];
    let may_need_escape =
        || !is_plain(text) || memchr::memchr2(b'"', b'\\', text.as_bytes()).is_some();
    if value.is_free_text() && may_need_escape() {
        spell_out(out, start, needs_escape, push_escape);
    }
    out.push('"');
}

/// Names are identifiers, and need no escaping.
#[inline(always)]
fn push_key(out: &mut String, name: &str) {
    out.push('"');
    out.push_str(name);
    out.push_str("\":");
}

#[inline(always)]
fn close(out: &mut String, closer: &str) {
    if out.ends_with(',') {
        out.pop();
    }
    out.push_str(closer);
}
