//! A path, as ibtracert prints it or as JSON.

use mad_dissect::source::Origins;
use serde_json::{Value, json};

use super::json::{
    cited, merged, node as node_object, port as port_object, virtual_port as virtual_port_object,
};
use super::{name_or_empty, push_line, words};
use crate::model::{End, Node, NodeId, Path, PortId, Topology, VirtualPort};

const MAX_NAMES: usize = 8;

/// ibtracert's lines. If the path does not arrive, the last line says why. If a switch on it may
/// choose another port, the first says so.
pub fn text(topology: &Topology, path: &Path) -> String {
    let details = |port: PortId| {
        let lids = topology[topology.end_port(port)].lids;
        let lids = lids.map(|lids| format!("{}-{}", lids.base, lids.range().end()));
        let name = name_or_empty(topology, port.node);
        format!("lid {} \"{name}\"", lids.as_deref().unwrap_or("?"))
    };
    let end_node = |port: PortId| {
        let (node, number) = (&topology[port.node], topology.end_port(port).number);
        let guid = if node.is_stand_in() { "?".into() } else { node.guid.to_string() };
        format!("{} {{{guid}}} portnum {number} {}", words::kind(node.kind), details(port))
    };
    let mut out = String::new();
    let names =
        |nodes: &[NodeId]| words::list(nodes.iter().map(|&it| topology.label(it)), MAX_NAMES);
    if let Some(note) = words::other_routes(topology, &forwarders(topology, path), names) {
        push_line(&mut out, format_args!("Note: {note}"));
    }
    push_line(&mut out, format_args!("From {}", end_node(path.from)));
    for hop in &path.hops {
        let (exit, entry) = (hop.exit.number, hop.entry);
        let guid =
            topology[topology.end_port(entry)].guid.map_or("?".into(), |guid| guid.to_string());
        let kind = words::kind(topology[entry.node].kind);
        push_line(
            &mut out,
            format_args!("[{exit}] -> {kind} port {{{guid}}}[{}] {}", entry.number, details(entry)),
        );
    }
    if path.end == End::Arrived {
        push_line(&mut out, format_args!("To {}", end_node(last_port(path))));
        if let Some(port) = virtual_port(topology, path) {
            let state = topology.virtual_state(port);
            let state = state.map_or("may have gone down".into(), |state| format!("is {state}"));
            let (lid, port) = (path.lid, words::virtual_port(port));
            push_line(&mut out, format_args!("LID {lid} belongs to {port} there, which {state}"));
        }
        return out;
    }
    let holder = topology.holder(path.lid).map(|port| words::holder(topology, port, path.lid));
    let holder = holder.or_else(|| Some(topology.recall_lid(path.lid)?.label()));
    let holder = holder.map(|name| format!(" ({name})"));
    let (lid, holder, reason) =
        (path.lid, holder.unwrap_or_default(), words::end(topology, path.end));
    let verdict = if path.end.is_unknown() { "cannot be followed further" } else { "ends here" };
    push_line(&mut out, format_args!("The path to LID {lid}{holder} {verdict}: {reason}"));
    out
}

/// One object.
pub fn json(topology: &Topology, path: &Path, (frame, origins): (u64, &Origins)) -> String {
    let port = |id| {
        let lid = topology[topology.end_port(id)].lids.map(|lids| lids.base);
        merged(port_object(topology, id), json!({ "lid": lid }))
    };
    let hops = path.hops.iter().map(|hop| json!({ "from": port(hop.exit), "to": port(hop.entry) }));
    let switches = |is_meant: fn(&Node) -> bool| {
        let meant = forwarders(topology, path).into_iter().filter(|&id| is_meant(&topology[id]));
        meant.map(|id| node_object(topology, id)).collect::<Value>()
    };
    let object = json!({
        "frame": frame,
        "from": port(path.from),
        "to_lid": path.lid,
        "virtual_port": virtual_port(topology, path).map(|it| virtual_port_object(topology, it)),
        "hops": hops.collect::<Value>(),
        "adaptive": switches(Node::routes_adaptively),
        "vendor_tables": switches(Node::has_vendor_tables),
        "end": end_name(path.end),
        "text": words::end(topology, path.end),
    });
    mad_dissect::output::json::printable(format!("{}\n", cited(object, origins)))
}

pub(super) fn end_name(end: End) -> &'static str {
    match end {
        End::Arrived => "arrived",
        End::NoRoute(_) => "no_route",
        End::NotActive(..) => "not_active",
        End::LinkLost(_) => "link_lost",
        End::Loop(_) => "loop",
        End::Misdelivered(_) => "misdelivered",
        End::UnknownRoute(_) => "unknown_route",
        End::UnknownLink(_) => "unknown_link",
        End::UnknownLid(_) => "unknown_lid",
    }
}

/// The virtual port for which the path is meant, whether or not it arrives.
fn virtual_port<'a>(topology: &'a Topology, path: &Path) -> Option<&'a VirtualPort> {
    let port =
        if path.end == End::Arrived { last_port(path) } else { topology.holder(path.lid)? };
    topology.virtual_port_with_lid(port, path.lid)
}

/// The switches that send the packet on, or that it stops at before it arrives.
fn forwarders(topology: &Topology, path: &Path) -> Vec<NodeId> {
    let stop = (path.end != End::Arrived).then(|| last_port(path));
    let mut switches = Vec::new();
    for port in path.hops.iter().map(|hop| hop.exit).chain(stop) {
        if topology[port.node].is_switch() && !switches.contains(&port.node) {
            switches.push(port.node);
        }
    }
    switches
}

fn last_port(path: &Path) -> PortId {
    path.hops.last().map_or(path.from, |hop| hop.entry)
}
