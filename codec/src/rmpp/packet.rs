//! What both ends know about a single packet.

use crate::{Layout, MAD_LEN, MadHeader, MadView, RmppHeader, RmppStatus, RmppType};
use alloc::vec::Vec;

/// The status of the ABORT that answers this header, if it is wrong whatever came before it.
///
/// ```
/// use mad_codec::{RmppHeader, RmppStatus, RmppType, rmpp};
///
/// let ack = RmppHeader { version: 1, r#type: RmppType::Ack, active: true, ..Default::default() };
/// assert_eq!(rmpp::violation(&ack), None);
/// let ack = RmppHeader { segment_number: 5, payload_length: 4, ..ack };
/// assert_eq!(rmpp::violation(&ack), Some(RmppStatus::WindowTooSmall));
/// ```
pub fn violation(header: &RmppHeader) -> Option<RmppStatus> {
    use RmppStatus::*;
    let RmppHeader { status, segment_number, first, .. } = *header;
    let abort_statuses = u8::from(TotalTimeTooLong)..=Unspecified.into();
    match header.r#type {
        _ if !header.active => None,
        _ if header.version != RmppHeader::CURRENT_VERSION => Some(UnsupportedVersion),
        RmppType::Data | RmppType::Ack if status != Normal => Some(BadStatus),
        RmppType::Data => {
            (segment_number == 0 || first != (segment_number == 1)).then_some(BadSegment)
        }
        RmppType::Ack => (header.payload_length < segment_number).then_some(WindowTooSmall),
        RmppType::Stop => (status != ResourcesExhausted).then_some(BadStatus),
        RmppType::Abort => (!abort_statuses.contains(&status.into())).then_some(BadStatus),
        _ => Some(BadType),
    }
}

/// The sizes of a transfer's segments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    /// Bytes that every segment starts with.
    pub headers: usize,
    pub packet: usize,
}

impl Shape {
    pub fn of(mad: &MadView<'_>) -> Self {
        Self { headers: mad.data_offset(), packet: MadHeader::max_mad_len(mad.base_version()) }
    }

    /// Data in a full segment.
    pub fn room(self) -> usize {
        self.packet - self.headers
    }

    pub fn segments_for(self, data_len: usize) -> usize {
        data_len.div_ceil(self.room()).max(1)
    }

    /// The class header counts once for each segment.
    pub fn payload_length(self, segments: usize, data_len: usize) -> Option<u32> {
        let class_headers = segments.checked_mul(self.headers - RmppHeader::PAYLOAD_OFFSET)?;
        class_headers.checked_add(data_len)?.try_into().ok()
    }

    pub fn segments_claimed(self, payload_length: u32) -> u32 {
        payload_length.div_ceil((self.packet - RmppHeader::PAYLOAD_OFFSET) as u32)
    }
}

/// The RMPP header of bytes that are known to hold one, active or not.
pub(super) fn header_of(packet: &[u8]) -> RmppHeader {
    RmppHeader::decode(&packet[MadHeader::LEN..]).expect("the headers are whole")
}

/// Replaces the RMPP header, and keeps its response time.
pub(super) fn stamp(packet: &mut [u8], header: RmppHeader) {
    let (version, resp_time) = (RmppHeader::CURRENT_VERSION, header_of(packet).resp_time);
    RmppHeader { version, resp_time, active: true, ..header }
        .encode_into(&mut packet[MadHeader::LEN..])
        .expect("a header that was read fits where it was");
}

pub(super) fn ack(headers: &[u8], segment_number: u32, window_last: u32) -> Vec<u8> {
    let (r#type, payload_length) = (RmppType::Ack, window_last);
    control(headers, RmppHeader { r#type, segment_number, payload_length, ..Default::default() })
}

/// The STOP or ABORT that has this status.
pub(super) fn refusal(headers: &[u8], status: RmppStatus) -> Vec<u8> {
    let stops = status == RmppStatus::ResourcesExhausted;
    let r#type = if stops { RmppType::Stop } else { RmppType::Abort };
    control(headers, RmppHeader { r#type, status, ..Default::default() })
}

/// Linux makes these 256 bytes long on Omni-Path too.
fn control(headers: &[u8], header: RmppHeader) -> Vec<u8> {
    let mut packet = headers.to_vec();
    packet.resize(MAD_LEN, 0);
    stamp(&mut packet, header);
    packet
}
