//! Rebuilds one frame around its scrubbed MAD.

use std::ops::Range;

use mad_codec::link::Erf;
use mad_codec::{Layout, MadHeader, MadView, Registry};

use super::fields::Copier;
use super::logged::Trailer;
use super::mad::{self, Sets};
use super::network::{self, Datagram};
use super::stand_ins::StandIns;
use super::tunnel::Wrapping;
use crate::link::{Crc, ERF_ETHERNET_PAD_LEN, Link, Verdict};
use crate::{Frame, LinkType};

/// A scrubbed frame that has no checksums yet, so that a segment's data can still be filled in.
pub(super) struct Packet {
    /// The frame, apart from its data, which is in `bytes`.
    frame: Frame<'static>,
    bytes: Vec<u8>,
    link: Link,
    datagram: Option<Datagram>,
    /// From the outermost.
    wrappings: Vec<Wrapping>,
    /// Where the packet starts, after any ERF headers.
    start: usize,
    /// What the original ICRC and VCRC were, which the new ones must be too.
    verdicts: [Verdict; 2],
    trailer: Option<Box<Trailer>>,
}

impl Packet {
    pub fn new(
        registry: &'static Registry,
        frame: &Frame,
        link: &Link,
        sets: &mut Sets,
        stand_ins: &StandIns,
    ) -> Self {
        let (data, mut bytes) = (frame.data, vec![0; frame.data.len()]);
        let mut copier = Copier { stand_ins, out: &mut bytes };
        link.layers(data).for_each(|header| copier.layout(&header));

        let network = link.network(data);
        let datagram = Datagram::find(&network, data);
        let first_layer = link.layers(data).find(|header| header.table() != Erf::TABLE);
        let routed_start = (datagram.as_ref().map(Datagram::start))
            .or(first_layer.map(|header| header.range().start))
            .unwrap_or_default();
        network::copy_link_header(frame, &network, routed_start, stand_ins, &mut bytes);
        datagram.iter().for_each(|datagram| datagram.copy(data, stand_ins, &mut bytes));
        let wrappings: Vec<_> = (link.tunnels(data))
            .map(|tunnel| Wrapping::copy(frame, &tunnel, stand_ins, &mut bytes))
            .collect();
        let start = network.eth_destination.map_or(routed_start, |address| address.range.start);

        let mad = registry.view(trusted_mad(link, data));
        let out = &mut bytes[link.mad_offset()..][..mad.bytes().len()];
        mad::scrub(&mad, sets.observe(&mad), stand_ins, out);

        // A wrong length can put a CRC among the headers, which it must not overwrite.
        let verdict = |crc: Option<Crc>| match crc {
            Some(crc) if crc.range.start >= link.mad_offset() => crc.verdict(),
            _ => Verdict::Absent,
        };
        Self {
            frame: Frame { data: &[], ..*frame },
            bytes,
            link: *link,
            datagram,
            start: wrappings.first().map_or(start, |outermost| outermost.start),
            wrappings,
            trailer: Trailer::of(frame, link, stand_ins).map(Box::new),
            verdicts: [verdict(link.icrc(data)), verdict(link.vcrc(data))],
        }
    }

    /// Bytes of memory that it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.wrappings) + self.bytes.len()
    }

    /// The bytes at `range` within the MAD.
    pub fn mad_mut(&mut self, range: Range<usize>) -> &mut [u8] {
        &mut self.bytes[self.link.mad_offset()..][range]
    }

    /// The finished frame. Each checksum covers those before it.
    pub fn seal(&mut self) -> Frame<'_> {
        for (find, verdict) in [Link::icrc, Link::vcrc].into_iter().zip(self.verdicts) {
            if verdict != Verdict::Absent
                && let Some(crc) = find(&self.link, &self.bytes)
            {
                // A wrong CRC is made from the new bytes alone, and is not zero, which means absent.
                let wrong = if crc.computed == 1 { 2 } else { crc.computed ^ 1 };
                let value = if verdict == Verdict::Wrong { wrong } else { crc.computed };
                crc.store(value, &mut self.bytes);
            }
        }
        let end = self.erf().map_or(usize::MAX, |erf| self.start + usize::from(erf.wire_length));
        let has_padding = self.bytes.len() > end;
        self.bytes.truncate(end);
        self.datagram.iter().for_each(|datagram| datagram.seal(&mut self.bytes));
        self.wrappings.iter().rev().for_each(|wrapping| wrapping.seal(&mut self.bytes));
        if let Some(erf) = self.erf().filter(|erf| erf.extension || has_padding) {
            self.shorten_erf_record(erf);
        }
        if let Some(trailer) = &self.trailer {
            trailer.attach(&self.frame, &mut self.bytes);
            self.frame.original_len = self.bytes.len() as u32;
        }
        Frame { data: &self.bytes, ..self.frame }
    }

    fn erf(&self) -> Option<Erf> {
        Erf::decode(&self.bytes).ok().filter(|_| self.frame.link_type == LinkType::ERF)
    }

    /// Takes out the extension headers, and gives the record its new length.
    fn shorten_erf_record(&mut self, erf: Erf) {
        // Each extension header has eight bytes, so any remainder is Ethernet's padding.
        let pad = if self.start.is_multiple_of(8) { 0 } else { ERF_ETHERNET_PAD_LEN };
        self.bytes.drain(Erf::LEN + pad..self.start);
        self.frame.original_len = (Erf::LEN + pad) as u32 + u32::from(erf.wire_length);
        let record_length = self.bytes.len().try_into().unwrap_or(u16::MAX);
        let erf = Erf { extension: false, varying_length: true, record_length, ..erf };
        erf.encode_into(&mut self.bytes).expect("a header that was read fits where it was");
    }
}

/// The captured MAD. Where the link header's length is wrong, it may run on into the old CRCs.
fn trusted_mad<'a>(link: &Link, data: &'a [u8]) -> &'a [u8] {
    let bytes = link.mad(data).unwrap_or_default();
    let usual_len = MadHeader::max_mad_len(MadView::lenient(bytes).base_version());
    match link.damage {
        Some(damage) if !damage.is_snapped() => bytes.get(..usual_len).unwrap_or(bytes),
        _ => bytes,
    }
}
