//! Who was behind a LID or a route at some frame, going by the whole capture.

use std::hash::Hash;

use foldhash::HashMap;

use super::{Fabric, PortId, Start, Target};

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
        if self.0.len() == MAX_KEYS && !self.0.contains_key(&key) {
            return;
        }
        let holders = self.0.entry(key).or_insert_with(|| vec![(frame, Some(port))]);
        if holders.last().is_some_and(|&(_, last)| last != Some(port)) {
            holders.push((frame, Some(port)));
        }
        if holders.len() > MAX_HOLDERS {
            holders[1].1 = None;
            holders.remove(2);
        }
    }

    /// The last one seen up to `frame`, or else the first one after it.
    fn at(&self, key: &K, frame: u64) -> Option<PortId> {
        let holders = self.0.get(key)?;
        holders[holders.partition_point(|&(from, _)| from <= frame).saturating_sub(1)].1
    }
}

#[derive(Debug, Default)]
pub(super) struct Hindsight {
    pub lids: Succession<u32>,
    pub cables: Succession<PortId>,
    /// The routes that cross no link, or unknown ones.
    pub routes: Succession<Target>,
}

impl Hindsight {
    fn at(&self, target: &Target, frame: u64) -> Option<PortId> {
        let start = match target.start() {
            Start::Lid(lid) => self.lids.at(&lid, frame),
            start => self.routes.at(&start.into(), frame),
        };
        let hop = |at: PortId, &exit| self.cables.at(&at.node.port(exit), frame);
        let walked = start.and_then(|start| target.ports().iter().try_fold(start, hop));
        walked.or_else(|| self.routes.at(target, frame))
    }
}

/// Where a request went.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Whereabouts {
    /// The port at which it should have arrived.
    pub port: Option<PortId>,
    /// Whether that node was answering other requests of the same sweep.
    pub answered: bool,
    /// The last node before it on a directed route that answered in the same sweep or, if none did,
    /// at any time until then. The port is the one by which the route leaves it.
    pub last_answering: Option<PortId>,
}

impl Fabric {
    /// The port behind `target` at `frame`. If the frames up to there do not reveal it, later ones do.
    pub fn port_behind(&self, target: &Target, frame: u64) -> Option<PortId> {
        self.hindsight.at(target, frame)
    }

    /// The port to which this one's link leads, or last led.
    pub fn last_peer(&self, port: PortId) -> Option<PortId> {
        let peer = self.hindsight.cables.at(&port, u64::MAX)?;
        (self.hindsight.cables.at(&peer, u64::MAX) == Some(port)).then_some(peer)
    }

    /// Where the request at `frame` went, and how far its route worked. Call [`finish`](Self::finish) first.
    pub fn whereabouts(&self, target: &Target, frame: u64) -> Whereabouts {
        let sweep = self.timeline.span_around(frame).unwrap_or(frame..=frame);
        let last_within = |frames| {
            let steps =
                std::iter::successors(target.split_last(), |(before, _)| before.split_last());
            let mut exits = steps.filter_map(|(before, exit)| {
                self.topology.port(self.port_behind(&before, frame)?.node, exit)
            });
            exits.find(|exit| self.topology[exit.node].was_answering(&frames, frame))
        };
        let port = self.port_behind(target, frame);
        Whereabouts {
            port,
            answered: port
                .is_some_and(|port| self.topology[port.node].was_answering(&sweep, frame)),
            last_answering: last_within(sweep).or_else(|| last_within(0..=frame)),
        }
    }
}
