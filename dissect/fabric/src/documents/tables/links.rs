//! Each link once, from its switch.

use mad_codec::ib::smp::PortState;
use serde_json::Value;

use super::{Table, port_cells, word};
use crate::model::{Abilities, Fabric, NodeId, PortId, Rates, Topology};

const COLUMNS: &[&str] = &[
    "node",
    "node_guid",
    "port",
    "lid",
    "state",
    "peer",
    "peer_node_guid",
    "peer_port",
    "peer_lid",
    "peer_state",
    "rate",
    "enabled",
    "supported",
];

pub(super) fn table(fabric: &Fabric, only: Option<NodeId>) -> Table {
    let topology = fabric.topology();
    let is_listed = |node: NodeId| only.map_or(!topology[node].is_cut_off, |only| only == node);
    let rank = |port: PortId| {
        (!topology[port.node].is_switch(), topology.label(port.node), port.number, port.node)
    };
    let nodes = topology.nodes().map(|(id, _)| id).filter(|&id| is_listed(id));
    let ports = nodes.flat_map(|node| topology.ports(node)).filter(|(id, _)| id.number != 0);
    let links = ports.filter_map(|(id, port)| {
        let is_up = port.state.is_some_and(|state| state != PortState::Down);
        // A link that is down is shown with the end that it had, unless that has another by now.
        let former = fabric.last_peer(id).filter(|&it| !is_up && topology[it].peer.is_none());
        match port.peer.or(former) {
            Some(peer) if is_listed(peer.node) && rank(peer) < rank(id) => None,
            None if !is_up => None,
            peer => Some((id, peer)),
        }
    });
    let mut links = Vec::from_iter(links);
    links.sort_by_cached_key(|&(port, _)| rank(port));
    let is_partial = links.iter().any(|&(_, peer)| peer.is_none());
    Table {
        name: "links",
        columns: COLUMNS,
        needs: (links.is_empty() || is_partial)
            .then_some("a whole sweep of the manager, or a run of ibnetdiscover or iblinkinfo"),
        rows: links.into_iter().map(|(port, peer)| row(topology, port, peer)).collect(),
        ..Table::default()
    }
}

fn row(topology: &Topology, port: PortId, peer: Option<PortId>) -> Vec<Value> {
    let is_down = peer.is_some() && topology[port].peer.is_none();
    let state = |end: PortId| match is_down {
        true => Some(PortState::Down),
        false => topology[end].state.filter(|_| !topology[end.node].is_cut_off),
    };
    let rate = topology.rate(port);
    let best = |of: fn(Abilities) -> Rates| {
        of(topology[port].abilities?).shared_with(of(topology[peer?].abilities?)).best(rate?)
    };
    let rates = [rate.filter(|_| !is_down), best(|it| it.enabled), best(|it| it.supported)];
    let ends = [Some(port), peer].into_iter();
    let ends = ends
        .flat_map(|end| port_cells(topology, end).into_iter().chain([word(end.and_then(state))]));
    ends.chain(rates.map(word)).collect()
}
