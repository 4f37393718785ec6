//! Writes the capture of a manager at work, for situations that the corpus lacks.

use mad_codec::ib::smp::{
    LinearForwardingTable, LinkSpeeds, LinkWidths, NodeDescription, NodeInfo, NodeType, PortInfo,
    PortState,
};
use mad_codec::{Attribute, Guid, Layout, Lid, Mad, Method, Text};
use mad_dissect::Timestamp;
use mad_dissect::link::Address;
use mad_dissect::link::build::{self, Envelope};
use mad_dissect::output::Writer;
use serde_json::Value;

use crate::support::{Run, maddump_with_input};

pub const SECOND: i64 = 1_000_000_000;

/// The frames so far. A place is a route such as `0,1`, or a LID such as `lid 5`.
#[derive(Default, Clone)]
pub struct Script {
    frames: Vec<(Timestamp, Envelope, Vec<u8>)>,
    pub time: i64,
    tid: u64,
}

impl Script {
    /// A discovery of alpha (LID 1), on port 1 of a switch (2) whose port 2 leads to beta (3).
    pub fn small() -> Self {
        let mut script = Self::default();
        script.sweep();
        script.routes("0,1", &[255, 1, 0, 2]);
        script
    }

    /// Discovers the fabric of [`small`](Self::small).
    pub fn sweep(&mut self) {
        self.sweep_to_switch();
        self.port("0,1", 2, &port(0, PortState::Active));
        self.node("0,1,2", &host(0xb0), "beta", 3);
    }

    pub fn sweep_to_switch(&mut self) {
        self.node("0", &host(0xa0), "alpha", 1);
        self.node("0,1", &switch(0x50, 1), "switch", 2);
        self.port("0,1", 1, &port(0, PortState::Active));
    }

    pub fn node(&mut self, place: &str, info: &NodeInfo, name: &str, lid: u16) {
        self.get(place, 0, info);
        self.describe(place, name);
        self.port(place, 0, &port(lid, PortState::Active));
    }

    pub fn describe(&mut self, place: &str, name: &str) {
        self.get(place, 0, &NodeDescription { description: text(name) });
    }

    pub fn port(&mut self, place: &str, number: u32, info: &PortInfo) {
        self.get(place, number, info);
    }

    /// Sets the first block of a forwarding table.
    pub fn routes(&mut self, place: &str, first: &[u8]) {
        let table = LinearForwardingTable { ports: block(first) };
        self.set(place, 0, &table, &table);
    }

    pub fn get<A: Attribute>(&mut self, place: &str, modifier: u32, value: &A) {
        let request = self.ask(place, Mad::get::<A>().with_modifier(modifier));
        self.send(place, &request.response().with_body(value).unwrap());
    }

    pub fn set<A: Attribute>(&mut self, place: &str, modifier: u32, asked: &A, got: &A) {
        let request = self.ask(place, Mad::set(asked).unwrap().with_modifier(modifier));
        self.send(place, &request.response().with_body(got).unwrap());
    }

    /// Asks the SA, at LID 1, for a table that fits one packet.
    pub fn table<A: Attribute + Layout>(&mut self, records: &[A]) {
        let request = self.ask("lid 1", Mad::request(Method::GetTable, &A::default()).unwrap());
        self.send("lid 1", &request.response().with_records(records).unwrap());
    }

    /// Sends a request, and returns it as it was sent.
    pub fn ask(&mut self, place: &str, request: Mad) -> Mad {
        self.tid += 1;
        let request = request.with_tid(self.tid);
        let request = match place.parse() {
            Ok(route) => request.along(route),
            Err(_) => request,
        };
        self.send(place, &request);
        request
    }

    pub fn send(&mut self, place: &str, mad: &Mad) {
        let bytes = mad.encode().unwrap();
        let mut envelope = Envelope::for_mad(&bytes);
        if let Some(lid) = place.strip_prefix("lid ") {
            let ends = (Address::Lid(1), Address::Lid(lid.parse().unwrap()));
            let ends = if mad.header.method.is_response() { (ends.1, ends.0) } else { ends };
            (envelope.source, envelope.destination) = ends;
        }
        self.time += 1000;
        self.frames.push((Timestamp(self.time), envelope, bytes));
    }

    /// The number of the last frame.
    pub fn frame(&self) -> u64 {
        self.frames.len() as u64
    }

    pub fn capture(&self) -> Vec<u8> {
        let (mut writer, mut buffer) = (Writer::new(Vec::new()), Vec::new());
        for (time, envelope, mad) in &self.frames {
            writer.write(&build::frame(envelope, *time, mad, &mut buffer).unwrap()).unwrap();
        }
        writer.finish().unwrap()
    }

    /// Runs a command line in which `-` is the capture.
    pub fn run(&self, line: &str) -> Run {
        maddump_with_input(line.split(' '), self.capture())
    }

    pub fn changes(&self) -> Vec<Value> {
        self.run("changes - -T json").json_lines()
    }

    pub fn topology(&self) -> Value {
        self.run("topology - -T json").json_lines().remove(0)
    }

    /// How the path between two ports ends.
    pub fn end(&self, ports: &str) -> String {
        self.run(&format!("trace - {ports} -T json")).json_lines()[0]["end"]
            .as_str()
            .unwrap()
            .into()
    }
}

pub fn text(name: &str) -> Text<64> {
    name.parse().unwrap()
}

pub fn block(first: &[u8]) -> [u8; 64] {
    std::array::from_fn(|lid| first.get(lid).copied().unwrap_or(255))
}

pub fn host(guid: u64) -> NodeInfo {
    NodeInfo { node_type: NodeType::Ca, num_ports: 1, port_guid: Guid(guid + 1), ..switch(guid, 1) }
}

/// A switch of 8 ports, entered by one of them.
pub fn switch(guid: u64, entry: u8) -> NodeInfo {
    NodeInfo {
        node_type: NodeType::Switch,
        num_ports: 8,
        node_guid: Guid(guid),
        port_guid: Guid(guid),
        local_port_num: entry,
        ..NodeInfo::default()
    }
}

pub fn port(lid: u16, port_state: PortState) -> PortInfo {
    PortInfo {
        lid: Lid(lid),
        port_state,
        link_width_active: LinkWidths::X4,
        link_speed_active: LinkSpeeds::QDR,
        ..PortInfo::default()
    }
}
