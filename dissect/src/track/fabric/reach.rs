//! Judges which nodes the vantage point can reach. That is done between sweeps, since the tables
//! of a fabric disagree while a manager rewrites them.

use foldhash::HashMap;

use super::forwarding::{BLOCK_LEN, NO_PORT};
use super::{End, Fabric, Lids, Moment, NodeId, PortId};

/// Judging takes time that follows the fabric's size. Each packet pays for this many ports, so
/// that short sweeps of a large fabric cannot make the whole quadratic.
const PORTS_PER_PACKET: usize = 32;

/// A fabric up to this size is judged after each sweep, whatever it costs.
const FREE_PORTS: usize = 256;

const MAX_OUTAGES: usize = 1 << 17;
const MAX_UNROUTED: usize = 1 << 16;

/// Why a node was unreachable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    /// No link led to it.
    CutOff,
    /// The path to its LID ended so.
    Path(End),
}

/// A spell for which a node could not be reached from the [vantage](super::Topology::vantage).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outage {
    /// The node.
    pub node: NodeId,
    /// Its LID at the time, if that is known.
    pub lid: Option<u32>,
    /// Why, at first.
    pub cause: Cause,
    /// The first frame that shows it.
    pub since: Moment,
    /// When it was reachable again, if it was.
    pub until: Option<Moment>,
}

#[derive(Debug, Default)]
pub(super) struct Reach {
    is_stale: bool,
    credit: usize,
    /// The index of each outage that has not ended.
    open: HashMap<NodeId, usize>,
    /// LIDs that the first switch does not route and that no known port has. A node that later
    /// turns up with one was unreachable all along.
    unrouted: HashMap<u32, (NodeId, Moment)>,
    verdicts: u64,
}

impl Reach {
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    pub fn earn(&mut self) {
        self.credit = self.credit.saturating_add(PORTS_PER_PACKET);
    }

    /// How many outages have begun or ended.
    pub fn verdicts(&self) -> u64 {
        self.verdicts
    }
}

enum Verdict {
    Reachable(Moment),
    Unreachable(Cause, Moment),
    Unknown,
}

impl Fabric {
    pub(super) fn judge_reach_if_due(&mut self) {
        if !self.reach.is_stale {
            return;
        }
        let blocks = self.first_switch().map_or(0, |id| self.topology[id].forwarding.blocks.len());
        let size = self.topology.port_count + blocks * BLOCK_LEN / 4 + self.reach.unrouted.len();
        if let Some(left) = self.reach.credit.checked_sub(size.saturating_sub(FREE_PORTS)) {
            self.reach.credit = left;
            self.judge_reach();
        }
    }

    pub(super) fn judge_reach(&mut self) {
        let Some(vantage) = self.topology.vantage().filter(|_| self.reach.is_stale) else { return };
        self.reach.is_stale = false;
        let connected = self.connected_to(vantage.node);
        let cut = self.newly_cut_off(&connected);
        for index in 0..connected.len() {
            let id = NodeId(index as u32);
            let node = &mut self.topology[id];
            (node.lost_link, node.was_connected) = (None, connected[index]);
            node.is_cut_off = cut[index].is_some() || (node.is_cut_off && !connected[index]);
            if node.is_cut_off {
                self.topology.give_up_duplicate_lids(id);
            }
            self.recall_outage(id);
            let verdict = match cut[index] {
                Some(since) => Verdict::Unreachable(Cause::CutOff, since),
                None if connected[index] && id != vantage.node => self.verdict(vantage, id),
                None => Verdict::Unknown,
            };
            match verdict {
                Verdict::Reachable(at) => self.end_outage(id, at),
                Verdict::Unreachable(cause, since) => self.begin_outage(id, cause, since),
                Verdict::Unknown => {}
            }
        }
        self.note_unrouted();
    }

    fn connected_to(&self, start: NodeId) -> Vec<bool> {
        let mut connected = vec![false; self.topology.nodes().len()];
        self.flood(start, |node| !std::mem::replace(&mut connected[node.index()], true));
        connected
    }

    /// For each node that is not connected, when it or a switch before it lost its link.
    fn newly_cut_off(&self, connected: &[bool]) -> Vec<Option<Moment>> {
        let nodes = self.topology.nodes().filter(|(id, _)| !connected[id.index()]);
        // Where no known link ever led to a node, unknown ones still may.
        let losses = nodes.filter_map(|(id, node)| {
            let (at, peer) = node.lost_link?;
            (node.was_connected || connected[peer.index()]).then_some((at, id))
        });
        let mut losses: Vec<_> = losses.collect();
        losses.sort_unstable();
        let mut cut = vec![None; connected.len()];
        for (at, id) in losses.into_iter().rev() {
            self.flood(id, |node| {
                let is_new = !connected[node.index()] && cut[node.index()].is_none();
                is_new && cut[node.index()].replace(at).is_none()
            });
        }
        cut
    }

    /// Visits nodes along links and through switches, for as long as `is_new` says so.
    fn flood(&self, start: NodeId, mut is_new: impl FnMut(NodeId) -> bool) {
        let mut queue = Vec::from_iter(is_new(start).then_some(start));
        while let Some(node) = queue.pop() {
            let peers = self.topology.ports(node).filter_map(|(_, port)| Some(port.peer?.node));
            queue.extend(peers.filter(|&peer| is_new(peer) && self.topology[peer].is_switch()));
        }
    }

    /// A node is reachable if any of its ports is. One that was never Active has lost nothing.
    fn verdict(&self, vantage: PortId, node: NodeId) -> Verdict {
        let (mut verdict, mut is_certain) = (Verdict::Unknown, true);
        for (_, port) in self.topology.end_ports(node) {
            let Some(Lids { base: lid @ 1.., .. }) = port.lids else { continue };
            match self.topology.follow(vantage, lid, |_| {}) {
                (End::Arrived, at) => return Verdict::Reachable(at),
                (end, _) if end.is_unknown() => is_certain = false,
                (end, at) if port.was_active && self.was_in_service(node) => {
                    verdict = Verdict::Unreachable(Cause::Path(end), at);
                }
                _ => {}
            }
        }
        if is_certain && !matches!(verdict, Verdict::Unknown) {
            return verdict;
        }
        // Without the tables, an Active link is the best sign that a node is back.
        let outage = self.reach.open.get(&node).map(|&index| &self.timeline.outages[index]);
        let is_about_links = |outage: &&Outage| {
            matches!(
                outage.cause,
                Cause::CutOff | Cause::Path(End::NotActive(..) | End::LinkLost(_))
            )
        };
        let links = self.topology.ports(node).map(|(_, port)| port);
        let up = links.filter(|port| port.peer.is_some() && port.inactive_state().is_none());
        match outage.filter(is_about_links).and(up.map(|port| port.changed).max()) {
            Some(at) => Verdict::Reachable(at),
            None => Verdict::Unknown,
        }
    }

    /// A switch's own port is Active from the start, so its links must have been too.
    fn was_in_service(&self, node: NodeId) -> bool {
        self.topology.ports(node).any(|(id, port)| id.number != 0 && port.was_active)
    }

    fn begin_outage(&mut self, node: NodeId, cause: Cause, since: Moment) {
        let outages = &mut self.timeline.outages;
        if self.reach.open.contains_key(&node) {
            return;
        }
        if outages.len() == MAX_OUTAGES {
            self.timeline.left_out += 1;
            return;
        }
        let mut lids = self.topology.end_ports(node).filter_map(|(_, port)| port.lids);
        let lid = lids.find(|lids| lids.base != 0).map(|lids| lids.base);
        self.reach.open.insert(node, outages.len());
        self.reach.verdicts += 1;
        outages.push(Outage { node, lid, cause, since, until: None });
    }

    fn end_outage(&mut self, node: NodeId, at: Moment) {
        if let Some(index) = self.reach.open.remove(&node) {
            let outage = &mut self.timeline.outages[index];
            outage.until = Some(if at > outage.since { at } else { self.now });
            self.reach.verdicts += 1;
        }
    }

    fn recall_outage(&mut self, node: NodeId) {
        let ports = self.topology.end_ports(node).filter(|(_, port)| port.came_with_lids);
        let unrouted = ports
            .filter_map(|(_, port)| port.lids)
            .find_map(|lids| self.reach.unrouted.remove(&lids.base));
        if let Some((switch, since)) = unrouted {
            self.begin_outage(node, Cause::Path(End::NoRoute(switch)), since);
        }
    }

    fn first_switch(&self) -> Option<NodeId> {
        let vantage = self.topology.vantage()?;
        let ends = [Some(vantage), self.topology[vantage].peer].into_iter().flatten();
        ends.map(|port| port.node).find(|&node| self.topology[node].is_switch())
    }

    fn note_unrouted(&mut self) {
        let Some(switch) = self.first_switch() else { return };
        let (topology, earlier) = (&self.topology, std::mem::take(&mut self.reach.unrouted));
        let table = &topology[switch].forwarding;
        let lids = 1..=table.top.map_or(Lids::MAX, |(top, _)| top);
        let entries = table.blocks.iter().flat_map(|(number, block)| {
            let entries = (number * BLOCK_LEN as u32..).zip(block.ports);
            entries.filter(|&(_, port)| port == NO_PORT).map(|(lid, _)| (lid, block.changed))
        });
        self.reach.unrouted = entries
            .filter(|&(lid, _)| lids.contains(&lid) && topology.holders(lid).next().is_none())
            .map(|(lid, since)| (lid, earlier.get(&lid).copied().unwrap_or((switch, since))))
            .take(MAX_UNROUTED)
            .collect();
    }
}
