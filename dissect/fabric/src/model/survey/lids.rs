//! Which port has which LID.

use super::Survey;
use crate::model::facts::PortReport;
use crate::model::{Change, Contradiction, Lids, Moment, PortId, Target};

pub(super) const MAX_SHARING: usize = 1 << 16;

impl Survey {
    pub(super) fn report_lids(&mut self, port: PortId, report: &PortReport, by_set: bool) {
        if report.is_unicast && report.lids.lmc <= Some(Lids::MAX_LMC) {
            self.claim(port, report.lids, by_set);
        } else {
            self.contradict(Contradiction::ImpossibleLid { port, lid: report.lids.base });
        }
    }

    /// The port answered to this LID, which may be any of those that it has.
    pub(super) fn answer_to_lid(&mut self, port: PortId, lid: u32) {
        let known = self.topology[port].lids;
        match known {
            Some(lids) if lids.range().contains(&lid) => self.claim(port, lids, false),
            _ if self.topology.virtual_port_with_lid(port, lid).is_some() => {}
            Some(Lids { base, lmc: None })
                if base < lid && base >> Lids::MAX_LMC == lid >> Lids::MAX_LMC => {}
            _ => self.claim(port, Lids { base: lid, lmc: None }, false),
        }
    }

    pub(super) fn claim(&mut self, id: PortId, lids: Lids, by_set: bool) {
        let old = self.topology[id].lids;
        self.topology[id].lids_confirmed = self.now;
        if old == Some(lids) {
            return;
        }
        if !self.topology.has_room_for_lids() {
            self.left_out += 1;
            return;
        }
        let mut rivals: Vec<_> =
            lids.range().flat_map(|lid| self.topology.physical_holders(lid)).collect();
        rivals.dedup();
        for rival in rivals.into_iter().filter(|&rival| rival != id) {
            if self.are_in_two_subnets([rival, id]) {
                let has_room = self.sharing_across_subnets.len() < MAX_SHARING;
                self.sharing_across_subnets.extend(has_room.then_some([rival, id]));
            } else if self.topology[rival.node].is_stand_in()
                || !self.is_fresh(self.topology[rival].lids_confirmed)
            {
                // It may have gone, or have been given another out of sight.
                self.topology.assign(rival, None);
            } else if by_set {
                let has_room = self.sharing_a_lid.len() < MAX_SHARING;
                self.sharing_a_lid.extend(has_room.then_some([rival, id]));
            } else {
                self.report_duplicate_lid([rival, id], lids, self.now);
            }
        }
        self.topology.assign(id, Some(lids));
        self.claim_from_virtual_ports(id, lids, by_set);
        self.topology.revision += 1;
        // A stand-in's LIDs are worked out late, from routes that already have them.
        if !self.topology[id.node].is_stand_in() {
            self.topology[id].placed = self.now.frame;
        }

        let (old_base, new) = (old.map(|lids| lids.base), lids.base);
        if old_base != Some(new) {
            self.topology[id].came_with_lids = old.is_none() && !by_set;
        }
        if let Some(Lids { base: old @ 1.., lmc: Some(_) }) = old.filter(|old| old.base != new) {
            self.changes.push(Change::Lid { port: id, old, new });
        }
        for lid in lids.range() {
            self.hindsight.lids.record(lid, id, self.now.frame);
            self.catch_up(&Target::lid(lid), (old.is_none() && !by_set).then_some(id));
        }
    }

    /// Notes the LIDs that a sweep, which ended `at`, has left with two ports.
    pub fn report_shared_lids(&mut self, at: Moment) {
        for (lid, pair) in std::mem::take(&mut self.sharing_a_virtual_lid) {
            self.report_duplicate_virtual_lid(lid, pair, at);
        }
        for ports in std::mem::take(&mut self.sharing_a_lid) {
            if let Some(lids) = self.topology[ports[1]].lids {
                self.report_duplicate_lid(ports, lids, at);
            }
        }
    }

    /// Ends the capture, by which time the subnets of two capturing ports may have proved to be one.
    pub fn report_lids_across_subnets(&mut self) {
        let mut pairs = std::mem::take(&mut self.sharing_across_subnets);
        pairs.retain(|&ports| !self.are_in_two_subnets(ports));
        self.sharing_a_lid.extend(pairs);
        self.report_shared_lids(self.now);
    }

    /// Notes the first of `lids` that the first port has too, if there is one.
    fn report_duplicate_lid(&mut self, mut ports: [PortId; 2], lids: Lids, at: Moment) {
        let Some(held) = self.topology[ports[0]].lids else { return };
        if let Some(lid) = lids.range().find(|lid| held.range().contains(lid)) {
            ports.sort_unstable();
            self.contradictions.add(at, Contradiction::DuplicateLid { lid, ports });
        }
    }
}
