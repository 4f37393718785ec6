//! The topology as a Graphviz graph.

use super::stand_in_id;
use crate::model::{NodeId, Topology};
use mad_dissect::fields::text::printable;

/// The nodes that are not cut off, and their links. A link that is not Active is dashed.
pub fn dot(topology: &Topology) -> String {
    let id = |node: NodeId| match &topology[node] {
        details if details.is_stand_in() => format!("\"{}\"", stand_in_id(topology, node)),
        details => format!("\"{}\"", details.guid),
    };
    let mut lines = vec![
        "graph fabric {".to_owned(),
        "  graph [overlap=false];".to_owned(),
        "  edge [fontsize=9, labelfontsize=9];".to_owned(),
    ];
    for (node, details) in topology.present_nodes() {
        let lids = topology.end_ports(node).filter_map(|(_, port)| port.lids);
        let lids: String =
            lids.filter(|lids| lids.base != 0).map(|lids| format!("\\nLID {lids}")).collect();
        let shape = if details.is_switch() { "box" } else { "ellipse" };
        lines.push(format!(
            "  {} [shape={shape}, label=\"{}{lids}\"];",
            id(node),
            quote(&topology.label(node))
        ));
    }
    for ends @ [near, far] in topology.links() {
        let rate = topology.rate(near).map(|rate| rate.to_string()).unwrap_or_default();
        let (state, style) = match topology.inactive_state(ends) {
            Some(state) => (format!(" {state}"), ", style=dashed, color=red"),
            None => Default::default(),
        };
        let ports = format!("taillabel={}, headlabel={}", near.number, far.number);
        let (near, far) = (id(near.node), id(far.node));
        lines.push(format!("  {near} -- {far} [{ports}, label=\"{rate}{state}\"{style}];"));
    }
    lines.join("\n") + "\n}\n"
}

/// Graphviz reads backslash escapes and HTML entities in a label.
fn quote(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
