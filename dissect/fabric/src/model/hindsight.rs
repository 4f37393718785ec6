//! Who was behind a LID or a route at some frame, going by the whole capture.

use std::hash::Hash;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::{PortId, Start, Target, Topology};

/// Of each key. Beyond it, the middle ones are forgotten.
const MAX_HOLDERS: usize = 8;
const MAX_KEYS: usize = 1 << 19;

/// The ports that each key has led to, each from the frame at which that was seen.
#[derive(Debug)]
pub(super) struct Succession<K>(HashMap<K, Vec<(u64, Option<PortId>)>>);

impl<K> Default for Succession<K> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Hash + Eq> Succession<K> {
    pub fn record(&mut self, key: K, port: PortId, frame: u64) {
        self.note(key, Some(port), frame);
    }

    /// With `None`, the key leads nowhere from this frame on.
    pub fn note(&mut self, key: K, port: Option<PortId>, frame: u64) {
        if self.0.len() == MAX_KEYS && !self.0.contains_key(&key) {
            return;
        }
        let holders = self.0.entry(key).or_insert_with(|| vec![(frame, port)]);
        if holders.last().is_some_and(|&(_, last)| last != port) {
            holders.push((frame, port));
        }
        if holders.len() > MAX_HOLDERS {
            holders[1].1 = None;
            holders.remove(2);
        }
    }

    fn at(&self, key: &K, frame: u64) -> Option<PortId> {
        in_force(self.0.get(key)?, frame)
    }
}

/// The last port seen up to `frame`, or else the first one after it.
fn in_force(ports: &[(u64, Option<PortId>)], frame: u64) -> Option<PortId> {
    ports.get(ports.partition_point(|&(from, _)| from <= frame).saturating_sub(1))?.1
}

#[derive(Debug, Default)]
pub(super) struct Hindsight {
    pub lids: Succession<u32>,
    pub cables: Succession<PortId>,
    /// The routes that cross no link, or unknown ones.
    pub routes: Succession<Target>,
    /// Where routes start from each of these frames on. It is unknown once there is no more room.
    origins: Vec<(u64, Option<PortId>)>,
}

impl Hindsight {
    pub fn record_origin(&mut self, port: PortId, frame: u64) {
        if self.origins.len() <= MAX_KEYS {
            self.origins.push((frame, (self.origins.len() < MAX_KEYS).then_some(port)));
        }
    }

    pub fn port_behind(&self, target: &Target, frame: u64) -> Option<PortId> {
        let start = match target.start() {
            Start::Lid(lid) => self.lids.at(&lid, frame),
            Start::Local => in_force(&self.origins, frame),
            Start::Remote => None,
        };
        let hop = |at: PortId, &exit| self.cables.at(&at.node.port(exit), frame);
        let walked = start.and_then(|start| target.ports().iter().try_fold(start, hop));
        walked.or_else(|| self.routes.at(target, frame))
    }

    pub fn last_peer(&self, port: PortId) -> Option<PortId> {
        let peer = self.cables.at(&port, u64::MAX)?;
        (self.cables.at(&peer, u64::MAX) == Some(port)).then_some(peer)
    }

    /// The known exit ports of a directed route, from the last to the first.
    pub fn exits_backwards(
        &self,
        topology: &Topology,
        (target, frame): (&Target, u64),
    ) -> impl Iterator<Item = PortId> {
        let steps = std::iter::successors(target.split_last(), |(before, _)| before.split_last());
        steps.filter_map(move |(before, exit)| {
            topology.port(self.port_behind(&before, frame)?.node, exit)
        })
    }

    /// The exit port of the last node before `target` that answered within `frames`.
    pub fn last_answering(
        &self,
        topology: &Topology,
        (target, frame): (&Target, u64),
        frames: RangeInclusive<u64>,
    ) -> Option<PortId> {
        let mut exits = self.exits_backwards(topology, (target, frame));
        exits.find(|exit| topology[exit.node].was_answering(&frames, frame))
    }
}
