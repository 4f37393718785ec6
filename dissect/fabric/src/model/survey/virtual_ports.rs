//! Follows virtual ports as they come and go.
//!
//! A VPortState gives states by index, and the indexes are unknown. When it shows that some virtual
//! port went down, all of that physical port's are in doubt. Each is cleared by its next VPortInfo,
//! and once as many are cleared as the table has up, the rest are down.

use foldhash::HashMap;
use mad_codec::Guid;
use mad_codec::ib::smp::PortState;

use super::Survey;
use crate::model::facts::{VirtualReport, Virtualization};
use crate::model::virtual_ports::{MAX_PER_PORT, Slot};
use crate::model::{Contradiction, PortId, Stamp};

const BLOCK_LEN: usize = u128::BITS as usize;
const MAX_CENSUSES: usize = 1 << 16;

/// What each physical port has said of its virtual ports as a whole.
pub(super) type Censuses = HashMap<PortId, Census>;

#[derive(Debug, Default)]
pub(super) struct Census {
    top: Option<u16>,
    /// The modifier of each block of VPortState, and a bit for each entry that is up.
    blocks: Vec<(u32, u128)>,
    has_doubts: bool,
}

impl Census {
    /// How many are up, if every block has been seen. Index 0 is left out: whichever bits hold the
    /// index, modifier 0 means that one, so it is never in doubt.
    fn others_up(&self) -> Option<usize> {
        let others = |&(modifier, up): &(u32, u128)| (up >> u32::from(modifier == 0)).count_ones();
        (self.blocks.len() > usize::from(self.top?) / BLOCK_LEN)
            .then(|| self.blocks.iter().map(others).sum::<u32>() as usize)
    }
}

impl Survey {
    #[cold]
    pub(super) fn report_virtual(&mut self, port: PortId, fact: Virtualization, by_set: bool) {
        match fact {
            Virtualization::Top(None) => {
                self.censuses.remove(&port);
                self.take_down(self.slots(port, |_, _| true));
            }
            Virtualization::Top(top) => self.census(port).into_iter().for_each(|it| it.top = top),
            Virtualization::Port(report) => self.report_virtual_port(port, report, by_set),
            Virtualization::States { modifier, up } => self.report_states(port, modifier, up),
        }
    }

    fn census(&mut self, port: PortId) -> Option<&mut Census> {
        if self.censuses.len() == MAX_CENSUSES && !self.censuses.contains_key(&port) {
            self.left_out += 1;
            return None;
        }
        Some(self.censuses.entry(port).or_default())
    }

    fn report_virtual_port(&mut self, port: PortId, report: VirtualReport, by_set: bool) {
        let VirtualReport { modifier, state, guid, lid } = report;
        let slot = (port, modifier);
        let Some(known) = self.topology.virtual_ports.get_or_add(slot) else {
            self.left_out += 1;
            return;
        };
        known.confirmed.renew(Stamp { at: self.now, was_set: by_set });
        // Two that have one LID were compared when the second got it, unless one was in doubt.
        let is_news = known.lid != lid || known.state.is_none();
        self.name_virtual_port(slot, guid, state != PortState::Down);
        self.update_virtual_port(slot, Some(state), lid);
        if let Some(lid) = lid.filter(|_| is_news) {
            self.claim_for_virtual_port(slot, lid, by_set);
        }
        self.settle_doubts(port);
    }

    fn name_virtual_port(&mut self, slot: Slot, guid: Option<Guid>, is_up: bool) {
        let ports = &mut self.topology.virtual_ports;
        let old = ports.get_mut(slot).and_then(|it| std::mem::replace(&mut it.guid, guid));
        if let Some(old) = old.filter(|old| ports.by_guid.get(old) == Some(&slot)) {
            ports.by_guid.remove(&old);
        }
        let Some(guid) = guid else { return };
        let earlier = *ports.by_guid.entry(guid).or_insert(slot);
        if !is_up {
            return;
        }
        ports.by_guid.insert(guid, slot);
        let mut rival = self.topology.by_port_guid.get(&guid).copied();
        rival.take_if(|rival| !self.is_fresh(self.topology[*rival].lids_confirmed));
        if earlier.0 != slot.0 && self.is_surely_up(earlier) {
            rival = Some(earlier.0);
        } else if earlier != slot {
            // A guest takes its GUID along when it moves.
            self.take_down(vec![earlier]);
        }
        if let Some(rival) = rival.filter(|&rival| rival != slot.0) {
            let ports = [rival.min(slot.0), rival.max(slot.0)];
            self.contradict(Contradiction::DuplicatePortGuid { guid, ports });
        }
    }

    /// Whether a virtual port has said so lately that it is up, that it must still be.
    pub(super) fn is_surely_up(&self, slot: Slot) -> bool {
        self.topology.virtual_ports.get(slot).is_some_and(|it| {
            self.topology.virtual_state(it).is_some_and(|state| state != PortState::Down)
                && self.is_fresh(it.confirmed.at)
        })
    }

    fn report_states(&mut self, port: PortId, modifier: u32, up: u128) {
        let known_up = self.slots(port, is_another_up);
        let Some(census) = self.census(port) else { return };
        let before = census.blocks.iter().position(|&(known, _)| known == modifier);
        let before = before.map_or(0, |index| census.blocks.swap_remove(index).1);
        let has_room = census.blocks.len() < MAX_PER_PORT / BLOCK_LEN;
        census.blocks.extend(has_room.then_some((modifier, up)));

        let has_fallen = (before & !up) >> u32::from(modifier == 0) != 0;
        if has_fallen || census.others_up().is_some_and(|count| count < known_up.len()) {
            census.has_doubts = true;
            for slot in known_up {
                let lid = self.topology.virtual_ports.get(slot).and_then(|it| it.lid);
                self.update_virtual_port(slot, None, lid);
            }
        }
        if modifier == 0 && up & 1 == 0 {
            self.take_down(vec![(port, 0)]);
        }
        self.settle_doubts(port);
    }

    fn settle_doubts(&mut self, port: PortId) {
        let census = self.censuses.get(&port).filter(|census| census.has_doubts);
        let up = census.and_then(Census::others_up);
        if up.is_some_and(|up| self.slots(port, is_another_up).len() >= up) {
            self.censuses.entry(port).and_modify(|census| census.has_doubts = false);
            self.take_down(self.slots(port, |modifier, state| modifier != 0 && state.is_none()));
        }
    }

    /// The virtual ports of `port` whose modifier and state pass a test.
    fn slots(&self, port: PortId, test: fn(u32, Option<PortState>) -> bool) -> Vec<Slot> {
        let all = self.topology.virtual_ports(port);
        let passed = all.filter(|it| test(it.modifier, self.topology.virtual_state(it)));
        passed.map(|it| it.slot()).collect()
    }

    fn take_down(&mut self, slots: Vec<Slot>) {
        for slot in slots {
            self.update_virtual_port(slot, Some(PortState::Down), None);
        }
    }

    pub(super) fn update_virtual_port(
        &mut self,
        slot: Slot,
        state: Option<PortState>,
        lid: Option<u32>,
    ) {
        let (ports, frame) = (&mut self.topology.virtual_ports, self.now.frame);
        let old = ports.get(slot).and_then(|it| it.lid);
        ports.update(slot, state, lid, frame);
        if old == lid {
            return;
        }
        for lid in old.into_iter().chain(lid) {
            let holder = self.topology.holders(lid).find(|&holder| holder == slot.0);
            self.hindsight.lids.note(lid, holder.or(self.topology.holder(lid)), frame);
        }
        self.topology.revision += 1;
    }
}

fn is_another_up(modifier: u32, state: Option<PortState>) -> bool {
    modifier != 0 && state.is_some_and(|state| state != PortState::Down)
}
