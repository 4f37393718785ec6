//! The headers with which pasted bytes can start, and how to recognise each.

use std::fmt;

use etherparse::{EtherType, Ethernet2HeaderSlice, IpSlice};
use mad_codec::layout::is_spelled;
use mad_codec::link::{Erf, ErfType, Lrh, VCRC_LEN};
use mad_codec::linux::{UmadHeader, UmadHeaderSize};
use mad_codec::{Definition, Layout, MadHeader, MadView, Protocol, Registry};

use crate::link::erf;
use crate::link::{self, Content, Link};
use crate::source::{Packet, names};
use crate::spelling::suggestion;
use crate::{Evidence, Frame, LinkType, MAX_FRAME_LEN, Timestamp, Vantage};

/// What the first of some bytes are.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Start {
    /// The base header of a MAD.
    Mad,
    /// The header of Linux's umad device, and then a MAD.
    Umad,
    /// An LRH, or Omni-Path's 9B header, which looks the same.
    Lrh,
    /// An IPv4 or IPv6 header.
    Ip,
    /// An Ethernet header.
    Ethernet,
    /// The header that `tcpdump -i any` has in place of Ethernet's.
    Sll,
    /// The second version of that header.
    Sll2,
    /// The header of an ERF record.
    Erf,
    /// The header that opapacketcapture puts before a packet.
    OpaSnoop,
    /// An RDMA netlink message.
    Netlink,
    /// An attribute with no MAD around it.
    Attribute(LoneAttribute),
}

/// An attribute with no MAD around it.
#[derive(Debug, Clone, Copy)]
pub struct LoneAttribute {
    pub(super) protocol: Protocol,
    pub(super) definition: &'static Definition,
    pub(super) is_response: bool,
}

impl LoneAttribute {
    pub(super) fn layout(&self) -> Option<&'static mad_codec::layout::Table> {
        if self.is_response {
            self.definition.response_layout()
        } else {
            self.definition.request_layout()
        }
    }
}

/// Each start but an attribute, with its name in `--as` and in a sentence.
const NAMED: [(Start, &str, &str); 10] = [
    (Start::Mad, "mad", "a MAD"),
    (Start::Umad, "umad", "a umad header and a MAD"),
    (Start::Lrh, "lrh", "a packet from its LRH"),
    (Start::Ip, "ip", "a packet from its IP header"),
    (Start::Ethernet, "ethernet", "an Ethernet frame"),
    (Start::Sll, "sll", "a Linux cooked v1 frame"),
    (Start::Sll2, "sll2", "a Linux cooked v2 frame"),
    (Start::Erf, "erf", "an ERF record"),
    (Start::OpaSnoop, "opa-snoop", "a packet from its Omni-Path snoop header"),
    (Start::Netlink, "netlink", "an RDMA netlink message"),
];

impl Start {
    /// Reads the name of a start, a layer or an attribute. `CLASS.ATTRIBUTE` settles the class.
    pub fn named(registry: &Registry, text: &str) -> Result<Self, String> {
        if let Some(&(start, ..)) = NAMED.iter().find(|(_, name, _)| is_spelled(name, text)) {
            return Ok(start);
        }
        let (class, name) =
            text.split_once('.').map_or((None, text), |(class, name)| (Some(class), name));
        let protocols = || {
            names::protocols(registry)
                .filter(|known| class.is_none_or(|class| is_spelled(known.name(), class)))
        };
        let by_name = |protocol| {
            Some(LoneAttribute {
                protocol,
                definition: registry.attribute_named(protocol, name)?,
                is_response: true,
            })
        };
        let by_layer = |protocol| {
            let layer = names::layers(registry).find(|layer| is_spelled(layer, name))?;
            let definition = *names::shown_as(registry, protocol, layer).first()?;
            let is_response = definition.response_layout().is_some_and(|table| table.name == layer);
            Some(LoneAttribute { protocol, definition, is_response })
        };
        let found = protocols().find_map(by_layer).or_else(|| protocols().find_map(by_name));
        found.map(Self::Attribute).ok_or_else(|| {
            let starts = NAMED.map(|(_, name, _)| name);
            let hint = suggestion(name, names::layers(registry).chain(starts));
            format!("expected raw, {} or an attribute such as port_info{hint}", starts.join(", "))
        })
    }

    /// The starts that `bytes` could have. One that leads to a MAD rules out those that do not.
    pub(super) fn candidates(bytes: &[u8]) -> Vec<Self> {
        let all = || NAMED.iter().map(|&(start, ..)| start);
        let with_mad: Vec<_> = all().filter(|start| start.leads_to_mad(bytes)).collect();
        if with_mad.is_empty() {
            all().filter(|start| start.is_other_packet(bytes)).collect()
        } else {
            with_mad
        }
    }

    pub(super) fn leads_to_mad(self, bytes: &[u8]) -> bool {
        match self {
            Self::Mad => is_mad(bytes),
            Self::Umad => umad_size(bytes).is_some(),
            Self::Lrh if Lrh::LINK_VERSION.read(bytes) != Some(0) => false,
            _ => self.parse(bytes).is_some_and(|(link, _)| link.content == Content::Mad),
        }
    }

    /// Whether `bytes` are a whole packet that has no MAD, as tcpdump prints between those that do.
    fn is_other_packet(self, bytes: &[u8]) -> bool {
        let is_ip = |bytes: &[u8]| IpSlice::from_slice(bytes).is_ok();
        match self {
            Self::Ip => is_ip(bytes),
            Self::Ethernet => Ethernet2HeaderSlice::from_slice(bytes).is_ok_and(|header| {
                match header.ether_type() {
                    EtherType::IPV4 | EtherType::IPV6 => is_ip(&bytes[header.slice().len()..]),
                    other => [EtherType::ARP, EtherType::VLAN_TAGGED_FRAME].contains(&other),
                }
            }),
            Self::Lrh => {
                let len = Lrh::PACKET_LENGTH.read(bytes).map(|words| 4 * usize::from(words));
                len.is_some_and(|len| len + VCRC_LEN == bytes.len())
                    && Lrh::LINK_VERSION.read(bytes) == Some(0)
            }
            Self::Sll | Self::Sll2 => self.parse(bytes).is_some_and(|(link, _)| {
                link.damage.is_none()
                    && (link.source.is_some() || matches!(link.content, Content::Netlink { .. }))
            }),
            _ => false,
        }
    }

    /// Where the MAD starts, and how long its link header says that it is.
    pub(super) fn mad_extent(self, bytes: &[u8]) -> Option<(usize, Option<usize>)> {
        match self {
            Self::Mad => Some((0, None)),
            Self::Umad => {
                Some((umad_size(bytes).unwrap_or(UmadHeaderSize::WithPKeyIndex).bytes(), None))
            }
            _ => {
                let (link, added) =
                    self.parse(bytes).filter(|(link, _)| link.content == Content::Mad)?;
                Some((link.mad_offset().checked_sub(added)?, Some(link.mad_len())))
            }
        }
    }

    /// The link headers in the first bytes, and how many bytes were put before them.
    fn parse(self, bytes: &[u8]) -> Option<(Link, usize)> {
        /// More than any chain of link headers takes.
        const HEAD_LEN: usize = 512;
        let head = &bytes[..bytes.len().min(HEAD_LEN)];
        let packet = self.packet(head, Timestamp::default())?;
        Some((link::parse(&packet.frame(0)), packet.data.len() - head.len()))
    }

    /// The frame of bytes that have link headers of their own, unless they are too many.
    pub(super) fn packet(self, bytes: &[u8], time: Timestamp) -> Option<Packet> {
        let mut data = Vec::new();
        let mut in_erf = |kind| {
            erf::push_header(&mut data, time, kind, bytes.len(), bytes.len())
                .map(|()| LinkType::ERF)
        };
        let link_type = match self {
            Self::Lrh if carries_omni_path(bytes) => in_erf(ErfType::Opa9b)?,
            Self::Lrh => in_erf(ErfType::InfiniBand)?,
            Self::OpaSnoop => in_erf(ErfType::OpaSnoop)?,
            Self::Ip => LinkType::RAW_IP,
            Self::Ethernet => LinkType::ETHERNET,
            Self::Sll => LinkType::LINUX_SLL,
            Self::Sll2 => LinkType::LINUX_SLL2,
            Self::Erf if bytes.len() >= Erf::LEN => LinkType::ERF,
            Self::Netlink => {
                data.extend(NETLINK_HEADER);
                LinkType::NETLINK
            }
            Self::Erf | Self::Mad | Self::Umad | Self::Attribute(_) => return None,
        };
        data.extend_from_slice(bytes);
        let time = match self {
            Self::Erf => erf::time(link_type, bytes)?,
            _ => time,
        };
        let evidence = Evidence::at(Vantage::Wire);
        (data.len() <= MAX_FRAME_LEN).then_some(Packet { time, link_type, data, evidence })
    }

    /// Its name in `--as`.
    pub(super) fn name(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        if let Self::Attribute(lone) = self {
            return (lone.definition.name, lone.definition.name);
        }
        let own = NAMED
            .iter()
            .find(|(start, ..)| std::mem::discriminant(start) == std::mem::discriminant(&self));
        own.map_or(("", ""), |&(_, name, sentence)| (name, sentence))
    }
}

/// What nlmon puts before a message: hardware type 824, netlink, and family 20, RDMA.
const NETLINK_HEADER: [u8; 16] = [0, 0, 0x03, 0x38, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 20];

fn carries_omni_path(packet: &[u8]) -> bool {
    let frame = Frame {
        number: 0,
        time: Timestamp::default(),
        link_type: LinkType::INFINIBAND,
        original_len: 0,
        data: packet,
        evidence: Evidence::CAPTURED,
    };
    link::parse(&frame)
        .mad(packet)
        .is_some_and(|mad| MadView::lenient(mad).base_version() == MadHeader::OPA_VERSION)
}

/// Whether the base header is one that a real sender would write.
fn is_mad(bytes: &[u8]) -> bool {
    let Ok(mad) = MadView::new(bytes) else { return false };
    let is_vendor = mad.class().is_vendor_with_oui() || mad.class().is_vendor_without_oui();
    let is_standard = Protocol::known().any(|known| known == mad.protocol())
        && matches!(mad.class_version(), 1 | 2 | 0x80..=0x82)
        && [mad.method(), mad.method().flipped()].iter().any(|method| method.name().is_some());
    // A NodeInfo starts like an SMP, and its GUIDs then fill the status.
    let is_whole =
        bytes.len() >= mad_codec::MAD_LEN || mad.is_response() || mad.status().is_success();
    matches!(mad.base_version(), MadHeader::IB_VERSION | MadHeader::OPA_VERSION)
        && (is_standard || (is_vendor && mad.class_version() != 0))
        && is_whole
}

/// The form of umad header that has small numbers where it should, and a MAD after it.
pub(super) fn umad_size(bytes: &[u8]) -> Option<UmadHeaderSize> {
    let is_small = |number: u32| number.min(number.swap_bytes()) < 256;
    [UmadHeaderSize::WithPKeyIndex, UmadHeaderSize::Original].into_iter().find(|&size| {
        UmadHeader::decode(size, bytes).is_ok_and(|(header, mad)| {
            is_small(header.id)
                && is_small(header.status)
                && header.sl < 32
                && header.grh_present < 2
                && is_mad(mad)
        })
    })
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words().1)
    }
}
