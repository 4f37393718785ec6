//! Nodes and their ports.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use mad_codec::Guid;
use mad_codec::ib::smp::{NodeType, PortState};

use super::facts::Identity;
use super::forwarding::Forwarding;
use super::{Abilities, Moment, Rate};

/// A node's older spells of answering are joined into one beyond this many.
const MAX_SPELLS: usize = 16;

/// A node of one [`Topology`](super::Topology). IDs rise in the order of discovery.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) u32);

impl NodeId {
    /// One of the node's ports.
    pub(super) fn port(self, number: u8) -> PortId {
        PortId { node: self, number }
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A port of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct PortId {
    /// The node.
    pub node: NodeId,
    /// The port's number, which is 0 for a switch's own.
    pub number: u8,
}

/// The LIDs of a port.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lids {
    /// The first, or 0 if the port has none.
    pub base: u32,
    /// The port has two to this power.
    pub lmc: Option<u8>,
}

impl Lids {
    /// No link header has room for more.
    pub(super) const MAX: u32 = 0xff_ffff;
    pub(super) const MAX_LMC: u8 = 7;

    /// Whether an InfiniBand port can have this LID. Multicast LIDs start at 0xc000.
    pub(super) fn is_unicast(lid: u32) -> bool {
        (1..0xc000).contains(&lid)
    }

    /// Those that the port is known to have.
    pub fn range(self) -> RangeInclusive<u32> {
        let more = (1 << self.lmc.unwrap_or(0).min(Self::MAX_LMC)) - 1;
        // For a base of 0 this is empty.
        self.base.max(1)..=if self.base == 0 { 0 } else { self.base.saturating_add(more) }
    }
}

impl fmt::Display for Lids {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self.range().end() {
            last if last == self.base => write!(f, "{last}"),
            last => write!(f, "{}-{last}", self.base),
        }
    }
}

/// What is known of a port. `None` stands for what the capture has not revealed.
#[derive(Debug, Clone, Default)]
pub struct Port {
    /// Its GUID, unless it is an external port of a switch.
    pub guid: Option<Guid>,
    /// Its LIDs, likewise.
    pub lids: Option<Lids>,
    /// Its logical state.
    pub state: Option<PortState>,
    /// The port at the other end of its link.
    pub peer: Option<PortId>,
    /// The rates that it could have.
    pub abilities: Option<Abilities>,
    pub(super) rate: Option<Rate>,
    /// Whether a rate of QDR is really FDR10.
    pub(super) fdr10: Option<bool>,
    /// When its state or peer last changed.
    pub changed: Moment,
    pub(super) link_confirmed: Moment,
    pub(super) lids_confirmed: Moment,
    /// The last frame at which it got another link or LID, or fell. Older routes may not fit it.
    pub(super) placed: u64,
    /// The last frame at which it left Active or lost its link.
    pub(super) fell: u64,
    /// Whether it checks the P_Keys of packets, if it is an external port of a switch.
    pub enforces_partitions: Option<bool>,
    pub(super) was_active: bool,
    /// Whether it fell, or was Down, and has not been Active since.
    pub(super) is_recovering: bool,
    /// Whether it had its LIDs before the capture saw any given to it.
    pub came_with_lids: bool,
    /// Whether its neighbour has the GUID of another node.
    pub(super) faces_duplicate: bool,
}

impl Port {
    /// The width and speed that the port gives for its link.
    pub fn rate(&self) -> Option<Rate> {
        Some(self.rate?.with_fdr10(self.fdr10 == Some(true)))
    }

    /// Whether this is one of its own LIDs. Those of its virtual ports are not.
    pub(crate) fn has_lid(&self, lid: u32) -> bool {
        self.lids.is_some_and(|lids| lids.range().contains(&lid))
    }

    /// Whether it may have a link that the capture does not show.
    pub(crate) fn leads_to_the_unknown(&self) -> bool {
        let was_lost = self.state.is_none() && self.link_confirmed != Moment::default();
        self.peer.is_none() && self.inactive_state().is_none() && !was_lost
    }

    /// Its state, if that is known and does not pass data.
    pub fn inactive_state(&self) -> Option<PortState> {
        self.state.filter(|&state| !is_active(state))
    }
}

pub(super) fn is_active(state: PortState) -> bool {
    matches!(state, PortState::Active | PortState::ActiveDefer)
}

/// What is known of a node. `None` stands for what the capture has not revealed.
#[derive(Debug, Clone)]
pub struct Node {
    /// Its GUID, which is 0 for a [stand-in](Self::is_stand_in).
    pub guid: Guid,
    /// The GUID of the system that it is part of.
    pub system_guid: Guid,
    /// An adapter, a switch or a router.
    pub kind: NodeType,
    /// Its maker's OUI.
    pub vendor_id: u32,
    /// Its maker's number for it.
    pub device_id: u16,
    /// Its revision.
    pub revision: u32,
    /// Its NodeDescription, unescaped. [`Topology::name`](super::Topology::name) is what to call it.
    pub description: Option<Arc<str>>,
    /// Whether it is a switch with an enhanced port 0.
    pub enhanced_port0: Option<bool>,
    /// Whether the last link that led to it is gone.
    pub is_cut_off: bool,
    /// By number, so entry 0 is in use only on a switch.
    pub(super) ports: Box<[Port]>,
    pub(super) forwarding: Forwarding,
    /// How many P_Keys each external port of a switch can hold.
    pub(super) key_capacity: Option<u16>,
    pub(super) speed_fields: Option<u8>,
    pub(super) has_namesake: bool,
    /// When it lost a link and to which node, if that is since reach was last judged.
    pub(super) lost_link: Option<(Moment, NodeId)>,
    /// Whether known links led to it when reach was last judged.
    pub(super) was_connected: bool,
    /// An earlier switch of the same subnet.
    pub(super) joined_to: Option<NodeId>,
    spells: Vec<Spell>,
}

impl Node {
    pub(super) fn new(identity: &Identity) -> Self {
        Self {
            guid: identity.guid,
            system_guid: identity.system_guid,
            kind: identity.kind,
            vendor_id: identity.vendor_id,
            device_id: identity.device_id,
            revision: identity.revision,
            description: None,
            enhanced_port0: None,
            is_cut_off: false,
            ports: vec![Port::default(); usize::from(identity.port_count) + 1].into(),
            forwarding: Forwarding::default(),
            key_capacity: None,
            speed_fields: None,
            has_namesake: false,
            lost_link: None,
            was_connected: false,
            joined_to: None,
            spells: Vec::new(),
        }
    }

    /// Whether it is the host of a wire capture, of which only the link is known.
    #[inline]
    pub fn is_stand_in(&self) -> bool {
        self.guid.0 == 0
    }

    /// Whether it is a switch.
    pub fn is_switch(&self) -> bool {
        self.kind == NodeType::Switch
    }

    /// Whether it is known to choose among several ports for one LID, by load or by a hash.
    pub fn routes_adaptively(&self) -> bool {
        self.forwarding.is_adaptive == Some(true)
    }

    /// Whether it forwards by NVIDIA's own tables, which the model does not follow.
    pub fn has_vendor_tables(&self) -> bool {
        self.forwarding.has_vendor_tables
    }

    /// How many external ports it has.
    pub fn port_count(&self) -> u8 {
        (self.ports.len() - 1) as u8
    }

    /// The numbers of the ports that can have a GUID and LIDs.
    pub fn end_ports(&self) -> RangeInclusive<u8> {
        if self.is_switch() { 0..=0 } else { 1..=self.port_count() }
    }

    /// The numbers of all its ports.
    pub fn port_numbers(&self) -> RangeInclusive<u8> {
        *self.end_ports().start()..=self.port_count()
    }

    pub(super) fn asked(&mut self) {
        if let Some(spell) = self.spells.last_mut() {
            spell.ends_in_silence = true;
        }
    }

    pub(super) fn heard(&mut self, frame: u64, previous_sweep: u64) {
        let first = self
            .spells
            .pop_if(|spell| spell.last >= previous_sweep)
            .map_or(frame, |spell| spell.first);
        self.spells.push(Spell { first, last: frame, ends_in_silence: false });
        if self.spells.len() > MAX_SPELLS {
            self.spells[1].first = self.spells[0].first;
            self.spells.remove(0);
        }
    }

    /// Whether it answered within `frames`, and had not fallen silent by `frame`.
    pub(super) fn was_answering(&self, frames: &RangeInclusive<u64>, frame: u64) -> bool {
        self.spells.iter().any(|spell| {
            let overlaps = spell.first <= *frames.end() && spell.last >= *frames.start();
            overlaps && (spell.last > frame || !spell.ends_in_silence)
        })
    }
}

/// A run of sweeps in each of which a node answered.
#[derive(Debug, Clone)]
struct Spell {
    first: u64,
    last: u64,
    /// Whether the node was asked after its last answer.
    ends_in_silence: bool,
}
