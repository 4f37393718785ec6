//! Follows the forwarding tables from a port to a LID.

use mad_codec::ib::smp::PortState;

use super::forwarding::NO_PORT;
use super::{Moment, NodeId, PortId, Topology};

/// A directed route reaches no further, so no manager can route a longer path.
const MAX_HOPS: usize = 64;

/// A packet's way across one link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hop {
    /// The port by which it leaves.
    pub exit: PortId,
    /// The port by which it arrives.
    pub entry: PortId,
}

/// How a path ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum End {
    /// At the port that has the LID.
    Arrived,
    /// This switch has no route for the LID.
    NoRoute(NodeId),
    /// This port does not pass data.
    NotActive(PortId, PortState),
    /// The link of this port is gone.
    LinkLost(PortId),
    /// The path comes back to this switch.
    Loop(NodeId),
    /// At this port, which has other LIDs.
    Misdelivered(PortId),
    /// The capture does not show this switch's entry for the LID.
    UnknownRoute(NodeId),
    /// The capture does not show where this port leads.
    UnknownLink(PortId),
    /// At this port, whose LIDs the capture does not show.
    UnknownLid(PortId),
}

impl End {
    /// Whether the capture reveals too little to say if the packet arrives.
    pub fn is_unknown(self) -> bool {
        matches!(self, Self::UnknownRoute(_) | Self::UnknownLink(_) | Self::UnknownLid(_))
    }
}

/// The way that a packet takes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Path {
    /// The sender.
    pub from: PortId,
    /// The destination.
    pub lid: u32,
    /// The links that it crosses.
    pub hops: Vec<Hop>,
    /// How it ends.
    pub end: End,
    /// The latest change to a table or port along it.
    pub since: Moment,
}

impl Topology {
    /// The way that a packet from a port to a LID takes.
    pub fn trace(&self, from: PortId, lid: u32) -> Path {
        let mut hops = Vec::new();
        let (mut end, since) = self.follow(from, lid, |hop| hops.push(hop));
        let returns = |index: &usize| {
            hops[..=*index].iter().any(|hop| hop.exit.node == hops[*index].entry.node)
        };
        if let (End::Loop(_), Some(last)) = (end, (0..hops.len()).find(returns)) {
            hops.truncate(last + 1);
            end = End::Loop(hops[last].entry.node);
        }
        Path { from, lid, hops, end, since }
    }

    pub(super) fn follow(
        &self,
        from: PortId,
        lid: u32,
        mut visit: impl FnMut(Hop),
    ) -> (End, Moment) {
        let (mut at, mut since) = (from, Moment::default());
        for count in 0..MAX_HOPS {
            match self.hop(at, lid, count == 0, &mut since) {
                Ok(hop) => {
                    visit(hop);
                    at = hop.entry;
                }
                Err(end) => return (end, since),
            }
        }
        (End::Loop(at.node), since)
    }

    fn hop(&self, at: PortId, lid: u32, is_first: bool, since: &mut Moment) -> Result<Hop, End> {
        let (node, own) = (&self[at.node], self.end_port(at));
        let delivered = match self[own].lids {
            Some(lids) if lids.range().contains(&lid) => return Err(End::Arrived),
            _ if !node.is_switch() && self.virtual_port_with_lid(own, lid).is_some() => {
                return Err(End::Arrived);
            }
            Some(lids) if lids.lmc.is_some() || lids.base > lid => End::Misdelivered(own),
            _ => End::UnknownLid(own),
        };
        let exit = if node.is_switch() {
            let (number, changed) = node.forwarding.entry(lid).ok_or(End::UnknownRoute(at.node))?;
            *since = changed.max(*since);
            let exit = self.port(at.node, number).filter(|_| number != NO_PORT);
            Some(exit.ok_or(End::NoRoute(at.node))?).filter(|exit| exit.number != 0)
        } else {
            is_first.then_some(at)
        };
        let exit = exit.ok_or(delivered)?;
        *since = self[exit].changed.max(*since);
        if let Some(state) = self[exit].inactive_state() {
            return Err(End::NotActive(exit, state));
        }
        let was_linked = self[exit].link_confirmed != Moment::default();
        let entry = self[exit].peer.ok_or(match self[exit].state {
            None if was_linked => End::LinkLost(exit),
            _ => End::UnknownLink(exit),
        })?;
        *since = self[entry].changed.max(*since);
        // An Armed port takes data, and then becomes Active.
        match self[entry].inactive_state() {
            None | Some(PortState::Armed) => Ok(Hop { exit, entry }),
            Some(state) => Err(End::NotActive(entry, state)),
        }
    }
}
