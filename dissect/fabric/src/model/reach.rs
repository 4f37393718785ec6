//! Judges which nodes the vantage point can reach. That is done between sweeps, since the tables
//! of a fabric disagree while a manager rewrites them.

use foldhash::HashMap;

use super::forwarding::{BLOCK_LEN, NO_PORT};
use super::{End, Lids, Moment, NodeId, Port, PortId, Topology};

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

/// A spell for which a port with a LID could not be reached from the [vantage](super::Topology::vantage).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outage {
    /// The node.
    pub node: NodeId,
    /// The number of the port, which is 0 for a switch.
    pub port: u8,
    /// Its LID at the time, if that is known.
    pub lid: Option<u32>,
    /// Why, at first.
    pub cause: Cause,
    /// The first frame that shows it.
    pub since: Moment,
    /// When it was reachable again, if it was.
    pub until: Option<Moment>,
}

impl Outage {
    /// The port that could not be reached.
    pub fn port_id(&self) -> PortId {
        self.node.port(self.port)
    }
}

#[derive(Debug, Default)]
pub(super) struct Reach {
    pub outages: Vec<Outage>,
    pub left_out: u64,
    /// How many outages have begun or ended.
    pub verdicts: u64,
    /// How often a change went unjudged for lack of time.
    pub skipped: u64,
    /// Whether the capture ends while the forwarding tables are being rewritten.
    pub ignores_tables: bool,
    /// The revision of the topology that was judged last.
    judged: u64,
    credit: usize,
    /// The index of each outage that has not ended.
    open: HashMap<PortId, usize>,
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
        } else {
            self.skipped += 1;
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
        }
        for (id, node) in topology.nodes() {
            let is_known =
                |port: &Port| port.guid.is_some() || port.link_confirmed != Moment::default();
            for (end, port) in
                topology.end_ports(id).filter(|(_, port)| node.is_switch() || is_known(port))
            {
                self.recall_outage(topology, end);
                // A host with several ports stays connected when one of them loses its switch.
                let behind = port.peer.and_then(|peer| cut[peer.node.index()]);
                let is_unplugged = !node.is_switch()
                    && port.peer.is_none()
                    && port.link_confirmed != Moment::default();
                let verdict = match cut[id.index()].or(behind) {
                    Some(since) => Verdict::Unreachable(Cause::CutOff, since),
                    None if !connected[id.index()] || id == vantage.node => Verdict::Unknown,
                    None if is_unplugged => Verdict::Unreachable(Cause::CutOff, port.changed),
                    None => self.verdict(topology, vantage, end),
                };
                match verdict {
                    Verdict::Reachable(at) => self.end_outage(end, at, now),
                    Verdict::Unreachable(cause, since) => {
                        self.begin_outage(topology, end, cause, since)
                    }
                    Verdict::Unknown => {}
                }
            }
        }
        self.note_unrouted(topology);
    }

    /// A port that was never Active has lost nothing.
    fn verdict(&self, topology: &Topology, vantage: PortId, id: PortId) -> Verdict {
        if let Some(Lids { base: lid @ 1.., .. }) = topology[id].lids {
            match topology.follow(vantage, lid, |_| {}) {
                (End::Arrived, at) => return Verdict::Reachable(at),
                (End::NotActive(port, _), _) if !topology[port].was_active => {}
                (End::NoRoute(_) | End::Loop(_) | End::Misdelivered(_), _)
                    if self.ignores_tables => {}
                (end, at)
                    if !end.is_unknown() && links_of(topology, id).any(|port| port.was_active) =>
                {
                    return Verdict::Unreachable(Cause::Path(end), at);
                }
                _ => {}
            }
        }
        // Without the tables, an Active link is the best sign that a node is back.
        let outage = self.open.get(&id).map(|&index| &self.outages[index]);
        let is_about_links = |outage: &&Outage| {
            matches!(
                outage.cause,
                Cause::CutOff | Cause::Path(End::NotActive(..) | End::LinkLost(_))
            )
        };
        let up = links_of(topology, id)
            .filter(|port| port.peer.is_some() && port.inactive_state().is_none());
        match outage.filter(is_about_links).and(up.map(|port| port.changed).max()) {
            Some(at) => Verdict::Reachable(at),
            None => Verdict::Unknown,
        }
    }

    fn begin_outage(&mut self, topology: &Topology, id: PortId, cause: Cause, since: Moment) {
        if self.open.contains_key(&id) {
            return;
        }
        if self.outages.len() == MAX_OUTAGES {
            self.left_out += 1;
            return;
        }
        let lid = topology[id].lids.map(|lids| lids.base).filter(|&lid| lid != 0);
        self.open.insert(id, self.outages.len());
        self.verdicts += 1;
        self.outages.push(Outage {
            node: id.node,
            port: id.number,
            lid,
            cause,
            since,
            until: None,
        });
    }

    fn end_outage(&mut self, id: PortId, at: Moment, now: Moment) {
        if let Some(index) = self.open.remove(&id) {
            let outage = &mut self.outages[index];
            outage.until = Some(if at > outage.since { at } else { now });
            self.verdicts += 1;
        }
    }

    fn recall_outage(&mut self, topology: &Topology, id: PortId) {
        let lids = topology[id].lids.filter(|_| topology[id].came_with_lids);
        if let Some((switch, since)) = lids.and_then(|lids| self.unrouted.remove(&lids.base)) {
            self.begin_outage(topology, id, Cause::Path(End::NoRoute(switch)), since);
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

/// The ports by which an end port is reached: itself, or a switch's external ones.
fn links_of(topology: &Topology, end: PortId) -> impl Iterator<Item = &Port> {
    let is_link = move |id: PortId| if end.number == 0 { id.number != 0 } else { id == end };
    topology.ports(end.node).filter(move |&(id, _)| is_link(id)).map(|(_, port)| port)
}

fn first_switch(topology: &Topology) -> Option<NodeId> {
    let vantage = topology.vantage()?;
    let ends = [Some(vantage), topology[vantage].peer].into_iter().flatten();
    ends.map(|port| port.node).find(|&node| topology[node].is_switch())
}
