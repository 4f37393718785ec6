//! tshark's names for the bytes that follow a MAD's headers.

use crate::fields::group::group;
use crate::fields::{Fields, Packet};
use mad_codec::{Layout, MadHeader, Protocol, RmppHeader, RmppType};
use std::ops::Range;

group! {
    DATA = "", emit, "";
    MAD = bytes("infiniband.mad.data", "All that follows the base header.");
    SMP = bytes("infiniband.smplid.smpdata",
        "An SMP's data. In other classes than the SA's, all that follows the base header.");
    SA = bytes("infiniband.sa.subnetadmindata", "All that follows the SA header.");
    TRANSFERRED = bytes("infiniband.rmpp.transferreddata",
        "All that follows the RMPP header of a segment.");
    ERROR = bytes("infiniband.rmpp.extendederrordata",
        "All that follows the RMPP header of a STOP or an ABORT.");
}

fn emit(packet: &Packet, out: &mut Fields) {
    let Some(mad) = &packet.mad else { return };
    let mut put = |spec, range: Range<usize>| {
        let is_given = !range.is_empty() && mad.given().has_bytes(range.clone());
        mad.bytes().get(range).filter(|_| is_given).inspect(|bytes| out.bytes(spec, bytes));
    };
    let end = mad.bytes().len();
    put(&MAD, MadHeader::LEN..end);
    match mad.rmpp().map(|rmpp| rmpp.r#type) {
        Some(RmppType::Data) => put(&TRANSFERRED, RmppHeader::PAYLOAD_OFFSET..end),
        Some(RmppType::Stop | RmppType::Abort) => put(&ERROR, RmppHeader::PAYLOAD_OFFSET..end),
        _ => {}
    }
    match mad.protocol() {
        Protocol::SubnAdm => put(&SA, mad.data_offset()..end),
        Protocol::Subn => put(&SMP, mad.data_range()),
        _ => put(&SMP, MadHeader::LEN..end),
    }
}
