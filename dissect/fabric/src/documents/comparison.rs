//! How two fabrics differ, for a person or as JSON.

use serde_json::{Value, json};

use super::changes::{Options, rerouting};
use super::json::{self as objects, merged};
use super::{push_line, words};
use crate::model::{Comparison, Disparity, NodeId, PortId, Topology};

/// Instances of one field that are shown, unless detail is asked for.
const BRIEF_INSTANCES: usize = 3;

/// `topologies` are the earlier and the later one.
pub fn text(
    comparison: &Comparison,
    [earlier, later]: [&Topology; 2],
    options: &Options,
) -> String {
    let (mut out, limit) = (String::new(), options.limit());
    if comparison.is_empty() {
        let (nodes, links) = (later.present_nodes().count(), later.links().count());
        let (nodes, links) = (words::count(nodes, "node"), words::count(links, "link"));
        return format!("The fabrics agree in all that both captures reveal: {nodes}, {links}\n");
    }
    let mut only = |title, topology: &Topology, nodes: &[NodeId], links: &[[PortId; 2]]| {
        let names = words::list(nodes.iter().map(|&node| topology.label(node)), limit);
        let ends = words::list(links.iter().map(|&ends| words::link(topology, ends)), limit);
        if !nodes.is_empty() || !links.is_empty() {
            options.heading(&mut out, title);
        }
        for (count, noun, list) in [(nodes.len(), "node", names), (links.len(), "link", ends)] {
            if count > 0 {
                push_line(&mut out, format_args!("  {}: {list}", words::count(count, noun)));
            }
        }
    };
    only("Only in the earlier capture", earlier, &comparison.nodes_gone, &comparison.links_gone);
    only("Only in the later capture", later, &comparison.nodes_new, &comparison.links_new);
    if !comparison.disparities.is_empty() {
        options.heading(&mut out, "Fields");
    }
    for disparity in &comparison.disparities {
        push_disparity(
            &mut out,
            later,
            disparity,
            if options.detail { limit } else { BRIEF_INSTANCES },
        );
    }
    if !comparison.rerouting.is_empty() {
        options.heading(&mut out, "Forwarding tables");
    }
    for (label, text) in rerouting(later, &comparison.rerouting, limit) {
        push_line(&mut out, format_args!("  {label}: {text}"));
    }
    out
}

fn push_disparity(out: &mut String, topology: &Topology, disparity: &Disparity, limit: usize) {
    let Disparity { attribute, field, count, instances, .. } = disparity;
    push_line(out, format_args!("  {attribute}.{field}, {}", words::count(*count, "time")));
    for (node, selector, change) in instances.iter().take(limit) {
        let place = format!("{} {selector}", topology.label(*node));
        push_line(out, format_args!("    {}: {}", place.trim_end(), words::values(change)));
    }
    if let more @ 1.. = count - instances.len().min(limit) as u64 {
        push_line(out, format_args!("    and {more} more"));
    }
}

/// A difference to a line.
pub fn json(comparison: &Comparison, [earlier, later]: [&Topology; 2]) -> String {
    let mut out = String::new();
    let mut push = |name, fields: Value| {
        out += &mad_dissect::output::json::printable(format!(
            "{}\n",
            merged(json!({ "event": name }), fields)
        ))
    };
    for (name, topology, nodes) in [
        ("node_removed", earlier, &comparison.nodes_gone),
        ("node_added", later, &comparison.nodes_new),
    ] {
        nodes.iter().for_each(|&node| push(name, json!({ "node": objects::node(topology, node) })));
    }
    for (name, topology, links) in [
        ("link_removed", earlier, &comparison.links_gone),
        ("link_added", later, &comparison.links_new),
    ] {
        links.iter().for_each(|&ends| push(name, json!({ "ends": objects::link(topology, ends) })));
    }
    for Disparity { attribute, field, count, instances, .. } in &comparison.disparities {
        for (node, selector, change) in instances {
            let place = json!({ "node": objects::node(later, *node), "attribute": attribute, "selector": selector });
            push("field", merged(place, objects::field_change(change)));
        }
        if let more @ 1.. = count - instances.len() as u64 {
            push("left_out", json!({ "attribute": attribute, "field": field, "count": more }));
        }
    }
    objects::rerouting(later, &comparison.rerouting)
        .into_iter()
        .for_each(|(name, fields)| push(name, fields));
    out
}
