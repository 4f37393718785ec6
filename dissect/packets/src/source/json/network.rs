//! The Ethernet, VLAN, IP and UDP layers of a RoCE frame.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use etherparse::EtherType;

use super::fields::no_such_field;
use super::layers::Layers;
use super::node::Node;
use super::{Problem, value};
use crate::LinkType;
use crate::link::{self, Address, Located};
use crate::source::Packet;

const LAYERS: [(&str, &[&str]); 4] = [
    ("eth", &["src", "dst", "type"]),
    ("vlan", &["id"]),
    ("ip", &["src", "dst"]),
    ("udp", &["src_port", "dst_port"]),
];

pub(super) const VLAN_ID_BITS: usize = 12;

pub(super) fn check_keys(
    layers: &Layers,
    layer: &str,
    known: &[&'static str],
) -> Result<(), Problem> {
    let unknown =
        |key: &str| (!known.contains(&key)).then(|| no_such_field(key, known.iter().copied()));
    layers.get(layer).check_keys(unknown).map_err(|problem| problem.under(layer))
}

pub(super) fn ip_address(node: &Node) -> Result<IpAddr, Problem> {
    node.text()?.parse().map_err(|_| node.is_not("an IP address"))
}

pub(super) fn mac(node: &Node) -> Result<[u8; 6], Problem> {
    let bytes = value::hex(node).ok().and_then(|bytes| bytes.try_into().ok());
    bytes.ok_or_else(|| node.is_not("a MAC address"))
}

/// The source and the destination. One that is left out is from the range for documentation.
pub(super) fn addresses(layers: &Layers, is_response: bool) -> Result<(Address, Address), Problem> {
    let (source, destination) =
        (layers.read("ip", "src", ip_address)?, layers.read("ip", "dst", ip_address)?);
    let example = |is_responder: bool| {
        let host = 1 + u8::from(is_responder);
        match source.or(destination) {
            Some(IpAddr::V6(_)) => Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, host.into()).into(),
            _ => Ipv4Addr::new(192, 0, 2, host).into(),
        }
    };
    Ok((
        Address::Ip(source.unwrap_or(example(is_response))),
        Address::Ip(destination.unwrap_or(example(!is_response))),
    ))
}

/// Writes the given fields into a built frame, which already has the IP addresses.
pub(super) fn write(layers: &Layers, packet: &mut Packet) -> Result<(), Problem> {
    for (layer, known) in LAYERS {
        check_keys(layers, layer, known)?;
        if layers.has(layer) && packet.link_type != LinkType::ETHERNET {
            return Err(Problem::new("a frame with LIDs has no such header").under(layer));
        }
    }
    let network = link::parse(&packet.frame(0)).network(&packet.data);
    let data = &mut packet.data;
    let port = |node: &Node| Ok((value::plain(node, 16)? as u16).to_be_bytes());
    put(data, network.eth_source, layers.read("eth", "src", mac)?);
    put(data, network.eth_destination, layers.read("eth", "dst", mac)?);
    put(data, network.udp_source_port, layers.read("udp", "src_port", port)?);
    put(data, network.udp_dest_port, layers.read("udp", "dst_port", port)?);
    let id = layers.read("vlan", "id", |id| value::plain(id, VLAN_ID_BITS))?;
    if let (Some(id), Some(Located { range, .. })) = (id, network.ether_type) {
        let tag = [EtherType::VLAN_TAGGED_FRAME.0, id as u16];
        data.splice(range.start..range.start, tag.into_iter().flat_map(u16::to_be_bytes));
    }
    Ok(())
}

fn put<T, const N: usize>(data: &mut [u8], field: Option<Located<T>>, bytes: Option<[u8; N]>) {
    if let (Some(field), Some(bytes)) = (field, bytes) {
        data[field.range].copy_from_slice(&bytes);
    }
}
