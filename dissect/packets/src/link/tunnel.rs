//! The tunnels in which a mirror or an overlay carries a packet.

use std::ops::Range;

use mad_codec::layout::{Accessor, Layout, Table, View, Wire};
use mad_codec::link::{
    Erspan, Erspan2, Erspan3, ErspanFrame, Gre, GreProtocol, LinkNextHeader, Lrh, PortMirror,
    VCRC_LEN, Vxlan,
};

use super::content::{Damage, Part};
use super::ethernet::{self, Carrier, Entry, Located, Network, Payload};
use super::header_chains::WORD;
use super::walk::field;

/// The most tunnels around one packet that are opened.
pub const MAX_TUNNELS: usize = 4;

/// The bytes of an Internet checksum.
const CHECKSUM_LEN: usize = 2;

/// A way to carry a packet in another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TunnelKind {
    /// GRE, with an Ethernet frame or an IP packet.
    Gre,
    /// ERSPAN type I, which has no header of its own.
    Erspan1,
    /// ERSPAN type II.
    Erspan2,
    /// ERSPAN type III.
    Erspan3,
    /// VXLAN.
    Vxlan,
    /// The raw packet of an InfiniBand switch's port mirror.
    IbMirror,
}

impl TunnelKind {
    pub(crate) const ALL: [Self; 6] =
        [Self::Gre, Self::Erspan1, Self::Erspan2, Self::Erspan3, Self::Vxlan, Self::IbMirror];

    /// The value of the field `tunnel.kind`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gre => "gre",
            Self::Erspan1 => "erspan1",
            Self::Erspan2 => "erspan2",
            Self::Erspan3 => "erspan3",
            Self::Vxlan => "vxlan",
            Self::IbMirror => "ib_mirror",
        }
    }
}

/// The headers of one tunnel.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tunnel {
    /// Its kind.
    pub kind: TunnelKind,
    /// The Ethernet, IP and UDP headers before its own.
    pub network: Network,
    /// GRE's key.
    pub key: Option<Located<u32>>,
    /// GRE's sequence number.
    pub sequence: Option<Located<u32>>,
    /// GRE's checksum, UDP's, or the outer VCRC. Each covers the inner packet too.
    pub(crate) checksum: Option<Range<usize>>,
    /// Where its own first header starts.
    pub(crate) start: usize,
    /// The captured bytes of the packet that it carries.
    pub(crate) inner: Range<usize>,
    /// The inner packet's first header, unless that is an LRH.
    pub(super) entry: Option<Entry>,
    /// Whether the outer packet was captured to its end.
    pub(crate) is_whole: bool,
    headers: [Option<(&'static Table, usize)>; 3],
}

impl Tunnel {
    /// Its headers that have a layout in the codec, in wire order.
    pub fn headers<'a>(&self, data: &'a [u8]) -> impl Iterator<Item = View<'a>> + use<'a> {
        self.headers.into_iter().flatten().map(|(table, start)| View::at(table, data, start))
    }

    /// One field of its [`headers`](Self::headers).
    pub fn get<L: Layout, T>(&self, data: &[u8], field: Accessor<L, T>) -> Option<Located<T>>
    where
        T: Wire,
    {
        let header = self.headers(data).find(|header| header.table() == L::TABLE)?;
        let first_bit = 8 * header.range().start + field.offset();
        let range = first_bit / 8..(first_bit + field.bits()).div_ceil(8);
        Some(Located { value: field.read(header.bytes())?, range })
    }

    /// The tunnel that starts the packet at `offset`, whose first header is `entry` or else an LRH.
    pub(super) fn at(data: &[u8], offset: usize, entry: Option<Entry>) -> Option<Self> {
        let Some(entry) = entry else { return Self::ib_mirror(data, offset) };
        let mut network = Network::default();
        match ethernet::read(data, offset, entry, &mut network).ok()? {
            Payload::Tunnel(carrier) => {
                Some(Self { network, ..Self::after_ip(data, &carrier).ok()?? })
            }
            _ => None,
        }
    }

    /// The tunnel in an IP packet, unless its headers turn out to be something else. Its `network`
    /// is left empty, so that the parse of a plain frame need not gather those fields.
    pub(super) fn after_ip(data: &[u8], carrier: &Carrier) -> Result<Option<Self>, Damage> {
        let kind = if carrier.is_udp { TunnelKind::Vxlan } else { TunnelKind::Gre };
        let mut tunnel = Self::new(kind, carrier.payload.clone(), carrier.is_whole);
        match if carrier.is_udp { tunnel.vxlan(data) } else { tunnel.gre(data) } {
            Ok(entry) => Ok(entry.map(|_| Self { entry, ..tunnel })),
            // Any program may send a few bytes to VXLAN's port.
            Err(_) if carrier.is_whole => Ok(None),
            Err(damage) => Err(damage),
        }
    }

    /// The mirror's wrapping, if the packet at `start` has that.
    pub(super) fn ib_mirror(data: &[u8], start: usize) -> Option<Self> {
        let mut tunnel = Self::new(TunnelKind::IbMirror, start..data.len(), false);
        let (lrh, mirror) =
            (tunnel.header::<Lrh>(data).ok()?, tunnel.header::<PortMirror>(data).ok()?);
        // As in ibdump, the frame's length says where the outer VCRC is.
        let len = usize::from(field!(lrh, Lrh::PACKET_LENGTH)) * WORD;
        if data.len() - start >= len && tunnel.inner.len() >= VCRC_LEN {
            tunnel.inner.end -= VCRC_LEN;
            (tunnel.is_whole, tunnel.checksum) = (true, Some(tunnel.inner.end..data.len()));
        }
        let is_mirror = field!(lrh, Lrh::LNH) == LinkNextHeader::Raw
            && field!(mirror, PortMirror::ETHER_TYPE) == PortMirror::MIRRORED;
        is_mirror.then_some(tunnel)
    }

    fn new(kind: TunnelKind, bytes: Range<usize>, is_whole: bool) -> Self {
        Self {
            kind,
            network: Network::default(),
            key: None,
            sequence: None,
            checksum: None,
            start: bytes.start,
            inner: bytes,
            entry: None,
            is_whole,
            headers: [None; 3],
        }
    }

    fn vxlan(&mut self, data: &[u8]) -> Result<Option<Entry>, Damage> {
        // UDP's header ends with its checksum.
        self.checksum = Some(self.start - CHECKSUM_LEN..self.start);
        Ok(field!(self.header::<Vxlan>(data)?, Vxlan::HAS_VNI).then_some(Entry::Ethernet))
    }

    fn gre(&mut self, data: &[u8]) -> Result<Option<Entry>, Damage> {
        let gre = self.header::<Gre>(data)?;
        let protocol = field!(gre, Gre::PROTOCOL);
        if field!(gre, Gre::VERSION) != 0
            || field!(gre, Gre::HAS_ROUTING)
            || matches!(protocol, GreProtocol::Other(_))
        {
            return Ok(None);
        }
        let checksum = self.option(data, field!(gre, Gre::HAS_CHECKSUM))?;
        self.checksum = checksum.map(|word| word.range.start..word.range.start + CHECKSUM_LEN);
        self.key = self.option(data, field!(gre, Gre::HAS_KEY))?;
        self.sequence = self.option(data, field!(gre, Gre::HAS_SEQUENCE))?;
        match protocol {
            GreProtocol::Ethernet => Ok(Some(Entry::Ethernet)),
            GreProtocol::Erspan if self.sequence.is_none() => {
                self.kind = TunnelKind::Erspan1;
                Ok(Some(Entry::Ethernet))
            }
            GreProtocol::Erspan | GreProtocol::Erspan3 => self.erspan(data),
            _ => Ok(Some(Entry::Ip)),
        }
    }

    fn erspan(&mut self, data: &[u8]) -> Result<Option<Entry>, Damage> {
        match field!(self.header::<Erspan>(data)?, Erspan::VERSION) {
            Erspan2::VERSION => {
                self.kind = TunnelKind::Erspan2;
                self.header::<Erspan2>(data).map(|_| Some(Entry::Ethernet))
            }
            Erspan3::VERSION => {
                self.kind = TunnelKind::Erspan3;
                let rest = self.header::<Erspan3>(data)?;
                if field!(rest, Erspan3::HAS_SUBHEADER) {
                    self.take(data, Erspan3::SUBHEADER_LEN)?;
                }
                Ok(match field!(rest, Erspan3::FRAME_TYPE) {
                    ErspanFrame::Ethernet => Some(Entry::Ethernet),
                    ErspanFrame::Ip => Some(Entry::Ip),
                    _ => None,
                })
            }
            _ => Ok(None),
        }
    }

    fn option(&mut self, data: &[u8], is_present: bool) -> Result<Option<Located<u32>>, Damage> {
        if !is_present {
            return Ok(None);
        }
        let start = self.inner.start;
        let word = self.take(data, Gre::OPTION_LEN)?.first_chunk().copied().unwrap_or_default();
        Ok(Some(Located { value: u32::from_be_bytes(word), range: start..self.inner.start }))
    }

    fn header<'a, L: Layout>(&mut self, data: &'a [u8]) -> Result<&'a [u8], Damage> {
        let start = self.inner.start;
        let bytes = self.take(data, L::LEN)?;
        if let Some(free) = self.headers.iter_mut().find(|header| header.is_none()) {
            *free = Some((L::TABLE, start));
        }
        Ok(bytes)
    }

    /// Steps over bytes that come before the inner packet.
    fn take<'a>(&mut self, data: &'a [u8], len: usize) -> Result<&'a [u8], Damage> {
        let (start, rest) = (self.inner.start, &data[self.inner.clone()]);
        let bytes = rest.get(..len).ok_or(Damage::cut(Part::Tunnel, start, len, rest.len()))?;
        self.inner.start += len;
        Ok(bytes)
    }
}
