//! Answers that the model did not believe.

use foldhash::HashMap;
use mad_codec::Guid;

use super::{Moment, NodeId, PortId};

const MAX_SIGHTINGS: usize = 1 << 12;

/// Input that is damaged, or that cannot be true together with the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Contradiction {
    /// Two ports have this LID at once. What it answers is put down to neither.
    DuplicateLid { lid: u32, ports: [PortId; 2] },
    /// The same, where one or both have it for a virtual port, whose GUID is given if it has one.
    DuplicateVirtualLid { lid: u32, ports: [PortId; 2], guids: [Option<Guid>; 2] },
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

impl Contradiction {
    /// The nodes that it is about.
    pub fn nodes(&self) -> Vec<NodeId> {
        match *self {
            Self::DuplicateLid { ports, .. }
            | Self::DuplicateVirtualLid { ports, .. }
            | Self::DuplicatePortGuid { ports, .. }
            | Self::ImpossibleLink(ports) => ports.map(|port| port.node).into(),
            Self::DuplicateGuid { node, .. } | Self::NoSuchPort { node, .. } => vec![node],
            Self::ImpossibleLid { port, .. } | Self::TwoNeighbors { port, .. } => vec![port.node],
            Self::ImpossibleNode | Self::CutShort(_) | Self::BadCrc => Vec::new(),
        }
    }
}

/// A contradiction, with how often it was seen.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sighting {
    /// When it was first seen.
    pub at: Moment,
    /// What.
    pub contradiction: Contradiction,
    /// How many times.
    pub count: u64,
}

#[derive(Debug, Default)]
pub(super) struct Contradictions {
    pub list: Vec<Sighting>,
    pub left_out: u64,
    index: HashMap<Contradiction, usize>,
}

impl Contradictions {
    pub fn add(&mut self, at: Moment, contradiction: Contradiction) {
        match self.index.get(&contradiction) {
            Some(&index) => self.list[index].count += 1,
            None if self.list.len() < MAX_SIGHTINGS => {
                self.index.insert(contradiction, self.list.len());
                self.list.push(Sighting { at, contradiction, count: 1 });
            }
            None => self.left_out += 1,
        }
    }
}
