//! Ethernet, Linux cooked headers, IP and UDP, as far as a RoCE packet or a tunnel.

use std::net::IpAddr;
use std::ops::Range;

use etherparse::err::LenError;
use etherparse::err::ip::LaxHeaderSliceError;
use etherparse::err::ipv6_exts::HeaderSliceError;
use etherparse::{
    ArpHardwareId, EtherType, Ethernet2HeaderSlice, IpNumber, LaxIpSlice, SingleVlanHeader,
    SingleVlanHeaderSlice, UdpHeader, UdpHeaderSlice,
};
use mad_codec::link::{ROCE_V1_ETHER_TYPE, ROCE_V2_UDP_PORT, VXLAN_UDP_PORTS};
use nom::Offset;

use super::Content;
use super::content::{Damage, Fault, Part};

/// The netlink family of the RDMA subsystem.
const NETLINK_RDMA: u16 = 20;

/// A value, and where it lies in the frame.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Located<T> {
    /// The value.
    pub value: T,
    /// Its bytes.
    pub range: Range<usize>,
}

/// The fields of a frame's Ethernet, IP and UDP headers.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Network {
    /// The sender's MAC address.
    pub eth_source: Option<Located<[u8; 6]>>,
    /// The receiver's MAC address, which a Linux cooked header leaves out.
    pub eth_destination: Option<Located<[u8; 6]>>,
    /// The EtherType before any VLAN tags.
    pub first_ether_type: Option<u16>,
    /// The bytes of the VLAN tags. Each has an ID, and then the EtherType of what follows it.
    vlan_bytes: Range<usize>,
    /// The EtherType after any VLAN tags.
    pub ether_type: Option<Located<u16>>,
    /// The ID in the outermost VLAN tag.
    pub vlan_id: Option<Located<u16>>,
    /// The sender's IP address.
    pub ip_source: Option<Located<IpAddr>>,
    /// The receiver's IP address.
    pub ip_destination: Option<Located<IpAddr>>,
    /// The UDP source port, which RoCE uses to spread flows.
    pub udp_source_port: Option<Located<u16>>,
    /// The UDP destination port.
    pub udp_dest_port: Option<Located<u16>>,
}

impl Network {
    /// Each VLAN tag of the frame `data` from the outermost, as the EtherType that announces it and its ID.
    pub fn vlan_tags(&self, data: &[u8]) -> impl Iterator<Item = (u16, u16)> {
        let bytes = data.get(self.vlan_bytes.clone()).unwrap_or_default();
        let tags = bytes.chunks(SingleVlanHeader::LEN).flat_map(SingleVlanHeaderSlice::from_slice);
        tags.scan(self.first_ether_type, |ether_type, tag| {
            Some((ether_type.replace(tag.ether_type().0)?, tag.vlan_identifier().value()))
        })
    }
}

/// The first header.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Entry {
    Ethernet,
    CookedV1,
    CookedV2,
    Ip,
}

/// What follows these headers.
pub(super) enum Payload {
    RoceV1 { grh: usize },
    RoceV2 { ip: usize, udp: usize, udp_len: usize },
    Tunnel(Carrier),
    Other(Content),
}

/// An IP packet that may hold a tunnel: GRE, or UDP to a port of VXLAN's.
pub(super) struct Carrier {
    pub is_udp: bool,
    /// The captured bytes after the IP or UDP header, without Ethernet's padding and checksum.
    pub payload: Range<usize>,
    pub is_whole: bool,
}

impl Carrier {
    /// What the frame holds if it is no tunnel after all.
    pub fn content(&self) -> Content {
        Content::Ip(if self.is_udp { IpNumber::UDP.0 } else { IpNumber::GRE.0 })
    }
}

fn at<T>(value: T, offset: usize, len: usize) -> Option<Located<T>> {
    Some(Located { value, range: offset..offset + len })
}

fn cut(part: Part, offset: usize) -> impl Fn(LenError) -> Damage {
    move |error| Damage::cut(part, offset + error.layer_start_offset, error.required_len, error.len)
}

/// Reads from `offset`, which is within `data`, and notes each field in `network` on the way.
// Inlined so that a caller does not pay for the fields that it ignores.
#[inline(always)]
pub(super) fn read(
    data: &[u8],
    mut offset: usize,
    entry: Entry,
    network: &mut Network,
) -> Result<Payload, Damage> {
    let mut ether_type = match entry {
        Entry::Ip => return ip(data, offset, network),
        Entry::Ethernet => {
            let header = Ethernet2HeaderSlice::from_slice(&data[offset..])
                .map_err(cut(Part::Ethernet, offset))?;
            network.eth_destination = at(header.destination(), offset, 6);
            network.eth_source = at(header.source(), offset + 6, 6);
            network.ether_type = at(header.ether_type().0, offset + 12, 2);
            offset += header.slice().len();
            header.ether_type()
        }
        Entry::CookedV1 | Entry::CookedV2 => {
            let format = if entry == Entry::CookedV1 { &COOKED_V1 } else { &COOKED_V2 };
            let bytes = &data[offset..];
            let header = bytes.get(..format.len).ok_or(Damage::cut(
                Part::Cooked,
                offset,
                format.len,
                bytes.len(),
            ))?;
            let number = |at: usize| u16::from_be_bytes([header[at], header[at + 1]]);
            let protocol = number(format.protocol);
            match ArpHardwareId(number(format.hardware)) {
                ArpHardwareId::NETLINK if protocol == NETLINK_RDMA => {
                    return Ok(Payload::Other(Content::Netlink { offset: offset + format.len }));
                }
                ArpHardwareId::NETLINK => {
                    return Ok(Payload::Other(Content::OtherNetlink(protocol)));
                }
                ArpHardwareId::ETHERNET => {
                    let source = header[format.address..].first_chunk();
                    network.eth_source =
                        source.and_then(|&source| at(source, offset + format.address, 6));
                }
                _ => {}
            }
            network.ether_type = at(protocol, offset + format.protocol, 2);
            offset += format.len;
            EtherType(protocol)
        }
    };
    network.first_ether_type = Some(ether_type.0);
    network.vlan_bytes = offset..offset;
    while matches!(
        ether_type,
        EtherType::VLAN_TAGGED_FRAME
            | EtherType::PROVIDER_BRIDGING
            | EtherType::VLAN_DOUBLE_TAGGED_FRAME
    ) {
        let tag =
            SingleVlanHeaderSlice::from_slice(&data[offset..]).map_err(cut(Part::Vlan, offset))?;
        ether_type = tag.ether_type();
        network.vlan_id = network.vlan_id.take().or(at(tag.vlan_identifier().value(), offset, 2));
        network.ether_type = at(ether_type.0, offset + 2, 2);
        offset += tag.slice().len();
        network.vlan_bytes.end = offset;
    }
    match ether_type {
        EtherType::IPV4 | EtherType::IPV6 => ip(data, offset, network),
        EtherType(ROCE_V1_ETHER_TYPE) => Ok(Payload::RoceV1 { grh: offset }),
        EtherType(other) => Ok(Payload::Other(Content::Ethernet(other))),
    }
}

/// Offsets in a Linux cooked header. etherparse lacks version 2, and refuses version 1 on loopback.
struct Cooked {
    len: usize,
    hardware: usize,
    address: usize,
    protocol: usize,
}

const COOKED_V1: Cooked = Cooked { len: 16, hardware: 2, address: 6, protocol: 14 };
const COOKED_V2: Cooked = Cooked { len: 20, hardware: 8, address: 12, protocol: 0 };

#[inline(always)]
fn ip(data: &[u8], offset: usize, network: &mut Network) -> Result<Payload, Damage> {
    let invalid = Damage::new(Part::Ip, offset, Fault::Invalid);
    let (packet, extension_error) =
        LaxIpSlice::from_slice(&data[offset..]).map_err(|error| match error {
            LaxHeaderSliceError::Len(error) => cut(Part::Ip, offset)(error),
            LaxHeaderSliceError::Content(_) => invalid,
        })?;
    let (source_offset, address_len) = if packet.ipv4().is_some() { (12, 4) } else { (8, 16) };
    network.ip_source = at(packet.source_addr(), offset + source_offset, address_len);
    network.ip_destination =
        at(packet.destination_addr(), offset + source_offset + address_len, address_len);
    match extension_error {
        Some((HeaderSliceError::Len(error), _)) => return Err(cut(Part::Ip, offset)(error)),
        Some(_) => return Err(invalid),
        None => {}
    }
    let payload = packet.payload();
    if payload.fragmented {
        return Ok(Payload::Other(Content::IpFragment));
    }
    let carrier = |is_udp, header_len| {
        let start = data.offset(payload.payload);
        let bytes = start + header_len..start + payload.payload.len();
        Ok(Payload::Tunnel(Carrier { is_udp, payload: bytes, is_whole: !payload.incomplete }))
    };
    if payload.ip_number == IpNumber::UDP {
        let udp = data.offset(payload.payload);
        let header = UdpHeaderSlice::from_slice(payload.payload).map_err(cut(Part::Udp, udp))?;
        network.udp_source_port = at(header.source_port(), udp, 2);
        network.udp_dest_port = at(header.destination_port(), udp + 2, 2);
        if header.destination_port() == ROCE_V2_UDP_PORT {
            return Ok(Payload::RoceV2 { ip: offset, udp, udp_len: header.length().into() });
        } else if VXLAN_UDP_PORTS.contains(&header.destination_port()) {
            return carrier(true, UdpHeader::LEN);
        }
    } else if payload.ip_number == IpNumber::GRE {
        return carrier(false, 0);
    }
    Ok(Payload::Other(Content::Ip(payload.ip_number.0)))
}
