//! The layers of a packet, in the order in which every form of output has them.

use super::{Group, Packet, frame, log, mad, netlink, problems, reassembly, summary, tunnel, txn};
use crate::LinkType;
use crate::link::Network;
use mad_codec::layout::{List, Value, View};
use mad_codec::{Body, MadView};

/// One top-level part of a packet, such as `lrh`, `port_info` or `txn`.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub name: &'static str,
    pub read: Option<Read<'a>>,
    /// The computed fields, which follow the table's.
    pub group: Option<&'static Group>,
    pub origin: Origin,
    pub part: Part,
}

/// What the field table of a layer reads.
#[derive(Clone, Copy)]
pub(crate) enum Read<'a> {
    One(&'a View<'a>),
    /// Records or blocks.
    Several(&'a List<'a>),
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
const CLOSING_GROUPS: [(&Group, QuickTest); 8] = [
    (&netlink::NETLINK, netlink::is_in),
    (&netlink::ATTRIBUTES, netlink::is_in),
    (&reassembly::REASSEMBLY, |packet| packet.tracked.reassembly.is_some()),
    (&txn::TXN, |_| true),
    (&log::LOG, |packet| packet.link.is_logged()),
    (&problems::CRC, |_| true),
    (&problems::PROBLEMS, |_| true),
    (&summary::INFO, |_| true),
];

/// Spares most packets a layer that they cannot have.
type QuickTest = fn(&Packet) -> bool;

pub(super) fn all_groups() -> impl Iterator<Item = &'static Group> {
    let first = [&frame::FRAME, &tunnel::TUNNEL, &mad::MAD, &mad::RMPP].into_iter();
    first.chain(NETWORK_GROUPS.iter().copied()).chain(CLOSING_GROUPS.map(|(group, _)| group))
}

impl Packet<'_> {
    /// Visits the layers in the order in which they are shown. A layer may turn out to have no
    /// fields, and is then left out.
    pub(crate) fn for_each_layer(&self, visit: &mut dyn FnMut(&Layer)) {
        visit(&Layer::computed(&frame::FRAME));
        self.for_each_link_layer(visit);
        self.mad.as_ref().inspect(|mad| self.for_each_mad_layer(mad, visit));
        for (group, is_possible) in CLOSING_GROUPS {
            if is_possible(self) {
                visit(&Layer::computed(group));
            }
        }
    }

    #[inline(always)]
    fn for_each_link_layer(&self, visit: &mut dyn FnMut(&Layer)) {
        let mut headers = self.link.layers(self.frame.data);
        let header = |view: &View, visit: &mut dyn FnMut(&Layer)| {
            if self.observed_header(view) {
                visit(&Layer::of(view, 0, Part::Link));
            }
        };
        if self.link.is_tunnelled() || self.link.has_network() {
            // Only an ERF header can come before Ethernet.
            if self.frame.link_type == LinkType::ERF {
                headers.next().inspect(|view| header(view, visit));
            }
            if self.link.is_tunnelled() {
                visit(&Layer::computed(&tunnel::TUNNEL));
            }
            if self.link.network(self.frame.data) != Network::default() {
                NETWORK_GROUPS.iter().for_each(|group| visit(&Layer::computed(group)));
            }
        }
        for view in headers {
            header(&view, visit);
        }
    }

    #[inline(always)]
    fn for_each_mad_layer(&self, mad: &MadView, visit: &mut dyn FnMut(&Layer)) {
        let start = self.link.mad_offset();
        let mut header = |view: &View| {
            if mad.given().mask().is_none() || has_items(view) {
                let group = match view.table().name {
                    "mad" => Some(&mad::MAD),
                    "rmpp" => Some(&mad::RMPP),
                    _ => None,
                };
                visit(&Layer { group, ..Layer::of(view, start, Part::Header) });
            }
        };
        mad.for_each_header(&mut header);
        mad.modifier().as_ref().map(header);
        let reassembled = self.reassembled();
        let Some(message) = self.placed(reassembled.as_ref()) else { return };
        message.read_body(|body| {
            let Body::Attribute(item) = body else { return };
            let origin = if mad.is_segment() { Origin::Message } else { Origin::Frame(start) };
            let read = match &item.value {
                Value::Struct(view) => Some(Read::One(view)),
                Value::List(list) => Some(Read::Several(list)),
                _ => None,
            };
            visit(&Layer { name: item.name, read, group: None, origin, part: Part::Data });
        });
        if let Some(view) = &self.nvme() {
            visit(&Layer::of(view, start, Part::Data));
        }
    }
}

/// A header has none if a log gives no field of it, or if it is all reserved zeros.
#[cold]
pub(crate) fn has_items(header: &View) -> bool {
    header.items().next().is_some()
}

impl<'a> Layer<'a> {
    fn computed(group: &'static Group) -> Self {
        let (name, origin) = (group.name, Origin::Frame(0));
        Self { name, read: None, group: Some(group), origin, part: Part::Link }
    }

    /// That of a view whose offsets count from this byte of the frame.
    fn of(view: &'a View, start: usize, part: Part) -> Self {
        let (name, origin) = (view.table().name, Origin::Frame(start));
        Self { name, read: Some(Read::One(view)), group: None, origin, part }
    }
}
