//! What a NodeInfo reveals: a node, and the link by which the request reached it.

use mad_codec::ib::smp::NodeType;

use super::Survey;
use crate::model::facts::Identity;
use crate::model::{Change, Contradiction, NodeId, PortId, Start, Target};

impl Survey {
    /// Returns the port at which `target` ends, unless the NodeInfo cannot be believed.
    pub(super) fn identify(&mut self, target: &Target, identity: &Identity) -> Option<PortId> {
        if !is_possible(identity) {
            self.contradict(Contradiction::ImpossibleNode);
            return None;
        }
        match (target.start(), target.ports()) {
            (Start::Local, &[exit]) if exit > 0 && !self.clients.current.has_shown_origin => {
                self.infer_origin(exit, identity)
            }
            // On a host with one capture, a later program may be the first to ask the local port.
            (Start::Local, []) if self.has_several_origins => {}
            _ => self.unmask(self.topology.walk(target.borrowed()), identity),
        }
        let exit = target.split_last().and_then(|(before, number)| {
            self.existing_port(self.topology.resolve(&before)?.node, number)
        });
        let known = self.topology.node_with_guid(identity.guid);
        if let Some(node) = known.filter(|&node| self.is_another(node, identity, exit)) {
            if let Some(exit) = exit {
                self.disconnect(exit);
                self.topology[exit].faces_duplicate = true;
            }
            self.contradict(Contradiction::DuplicateGuid { node, behind: exit });
            return None;
        }
        let id = known.or_else(|| self.add_node(identity))?;
        let node = &mut self.topology[id];
        (node.system_guid, node.revision) = (identity.system_guid, identity.revision);
        (node.vendor_id, node.device_id) = (identity.vendor_id, identity.device_id);

        let entry = id.port(identity.entry_port);
        let end_port = self.topology.end_port(entry);
        self.name_port(end_port, identity);
        if let Some(exit) = exit {
            if let Some(first) = self.topology[exit].peer.filter(|_| !self.is_free_for(exit, entry))
            {
                self.contradict(Contradiction::TwoNeighbors {
                    port: exit,
                    neighbors: [first, entry],
                });
            }
            self.connect(exit, entry);
        }
        if let Some(lid) = target.as_lid() {
            self.answer_to_lid(end_port, lid);
        } else if target.is_local() {
            self.show_origin(end_port);
        } else if self.topology.walk(target.borrowed()) != Some(entry) {
            self.hindsight.routes.record(*target, entry, self.now.frame);
            self.topology.add_loose_route(*target, entry);
        }
        // Of a node that was already known, what waited is older than what the model has.
        self.catch_up(target, known.is_none().then_some(entry));
        Some(entry)
    }

    pub(super) fn add_node(&mut self, identity: &Identity) -> Option<NodeId> {
        let node = self.topology.add_node(identity);
        match node {
            Some(node) => self.changes.push(Change::NodeFound(node)),
            None => self.left_out += 1,
        }
        node
    }

    /// Whether the node that answered with the GUID of `known` cannot be that one. A cable may have
    /// been moved since the last sweep, but within one a port has one neighbour.
    fn is_another(&self, known: NodeId, identity: &Identity, exit: Option<PortId>) -> bool {
        let node = &self.topology[known];
        if (node.kind, node.port_count()) != (identity.kind, identity.port_count) {
            return true;
        }
        let Some(exit) = exit else { return false };
        let entry = known.port(identity.entry_port);
        let still_there = self.topology[entry].peer.is_some_and(|peer| peer != exit);
        entry == exit
            || !self.is_free_for(entry, exit)
            || (still_there && self.topology[exit].faces_duplicate)
    }

    fn name_port(&mut self, port: PortId, identity: &Identity) {
        let guid = identity.port_guid;
        let old = self.topology[port].guid.replace(guid);
        if old == Some(guid) || guid.0 == 0 {
            return;
        }
        let by_guid = &mut self.topology.by_port_guid;
        if let Some(old) = old.filter(|old| by_guid.get(old) == Some(&port)) {
            by_guid.remove(&old);
        }
        let first = *by_guid.entry(guid).or_insert(port);
        if first != port {
            self.contradict(Contradiction::DuplicatePortGuid { guid, ports: [first, port] });
        }
    }
}

fn is_possible(identity: &Identity) -> bool {
    let first_port = match identity.kind {
        NodeType::Switch => 0,
        NodeType::Ca | NodeType::Router => 1,
        _ => return false,
    };
    identity.guid.0 != 0
        && identity.port_count != 0
        && (first_port..=identity.port_count).contains(&identity.entry_port)
}
