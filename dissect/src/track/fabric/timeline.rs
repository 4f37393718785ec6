//! What happened to the fabric. Each list is bounded, and what does not fit is counted.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::HashMap;
use hashlink::LinkedHashMap;
use mad_codec::Guid;
use mad_codec::ib::smp::PortState;

use super::{Moment, NodeId, Outage, PortId, Rate, SetRecord, Sweep};

const MAX_EVENTS: usize = 1 << 18;
const MAX_FINDINGS: usize = 1 << 12;

/// The history of a fabric, in its [`Detail`](super::Detail). Each list is in the order in which its
/// entries came to light.
#[derive(Debug, Default)]
pub struct Timeline {
    /// Sweeps, and other spells of management traffic.
    pub sweeps: Vec<Sweep>,
    /// The frames of each sweep, also where the sweeps themselves are not kept.
    pub(super) spans: Vec<RangeInclusive<u64>>,
    /// Changes to nodes, ports and links, and traps.
    pub events: Vec<Event>,
    /// Spells for which a node was unreachable.
    pub outages: Vec<Outage>,
    /// What the model did not believe.
    pub findings: Vec<Finding>,
    /// Sets that were answered with an error.
    pub refusals: Vec<SetRecord>,
    /// Sets that altered something or may have, with [`Detail::Sets`](super::Detail::Sets).
    pub sets: Vec<SetRecord>,
    /// How many entries of these lists, and facts about the fabric, were past a limit.
    pub left_out: u64,
    finding_index: HashMap<Contradiction, usize>,
    first_troubles: BTreeMap<PortId, Change>,
    /// The latest change, and how many there have been that differ from the one before.
    latest: Option<Change>,
    news: usize,
}

/// A change, at the frame that revealed it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub at: Moment,
    /// What.
    pub change: Change,
    /// How many times in a row.
    pub count: u64,
}

/// Something that happened to a node, a port or a link.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// A node answered for the first time.
    NodeFound(NodeId),
    /// A link was seen for the first time, or again after it was lost.
    LinkFound([PortId; 2]),
    /// The first of these ports is Down, or leads elsewhere.
    LinkLost([PortId; 2]),
    /// A port fell from Active, left Down, or became Active after either.
    PortState { port: PortId, old: PortState, new: PortState, by_set: bool },
    /// A port's link has another width or speed.
    Rate { port: PortId, old: Rate, new: Rate },
    /// A port has another base LID, or with 0 none.
    Lid { port: PortId, old: u32, new: u32 },
    /// A node has another description.
    Renamed { node: NodeId, old: Arc<str>, new: Arc<str> },
    /// The port with this LID sent a trap.
    Trap { lid: u32, number: u16, name: Option<&'static str> },
}

/// A contradiction, with how often it was seen.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// When it was first seen.
    pub at: Moment,
    /// What.
    pub contradiction: Contradiction,
    /// How many times.
    pub count: u64,
}

/// Input that is damaged, or that cannot be true together with the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Contradiction {
    /// Two ports have this LID at once. What it answers is put down to neither.
    DuplicateLid { lid: u32, ports: [PortId; 2] },
    /// A second node, which is left out, has the GUID of this one. It is `behind` that port.
    DuplicateGuid { node: NodeId, behind: Option<PortId> },
    /// In one sweep, this port led to two others. The later link is kept.
    TwoNeighbors { port: PortId, neighbors: [PortId; 2] },
    /// Two ports have this GUID.
    DuplicatePortGuid { guid: Guid, ports: [PortId; 2] },
    /// An answer is about a port beyond those that the node has.
    NoSuchPort { node: NodeId, number: u8 },
    /// A NodeInfo has GUID 0, an unknown type, no ports, or arrived by a port that it lacks.
    ImpossibleNode,
    /// A link joins a port to itself, or ends at port 0.
    ImpossibleLink([PortId; 2]),
    /// A port's LID is not unicast, or its LMC is too large.
    ImpossibleLid { port: PortId, lid: u32 },
    /// An answer ends before this attribute does.
    CutShort(&'static str),
    /// An answer has a wrong ICRC.
    BadCrc,
}

impl Change {
    /// Whether a port fell from Active.
    pub fn is_fall(&self) -> bool {
        matches!(*self, Self::PortState { old, .. } if super::node::is_active(old))
    }

    fn troubled_port(&self) -> Option<PortId> {
        match *self {
            Self::PortState { port, .. } if self.is_fall() => Some(port),
            Self::LinkLost([port, _]) => Some(port),
            _ => None,
        }
    }
}

impl Contradiction {
    /// The nodes that it is about.
    pub fn nodes(&self) -> Vec<NodeId> {
        match *self {
            Self::DuplicateLid { ports, .. }
            | Self::DuplicatePortGuid { ports, .. }
            | Self::ImpossibleLink(ports) => ports.map(|port| port.node).into(),
            Self::DuplicateGuid { node, .. } | Self::NoSuchPort { node, .. } => vec![node],
            Self::ImpossibleLid { port, .. } | Self::TwoNeighbors { port, .. } => vec![port.node],
            Self::ImpossibleNode | Self::CutShort(_) | Self::BadCrc => Vec::new(),
        }
    }
}

impl Timeline {
    /// A number that two frames share if they lie in one sweep, or between the same two. It is odd
    /// in a sweep, and half of it is then the sweep's index.
    pub fn section(&self, frame: u64) -> usize {
        let index = self.spans.partition_point(|span| *span.end() < frame);
        2 * index + usize::from(self.spans.get(index).is_some_and(|span| span.contains(&frame)))
    }

    /// The frames of the sweep that `frame` lies in.
    pub(super) fn span_around(&self, frame: u64) -> Option<RangeInclusive<u64>> {
        self.spans.get(self.section(frame) / 2).filter(|span| span.contains(&frame)).cloned()
    }

    /// The sweep of a [`section`](Self::section).
    pub fn sweep_of(&self, section: usize) -> Option<&Sweep> {
        self.sweeps.get(section / 2).filter(|_| section % 2 == 1)
    }

    /// The outages, grouped where they have one cause and begin and end in the same sweeps.
    pub fn outage_groups(&self) -> Vec<Vec<&Outage>> {
        let mut groups = LinkedHashMap::<_, Vec<_>>::new();
        for outage in &self.outages {
            let until = outage.until.map(|until| self.section(until.frame));
            groups
                .entry((self.section(outage.since.frame), outage.cause, until))
                .or_insert_with(Vec::new)
                .push(outage);
        }
        let mut groups: Vec<_> = groups.into_iter().map(|(_, group)| group).collect();
        groups.sort_by_key(|group| group[0].since);
        groups.iter_mut().for_each(|group| group.sort_by_key(|outage| outage.lid));
        groups
    }

    /// For each port that has fallen from Active or lost its link, the first such change.
    pub fn first_troubles(&self) -> impl Iterator<Item = (PortId, &Change)> {
        self.first_troubles.iter().map(|(&port, change)| (port, change))
    }

    /// The refused Set whose response is this frame. An Omni-Path Set has a record for each block.
    pub fn refused_at(&self, response_frame: u64) -> &[SetRecord] {
        let first = self.refusals.partition_point(|set| set.at.frame < response_frame);
        let rest = &self.refusals[first..];
        &rest[..rest.partition_point(|set| set.at.frame == response_frame)]
    }

    /// A number that rises with each new event or contradiction, kept or not.
    pub(super) fn news(&self) -> usize {
        self.news + self.findings.len()
    }

    pub(super) fn note(&mut self, at: Moment, change: Change, keep: bool) {
        if let Some(port) = change.troubled_port() {
            self.first_troubles.entry(port).or_insert_with(|| change.clone());
        }
        let is_repeat = self.latest.replace(change.clone()).as_ref() == Some(&change);
        self.news += usize::from(!is_repeat);
        let has_room = self.events.len() < MAX_EVENTS;
        match self.events.last_mut() {
            _ if !keep => {}
            Some(last) if is_repeat && last.change == change => last.count += 1,
            _ if has_room => self.events.push(Event { at, change, count: 1 }),
            _ => self.left_out += 1,
        }
    }

    pub(super) fn contradict(&mut self, at: Moment, contradiction: Contradiction) {
        match self.finding_index.get(&contradiction) {
            Some(&index) => self.findings[index].count += 1,
            None if self.findings.len() < MAX_FINDINGS => {
                self.finding_index.insert(contradiction, self.findings.len());
                self.findings.push(Finding { at, contradiction, count: 1 });
            }
            None => self.left_out += 1,
        }
    }
}
