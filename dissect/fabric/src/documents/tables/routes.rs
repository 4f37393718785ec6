//! The unicast routes: how many leave by each port, or all those of one switch.

use std::collections::BTreeMap;

use mad_codec::Guid;
use mad_codec::ib::smp::NodeType;
use serde_json::Value;

use super::{Table, node_cells_or, port_cells, word};
use crate::documents::{name_or_empty, push_line};
use crate::model::delivery::Routes;
use crate::model::{Fabric, NodeId, PortId, RouteTable, Topology};
use crate::words::count;

const NEEDS: &str = "LinearForwardingTable, as from a manager's first sweep, dump_fts or ibroute";

const PORT_COLUMNS: &[&str] = &[
    "node",
    "node_guid",
    "port",
    "lid",
    "peer",
    "peer_node_guid",
    "peer_port",
    "lids",
    "host_lids",
    "used_lids",
];
const ENTRY_COLUMNS: &[&str] = &["lid", "port", "node", "node_guid", "port_guid"];

pub(super) fn by_port(fabric: &Fabric) -> Table {
    let (topology, routes) = (fabric.topology(), Routes::of(fabric));
    let mut switches = Vec::from_iter(topology.switches());
    switches.sort_by_cached_key(|&switch| topology.label(switch));
    let (mut rows, mut is_complete) = (Vec::new(), !switches.is_empty());
    for &switch in &switches {
        let table = topology.route_table(switch);
        is_complete &= table.as_ref().is_some_and(|table| table.is_complete);
        let Some(table) = table else { continue };
        let linked = topology.ports(switch).filter(|(_, port)| port.peer.is_some());
        let mut counts: BTreeMap<_, _> = linked.map(|(id, _)| (id.number, [0_u32; 2])).collect();
        for (lid, number) in table.entries.into_iter().filter(|&(_, number)| number != 0) {
            let [all, hosts] = counts.entry(number).or_default();
            *all += 1;
            *hosts +=
                u32::from(topology.holder(lid).is_some_and(|it| !topology[it.node].is_switch()));
        }
        rows.extend(counts.into_iter().map(|(number, counts)| {
            let port = topology.port(switch, number);
            let [peer, guid, number, _] =
                port_cells(topology, port.and_then(|it| topology[it].peer));
            let cells = port_cells(topology, port).into_iter().chain([peer, guid, number]);
            let used = routes.as_ref().zip(port).map(|(routes, port)| routes.load(port));
            cells.chain(counts.map(Value::from)).chain([used.into()]).collect()
        }));
    }
    let (needs, remark) = ((!is_complete).then_some(NEEDS), adaptive(topology, &switches));
    Table { name: "routes", columns: PORT_COLUMNS, rows, needs, remark, ..Table::default() }
}

pub(super) fn of_switch(topology: &Topology, switch: NodeId) -> Table {
    let table = topology.route_table(switch);
    let rows = table.iter().flat_map(|table| &table.entries).map(|&(lid, port)| {
        let holder = topology.holder(lid);
        let [node, guid] =
            node_cells_or(topology, holder.map(|port| port.node), || topology.recall_lid(lid));
        vec![
            lid.into(),
            port.into(),
            node,
            guid,
            word(holder.and_then(|port| port_guid(topology, port, lid))),
        ]
    });
    Table {
        name: "routes",
        columns: ENTRY_COLUMNS,
        rows: rows.collect(),
        own_text: table.as_ref().map(|table| as_ibroute(topology, switch, table)),
        needs: table.is_none_or(|table| !table.is_complete).then_some(NEEDS),
        remark: adaptive(topology, &[switch]),
        ..Table::default()
    }
}

fn adaptive(topology: &Topology, switches: &[NodeId]) -> Option<String> {
    crate::words::other_routes(topology, switches, |those| count(those.len(), "switch"))
}

fn as_ibroute(topology: &Topology, switch: NodeId, table: &RouteTable) -> String {
    let (node, mut out) = (&topology[switch], String::new());
    let lid = topology.port(switch, 0).and_then(|port| topology[port].lids);
    let lid = lid.map_or("?".into(), |lids| lids.base.to_string());
    let (top, guid, name) = (table.top, node.guid, name_or_empty(topology, switch));
    push_line(
        &mut out,
        format_args!("Unicast lids [0x0-{top:#x}] of switch Lid {lid} guid {guid} ({name}):"),
    );
    out.push_str("  Lid  Out   Destination\n       Port     Info \n");
    for &(lid, port) in &table.entries {
        let destination = destination(topology, lid).unwrap_or("unknown node and type".into());
        push_line(&mut out, format_args!("{lid:#06x} {port:03} : ({destination})"));
    }
    out + &format!("{} valid lids dumped \n", table.entries.len())
}

/// The GUID that goes with one of a port's LIDs.
fn port_guid(topology: &Topology, port: PortId, lid: u32) -> Option<Guid> {
    topology.virtual_port_with_lid(port, lid).map_or(topology[port].guid, |it| it.guid)
}

fn destination(topology: &Topology, lid: u32) -> Option<String> {
    let port = topology.holder(lid)?;
    let (node, guid) = (&topology[port.node], port_guid(topology, port, lid)?);
    if topology.virtual_port_with_lid(port, lid).is_some() {
        let name = name_or_empty(topology, port.node);
        return Some(format!("Virtual port portguid {guid}: '{name}'"));
    }
    let lids = topology[port].lids?;
    let kind = match node.kind {
        NodeType::Switch => "Switch",
        NodeType::Router => "Router",
        _ => "Channel Adapter",
    };
    Some(match lid - lids.base {
        0 => {
            format!("{kind} portguid {guid}: '{}'", name_or_empty(topology, port.node))
        }
        path => format!("path #{} out of {}: portguid {guid}", path + 1, lids.range().count()),
    })
}
