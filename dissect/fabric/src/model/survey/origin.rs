//! The port at which directed routes start.
//!
//! An SMP to the local port never reaches the wire. In such a capture the host is known only by its
//! link, so a node with no GUID stands in for it until some answer says who it is.

use mad_codec::ib::smp::NodeType;
use mad_codec::{Guid, MadView};
use mad_dissect::link::{Address, Link};

use super::Survey;
use crate::model::facts::Identity;
use crate::model::forwarding::BLOCK_LEN;
use crate::model::{Lids, NodeId, PortId};

impl Survey {
    /// Takes each directed-route SMP that starts at a capturing port.
    #[inline]
    pub fn meet_client(&mut self, mad: &MadView) {
        self.clients.meet(mad.tid(), !mad.is_response(), self.has_several_origins);
        if let Some(origin) = self.clients.current.origin {
            self.start_routes_at(origin);
        }
    }

    /// The current client has shown that it runs at `port`.
    pub(super) fn show_origin(&mut self, port: PortId) {
        (self.clients.current.origin, self.clients.current.has_shown_origin) = (Some(port), true);
        self.start_routes_at(port);
        if self.topology.local_port.replace(port) != Some(port) {
            self.topology.revision += 1;
        }
    }

    #[inline]
    fn start_routes_at(&mut self, port: PortId) {
        let earlier = self.topology.origin.replace(port);
        if earlier == Some(port) {
            return;
        }
        self.hindsight.record_origin(port, self.now.frame);
        if earlier.is_some() {
            self.has_several_origins = true;
            self.topology.forget_loose_routes();
            self.unplaced = Default::default();
        }
    }

    /// Finds the port with number `exit` from which one hop led to `neighbor`, for a client that has
    /// not asked its own port.
    pub(super) fn infer_origin(&mut self, exit: u8, neighbor: &Identity) {
        let far = self.topology.node_with_guid(neighbor.guid);
        let known =
            far.and_then(|far| self.topology[self.topology.port(far, neighbor.entry_port)?].peer);
        let inherited = self.topology.origin.and_then(|it| self.topology.port(it.node, exit));
        let origin = match (known.filter(|port| port.number == exit), inherited) {
            (Some(port), _) => port,
            (None, Some(port)) if self.topology[port].peer.is_none() => port,
            _ => {
                let Some(node) = self.add_node(&Identity::of_unknown_host(exit)) else { return };
                node.port(exit)
            }
        };
        self.show_origin(self.topology.end_port(origin));
    }

    /// If `port` belongs to a stand-in, makes that the node which has answered there.
    pub(super) fn unmask(&mut self, port: Option<PortId>, identity: &Identity) {
        let is_same_port = |port: &PortId| port.number == identity.entry_port;
        let Some(port) =
            port.filter(|port| self.topology[port.node].is_stand_in()).filter(is_same_port)
        else {
            return;
        };
        let Some(known) = self.topology.node_with_guid(identity.guid) else {
            return self.topology.name_stand_in(port.node, identity);
        };
        // It is another port of a host that is known already.
        let Some(known) = self.topology.port(known, port.number) else { return };
        if let Some(far) = self.topology[port].peer.take() {
            self.topology[far].peer = None;
            self.connect(known, far);
        }
        self.topology.assign(port, None);
        self.topology[port.node].is_cut_off = true;
        self.clients.replace_origin(port, known);
        self.topology.local_port =
            self.topology.local_port.map(|it| if it == port { known } else { it });
    }

    /// Every packet on a host's link is from it or to it, so it has the LID that no other port has.
    #[inline]
    pub fn infer_lid_from_packet(&mut self, link: &Link) {
        let Some(port) = self.stand_in().filter(|&port| self.topology[port].lids.is_none()) else {
            return;
        };
        let (Some(Address::Lid(a)), Some(Address::Lid(b))) = (link.source, link.destination) else {
            return;
        };
        let base = match [a, b].map(|lid| self.topology.holders(lid).next().is_some()) {
            [true, false] => b,
            [false, true] => a,
            _ => return,
        };
        if !self.has_several_origins && Lids::is_unicast(base) {
            self.claim(port, Lids { base, lmc: None }, false);
        }
    }

    /// A host has the LIDs that its switch sends to it.
    pub fn infer_lids_from_routes(&mut self) {
        let Some(port) = self.stand_in() else { return };
        let Some(far) = self.topology[port].peer else { return };
        let table = &self.topology[far.node].forwarding;
        let entries = table
            .blocks
            .iter()
            .flat_map(|(number, block)| (number * BLOCK_LEN as u32..).zip(block.ports));
        let is_own = |&(lid, exit): &(u32, u8)| {
            exit == far.number && table.entry(lid).is_some_and(|(exit, _)| exit == far.number)
        };
        let mut lids: Vec<_> = entries.filter(is_own).map(|(lid, _)| lid).collect();
        lids.sort_unstable();
        let Some(&base) = lids.first() else { return };
        let own = Lids { base, lmc: Some(lids.len().ilog2() as u8) };
        let is_free = |lid| self.topology.holders(lid).all(|holder| holder == port);
        if own.range().eq(lids) && own.range().all(is_free) {
            self.claim(port, own, false);
        }
    }

    #[inline]
    fn stand_in(&self) -> Option<PortId> {
        self.topology.origin.filter(|port| self.topology[port.node].is_stand_in())
    }

    /// Whether two ports may be in subnets of their own, each of which hands out the same LIDs.
    pub(super) fn are_in_two_subnets(&mut self, ports: [PortId; 2]) -> bool {
        let switches = ports.map(|port| {
            let ends = [Some(port), self.topology[port].peer].into_iter().flatten();
            ends.map(|end| end.node).find(|&node| self.topology[node].is_switch())
        });
        matches!(switches, [Some(a), Some(b)] if self.has_several_origins && self.subnet(a) != self.subnet(b))
    }

    pub(super) fn join_subnets(&mut self, a: NodeId, b: NodeId) {
        if self.topology[a].is_switch() && self.topology[b].is_switch() {
            let (a, b) = (self.subnet(a), self.subnet(b));
            self.topology[a.max(b)].joined_to = (a != b).then_some(a.min(b));
        }
    }

    /// The first switch of those that links have ever joined to this one.
    fn subnet(&mut self, mut switch: NodeId) -> NodeId {
        while let Some(parent) = self.topology[switch].joined_to {
            self.topology[switch].joined_to = self.topology[parent].joined_to.or(Some(parent));
            switch = parent;
        }
        switch
    }
}

impl Identity {
    fn of_unknown_host(port: u8) -> Self {
        Self {
            guid: Guid(0),
            system_guid: Guid(0),
            port_guid: Guid(0),
            kind: NodeType::Ca,
            port_count: port,
            entry_port: port,
            vendor_id: 0,
            device_id: 0,
            revision: 0,
        }
    }
}
