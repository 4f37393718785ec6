//! The header chains of InfiniBand, RoCE and Omni-Path, down to the MAD.

use mad_codec::Layout;
use mad_codec::link::{
    Bth, Deth, Encapsulation, Grh, ICRC_LEN, LinkNextHeader, Lrh, Opa9b, Opa16b, Opa16bBth,
    OpaDirection, OpaFm, OpaL2, OpaL4, OpaPbc, OpaReceiveType, OpaRhf, OpaSnoop, Opcode,
};

use super::content::{Fault, Part};
use super::walk::{Walk, Walked, field};
use super::{Address, Content, Damage, Header};

/// The unit of an LRH's or 9B header's length.
pub(super) const WORD: usize = 4;
/// The unit of a 16B header's length.
pub(super) const FLIT: usize = 8;
/// A 16B packet ends with its ICRC and a tail byte.
pub(super) const OPA_16B_TRAILER_LEN: usize = ICRC_LEN + 1;
/// An FM header has no pad count, and a receiver assumes this one.
pub(super) const OPA_FM_PAD_LEN: usize = 3;
/// A 16B header keeps this many bits of a LID apart from the rest.
pub(super) const OPA_LOW_LID_BITS: u32 = 20;

/// The queue pair of subnet management.
pub(crate) const SMI_QP: u32 = 0;
/// The queue pair of all other classes.
pub(crate) const GSI_QP: u32 = 1;
/// The virtual lane that SMPs have to themselves.
pub(crate) const MANAGEMENT_VL: u8 = 15;

/// How far a packet extends, and the header that says so. No field of a MAD gives its length.
#[derive(Clone, Copy)]
struct Extent {
    part: Part,
    start: usize,
    len: usize,
    trailer_len: usize,
}

impl Walk<'_> {
    #[inline(always)]
    pub fn infiniband(&mut self) -> Walked {
        let start = self.offset;
        let lrh = self.header::<Lrh>(Header::Lrh)?;
        self.lids(field!(lrh, Lrh::SLID).0.into(), field!(lrh, Lrh::DLID).0.into());
        let len = usize::from(field!(lrh, Lrh::PACKET_LENGTH)) * WORD;
        self.covered(Encapsulation::InfiniBand, start, start + len);
        let extent = Extent { part: Part::Header(Header::Lrh), start, len, trailer_len: ICRC_LEN };
        match field!(lrh, Lrh::LNH) {
            LinkNextHeader::Raw => self.raw_packet(start),
            next => self.after_lrh(next, Header::Bth, extent),
        }
    }

    pub fn roce_v1(&mut self) -> Walked {
        let start = self.offset;
        let grh = self.header::<Grh>(Header::Grh)?;
        self.link.source = Some(Address::Gid(field!(grh, Grh::SGID)));
        self.link.destination = Some(Address::Gid(field!(grh, Grh::DGID)));
        let len = self.offset - start + usize::from(field!(grh, Grh::PAYLOAD_LENGTH));
        self.covered(Encapsulation::RoceV1, start, start + len);
        self.transport(
            Header::Bth,
            Extent { part: Part::Header(Header::Grh), start, len, trailer_len: ICRC_LEN },
        )
    }

    pub fn roce_v2(&mut self, ip: usize, udp: usize, udp_len: usize) -> Walked {
        self.covered(Encapsulation::RoceV2, ip, udp + udp_len);
        self.transport(
            Header::Bth,
            Extent { part: Part::Udp, start: udp, len: udp_len, trailer_len: ICRC_LEN },
        )
    }

    pub fn opa_snoop(&mut self) -> Walked {
        let is_bypass =
            match field!(self.header::<OpaSnoop>(Header::OpaSnoop)?, OpaSnoop::DIRECTION) {
                OpaDirection::Sent => {
                    field!(self.header::<OpaPbc>(Header::OpaPbc)?, OpaPbc::BYPASS)
                }
                OpaDirection::Received => {
                    field!(self.header::<OpaRhf>(Header::OpaRhf)?, OpaRhf::RECEIVE_TYPE)
                        == OpaReceiveType::Bypass
                }
                _ => self.skip(Part::Header(Header::OpaRhf), OpaRhf::LEN).map(|()| false)?,
            };
        if is_bypass { self.opa_bypass() } else { self.opa_9b() }
    }

    pub fn opa_9b(&mut self) -> Walked {
        let start = self.offset;
        let header = self.header::<Opa9b>(Header::Opa9b)?;
        self.lids(field!(header, Opa9b::SLID).0.into(), field!(header, Opa9b::DLID).0.into());
        let len = usize::from(field!(header, Opa9b::PACKET_LENGTH)) * WORD;
        let extent =
            Extent { part: Part::Header(Header::Opa9b), start, len, trailer_len: ICRC_LEN };
        self.after_lrh(field!(header, Opa9b::LNH), Header::Opa9bBth, extent)
    }

    fn opa_bypass(&mut self) -> Walked {
        let start = self.offset;
        // Every bypass format has its L2 field in this place.
        let format = Opa16b::L2.read(&self.data[start..]);
        if format.is_some_and(|format| format != OpaL2::Bytes16) {
            return self.holds(Content::OpaBypass);
        }
        let header = self.header::<Opa16b>(Header::Opa16b)?;
        let lid = |high: u8, low: u32| u32::from(high) << OPA_LOW_LID_BITS | low;
        self.lids(
            lid(field!(header, Opa16b::SLID_HIGH), field!(header, Opa16b::SLID_LOW)),
            lid(field!(header, Opa16b::DLID_HIGH), field!(header, Opa16b::DLID_LOW)),
        );
        let len = usize::from(field!(header, Opa16b::PACKET_LENGTH)) * FLIT;
        let extent = Extent {
            part: Part::Header(Header::Opa16b),
            start,
            len,
            trailer_len: OPA_16B_TRAILER_LEN,
        };
        match field!(header, Opa16b::L4) {
            OpaL4::Fm => {
                let fm = self.header::<OpaFm>(Header::OpaFm)?;
                self.link.dest_qp = Some(field!(fm, OpaFm::DEST_QP).0);
                self.link.source_qp = Some(field!(fm, OpaFm::SRC_QP).0);
                self.mad(extent, OPA_FM_PAD_LEN)
            }
            OpaL4::IbLocal => self.after_lrh(LinkNextHeader::Bth, Header::Opa16bBth, extent),
            OpaL4::IbGlobal => self.after_lrh(LinkNextHeader::Grh, Header::Opa16bBth, extent),
            _ => self.holds(Content::Raw),
        }
    }

    #[inline(always)]
    fn after_lrh(&mut self, next: LinkNextHeader, bth: Header, extent: Extent) -> Walked {
        match next {
            LinkNextHeader::Bth => {}
            LinkNextHeader::Grh => _ = self.header::<Grh>(Header::Grh)?,
            _ => return self.holds(Content::Raw),
        }
        self.transport(bth, extent)
    }

    #[inline(always)]
    fn transport(&mut self, form: Header, extent: Extent) -> Walked {
        // The three forms of BTH agree on where the opcode and the queue pair are.
        let start = self.offset;
        let bth = self.header::<Bth>(form)?;
        let (opcode, dest_qp) = (field!(bth, Bth::OPCODE), field!(bth, Bth::DEST_QP).0);
        self.link.dest_qp = Some(dest_qp);
        self.link.content = Content::Data(opcode);
        if !opcode.is_unreliable_datagram() {
            return Ok(());
        }
        let is_send = opcode == Opcode::UdSendOnly;
        if is_send && matches!(dest_qp, SMI_QP | GSI_QP) {
            // It counts as a MAD even if the frame is cut off within the DETH.
            self.link.content = Content::Mad;
            self.link.mad_offset = self.data.len() as u32;
        }
        let source_qp = field!(self.header::<Deth>(Header::Deth)?, Deth::SRC_QP).0;
        self.link.source_qp = Some(source_qp);
        // QP1 also sends to whichever queue pair a class has redirected it to.
        if self.link.content == Content::Mad || is_send && source_qp == GSI_QP {
            let pad = match form {
                Header::Opa16bBth => Opa16bBth::PAD_COUNT.read(&self.data[start..]).unwrap_or(0),
                _ => field!(bth, Bth::PAD_COUNT),
            };
            return self.mad(extent, pad.into());
        }
        Ok(())
    }

    #[inline(always)]
    fn mad(&mut self, extent: Extent, pad_len: usize) -> Walked {
        let present = self.data.len() - self.offset;
        let overhead = self.offset - extent.start + pad_len + extent.trailer_len;
        self.link.content = Content::Mad;
        self.link.mad_offset = self.offset as u32;
        let Some(len) = extent.len.checked_sub(overhead) else {
            self.link.mad_len = present as u32;
            self.link.covered = None;
            let fault = Fault::Length { claimed: extent.len as u32, least: overhead as u32 };
            return Err(Damage::new(extent.part, extent.start, fault));
        };
        self.link.mad_len = len as u32;
        self.skip(Part::Mad, len)
    }

    #[inline(always)]
    fn lids(&mut self, source: u32, destination: u32) {
        self.link.source = Some(Address::Lid(source));
        self.link.destination = Some(Address::Lid(destination));
    }

    #[inline(always)]
    fn covered(&mut self, encapsulation: Encapsulation, start: usize, end: usize) {
        self.link.covered = Some((encapsulation, start as u32, end as u32));
    }
}
