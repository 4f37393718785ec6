//! A LID that a virtual port and another port both claim.

use super::Survey;
use super::lids::MAX_SHARING;
use crate::model::virtual_ports::Slot;
use crate::model::{Contradiction, Lids, Moment, PortId, Target};

/// A physical port, or the virtual port behind it that has this modifier.
pub(super) type Claimant = (PortId, Option<u32>);

impl Survey {
    pub(super) fn claim_for_virtual_port(&mut self, slot: Slot, lid: u32, by_set: bool) {
        let (port, modifier) = slot;
        // The port answered to this LID, which was then taken for its own.
        if modifier != 0 && self.topology[port].lids == Some(Lids { base: lid, lmc: None }) {
            self.topology.assign(port, None);
        }
        let physical = self.topology.physical_holders(lid).filter(|&rival| rival != port);
        let siblings = self.topology.virtual_ports.holders(lid).filter(|&rival| rival != slot);
        let rivals = physical.map(|it| (it, None)).chain(siblings.map(|it| (it.0, Some(it.1))));
        for rival in rivals {
            self.contest(lid, [rival, (port, Some(modifier))], by_set);
        }
        self.catch_up(&Target::lid(lid), None);
    }

    /// A physical port has got `lids`, of which virtual ports elsewhere may have some.
    pub(super) fn claim_from_virtual_ports(&mut self, port: PortId, lids: Lids, by_set: bool) {
        for lid in lids.range() {
            for rival in self.topology.virtual_ports.holders(lid).filter(|it| it.0 != port) {
                self.contest(lid, [(rival.0, Some(rival.1)), (port, None)], by_set);
            }
        }
    }

    /// The second has just claimed a LID that the first had. The rules are those for physical ports.
    fn contest(&mut self, lid: u32, pair @ [rival, new]: [Claimant; 2], by_set: bool) {
        if self.are_in_two_subnets([rival.0, new.0]) {
            return;
        }
        match rival {
            (port, Some(modifier)) if !self.is_surely_up((port, modifier)) => {
                self.update_virtual_port((port, modifier), None, None);
            }
            (port, None)
                if self.topology[port.node].is_stand_in()
                    || !self.is_fresh(self.topology[port].lids_confirmed) =>
            {
                self.topology.assign(port, None);
            }
            _ if by_set => {
                let has_room = self.sharing_a_virtual_lid.len() < MAX_SHARING;
                self.sharing_a_virtual_lid.extend(has_room.then_some((lid, pair)));
            }
            _ => self.report_duplicate_virtual_lid(lid, pair, self.now),
        }
    }

    /// Notes the LID if both still have it.
    pub(super) fn report_duplicate_virtual_lid(
        &mut self,
        lid: u32,
        mut pair: [Claimant; 2],
        at: Moment,
    ) {
        pair.sort_unstable();
        let topology = &self.topology;
        let virtual_port =
            |(port, modifier): Claimant| topology.virtual_ports.get((port, modifier?));
        let has_it = |claimant: Claimant| match virtual_port(claimant) {
            Some(it) => it.lid == Some(lid) && topology.virtual_state(it).is_some(),
            None => topology[claimant.0].has_lid(lid),
        };
        if pair.into_iter().all(has_it) {
            let (ports, guids) = (pair.map(|it| it.0), pair.map(|it| virtual_port(it)?.guid));
            self.contradictions.add(at, Contradiction::DuplicateVirtualLid { lid, ports, guids });
        }
    }
}
