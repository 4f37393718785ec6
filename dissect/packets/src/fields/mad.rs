//! The length of a MAD, and those of its bytes that no layout reads.

use super::{Fields, Group, Packet, Spec};
use mad_codec::{Body, MadView};
use std::ops::Range;

pub static MAD: Group =
    Group { name: "mad", doc: "", repeats: false, fields: &[&LENGTH, &DATA, &TRAILING], emit: mad };
static LENGTH: Spec = Spec::count("length", "Bytes of the MAD that were captured.");
static DATA: Spec = Spec::bytes("data", "The data, if it has no known layout.");
static TRAILING: Spec = Spec::bytes(
    "trailing",
    "The bytes at the end that nothing else holds, unless they are all zero.",
);

fn mad(packet: &Packet, out: &mut Fields) {
    let Some(mad) = &packet.mad else { return };
    out.number(&LENGTH, mad.bytes().len() as u64);
    if !out.wants(&DATA) && !out.wants(&TRAILING) {
        return;
    }
    let body = mad.body();
    if let Body::Opaque(range) = &body {
        bytes(packet, mad, &DATA, range.clone(), out);
    }
    let trailing = mad.trailing(&body);
    if mad.bytes()[trailing.clone()].iter().fold(0, |any, byte| any | byte) != 0 {
        bytes(packet, mad, &TRAILING, trailing, out);
    }
}

pub static RMPP: Group =
    Group { name: "rmpp", doc: "", repeats: false, fields: &[&SEGMENT], emit: rmpp };
static SEGMENT: Spec = Spec::bytes("data", "This segment's part of a longer message.");

fn rmpp(packet: &Packet, out: &mut Fields) {
    if let Some(mad) = &packet.mad
        && let Body::Segment(range) = mad.body()
    {
        bytes(packet, mad, &SEGMENT, range, out);
    }
}

fn bytes(
    packet: &Packet,
    mad: &MadView,
    spec: &'static Spec,
    range: Range<usize>,
    out: &mut Fields,
) {
    let start = packet.link.mad_offset();
    out.at(start + range.start..start + range.end).bytes(spec, &mad.bytes()[range]);
}
