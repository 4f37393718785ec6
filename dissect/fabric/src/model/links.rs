//! The times that each link stopped passing data.

use std::collections::BTreeMap;

use foldhash::HashMap;
use mad_codec::ib::common::TrapNumber;
use mad_codec::ib::smp::PortState;

use super::node::is_active;
use super::{Change, Frames, Moment, PortId, Topology, Window};

/// Of each link. Later ones are counted, and share the last entry.
const MAX_BREAKS: usize = 16;
const MAX_TRAP_SENDERS: usize = 1 << 16;

/// One time that a link was not Active.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Break {
    /// The last frame at which a request was seen to cross it before.
    pub last_good: u64,
    /// The first frame that shows it.
    pub at: Moment,
    /// The end that showed it.
    pub port: PortId,
    /// Whether a Set asked for it.
    pub is_reset: bool,
    /// Whether the link was seen Down, and not only on its way up again.
    pub was_seen_down: bool,
    /// When it was Active again.
    pub until: Option<Moment>,
}

/// What happened to one link.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct LinkHistory {
    /// The other end from that of its first break, if that was known then.
    pub peer: Option<PortId>,
    /// The first few breaks, resets too.
    pub breaks: Vec<Break>,
    /// Each time that it fell by itself.
    pub falls: Frames,
    /// Whether it has left Down during its latest break.
    is_training: bool,
}

/// The times that one port fell from Active.
#[derive(Debug)]
#[non_exhaustive]
pub struct Fall {
    /// The state to which it first fell.
    pub to: PortState,
    /// The break of its link in which it first fell.
    pub first_break: Break,
    /// Each time.
    pub frames: Frames,
}

/// The breaks of links, and the falls of their ports.
#[derive(Debug, Default)]
pub struct Links {
    /// In the order of their first breaks.
    pub histories: Vec<LinkHistory>,
    /// The falls within the [`Window`].
    pub falls: BTreeMap<PortId, Fall>,
    /// Those after the window, which count if it grows.
    beyond: BTreeMap<PortId, Fall>,
    /// The index of each link's history, by either end.
    index: HashMap<PortId, usize>,
    /// The first frame at which each LID reported a change of a link.
    first_traps: HashMap<u32, u64>,
    /// What was seen before this frame belongs to another capture, which was joined to this one.
    part_start: u64,
}

/// What is known of the packet that revealed a change.
pub(super) struct Occasion<'a> {
    pub at: Moment,
    /// Whether it answers a Set that asked for a link to go down.
    pub is_reset: bool,
    pub topology: &'a Topology,
    pub window: Window,
}

impl Links {
    /// `lost` is the link that the same packet showed to be gone, if any.
    pub(super) fn add(&mut self, change: &Change, lost: Option<[PortId; 2]>, occasion: &Occasion) {
        let topology = occasion.topology;
        match *change {
            Change::PortState { port, new, .. } if change.is_fall() => {
                let peer = topology[port].peer.or(lost.map(|[_, far]| far));
                let first_break = self.fall(port, peer, new == PortState::Down, occasion);
                let fall = Fall { to: new, first_break, frames: Frames::at(occasion.at) };
                if occasion.window.covers(occasion.at.frame) {
                    count(&mut self.falls, port, fall);
                } else if occasion.window.has_begun() {
                    count(&mut self.beyond, port, fall);
                }
            }
            Change::PortState { port, old, new, since, .. } => {
                if old == PortState::Down && !self.is_broken(port) {
                    self.recall_fall(port, since, occasion);
                }
                self.rise(port, is_active(new).then_some(occasion.at));
            }
            Change::LinkLost([near, far]) => {
                let is_of_this_part = topology[near].link_confirmed.frame >= self.part_start;
                if is_of_this_part && !topology[near].faces_duplicate {
                    self.fall(near, Some(far), true, occasion);
                }
            }
            Change::Trap { lid, number, .. }
                if TrapNumber::from(number) == TrapNumber::LinkStateChanged
                    && self.first_traps.len() < MAX_TRAP_SENDERS =>
            {
                self.first_traps.entry(lid).or_insert(occasion.at.frame);
            }
            _ => {}
        }
    }

    pub(super) fn start_part(&mut self, frame: u64) {
        self.part_start = frame;
        self.first_traps.clear();
    }

    fn is_broken(&self, port: PortId) -> bool {
        let last = self.index.get(&port).and_then(|&index| self.histories[index].breaks.last());
        last.is_some_and(|it| it.until.is_none())
    }

    /// The window now reaches the latest frame.
    pub(super) fn catch_up(&mut self) {
        for (port, fall) in std::mem::take(&mut self.beyond) {
            count(&mut self.falls, port, fall);
        }
    }

    /// Starts a break, unless the other end has shown this one already.
    fn fall(
        &mut self,
        port: PortId,
        peer: Option<PortId>,
        is_down: bool,
        occasion: &Occasion,
    ) -> Break {
        let known = [Some(port), peer].into_iter().flatten().find_map(|end| self.index.get(&end));
        let index = known.copied().unwrap_or_else(|| {
            self.histories.push(LinkHistory { peer, ..LinkHistory::default() });
            self.histories.len() - 1
        });
        self.index.extend([Some(port), peer].into_iter().flatten().map(|end| (end, index)));
        let link = &mut self.histories[index];
        let fell_again = is_down && std::mem::take(&mut link.is_training);
        let is_same =
            |it: &&mut Break| it.until.is_none() && !fell_again && it.at.frame >= self.part_start;
        if let Some(open) = link.breaks.last_mut().filter(is_same) {
            open.was_seen_down |= is_down;
            return *open;
        }
        let &Occasion { at, is_reset, topology, .. } = occasion;
        let last_good = topology[port].link_confirmed.frame;
        let new = Break { last_good, at, port, is_reset, was_seen_down: is_down, until: None };
        link.is_training = false;
        if !is_reset {
            link.falls.add(at);
        }
        link.breaks.truncate(MAX_BREAKS - 1);
        link.breaks.push(new);
        new
    }

    fn rise(&mut self, port: PortId, active_at: Option<Moment>) {
        let Some(&index) = self.index.get(&port) else { return };
        let link = &mut self.histories[index];
        link.is_training = active_at.is_none();
        for open in link.breaks.iter_mut().filter(|it| it.until.is_none()) {
            open.until = active_at;
        }
    }

    /// A capture of a running manager may start with the trap for a link that it never saw up.
    fn recall_fall(&mut self, port: PortId, down_since: Moment, occasion: &Occasion) {
        let lids = occasion.topology[occasion.topology.end_port(port)].lids;
        let trap = lids.and_then(|lids| self.first_traps.get(&lids.base));
        if trap.is_some_and(|&frame| frame < down_since.frame) {
            self.fall(port, None, true, &Occasion { at: down_since, is_reset: false, ..*occasion });
        }
    }
}

fn count(falls: &mut BTreeMap<PortId, Fall>, port: PortId, later: Fall) {
    falls.entry(port).and_modify(|fall| fall.frames.merge(&later.frames)).or_insert(later);
}
