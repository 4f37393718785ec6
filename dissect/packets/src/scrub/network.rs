//! Ethernet, Linux cooked, IP and UDP headers, for which the codec has no layouts.

use std::ops::Range;

use etherparse::checksum::Sum16BitWords;
use etherparse::{IpNumber, Ipv4Header, Ipv6Header, UdpHeader};

use super::stand_ins::{StandIns, replace};
use crate::link::Network;
use crate::{Frame, LinkType};

/// The room for an address in a cooked header, which a short one leaves partly stale.
const COOKED_V1_ADDRESS: Range<usize> = 6..14;
const COOKED_V2_ADDRESS: Range<usize> = 12..20;

const IPV4_PROTOCOL: usize = 9;
const IPV4_CHECKSUM: usize = 10;
const IPV6_NEXT_HEADER: usize = 6;
const UDP_LENGTH: usize = 4;
const UDP_CHECKSUM: usize = 6;

/// Where the IP and UDP headers of a RoCEv2 packet or a tunnel are.
pub(super) struct Datagram {
    ip: usize,
    /// The source and then the destination.
    addresses: Range<usize>,
    /// Where IP's headers end, and UDP's or GRE's starts.
    transport: usize,
    is_udp: bool,
    had_checksum: bool,
}

impl Datagram {
    pub fn find(network: &Network, data: &[u8]) -> Option<Self> {
        Self::before(network.udp_source_port.as_ref()?.range.start + UdpHeader::LEN, network, data)
    }

    /// The headers that end at `payload`.
    pub fn before(payload: usize, network: &Network, data: &[u8]) -> Option<Self> {
        let (source, destination) = (network.ip_source.as_ref()?, network.ip_destination.as_ref()?);
        let len = if source.value.is_ipv4() { Ipv4Header::MIN_LEN } else { Ipv6Header::LEN };
        let udp = network.udp_source_port.as_ref().map(|port| port.range.start);
        Some(Self {
            // Both versions end their fixed header with the addresses.
            ip: destination.range.end - len,
            addresses: source.range.start..destination.range.end,
            transport: udp.unwrap_or(payload),
            is_udp: udp.is_some(),
            had_checksum: udp.is_some_and(|udp| data[udp + UDP_CHECKSUM..][..2] != [0, 0]),
        })
    }

    pub fn start(&self) -> usize {
        self.ip
    }

    fn is_ipv4(&self) -> bool {
        self.addresses.end - self.ip == Ipv4Header::MIN_LEN
    }

    pub fn copy(&self, data: &[u8], stand_ins: &StandIns, out: &mut [u8]) {
        let udp = self.transport..self.transport + if self.is_udp { UDP_CHECKSUM } else { 0 };
        for kept in [self.ip..self.addresses.start, udp] {
            out[kept.clone()].copy_from_slice(&data[kept]);
        }
        let (addresses, len) = (self.addresses.clone(), self.addresses.len() / 2);
        for (from, to) in data[addresses.clone()].chunks(len).zip(out[addresses].chunks_mut(len)) {
            replace(from, to, |address| match self.is_ipv4() {
                true => stand_ins.ipv4(address as u32).into(),
                false => stand_ins.gid(address),
            });
        }
        self.copy_extension_chain(data, out);
    }

    /// An extension header keeps its type and length. Zeros in it, as in IPv4's options, are padding.
    fn copy_extension_chain(&self, data: &[u8], out: &mut [u8]) {
        let (mut next, mut at) = match self.is_ipv4() {
            true => (data[self.ip + IPV4_PROTOCOL], self.ipv4_header(data).end),
            false => (data[self.ip + IPV6_NEXT_HEADER], self.addresses.end),
        };
        while let Some(&[following, len, ..]) = data.get(at..self.transport) {
            let (len, bytes) = match IpNumber(next) {
                IpNumber::IPV6_FRAGMENTATION_HEADER => (0, 8),
                IpNumber::AUTHENTICATION_HEADER => (len, 4 * (usize::from(len) + 2)),
                _ => (len, 8 * (usize::from(len) + 1)),
            };
            out[at..at + 2].copy_from_slice(&[following, len]);
            (next, at) = (following, at + bytes);
        }
    }

    fn ipv4_header(&self, data: &[u8]) -> Range<usize> {
        self.ip..self.ip + 4 * usize::from(data[self.ip] & 0xf)
    }

    /// Fills in the checksums. UDP's stays zero if it was, or if the datagram is not all in `out`.
    pub fn seal(&self, out: &mut [u8]) {
        if self.is_ipv4() {
            out[self.ip + IPV4_CHECKSUM..][..2].fill(0);
            let sum = Sum16BitWords::new().add_slice(&out[self.ipv4_header(out)]).ones_complement();
            out[self.ip + IPV4_CHECKSUM..][..2].copy_from_slice(&sum.to_ne_bytes());
        }
        if !self.had_checksum {
            return;
        }
        let udp = self.transport;
        let length = [out[udp + UDP_LENGTH], out[udp + UDP_LENGTH + 1]];
        let len = usize::from(u16::from_be_bytes(length));
        if len >= UdpHeader::LEN
            && let Some(datagram) = out.get(udp..udp + len)
        {
            let sum = (Sum16BitWords::new().add_slice(&out[self.addresses.clone()]))
                .add_2bytes([0, IpNumber::UDP.0])
                .add_2bytes(length)
                .add_slice(datagram)
                .to_ones_complement_with_no_zero();
            out[udp + UDP_CHECKSUM..][..2].copy_from_slice(&sum.to_ne_bytes());
        }
    }
}

/// Copies the Ethernet or cooked header and any VLAN tags, which end at `end`.
pub(super) fn copy_link_header(
    frame: &Frame,
    network: &Network,
    end: usize,
    stand_ins: &StandIns,
    out: &mut [u8],
) {
    if network.ether_type.is_none() {
        return;
    }
    let start = network.eth_destination.as_ref().map_or(0, |address| address.range.start);
    out[start..end].copy_from_slice(&frame.data[start..end]);
    match frame.link_type {
        // Within a tunnel it is Ethernet, whatever the capture's own link is.
        _ if network.eth_destination.is_some() => {}
        LinkType::LINUX_SLL | LinkType::NETLINK => out[COOKED_V1_ADDRESS].fill(0),
        LinkType::LINUX_SLL2 => out[COOKED_V2_ADDRESS].fill(0),
        _ => {}
    }
    for address in [&network.eth_source, &network.eth_destination].into_iter().flatten() {
        let to = &mut out[address.range.clone()];
        replace(&address.value, to, |mac| stand_ins.mac(mac as u64).into());
    }
}
