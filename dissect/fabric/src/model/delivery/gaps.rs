//! The entries of forwarding tables at which paths end short of their destination.

use foldhash::HashMap;

use super::subnets::Destination;
use crate::model::forwarding::{BLOCK_LEN, NO_PORT};
use crate::model::{End, Moment, NodeId, PortId, Topology};

/// The most that are kept of each [`Scope`].
const MAX_GAPS: usize = 1 << 16;

/// Where the packets to one LID get no further.
pub(super) struct Stop {
    /// One switch, or all those of a loop.
    pub switches: Vec<NodeId>,
    pub end: End,
    /// How many hosts' packets end here.
    pub senders: u32,
}

/// Which paths a gap breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Some between two hosts.
    Hosts,
    /// Only those from or to a switch.
    Switches,
    /// Those between a host and a switch, of which one has no route to anything at the other.
    /// Engines such as updn leave that where the only way would turn up after going down.
    Forbidden,
}

pub struct Gap {
    pub switch: NodeId,
    pub lid: u32,
    pub destination: PortId,
    pub end: End,
    pub scope: Scope,
    /// How many hosts' packets end here. A loop's are counted at one of its switches.
    pub senders: u32,
    /// When the entry was written, or first seen.
    pub since: Moment,
}

/// Whether a switch's entry for a virtual port's LID is from a time when that port needed it.
fn is_due(topology: &Topology, switch: NodeId, to: Destination) -> bool {
    let table = &topology[switch].forwarding;
    let block = table.blocks.get(&(to.lid / BLOCK_LEN as u32));
    topology.virtual_port_with_lid(to.port, to.lid).zip(block).is_some_and(|(port, block)| {
        table.confirmed(to.lid) > port.changed() && port.confirmed.holds_at(block.confirmed.at)
    })
}

#[derive(Default)]
pub struct Gaps {
    pub list: Vec<Gap>,
    /// How many there are of each scope, kept or not.
    counts: [usize; 3],
    /// Whether the first switch has a route to anything at the second.
    has_routes: HashMap<[NodeId; 2], bool>,
}

impl Gaps {
    pub fn left_out(&self, scope: Scope) -> usize {
        self.counts[scope as usize].saturating_sub(MAX_GAPS)
    }

    /// `None` if an entry is older than the ports that it fails, so that the manager may have
    /// mended it out of sight, or be about to.
    pub(super) fn add(&mut self, topology: &Topology, to: Destination, stop: &Stop) -> Option<()> {
        if to.is_virtual && !stop.switches.iter().all(|&switch| is_due(topology, switch, to)) {
            return Some(());
        }
        let Stop { end, senders, .. } = *stop;
        let scope = match end {
            _ if senders > 0 && to.is_host() => Scope::Hosts,
            End::NoRoute(switch) if !self.has_routes(topology, switch, to.home) => {
                if senders == 0 && !to.is_host() {
                    // The roots of a tree have no way to each other, and need none.
                    return Some(());
                }
                Scope::Forbidden
            }
            _ => Scope::Switches,
        };
        for (index, &switch) in stop.switches.iter().enumerate() {
            let table = &topology[switch].forwarding;
            let (number, since) = table.entry(to.lid)?;
            let ports = topology.port(switch, number).into_iter().chain([to.port]);
            let placed =
                ports.map(|port| topology[port].placed.max(topology.last_fall(port))).max();
            (Some(table.confirmed(to.lid)) >= placed).then_some(())?;
            self.counts[scope as usize] += 1;
            if self.left_out(scope) == 0 {
                let senders = if index == 0 { senders } else { 0 };
                let (lid, destination) = (to.lid, to.port);
                self.list.push(Gap { switch, lid, destination, end, scope, senders, since });
            }
        }
        Some(())
    }

    fn has_routes(&mut self, topology: &Topology, switch: NodeId, home: NodeId) -> bool {
        let search = || {
            let peers = topology.ports(home).filter_map(|(_, port)| port.peer);
            let ends = peers.filter(|peer| !topology[peer.node].is_switch()).chain([home.port(0)]);
            let lids = ends.filter_map(|end| topology[end].lids).flat_map(|lids| lids.range());
            let mut entries = lids.filter_map(|lid| topology[switch].forwarding.entry(lid));
            entries.any(|(number, _)| number != NO_PORT)
        };
        if self.has_routes.len() == MAX_GAPS {
            self.has_routes.clear();
        }
        switch == home || *self.has_routes.entry([switch, home]).or_insert_with(search)
    }
}
