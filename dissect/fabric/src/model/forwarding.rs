//! Linear forwarding tables, and how they change.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::{Moment, NodeId, Stamp, Topology};

pub(super) const BLOCK_LEN: usize = 64;

/// The entry of a LID that has no route.
pub(super) const NO_PORT: u8 = 255;

/// The blocks of a switch's table that the capture has shown.
#[derive(Debug, Clone, Default)]
pub(super) struct Forwarding {
    /// The highest LID that the switch forwards.
    pub top: Option<(u32, Moment)>,
    /// The last frame that gave the top.
    pub top_confirmed: u64,
    pub blocks: HashMap<u32, Block>,
    /// The highest multicast LID that it forwards, or 0 for no limit.
    pub multicast_top: u16,
    pub is_adaptive: Option<bool>,
    /// Whether other tables stand in for the linear one.
    pub has_vendor_tables: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Block {
    pub ports: [u8; BLOCK_LEN],
    pub changed: Moment,
    pub confirmed: Stamp,
}

impl Forwarding {
    /// The entry for a LID and when it was last written, if it is known.
    pub fn entry(&self, lid: u32) -> Option<(u8, Moment)> {
        if let Some((_, changed)) = self.top.filter(|&(top, _)| lid > top) {
            return Some((NO_PORT, changed));
        }
        let block = self.blocks.get(&(lid / BLOCK_LEN as u32))?;
        Some((block.ports[lid as usize % BLOCK_LEN], block.changed))
    }

    /// The last frame that showed the entry for a LID.
    pub fn confirmed(&self, lid: u32) -> u64 {
        match self.blocks.get(&(lid / BLOCK_LEN as u32)) {
            Some(block) if self.top.is_none_or(|(top, _)| lid <= top) => block.confirmed.at.frame,
            _ => self.top_confirmed,
        }
    }

    /// The entries of a block as the switch uses them, so with none above the top.
    pub fn block(&self, number: u32) -> Option<[u8; BLOCK_LEN]> {
        let first = number * BLOCK_LEN as u32;
        let used = self.top.map(|(top, _)| top.saturating_add(1).saturating_sub(first) as usize);
        let mut ports = self.blocks.get(&number)?.ports;
        ports[used.unwrap_or(BLOCK_LEN).min(BLOCK_LEN)..].fill(NO_PORT);
        Some(ports)
    }
}

/// What is known of a switch's linear forwarding table.
pub(crate) struct RouteTable {
    /// The highest LID that it forwards or, if that is unknown, the last of its known blocks.
    pub top: u32,
    /// Each LID that has a port, in rising order.
    pub entries: Vec<(u32, u8)>,
    pub is_complete: bool,
}

impl Topology {
    /// `None` if the capture shows no part of it.
    pub(crate) fn route_table(&self, switch: NodeId) -> Option<RouteTable> {
        let forwarding = &self[switch].forwarding;
        let numbers = BTreeSet::from_iter(forwarding.blocks.keys().copied());
        let last = numbers.last()? * BLOCK_LEN as u32 + BLOCK_LEN as u32 - 1;
        let top = forwarding.top.map_or(last, |(top, _)| top);
        let entries = numbers.iter().flat_map(|&number| {
            (number * BLOCK_LEN as u32..).zip(forwarding.block(number).into_iter().flatten())
        });
        let has_port =
            |&(_, port): &(u32, u8)| port != NO_PORT && self.port(switch, port).is_some();
        let is_complete = forwarding.top.is_some()
            && (0..=top / BLOCK_LEN as u32).all(|number| numbers.contains(&number));
        Some(RouteTable { top, entries: entries.filter(has_port).collect(), is_complete })
    }

    /// Whether the capture shows a manager writing the table.
    pub(crate) fn was_routed_in_sight(&self, switch: NodeId) -> bool {
        self[switch].forwarding.blocks.values().any(|block| block.confirmed.was_set)
    }

    /// When the last part of a switch's table was changed, or first seen.
    pub(crate) fn routed_at(&self, switch: NodeId) -> Moment {
        let blocks = self[switch].forwarding.blocks.values();
        blocks.map(|block| block.changed).max().unwrap_or_default()
    }
}

/// A set of LIDs whose entries changed, and the switches at which they did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LidSet {
    /// A bit for each LID, by block.
    blocks: BTreeMap<u32, u64>,
    switches: BTreeSet<NodeId>,
}

impl LidSet {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// The LIDs, in rising order.
    pub fn lids(&self) -> impl Iterator<Item = u32> {
        self.blocks.iter().flat_map(|(block, bits)| {
            let first = block * BLOCK_LEN as u32;
            (0..BLOCK_LEN as u32)
                .filter(move |bit| bits >> bit & 1 != 0)
                .map(move |bit| first + bit)
        })
    }

    /// The LIDs, as runs.
    pub fn runs(&self) -> Vec<RangeInclusive<u32>> {
        let lids: Vec<_> = self.lids().collect();
        lids.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]).collect()
    }

    /// The switches.
    pub fn switches(&self) -> impl ExactSizeIterator<Item = NodeId> {
        self.switches.iter().copied()
    }
}

/// How known entries of forwarding tables changed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rerouting {
    /// From a port to none.
    pub lost: LidSet,
    /// From none to a port.
    pub gained: LidSet,
    /// From one port to another.
    pub moved: LidSet,
    /// When the first did.
    pub since: Moment,
}

impl Rerouting {
    /// Whether none did.
    pub fn is_empty(&self) -> bool {
        self.size() == 0
    }

    /// About how many bytes the sets take.
    pub(super) fn size(&self) -> usize {
        let sets = [&self.lost, &self.gained, &self.moved];
        sets.iter().map(|set| 32 * set.blocks.len() + 16 * set.switches.len()).sum()
    }

    pub(super) fn add(&mut self, switch: NodeId, block: u32, old: &Block, new: &Block) {
        if self.is_empty() {
            self.since = new.changed;
        }
        let mut bits = [0_u64; 3];
        for (entry, pair) in old.ports.iter().zip(&new.ports).enumerate() {
            match pair {
                (old, new) if old == new => {}
                (_, &NO_PORT) => bits[0] |= 1 << entry,
                (&NO_PORT, _) => bits[1] |= 1 << entry,
                _ => bits[2] |= 1 << entry,
            }
        }
        let sets = [&mut self.lost, &mut self.gained, &mut self.moved];
        for (set, bits) in sets.into_iter().zip(bits).filter(|&(_, bits)| bits != 0) {
            *set.blocks.entry(block).or_default() |= bits;
            set.switches.insert(switch);
        }
    }
}
