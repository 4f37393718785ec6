//! Puts a MAD in the frame that its object describes. The builder lays the headers out, the given
//! fields are written over them, and then the CRCs are made good.

use mad_codec::link::{Erf, Grh, OpaDirection, OpaSnoop};
use mad_codec::{Gid, Layout, MadView};

use super::fields::{Place, Writer};
use super::layers::{Layers, Role};
use super::node::Node;
use super::{Problem, identity, network, tunnel};
use crate::link::build::{self, Envelope, Framing, GlobalRoute};
use crate::link::{self, Address, Link};
use crate::source::{Packet, nanoseconds};
use crate::{Aspect, Evidence, Timestamp};

/// The gap between packets that give no time.
const TICK: i64 = 1_000;

/// The fields of link headers that follow from the MAD and the time, whatever is given.
fn computed(layer: &str) -> &'static [&'static str] {
    match layer {
        "erf" => &["timestamp", "extension", "record_type", "record_length", "wire_length"],
        "lrh" | "opa_9b" | "opa_16b" => &["packet_length"],
        "opa_pbc" | "opa_rhf" => &["length"],
        "grh" => &["payload_length"],
        "bth" => &["pad_count"],
        _ => &[],
    }
}

#[derive(Default)]
pub(super) struct Framer {
    last_time: Option<Timestamp>,
    /// The way back to the latest request's sender, for a response that gives no link header.
    way_back: Option<(Framing, Address, Address)>,
}

impl Framer {
    pub fn packets(&mut self, layers: &Layers, mads: Vec<Vec<u8>>) -> Result<Vec<Packet>, Problem> {
        let mut given = time(layers)?;
        let packet = |mad: Vec<u8>| {
            let next = self.last_time.map_or(0, |last| last.0.saturating_add(TICK));
            let time = *self.last_time.insert(given.take().unwrap_or(Timestamp(next)));
            self.packet(layers, time, &mad)
        };
        mads.into_iter().map(packet).collect()
    }

    fn packet(&mut self, layers: &Layers, time: Timestamp, mad: &[u8]) -> Result<Packet, Problem> {
        let is_response = MadView::lenient(mad).is_response();
        let mut envelope = Envelope::for_mad(mad);
        match self.way_back {
            Some(back) if is_response && layers.names(Role::Frame).all(|name| name == "frame") => {
                (envelope.framing, envelope.source, envelope.destination) = back;
            }
            _ => choose_framing(layers, &mut envelope)?,
        }
        let mut data = Vec::new();
        let link_type =
            build::frame(&envelope, time, mad, &mut data).map_err(Problem::new)?.link_type;
        let has_time = ["time_epoch", "time_relative"].iter().any(|it| layers.get("frame").has(it));
        let evidence = Evidence::CAPTURED.without(Aspect::Crcs).observed_if(Aspect::Time, has_time);
        let mut packet = Packet { time, link_type, data, evidence };
        network::write(layers, &mut packet)?;
        write_headers(layers, &mut packet, envelope.framing)?;

        let link = link::parse(&packet.frame(0));
        if link.mad(&packet.data) != Some(mad) {
            return Err(Problem::new(format!(
                "with these link headers, the frame is not a MAD but: {}",
                link.content
            )));
        }
        store_crcs(&link, &mut packet.data);
        if let Some(tunnels) = layers.tunnels {
            tunnel::wrap(tunnels, &mut packet).map_err(|problem| problem.under("tunnel"))?;
        }
        if !is_response {
            self.way_back =
                link.destination.zip(link.source).map(|(from, to)| (envelope.framing, from, to));
        }
        Ok(packet)
    }
}

/// A warning, if the packet has an ERF header whose 32 bits of seconds cannot hold its time.
pub(super) fn erf_overflow(packet: &Packet) -> Option<Problem> {
    let is_late = packet.time.to_duration().as_secs() > u32::MAX.into();
    let why = "stops in the year 2106, so only the capture's own record of the frame has its time";
    (is_late && packet.link_type == crate::LinkType::ERF)
        .then(|| Problem::with("erf", "timestamp", why))
}

fn time(layers: &Layers) -> Result<Option<Timestamp>, Problem> {
    let seconds = |node: &Node| {
        let time = match node {
            Node::Text(text) => nanoseconds(text),
            // The shortest digits that give a large number are nearer to what was typed.
            Node::Real(real) => {
                nanoseconds(&real.to_string()).or_else(|| nanoseconds(&format!("{real:.9}")))
            }
            _ => nanoseconds(&node.to_string()),
        };
        time.map(Timestamp).ok_or_else(|| node.is_not("seconds, from 0 to 9223372036"))
    };
    network::check_keys(layers, "frame", FRAME_FIELDS)?;
    match layers.read("frame", "time_epoch", seconds)? {
        None => layers.read("frame", "time_relative", seconds),
        epoch => Ok(epoch),
    }
}

const FRAME_FIELDS: &[&str] = &[
    "number",
    "time_epoch",
    "time_relative",
    "time_delta",
    "length",
    "captured_length",
    "file",
    "device",
    "port",
    "direction",
    "source_name",
    "destination_name",
];

/// Settles which headers the frame has. Their values come later.
fn choose_framing(layers: &Layers, envelope: &mut Envelope) -> Result<(), Problem> {
    let any = |names: &[&str]| names.iter().any(|name| layers.has(name));
    let unset = Gid::default();
    if any(&["opa_16b", "opa_fm"]) {
        envelope.framing = Framing::Opa16b;
        // Only a packet with a sequence number gets a BTH.
        envelope.psn = any(&["bth", "deth"]).into();
    } else if any(&["opa_9b", "opa_snoop", "opa_pbc", "opa_rhf"]) {
        envelope.framing = Framing::Opa9b;
    } else if layers.has("lrh") {
        envelope.framing = Framing::InfiniBand;
    } else if layers.has("grh") && !layers.has("ip") && any(&["eth", "vlan"]) {
        envelope.framing = Framing::RoceV1;
        (envelope.source, envelope.destination) = (Address::Gid(unset), Address::Gid(unset));
    } else if any(&["eth", "vlan", "ip", "udp"]) {
        envelope.framing = Framing::RoceV2;
        (envelope.source, envelope.destination) = network::addresses(layers, envelope.received)?;
    }
    envelope.route = layers.has(Grh::TABLE.name).then(|| GlobalRoute::new(unset, unset));
    envelope.received = match identity::number(layers, OpaSnoop::TABLE, "direction", None)? {
        Some(direction) => OpaDirection::from(direction as u8) == OpaDirection::Received,
        None => layers.has("opa_rhf") || (envelope.received && !layers.has("opa_pbc")),
    };
    Ok(())
}

fn write_headers(layers: &Layers, packet: &mut Packet, framing: Framing) -> Result<(), Problem> {
    let places: Vec<Place> =
        link::parse(&packet.frame(0)).layers(&packet.data).map(Place::of).collect();
    let is_stray = |name: &&str| {
        // An ERF record may hold Ethernet, which is written without it.
        let has_table =
            link::TABLES.iter().any(|table| table.name == *name && *table != Erf::TABLE);
        has_table && places.iter().all(|place| place.table.name != *name)
    };
    if let Some(stray) = layers.names(Role::Frame).find(is_stray) {
        return Err(Problem::new(format!("this {framing} frame has no such header")).under(stray));
    }
    let mut writer = Writer::new(layers.registry, &mut packet.data);
    places.into_iter().try_for_each(|place| {
        let name = place.table.name;
        writer
            .layout(place, layers.get(name), computed(name))
            .map_err(|problem| problem.under(name))
    })
}

/// The variant CRC covers the invariant one.
fn store_crcs(link: &Link, data: &mut [u8]) {
    for checksum in [Link::icrc, Link::vcrc] {
        if let Some(crc) = checksum(link, data) {
            crc.store(crc.computed, data);
        }
    }
}
