//! Summarises a layout, by a plan that is made from the marks in its field table.

use super::list::{MAX_ENTRIES, entries, is_all_digits};
use super::part;
use crate::Buffer;
use crate::buffer::Literal;
use crate::fields::keys::{HIDDEN, Hiding, may_hold_key};
use crate::fields::{Datum, text};
use crate::plan::{FixedBytes, Plans, SmallNumbers};
use crate::track::offers::{Offer, Validity};
use mad_codec::layout::{
    Field, Format, Item, Meaning, Number, Scope, Slot, Summary, Table, Value, View,
};

static PLANS: Plans<Box<[Step]>> = Plans::new();

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub hiding: Hiding,
    /// In a Get, a zero is room for the answer rather than a value.
    pub skip_zeros: bool,
    /// For performance management, the counters that the agent has.
    pub offer: Option<Offer>,
}

/// What a summary does with one field.
struct Step {
    field: &'static Field,
    action: Action,
}

enum Action {
    /// The label and the value.
    Number { slot: Slot, label: Literal<32>, nonzero: bool },
    /// A bit that is shown only when set needs no more than its label.
    Flag(Slot, Literal<32>),
    /// The label and every entry.
    Table(SmallNumbers, Literal<32>),
    /// The layout that the field holds.
    Held,
    /// Any other field, unless these bytes are zero.
    Item(Option<FixedBytes>),
}

impl Step {
    fn new(table: &Table, field: &'static Field) -> Self {
        let is_plain = |summary: &Summary| !summary.numbered && !may_hold_key(field, field.name);
        let before_value = |label: &str| {
            Literal::new(|out| out.extend([label, if label.is_empty() { "" } else { " " }]))
        };
        let numbers = SmallNumbers::of(field).filter(|_| is_all_digits(field));
        let action = match (field.summary.filter(is_plain), Slot::of(table, field), numbers) {
            _ if field.choice.is_some() => Action::Held,
            (Some(Summary { label, nonzero: true, .. }), Some(slot), _)
                if field.bits == 1 && !label.is_empty() =>
            {
                Action::Flag(slot, Literal::new(|out| out.push_str(label)))
            }
            (Some(Summary { label, nonzero, .. }), Some(slot), _) => {
                Action::Number { slot, label: before_value(label), nonzero }
            }
            (Some(Summary { label, .. }), _, Some(numbers)) => {
                Action::Table(numbers, before_value(label))
            }
            (summary, ..) => {
                Action::Item(FixedBytes::of(field).filter(|_| summary.is_some_and(|it| it.nonzero)))
            }
        };
        Self { field, action }
    }
}

/// Appends the summary fields of one layout.
pub fn push_layout(view: &View, hiding: Hiding, out: &mut Buffer) {
    layout(view, Style { hiding, skip_zeros: false, offer: None }, out);
}

pub(super) fn layout(view: &View, style: Style, out: &mut Buffer) {
    let (table, start, mut holder) = (view.table(), out.len(), None);
    let plan = || table.summarised.iter().map(|field| Step::new(table, field)).collect();
    let begin = |label: &Literal<32>, out: &mut Buffer| {
        if out.len() > start {
            out.push(' ');
        }
        label.push_to(out);
    };
    for Step { field, action } in PLANS.get(table, plan) {
        if style.offer.is_some_and(|it| it.validity(table, field) == Validity::NotOffered) {
            continue;
        }
        match action {
            Action::Number { slot, label, nonzero } => {
                let is_shown = |&raw: &u64| raw != 0 || !(*nonzero || style.skip_zeros);
                if let Some(raw) = slot.read(view).filter(is_shown) {
                    begin(label, out);
                    number(slot.number(), raw, view.scope(), out);
                }
            }
            Action::Flag(slot, label) if slot.read(view) == Some(1) => begin(label, out),
            Action::Flag(..) => {}
            Action::Table(numbers, label) => match numbers.bytes(view) {
                Some(bytes) if !style.skip_zeros && style.hiding != Hiding::Attributes => {
                    begin(label, out);
                    numbers.push(bytes, out);
                }
                _ => part(out, start, " ", |out| item(view, field, style, out)),
            },
            // A held layout comes after the fields that say what it is, wherever they lie.
            Action::Held => {
                holder.replace(field).inspect(|earlier| held(view, earlier, start, style, out));
            }
            Action::Item(Some(bytes)) if bytes.are_zero(view) => {}
            Action::Item(_) => part(out, start, " ", |out| item(view, field, style, out)),
        }
    }
    if let Some(field) = holder {
        held(view, field, start, style, out);
    }
}

#[inline(never)]
fn item(view: &View, field: &'static Field, style: Style, out: &mut Buffer) {
    if field.summary.is_some_and(|it| it.numbered) && is_vendors(view) {
        out.push_str("vendor-specific");
    } else if let Some(item) = &view.item(field) {
        labelled(field, item, view.scope(), style, out);
    }
}

/// A vendor's notice, or a subscription to those, has a device ID in place of the trap's number.
#[cold]
fn is_vendors(view: &View) -> bool {
    let is_generic = view.table().field("is_generic").and_then(|field| view.item(field));
    is_generic.is_some_and(|item| item.value.is_zero())
}

/// The layout that a field holds, and then the field's own bytes.
#[inline(never)]
fn held(view: &View, field: &'static Field, start: usize, style: Style, out: &mut Buffer) {
    for item in
        view.items_of(field).filter(|item| !item.value.is_zero() && !style.hiding.hides(item))
    {
        part(out, start, " ", |out| match &item.views().next() {
            Some(held) => layout(held, style, out),
            None => labelled(field, &item, view.scope(), style, out),
        });
    }
}

#[inline(always)]
fn labelled(field: &Field, item: &Item, scope: &Scope, style: Style, out: &mut Buffer) {
    let Some(Summary { label, nonzero, numbered, .. }) = field.summary else { return };
    if (nonzero || style.skip_zeros) && item.value.is_zero() {
        return;
    }
    let start = out.len();
    // A bare `summary` on an embedded layout asks for that layout's fields, which have labels.
    if !(matches!(item.value, Value::Struct(_)) && label == field.name) {
        out.push_str(label);
    }
    let labelled = out.len();
    match item.value {
        _ if style.hiding.hides(item) => part(out, start, " ", |out| out.push_str(HIDDEN)),
        Value::Number(number, raw) if numbered => {
            part(out, start, " ", |out| Datum::from(item.value).push_to(out));
            part(out, start, ": ", |out| _ = number.explain(raw, scope, out));
        }
        _ => part(out, start, " ", |out| value(item, scope, style, out)),
    }
    if out.len() == labelled {
        out.truncate(start);
    }
}

#[inline]
pub(super) fn value(item: &Item, scope: &Scope, style: Style, out: &mut Buffer) {
    match &item.value {
        Value::Number(format, raw) => number(format, *raw, scope, out),
        Value::Struct(view) => layout(view, style, out),
        Value::List(list) => entries(item.field, list, scope, style, out),
        Value::Bytes(Format::Hex | Format::Key, bytes) => opaque(bytes, out),
        Value::Bytes(format, bytes) => Datum::Bytes(*format, bytes).push_for_people(out),
    }
}

/// A number's meaning if it has one, and otherwise its digits.
#[inline(always)]
pub(super) fn number(format: &'static Number, raw: u64, scope: &Scope, out: &mut Buffer) {
    if matches!(format.meaning, Meaning::None) {
        return text::push_number(out, format, raw);
    }
    let start = out.len();
    text::explain(format, raw, scope, out);
    if out.len() == start {
        text::push_number(out, format, raw);
    }
}

/// The first bytes, without the zeros at the end.
fn opaque(bytes: &[u8], out: &mut Buffer) {
    let used = text::without_end_zeros(bytes).len().max(1).min(bytes.len());
    text::push_hex(out, &bytes[..used.min(MAX_ENTRIES)]);
    if used > MAX_ENTRIES {
        out.push('…');
    }
}
