//! The layers that describe a frame and its Ethernet, IP and UDP headers.

use super::group::group;
use super::{Datum, Fields, Packet, Spec, Type};
use crate::link::Located;
use crate::probed::{Direction, Port};
use crate::{Aspect, Timestamp};
use mad_codec::layout::Number;

group! {
    FRAME = "frame", frame, "The frame as it was captured.";
    NUMBER = count("number", "Position in the file, from 1. Every frame counts.");
    TIME_EPOCH = new("time_epoch", Type::Time, "Seconds since 1970.");
    TIME_RELATIVE = new("time_relative", Type::Seconds, "Seconds since the first frame.");
    TIME_DELTA = new("time_delta", Type::Seconds, "Seconds since the frame before.");
    LENGTH = count("length", "Bytes before any snap length, with capture headers such as ERF's.");
    CAPTURED_LENGTH = count("captured_length", "Bytes in the file.");
    FILE = text("file", "The capture's name, when several are read.");
    DEVICE = text("device", "The host's device that it passed, in a capture made with -i.");
    PORT = count("port", "The port of that device.");
    DIRECTION = text("direction", "Whether that port `sent` or `received` it.");
    SOURCE_NAME = text("source_name", "The sending node's name, once that is known.");
    DESTINATION_NAME = text("destination_name", "The receiving node's name, once that is known.");
}

/// The fields that only a namer fills in.
pub(super) static NAMES: [&Spec; 2] = [&SOURCE_NAME, &DESTINATION_NAME];

/// The format of `frame.number`, if that is this field.
pub(super) fn as_frame_number(spec: &'static Spec) -> Option<&'static Number> {
    let Type::Number(number) = spec.ty else { return None };
    std::ptr::eq(spec, &NUMBER).then_some(number)
}

fn frame(packet: &Packet, out: &mut Fields) {
    let Packet { frame, tracked, .. } = packet;
    out.number(&NUMBER, frame.number);
    if let Some(Timestamp(time)) = frame.observed_time() {
        if frame.evidence.observed(Aspect::Date) {
            out.put(&TIME_EPOCH, Datum::Time(time));
        }
        out.put(&TIME_RELATIVE, Datum::Seconds(time.saturating_sub(tracked.first_time.0)));
        out.put(&TIME_DELTA, Datum::Seconds(time.saturating_sub(tracked.previous_time.0)));
    }
    if packet.bare_mad().is_none() {
        out.number(&LENGTH, frame.original_len);
        out.number(&CAPTURED_LENGTH, frame.data.len() as u64);
    }
    if let Some(port) = Port::of(frame) {
        out.text(&DEVICE, &port.device);
        out.number(&PORT, port.number);
    }
    if let Some(direction) = Direction::of(frame).filter(|_| packet.mad.is_some()) {
        out.text(&DIRECTION, if direction == Direction::Sent { "sent" } else { "received" });
    }
    let names = &tracked.names;
    for (spec, text) in [
        (&FILE, packet.file),
        (&SOURCE_NAME, names.source.as_deref()),
        (&DESTINATION_NAME, names.destination.as_deref()),
    ] {
        text.inspect(|text| out.text(spec, text));
    }
}

group! {
    ETH = "eth", eth, "Ethernet.";
    ETH_DST = new("dst", Type::Mac, "The receiver's MAC address.");
    ETH_SRC = new("src", Type::Mac, "The sender's MAC address.");
    ETH_TYPE = new("type", Type::Number(&Number::hex(16)), "The EtherType after any VLAN tags.");
}

fn eth(packet: &Packet, out: &mut Fields) {
    if !packet.frame.evidence.observed(Aspect::LinkDetails) {
        return;
    }
    let network = packet.link.network(packet.frame.data);
    for (spec, address) in [(&ETH_DST, network.eth_destination), (&ETH_SRC, network.eth_source)] {
        if let Some(Located { value, range }) = address {
            out.at(range).put(spec, Datum::Mac(value));
        }
    }
    number(out, &ETH_TYPE, network.ether_type);
}

group! {
    VLAN = "vlan", vlan, "The outermost VLAN tag.";
    VLAN_ID = count("id", "The VLAN.");
}

fn vlan(packet: &Packet, out: &mut Fields) {
    number(out, &VLAN_ID, packet.link.network(packet.frame.data).vlan_id);
}

group! {
    IP = "ip", ip, "IPv4 or IPv6.";
    IP_SRC = new("src", Type::Ip, "The sender's address.");
    IP_DST = new("dst", Type::Ip, "The receiver's address.");
}

fn ip(packet: &Packet, out: &mut Fields) {
    let network = packet.link.network(packet.frame.data);
    for (spec, aspect, address) in [
        (&IP_SRC, Aspect::Source, network.ip_source),
        (&IP_DST, Aspect::Destination, network.ip_destination),
    ] {
        if let Some(Located { value, range }) = address
            && packet.frame.evidence.observed(aspect)
        {
            out.at(range).put(spec, Datum::Ip(value));
        }
    }
}

group! {
    UDP = "udp", udp, "UDP.";
    UDP_SRC = count("src_port", "The source port, which RoCE uses to spread flows.");
    UDP_DST = count("dst_port", "The destination port.");
}

fn udp(packet: &Packet, out: &mut Fields) {
    let network = packet.link.network(packet.frame.data);
    if packet.frame.evidence.observed(Aspect::LinkDetails) {
        number(out, &UDP_SRC, network.udp_source_port);
    }
    number(out, &UDP_DST, network.udp_dest_port);
}

fn number(out: &mut Fields, spec: &'static Spec, field: Option<Located<u16>>) {
    if let Some(Located { value, range }) = field {
        out.at(range).number(spec, value);
    }
}
