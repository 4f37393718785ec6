//! The model's terms in plain words. Names in the results are from the wire, and are not escaped.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use mad_codec::ib::smp::NodeType;
use mad_codec::write_duration;
pub use mad_dissect::fields::text::{count, plural};
use serde::Serialize;

use crate::model::{
    Cause, Contradiction, End, Fabric, FieldChange, Keys, Moment, NodeId, Outage, PhaseKind,
    PortId, Recalled, SetRecord, Start, Target, Topology, VirtualPort,
};

/// A length of time, which JSON has in seconds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Nanos(pub u64);

impl Serialize for Nanos {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.0 as f64 / 1e9)
    }
}

impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_duration(Duration::from_nanos(self.0), f)
    }
}

/// Up to `limit` of the items, and how many more there are.
pub fn list(items: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let more = items.len().saturating_sub(limit);
    let shown = items.take(limit).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// Why packets may not follow the linear tables of these switches, if there is a reason.
pub(crate) fn other_routes(
    topology: &Topology,
    switches: &[NodeId],
    name: impl Fn(&[NodeId]) -> String,
) -> Option<String> {
    let (adaptive, mut own): (Vec<NodeId>, Vec<NodeId>) =
        switches.iter().partition(|&&switch| topology[switch].routes_adaptively());
    own.retain(|&switch| topology[switch].has_vendor_tables());
    let reasons = [("adaptive routing is on", adaptive), ("NVIDIA's own tables are in use", own)];
    let reasons = reasons.iter().filter(|(_, those)| !those.is_empty());
    let reasons = Vec::from_iter(reasons.map(|(why, those)| format!("{why} at {}", name(those))));
    (!reasons.is_empty())
        .then(|| format!("{}, so packets may take other ports", reasons.join(" and ")))
}

pub(crate) fn duration(nanos: i64) -> String {
    match nanos as f64 {
        nanos @ ..1e6 => format!("{:.0} µs", nanos / 1e3),
        nanos @ ..1e9 => format!("{:.1} ms", nanos / 1e6),
        nanos => format!("{:.1} s", nanos / 1e9),
    }
}

pub(crate) fn lid_runs(runs: &[RangeInclusive<u32>], limit: usize) -> String {
    let run = |run: &RangeInclusive<u32>| match (run.start(), run.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    let shown = runs.iter().take(limit).map(run).collect::<Vec<_>>().join(", ");
    if runs.len() > limit { shown + ", …" } else { shown }
}

/// The type of a node, as infiniband-diags has it.
pub(crate) fn kind(kind: NodeType) -> &'static str {
    match kind {
        NodeType::Switch => "switch",
        NodeType::Router => "router",
        _ => "ca",
    }
}

/// As in `leaf02 port 5`.
pub fn port(topology: &Topology, port: PortId) -> String {
    format!("{} port {}", topology.label(port.node), port.number)
}

/// As in `virtual port 0x0002c90300000101`.
pub fn virtual_port(port: &VirtualPort) -> String {
    match port.guid {
        Some(guid) => format!("virtual port {guid}"),
        None => format!("the virtual port with modifier {:#x}", port.modifier),
    }
}

/// What to call a port that has a LID: by its node, and by the virtual port if the LID is one's.
pub fn holder(topology: &Topology, port: PortId, lid: u32) -> String {
    let node = topology.label(port.node);
    match topology.virtual_port_with_lid(port, lid) {
        Some(it) => format!("{} of {node}", virtual_port(it)),
        None => node,
    }
}

/// As in `leaf02[5]–spine00[3]`.
pub fn link(topology: &Topology, ends: [PortId; 2]) -> String {
    ends.map(|end| format!("{}[{}]", topology.label(end.node), end.number)).join("–")
}

/// The node behind a target at a frame, going by the whole capture, or else the target itself.
pub fn target(fabric: &Fabric, target: &Target, frame: u64) -> String {
    let port = fabric.port_behind(target, frame);
    let shown = port.map(|port| fabric.topology().label(port.node));
    shown.unwrap_or_else(|| recalled(fabric, target, frame))
}

/// A target that the input does not identify, with the name that the earlier fabric suggests.
fn recalled(fabric: &Fabric, target: &Target, frame: u64) -> String {
    let named = |it: Recalled| format!("{} ({target})", it.label());
    fabric.recall(target, frame).map_or_else(|| target.to_string(), named)
}

/// Why a path ends, for any end but [`End::Arrived`].
pub fn end(topology: &Topology, end: End) -> String {
    let (node, port) = (|id| topology.label(id), |id| port(topology, id));
    match end {
        End::Arrived => "the path arrives".into(),
        End::NoRoute(switch) => format!("switch {} has no route", node(switch)),
        End::NotActive(id, state) => format!("{} is {state}", port(id)),
        End::LinkLost(id) => format!("the link of {} is down", port(id)),
        End::Loop(switch) => format!("the route loops back to switch {}", node(switch)),
        End::Misdelivered(id) => format!("the route leads to {}, which has another LID", port(id)),
        End::UnknownRoute(switch) => {
            format!("the capture does not show the route at switch {}", node(switch))
        }
        End::UnknownLink(id) => format!("the capture does not show where {} leads", port(id)),
        End::UnknownLid(id) => format!("the capture does not show the LIDs of {}", port(id)),
    }
}

/// Why a node was unreachable.
pub fn cause(topology: &Topology, cause: Cause) -> String {
    match cause {
        Cause::CutOff => "cut off by a lost link".into(),
        Cause::Path(reason) => end(topology, reason),
    }
}

/// The node of an outage, with its LID.
pub fn outage_node(topology: &Topology, outage: &Outage) -> String {
    let has_several = topology[outage.node].end_ports().len() > 1;
    let name =
        if has_several { port(topology, outage.port_id()) } else { topology.label(outage.node) };
    outage.lid.map_or(name.clone(), |lid| format!("{name} (LID {lid})"))
}

/// How long a group of outages lasted, as in `for 3.6 s, frames 184 to 756`.
pub fn outage_span(fabric: &Fabric, group: &[&Outage]) -> String {
    let since = group.iter().map(|outage| outage.since).min().unwrap_or_default();
    match group.iter().filter_map(|outage| outage.until).max() {
        Some(until @ Moment { frame, .. }) => {
            let frames = fabric.origins().cite_all(&[since.frame, frame], " to ");
            format!("for {}, frames {frames}", duration(until.since(since)))
        }
        None => format!("from frame {} on", fabric.origins().cite(since.frame)),
    }
}

/// A name for the kind of a contradiction, as in `duplicate_lid`.
pub fn contradiction_kind(contradiction: &Contradiction) -> &'static str {
    match contradiction {
        Contradiction::DuplicateLid { .. } | Contradiction::DuplicateVirtualLid { .. } => {
            "duplicate_lid"
        }
        Contradiction::DuplicateGuid { .. } => "duplicate_guid",
        Contradiction::DuplicatePortGuid { .. } => "duplicate_port_guid",
        Contradiction::NoSuchPort { .. } => "no_such_port",
        Contradiction::TwoNeighbors { .. } => "two_neighbors",
        Contradiction::ImpossibleNode => "impossible_node",
        Contradiction::ImpossibleLink(_) => "impossible_link",
        Contradiction::ImpossibleLid { .. } => "impossible_lid",
        Contradiction::CutShort(_) => "cut_short",
        Contradiction::BadCrc => "bad_crc",
    }
}

/// A contradiction, as a sentence without its full stop.
pub fn contradiction(topology: &Topology, contradiction: &Contradiction) -> String {
    let both = |ports: [PortId; 2]| ports.map(|id| port(topology, id)).join(" and ");
    match *contradiction {
        Contradiction::DuplicateLid { lid, ports } => {
            format!("duplicate LID {lid}: {} both have it", both(ports))
        }
        Contradiction::DuplicateVirtualLid { lid, ports, guids } => {
            let [first, second] = [0, 1].map(|at| match guids[at] {
                Some(guid) => format!("virtual port {guid} of {}", port(topology, ports[at])),
                None => port(topology, ports[at]),
            });
            format!("duplicate LID {lid}: {first} and {second} both have it")
        }
        Contradiction::DuplicateGuid { node, behind } => {
            let place =
                behind.map(|id| format!(" behind {}", port(topology, id))).unwrap_or_default();
            let (guid, name) = (topology[node].guid, topology.name(node));
            let name = name.map_or("a known node", |name| name);
            format!(
                "duplicate GUID {guid}: {name} has it, and so has another node{place}, which is left out"
            )
        }
        Contradiction::DuplicatePortGuid { guid, ports } => {
            format!("duplicate port GUID {guid}: {} both have it", both(ports))
        }
        Contradiction::NoSuchPort { node, number } => {
            let ports = count(topology[node].port_count(), "port");
            format!(
                "{} has {ports}, but an answer tells of its port {number}",
                topology.label(node)
            )
        }
        Contradiction::TwoNeighbors { port: id, neighbors } => {
            let (id, both) = (port(topology, id), both(neighbors));
            format!(
                "in one sweep, {id} led to both {both}: a cable was moved, or its node's GUID is a duplicate"
            )
        }
        Contradiction::ImpossibleNode => {
            "ignored a NodeInfo with an impossible GUID, type or port".into()
        }
        Contradiction::ImpossibleLink(ends) => {
            format!("ignored the impossible link {}", link(topology, ends))
        }
        Contradiction::ImpossibleLid { port: id, lid } => {
            format!("ignored an impossible LID or LMC of {} (LID {lid})", port(topology, id))
        }
        Contradiction::CutShort(attribute) => format!("ignored a {attribute} that is cut short"),
        Contradiction::BadCrc => "ignored an answer with a wrong ICRC".into(),
    }
}

/// As in `lid 0 → 5`, or `lid ? → 5` if the old value is unknown.
pub fn field_change(change: &FieldChange) -> String {
    format!("{} {}", change.field, values(change))
}

pub(crate) fn values(change: &FieldChange) -> String {
    format!("{} → {}", change.old.as_deref().unwrap_or("?"), change.new)
}

/// Up to `limit` of the fields that a Set altered or, if it was refused, tried to.
pub fn set_changes(set: &SetRecord, keys: Keys, limit: usize) -> String {
    match set.changes(keys) {
        changes if changes.is_empty() => "no field".into(),
        changes => list(changes.iter().map(field_change), limit),
    }
}

/// The node that a Set went to, going by the whole capture.
pub(crate) fn set_node(fabric: &Fabric, set: &SetRecord) -> Option<NodeId> {
    set.node.or_else(|| Some(fabric.port_behind(&set.target, set.request_frame)?.node))
}

/// Where a Set went, as in `leaf02 port 5`.
pub(crate) fn set_place(fabric: &Fabric, set: &SetRecord) -> String {
    let node = set_node(fabric, set).map(|node| fabric.topology().label(node));
    let node = node.unwrap_or_else(|| recalled(fabric, &set.target, set.request_frame));
    let place = format!("{node} {}", set.selector());
    place.trim_end().into()
}

pub(crate) fn sender(fabric: &Fabric, sender: Start, frame: u64) -> String {
    target(fabric, &sender.into(), frame)
}

pub(crate) fn phase(kind: PhaseKind) -> &'static str {
    match kind {
        PhaseKind::Discovery => "discovery",
        PhaseKind::Switches => "switches",
        PhaseKind::Ports => "ports",
        PhaseKind::Partitions => "partitions",
        PhaseKind::Routing => "routing",
        PhaseKind::Multicast => "multicast",
        PhaseKind::QualityOfService => "qos",
        PhaseKind::Activation => "activation",
        PhaseKind::Other => "other",
    }
}

/// Where a log has an event, as in `line 4, Jan 02 03:04:06 000100`.
pub(crate) fn log_place(line: u64, time: &str) -> String {
    format!("line {line}{}{time}", if time.is_empty() { "" } else { ", " })
}
