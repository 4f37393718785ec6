//! Where tshark's fields differ from ours: the packets that have them, and those that we lack.

mod columns;
mod data;

pub(super) use columns::COLUMNS;
pub use columns::TimeForm;

use super::group::group;
use super::{Datum, Fields, Group, Packet, Spec, Type};
use crate::Aspect;
use crate::link::Content;
use etherparse::EtherType;
use mad_codec::layout::Number;

/// The packets in which tshark has a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Every packet.
    Any,
    /// Not those with a Linux cooked header in place of Ethernet's.
    Ethernet,
    /// Those with an IPv4 header.
    Ipv4,
    /// Those with an IPv6 header.
    Ipv6,
    /// InfiniBand, RoCE, and InfiniBand's MADs on Omni-Path.
    InfiniBand,
}

impl Scope {
    pub(super) fn of(name: &str) -> Self {
        match name.split('.').next() {
            Some("eth") => Self::Ethernet,
            Some("ip") => Self::Ipv4,
            Some("ipv6") => Self::Ipv6,
            Some("infiniband") => Self::InfiniBand,
            _ => Self::Any,
        }
    }

    #[inline(always)]
    pub(super) fn has(self, packet: &Packet) -> bool {
        let network = || packet.link.network(packet.frame.data);
        match self {
            Self::Any => true,
            Self::Ethernet => {
                packet.frame.evidence.observed(Aspect::LinkDetails)
                    && network().eth_destination.is_some()
            }
            Self::Ipv4 => network().ip_source.is_some_and(|address| address.value.is_ipv4()),
            Self::Ipv6 => network().ip_source.is_some_and(|address| address.value.is_ipv6()),
            Self::InfiniBand => packet.link.is_infiniband(packet.frame.data),
        }
    }
}

/// Each name of tshark's that is worked out here.
pub(super) fn computed() -> impl Iterator<Item = (&'static str, &'static Group, &'static Spec)> {
    let groups = [&FIELDS, &data::DATA, &columns::COLUMNS].into_iter();
    let own = groups.flat_map(|group| group.fields.iter().map(move |&it| (it.name, group, it)));
    own.chain(columns::TITLES.iter().map(|&(title, spec)| (title, &columns::COLUMNS, spec)))
}

// The fields that none of ours can stand for, by their whole names. No output lists them.
group! {
    FIELDS = "" as list, emit, "";
    FRAME_LEN = count("frame.len", "The packet's length before any snap length.");
    FRAME_CAP_LEN = count("frame.cap_len", "The packet's length in the file.");
    ETH_TYPE = new("eth.type", Type::Number(&Number::hex(16)),
        "The EtherType before any VLAN tags.");
    VLAN = new("vlan", Type::Layer, "Each VLAN tag, other than 802.1ad's.");
    VLAN_ID = count("vlan.id", "The VLAN of each tag, other than 802.1ad's.");
    NETLINK = new("netlink", Type::Layer, "Netlink messages of any family.");
    INFINIBAND = new("infiniband", Type::Layer, "InfiniBand or RoCE.");
}
pub(super) static FRAME_BYTES: Spec = Spec::bytes("frame", "The packet, without ERF's headers.");

fn emit(packet: &Packet, out: &mut Fields) {
    let Packet { frame, link, .. } = packet;
    if let Some(mad) = packet.bare_mad() {
        if !link.is_logged() {
            out.bytes(&FRAME_BYTES, mad);
        }
    } else {
        let bytes = link.packet(frame.data);
        out.bytes(&FRAME_BYTES, bytes);
        out.number(&FRAME_LEN, link.packet_len(frame));
        out.number(&FRAME_CAP_LEN, bytes.len() as u64);
    }
    if matches!(link.content, Content::Netlink { .. } | Content::OtherNetlink(_)) {
        out.put(&NETLINK, Datum::Layer);
    }
    // Its scope says which packets have it.
    out.put(&INFINIBAND, Datum::Layer);
    if [&ETH_TYPE, &VLAN, &VLAN_ID].into_iter().any(|spec| out.wants(spec)) {
        ethernet(packet, out);
    }
}

fn ethernet(packet: &Packet, out: &mut Fields) {
    let network = packet.link.network(packet.frame.data);
    // A low value is the length of an IEEE 802.3 frame.
    if let Some(ether_type @ (0 | 0x0600..)) = network.first_ether_type {
        out.number(&ETH_TYPE, ether_type);
    }
    for (kind, id) in network.vlan_tags(packet.frame.data) {
        if EtherType(kind) != EtherType::PROVIDER_BRIDGING {
            out.put(&VLAN, Datum::Layer);
            out.number(&VLAN_ID, id);
        }
    }
}
