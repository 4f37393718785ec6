//! The models and the sightings as text, JSON, DOT, SVG and HTML. A document judges nothing.

pub mod changes;
pub mod comparison;
mod dot;
mod json;
mod netdiscover;
mod picture;
pub mod report;
pub mod tables;
mod times;
pub mod trace;

pub use dot::dot;
pub use json::topology_json;
pub use netdiscover::netdiscover;
pub use picture::{Marks, picture};

use crate::model::{NodeId, Topology};
use crate::words;
use mad_dissect::fields::text::printable;

/// Appends a line, in which text from the wire stays text.
fn push_line(out: &mut String, line: impl std::fmt::Display) {
    *out += &printable(&line.to_string());
    out.push('\n');
}

/// A node's name, or nothing.
fn name_or_empty(topology: &Topology, node: NodeId) -> &str {
    topology.name(node).map_or("", |name| name)
}

/// Identifies a capturing host whose GUID is unknown, by the port that its link leads to.
fn stand_in_id(topology: &Topology, node: NodeId) -> String {
    match topology.ports(node).find_map(|(_, port)| port.peer) {
        Some(far) => format!("at-{:016x}-port-{}", topology[far.node].guid.0, far.number),
        None => "unknown".into(),
    }
}
