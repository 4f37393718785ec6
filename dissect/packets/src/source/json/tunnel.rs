//! Wraps a finished frame in the tunnels of its `tunnel` layer.

use std::net::IpAddr;

use etherparse::{EtherType, Ethernet2Header, IpNumber, PacketBuilder, SingleVlanHeader};
use mad_codec::link::{
    Erf, ErfType, Erspan, Erspan2, Erspan3, Gre, GreProtocol, LinkNextHeader, Lrh, PortMirror,
    VCRC_LEN, VXLAN_UDP_PORTS, Vxlan, vcrc,
};
use mad_codec::{Layout, Lid};

use super::fields::no_such_field;
use super::network::{VLAN_ID_BITS, ip_address, mac};
use super::node::{Node, Object};
use super::{Problem, value};
use crate::LinkType;
use crate::link::{MAX_TUNNELS, TunnelKind};
use crate::source::Packet;

const TIME_TO_LIVE: u8 = 64;
const UDP_SOURCE_PORT: u16 = 0xc000;

/// The fields that every tunnel in IP has.
const OVER_IP: &[&str] = &["eth_dst", "eth_src", "vlan", "src", "dst"];

fn own_fields(kind: TunnelKind) -> &'static [&'static str] {
    match kind {
        TunnelKind::Gre => &["key", "sequence"],
        TunnelKind::Erspan1 => &["key"],
        TunnelKind::Erspan2 | TunnelKind::Erspan3 => {
            &["key", "sequence", "mirrored_vlan", "session"]
        }
        TunnelKind::Vxlan => &["dst_port", "vni"],
        TunnelKind::IbMirror => &["dlid", "slid"],
    }
}

/// `tunnels` is one object, or a list from the outermost.
pub(super) fn wrap(tunnels: &Node, packet: &mut Packet) -> Result<(), Problem> {
    let tunnels = tunnels.one_or_more();
    if tunnels.len() > MAX_TUNNELS {
        return Err(Problem::new(format!("over the limit of {MAX_TUNNELS} around one packet")));
    }
    tunnels.iter().enumerate().rev().try_for_each(|(index, tunnel)| {
        tunnel.object().and_then(|it| wrap_once(it, packet)).map_err(|problem| problem.at(index))
    })
}

fn wrap_once(tunnel: Object, packet: &mut Packet) -> Result<(), Problem> {
    let kinds = TunnelKind::ALL.map(TunnelKind::name).join(", ");
    let kind = tunnel.read("kind", |node| {
        let name = node.text()?;
        let kind = TunnelKind::ALL.into_iter().find(|kind| kind.name() == name);
        kind.ok_or_else(|| node.is_not(&format!("one of {kinds}")))
    })?;
    let kind = kind.ok_or_else(|| Problem::new(format!("needs a kind, one of {kinds}")))?;
    let is_infiniband = kind == TunnelKind::IbMirror;
    let outer = if is_infiniband { &[] } else { OVER_IP };
    let known = [own_fields(kind), outer, &["kind"]].concat();
    tunnel.check_keys(|key| {
        (!known.contains(&key)).then(|| no_such_field(key, known.iter().copied()))
    })?;

    let erf = Erf::decode(&packet.data).ok().filter(|_| packet.link_type == LinkType::ERF);
    packet.data = match erf {
        None if !is_infiniband => over_ip(tunnel, kind, &packet.data)?,
        Some(erf) if is_infiniband && erf.record_type == ErfType::InfiniBand => {
            ib_mirror(tunnel, erf, &packet.data[Erf::LEN..])?
        }
        _ => {
            let fabric = if is_infiniband { "InfiniBand" } else { "RoCE" };
            return Err(Problem::new(format!("{} carries only {fabric}", kind.name())));
        }
    };
    Ok(())
}

fn number(tunnel: Object, name: &str, bits: usize) -> Result<Option<u32>, Problem> {
    tunnel.read(name, |node| Ok(value::plain(node, bits)? as u32))
}

fn bytes(header: &impl Layout) -> Result<Vec<u8>, Problem> {
    header.encode().map_err(Problem::new)
}

fn too_long<E>(_: E) -> Problem {
    Problem::new("the packet is too long for it")
}

fn ib_mirror(tunnel: Object, erf: Erf, inner: &[u8]) -> Result<Vec<u8>, Problem> {
    let lid = |name| Ok(Lid(number(tunnel, name, Lrh::DLID.bits())?.unwrap_or(0) as u16));
    let len = Lrh::LEN + PortMirror::LEN + inner.len() + VCRC_LEN;
    let record_length = u16::try_from(Erf::LEN + len).map_err(too_long)?;
    let erf = Erf { record_length, wire_length: len as u16, ..erf };
    let lrh = Lrh {
        lnh: LinkNextHeader::Raw,
        dlid: lid("dlid")?,
        slid: lid("slid")?,
        packet_length: len as u16 / 4,
        ..Lrh::default()
    };
    let mirror = PortMirror { ether_type: PortMirror::MIRRORED, ..PortMirror::default() };
    let outer = [&lrh.encode().map_err(too_long)?, &bytes(&mirror)?, inner].concat();
    Ok([&bytes(&erf)?, &outer, &vcrc(&outer)[..]].concat())
}

fn over_ip(tunnel: Object, kind: TunnelKind, inner: &[u8]) -> Result<Vec<u8>, Problem> {
    let (source, destination) = (tunnel.read("src", ip_address)?, tunnel.read("dst", ip_address)?);
    // An address that is left out is from a range for documentation.
    let example = |host: u8| match source.or(destination) {
        Some(IpAddr::V6(_)) => IpAddr::from([0x2001, 0xdb8, 1, 0, 0, 0, 0, host.into()]),
        _ => IpAddr::from([198, 51, 100, host]),
    };
    let (ether_type, ip) = match (source.unwrap_or(example(1)), destination.unwrap_or(example(2))) {
        (IpAddr::V4(from), IpAddr::V4(to)) => {
            (EtherType::IPV4, PacketBuilder::ipv4(from.octets(), to.octets(), TIME_TO_LIVE))
        }
        (IpAddr::V6(from), IpAddr::V6(to)) => {
            (EtherType::IPV6, PacketBuilder::ipv6(from.octets(), to.octets(), TIME_TO_LIVE))
        }
        _ => return Err(Problem::new("src and dst are of different versions of IP")),
    };

    let mut out = ethernet(tunnel, ether_type)?;
    if kind == TunnelKind::Vxlan {
        let port = tunnel.read("dst_port", |node| {
            let port =
                Some(value::plain(node, 16)? as u16).filter(|it| VXLAN_UDP_PORTS.contains(it));
            port.ok_or_else(|| node.is_not(&format!("one of {VXLAN_UDP_PORTS:?}")))
        })?;
        let port = port.unwrap_or(VXLAN_UDP_PORTS[0]);
        let vni = number(tunnel, "vni", Vxlan::VNI.bits())?.unwrap_or(0);
        let payload = [&bytes(&Vxlan { has_vni: true, vni, ..Vxlan::default() })?, inner].concat();
        ip.udp(UDP_SOURCE_PORT, port).write(&mut out, &payload).map_err(too_long)?;
    } else {
        let payload = [&gre(tunnel, kind)?, inner].concat();
        ip.write(&mut out, IpNumber::GRE, &payload).map_err(too_long)?;
    }
    Ok(out)
}

fn ethernet(tunnel: Object, ether_type: EtherType) -> Result<Vec<u8>, Problem> {
    let mut out = Vec::with_capacity(Ethernet2Header::LEN + SingleVlanHeader::LEN);
    out.extend(tunnel.read("eth_dst", mac)?.unwrap_or([2, 0, 0, 0, 0, 2]));
    out.extend(tunnel.read("eth_src", mac)?.unwrap_or([2, 0, 0, 0, 0, 1]));
    let tag =
        number(tunnel, "vlan", VLAN_ID_BITS)?.map(|id| [EtherType::VLAN_TAGGED_FRAME.0, id as u16]);
    out.extend(tag.into_iter().flatten().chain([ether_type.0]).flat_map(u16::to_be_bytes));
    Ok(out)
}

fn gre(tunnel: Object, kind: TunnelKind) -> Result<Vec<u8>, Problem> {
    let erspan = |version| {
        let vlan = number(tunnel, "mirrored_vlan", Erspan::VLAN.bits())?.unwrap_or(0) as u16;
        let session = number(tunnel, "session", Erspan::SESSION.bits())?.unwrap_or(0) as u16;
        bytes(&Erspan { version, vlan, session, ..Erspan::default() })
    };
    let (protocol, rest) = match kind {
        TunnelKind::Erspan1 => (GreProtocol::Erspan, Vec::new()),
        TunnelKind::Erspan2 => {
            (GreProtocol::Erspan, [erspan(Erspan2::VERSION)?, vec![0; Erspan2::LEN]].concat())
        }
        TunnelKind::Erspan3 => {
            (GreProtocol::Erspan3, [erspan(Erspan3::VERSION)?, vec![0; Erspan3::LEN]].concat())
        }
        _ => (GreProtocol::Ethernet, Vec::new()),
    };
    let key = number(tunnel, "key", 32)?;
    // Only its sequence number tells type II from type I.
    let sequence = number(tunnel, "sequence", 32)?.or((kind == TunnelKind::Erspan2).then_some(0));
    let (has_key, has_sequence) = (key.is_some(), sequence.is_some());
    let mut out = bytes(&Gre { has_key, has_sequence, protocol, ..Gre::default() })?;
    out.extend(key.into_iter().chain(sequence).flat_map(u32::to_be_bytes).chain(rest));
    Ok(out)
}
