//! The one line that says what a person would open the tree to learn.

mod body;
mod layout;
mod list;

pub(crate) use body::query_mask;
pub(crate) use layout::push_layout;

use super::group::group;
use super::text::{self, push_decimal};
use super::{Fields, Packet, Placed, netlink, nvme, problems, reassembly, txn};
use crate::Buffer;
use crate::Vantage;
use crate::fields::keys::Hiding;
use crate::link::Address;
use crate::logged::Event;
use crate::mark::Mark;
use crate::track::Operation;
use crate::track::offers::Offer;
use mad_codec::ib::cm::CmRej;
use mad_codec::{Attribute, DirectedControl, Layout, MadHeader, MadView, Protocol, RmppType};
use std::fmt::Write;

group! {
    INFO = "info", emit, "";
    TEXT = text("", "The summary: the operation and its details.");
}

fn emit(packet: &Packet, out: &mut Fields) {
    out.written(&TEXT, |text| {
        let start = text.len();
        push_operation(packet, text);
        part(text, start, "  ", |text| push_details(packet, false, text));
    });
}

/// Lets `write` append a part, with `separator` before it if there is text on both sides. `start` is
/// where that text may begin.
#[inline(always)]
pub fn part(out: &mut Buffer, start: usize, separator: &str, write: impl FnOnce(&mut Buffer)) {
    let before = out.len();
    if before > start {
        out.push_str(separator);
    }
    let empty = out.len();
    write(out);
    if out.len() == empty {
        out.truncate(before);
    }
}

/// Whether the packet is a response that reports a failure, a CM reject, an RMPP STOP or ABORT, or
/// a timeout.
#[inline]
pub fn is_failure(packet: &Packet) -> bool {
    let gives_up = |mad: &MadView| {
        mad.rmpp().is_some_and(|rmpp| matches!(rmpp.r#type, RmppType::Stop | RmppType::Abort))
    };
    let is_reject =
        |mad: &MadView| mad.protocol() == Protocol::CommMgt && mad.attr_id() == CmRej::ID;
    let is_harmless = || packet.logged().is_some_and(|entry| entry.event == Event::AlreadyActive);
    (packet.mad.as_ref().is_some_and(|mad| has_failed(mad) || is_reject(mad) || gives_up(mad))
        && !is_harmless())
        || matches!(packet.mark(), Some(Mark::Timeout(_) | Mark::Dropped { .. }))
        || packet.logged().is_some_and(|entry| entry.is_failure())
}

/// An RMPP ACK copies the status of what it acknowledges.
#[inline]
fn has_failed(mad: &MadView) -> bool {
    !mad.status().is_success() && mad.is_response() && !mad.is_rmpp_control()
}

/// Appends who is talking: a directed route, or the sender and the receiver.
#[inline]
pub fn push_ends(packet: &Packet, out: &mut Buffer) {
    let names = &packet.tracked.names;
    if let Some(mad) = &packet.mad
        && let Some(route) = mad.route()
    {
        text::push_bytes(out, route);
        push_name(
            if mad.is_response() { &names.source } else { &names.destination }.as_deref(),
            out,
        );
    } else if let Some(hops) = packet.mad.as_ref().and_then(hops_without_route) {
        _ = write!(out, "? ({})", text::count(hops, "hop"));
    } else if let [source, destination] = [packet.link.source, packet.link.destination]
        && source.or(destination).is_some()
    {
        push_address(source, out);
        push_name(names.source.as_deref(), out);
        out.push_str(" → ");
        push_address(destination, out);
        push_name(names.destination.as_deref(), out);
    }
}

/// The length of a directed route, if a log gives that and not the route.
pub fn hops_without_route(mad: &MadView) -> Option<u8> {
    let at = DirectedControl::START + DirectedControl::HOP_COUNT.offset() / 8;
    let is_given = mad.given().mask().is_some() && mad.given().has_bytes(at..at + 1);
    mad.hop_count().filter(|_| is_given && mad.route().is_none())
}

fn push_address(address: Option<Address>, out: &mut Buffer) {
    match address {
        Some(Address::Lid(lid)) => push_decimal(out, lid.into()),
        Some(address) => _ = write!(out, "{address}"),
        None => out.push('?'),
    }
}

#[inline]
fn push_name(name: Option<&str>, out: &mut Buffer) {
    if let Some(name) = name {
        text::escaped(out, |out| _ = write!(out, " ({name})"));
    }
}

/// Appends what is being done, such as `SubnGet(PortInfo)` or `CM REJ`.
#[inline]
pub fn push_operation(packet: &Packet, out: &mut Buffer) {
    match packet.mad.as_ref().filter(|mad| mad.bytes().len() >= MadHeader::LEN) {
        Some(mad) => push_mad_operation(mad, out),
        None => match packet.mark() {
            Some(Mark::Timeout(_)) => out.push_str("timeout"),
            Some(Mark::End { .. }) => out.push_str("end of the recording"),
            Some(Mark::Dropped { .. }) => out.push_str("gap"),
            Some(Mark::Stop) => out.push_str("end of the capture"),
            None => match packet.logged() {
                Some(entry) => out.push_str(entry.event.name()),
                None => _ = write!(out, "{}", packet.link.content),
            },
        },
    }
}

/// [`push_operation`] for a MAD that has its base header.
pub fn push_mad_operation(mad: &MadView, out: &mut Buffer) {
    let control = mad.rmpp().filter(|_| mad.is_rmpp_control());
    _ = Operation::of(mad).write(control.map(|rmpp| rmpp.r#type), out);
}

/// Appends the telling fields, then the place in a transfer and a transaction, then any damage.
#[inline]
pub fn push_details(packet: &Packet, show_keys: bool, out: &mut Buffer) {
    let start = out.len();
    let reassembled = packet.reassembled();
    if let Some(message) =
        packet.placed(reassembled.as_ref()).filter(|it| !it.mad.is_rmpp_control())
    {
        push_offered_details(message, packet.tracked.offer, show_keys, out);
    } else if let Some(mark) = packet.mark() {
        push_mark_details(&mark, packet.frame.evidence.vantage, out);
    }
    if let Some(view) = &packet.nvme() {
        part(out, start, "  ", |out| nvme::summarise(view, out));
    }
    if let Some(entry) = packet.logged() {
        part(out, start, "  ", |out| entry.summarise(out));
    }
    if netlink::is_in(packet) {
        part(out, start, "  ", |out| netlink::summarise(packet, out));
    }
    if let Some((reassembly, mad)) = packet.tracked.reassembly.as_ref().zip(packet.mad.as_ref()) {
        part(out, start, "  ", |out| reassembly::summarise(reassembly, mad, out));
    }
    if let Some(txn) = &packet.tracked.txn {
        part(out, start, "  ", |out| txn::summarise(packet, txn, out));
    }
    problems::summarise(packet, start, out);
}

fn push_mark_details(mark: &Mark, vantage: Vantage, out: &mut Buffer) {
    match *mark {
        Mark::Timeout(timeout) => {
            let mad = MadView::lenient(timeout.header());
            _ = write!(out, "no answer to {} with TID {:#x}", Operation::of(&mad), mad.tid());
        }
        Mark::End { dropped: 0 } | Mark::Stop => {}
        Mark::Dropped { count } if vantage == Vantage::InKernel => {
            _ = write!(out, "{} lost in the kernel", text::count(count, "event"))
        }
        Mark::End { dropped } | Mark::Dropped { count: dropped } => {
            _ = write!(out, "{} not recorded", text::count(dropped, "message"))
        }
    }
}

/// Appends what a message says by itself: any error, and its telling fields.
#[inline]
pub fn push_mad_details(mad: &MadView, show_keys: bool, out: &mut Buffer) {
    push_offered_details(mad.into(), Offer::default(), show_keys, out);
}

#[inline]
fn push_offered_details(
    message @ Placed { mad, .. }: Placed,
    offer: Offer,
    show_keys: bool,
    out: &mut Buffer,
) {
    let (start, failed) = (out.len(), has_failed(mad));
    if failed {
        let status = mad.status();
        _ = write!(out, "ERROR {} ({status})", status.in_words(Some(mad.protocol())));
    }
    part(out, start, "  ", |out| {
        body::push_message(message, failed, Hiding::new(show_keys), offer, out)
    });
}
