//! Applies the rule of [`keys`] to a whole packet: to its bytes, and to named fields.

use super::keys::{self, Hiding};
use super::schema::{Route, Source};
use super::{Datum, Group, Packet, Selector, Spec, Type, problems};
use crate::link::Content;
use mad_codec::layout::{Format, Item, Value, View};
use mad_codec::{Body, MadView};
use std::ops::Range;

/// Whether a computed field is hidden without `-K`.
#[inline]
pub(crate) fn is_hidden(packet: &Packet, group: &Group, spec: &Spec, value: &Datum) -> bool {
    let is_suspect = match spec.ty {
        Type::Bytes(Format::Hex) => true,
        // With the rest of the packet in view, its checksums give away up to 48 bits of a key.
        Type::Number(_) if std::ptr::eq(group, &problems::CRC) => hides_any(packet),
        _ => false,
    };
    is_suspect && !value.is_zero()
}

impl Selector {
    /// Whether `value`, which this field has in `packet`, is hidden without `-K`.
    pub fn is_hidden(&self, packet: &Packet, value: &Datum) -> bool {
        let hides = |route: &Route| match route {
            Route::Group(group, spec) => {
                spec.is_some_and(|spec| is_hidden(packet, group, spec, value))
            }
            Route::Derived(derived) => {
                matches!(value, Datum::Bytes(Format::Hex, _))
                    || derived.from.is_hidden(packet, value)
            }
            Route::Table(Source::Link, ..) => false,
            Route::Table(source, _, steps) => {
                // A container's own fields are shown. A route of several steps leads into a member.
                let is_ignored = |mad: MadView| {
                    Hiding::Keys.in_data_of(&mad) == Hiding::Attributes
                        && (steps.len() > 1 || !keys::is_container(&mad))
                };
                (matches!(source, Source::Attribute | Source::AttributeOrZeros)
                    && packet.mad.is_some_and(is_ignored))
                    || steps.last().is_some_and(|step| {
                        step.field.is_none_or(|field| keys::may_hold_key(field, step.name))
                    })
            }
        };
        !matches!(value, Datum::Layer) && !value.is_zero() && self.routes.iter().any(hides)
    }
}

/// The bytes of the frame that are hidden without `-K`.
pub fn in_frame(packet: &Packet) -> Vec<Range<usize>> {
    let (link, data) = (packet.link, packet.frame.data);
    let mut hidden = Vec::new();
    let read_end = match &packet.mad {
        Some(mad) => {
            let start = link.mad_offset();
            in_mad(mad, &mut |range| hidden.push(start + range.start..start + range.end));
            if !hidden.is_empty() {
                hidden.extend(link.tunnels(data).filter_map(|tunnel| tunnel.checksum));
            }
            let end = start + mad.bytes().len();
            let checksums = [link.icrc(data), link.vcrc(data)].into_iter().flatten();
            let checksums_end = checksums.map(|crc| crc.range.end).max();
            checksums_end.filter(|_| hidden.is_empty()).unwrap_or(end)
        }
        None if matches!(link.content, Content::Netlink { .. }) => data.len(),
        // It may be a MAD all the same: a damaged one, or one for another queue pair.
        None => headers_end(packet),
    };
    unless_zero(data, read_end..data.len(), &mut |range| hidden.push(range));
    hidden
}

/// The bytes of a MAD or a reassembled message that are hidden without `-K`.
pub fn in_message(message: &MadView) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    in_mad(message, &mut |range| hidden.push(range));
    hidden
}

fn hides_any(packet: &Packet) -> bool {
    *packet.has_hidden_bytes.get_or_init(|| {
        let mut found = false;
        packet.mad.inspect(|mad| in_mad(mad, &mut |_| found = true));
        found
    })
}

fn headers_end(packet: &Packet) -> usize {
    let network = packet.link.network(packet.frame.data);
    let network_ends = [
        network.ether_type.map(|field| field.range.end),
        network.ip_destination.map(|field| field.range.end),
        network.udp_dest_port.map(|field| field.range.end),
    ];
    let link_ends = packet.link.layers(packet.frame.data).map(|header| header.range().end);
    link_ends.chain(network_ends.into_iter().flatten()).max().unwrap_or(0)
}

type Hide<'a> = &'a mut dyn FnMut(Range<usize>);

fn in_mad(mad: &MadView, hide: Hide) {
    for header in mad.headers().chain(mad.modifier()) {
        in_layout(&header, Hiding::Keys, hide);
    }
    let body = mad.body();
    match &body {
        Body::Attribute(item) if Hiding::Keys.hides_attribute_of(mad) => hide(item.range()),
        Body::Attribute(item) => {
            item.views().for_each(|view| in_layout(&view, Hiding::Keys.in_data_of(mad), hide))
        }
        _ => unless_zero(mad.bytes(), mad.data_range(), hide),
    }
    unless_zero(mad.bytes(), mad.trailing(&body), hide);
}

fn in_layout(view: &View, hiding: Hiding, hide: Hide) {
    // A text or route is followed by an item of all its bytes, of which only the rest are hidden.
    let mut shown_end = 0;
    view.for_each_item(|item: &Item| match item.value {
        _ if hiding.hides(item) => {
            let Range { start, end } = item.range();
            let is_rest = item.field.bytes_name() == Some(item.name);
            hide(if is_rest { shown_end.clamp(start, end) } else { start }..end);
        }
        Value::Bytes(Format::Text, text) => {
            shown_end = item.range().start + text.iter().take_while(|&&byte| byte != 0).count()
        }
        Value::Bytes(_, shown) => shown_end = item.range().start + shown.len(),
        Value::Number(..) => {}
        Value::List(list) if list.numbers().is_some() => {}
        Value::Struct(_) | Value::List(_) => {
            item.views().for_each(|inner| in_layout(&inner, hiding, hide))
        }
    });
}

fn unless_zero(bytes: &[u8], range: Range<usize>, hide: Hide) {
    if bytes.get(range.clone()).is_some_and(|bytes| bytes.iter().any(|&byte| byte != 0)) {
        hide(range);
    }
}
