//! The topology as JSON, and the objects by which other JSON refers to its parts. What the capture
//! does not reveal is `null`.

use serde_json::{Value, json};

use super::words;
use crate::model::{
    FieldChange, LidSet, NodeId, PortId, Rerouting, Sighting, Topology, VirtualPort,
};
use mad_dissect::output::json::printable;
use mad_dissect::source::Origins;

/// One object, with the nodes that are not cut off or `only` that one, and their links.
pub fn topology_json(
    topology: &Topology,
    sightings: &[Sighting],
    (frame, origins): (u64, &Origins),
    only: Option<NodeId>,
) -> String {
    let nodes =
        topology.nodes().filter(|(id, node)| only.map_or(!node.is_cut_off, |only| only == *id));
    let links = topology
        .links()
        .filter(|ends| only.is_none_or(|only| ends.iter().any(|end| end.node == only)));
    let local = json!(topology.local_port().map(|id| port(topology, id)));
    let head = cited(json!({ "frame": frame }), origins).to_string();
    let head = printable(head[..head.len() - 1].into());
    // Entry by entry, since a whole tree of values would take many times the model's memory.
    format!(
        "{head},\"local_port\":{local},\"nodes\":[{}],\"links\":[{}],\"contradictions\":[{}]}}\n",
        joined(nodes.map(|(id, _)| whole_node(topology, id))),
        joined(links.map(|ends| whole_link(topology, ends))),
        joined(sightings.iter().map(|entry| cited(sighting(topology, entry), origins))),
    )
}

/// With several files, puts `KEY_in_file` beside each key whose value is a frame or a list of them.
pub(super) fn cited(value: Value, origins: &Origins) -> Value {
    let origin = |frame: &Value| json!(frame.as_u64().and_then(|frame| origins.of(frame)));
    let with_origin = |(key, value): (String, Value)| {
        let is_frame = key == "frame" || key == "up_to" || key.ends_with("_frame");
        let beside = match &value {
            Value::Array(frames) if key == "frames" => Some(frames.iter().map(origin).collect()),
            frame => is_frame.then(|| origin(frame)),
        };
        let beside = beside.map(|origins| (format!("{key}_in_file"), origins));
        [(key, cited(value, origins))].into_iter().chain(beside)
    };
    match value {
        _ if origins.files().is_empty() => value,
        Value::Array(values) => values.into_iter().map(|value| cited(value, origins)).collect(),
        Value::Object(fields) => fields.into_iter().flat_map(with_origin).collect(),
        _ => value,
    }
}

fn joined(values: impl Iterator<Item = Value>) -> String {
    printable(values.map(|value| value.to_string()).collect::<Vec<_>>().join(","))
}

pub(super) fn virtual_port(topology: &Topology, port: &VirtualPort) -> Value {
    json!({
        "guid": port.guid.map(|guid| guid.to_string()),
        "lid": port.lid,
        "state": topology.virtual_state(port).map(|state| state.to_string()),
        "modifier": port.modifier,
    })
}

fn whole_node(topology: &Topology, id: NodeId) -> Value {
    let known = topology
        .ports(id)
        .filter(|(_, port)| port.guid.is_some() || port.state.is_some() || port.peer.is_some());
    let ports = known.map(|(id, port)| {
        let behind = topology.virtual_ports(id).map(|it| virtual_port(topology, it));
        let behind = Some(Vec::from_iter(behind)).filter(|all| !all.is_empty());
        let own = json!({
            "port": id.number,
            "guid": port.guid.map(|guid| guid.to_string()),
            "lid": port.lids.map(|lids| lids.base),
            "lmc": port.lids.and_then(|lids| lids.lmc),
            "state": port.state.map(|state| state.to_string()),
        });
        merged(own, behind.map_or(json!({}), |all| json!({ "virtual_ports": all })))
    });
    let details = &topology[id];
    let identity = (!details.is_stand_in()).then_some(details);
    let more = json!({
        "type": words::kind(details.kind),
        "system_image_guid": identity.map(|it| it.system_guid.to_string()),
        "vendor_id": identity.map(|it| it.vendor_id),
        "device_id": identity.map(|it| it.device_id),
        "revision": identity.map(|it| it.revision),
        "num_ports": identity.map(|it| it.port_count()),
        "ports": ports.collect::<Value>(),
    });
    merged(node(topology, id), more)
}

fn whole_link(topology: &Topology, ends: [PortId; 2]) -> Value {
    let rate = topology.rate(ends[0]);
    json!({
        "ends": link(topology, ends),
        "width": rate.map(|rate| rate.lanes),
        "speed": rate.map(|rate| rate.speed().to_string()),
    })
}

pub(super) fn node(topology: &Topology, id: NodeId) -> Value {
    let guid = (!topology[id].is_stand_in()).then(|| topology[id].guid.to_string());
    json!({ "guid": guid, "name": topology.name(id).map(|name| &**name) })
}

pub(super) fn port(topology: &Topology, id: PortId) -> Value {
    merged(node(topology, id.node), json!({ "port": id.number }))
}

pub(super) fn link(topology: &Topology, ends: [PortId; 2]) -> Value {
    ends.map(|end| port(topology, end)).into_iter().collect()
}

pub(super) fn sighting(topology: &Topology, sighting: &Sighting) -> Value {
    json!({
        "frame": sighting.at.frame,
        "kind": words::contradiction_kind(&sighting.contradiction),
        "text": words::contradiction(topology, &sighting.contradiction),
        "nodes": sighting.contradiction.nodes().into_iter().map(|id| node(topology, id)).collect::<Value>(),
        "count": sighting.count,
    })
}

pub(super) fn field_change(change: &FieldChange) -> Value {
    json!({ "field": change.field, "old": change.old, "new": change.new })
}

/// An event's name and its fields, for each way in which routes changed.
pub(super) fn rerouting(topology: &Topology, routes: &Rerouting) -> Vec<(&'static str, Value)> {
    let fields = |set: &LidSet| {
        let switches: Value = set.switches().map(|id| node(topology, id)).collect();
        json!({ "lids": set.lids().collect::<Value>(), "switches": switches })
    };
    let sets = [
        ("routes_lost", &routes.lost),
        ("routes_gained", &routes.gained),
        ("routes_moved", &routes.moved),
    ];
    sets.into_iter()
        .filter(|(_, set)| !set.is_empty())
        .map(|(name, set)| (name, fields(set)))
        .collect()
}

/// The fields of two objects.
pub(super) fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
