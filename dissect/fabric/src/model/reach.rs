//! Judges which nodes the vantage point can reach. That is done between sweeps, since the tables
//! of a fabric disagree while a manager rewrites them.

use foldhash::HashMap;

use super::forwarding::{BLOCK_LEN, NO_PORT};
use super::{End, Lids, Moment, NodeId, PortId, Topology};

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
    pub outages: Vec<Outage>,
    pub left_out: u64,
    /// How many outages have begun or ended.
    pub verdicts: u64,
    /// The revision of the topology that was judged last.
    judged: u64,
    credit: usize,
    /// The index of each outage that has not ended.
    open: HashMap<NodeId, usize>,
    /// LIDs that the first switch does not route and that no known port has. A node that later
    /// turns up with one was unreachable all along.
    unrouted: HashMap<u32, (NodeId, Moment)>,
}

enum Verdict {
    Reachable(Moment),
    Unreachable(Cause, Moment),
    Unknown,
}

impl Reach {
    pub fn earn(&mut self) {
        self.credit = self.credit.saturating_add(PORTS_PER_PACKET);
    }

    pub fn judge_if_due(&mut self, topology: &mut Topology, now: Moment) {
        if self.judged == topology.revision {
            return;
        }
        let blocks = first_switch(topology).map_or(0, |id| topology[id].forwarding.blocks.len());
        let size = topology.port_count + blocks * BLOCK_LEN / 4 + self.unrouted.len();
        if let Some(left) = self.credit.checked_sub(size.saturating_sub(FREE_PORTS)) {
            self.credit = left;
            self.judge(topology, now);
        }
    }

    /// Also marks the nodes that are cut off.
    pub fn judge(&mut self, topology: &mut Topology, now: Moment) {
        let is_stale = self.judged != topology.revision;
        let Some(vantage) = topology.vantage().filter(|_| is_stale) else { return };
        self.judged = topology.revision;
        let connected = connected_to(topology, vantage.node);
        let cut = newly_cut_off(topology, &connected);
        for index in 0..connected.len() {
            let id = NodeId(index as u32);
            let node = &mut topology[id];
            (node.lost_link, node.was_connected) = (None, connected[index]);
            node.is_cut_off = cut[index].is_some() || (node.is_cut_off && !connected[index]);
            if node.is_cut_off {
                topology.give_up_duplicate_lids(id);
            }
            self.recall_outage(topology, id);
            let verdict = match cut[index] {
                Some(since) => Verdict::Unreachable(Cause::CutOff, since),
                None if connected[index] && id != vantage.node => {
                    self.verdict(topology, vantage, id)
                }
                None => Verdict::Unknown,
            };
            match verdict {
                Verdict::Reachable(at) => self.end_outage(id, at, now),
                Verdict::Unreachable(cause, since) => self.begin_outage(topology, id, cause, since),
                Verdict::Unknown => {}
            }
        }
        self.note_unrouted(topology);
    }

    /// A node is reachable if any of its ports is. One that was never Active has lost nothing.
    fn verdict(&self, topology: &Topology, vantage: PortId, node: NodeId) -> Verdict {
        let (mut verdict, mut is_certain) = (Verdict::Unknown, true);
        for (_, port) in topology.end_ports(node) {
            let Some(Lids { base: lid @ 1.., .. }) = port.lids else { continue };
            match topology.follow(vantage, lid, |_| {}) {
                (End::Arrived, at) => return Verdict::Reachable(at),
                (end, _) if end.is_unknown() => is_certain = false,
                (end, at) if port.was_active && was_in_service(topology, node) => {
                    verdict = Verdict::Unreachable(Cause::Path(end), at);
                }
                _ => {}
            }
        }
        if is_certain && !matches!(verdict, Verdict::Unknown) {
            return verdict;
        }
        // Without the tables, an Active link is the best sign that a node is back.
        let outage = self.open.get(&node).map(|&index| &self.outages[index]);
        let is_about_links = |outage: &&Outage| {
            matches!(
                outage.cause,
                Cause::CutOff | Cause::Path(End::NotActive(..) | End::LinkLost(_))
            )
        };
        let links = topology.ports(node).map(|(_, port)| port);
        let up = links.filter(|port| port.peer.is_some() && port.inactive_state().is_none());
        match outage.filter(is_about_links).and(up.map(|port| port.changed).max()) {
            Some(at) => Verdict::Reachable(at),
            None => Verdict::Unknown,
        }
    }

    fn begin_outage(&mut self, topology: &Topology, node: NodeId, cause: Cause, since: Moment) {
        let outages = &mut self.outages;
        if self.open.contains_key(&node) {
            return;
        }
        if outages.len() == MAX_OUTAGES {
            self.left_out += 1;
            return;
        }
        let mut lids = topology.end_ports(node).filter_map(|(_, port)| port.lids);
        let lid = lids.find(|lids| lids.base != 0).map(|lids| lids.base);
        self.open.insert(node, outages.len());
        self.verdicts += 1;
        outages.push(Outage { node, lid, cause, since, until: None });
    }

    fn end_outage(&mut self, node: NodeId, at: Moment, now: Moment) {
        if let Some(index) = self.open.remove(&node) {
            let outage = &mut self.outages[index];
            outage.until = Some(if at > outage.since { at } else { now });
            self.verdicts += 1;
        }
    }

    fn recall_outage(&mut self, topology: &Topology, node: NodeId) {
        let ports = topology.end_ports(node).filter(|(_, port)| port.came_with_lids);
        let unrouted = ports
            .filter_map(|(_, port)| port.lids)
            .find_map(|lids| self.unrouted.remove(&lids.base));
        if let Some((switch, since)) = unrouted {
            self.begin_outage(topology, node, Cause::Path(End::NoRoute(switch)), since);
        }
    }

    fn note_unrouted(&mut self, topology: &Topology) {
        let Some(switch) = first_switch(topology) else { return };
        let earlier = std::mem::take(&mut self.unrouted);
        let table = &topology[switch].forwarding;
        let lids = 1..=table.top.map_or(Lids::MAX, |(top, _)| top);
        let entries = table.blocks.iter().flat_map(|(number, block)| {
            let entries = (number * BLOCK_LEN as u32..).zip(block.ports);
            entries.filter(|&(_, port)| port == NO_PORT).map(|(lid, _)| (lid, block.changed))
        });
        self.unrouted = entries
            .filter(|&(lid, _)| lids.contains(&lid) && topology.holders(lid).next().is_none())
            .map(|(lid, since)| (lid, earlier.get(&lid).copied().unwrap_or((switch, since))))
            .take(MAX_UNROUTED)
            .collect();
    }
}

fn connected_to(topology: &Topology, start: NodeId) -> Vec<bool> {
    let mut connected = vec![false; topology.nodes().len()];
    flood(topology, start, |node| !std::mem::replace(&mut connected[node.index()], true));
    connected
}

/// For each node that is not connected, when it or a switch before it lost its link.
fn newly_cut_off(topology: &Topology, connected: &[bool]) -> Vec<Option<Moment>> {
    let nodes = topology.nodes().filter(|(id, _)| !connected[id.index()]);
    // Where no known link ever led to a node, unknown ones still may.
    let losses = nodes.filter_map(|(id, node)| {
        let (at, peer) = node.lost_link?;
        (node.was_connected || connected[peer.index()]).then_some((at, id))
    });
    let mut losses: Vec<_> = losses.collect();
    losses.sort_unstable();
    let mut cut = vec![None; connected.len()];
    for (at, id) in losses.into_iter().rev() {
        flood(topology, id, |node| {
            let is_new = !connected[node.index()] && cut[node.index()].is_none();
            is_new && cut[node.index()].replace(at).is_none()
        });
    }
    cut
}

/// Visits nodes along links and through switches, for as long as `is_new` says so.
fn flood(topology: &Topology, start: NodeId, mut is_new: impl FnMut(NodeId) -> bool) {
    let mut queue = Vec::from_iter(is_new(start).then_some(start));
    while let Some(node) = queue.pop() {
        let peers = topology.ports(node).filter_map(|(_, port)| Some(port.peer?.node));
        queue.extend(peers.filter(|&peer| is_new(peer) && topology[peer].is_switch()));
    }
}

/// A switch's own port is Active from the start, so its links must have been too.
fn was_in_service(topology: &Topology, node: NodeId) -> bool {
    topology.ports(node).any(|(id, port)| id.number != 0 && port.was_active)
}

fn first_switch(topology: &Topology) -> Option<NodeId> {
    let vantage = topology.vantage()?;
    let ends = [Some(vantage), topology[vantage].peer].into_iter().flatten();
    ends.map(|port| port.node).find(|&node| topology[node].is_switch())
}
