//! The virtual ports of adapters, and the ways to find one.
//!
//! No open source says which bits of VPortInfo's modifier hold the index. So the modifier as a whole
//! tells the virtual ports of one physical port apart, and their indexes stay unknown.

use std::collections::BTreeMap;

use foldhash::HashMap;
use mad_codec::Guid;
use mad_codec::ib::smp::PortState;

use super::node::is_active;
use super::{PortId, Stamp, Topology};

/// A VPortState can alter all of one physical port's, so this bounds the work for a packet.
pub(super) const MAX_PER_PORT: usize = 2048;
const MAX_VIRTUAL_PORTS: usize = 1 << 18;
/// Of each virtual port. Beyond it, the oldest are forgotten.
const MAX_SPELLS: usize = 8;

/// A virtual port's physical port, and the modifier with which VPortInfo asks for it.
pub(super) type Slot = (PortId, u32);

/// A port that a function of an adapter has, behind a physical one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct VirtualPort {
    /// The physical port.
    pub port: PortId,
    /// The modifier with which VPortInfo asks for it.
    pub modifier: u32,
    /// Its GUID, unless it has been given none.
    pub guid: Option<Guid>,
    /// The LID that it has to itself. One that shares another's LID has none, nor has one that is down.
    pub lid: Option<u32>,
    /// `None` if it may have gone down since it last answered.
    pub(super) state: Option<PortState>,
    pub(crate) confirmed: Stamp,
    /// The last frame at which it was found to have gone down.
    pub(super) fell: u64,
    spells: Vec<Spell>,
}

/// What was known of a virtual port from a frame on.
#[derive(Debug, Clone, Copy)]
struct Spell {
    since: u64,
    is_active: bool,
    lid: Option<u32>,
}

impl VirtualPort {
    pub(super) fn slot(&self) -> Slot {
        (self.port, self.modifier)
    }

    /// The last frame at which it got another LID, or became or ceased to be Active.
    pub(crate) fn changed(&self) -> u64 {
        self.spells.last().map_or(0, |spell| spell.since)
    }

    fn note_spell(&mut self, since: u64) {
        let (is_active, lid) = (self.state.is_some_and(is_active), self.lid);
        if self.spells.last().is_none_or(|last| (last.is_active, last.lid) != (is_active, lid)) {
            if self.spells.len() == MAX_SPELLS {
                self.spells.remove(0);
            }
            self.spells.push(Spell { since, is_active, lid });
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct VirtualPorts {
    by_port: HashMap<PortId, BTreeMap<u32, VirtualPort>>,
    count: usize,
    pub by_guid: HashMap<Guid, Slot>,
    /// The latest holder, and another if the LID is a duplicate.
    by_lid: HashMap<u32, (Slot, Option<Slot>)>,
    /// The latest holder, even if it has given the LID up.
    last_by_lid: HashMap<u32, Slot>,
}

impl VirtualPorts {
    pub fn get(&self, (port, modifier): Slot) -> Option<&VirtualPort> {
        self.by_port.get(&port)?.get(&modifier)
    }

    pub fn get_mut(&mut self, (port, modifier): Slot) -> Option<&mut VirtualPort> {
        self.by_port.get_mut(&port)?.get_mut(&modifier)
    }

    /// `None` if it is new, and there is no room.
    pub fn get_or_add(&mut self, slot @ (port, modifier): Slot) -> Option<&mut VirtualPort> {
        if self.get(slot).is_none() {
            let siblings = self.by_port.get(&port).map_or(0, BTreeMap::len);
            (self.count < MAX_VIRTUAL_PORTS && siblings < MAX_PER_PORT).then_some(())?;
            let (guid, lid, state, confirmed, fell, spells) = Default::default();
            let new = VirtualPort { port, modifier, guid, lid, state, confirmed, fell, spells };
            self.by_port.entry(port).or_default().insert(modifier, new);
            self.count += 1;
        }
        self.get_mut(slot)
    }

    #[inline]
    pub fn has_lids(&self) -> bool {
        !self.by_lid.is_empty()
    }

    pub fn holders(&self, lid: u32) -> impl Iterator<Item = Slot> + use<> {
        let holders = self.by_lid.get(&lid).copied();
        holders.into_iter().flat_map(|(latest, other)| [Some(latest), other]).flatten()
    }

    /// Replaces the state and the LID of a virtual port. Others that have that LID keep it.
    pub fn update(&mut self, slot: Slot, state: Option<PortState>, lid: Option<u32>, frame: u64) {
        let Some(port) = self.get_mut(slot) else { return };
        let old = std::mem::replace(&mut port.lid, lid);
        if state == Some(PortState::Down) && port.state != state {
            port.fell = frame;
        }
        port.state = state;
        port.note_spell(frame);
        if old == lid {
            return;
        }
        if let Some(old) = old.filter(|&old| self.holders(old).any(|holder| holder == slot)) {
            match self.holders(old).find(|&holder| holder != slot) {
                Some(other) => self.by_lid.insert(old, (other, None)),
                None => self.by_lid.remove(&old),
            };
        }
        if let Some(lid) = lid {
            self.by_lid.insert(lid, (slot, self.holders(lid).next()));
            self.last_by_lid.insert(lid, slot);
        }
    }

    pub fn forget_states(&mut self) {
        self.by_port.values_mut().flat_map(BTreeMap::values_mut).for_each(|it| it.state = None);
    }
}

impl Topology {
    /// The virtual ports that were ever seen behind a physical one.
    pub fn virtual_ports(&self, port: PortId) -> impl Iterator<Item = &VirtualPort> {
        self.virtual_ports.by_port.get(&port).into_iter().flat_map(BTreeMap::values)
    }

    /// The state of a virtual port, unless it may have gone down since it last answered.
    pub fn virtual_state(&self, it: &VirtualPort) -> Option<PortState> {
        let has_fallen = self.last_fall(it.port) > it.confirmed.at.frame;
        it.state.filter(|&state| state == PortState::Down || !has_fallen)
    }

    /// Whether a virtual port is known to pass data.
    pub(crate) fn is_virtual_port_active(&self, it: &VirtualPort) -> bool {
        self.virtual_state(it).is_some_and(is_active)
    }

    /// The virtual port with this GUID, unless that is a physical port's too.
    pub fn virtual_port_with_guid(&self, guid: Guid) -> Option<&VirtualPort> {
        let slot = self.virtual_ports.by_guid.get(&guid)?;
        self.virtual_ports.get(*slot).filter(|_| !self.by_port_guid.contains_key(&guid))
    }

    /// The virtual port behind `port` that has this LID, unless the LID is that of `port` itself.
    pub fn virtual_port_with_lid(&self, port: PortId, lid: u32) -> Option<&VirtualPort> {
        let slot = self.virtual_ports.holders(lid).find(|&(holder, _)| holder == port)?;
        self.virtual_ports.get(slot).filter(|_| !self[port].has_lid(lid))
    }

    /// The virtual port that has this LID or last had it, unless its physical port has it now.
    pub(crate) fn last_virtual_holder(&self, lid: u32) -> Option<&VirtualPort> {
        let last = self.virtual_ports.get(*self.virtual_ports.last_by_lid.get(&lid)?)?;
        Some(last).filter(|last| !self[last.port].has_lid(lid))
    }

    /// Whether a virtual port was known to be Active at `frame`, and to have `lid` if that is given.
    /// `None` if nothing is known of it from that early.
    pub(crate) fn was_active(
        &self,
        it: &VirtualPort,
        lid: Option<u32>,
        frame: u64,
    ) -> Option<bool> {
        let spell = it.spells.iter().rfind(|spell| spell.since <= frame)?;
        let has_fallen = (it.confirmed.at.frame + 1..=frame).contains(&self.last_fall(it.port));
        Some(spell.is_active && !has_fallen && lid.is_none_or(|lid| spell.lid == Some(lid)))
    }
}
