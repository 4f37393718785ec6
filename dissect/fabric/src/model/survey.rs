//! Builds the topology from facts, and notes what they change or contradict.

mod identity;
mod lids;
mod origin;
mod virtual_lids;
mod virtual_ports;

use std::sync::Arc;

use foldhash::HashMap;
use mad_codec::Text;
use mad_codec::ib::smp::PortState;

use super::clients::Clients;
use super::contradictions::Contradictions;
use super::facts::{Fact, PortReport, SwitchReport};
use super::forwarding::{BLOCK_LEN, Block};
use super::hindsight::Hindsight;
use super::node::is_active;
use super::{
    Change, Contradiction, Lids, Moment, NodeId, PortId, Rate, Rerouting, Stamp, Target, TargetRef,
    Topology,
};

/// Enough for 2,700 switches that each route 49,151 LIDs.
const MAX_BLOCKS: usize = 1 << 21;
const MAX_UNPLACED: usize = 1 << 17;

/// The topology, and what it takes to keep it up to date.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub topology: Topology,
    pub hindsight: Hindsight,
    pub contradictions: Contradictions,
    /// What has changed, until the other models take it.
    pub changes: Vec<Change>,
    /// How known routes have changed, likewise.
    pub rerouting: Rerouting,
    /// Facts that there was no room for.
    pub left_out: u64,
    /// The frame that the facts come from.
    pub now: Moment,
    /// The first frame of the latest sweep.
    pub sweep_start: u64,
    clients: Clients,
    has_several_origins: bool,
    unplaced: Unplaced,
    /// Pairs of ports to which Sets have given one LID, perhaps on the way to others.
    sharing_a_lid: Vec<[PortId; 2]>,
    /// Pairs with one LID that no links join so far.
    sharing_across_subnets: Vec<[PortId; 2]>,
    /// As `sharing_a_lid`, where one or both are virtual ports.
    sharing_a_virtual_lid: Vec<(u32, [virtual_lids::Claimant; 2])>,
    censuses: virtual_ports::Censuses,
}

/// Facts about targets that no NodeInfo has identified yet, each with its source.
#[derive(Debug, Default)]
struct Unplaced {
    by_target: HashMap<Target, Vec<(Option<u32>, Fact)>>,
    count: usize,
}

impl Survey {
    /// Takes in what `target`, which is at `place` if that is known, says. Returns its place now.
    pub fn learn(
        &mut self,
        target: TargetRef,
        place: Option<PortId>,
        fact: Fact,
        by_set: bool,
    ) -> Option<PortId> {
        match (fact, place) {
            (Fact::Node(identity), _) => return self.identify(&target.into(), &identity),
            (fact, Some(place)) => self.apply(place, fact, by_set),
            (fact, None) => self.postpone(target.into(), None, fact),
        }
        place
    }

    /// The capture goes on at an earlier time, so a state that differs from now on has not changed.
    pub fn forget_states(&mut self) {
        self.topology.forget_states();
        self.censuses.clear();
        self.unplaced = Unplaced::default();
    }

    pub fn contradict(&mut self, contradiction: Contradiction) {
        self.contradictions.add(self.now, contradiction);
    }

    /// Whether something was seen so lately that it must still be true.
    fn is_fresh(&self, seen: Moment) -> bool {
        seen.frame >= self.sweep_start && seen.time.0.abs_diff(self.now.time.0) < Stamp::FRESH_NANOS
    }

    /// Keeps a fact until `awaited` is identified. It is about `about`, or else about `awaited`.
    fn postpone(&mut self, awaited: Target, about: Option<u32>, fact: Fact) {
        let is_duplicate = |lid| self.topology.holders(lid).next().is_some();
        if awaited.as_lid().is_some_and(is_duplicate) {
            return;
        }
        if self.unplaced.count == MAX_UNPLACED {
            self.left_out += std::mem::take(&mut self.unplaced).count as u64;
        }
        self.unplaced.count += 1;
        self.unplaced.by_target.entry(awaited).or_default().push((about, fact));
    }

    /// Applies what waited for `target` if its place is given, and drops it otherwise.
    fn catch_up(&mut self, target: &Target, place: Option<PortId>) {
        let Some(mut facts) = self.unplaced.by_target.remove(target) else { return };
        self.unplaced.count -= facts.len();
        let Some(place) = place else { return };
        facts.retain(|(_, fact)| !self.is_outdated(place, fact));
        for (about, fact) in facts {
            if let Some(place) = about.map_or(Some(place), |lid| self.topology.holder(lid)) {
                self.apply(place, fact, false);
            }
        }
    }

    /// Whether a fact that had to wait is about a port of which another address has told since.
    fn is_outdated(&self, place: PortId, fact: &Fact) -> bool {
        let port = match *fact {
            Fact::Port(0, _) | Fact::State(0, ..) => Some(self.topology.end_port(place)),
            Fact::Port(number, _) | Fact::State(number, ..) => {
                self.topology.port(place.node, number)
            }
            _ => None,
        };
        port.is_some_and(|port| self.topology[port].state.is_some())
    }

    fn apply(&mut self, place: PortId, fact: Fact, by_set: bool) {
        let node = place.node;
        match fact {
            Fact::Description(text) => self.describe(node, &text),
            Fact::Switch(report) if self.topology[node].is_switch() => {
                self.report_switch(node, report)
            }
            Fact::Adaptive(is_on) => self.topology[node].forwarding.is_adaptive = Some(is_on),
            Fact::VendorTable { is_adaptive, replaces_linear } => {
                let forwarding = &mut self.topology[node].forwarding;
                forwarding.has_vendor_tables |= replaces_linear;
                // A switch may keep its tables while adaptive routing is off, so its own word wins.
                forwarding.is_adaptive = forwarding.is_adaptive.or(is_adaptive.then_some(true));
            }
            Fact::Routes(number, ports) if self.topology[node].is_switch() => {
                self.route(node, number, ports, by_set);
            }
            Fact::Port(number, report) => {
                if let Some(port) = self.numbered_port(place, number) {
                    self.report_port(port, &report, by_set);
                }
            }
            Fact::State(number, state, lanes) => {
                if let Some(port) = self.numbered_port(place, number) {
                    let rate = self.topology[port].rate;
                    let rate = rate.map(|rate| Rate { lanes: lanes.unwrap_or(rate.lanes), ..rate });
                    self.report_link(port, state, rate, by_set);
                }
            }
            Fact::AlreadyActive(number) => {
                if let Some(port) = self.numbered_port(place, number) {
                    self.report_link(port, PortState::Active, None, by_set);
                }
            }
            Fact::Fdr10(number, active) => {
                if let Some(port) = self.numbered_port(place, number) {
                    self.topology[port].fdr10 = Some(active);
                }
            }
            Fact::Virtual(fact) => self.report_virtual(self.topology.end_port(place), fact, by_set),
            Fact::Link { port, to_lid, to_port } => {
                let Some(far) = self.topology.holder(to_lid) else {
                    let from = self.topology[self.topology.end_port(place)].lids;
                    return self.postpone(Target::lid(to_lid), from.map(|lids| lids.base), fact);
                };
                let ends = (self.numbered_port(place, port), self.numbered_port(far, to_port));
                if let (Some(near), Some(far)) = ends {
                    self.connect(near, far);
                }
            }
            Fact::Node(_) | Fact::Switch(_) | Fact::Routes(..) => {}
        }
    }

    /// To an adapter, port 0 means the one by which the MAD arrived.
    fn numbered_port(&mut self, place: PortId, number: u8) -> Option<PortId> {
        if number == 0 {
            return Some(self.topology.end_port(place));
        }
        self.existing_port(place.node, number)
    }

    fn existing_port(&mut self, node: NodeId, number: u8) -> Option<PortId> {
        let port = self.topology.port(node, number);
        if port.is_none() {
            self.contradict(Contradiction::NoSuchPort { node, number });
        }
        port
    }

    fn describe(&mut self, node: NodeId, text: &Text<64>) {
        let name = text.to_string();
        let known = &mut self.topology[node].description;
        if name.is_empty() || known.as_deref() == Some(&name) {
            return;
        }
        let new = Arc::<str>::from(name);
        if let Some(old) = known.replace(Arc::clone(&new)) {
            self.changes.push(Change::Renamed { node, old, new });
        }
    }

    fn report_switch(&mut self, id: NodeId, report: SwitchReport) {
        let switch = &mut self.topology[id];
        switch.enhanced_port0 = Some(report.enhanced_port0);
        switch.key_capacity = Some(report.key_capacity);
        let forwarding = &mut switch.forwarding;
        forwarding.multicast_top = report.multicast_top;
        forwarding.is_adaptive = report.is_adaptive.or(forwarding.is_adaptive);
        forwarding.top_confirmed = self.now.frame;
        if forwarding.top.is_none_or(|(old, _)| old != report.top) {
            forwarding.top = Some((report.top, self.now));
            self.topology.revision += 1;
        }
    }

    fn route(&mut self, switch: NodeId, number: u32, ports: [u8; BLOCK_LEN], was_set: bool) {
        let confirmed = Stamp { at: self.now, was_set };
        let block = Block { ports, changed: self.now, confirmed };
        let has_room = self.topology.block_count < MAX_BLOCKS;
        match self.topology[switch].forwarding.blocks.get_mut(&number) {
            Some(known) if known.ports == ports => return known.confirmed.renew(confirmed),
            Some(known) => {
                let old = std::mem::replace(known, block.clone());
                known.confirmed.was_set |= old.confirmed.was_set;
                self.rerouting.add(switch, number, &old, &block);
            }
            None if has_room && number <= Lids::MAX / BLOCK_LEN as u32 => {
                self.topology[switch].forwarding.blocks.insert(number, block);
                self.topology.block_count += 1;
            }
            None => self.left_out += 1,
        }
        self.topology.revision += 1;
    }

    fn report_port(&mut self, port: PortId, report: &PortReport, by_set: bool) {
        let is_end_port = self.topology.end_port(port) == port;
        if is_end_port {
            self.topology[port.node].speed_fields = Some(report.speed_fields);
        }
        // The link comes first, since a new LID lets in the facts that waited for it.
        self.report_port_link(port, report, by_set);
        if is_end_port {
            if report.manager_lid != 0 {
                self.topology.manager_lid = Some(report.manager_lid);
            }
            // A port that is down may keep a LID that has since gone to another.
            if report.state != PortState::Down || port.number == 0 {
                self.report_lids(port, report, by_set);
            }
        }
    }

    fn report_port_link(&mut self, port: PortId, report: &PortReport, by_set: bool) {
        // PortState means nothing on a switch's port 0, unless that is an enhanced one.
        if port.number == 0
            && self.topology[port.node].enhanced_port0 != Some(true)
            && !is_active(report.state)
        {
            return;
        }
        // Where a node lacks a field, its bits are reserved and so zero.
        let fields = self.topology[port.node].speed_fields.map_or(2, usize::from);
        self.topology[port].abilities = Some(report.abilities.with_speed_fields(fields));
        self.topology[port].enforces_partitions = Some(report.enforces_partitions);
        self.report_link(port, report.state, report.rates[fields], by_set);
        if port.number != 0
            && self.topology[port].state.is_some_and(|state| state != PortState::Down)
            && !self.topology[port].faces_duplicate
            && let Some((guid, number)) = report.neighbor
            && let Some(neighbor) = self.topology.node_with_guid(guid)
            && let Some(far) = self.existing_port(neighbor, number)
            && self.is_free_for(far, port)
        {
            self.connect(port, far);
        }
    }

    fn report_link(&mut self, id: PortId, state: PortState, rate: Option<Rate>, by_set: bool) {
        if matches!(state, PortState::NoChange | PortState::Other(_)) {
            return;
        }
        let (now, port) = (self.now, &mut self.topology[id]);
        let old = port.state.replace(state);
        let fell = old.is_some_and(is_active) && !is_active(state);
        let recovered = port.is_recovering && is_active(state);
        port.is_recovering = (port.is_recovering || fell || state == PortState::Down) && !recovered;
        port.was_active |= is_active(state);
        if fell {
            (port.fell, port.placed) = (now.frame, now.frame);
        }
        let since = port.changed;
        if old != Some(state) {
            port.changed = now;
            self.topology.revision += 1;
        }
        // The steps by which a manager brings a port up are no news.
        let came_up = old == Some(PortState::Down) && state != PortState::Down;
        if let Some(old) = old.filter(|_| fell || recovered || came_up) {
            self.changes.push(Change::PortState { port: id, old, new: state, by_set, since });
        }
        let port = &mut self.topology[id];
        if state == PortState::Down {
            port.faces_duplicate = false;
            self.disconnect(id);
        } else if let Some(new) = rate.filter(|_| id.number != 0)
            && let Some(old) = port.rate.replace(new).filter(|&old| old != new)
        {
            let [old, new] = [old, new].map(|rate| rate.with_fdr10(port.fdr10 == Some(true)));
            self.changes.push(Change::Rate { port: id, old, new });
        }
    }

    /// Whether `port` has no link that this sweep has seen to lead elsewhere than to `peer`.
    fn is_free_for(&self, port: PortId, peer: PortId) -> bool {
        let port = &self.topology[port];
        port.peer.is_none_or(|known| known == peer) || !self.is_fresh(port.link_confirmed)
    }

    fn connect(&mut self, near: PortId, far: PortId) {
        if near == far || near.number == 0 || far.number == 0 {
            return self.contradict(Contradiction::ImpossibleLink([near, far]));
        }
        let is_new = self.topology[near].peer != Some(far);
        if is_new {
            self.disconnect(near);
            self.disconnect(far);
            self.changes.push(Change::LinkFound([near, far]));
            self.join_subnets(near.node, far.node);
            self.topology.revision += 1;
        }
        for (id, peer) in [(near, far), (far, near)] {
            let port = &mut self.topology[id];
            (port.link_confirmed, port.faces_duplicate) = (self.now, false);
            if is_new {
                (port.peer, port.changed, port.placed) = (Some(peer), self.now, self.now.frame);
                port.state.take_if(|state| *state == PortState::Down);
                self.hindsight.cables.record(id, peer, self.now.frame);
            }
        }
    }

    fn disconnect(&mut self, near: PortId) {
        let Some(far) = self.topology[near].peer else { return };
        for (id, peer) in [(near, far), (far, near)] {
            let port = &mut self.topology[id];
            (port.peer, port.changed) = (None, self.now);
            (port.fell, port.placed) = (self.now.frame, self.now.frame);
            self.topology[id.node].lost_link = Some((self.now, peer.node));
        }
        // What the far end last said no longer holds.
        self.topology[far].state = None;
        self.topology.forget_loose_routes();
        self.changes.push(Change::LinkLost([near, far]));
        self.topology.revision += 1;
    }
}
