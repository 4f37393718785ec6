//! tshark's names for the bytes that follow a MAD's headers.

use crate::fields::group::group;
use crate::fields::{Fields, Packet};
use mad_codec::{Layout, MadHeader, Protocol, RmppHeader, RmppType};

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
    let mut rest = |spec, start| {
        if let Some(bytes @ [_, ..]) = mad.bytes().get(start..) {
            out.bytes(spec, bytes);
        }
    };
    rest(&MAD, MadHeader::LEN);
    match mad.rmpp().map(|rmpp| rmpp.r#type) {
        Some(RmppType::Data) => rest(&TRANSFERRED, RmppHeader::PAYLOAD_OFFSET),
        Some(RmppType::Stop | RmppType::Abort) => rest(&ERROR, RmppHeader::PAYLOAD_OFFSET),
        _ => {}
    }
    match mad.protocol() {
        Protocol::SubnAdm => rest(&SA, mad.data_offset()),
        Protocol::Subn if mad.data().is_empty() => {}
        Protocol::Subn => out.bytes(&SMP, mad.data()),
        _ => rest(&SMP, MadHeader::LEN),
    }
}
