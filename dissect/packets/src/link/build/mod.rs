//! Builds the frame around a MAD, with its lengths and CRCs.

mod envelope;
mod omni_path;
mod roce;

pub use envelope::{Envelope, Framing, GlobalRoute};

use mad_codec::link::{
    self as codec, Bth, Deth, Encapsulation, ErfType, Grh, ICRC_LEN, LinkNextHeader, Lrh, Opcode,
    VCRC_LEN,
};
use mad_codec::{EncodeError, Layout, Lid, PKey, QKey, Qpn};

use super::Address;
use super::erf;
use super::header_chains::{GSI_QP, SMI_QP, WORD};
use crate::{Evidence, Frame, LinkType, Timestamp};

/// Why a frame cannot be built.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant has its message")]
pub enum Error {
    #[error("a MAD of {1} bytes does not fit in one {0} packet")]
    TooLong(Framing, usize),
    #[error("{0} cannot carry a packet from {1} to {2}")]
    Addresses(Framing, Address, Address),
    #[error("a packet from QP {0} to QP {1} is not a MAD")]
    QueuePairs(u32, u32),
    #[error(transparent)]
    Field(#[from] EncodeError),
}

/// Builds a frame in `buffer`, which it clears first. [`parse`](super::parse) gives `mad` back exactly.
///
/// An Omni-Path ICRC is zero, as in a capture of a packet being sent. The frame's number is 0,
/// and it is for the caller to say in its `evidence` what was made up.
pub fn frame<'a>(
    envelope: &Envelope,
    time: Timestamp,
    mad: &[u8],
    buffer: &'a mut Vec<u8>,
) -> Result<Frame<'a>, Error> {
    if !matches!(envelope.dest_qp, SMI_QP | GSI_QP) && envelope.source_qp != GSI_QP {
        return Err(Error::QueuePairs(envelope.source_qp, envelope.dest_qp));
    }
    buffer.clear();
    let mut builder = Builder { envelope, time, mad, out: buffer };
    let link_type = match envelope.framing {
        Framing::InfiniBand => builder.infiniband().map(|()| LinkType::ERF),
        Framing::RoceV1 => builder.roce_v1().map(|()| LinkType::ETHERNET),
        Framing::RoceV2 => builder.roce_v2().map(|()| LinkType::ETHERNET),
        Framing::Opa9b => builder.opa_9b().map(|()| LinkType::ERF),
        Framing::Opa16b => builder.opa_16b().map(|()| LinkType::ERF),
    }?;
    let (original_len, evidence) = (buffer.len() as u32, Evidence::CAPTURED);
    Ok(Frame { number: 0, time, link_type, original_len, data: buffer, evidence })
}

struct Builder<'a> {
    envelope: &'a Envelope,
    time: Timestamp,
    mad: &'a [u8],
    out: &'a mut Vec<u8>,
}

impl Builder<'_> {
    fn infiniband(&mut self) -> Result<(), Error> {
        let len = Lrh::LEN + self.grh_len() + self.transport_len();
        let (slid, dlid) = self.short_lids()?;
        let lrh = Lrh {
            vl: self.envelope.vl,
            sl: self.envelope.sl,
            lnh: self.next_header(),
            dlid,
            packet_length: self.length(len / WORD, Lrh::PACKET_LENGTH.bits())?,
            slid,
            ..Lrh::default()
        };
        self.erf(ErfType::InfiniBand, len + VCRC_LEN)?;
        let start = self.out.len();
        self.push(lrh)?;
        self.grh(self.envelope.route, self.transport_len())?;
        self.transport(Encapsulation::InfiniBand, start)?;
        self.out.extend(codec::vcrc(&self.out[start..]));
        Ok(())
    }

    fn push(&mut self, header: impl Layout) -> Result<(), Error> {
        let start = self.out.len();
        self.zeros(header.encoded_len());
        header.encode_into(&mut self.out[start..])?;
        Ok(())
    }

    fn zeros(&mut self, len: usize) {
        self.out.resize(self.out.len() + len, 0);
    }

    fn erf(&mut self, record_type: ErfType, len: usize) -> Result<(), Error> {
        erf::push_header(self.out, self.time, record_type, len, len).ok_or(self.too_long())
    }

    fn grh(&mut self, route: Option<GlobalRoute>, payload_len: usize) -> Result<(), Error> {
        let Some(GlobalRoute { sgid, dgid, traffic_class, flow_label, hop_limit }) = route else {
            return Ok(());
        };
        self.push(Grh {
            ip_version: 6,
            traffic_class,
            flow_label,
            payload_length: self.length(payload_len, Grh::PAYLOAD_LENGTH.bits())?,
            next_header: Grh::NEXT_IS_BTH,
            hop_limit,
            sgid,
            dgid,
        })
    }

    /// From the BTH through an ICRC, which covers the packet from `start`.
    fn transport(&mut self, encapsulation: Encapsulation, start: usize) -> Result<(), Error> {
        self.push(Bth {
            opcode: Opcode::UdSendOnly,
            pad_count: self.pad_len() as u8,
            p_key: PKey(self.envelope.p_key),
            dest_qp: Qpn(self.envelope.dest_qp),
            psn: self.envelope.psn,
            ..Bth::default()
        })?;
        self.datagram(self.pad_len())?;
        self.out.extend(codec::icrc(encapsulation, &self.out[start..]).unwrap_or_default());
        Ok(())
    }

    /// The DETH, the MAD and zeros.
    fn datagram(&mut self, zeros: usize) -> Result<(), Error> {
        self.push(Deth {
            q_key: QKey(self.envelope.q_key),
            src_qp: Qpn(self.envelope.source_qp),
            ..Deth::default()
        })?;
        self.out.extend_from_slice(self.mad);
        self.zeros(zeros);
        Ok(())
    }

    fn next_header(&self) -> LinkNextHeader {
        if self.envelope.route.is_some() { LinkNextHeader::Grh } else { LinkNextHeader::Bth }
    }

    fn grh_len(&self) -> usize {
        self.envelope.route.map_or(0, |_| Grh::LEN)
    }

    fn pad_len(&self) -> usize {
        self.mad.len().wrapping_neg() % WORD
    }

    fn transport_len(&self) -> usize {
        Bth::LEN + Deth::LEN + self.mad.len() + self.pad_len() + ICRC_LEN
    }

    /// The value of a length field that has `bits`.
    fn length(&self, value: usize, bits: usize) -> Result<u16, Error> {
        if value >> bits == 0 { Ok(value as u16) } else { Err(self.too_long()) }
    }

    /// The source and the destination, if both are LIDs that fit in `bits`.
    fn lids(&self, bits: u32) -> Result<(u32, u32), Error> {
        match (self.envelope.source, self.envelope.destination) {
            (Address::Lid(source), Address::Lid(destination))
                if (source | destination) >> bits == 0 =>
            {
                Ok((source, destination))
            }
            _ => Err(self.wrong_addresses()),
        }
    }

    fn short_lids(&self) -> Result<(Lid, Lid), Error> {
        self.lids(u16::BITS)
            .map(|(source, destination)| (Lid(source as u16), Lid(destination as u16)))
    }

    fn too_long(&self) -> Error {
        Error::TooLong(self.envelope.framing, self.mad.len())
    }

    fn wrong_addresses(&self) -> Error {
        Error::Addresses(self.envelope.framing, self.envelope.source, self.envelope.destination)
    }
}
