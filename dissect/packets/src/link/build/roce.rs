//! RoCE frames, as tcpdump captures them on Ethernet.

use std::net::IpAddr;

use etherparse::{EtherType, Ethernet2Header, IpNumber, Ipv4Header, Ipv6Header, UdpHeader};
use mad_codec::link::{Encapsulation, ROCE_V1_ETHER_TYPE, ROCE_V2_UDP_PORT};

use super::{Address, Builder, Error, GlobalRoute};

const TIME_TO_LIVE: u8 = 64;

/// The first of the ports over which Linux spreads RoCE's flows.
const UDP_SOURCE_PORT: u16 = 0xc000;

impl Builder<'_> {
    pub(super) fn roce_v1(&mut self) -> Result<(), Error> {
        let (Address::Gid(sgid), Address::Gid(dgid)) =
            (self.envelope.source, self.envelope.destination)
        else {
            return Err(self.wrong_addresses());
        };
        let route = GlobalRoute {
            sgid,
            dgid,
            ..self.envelope.route.unwrap_or(GlobalRoute::new(sgid, dgid))
        };
        self.ethernet(&sgid.0, &dgid.0, EtherType(ROCE_V1_ETHER_TYPE));
        self.grh(Some(route), self.transport_len())?;
        self.transport(Encapsulation::RoceV1, Ethernet2Header::LEN)
    }

    pub(super) fn roce_v2(&mut self) -> Result<(), Error> {
        let length = self.length(UdpHeader::LEN + self.transport_len(), u16::BITS as usize)?;
        match (self.envelope.source, self.envelope.destination) {
            (Address::Ip(IpAddr::V4(source)), Address::Ip(IpAddr::V4(destination))) => {
                let (source, destination) = (source.octets(), destination.octets());
                let mut header =
                    Ipv4Header::new(length, TIME_TO_LIVE, IpNumber::UDP, source, destination)
                        .map_err(|_| self.too_long())?;
                header.header_checksum = header.calc_header_checksum();
                self.ethernet(&source, &destination, EtherType::IPV4);
                self.out.extend(header.to_bytes());
            }
            (Address::Ip(IpAddr::V6(source)), Address::Ip(IpAddr::V6(destination))) => {
                let header = Ipv6Header {
                    payload_length: length,
                    next_header: IpNumber::UDP,
                    hop_limit: TIME_TO_LIVE,
                    source: source.octets(),
                    destination: destination.octets(),
                    ..Ipv6Header::default()
                };
                self.ethernet(&header.source, &header.destination, EtherType::IPV6);
                self.out.extend(header.to_bytes());
            }
            _ => return Err(self.wrong_addresses()),
        }
        // RoCE leaves the checksum zero, even over IPv6: the ICRC covers the packet.
        let udp = UdpHeader {
            source_port: UDP_SOURCE_PORT,
            destination_port: ROCE_V2_UDP_PORT,
            length,
            checksum: 0,
        };
        self.out.extend(udp.to_bytes());
        self.transport(Encapsulation::RoceV2, Ethernet2Header::LEN)
    }

    /// Each end gets a locally administered MAC address that ends as its own address does.
    fn ethernet(&mut self, source: &[u8], destination: &[u8], ether_type: EtherType) {
        let mac = |address: &[u8]| {
            let [a, b, c, d] = address.last_chunk().copied().unwrap_or_default();
            [2, 0, a, b, c, d]
        };
        self.out.extend(
            Ethernet2Header { source: mac(source), destination: mac(destination), ether_type }
                .to_bytes(),
        );
    }
}
