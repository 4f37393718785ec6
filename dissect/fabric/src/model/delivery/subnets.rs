//! The parts of a fabric within which every end port should reach every other.

use crate::model::{NodeId, PortId, Topology};

/// Only ports that share their LIDs can have more.
const MAX_DESTINATIONS: usize = 1 << 20;

/// Switches that active links join, with their hosts. Captures of several ports may show several.
pub(super) struct Subnet {
    /// Each with its number of hosts. Those that have any come first.
    pub switches: Vec<(NodeId, u32)>,
    pub hosts: Vec<PortId>,
    /// In the order of their LIDs. A LID that two ports have is left out.
    pub destinations: Vec<Destination>,
}

#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub lid: u32,
    pub port: PortId,
    /// The switch that it is on, or that it is.
    pub home: NodeId,
    /// Whether the port has the LID for a virtual port.
    pub is_virtual: bool,
}

impl Destination {
    pub fn is_host(self) -> bool {
        self.port.node != self.home
    }
}

impl Subnet {
    /// `None` if the capture lacks a link or a LID.
    pub fn all(topology: &Topology) -> Option<Vec<Self>> {
        let mut is_taken = vec![false; topology.nodes().len()];
        let mut subnets = Vec::new();
        for switch in topology.switches() {
            if !is_taken[switch.index()] {
                subnets.push(Self::around(topology, switch, &mut is_taken)?);
            }
        }
        Some(subnets)
    }

    fn around(topology: &Topology, start: NodeId, is_taken: &mut [bool]) -> Option<Self> {
        let (mut switches, mut hosts, mut destinations) = (Vec::new(), Vec::new(), Vec::new());
        let mut queue = vec![start];
        while let Some(home) = queue.pop() {
            if std::mem::replace(&mut is_taken[home.index()], true) {
                continue;
            }
            let known = hosts.len();
            for (id, port) in topology.ports(home).skip(1) {
                match topology.active_peer(id) {
                    Some(peer) if topology[peer.node].is_switch() => queue.push(peer.node),
                    Some(peer) => hosts.push(peer),
                    None if port.leads_to_the_unknown() => return None,
                    None => {}
                }
            }
            for &port in hosts[known..].iter().chain(&[home.port(0)]) {
                let to = |lid, is_virtual| Destination { lid, port, home, is_virtual };
                destinations.extend(topology[port].lids?.range().map(|lid| to(lid, false)));
                let active =
                    topology.virtual_ports(port).filter(|it| topology.is_virtual_port_active(it));
                let lids =
                    active.filter_map(|it| it.lid).filter(|&lid| !topology[port].has_lid(lid));
                destinations.extend(lids.map(|lid| to(lid, true)));
            }
            (destinations.len() <= MAX_DESTINATIONS).then_some(())?;
            switches.push((home, (hosts.len() - known) as u32));
        }
        switches.sort_unstable_by_key(|&(id, hosts)| (hosts == 0, id));
        destinations.sort_unstable_by_key(|it| it.lid);
        let holders = destinations.chunk_by(|a, b| a.lid == b.lid);
        let destinations = holders.filter(|it| it.len() == 1).map(|it| it[0]).collect();
        Some(Self { switches, hosts, destinations })
    }
}
