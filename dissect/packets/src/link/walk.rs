//! Steps through a frame's headers, from its link type to the fabric's packet.

use etherparse::UdpHeader;
use mad_codec::link::{Erf, ErfType, Erspan};
use mad_codec::{Layout, MAD_LEN};

use super::content::{Cutter, Fault, Part};
use super::erf::{EXTENSION_LEN, MORE_EXTENSIONS};
use super::ethernet::{self, Entry, Network, Payload};
use super::{Address, Content, Damage, Header, Link, MAX_TUNNELS, Tunnel};
use crate::{Aspect, Frame, LinkType};

/// The bytes between an ERF header and an Ethernet frame.
pub(crate) const ERF_ETHERNET_PAD_LEN: usize = 2;
/// The multichannel and AAL2 record types, which have one more header before the packet.
const ERF_CHANNEL_TYPES: [u8; 8] = [5, 6, 7, 8, 9, 12, 17, 18];
const ERF_CHANNEL_HEADER_LEN: usize = 4;

/// A place in a frame, and what has been learnt up to it.
pub(super) struct Walk<'a> {
    /// The frame, less any padding that the capture added, and whatever follows a tunnel's payload.
    pub data: &'a [u8],
    pub offset: usize,
    /// What is to blame if the bytes end too soon.
    cutter: Cutter,
    pub link: &'a mut Link,
}

/// Reads one field of a header that is known to be whole. Decoding all of it would cost far more.
macro_rules! field {
    ($header:expr, $field:expr) => {
        $field.read($header).unwrap_or_default()
    };
}
pub(super) use field;

/// Why a walk stopped early.
pub(super) type Walked<T = ()> = Result<T, Damage>;

/// Fills in a link that is [`Link::UNREAD`].
#[inline]
pub(super) fn frame(frame: &Frame, link: &mut Link) {
    let cutter = snap_length_if(frame.original_len as usize > frame.data.len());
    let mut walk = Walk { data: frame.data, offset: 0, cutter, link };
    if let Err(mut damage) = walk.first(frame.link_type) {
        if let Fault::Cut { by, .. } = &mut damage.fault {
            *by = walk.cutter;
        }
        walk.link.damage = Some(damage);
    }
    link.end = walk.data.len() as u32;
    link.evidence = frame.evidence;
    // Wireshark's tools drop what follows a packet, and nothing then tells a logged field from a blank.
    if let Some(len @ ..MAD_LEN) = link.is_logged().then(|| link.trailer(frame.data).len()) {
        link.content = Content::Damaged;
        link.damage = Some(Damage::cut(Part::LogEntry, link.end as usize, MAD_LEN, len));
    }
    if !frame.evidence.observed(Aspect::Source) {
        link.source = None;
    }
    if !frame.evidence.observed(Aspect::Destination) {
        link.destination = None;
    }
}

#[inline(always)]
fn snap_length_if(is_snapped: bool) -> Cutter {
    if is_snapped { Cutter::SnapLength } else { Cutter::Unknown }
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn take(&mut self, part: Part, len: usize) -> Walked<&'a [u8]> {
        let rest = &self.data[self.offset..];
        let bytes =
            rest.get(..len).ok_or_else(|| Damage::cut(part, self.offset, len, rest.len()))?;
        self.offset += len;
        Ok(bytes)
    }

    /// Steps over a header, notes it as a layer and returns its bytes.
    #[inline(always)]
    pub fn header<L: Layout>(&mut self, header: Header) -> Walked<&'a [u8]> {
        let offset = self.offset;
        let bytes = self.take(Part::Header(header), L::LEN)?;
        self.link.headers |= header.bit();
        self.link.header_offsets[header as usize] = offset as u32;
        Ok(bytes)
    }

    /// Steps over bytes that are not shown.
    #[inline(always)]
    pub fn skip(&mut self, part: Part, len: usize) -> Walked {
        self.take(part, len).map(drop)
    }

    #[inline(always)]
    pub fn holds(&mut self, content: Content) -> Walked {
        self.link.content = content;
        Ok(())
    }

    #[inline(always)]
    fn first(&mut self, link_type: LinkType) -> Walked {
        match link_type {
            LinkType::ERF => self.erf(),
            LinkType::INFINIBAND => self.infiniband(),
            LinkType::ETHERNET => self.network(Entry::Ethernet),
            LinkType::LINUX_SLL | LinkType::NETLINK => self.network(Entry::CookedV1),
            LinkType::LINUX_SLL2 => self.network(Entry::CookedV2),
            LinkType::RAW_IP | LinkType::IPV4 | LinkType::IPV6 => self.network(Entry::Ip),
            other => self.holds(Content::Link(other)),
        }
    }

    #[inline(always)]
    fn erf(&mut self) -> Walked {
        let erf = self.header::<Erf>(Header::Erf)?;
        let mut more = field!(erf, Erf::EXTENSION);
        while more {
            more = self.take(Part::ErfExtension, EXTENSION_LEN)?[0] & MORE_EXTENSIONS != 0;
        }
        let record_type = field!(erf, Erf::RECORD_TYPE);
        let is_ethernet = matches!(
            record_type,
            ErfType::Ethernet
                | ErfType::ColorEthernet
                | ErfType::DsmColorEthernet
                | ErfType::ColorHashEthernet
        );
        if is_ethernet {
            self.skip(Part::Ethernet, ERF_ETHERNET_PAD_LEN)?;
        } else if ERF_CHANNEL_TYPES.contains(&record_type.into()) {
            self.skip(Part::ErfExtension, ERF_CHANNEL_HEADER_LEN)?;
        }
        self.link.start = self.offset as u32;
        // The record length is no guide: it counts padding, which pcap files may leave out.
        let wire_end = self.offset + usize::from(field!(erf, Erf::WIRE_LENGTH));
        self.cutter = snap_length_if(wire_end > self.data.len());
        self.data = self.data.get(..wire_end).unwrap_or(self.data);
        match record_type {
            ErfType::InfiniBand => self.infiniband(),
            ErfType::OpaSnoop => self.opa_snoop(),
            ErfType::Opa9b => self.opa_9b(),
            ErfType::Ipv4 | ErfType::Ipv6 => self.network(Entry::Ip),
            _ if is_ethernet => self.network(Entry::Ethernet),
            other => self.holds(Content::Erf(other)),
        }
    }

    #[inline(never)]
    fn network(&mut self, entry: Entry) -> Walked {
        self.link.network = Some((entry, self.offset as u32));
        let mut network = Network::default();
        let payload = ethernet::read(self.data, self.offset, entry, &mut network);
        self.link.source = network.ip_source.map(|ip| Address::Ip(ip.value));
        self.link.destination = network.ip_destination.map(|ip| Address::Ip(ip.value));
        match payload? {
            Payload::RoceV1 { grh } => {
                self.offset = grh;
                self.roce_v1()
            }
            Payload::RoceV2 { ip, udp, udp_len } => {
                self.offset = udp + UdpHeader::LEN;
                self.roce_v2(ip, udp, udp_len)
            }
            Payload::Tunnel(carrier) => match Tunnel::after_ip(self.data, &carrier)? {
                Some(tunnel) => self.enter(&tunnel),
                None => self.holds(carrier.content()),
            },
            Payload::Other(content) => self.holds(content),
        }
    }

    /// Reads on from the LRH at `start`, which announces a raw packet.
    #[cold]
    pub fn raw_packet(&mut self, start: usize) -> Walked {
        match Tunnel::ib_mirror(self.data, start) {
            Some(tunnel) => self.enter(&tunnel),
            None => self.holds(Content::Raw),
        }
    }

    /// Forgets the outer packet, and reads the one that `tunnel` carries.
    #[inline(never)]
    fn enter(&mut self, tunnel: &Tunnel) -> Walked {
        let link = &mut *self.link;
        if usize::from(link.depth) == MAX_TUNNELS {
            return self.holds(Content::DeepTunnel);
        }
        if link.depth == 0 {
            link.outer_entry = link.network.map(|(entry, _)| entry);
            link.outer_end = self.data.len() as u32;
        }
        link.depth += 1;
        link.headers &= !Header::Lrh.bit();
        (link.source, link.destination, link.covered) = (None, None, None);
        // Most mirrors have no way to say that they truncate.
        let is_truncated = tunnel.get(self.data, Erspan::TRUNCATED).is_some_and(|bit| bit.value);
        if tunnel.is_whole || is_truncated && self.cutter == Cutter::Unknown {
            self.cutter = Cutter::Mirror;
        }
        (self.data, self.offset) = (&self.data[..tunnel.inner.end], tunnel.inner.start);
        match tunnel.entry {
            Some(entry) => self.network(entry),
            None => self.infiniband(),
        }
    }
}
