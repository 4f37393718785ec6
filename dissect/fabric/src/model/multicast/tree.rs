//! Where the packets to one multicast LID go.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::model::delivery::find_cycle;
use crate::model::{NodeId, PortId, Stamp, Topology};

/// The entries of the switches for one MLID. A packet leaves by every exit but the one it came in by.
pub(crate) struct Tree<'a> {
    pub(super) topology: &'a Topology,
    pub round: Round,
    pub(super) switches: BTreeMap<NodeId, Branching>,
}

/// The latest writes of a block, to one switch after another.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Round {
    /// The frame of the first.
    pub start: u64,
    pub writes: u64,
}

pub(super) struct Branching {
    /// The numbers of the ports.
    pub exits: Vec<u8>,
    pub confirmed: Stamp,
}

impl Tree<'_> {
    /// When a switch's entry was last shown, if it is known.
    pub fn confirmed(&self, switch: NodeId) -> Option<Stamp> {
        Some(self.switches.get(&switch)?.confirmed)
    }

    /// The frame of the entry that was shown longest ago.
    pub fn oldest_frame(&self) -> u64 {
        self.switches.values().map(|it| it.confirmed.at.frame).min().unwrap_or(0)
    }

    pub fn has_exit(&self, port: PortId) -> bool {
        self.switches.get(&port.node).is_some_and(|it| it.exits.contains(&port.number))
    }

    /// Whether no known entry leads to an unknown link or an unknown entry.
    pub fn is_whole(&self) -> bool {
        let mut exits = self.switches.keys().flat_map(|&switch| self.exits(switch));
        exits.all(|exit| {
            let next = self.entry_behind(exit);
            (exit.number == 0 || !self.topology[exit].leads_to_the_unknown())
                && next.is_none_or(|entry| self.switches.contains_key(&entry.node))
        })
    }

    /// Ports of which each sends to the next, and the last to the first.
    pub fn cycle(&self) -> Option<Vec<PortId>> {
        let trunks = |switch| self.exits(switch).filter(|&exit| self.entry_behind(exit).is_some());
        find_cycle(self.switches.keys().flat_map(|&switch| trunks(switch)), |exit| {
            let entry = self.entry_behind(exit).into_iter();
            entry.flat_map(move |entry| trunks(entry.node).filter(move |&next| next != entry))
        })
    }

    /// The switches that packets from `pivot` reach, and those whose packets reach it.
    pub fn connected_to(&self, pivot: NodeId) -> [HashSet<NodeId>; 2] {
        let [mut onward, mut back] = [(); 2].map(|()| HashMap::<_, Vec<_>>::default());
        for exit in self.switches.keys().flat_map(|&switch| self.exits(switch)) {
            if let Some(entry) = self.entry_behind(exit) {
                onward.entry(exit.node).or_default().push(entry.node);
                back.entry(entry.node).or_default().push(exit.node);
            }
        }
        [onward, back].map(|neighbors| {
            let (mut reached, mut queue) = (HashSet::default(), vec![pivot]);
            while let Some(switch) = queue.pop() {
                if reached.insert(switch) {
                    queue.extend(neighbors.get(&switch).into_iter().flatten());
                }
            }
            reached
        })
    }

    fn exits(&self, switch: NodeId) -> impl Iterator<Item = PortId> {
        let numbers = self.switches.get(&switch).into_iter().flat_map(|it| &it.exits);
        numbers.map(move |&number| switch.port(number))
    }

    /// The port of the next switch.
    fn entry_behind(&self, exit: PortId) -> Option<PortId> {
        self.topology.active_peer(exit).filter(|peer| self.topology[peer.node].is_switch())
    }
}
