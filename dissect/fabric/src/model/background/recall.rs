//! Finds who an address meant in the earlier fabric, where the input does not say otherwise.

use mad_codec::{Guid, Route};

use crate::model::{PortId, Start, Target, TargetRef, Topology};

/// A port that the earlier fabric has helped to find.
#[derive(Debug, Clone, Copy)]
pub struct Recalled<'a> {
    /// The input's if that has the node, and else the earlier one.
    pub topology: &'a Topology,
    /// The port in that topology.
    pub port: PortId,
}

impl Recalled<'_> {
    /// What to call its node.
    pub fn label(&self) -> String {
        self.topology.label(self.port.node)
    }

    pub(in crate::model) fn is_in(&self, topology: &Topology) -> bool {
        std::ptr::eq(self.topology, topology)
    }

    /// The port with this number on the same node, as `topology` has it.
    fn port_in(&self, topology: &Topology, number: u8) -> Option<PortId> {
        let own = self.is_in(topology).then_some(self.port.node);
        topology.port(own.or_else(|| self.topology.twin(self.port.node, topology))?, number)
    }
}

impl Topology {
    /// The port behind `target`. `shown` says where the input shows an address to lead, and the
    /// earlier fabric fills in the rest of the way.
    pub(in crate::model) fn recall(
        &self,
        target: TargetRef,
        shown: impl Fn(TargetRef) -> Option<PortId>,
    ) -> Option<Recalled<'_>> {
        let earlier = self.background.earlier.as_deref()?;
        let known = &earlier.topology;
        let after = |hops| {
            let port = shown(TargetRef { ports: &target.ports[..hops], ..target })?;
            Some(Recalled { topology: self, port })
        };
        let mut at = after(0).or_else(|| match target.start {
            Start::Local => Some(self.adopt(known, earlier.route_start?)),
            Start::Lid(lid) => self.former_holder(known, lid),
            Start::Remote => None,
        });
        for (hops, &exit) in target.ports.iter().enumerate() {
            // Only a switch passes an SMP on.
            let from = at.filter(|it| hops == 0 || it.topology[it.port.node].is_switch());
            at = after(hops + 1).or_else(|| self.former_peer(known, from?, exit));
        }
        at.filter(|it| !it.topology[it.port.node].is_stand_in())
    }

    /// The port that a person means, as for [`find`](Self::find), going by the earlier fabric too.
    pub fn recall_text(&self, text: &str) -> Option<Recalled<'_>> {
        let known = &self.background.earlier.as_ref()?.topology;
        let target = match known.find(text) {
            Ok((_, Some(lid))) => Target::lid(lid),
            found => match text.trim().parse::<Route<64>>() {
                Ok(route) => Target::route(&route.0[..=route.ports().len()]),
                Err(_) => return Some(self.adopt(known, found.ok()?.0)),
            },
        };
        let found = self.recall(target.borrowed(), |target| self.resolve_ref(target))?;
        Some(Recalled { port: found.topology.end_port(found.port), ..found })
    }

    /// The LID that the port which a person means had earlier, unless another has it by now.
    pub fn former_lid(&self, text: &str) -> Option<u32> {
        let (known, found) = (&self.background.earlier.as_ref()?.topology, self.recall_text(text)?);
        let lid = known[found.port_in(known, found.port.number)?].lids?.base;
        self.recall_lid(lid).map(|_| lid)
    }

    /// The port that had this LID in the earlier fabric, unless the input shows otherwise.
    pub(crate) fn recall_lid(&self, lid: u32) -> Option<Recalled<'_>> {
        self.recall(Start::Lid(lid).into(), |_| None)
    }

    /// The port that had this GUID in the earlier fabric.
    pub(crate) fn recall_guid(&self, guid: Guid) -> Option<Recalled<'_>> {
        let known = &self.background.earlier.as_ref()?.topology;
        Some(self.adopt(known, known.port_with_guid(guid)?))
    }

    /// What the background calls the owner of a port GUID, which often is its node's GUID too.
    pub(crate) fn label_of_guid(&self, guid: Guid) -> Option<String> {
        let mapped = || self.background.mapped_name(guid).map(|name| name.to_string());
        self.recall_guid(guid).map(|it| it.label()).or_else(mapped)
    }

    /// Where routes are taken to start, if only the earlier fabric says.
    pub(crate) fn assumed_route_start(&self) -> Option<Recalled<'_>> {
        let earlier = self.background.earlier.as_ref().filter(|_| self.origin.is_none())?;
        Some(self.adopt(&earlier.topology, earlier.route_start?))
    }

    fn former_holder<'a>(&'a self, known: &'a Self, lid: u32) -> Option<Recalled<'a>> {
        let port = known.holder(lid)?;
        let holder = self.adopt(known, port);
        // A virtual port's LID is never among those of its physical port.
        let was_virtual = known.virtual_port_with_lid(port, lid).is_some()
            && self.last_virtual_holder(lid).is_none();
        let has_other_lids = holder.is_in(self)
            && !was_virtual
            && self[holder.port].lids.is_some_and(|lids| !lids.range().contains(&lid));
        (!has_other_lids && self.holders(lid).next().is_none()).then_some(holder)
    }

    fn former_peer<'a>(
        &'a self,
        known: &'a Self,
        from: Recalled,
        exit: u8,
    ) -> Option<Recalled<'a>> {
        if let Some(port) = from.port_in(self, exit).and_then(|exit| self[exit].peer) {
            return Some(Recalled { topology: self, port });
        }
        let far = self.adopt(known, known[from.port_in(known, exit)?].peer?);
        let has_moved = far.is_in(self) && self[far.port].peer.is_some();
        (!has_moved).then_some(far)
    }

    /// A port of the earlier fabric, as the input has it if it does.
    fn adopt<'a>(&'a self, known: &'a Self, port: PortId) -> Recalled<'a> {
        let former = Recalled { topology: known, port };
        former.port_in(self, port.number).map_or(former, |port| Recalled { topology: self, port })
    }
}
