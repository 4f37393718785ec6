//! Omni-Path frames, as opapacketcapture writes them.

use mad_codec::link::{
    Deth, ErfType, ICRC_LEN, Opa9b, Opa9bBth, Opa16b, Opa16bBth, OpaDirection, OpaFm, OpaL2, OpaL4,
    OpaPbc, OpaReceiveType, OpaRhf, OpaSnoop, Opcode,
};
use mad_codec::{Layout, PKey, Qpn};

use super::{Builder, Error, Framing};
use crate::link::header_chains::{
    FLIT, OPA_16B_TRAILER_LEN, OPA_FM_PAD_LEN, OPA_LOW_LID_BITS, WORD,
};

const LID_BITS_16B: u32 = 24;

/// The value of a PBC's `insert_hcrc` for all but KDETH packets.
const NO_HEADER_CRC: u8 = 2;

impl Builder<'_> {
    pub(super) fn opa_9b(&mut self) -> Result<(), Error> {
        let len = Opa9b::LEN + self.grh_len() + self.transport_len();
        let (slid, dlid) = self.short_lids()?;
        self.snoop(len)?;
        self.push(Opa9b {
            sc: self.envelope.vl,
            sl: self.envelope.sl,
            lnh: self.next_header(),
            dlid,
            packet_length: self.length(len / WORD, Opa9b::PACKET_LENGTH.bits())?,
            slid,
            ..Opa9b::default()
        })?;
        self.grh(self.envelope.route, self.transport_len())?;
        self.push(Opa9bBth {
            opcode: Opcode::UdSendOnly,
            pad_count: self.pad_len() as u8,
            p_key: PKey(self.envelope.p_key),
            dest_qp: Qpn(self.envelope.dest_qp),
            psn: self.envelope.psn,
            ..Opa9bBth::default()
        })?;
        self.datagram(self.pad_len() + ICRC_LEN)
    }

    pub(super) fn opa_16b(&mut self) -> Result<(), Error> {
        let dest_qp = Qpn(self.envelope.dest_qp);
        // The driver's choice for a MAD, but it has no room for a GRH, a PSN or a pad count.
        if self.envelope.route.is_none()
            && self.envelope.psn == 0
            && self.mad.len().is_multiple_of(FLIT)
        {
            let trailer_len = OPA_FM_PAD_LEN + OPA_16B_TRAILER_LEN;
            self.header_16b(OpaL4::Fm, OpaFm::LEN + self.mad.len() + trailer_len)?;
            self.push(OpaFm { dest_qp, src_qp: Qpn(self.envelope.source_qp), ..OpaFm::default() })?;
            self.out.extend_from_slice(self.mad);
            self.zeros(trailer_len);
            return Ok(());
        }
        let unpadded_len = Opa16bBth::LEN + Deth::LEN + self.mad.len() + OPA_16B_TRAILER_LEN;
        let transport_len = unpadded_len.next_multiple_of(FLIT);
        let pad_len = transport_len - unpadded_len;
        let l4 = if self.envelope.route.is_some() { OpaL4::IbGlobal } else { OpaL4::IbLocal };
        self.header_16b(l4, self.grh_len() + transport_len)?;
        self.grh(self.envelope.route, transport_len)?;
        self.push(Opa16bBth {
            opcode: Opcode::UdSendOnly,
            pad_count: pad_len as u8,
            dest_qp,
            psn: self.envelope.psn,
            ..Opa16bBth::default()
        })?;
        self.datagram(pad_len + OPA_16B_TRAILER_LEN)
    }

    fn header_16b(&mut self, l4: OpaL4, payload_len: usize) -> Result<(), Error> {
        let len = Opa16b::LEN + payload_len;
        let (slid, dlid) = self.lids(LID_BITS_16B)?;
        let split = |lid: u32| ((lid >> OPA_LOW_LID_BITS) as u8, lid % (1 << OPA_LOW_LID_BITS));
        let ((slid_high, slid_low), (dlid_high, dlid_low)) = (split(slid), split(dlid));
        self.snoop(len)?;
        self.push(Opa16b {
            slid_low,
            packet_length: self.length(len / FLIT, Opa16b::PACKET_LENGTH.bits())?,
            dlid_low,
            sc: self.envelope.vl,
            l2: OpaL2::Bytes16,
            l4,
            slid_high,
            dlid_high,
            p_key: PKey(self.envelope.p_key),
            ..Opa16b::default()
        })
    }

    /// What comes before a packet of `len` bytes.
    fn snoop(&mut self, len: usize) -> Result<(), Error> {
        let bypass = self.envelope.framing == Framing::Opa16b;
        let direction =
            if self.envelope.received { OpaDirection::Received } else { OpaDirection::Sent };
        self.erf(ErfType::OpaSnoop, OpaSnoop::LEN + OpaPbc::LEN + len)?;
        self.push(OpaSnoop { port: self.envelope.port, direction, ..OpaSnoop::default() })?;
        if self.envelope.received {
            return self.push(OpaRhf {
                length: self.length(len / WORD, OpaRhf::LENGTH.bits())?,
                receive_type: if bypass { OpaReceiveType::Bypass } else { OpaReceiveType::Ib },
                ..OpaRhf::default()
            });
        }
        let sent_len = OpaPbc::LEN + len - if bypass { 0 } else { ICRC_LEN };
        self.push(OpaPbc {
            length: self.length(sent_len / WORD, OpaPbc::LENGTH.bits())?,
            vl: self.envelope.vl % 16,
            insert_bypass_icrc: bypass,
            insert_hcrc: NO_HEADER_CRC,
            bypass,
            ..OpaPbc::default()
        })
    }
}
