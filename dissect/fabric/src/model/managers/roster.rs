//! Works out which GUIDs and addresses stand for the same manager.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use mad_codec::Guid;

use super::signs::{Run, Signs};
use super::{Manager, ManagerId};
use crate::model::{Fabric, NodeId, PortId, Target};

/// A port or, if the capture does not reveal that, its address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Spot {
    Port(PortId),
    Address(Target),
}

impl Spot {
    pub fn of(fabric: &Fabric, address: &Target, frame: u64) -> Self {
        let topology = fabric.topology();
        let port = fabric.port_behind(address, frame).map(|port| match topology.local_port() {
            // The stand-in for the capturing host may have given way to the host itself.
            Some(local) if topology[port.node].is_stand_in() && topology[port.node].is_cut_off => {
                local
            }
            _ => topology.end_port(port),
        });
        port.map_or(Self::Address(*address), Self::Port)
    }
}

/// Which of the joined captures a frame belongs to.
pub(super) fn part(starts: &[u64], frame: u64) -> usize {
    starts.partition_point(|&start| start <= frame)
}

pub(super) struct Roster<'a> {
    pub all: Vec<Manager>,
    fabric: &'a Fabric,
    part_starts: &'a [u64],
    by_guid: HashMap<(usize, Guid), ManagerId>,
    by_spot: HashMap<(usize, Spot), ManagerId>,
}

impl<'a> Roster<'a> {
    /// Starts with the managers that gave their GUIDs, so that any address of theirs finds them.
    pub fn new(signs: &'a Signs, fabric: &'a Fabric) -> Self {
        let (by_guid, by_spot) = Default::default();
        let mut roster =
            Self { all: Vec::new(), fabric, part_starts: &signs.part_starts, by_guid, by_spot };
        for run in &signs.runs {
            if let Some(guid) = run.guid {
                roster.enrol(guid, run);
            }
        }
        roster
    }

    fn enrol(&mut self, guid: Guid, run: &Run) {
        let (topology, part) = (self.fabric.topology(), part(self.part_starts, run.first.frame));
        let id = *self.by_guid.entry((part, guid)).or_insert_with(|| {
            let port = topology.port_with_guid(guid);
            let realm = (part, None);
            self.all.push(Manager { guid: Some(guid), port, realm, ..Manager::default() });
            self.all.len() - 1
        });
        let manager = &mut self.all[id];
        manager.address = manager.address.or(run.address);
        match run.address.map(|address| Spot::of(self.fabric, &address, run.first.frame)) {
            Some(Spot::Port(port)) if topology[port].guid.is_none() => {
                manager.port.get_or_insert(port);
            }
            Some(spot @ Spot::Address(_)) => _ = self.by_spot.insert((part, spot), id),
            _ => {}
        }
        self.by_spot.extend(manager.port.map(|port| ((part, Spot::Port(port)), id)));
    }

    pub fn identify(&mut self, run: &Run) -> Option<ManagerId> {
        let part = part(self.part_starts, run.first.frame);
        if let Some(guid) = run.guid {
            return self.by_guid.get(&(part, guid)).copied();
        }
        let spot = Spot::of(self.fabric, &run.address?, run.first.frame);
        Some(*self.by_spot.entry((part, spot)).or_insert_with(|| {
            let port = if let Spot::Port(port) = spot { Some(port) } else { None };
            let guid = port.and_then(|port| self.fabric.topology()[port].guid);
            let (address, realm) = (run.address, (part, None));
            self.all.push(Manager { guid, port, address, realm, ..Manager::default() });
            self.all.len() - 1
        }))
    }

    /// The captures of two ports may show two subnets, each of which rightly has a master.
    pub fn finish(mut self) -> (Vec<Manager>, HashMap<(usize, Spot), ManagerId>) {
        if self.all.len() > 1 {
            let mut subnets = HashMap::default();
            let own = Vec::from_iter(
                self.all.iter().map(|it| subnet(self.fabric, it.port?, &mut subnets)),
            );
            let first = own.iter().flatten().next();
            if own.iter().flatten().any(|it| Some(it) != first) {
                self.all.iter_mut().zip(own).for_each(|(it, subnet)| it.realm.1 = subnet);
            }
        }
        (self.all, self.by_spot)
    }
}

/// One switch that stands for all those to which cables have joined a port.
fn subnet(fabric: &Fabric, port: PortId, known: &mut HashMap<NodeId, NodeId>) -> Option<NodeId> {
    let topology = fabric.topology();
    let ends = [Some(port), fabric.last_peer(port)].into_iter().flatten();
    let start = ends.map(|end| end.node).find(|&node| topology[node].is_switch())?;
    let mut queue = vec![start];
    while let Some(switch) = queue.pop() {
        if let Entry::Vacant(entry) = known.entry(switch) {
            entry.insert(start);
            let peers = topology.ports(switch).filter_map(|(port, _)| fabric.last_peer(port));
            queue.extend(peers.map(|peer| peer.node).filter(|&node| topology[node].is_switch()));
        }
    }
    known.get(&start).copied()
}
