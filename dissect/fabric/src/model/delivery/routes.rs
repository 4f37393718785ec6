//! What the unicast forwarding tables add up to, for all pairs of end ports.
//!
//! The routes to one LID form a tree, so each switch is visited once for each LID.

use super::find_cycle;
use super::gaps::{Gaps, Stop};
use super::subnets::{Destination, Subnet};
use crate::model::forwarding::{BLOCK_LEN, NO_PORT};
use crate::model::{End, Fabric, NodeId, PhaseKind, PortId, Topology};

/// The routes of a fabric whose links, LIDs and tables are all known, and at rest.
pub struct Routes {
    /// The hosts' ports that can send data.
    pub hosts: Vec<PortId>,
    /// How many LIDs they have.
    pub host_lids: usize,
    /// How many more their virtual ports have.
    pub virtual_lids: usize,
    pub switches: Vec<NodeId>,
    pub gaps: Gaps,
    /// By node and port. A host has none.
    exits: Vec<Vec<Exit>>,
}

#[derive(Clone, Copy, Default)]
struct Exit {
    /// The port that it passes data to.
    peer: Option<PortId>,
    is_trunk: bool,
    load: u32,
    /// A bit for each port by which data between hosts then leaves the next switch.
    turns: [u64; 4],
}

/// What becomes of a packet from a switch to the LID at hand.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Unknown,
    /// The walk at hand has come through here.
    OnTheWay,
    Arrives,
    /// With the index of its [`Stop`].
    Stops(usize),
}

/// The room that following one LID takes. The first two are by node.
struct Walk {
    blocks: Vec<[u8; BLOCK_LEN]>,
    fates: Vec<Fate>,
    way: Vec<NodeId>,
    stops: Vec<Stop>,
}

impl Routes {
    /// `None` if there are no two hosts, or if the known tables need not be those in force.
    pub fn of(fabric: &Fabric) -> Option<Self> {
        let topology = fabric.topology();
        let switches = Vec::from_iter(topology.switches());
        let mut nodes = switches.iter().map(|&switch| &topology[switch]);
        let may_stray = nodes.any(|node| node.routes_adaptively() || node.has_vendor_tables());
        if fabric.is_writing(PhaseKind::Routing) || fabric.is_coming_up() || may_stray {
            return None;
        }
        let mut routes = Self::unfollowed(topology, switches);
        let nodes = topology.nodes().len();
        let (blocks, fates) = (vec![[NO_PORT; BLOCK_LEN]; nodes], vec![Fate::Unknown; nodes]);
        let mut walk = Walk { blocks, fates, way: Vec::new(), stops: Vec::new() };
        let ports = routes.switches.iter().flat_map(|&switch| topology.ports(switch));
        let last_fall = ports.map(|(_, port)| port.fell).max()?;
        for subnet in Subnet::all(topology)? {
            routes.follow_subnet(topology, &subnet, last_fall, &mut walk)?;
            for to in subnet.destinations.iter().filter(|it| it.is_host()) {
                routes.host_lids += usize::from(!to.is_virtual);
                routes.virtual_lids += usize::from(to.is_virtual);
            }
            routes.hosts.extend(subnet.hosts);
        }
        (routes.hosts.len() > 1).then_some(routes)
    }

    fn unfollowed(topology: &Topology, switches: Vec<NodeId>) -> Self {
        let mut exits = vec![Vec::new(); topology.nodes().len()];
        for &switch in &switches {
            exits[switch.index()].extend(topology.ports(switch).map(|(port, _)| {
                let peer = topology.active_peer(port);
                let is_trunk = peer.is_some_and(|peer| topology[peer.node].is_switch());
                Exit { peer, is_trunk, ..Exit::default() }
            }));
        }
        Self {
            hosts: Vec::new(),
            host_lids: 0,
            virtual_lids: 0,
            switches,
            gaps: Gaps::default(),
            exits,
        }
    }

    fn follow_subnet(
        &mut self,
        topology: &Topology,
        subnet: &Subnet,
        last_fall: u64,
        walk: &mut Walk,
    ) -> Option<()> {
        let block_of = |destination: &Destination| destination.lid / BLOCK_LEN as u32;
        for destinations in subnet.destinations.chunk_by(|a, b| block_of(a) == block_of(b)) {
            let number = block_of(&destinations[0]);
            let loaded = subnet.switches.iter().try_for_each(|&(switch, _)| {
                let table = &topology[switch].forwarding;
                let shown = table.blocks.get(&number)?.confirmed;
                // After a link has fallen, a manager that is out of sight writes new routes.
                (shown.was_set || shown.at.frame > last_fall).then_some(())?;
                walk.blocks[switch.index()] = table.block(number)?;
                Some(())
            });
            // Virtual ports come and go, and the routes to the physical ones can be judged without them.
            if loaded.is_none() && destinations.iter().all(|it| it.is_virtual) {
                continue;
            }
            loaded?;
            for &destination in destinations {
                self.follow_lid(topology, subnet, destination, walk);
                for stop in walk.stops.drain(..) {
                    self.gaps.add(topology, destination, &stop)?;
                }
            }
        }
        Some(())
    }

    /// Switches with hosts go first, so that their walks are the first to cross each link.
    fn follow_lid(
        &mut self,
        topology: &Topology,
        subnet: &Subnet,
        to: Destination,
        walk: &mut Walk,
    ) {
        subnet.switches.iter().for_each(|(switch, _)| walk.fates[switch.index()] = Fate::Unknown);
        for &(start, hosts) in &subnet.switches {
            let senders = hosts - u32::from(to.is_host() && start == to.home);
            let fate = self.follow(topology, start, to, hosts > 0 && to.is_host(), walk);
            walk.way.drain(..).for_each(|switch| walk.fates[switch.index()] = fate);
            if let Fate::Stops(index) = fate {
                walk.stops[index].senders += senders;
            }
        }
    }

    /// Walks until the packet arrives, stops, or joins the way of an earlier one.
    fn follow(
        &mut self,
        topology: &Topology,
        mut at: NodeId,
        to: Destination,
        is_between_hosts: bool,
        walk: &mut Walk,
    ) -> Fate {
        let route = |switch: NodeId| walk.blocks[switch.index()][to.lid as usize % BLOCK_LEN];
        let (end, blamed) = loop {
            match walk.fates[at.index()] {
                Fate::Unknown => walk.fates[at.index()] = Fate::OnTheWay,
                Fate::OnTheWay => break (End::Loop(at), walk.way.iter().position(|&it| it == at)),
                known => return known,
            }
            walk.way.push(at);
            let number = route(at);
            let exit = self.exits[at.index()].get_mut(usize::from(number));
            let Some(exit) = exit.filter(|_| number != NO_PORT) else {
                break (End::NoRoute(at), None);
            };
            // Virtual ports share their host's link, so they add nothing to what it can take.
            exit.load += u32::from(is_between_hosts && !to.is_virtual);
            let next = match exit.peer.or((number == 0).then_some(at.port(0))) {
                Some(next) if next == to.port => return Fate::Arrives,
                Some(next) if exit.is_trunk => next.node,
                Some(next) => break (End::Misdelivered(next), None),
                None => break (dead_end(topology, at.port(number)), None),
            };
            if is_between_hosts {
                exit.turns[usize::from(route(next) / 64)] |= 1 << (route(next) % 64);
            }
            at = next;
        };
        let switches = walk.way[blamed.unwrap_or(walk.way.len() - 1)..].to_vec();
        walk.stops.push(Stop { switches, end, senders: 0 });
        Fate::Stops(walk.stops.len() - 1)
    }

    /// How many hosts' LIDs the data of other hosts reaches through a port of a switch.
    pub fn load(&self, port: PortId) -> u32 {
        self.exits[port.node.index()].get(usize::from(port.number)).map_or(0, |exit| exit.load)
    }

    /// The ports by which a switch passes data to others, each with its peer.
    pub fn trunks(&self, switch: NodeId) -> impl Iterator<Item = (PortId, PortId)> {
        let exits = self.exits[switch.index()].iter().zip(0..=u8::MAX);
        let trunks = exits.filter(|(exit, _)| exit.is_trunk);
        trunks.filter_map(move |(exit, number)| Some((switch.port(number), exit.peer?)))
    }

    /// Ports of which each waits for the credits of the next and the last for the first, whatever
    /// their lanes.
    pub fn cycle(&self) -> Option<Vec<PortId>> {
        let trunks = |switch| self.trunks(switch).map(|(port, _)| port);
        find_cycle(self.switches.iter().flat_map(|&switch| trunks(switch)), |port| {
            let Exit { peer, turns, .. } = self.exits[port.node.index()][usize::from(port.number)];
            let onward = peer.into_iter().flat_map(move |next| trunks(next.node));
            onward.filter(move |it| turns[usize::from(it.number / 64)] >> (it.number % 64) & 1 != 0)
        })
    }
}

fn dead_end(topology: &Topology, exit: PortId) -> End {
    let mut ends = [Some(exit), topology[exit].peer].into_iter().flatten();
    let inactive = ends.find_map(|end| Some(End::NotActive(end, topology[end].inactive_state()?)));
    inactive.unwrap_or(End::LinkLost(exit))
}
