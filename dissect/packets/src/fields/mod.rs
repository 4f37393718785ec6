//! What a packet says: its named fields, its summary and its problems. Each is worked out only
//! when it is asked for.

mod aliases;
mod datum;
pub mod errno;
pub mod explain;
mod frame;
mod group;
pub mod hidden;
pub mod keys;
mod log;
mod mad;
pub mod mgid;
mod netlink;
mod nvme;
pub mod problems;
mod reassembly;
mod schema;
mod selector;
pub mod summary;
pub mod text;
mod tshark;
mod tunnel;
mod txn;

pub use aliases::names as tshark_names;
pub use datum::{Datum, Type};
pub(crate) use group::{Fields, Group, Sink, Spec};
pub use schema::{Entry, Schema, TakenName};
pub use selector::{OWN_PREFIX, Selector, UnknownField};
pub use tshark::{Scope, TimeForm};

use crate::link::{Link, Network};
use crate::logged;
use crate::mark::Mark;
use crate::track::{Seen, Tracked};
use crate::{Aspect, Frame, Timestamp};
use mad_codec::layout::{Item, Value, View};
use mad_codec::link::Erf;
use mad_codec::{Body, Layout, MadHeader, MadView, Registry};
use problems::Checksum;
use std::cell::OnceCell;
use std::time::Duration;

/// A frame, with its link headers and what the frames before it say about it.
#[derive(Clone)]
pub struct Packet<'a> {
    /// The frame as it was captured.
    pub frame: Frame<'a>,
    /// What its link headers say.
    pub link: &'a Link,
    /// What the frames before it say about it.
    pub tracked: &'a Tracked,
    /// The MAD as far as it was captured, which may be less than its base header.
    pub mad: Option<MadView<'a>>,
    /// The capture's name, when several are listed together.
    pub file: Option<&'a str>,
    /// Whether the filter, if there is one, matches it.
    pub is_selected: bool,
    /// The time of the packet that was shown before it, or its own for the first. It has this only
    /// in a [`Format`](crate::output::Format) that asks for it.
    pub previous_shown: Option<Timestamp>,
    checksums: OnceCell<[Option<Checksum>; 2]>,
}

/// One top-level part of a packet, such as `lrh`, `port_info` or `txn`.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub name: &'static str,
    /// What a field table reads: a struct, or a list of them.
    pub value: Option<Value<'a>>,
    /// The computed fields, which follow the table's.
    pub group: Option<&'static Group>,
    pub origin: Origin,
    pub part: Part,
}

/// The part of a packet that a layer's table reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    /// A header before the MAD.
    Link,
    /// A header of the MAD, or its modifier.
    Header,
    /// The attribute, records or blocks.
    Data,
}

/// Where the offsets in a layer count from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// This byte of the frame.
    Frame(usize),
    /// The start of the reassembled message.
    Message,
}

/// The computed layers that are shown before the link headers, and those shown after the MAD.
const NETWORK_GROUPS: &[&Group] = &[&frame::ETH, &frame::VLAN, &frame::IP, &frame::UDP];
const CLOSING_GROUPS: &[&Group] = &[
    &netlink::NETLINK,
    &netlink::ATTRIBUTES,
    &reassembly::REASSEMBLY,
    &txn::TXN,
    &log::LOG,
    &problems::CRC,
    &problems::PROBLEMS,
    &summary::INFO,
];

fn all_groups() -> impl Iterator<Item = &'static Group> {
    [&[&frame::FRAME, &tunnel::TUNNEL, &mad::MAD, &mad::RMPP], NETWORK_GROUPS, CLOSING_GROUPS]
        .concat()
        .into_iter()
}

impl<'a> Packet<'a> {
    /// The packet in `frame`, whose MAD is read with the attributes of `registry`.
    #[inline(always)]
    pub fn new(
        registry: &'static Registry,
        frame: Frame<'a>,
        link: &'a Link,
        tracked: &'a Tracked,
    ) -> Self {
        let (file, is_selected, checksums) = (None, true, OnceCell::new());
        let mut packet = Self {
            frame,
            link,
            tracked,
            mad: None,
            previous_shown: None,
            file,
            is_selected,
            checksums,
        };
        // Built in place, since a view that is copied at once stalls the processor.
        if let Some(bytes) = link.mad(frame.data) {
            packet.mad = Some(registry.view(bytes).with_given(link.given(frame.data)));
        }
        packet
    }

    /// The MAD with its frame, if it has at least its base header.
    #[inline(always)]
    pub fn seen(&self) -> Option<Seen<'a>> {
        let mad = self.mad.filter(|mad| mad.bytes().len() >= MadHeader::LEN)?;
        Some(Seen { frame: self.frame, link: self.link, mad })
    }

    /// What the frame states, if it is one of a recording's marks and not a packet.
    #[inline]
    pub fn mark(&self) -> Option<Mark> {
        Mark::of(&self.frame, self.link)
    }

    /// What a log says of it, if it is from one.
    #[inline]
    pub fn logged(&self) -> Option<logged::Entry<'a>> {
        logged::Entry::of(&self.frame, self.link)
    }

    /// Whether the source gives this byte of the frame. Only a log has bytes that stand for nothing.
    pub fn gives_byte(&self, offset: usize) -> bool {
        let in_mad = offset.checked_sub(self.link.mad_offset());
        let is_given = |(mad, at): (MadView, usize)| mad.given().has_bytes(at..at + 1);
        !self.link.is_logged() || self.mad.zip(in_mad).is_some_and(is_given)
    }

    /// In a response, the time since its request, unless the time was made up.
    #[inline]
    pub fn latency(&self) -> Option<Duration> {
        self.frame.observed_time().and(self.tracked.txn.as_ref()?.latency())
    }

    /// The MAD's bytes, if all the rest of the frame was made up. A log's event may have none.
    #[inline]
    pub(crate) fn bare_mad(&self) -> Option<&'a [u8]> {
        let is_bare = !self.frame.evidence.observed(Aspect::LinkHeaders);
        let of_event = self.link.is_logged().then_some(&[][..]);
        self.mad.map(|mad| mad.bytes()).or(of_event).filter(|_| is_bare)
    }

    /// Whether any field of this link header was seen.
    #[inline]
    fn observed_header(&self, header: &View) -> bool {
        let (evidence, table) = (self.frame.evidence, header.table());
        // An ERF header is there to give the time.
        (evidence.observed(Aspect::Time) || table != Erf::TABLE)
            && table.fields.iter().any(|field| evidence.observed_link_field(field.name))
    }

    /// The ICRC and the VCRC, computed once.
    pub fn checksums(&self) -> &[Option<Checksum>] {
        self.checksums.get_or_init(|| Checksum::all(self))
    }

    /// The whole message, if this frame completes a transfer of several segments.
    #[inline]
    pub fn reassembled(&self) -> Option<MadView<'a>> {
        let message = self.tracked.reassembly.as_ref()?.message()?;
        self.mad.filter(MadView::is_segment).map(|segment| segment.registry().view(message))
    }

    /// The message that this frame holds or completes.
    #[inline]
    pub fn message(&self) -> Option<MadView<'a>> {
        self.reassembled().or(self.mad)
    }

    /// The attribute, records or blocks of [`message`](Self::message).
    #[inline]
    pub fn attribute(&self) -> Option<Item<'a>> {
        match self.message()?.body() {
            Body::Attribute(item) => Some(item),
            _ => None,
        }
    }

    /// Visits the layers in the order in which they are shown. A layer may turn out to have no
    /// fields, and is then left out.
    pub(crate) fn for_each_layer(&self, mut visit: impl FnMut(&Layer<'a>)) {
        let computed = |group: &'static Group| Layer {
            name: group.name,
            value: None,
            group: Some(group),
            origin: Origin::Frame(0),
            part: Part::Link,
        };
        let read = |view: View<'a>, start| Layer {
            name: view.table().name,
            value: Some(Value::Struct(view)),
            group: None,
            origin: Origin::Frame(start),
            part: Part::Link,
        };
        visit(&computed(&frame::FRAME));
        let link = self.link.layers(self.frame.data);
        let mut link = link.filter(|header| self.observed_header(header)).peekable();
        // Only a capture header can come before Ethernet, and it starts the frame.
        link.next_if(|view| view.range().start == 0)
            .into_iter()
            .for_each(|view| visit(&read(view, 0)));
        if self.link.is_tunnelled() {
            visit(&computed(&tunnel::TUNNEL));
        }
        if self.link.network(self.frame.data) != Network::default() {
            NETWORK_GROUPS.iter().for_each(|group| visit(&computed(group)));
        }
        link.for_each(|view| visit(&read(view, 0)));
        if let Some(mad) = self.mad {
            let start = self.link.mad_offset();
            let is_given =
                |header: &View| mad.given().mask().is_none() || header.items().next().is_some();
            for view in mad.headers().chain(mad.modifier()).filter(is_given) {
                let group = [&mad::MAD, &mad::RMPP]
                    .into_iter()
                    .find(|group| group.name == view.table().name);
                visit(&Layer { group, part: Part::Header, ..read(view, start) });
            }
            if let Some(item) = self.attribute() {
                let origin = if mad.is_segment() { Origin::Message } else { Origin::Frame(start) };
                let (name, value) = (item.name, Some(item.value));
                visit(&Layer { name, value, group: None, origin, part: Part::Data });
            }
            if let Some(view) = self.nvme() {
                visit(&Layer { part: Part::Data, ..read(view, start) });
            }
        }
        CLOSING_GROUPS.iter().for_each(|group| visit(&computed(group)));
    }
}
