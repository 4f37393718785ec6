//! The `tunnel` layer: what a mirrored packet came in.

use super::group::group;
use super::{Datum, Fields, Packet, Spec, Type};
use crate::link::{Located, Tunnel};
use mad_codec::link::{Erspan, Lrh, Vxlan};

group! {
    TUNNEL = "tunnel" as list, emit, "The tunnels around the packet, from the outermost.";
    KIND = text("kind", "gre, erspan1, erspan2, erspan3, vxlan or ib_mirror.");
    ETH_DST = new("eth_dst", Type::Mac, "The outer frame's receiver.");
    ETH_SRC = new("eth_src", Type::Mac, "The outer frame's sender.");
    VLAN = count("vlan", "The outer frame's outermost VLAN.");
    SRC = new("src", Type::Ip, "Where the tunnel starts, such as the switch that mirrors.");
    DST = new("dst", Type::Ip, "Where the tunnel ends.");
    DST_PORT = count("dst_port", "VXLAN's UDP port.");
    DLID = count("dlid", "Where an InfiniBand mirror sends its copies.");
    SLID = count("slid", "The source LID of those copies.");
    KEY = count("key", "GRE's key.");
    SEQUENCE = count("sequence", "GRE's sequence number, in which a gap is a copy that was lost.");
    MIRRORED_VLAN = count("mirrored_vlan", "The inner frame's VLAN, according to ERSPAN.");
    SESSION = count("session", "ERSPAN's session.");
    VNI = count("vni", "VXLAN's network.");
}

fn emit(packet: &Packet, out: &mut Fields) {
    let data = packet.frame.data;
    for tunnel in packet.link.tunnels(data) {
        let Tunnel { kind, network, key, sequence, .. } = tunnel.clone();
        out.next_entry();
        out.at(tunnel.start..tunnel.inner.start).text(&KIND, kind.name());
        put(out, &ETH_DST, network.eth_destination, Datum::Mac);
        put(out, &ETH_SRC, network.eth_source, Datum::Mac);
        number(out, &VLAN, network.vlan_id);
        put(out, &SRC, network.ip_source, Datum::Ip);
        put(out, &DST, network.ip_destination, Datum::Ip);
        number(out, &DST_PORT, network.udp_dest_port);
        for (spec, field) in [(&DLID, Lrh::DLID), (&SLID, Lrh::SLID)] {
            if let Some(Located { value, range }) = tunnel.get(data, field) {
                out.at(range).number(spec, value.0);
            }
        }
        number(out, &KEY, key);
        number(out, &SEQUENCE, sequence);
        number(out, &MIRRORED_VLAN, tunnel.get(data, Erspan::VLAN));
        number(out, &SESSION, tunnel.get(data, Erspan::SESSION));
        number(out, &VNI, tunnel.get(data, Vxlan::VNI));
    }
}

fn put<T>(
    out: &mut Fields,
    spec: &'static Spec,
    field: Option<Located<T>>,
    datum: fn(T) -> Datum<'static>,
) {
    if let Some(Located { value, range }) = field {
        out.at(range).put(spec, datum(value));
    }
}

fn number(out: &mut Fields, spec: &'static Spec, field: Option<Located<impl Into<u64>>>) {
    if let Some(Located { value, range }) = field {
        out.at(range).number(spec, value);
    }
}
