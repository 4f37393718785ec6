//! The length of a MAD, and those of its bytes that no layout reads.

use super::group::group;
use super::{Fields, Packet, Placed, Spec};
use mad_codec::Body;
use mad_codec::layout::is_zero;
use std::ops::Range;

group! {
    MAD = "mad", mad, "";
    LENGTH = count("length", "Bytes of the MAD that were captured.");
    DATA = bytes("data", "The data, if it has no known layout.");
    TRAILING = bytes("trailing",
        "The bytes at the end that nothing else holds, unless they are all zero.");
}

fn mad(packet: &Packet, out: &mut Fields) {
    let Some(placed @ Placed { mad, .. }) = packet.placed(None) else { return };
    if mad.given().mask().is_none() {
        out.number(&LENGTH, mad.bytes().len() as u64);
    }
    if !out.wants(&DATA) && !out.wants(&TRAILING) {
        return;
    }
    placed.read_body(|body| {
        if let Body::Opaque(range) = body {
            bytes(packet, &DATA, range.clone(), out);
        }
        let trailing = mad.trailing(body);
        if !is_zero(&mad.bytes()[trailing.clone()]) && mad.given().has_bytes(trailing.clone()) {
            bytes(packet, &TRAILING, trailing, out);
        }
    });
}

group! {
    RMPP = "rmpp", rmpp, "";
    SEGMENT = bytes("data", "This segment's part of a longer message.");
}

fn rmpp(packet: &Packet, out: &mut Fields) {
    if let Some(mad) = &packet.mad
        && let Body::Segment(range) = mad.body()
    {
        bytes(packet, &SEGMENT, range, out);
    }
}

/// Emits the bytes at `range` within the MAD.
fn bytes(packet: &Packet, spec: &'static Spec, range: Range<usize>, out: &mut Fields) {
    let start = packet.link.mad_offset();
    let in_frame = start + range.start..start + range.end;
    out.at(in_frame.clone()).bytes(spec, &packet.frame.data[in_frame]);
}
