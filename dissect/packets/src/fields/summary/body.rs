//! Chooses what a summary says of the data of a MAD.

use super::layout::{Style, layout, push_layout, value};
use super::part;
use crate::Buffer;
use crate::fields::Placed;
use crate::fields::keys::{HIDDEN, Hiding, has_query, is_container};
use crate::fields::text::push_decimal;
use crate::track::offers::Offer;
use mad_codec::layout::{Item, Value, View};
use mad_codec::{Body, MadView, Method, Protocol};

/// The ComponentMask of a request that selects fields.
#[inline]
pub fn query_mask(mad: &MadView) -> Option<u64> {
    let is_query = !mad.is_response() && mad.definition()?.is_record();
    mad.component_mask().filter(|&mask| is_query && mask != 0)
}

#[inline]
pub(super) fn push_message(
    message @ Placed { mad, .. }: Placed,
    failed: bool,
    hiding: Hiding,
    offer: Offer,
    out: &mut Buffer,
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

    part(out, start, " ", |out| {
        message.read_body(|body| match (body, query_mask(mad)) {
            (Body::Attribute(item), Some(mask)) => {
                item.views().take(1).for_each(|record| query(record, mask, style, out))
            }
            (Body::Attribute(item), None) => attributes(mad, item, style, out),
            (Body::Opaque(bytes), _) => counted(bytes.len(), "byte", out),
            _ => {}
        })
    });
}

#[inline]
fn attributes(mad: &MadView, item: &Item, style: Style, out: &mut Buffer) {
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

fn counted(count: usize, noun: &str, out: &mut Buffer) {
    push_decimal(out, count as u64);
    out.extend([" ", noun, if count == 1 { "" } else { "s" }]);
}

/// The fields that a ComponentMask selects.
fn query(record: View, mask: u64, style: Style, out: &mut Buffer) {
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
