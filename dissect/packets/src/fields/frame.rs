//! The layers that describe a frame and its Ethernet, IP and UDP headers.

use super::{Datum, Fields, Group, Packet, Spec, Type};
use crate::link::Located;
use mad_codec::layout::Number;

pub static FRAME: Group = Group {
    name: "frame",
    doc: "The frame as it was captured.",
    repeats: false,
    fields: &[
        &NUMBER,
        &TIME_EPOCH,
        &TIME_RELATIVE,
        &TIME_DELTA,
        &LENGTH,
        &CAPTURED_LENGTH,
        &FILE,
        &SOURCE_NAME,
        &DESTINATION_NAME,
    ],
    emit: frame,
};
static NUMBER: Spec = Spec::count("number", "Position in the file, from 1. Every frame counts.");
static TIME_EPOCH: Spec = Spec::new("time_epoch", Type::Time, "Seconds since 1970.");
static TIME_RELATIVE: Spec =
    Spec::new("time_relative", Type::Seconds, "Seconds since the first frame.");
static TIME_DELTA: Spec = Spec::new("time_delta", Type::Seconds, "Seconds since the frame before.");
static LENGTH: Spec =
    Spec::count("length", "Bytes before any snap length, with capture headers such as ERF's.");
static CAPTURED_LENGTH: Spec = Spec::count("captured_length", "Bytes in the file.");
static FILE: Spec = Spec::new("file", Type::Text, "The capture's name, when several are read.");
static SOURCE_NAME: Spec =
    Spec::new("source_name", Type::Text, "With --names, the sending node's description.");
static DESTINATION_NAME: Spec =
    Spec::new("destination_name", Type::Text, "With --names, the receiving node's description.");

/// The fields that only a namer fills in.
pub(super) static NAMES: [&Spec; 2] = [&SOURCE_NAME, &DESTINATION_NAME];

fn frame(packet: &Packet, out: &mut Fields) {
    let Packet { frame, tracked, .. } = packet;
    out.number(&NUMBER, frame.number);
    out.put(&TIME_EPOCH, Datum::Time(frame.time.0));
    out.seconds(&TIME_RELATIVE, frame.time.0.saturating_sub(tracked.first_time.0));
    out.seconds(&TIME_DELTA, frame.time.0.saturating_sub(tracked.previous_time.0));
    out.number(&LENGTH, frame.original_len);
    out.number(&CAPTURED_LENGTH, frame.data.len() as u64);
    let names = &tracked.names;
    for (spec, text) in [
        (&FILE, packet.file),
        (&SOURCE_NAME, names.source.as_deref()),
        (&DESTINATION_NAME, names.destination.as_deref()),
    ] {
        text.inspect(|text| out.text(spec, text));
    }
}

pub static ETH: Group = Group {
    name: "eth",
    doc: "Ethernet.",
    repeats: false,
    fields: &[&ETH_DST, &ETH_SRC, &ETH_TYPE],
    emit: eth,
};
static ETH_DST: Spec = Spec::new("dst", Type::Mac, "The receiver's MAC address.");
static ETH_SRC: Spec = Spec::new("src", Type::Mac, "The sender's MAC address.");
static ETH_TYPE: Spec =
    Spec::new("type", Type::Number(&Number::hex(16)), "The EtherType after any VLAN tags.");

fn eth(packet: &Packet, out: &mut Fields) {
    let network = packet.link.network(packet.frame.data);
    for (spec, address) in [(&ETH_DST, network.eth_destination), (&ETH_SRC, network.eth_source)] {
        if let Some(Located { value, range }) = address {
            out.at(range).put(spec, Datum::Mac(value));
        }
    }
    number(out, &ETH_TYPE, network.ether_type);
}

pub static VLAN: Group = Group {
    name: "vlan",
    doc: "The outermost VLAN tag.",
    repeats: false,
    fields: &[&VLAN_ID],
    emit: |packet, out| number(out, &VLAN_ID, packet.link.network(packet.frame.data).vlan_id),
};
static VLAN_ID: Spec = Spec::count("id", "The VLAN.");

pub static IP: Group = Group {
    name: "ip",
    doc: "IPv4 or IPv6.",
    repeats: false,
    fields: &[&IP_SRC, &IP_DST],
    emit: ip,
};
static IP_SRC: Spec = Spec::new("src", Type::Ip, "The sender's address.");
static IP_DST: Spec = Spec::new("dst", Type::Ip, "The receiver's address.");

fn ip(packet: &Packet, out: &mut Fields) {
    let network = packet.link.network(packet.frame.data);
    for (spec, address) in [(&IP_SRC, network.ip_source), (&IP_DST, network.ip_destination)] {
        if let Some(Located { value, range }) = address {
            out.at(range).ip(spec, value);
        }
    }
}

pub static UDP: Group =
    Group { name: "udp", doc: "UDP.", repeats: false, fields: &[&UDP_SRC, &UDP_DST], emit: udp };
static UDP_SRC: Spec = Spec::count("src_port", "The source port, which RoCE uses to spread flows.");
static UDP_DST: Spec = Spec::count("dst_port", "The destination port.");

fn udp(packet: &Packet, out: &mut Fields) {
    let network = packet.link.network(packet.frame.data);
    number(out, &UDP_SRC, network.udp_source_port);
    number(out, &UDP_DST, network.udp_dest_port);
}

fn number(out: &mut Fields, spec: &'static Spec, field: Option<Located<u16>>) {
    if let Some(Located { value, range }) = field {
        out.at(range).number(spec, value);
    }
}
