//! Finds the addresses and the MAD in a frame, and [builds](build) a frame around a MAD.
//!
//! Parsing never fails: a [`Link`] has the layers that parsed, and says what stopped the rest.

mod address;
pub mod build;
mod content;
mod crc;
pub(crate) mod erf;
mod ethernet;
mod header_chains;
mod tunnel;
mod walk;

pub use address::Address;
pub use content::{Content, Damage};
pub use crc::{Crc, Verdict};
pub use ethernet::{Located, Network};
pub(crate) use header_chains::{GSI_QP, MANAGEMENT_VL, SMI_QP};
pub use tunnel::{MAX_TUNNELS, Tunnel, TunnelKind};
pub(crate) use walk::ERF_ETHERNET_PAD_LEN;

use mad_codec::layout::{Accessor, Given, Layout, Table, View, Wire};
use mad_codec::link::{self as codec, Encapsulation, ICRC_LEN, VCRC_LEN};
use mad_codec::{MadHeader, MadView, Registry};

use crate::{Aspect, Evidence, Frame, Vantage, logged};

/// Declares the headers once, for [`TABLES`] and for the index into it that a [`Link`] keeps.
/// They stand in the order in which a frame can have them.
macro_rules! headers {
    ($($name:ident),*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        enum Header { $($name),* }

        const HEADERS: &[Header] = &[$(Header::$name),*];

        /// The layout of each header that [`Link::layers`] can yield. Three are named `bth`.
        pub const TABLES: &[&Table] = &[$(codec::$name::TABLE),*];

        $(impl LinkHeader for codec::$name {
            const FORMS: Forms = Forms(Header::$name.bit());
        })*
    };
}

headers!(
    Erf, OpaSnoop, OpaPbc, OpaRhf, Lrh, Opa9b, Opa16b, OpaFm, Grh, Bth, Opa9bBth, Opa16bBth, Deth
);

/// A set of headers, with a bit for each.
type Headers = u32;
const _: () = assert!(HEADERS.len() <= Headers::BITS as usize);

impl Header {
    const fn bit(self) -> Headers {
        1 << self as usize
    }

    /// The header as which Wireshark reads this one in an InfiniBand packet.
    fn on_infiniband(self) -> Self {
        match self {
            Self::Opa9b => Self::Lrh,
            Self::Opa9bBth => Self::Bth,
            other => other,
        }
    }
}

/// The headers that are read through one table. A frame has at most one of them.
#[derive(Clone, Copy)]
pub(crate) struct Forms(Headers);

impl Forms {
    /// Those that [`Link::layers`] reads through `table`.
    pub fn of(table: &Table) -> Self {
        Self::read_as(table, std::convert::identity)
    }

    /// The same for [`Link::infiniband_layers`].
    pub fn on_infiniband(table: &Table) -> Self {
        Self::read_as(table, Header::on_infiniband)
    }

    fn read_as(table: &Table, form: fn(Header) -> Header) -> Self {
        let headers = HEADERS.iter().filter(|&&header| TABLES[form(header) as usize] == table);
        Self(headers.map(|header| header.bit()).sum())
    }
}

/// A layout that is one of [`TABLES`].
pub(crate) trait LinkHeader: Layout {
    const FORMS: Forms;
}

/// What the link headers of a frame say. It holds offsets, so its methods take the frame's bytes again.
///
/// Of a packet in [tunnels](Self::tunnels), all else is said of the innermost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    /// The sender, unless its address was made up.
    pub source: Option<Address>,
    /// The receiver, unless its address was made up.
    pub destination: Option<Address>,
    /// The sender's queue pair, which only datagrams give.
    pub source_qp: Option<u32>,
    /// The receiver's queue pair.
    pub dest_qp: Option<u32>,
    /// What the frame holds.
    pub content: Content,
    /// What stopped the parse, or cut the MAD.
    pub damage: Option<Damage>,
    evidence: Evidence,
    headers: Headers,
    /// Where each of the `headers` starts. Every kind has its own place, so any chain fits.
    header_offsets: [u32; HEADERS.len()],
    network: Option<(ethernet::Entry, u32)>,
    /// Where the CRCs start to cover the packet, and where its ICRC ends.
    covered: Option<(Encapsulation, u32, u32)>,
    /// What the ICRC should be, if that has been worked out ahead.
    known_icrc: Option<[u8; ICRC_LEN]>,
    mad_offset: u32,
    mad_len: u32,
    /// Where the packet starts, after any ERF headers.
    start: u32,
    /// Where the packet's captured bytes end, before any padding that the capture added.
    end: u32,
    /// How many tunnels are around the packet.
    depth: u8,
    /// The first header of the outermost tunnel, unless that is an LRH, and where that packet ends.
    outer_entry: Option<ethernet::Entry>,
    outer_end: u32,
}

/// Reads the link headers of a frame.
#[inline]
pub fn parse(frame: &Frame) -> Link {
    let mut link = Link::UNREAD;
    walk::frame(frame, &mut link);
    link
}

/// Replaces `links` with those of `frames`. Each is filled in where it lies, which saves a slow copy.
pub fn parse_all<'a>(frames: impl ExactSizeIterator<Item = Frame<'a>>, links: &mut Vec<Link>) {
    // A link that is read just after it was reset has to wait for those writes.
    links.clear();
    links.resize(frames.len(), Link::UNREAD);
    for (frame, link) in frames.zip(links) {
        walk::frame(&frame, link);
    }
}

impl Link {
    const UNREAD: Self = Self {
        source: None,
        destination: None,
        source_qp: None,
        dest_qp: None,
        content: Content::Damaged,
        damage: None,
        evidence: Evidence::CAPTURED,
        headers: 0,
        header_offsets: [0; HEADERS.len()],
        network: None,
        covered: None,
        known_icrc: None,
        mad_offset: 0,
        mad_len: 0,
        start: 0,
        end: 0,
        depth: 0,
        outer_entry: None,
        outer_end: 0,
    };

    /// The captured bytes of the packet and its tunnels, without the headers and padding of an ERF record.
    #[inline]
    pub fn packet<'a>(&self, data: &'a [u8]) -> &'a [u8] {
        data.get(self.start as usize..self.end.max(self.outer_end) as usize).unwrap_or_default()
    }

    /// Whether the packet came in a tunnel.
    #[inline]
    pub fn is_tunnelled(&self) -> bool {
        self.depth > 0
    }

    /// The tunnels around the packet, from the outermost.
    pub fn tunnels<'a>(&self, data: &'a [u8]) -> impl Iterator<Item = Tunnel> + use<'a> {
        let (mut bytes, mut entry) =
            (self.start as usize..self.outer_end as usize, self.outer_entry);
        (0..self.depth).map_while(move |_| {
            let tunnel = Tunnel::at(data.get(..bytes.end)?, bytes.start, entry)?;
            (bytes, entry) = (tunnel.inner.clone(), tunnel.entry);
            Some(tunnel)
        })
    }

    /// The length that [`packet`](Self::packet) had before any snap length.
    pub(crate) fn packet_len(&self, frame: &Frame) -> u32 {
        let in_erf = self.has(&[Header::Erf]).then(|| codec::Erf::WIRE_LENGTH.read(frame.data));
        in_erf.flatten().map_or(frame.original_len, u32::from)
    }

    /// Whether the frame is InfiniBand or RoCE. As in Wireshark, so is an Omni-Path 9B packet that
    /// has no GRH and holds a MAD of InfiniBand's base version.
    #[inline]
    pub(crate) fn is_infiniband(&self, data: &[u8]) -> bool {
        if self.has(&[Header::Opa9b, Header::Opa16b]) {
            let version = self.mad(data).and_then(|mad| MadHeader::BASE_VERSION.read(mad));
            version == Some(1) && !self.has(&[Header::Opa16b, Header::Grh])
        } else {
            self.has(&[Header::Lrh, Header::Grh, Header::Bth])
        }
    }

    /// The [`layers`](Self::layers), with those of a 9B packet read as an LRH and a plain BTH.
    pub(crate) fn infiniband_layers<'a>(
        &self,
        data: &'a [u8],
    ) -> impl Iterator<Item = View<'a>> + use<'a> {
        self.read_headers(data, Header::on_infiniband)
    }

    /// Where the header starts that is one of `forms`.
    #[inline(always)]
    pub(crate) fn start_of(&self, forms: Forms) -> Option<usize> {
        let header = (self.headers & forms.0).trailing_zeros();
        self.header_offsets.get(header as usize).map(|&start| start as usize)
    }

    /// A field of an `L`, if the frame has that header.
    #[inline(always)]
    pub(crate) fn field<L: LinkHeader, T: Wire>(
        &self,
        data: &[u8],
        field: Accessor<L, T>,
    ) -> Option<T> {
        field.read(data.get(self.start_of(L::FORMS)?..)?)
    }

    /// Each header that the frame has, read as the one that `form` gives for it.
    #[inline]
    fn read_headers<'a, F: Fn(Header) -> Header>(
        &self,
        data: &'a [u8],
        form: F,
    ) -> impl Iterator<Item = View<'a>> + use<'a, F> {
        let (mut left, offsets) = (self.headers, self.header_offsets);
        std::iter::from_fn(move || {
            let header = *HEADERS.get(left.trailing_zeros() as usize)?;
            left ^= header.bit();
            Some(View::at(TABLES[form(header) as usize], data, offsets[header as usize] as usize))
        })
    }

    #[inline(always)]
    fn has(&self, any: &[Header]) -> bool {
        any.iter().any(|header| self.headers & header.bit() != 0)
    }

    /// The bytes of the MAD that were captured, which may be fewer than [`mad_len`](Self::mad_len), or none.
    #[inline]
    pub fn mad<'a>(&self, data: &'a [u8]) -> Option<&'a [u8]> {
        let end = self.end.min(self.mad_offset + self.mad_len);
        (self.content == Content::Mad).then(|| data.get(self.mad_offset()..end as usize))?
    }

    /// Those bytes as a MAD, read with the attributes of `registry`.
    #[inline(always)]
    pub fn view<'a>(&self, registry: &'static Registry, data: &'a [u8]) -> Option<MadView<'a>> {
        Some(registry.view(self.mad(data)?).with_given(self.given(data)))
    }

    /// Which bits of the MAD its source gives.
    #[inline(always)]
    pub fn given<'a>(&self, data: &'a [u8]) -> Given<'a> {
        if self.is_logged() { logged::given(self.trailer(data)) } else { Given::ALL }
    }

    #[inline(always)]
    pub(crate) fn is_logged(&self) -> bool {
        self.evidence.vantage == Vantage::Log
    }

    /// What an ERF record has after its packet.
    pub(crate) fn trailer<'a>(&self, data: &'a [u8]) -> &'a [u8] {
        data.get(self.end as usize..).unwrap_or_default()
    }

    /// Where the MAD starts in the frame.
    #[inline]
    pub fn mad_offset(&self) -> usize {
        self.mad_offset as usize
    }

    /// The length of the MAD according to the link header.
    #[inline]
    pub fn mad_len(&self) -> usize {
        self.mad_len as usize
    }

    /// Each whole header that has a layout in the codec, in wire order.
    pub fn layers<'a>(&self, data: &'a [u8]) -> impl Iterator<Item = View<'a>> + use<'a> {
        self.read_headers(data, std::convert::identity)
    }

    /// Whether the frame starts like one that has a [`network`](Self::network).
    #[inline]
    pub(crate) fn has_network(&self) -> bool {
        self.network.is_some()
    }

    /// The Ethernet, IP and UDP fields, of which an InfiniBand or Omni-Path frame has none.
    pub fn network(&self, data: &[u8]) -> Network {
        let mut network = Network::default();
        if let (Some((entry, offset)), Some(packet)) = (self.network, data.get(..self.end as usize))
        {
            // The parse has already reported any damage.
            _ = ethernet::read(packet, offset as usize, entry, &mut network);
        }
        network
    }

    /// The invariant CRC, if it was captured. Omni-Path's is not public, and is never computed.
    #[inline]
    pub fn icrc(&self, data: &[u8]) -> Option<Crc> {
        let (encapsulation, start, end) = self.covered?;
        let offset = (end as usize).checked_sub(ICRC_LEN)?;
        self.crc(data, start, offset, |packet| {
            self.known_icrc.or_else(|| codec::icrc(encapsulation, packet))
        })
    }

    /// Works out the invariant CRC now, for all who ask later.
    pub fn prepare_icrc(&mut self, data: &[u8]) {
        self.known_icrc = self.icrc(data).map(|crc| crc.computed.to_be_bytes());
    }

    /// The variant CRC, if it was captured. Only InfiniBand has one.
    pub fn vcrc(&self, data: &[u8]) -> Option<Crc> {
        let (Encapsulation::InfiniBand, start, end) = self.covered? else { return None };
        self.crc::<VCRC_LEN>(data, start, end as usize, |packet| Some(codec::vcrc(packet)))
    }

    #[inline]
    fn crc<const N: usize>(
        &self,
        data: &[u8],
        start: u32,
        offset: usize,
        compute: impl FnOnce(&[u8]) -> Option<[u8; N]>,
    ) -> Option<Crc> {
        let number =
            |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte));
        let range = offset..offset + N;
        let packet = data.get(..self.end as usize)?;
        let found = number(packet.get(range.clone())?);
        let computed = number(&compute(packet.get(start as usize..offset)?)?);
        Some(Crc { found, computed, range, is_observed: self.evidence.observed(Aspect::Crcs) })
    }
}
