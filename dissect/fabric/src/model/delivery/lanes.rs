//! Which virtual lanes the paths take. Each lane has its own credits, so lanes can break a cycle.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use mad_codec::ib::sa::PathRecord;
use mad_codec::ib::smp::{PortInfo, SlToVlMappingTable};
use mad_codec::layout::View;
use mad_codec::{Attribute, Lid, MadView, Method, Protocol};
use mad_dissect::Packet;

use super::{Routes, answered_records, find_cycle};
use crate::model::{Fabric, Lids, PortId};

/// Enough for all pairs of 360 hosts. Paths beyond it count as unknown.
const MAX_PATHS: usize = 1 << 17;

/// A switch drops the data that is mapped to this lane.
const NO_LANE: u8 = 15;

/// What the traffic says about service levels (SLs).
#[derive(Default)]
pub struct Lanes {
    /// The latest frame that gave each source, destination and SL.
    paths: HashMap<(Lid, Lid, u8), u64>,
    /// A bit for each SL that any path had.
    levels: u16,
    /// Whether the manager has set ports up for more than SL 0.
    has_prepared_levels: bool,
}

/// What becomes of a cycle of ports once lanes are told apart.
pub enum OnLanes {
    /// This cycle is left.
    Cycle(Vec<PortId>),
    /// It stays if all paths have one SL, and nothing suggests otherwise.
    LikelyCycle(Vec<PortId>),
    NoCycle,
    /// Several lanes may be in use on this cycle, and the capture lacks which path takes which.
    Unknown(Vec<PortId>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Lane {
    Known(u8),
    /// Whichever this SL is mapped to.
    OfLevel(u8),
}

impl Lanes {
    #[inline]
    pub fn observe(&mut self, packet: &Packet) {
        self.has_prepared_levels |= packet.mad.as_ref().is_some_and(prepares_levels);
        answered_records::<PathRecord>(packet, |path| _ = self.add(path, packet.frame.number));
    }

    fn add(&mut self, path: View, frame: u64) -> Option<()> {
        let destination =
            path.get(PathRecord::DLID).filter(|lid| Lids::is_unicast(lid.0.into()))?;
        let level = path.get(PathRecord::SL)?;
        let key = (path.get(PathRecord::SLID)?, destination, level);
        self.levels |= 1 << level;
        if self.paths.len() < MAX_PATHS || self.paths.contains_key(&key) {
            self.paths.insert(key, frame);
        }
        Some(())
    }

    pub fn tell_apart(&self, cycle: Vec<PortId>, routes: &Routes, fabric: &Fabric) -> OnLanes {
        if cycle.iter().all(|&exit| has_one_lane(exit, fabric)) {
            return OnLanes::Cycle(cycle);
        }
        let is_plain = !self.has_prepared_levels && self.levels.count_ones() <= 1;
        match self.follow_known_paths(routes, fabric) {
            Some(outcome) => outcome,
            None if is_plain && reach_manager_on_one_level(routes, fabric) => {
                OnLanes::LikelyCycle(cycle)
            }
            None => OnLanes::Unknown(cycle),
        }
    }

    /// `None` if the paths whose SLs are known form no cycle, but others may.
    fn follow_known_paths(&self, routes: &Routes, fabric: &Fabric) -> Option<OnLanes> {
        let topology = fabric.topology();
        let routed = routes.switches.iter().map(|&switch| topology.routed_at(switch)).max()?;
        let hosts = HashSet::from_iter(routes.hosts.iter().copied());
        let host = |lid: Lid| topology.holder(lid.0.into()).filter(|port| hosts.contains(port));
        let (mut waits_for, mut known) = (BTreeMap::<_, BTreeSet<_>>::new(), HashSet::default());
        // New routes come with new SLs.
        for (&(source, lid, level), _) in self.paths.iter().filter(|it| *it.1 > routed.frame) {
            let ends = host(source).zip(host(lid));
            let Some((from, _)) = ends.filter(|(from, to)| from != to) else { continue };
            let channels = channels(from, lid, level, fabric);
            for pair in channels.windows(2) {
                waits_for.entry(pair[0]).or_default().insert(pair[1]);
            }
            if channels.iter().all(|(_, lane)| matches!(lane, Lane::Known(_))) {
                known.insert((from, lid));
            }
        }
        let successors = |channel| waits_for.get(&channel).into_iter().flatten().copied();
        match find_cycle(waits_for.keys().copied(), successors) {
            Some(cycle) => Some(OnLanes::Cycle(cycle.into_iter().map(|(port, _)| port).collect())),
            None => (known.len() == (routes.host_lids + routes.virtual_lids) * (hosts.len() - 1))
                .then_some(OnLanes::NoCycle),
        }
    }
}

/// OpenSM writes the maps from SLs to lanes only if QoS is on. The request counts, since a port may
/// ignore its SL to the manager.
#[inline]
fn prepares_levels(mad: &MadView) -> bool {
    (mad.method(), mad.protocol()) == (Method::Set, Protocol::Subn)
        && match mad.attr_id() {
            SlToVlMappingTable::ID => true,
            PortInfo::ID => PortInfo::MASTER_SM_SL.read(mad.data()).is_some_and(|level| level != 0),
            _ => false,
        }
}

/// The port and lane by which a packet leaves each switch.
fn channels(from: PortId, lid: Lid, level: u8, fabric: &Fabric) -> Vec<(PortId, Lane)> {
    let hops = fabric.topology().trace(from, lid.0.into()).hops;
    let channels = hops.windows(2).map(|pair| {
        let map = fabric.lanes_by_level(pair[0].entry, pair[1].exit);
        (pair[1].exit, map.map_or(Lane::OfLevel(level), |map| Lane::Known(map[usize::from(level)])))
    });
    channels.take_while(|&(_, lane)| lane != Lane::Known(NO_LANE)).collect()
}

/// Whether the maps put all that leaves by a port on one lane.
fn has_one_lane(exit: PortId, fabric: &Fabric) -> bool {
    let ports = fabric.topology().ports(exit.node);
    let entries = ports.filter(|&(entry, port)| entry != exit && port.peer.is_some());
    let maps: Option<Vec<_>> =
        entries.map(|(entry, _)| fabric.lanes_by_level(entry, exit)).collect();
    let lanes = maps.into_iter().flatten().flatten().filter(|&lane| lane != NO_LANE);
    BTreeSet::from_iter(lanes).len() == 1
}

/// An engine that gives each path an SL also tells each port the SL of its path to the manager.
fn reach_manager_on_one_level(routes: &Routes, fabric: &Fabric) -> bool {
    let level = |port| fabric.port_info(port)?.get(PortInfo::MASTER_SM_SL);
    let of_hosts: Vec<_> = routes.hosts.iter().copied().filter_map(level).collect();
    let of_switches = routes.switches.iter().filter_map(|switch| level(switch.port(0)));
    // A capture from the wire lacks its own host's PortInfo.
    of_hosts.len() + 1 >= routes.hosts.len()
        && BTreeSet::from_iter(of_switches.chain(of_hosts)).len() == 1
}
