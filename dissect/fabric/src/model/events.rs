//! What happened to nodes, ports and links.

use std::sync::Arc;

use mad_codec::ib::smp::PortState;

use super::node::is_active;
use super::{Moment, NodeId, PortId, Rate};

const MAX_EVENTS: usize = 1 << 18;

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
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Change {
    /// A node answered for the first time.
    NodeFound(NodeId),
    /// A link was seen for the first time, or again after it was lost.
    LinkFound([PortId; 2]),
    /// The first of these ports is Down, or leads elsewhere.
    LinkLost([PortId; 2]),
    /// A port fell from Active, left Down, or became Active after either. It was `old` from `since`.
    PortState { port: PortId, old: PortState, new: PortState, by_set: bool, since: Moment },
    /// A port's link has another width or speed.
    Rate { port: PortId, old: Rate, new: Rate },
    /// A port has another base LID, or with 0 none.
    Lid { port: PortId, old: u32, new: u32 },
    /// A node has another description.
    Renamed { node: NodeId, old: Arc<str>, new: Arc<str> },
    /// The port with this LID sent a trap.
    Trap { lid: u32, number: u16, name: Option<&'static str> },
}

impl Change {
    /// Whether a port fell from Active.
    pub fn is_fall(&self) -> bool {
        matches!(*self, Self::PortState { old, .. } if is_active(old))
    }
}

/// Every change, in the order in which they came to light.
#[derive(Debug, Default)]
pub(super) struct Events {
    pub list: Vec<Event>,
    pub left_out: u64,
}

impl Events {
    pub fn add(&mut self, at: Moment, change: &Change) {
        let has_room = self.list.len() < MAX_EVENTS;
        match self.list.last_mut() {
            Some(last) if last.change == *change => last.count += 1,
            _ if has_room => self.list.push(Event { at, change: change.clone(), count: 1 }),
            _ => self.left_out += 1,
        }
    }
}
