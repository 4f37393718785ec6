//! The nodes and links of the fabric, and the ways to find one.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use mad_codec::Guid;
use mad_codec::ib::smp::PortState;

use super::facts::Identity;
use super::virtual_ports::VirtualPorts;
use super::{Background, Lids, Node, NodeId, Port, PortId, Rate, Start, Target, TargetRef};

/// A full InfiniBand subnet of three levels has about 330,000.
const MAX_PORTS: usize = 1 << 19;
const MAX_LIDS: usize = 1 << 20;
const MAX_LOOSE_ROUTES: usize = 1 << 16;

/// The nodes, links, LIDs and forwarding tables at one frame.
#[derive(Debug, Default)]
pub struct Topology {
    nodes: Vec<Node>,
    by_guid: HashMap<Guid, NodeId>,
    pub(super) by_port_guid: HashMap<Guid, PortId>,
    /// The latest holder, and another if the LID is a duplicate.
    by_lid: HashMap<u32, (PortId, Option<PortId>)>,
    pub(super) virtual_ports: VirtualPorts,
    /// Routes that were seen to end at a port, but cross links that are unknown.
    loose_routes: HashMap<Target, PortId>,
    /// The port that most lately proved to be a capturing one.
    pub(super) local_port: Option<PortId>,
    /// Where the route of the latest SMP starts.
    pub(super) origin: Option<PortId>,
    pub(super) manager_lid: Option<u32>,
    pub(super) port_count: usize,
    pub(super) block_count: usize,
    /// Rises with each change that may alter a path.
    pub(super) revision: u64,
    pub(super) background: Background,
    /// Whether it is from ibnetdiscover's text, which gives less than a capture.
    pub(super) is_from_text: bool,
}

impl Topology {
    /// Every node that was ever seen, in the order of discovery.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> + ExactSizeIterator {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), node))
    }

    /// The nodes that are not cut off.
    pub fn present_nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> {
        self.nodes().filter(|(_, node)| !node.is_cut_off)
    }

    /// How many ports all nodes have.
    pub fn port_count(&self) -> usize {
        self.port_count
    }

    /// The ports of a node.
    pub fn ports(&self, node: NodeId) -> impl Iterator<Item = (PortId, &Port)> {
        self[node].port_numbers().map(move |number| (node.port(number), &self[node.port(number)]))
    }

    /// The ports of a node that can have a GUID and LIDs.
    pub fn end_ports(&self, node: NodeId) -> impl Iterator<Item = (PortId, &Port)> {
        self.ports(node).take(self[node].end_ports().len())
    }

    /// The two ends of each link between nodes that are not cut off.
    pub fn links(&self) -> impl Iterator<Item = [PortId; 2]> {
        let ports = self.present_nodes().flat_map(|(node, _)| self.ports(node));
        let links = ports.filter_map(|(id, port)| Some([id, port.peer?]));
        links.filter(|&[near, far]| near < far && !self[far.node].is_cut_off)
    }

    /// The links that are up but pass no data, each with the state of such an end.
    pub fn inactive_links(&self) -> impl Iterator<Item = ([PortId; 2], PortState)> {
        self.links().filter_map(|ends| Some((ends, self.inactive_state(ends)?)))
    }

    /// The state of an end of a link that is known not to pass data.
    pub fn inactive_state(&self, ends: [PortId; 2]) -> Option<PortState> {
        ends.iter().find_map(|&end| self[end].inactive_state())
    }

    /// The other end of a port's link, if data can cross that as far as is known.
    pub(crate) fn active_peer(&self, port: PortId) -> Option<PortId> {
        let peer = self[port].peer?;
        (self.inactive_state([port, peer]).is_none() && !self[peer.node].is_cut_off).then_some(peer)
    }

    /// The switches that are not cut off.
    pub fn switches(&self) -> impl Iterator<Item = NodeId> {
        self.present_nodes().filter(|(_, node)| node.is_switch()).map(|(id, _)| id)
    }

    /// The last frame at which a port, or the other end of its link, fell.
    pub(crate) fn last_fall(&self, port: PortId) -> u64 {
        self[port].peer.map_or(0, |peer| self[peer].fell).max(self[port].fell)
    }

    /// The last frame at which a link of any switch was found or fell.
    pub(crate) fn last_rewiring(&self) -> u64 {
        let ports = self.switches().flat_map(|switch| self.ports(switch).skip(1));
        ports.map(|(_, port)| port.placed).max().unwrap_or(0)
    }

    /// How far each switch is from the nearest one with a host, along the links that `peer` gives.
    pub fn levels(&self, peer: impl Fn(PortId) -> Option<PortId>) -> HashMap<NodeId, usize> {
        let switches_at = |node| {
            let peers = self.ports(node).filter_map(|(port, _)| Some(peer(port)?.node));
            peers.filter(|&node| self[node].is_switch())
        };
        let hosts = self.nodes().filter(|(_, node)| !node.is_switch());
        let mut queue: VecDeque<_> =
            hosts.flat_map(|(id, _)| switches_at(id)).map(|leaf| (leaf, 0)).collect();
        let mut levels = HashMap::default();
        while let Some((switch, level)) = queue.pop_front() {
            if let Entry::Vacant(entry) = levels.entry(switch) {
                entry.insert(level);
                queue.extend(switches_at(switch).map(|next| (next, level + 1)));
            }
        }
        levels
    }

    /// How many ports of switches a discovery has yet to read, or to look behind.
    pub(super) fn loose_ends(&self) -> usize {
        let switches = self.nodes().filter(|(_, node)| node.is_switch() && !node.is_cut_off);
        let ports = switches.flat_map(|(id, _)| self.ports(id)).filter(|(id, _)| id.number != 0);
        let is_loose = |port: &Port| match port.state {
            None => port.peer.is_some() || port.changed == Default::default(),
            Some(state) => port.peer.is_none() && state != PortState::Down,
        };
        ports.filter(|(_, port)| is_loose(port)).count()
    }

    /// The width and speed of a port's link, as either end gives them.
    pub fn rate(&self, port: PortId) -> Option<Rate> {
        self[port].rate().or_else(|| self[self[port].peer?].rate())
    }

    /// The port that has the GUID and LIDs for this one: itself, or its switch's port 0.
    pub fn end_port(&self, port: PortId) -> PortId {
        if self[port.node].is_switch() { port.node.port(0) } else { port }
    }

    /// The port at which the capture was taken, if it has any directed route.
    pub fn local_port(&self) -> Option<PortId> {
        self.local_port
    }

    /// The port from which reach is judged: the local one, or else the subnet manager's.
    pub fn vantage(&self) -> Option<PortId> {
        self.local_port.or_else(|| self.holder(self.manager_lid?))
    }

    /// The node with this GUID.
    pub fn node_with_guid(&self, guid: Guid) -> Option<NodeId> {
        self.by_guid.get(&guid).copied()
    }

    /// The port that has this GUID, itself or for a virtual port.
    pub fn port_with_guid(&self, guid: Guid) -> Option<PortId> {
        let behind = || Some(self.virtual_ports.by_guid.get(&guid)?.0);
        self.by_port_guid.get(&guid).copied().or_else(behind)
    }

    /// The ports that have this LID, themselves or for a virtual port. They are two if it is a duplicate.
    pub fn holders(&self, lid: u32) -> impl Iterator<Item = PortId> + use<> {
        let behind = self.virtual_ports.holders(lid).map(|(port, _)| port);
        let mut all = self.physical_holders(lid).chain(behind);
        let first = all.next();
        first.into_iter().chain(all.find(|&other| Some(other) != first))
    }

    pub(super) fn physical_holders(&self, lid: u32) -> impl Iterator<Item = PortId> + use<> {
        let holders = self.by_lid.get(&lid).copied();
        holders.into_iter().flat_map(|(latest, other)| [Some(latest), other]).flatten()
    }

    /// The one port that has this LID.
    pub fn holder(&self, lid: u32) -> Option<PortId> {
        if self.virtual_ports.has_lids() {
            let mut holders = self.holders(lid);
            return holders.next().filter(|_| holders.next().is_none());
        }
        self.by_lid.get(&lid).and_then(|&(latest, other)| other.is_none().then_some(latest))
    }

    /// The port at which a MAD to `target` arrives.
    pub fn resolve(&self, target: &Target) -> Option<PortId> {
        self.resolve_ref(target.borrowed())
    }

    #[inline]
    pub(super) fn resolve_ref(&self, target: TargetRef) -> Option<PortId> {
        self.walk(target).or_else(|| self.loose_routes.get(&target.into()).copied())
    }

    /// What to call a node: its [name](Self::name), with its GUID if that does not tell it from the
    /// others. The text is from the wire, and is not escaped.
    pub fn label(&self, id: NodeId) -> String {
        let node = &self[id];
        match self.name(id) {
            Some(name) if node.has_namesake => format!("{name} ({})", node.guid),
            Some(name) => name.to_string(),
            None if node.is_stand_in() => "the capturing host".into(),
            None => node.guid.to_string(),
        }
    }

    /// A port by its number, if the node has it.
    pub fn port(&self, node: NodeId, number: u8) -> Option<PortId> {
        self[node].port_numbers().contains(&number).then_some(node.port(number))
    }

    #[inline]
    pub(super) fn walk(&self, target: TargetRef) -> Option<PortId> {
        let start = match target.start {
            Start::Local => self.origin?,
            Start::Lid(lid) => self.holder(lid)?,
            Start::Remote => return None,
        };
        let hop = |at: PortId, &exit| self[at.node].ports.get(usize::from(exit))?.peer;
        target.ports.iter().try_fold(start, hop)
    }

    pub(super) fn add_node(&mut self, identity: &Identity) -> Option<NodeId> {
        let ports = self.port_count + usize::from(identity.port_count) + 1;
        self.port_count = Some(ports).filter(|&ports| ports <= MAX_PORTS)?;
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node::new(identity));
        self.by_guid.extend((!self[id].is_stand_in()).then_some((identity.guid, id)));
        Some(id)
    }

    pub(super) fn name_stand_in(&mut self, id: NodeId, identity: &Identity) {
        let node = &mut self.nodes[id.index()];
        let mut ports = std::mem::take(&mut node.ports).into_vec();
        self.port_count += usize::from(identity.port_count) + 1 - ports.len();
        ports.resize(usize::from(identity.port_count) + 1, Port::default());
        (node.guid, node.kind, node.ports) = (identity.guid, identity.kind, ports.into());
        self.by_guid.insert(identity.guid, id);
    }

    pub(super) fn forget_states(&mut self) {
        self.virtual_ports.forget_states();
        for port in self.nodes.iter_mut().flat_map(|node| &mut node.ports) {
            (port.state, port.was_active, port.is_recovering) = (None, false, false);
        }
    }

    pub(super) fn add_loose_route(&mut self, target: Target, port: PortId) {
        if self.loose_routes.len() < MAX_LOOSE_ROUTES {
            self.loose_routes.insert(target, port);
        }
    }

    /// Nothing says which of them crossed a link that has changed.
    pub(super) fn forget_loose_routes(&mut self) {
        if !self.loose_routes.is_empty() {
            self.loose_routes = HashMap::default();
        }
    }

    pub(super) fn has_room_for_lids(&self) -> bool {
        self.by_lid.len() < MAX_LIDS
    }

    /// Replaces the LIDs of a port. Others that have them keep them.
    pub(super) fn assign(&mut self, port: PortId, lids: Option<Lids>) {
        for lid in std::mem::replace(&mut self[port].lids, lids).into_iter().flat_map(Lids::range) {
            match self.physical_holders(lid).find(|&holder| holder != port) {
                Some(other) => self.by_lid.insert(lid, (other, None)),
                None => self.by_lid.remove(&lid),
            };
        }
        for lid in lids.into_iter().flat_map(Lids::range) {
            self.by_lid.insert(lid, (port, self.physical_holders(lid).next()));
        }
    }

    /// A node that is gone no longer competes for a LID.
    pub(super) fn give_up_duplicate_lids(&mut self, node: NodeId) {
        for port in self[node].end_ports().map(|number| node.port(number)) {
            if self[port].lids.is_some_and(|lids| self.holders(lids.base).count() > 1) {
                self.assign(port, None);
            }
        }
    }

    pub(super) fn mark_namesakes(&mut self) {
        let mut first_with = HashMap::default();
        for index in 0..self.nodes.len() {
            let Some(name) = self.name(NodeId(index as u32)).cloned() else { continue };
            let first = *first_with.entry(name).or_insert(index);
            self.nodes[index].has_namesake = first != index;
            self.nodes[first].has_namesake = first != index;
        }
    }
}

impl Index<NodeId> for Topology {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Topology {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Index<PortId> for Topology {
    type Output = Port;

    fn index(&self, id: PortId) -> &Port {
        &self[id.node].ports[usize::from(id.number)]
    }
}

impl IndexMut<PortId> for Topology {
    fn index_mut(&mut self, id: PortId) -> &mut Port {
        &mut self[id.node].ports[usize::from(id.number)]
    }
}
