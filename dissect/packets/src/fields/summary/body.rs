//! Summarises an attribute from the marks in its field table.

use super::part;
use crate::fields::Datum;
use crate::fields::keys::{HIDDEN, Hiding, has_query, is_container};
use crate::fields::text::{self, push_decimal};
use crate::track::offers::{Offer, Validity};
use mad_codec::layout::{Field, Format, Item, List, Meaning, Number, Scope, Summary, Value, View};
use mad_codec::{Body, MadView, Method, Protocol};

/// The most entries of a table that a summary gives.
const MAX_ENTRIES: usize = 16;
/// The same for entries that take more than a number.
const MAX_LONG_ENTRIES: usize = 4;

#[derive(Clone, Copy)]
struct Style {
    hiding: Hiding,
    /// In a Get, a zero is room for the answer rather than a value.
    skip_zeros: bool,
    /// For performance management, the counters that the agent has.
    offer: Option<Offer>,
}

/// The ComponentMask of a request that selects fields.
#[inline]
pub fn query_mask(mad: &MadView) -> Option<u64> {
    let is_query = !mad.is_response() && mad.definition()?.is_record();
    mad.component_mask().filter(|&mask| is_query && mask != 0)
}

/// Appends the summary fields of one layout.
pub fn push_layout(view: &View, hiding: Hiding, out: &mut String) {
    layout(view, Style { hiding, skip_zeros: false, offer: None }, out);
}

#[inline]
pub(super) fn push_message(
    mad: &MadView,
    failed: bool,
    hiding: Hiding,
    offer: Offer,
    out: &mut String,
) {
    let start = out.len();
    if let Some(modifier) = &mad.modifier() {
        push_layout(modifier, hiding, out);
    }
    let is_get = matches!(mad.method(), Method::Get | Method::GetTable);
    let offer = (mad.protocol() == Protocol::Perf).then_some(offer);
    let skip_zeros = is_get && !has_query(mad);
    let style = Style { hiding: hiding.in_data_of(mad), skip_zeros, offer };
    // A Get says which members it wants, and a failure which one was refused.
    if is_container(mad)
        && let Body::Attribute(members) = mad.body()
    {
        return part(out, start, " ", |out| value(&members, &mad.scope(), style, out));
    }
    // An agent ignores the data of an SMP Get, which often holds stale bytes.
    let is_smp = mad.class().is_subnet_management();
    if (failed && (is_smp || !mad.status().is_redirect())) || (skip_zeros && is_smp) {
        return;
    }

    part(out, start, " ", |out| match (&mad.body(), query_mask(mad)) {
        (Body::Attribute(item), Some(mask)) => {
            item.views().take(1).for_each(|record| query(record, mask, style, out))
        }
        (Body::Attribute(item), None) => attributes(mad, item, style, out),
        (Body::Opaque(bytes), _) => counted(bytes.len(), "byte", out),
        _ => {}
    });
}

#[inline]
fn attributes(mad: &MadView, item: &Item, style: Style, out: &mut String) {
    let Value::List(list) = &item.value else {
        return if let Value::Struct(view) = &item.value {
            layout(view, style, out)
        };
    };
    let start = out.len();
    let count = list.iter().count();
    if matches!(mad.method(), Method::GetTableResp | Method::GetMultiResp) {
        counted(count, "record", out);
    } else if count > 1 {
        counted(count, "block", out);
    }
    part(out, start, if count > 1 { ", first: " } else { ": " }, |out| {
        item.views().take(1).for_each(|view| layout(&view, style, out));
    });
}

fn counted(count: usize, noun: &str, out: &mut String) {
    push_decimal(out, count as u64);
    out.extend([" ", noun, if count == 1 { "" } else { "s" }]);
}

/// The fields that a ComponentMask selects.
fn query(record: View, mask: u64, style: Style, out: &mut String) {
    let start = out.len();
    record.table().for_each_component(&mut |component| {
        if component.mask & mask == 0 || component.field.reserved {
            return;
        }
        let Some(item) = component.read(&record) else { return };
        part(out, start, " ", |out| {
            out.extend([component.field.name, "="]);
            if style.hiding.hides(&item) {
                out.push_str(HIDDEN);
            } else {
                value(&item, record.scope(), style, out);
            }
        });
    });
}

fn layout(view: &View, style: Style, out: &mut String) {
    let (start, mut holder) = (out.len(), None);
    for &field in view.table().summarised {
        if style.offer.is_some_and(|it| it.validity(view.table(), field) == Validity::NotOffered) {
            continue;
        }
        if field.choice.is_some() {
            // A held layout comes after the fields that say what it is, wherever they lie.
            if let Some(earlier) = holder.replace(field) {
                held(view, earlier, start, style, out);
            }
        } else if field.summary.is_some_and(|it| it.numbered) && is_vendors(view) {
            part(out, start, " ", |out| out.push_str("vendor-specific"));
        } else if let Some(item) = &view.item(field) {
            part(out, start, " ", |out| labelled(field, item, view.scope(), style, out));
        }
    }
    if let Some(field) = holder {
        held(view, field, start, style, out);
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
fn held(view: &View, field: &'static Field, start: usize, style: Style, out: &mut String) {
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
fn labelled(field: &Field, item: &Item, scope: &Scope, style: Style, out: &mut String) {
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
        // A bit that is shown only when set needs no more than its label.
        Value::Number(number, _) if nonzero && number.bits == 1 && labelled > start => return,
        Value::Number(number, raw) if numbered => {
            part(out, start, " ", |out| Datum::from(item.value).push_to(out));
            part(out, start, ": ", |out| _ = number.explain(raw, scope, out));
        }
        Value::Number(format, raw) => part(out, start, " ", |out| number(format, raw, scope, out)),
        _ => part(out, start, " ", |out| value(item, scope, style, out)),
    }
    if out.len() == labelled {
        out.truncate(start);
    }
}

fn value(item: &Item, scope: &Scope, style: Style, out: &mut String) {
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
fn number(format: &'static Number, raw: u64, scope: &Scope, out: &mut String) {
    if matches!(format.meaning, Meaning::None) {
        return text::push_number(out, format, raw);
    }
    let start = out.len();
    _ = format.explain(raw, scope, out);
    if out.len() == start {
        text::push_number(out, format, raw);
    }
}

/// The first bytes, without the zeros at the end.
fn opaque(bytes: &[u8], out: &mut String) {
    let used = text::without_end_zeros(bytes).len().max(1).min(bytes.len());
    text::push_hex(out, &bytes[..used.min(MAX_ENTRIES)]);
    if used > MAX_ENTRIES {
        out.push('…');
    }
}

fn entries(field: &Field, list: &List, scope: &Scope, style: Style, out: &mut String) {
    let skip_zeros = field.summary.is_some_and(|summary| summary.nonzero);
    // Where entries are left out, the rest need their numbers.
    let numbering = list.numbering().filter(|_| skip_zeros || field.unused.is_some());
    let is_labelled = field.summary.is_some_and(|summary| !summary.label.is_empty());
    let numbering = numbering.map(|(label, first)| (if is_labelled { "" } else { label }, first));
    let mut few = Few { start: out.len(), shown: 0, numbering };
    if let Some((format, values)) = list.numbers() {
        let most =
            if numbering.is_some() || format.bits > 16 { MAX_LONG_ENTRIES } else { MAX_ENTRIES };
        for (index, raw) in values.enumerate() {
            let is_left_out = Some(raw) == field.unused || (skip_zeros && raw == 0);
            if !is_left_out
                && !few.push(index, most, ",", out, |out| number(format, raw, scope, out))
            {
                break;
            }
        }
    } else {
        for (index, entry) in list.iter().enumerate() {
            let is_left_out = entry.is_unused() || (skip_zeros && entry.value.is_zero());
            if !is_left_out
                && !few.push(index, MAX_LONG_ENTRIES, "; ", out, |out| {
                    value(&entry, scope, style, out)
                })
            {
                break;
            }
        }
    }
}

/// The first few entries of a table.
struct Few {
    start: usize,
    shown: usize,
    /// If entries are shown with their numbers, the word before them and the number of entry 0.
    numbering: Option<(&'static str, u64)>,
}

impl Few {
    /// Appends an entry or, after `most`, an ellipsis. Says whether more may follow.
    #[inline(always)]
    fn push(
        &mut self,
        index: usize,
        most: usize,
        separator: &str,
        out: &mut String,
        write: impl FnOnce(&mut String),
    ) -> bool {
        if self.shown == most {
            out.extend([separator, "…"]);
            return false;
        }
        self.shown += 1;
        part(out, self.start, separator, |out| {
            if let Some((label, first)) = self.numbering {
                if self.shown == 1 && !label.is_empty() {
                    out.extend([label, " "]);
                }
                push_decimal(out, first.saturating_add(index as u64));
                out.push('→');
            }
            write(out);
        });
        true
    }
}
