//! Which links wait for which others' credits, going by the unicast forwarding tables.

use std::hash::Hash;

use foldhash::HashMap;

use crate::model::forwarding::{BLOCK_LEN, NO_PORT};
use crate::model::{Moment, NodeId, Port, PortId, Topology};

/// The turns that packets between hosts take, whatever their lanes.
pub struct Dependencies {
    /// The hosts' ports that can send data.
    pub hosts: Vec<PortId>,
    /// Their LIDs, in rising order.
    pub lids: Vec<u32>,
    pub switches: Vec<NodeId>,
    /// By node and port. A host has none.
    exits: Vec<Vec<Exit>>,
}

#[derive(Clone, Copy, Default)]
struct Exit {
    /// The switch that it passes data to.
    next: Option<NodeId>,
    /// A bit for each port by which some of that data leaves the next switch.
    turns: [u64; 4],
}

impl Dependencies {
    /// `None` if there are no two hosts, or if the capture lacks a link, a LID or a part of a table.
    pub fn of(topology: &Topology) -> Option<Self> {
        let switches = topology.present_nodes().filter(|(_, node)| node.is_switch());
        let switches: Vec<_> = switches.map(|(id, _)| id).collect();
        let (mut hosts, mut lids, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        let mut exits = vec![Vec::new(); topology.nodes().len()];
        for &switch in &switches {
            exits[switch.index()] = vec![Exit::default(); topology[switch].ports.len()];
            for (id, port) in topology.ports(switch).skip(1) {
                if leads_to_the_unknown(port) {
                    return None;
                }
                let Some(peer) = active_peer(topology, id) else { continue };
                if topology[peer.node].is_switch() {
                    exits[switch.index()][usize::from(id.number)].next = Some(peer.node);
                } else {
                    lids.extend(topology[peer].lids?.range());
                    hosts.push(peer);
                    leaves.push(switch);
                }
            }
        }
        leaves.dedup();
        lids.sort_unstable();
        lids.dedup();
        let mut dependencies = Self { hosts, lids, switches, exits };
        dependencies.follow_routes(topology, &leaves)?;
        (dependencies.lids.len() > 1).then_some(dependencies)
    }

    /// The routes to one LID form a tree, so each switch is visited once for each LID.
    fn follow_routes(&mut self, topology: &Topology, leaves: &[NodeId]) -> Option<()> {
        let mut blocks = vec![[NO_PORT; BLOCK_LEN]; self.exits.len()];
        let mut last_lid = vec![0; self.exits.len()];
        for lids in self.lids.chunk_by(|a, b| a / BLOCK_LEN as u32 == b / BLOCK_LEN as u32) {
            for &switch in &self.switches {
                blocks[switch.index()] = block_with(topology, switch, lids[0])?;
            }
            for &lid in lids {
                let route =
                    |switch: NodeId| usize::from(blocks[switch.index()][lid as usize % BLOCK_LEN]);
                for mut at in leaves.iter().copied() {
                    while std::mem::replace(&mut last_lid[at.index()], lid) != lid
                        && let Some(exit) = self.exits[at.index()].get_mut(route(at))
                        && let Some(next) = exit.next
                    {
                        exit.turns[route(next) / 64] |= 1 << (route(next) % 64);
                        at = next;
                    }
                }
            }
        }
        Some(())
    }

    /// Ports of which each sends to the next, and the last to the first.
    pub fn cycle(&self) -> Option<Vec<PortId>> {
        let starts = self.switches.iter().flat_map(|&switch| self.ports_to_switches(switch));
        find_cycle(starts, |port| {
            let Exit { next, turns } = self.exits[port.node.index()][usize::from(port.number)];
            let onward = next.into_iter().flat_map(|next| self.ports_to_switches(next));
            onward.filter(move |it| turns[usize::from(it.number / 64)] >> (it.number % 64) & 1 != 0)
        })
    }

    fn ports_to_switches(&self, switch: NodeId) -> impl Iterator<Item = PortId> {
        let exits = self.exits[switch.index()].iter().zip(0..=u8::MAX);
        exits.filter_map(move |(exit, number)| exit.next.map(|_| switch.port(number)))
    }
}

impl Topology {
    /// When the last part of a switch's table was changed, or first seen.
    pub(crate) fn routed_at(&self, switch: NodeId) -> Moment {
        let blocks = self[switch].forwarding.blocks.values();
        blocks.map(|block| block.changed).max().unwrap_or_default()
    }
}

fn leads_to_the_unknown(port: &Port) -> bool {
    let was_lost = port.state.is_none() && port.link_confirmed != Moment::default();
    port.peer.is_none() && port.inactive_state().is_none() && !was_lost
}

fn active_peer(topology: &Topology, port: PortId) -> Option<PortId> {
    let peer = topology[port].peer?;
    (topology.inactive_state([port, peer]).is_none() && !topology[peer.node].is_cut_off)
        .then_some(peer)
}

/// The block of a table that has `lid`, without the entries that the switch ignores.
fn block_with(topology: &Topology, switch: NodeId, lid: u32) -> Option<[u8; BLOCK_LEN]> {
    let (forwarding, number) = (&topology[switch].forwarding, lid / BLOCK_LEN as u32);
    let mut ports = forwarding.blocks.get(&number)?.ports;
    if let Some((top, _)) = forwarding.top {
        let used = top.saturating_add(1).saturating_sub(number * BLOCK_LEN as u32) as usize;
        ports[used.min(BLOCK_LEN)..].fill(NO_PORT);
    }
    Some(ports)
}

/// A cycle of a directed graph, by a depth-first search that keeps its own stack.
pub(super) fn find_cycle<N: Copy + Eq + Hash, I: Iterator<Item = N>>(
    starts: impl Iterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> Option<Vec<N>> {
    // Each node's place on the stack, or `None` once it is known to lead to no cycle.
    let mut places = HashMap::default();
    for start in starts {
        if places.contains_key(&start) {
            continue;
        }
        places.insert(start, Some(0));
        let mut stack = vec![(start, successors(start))];
        while let Some((node, rest)) = stack.last_mut() {
            let Some(next) = rest.next() else {
                places.insert(*node, None);
                stack.pop();
                continue;
            };
            match places.get(&next) {
                Some(&Some(place)) => return Some(stack.drain(place..).map(|it| it.0).collect()),
                Some(None) => {}
                None => {
                    places.insert(next, Some(stack.len()));
                    stack.push((next, successors(next)));
                }
            }
        }
    }
    None
}
