//! Whom to blame for a request that got no answer.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use mad_codec::Method;
use mad_dissect::track::Operation;

use super::Context;
use super::cases::Case;
use super::causes::Effect;
use crate::model::managers::is_for_manager;
use crate::model::parties::Party;
use crate::model::{Fabric, NodeId, PortId};

/// Who should have answered a request, or passed it on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Suspect {
    Node(NodeId),
    /// Whatever the cable of this port leads to, which never said who it is.
    Behind(PortId),
    Address(Option<Party>),
}

/// What is known of the way that equal requests to one address took.
pub struct Trail {
    pub target: Suspect,
    /// The ports by which they had to leave each node.
    exits: Vec<PortId>,
    /// Where their way to a LID, or that of the answers, leads out of the known fabric.
    unknown_link: Option<PortId>,
    frames: RangeInclusive<u64>,
    operation: Option<Operation>,
}

impl Trail {
    pub fn of<C, E>(case: &Case<C, E>, fabric: &Fabric) -> Self {
        let (party, frame) = (case.key.target, case.frames.first());
        let (target, exits) = match party {
            Some(Party::Port(address)) => {
                let node = fabric.port_behind(&address, frame).map(|port| Suspect::Node(port.node));
                let behind = || fabric.last_answering(&address, frame).map(Suspect::Behind);
                (node.or_else(behind), fabric.exits_to(&address, frame))
            }
            _ => (None, Vec::new()),
        };
        let target = target.unwrap_or(Suspect::Address(party));
        let unknown_link = match party {
            Some(Party::Port(address)) => fabric.unknown_link_to(&address),
            _ => None,
        };
        Self {
            target,
            exits,
            unknown_link,
            frames: frame..=case.last_frame,
            operation: case.key.operation,
        }
    }

    /// The earlier finding that accounts for the first and the last of the requests.
    pub fn cause(&self, context: &Context) -> Option<usize> {
        let at = |frame| self.effects().find_map(|effect| context.causes.of(effect, frame));
        at(*self.frames.end()).and(at(*self.frames.start()))
    }

    /// Any of these would leave the requests unanswered.
    fn effects(&self) -> impl Iterator<Item = Effect> {
        let node = if let Suspect::Node(node) = self.target { Some(node) } else { None };
        let own =
            node.into_iter().flat_map(|node| [Effect::Lost(node), Effect::DropsRequests(node)]);
        let manager = self
            .operation
            .filter(|&it| it.method == Method::Trap || is_for_manager(it))
            .map(|_| Effect::ManagerSilent);
        own.chain(self.exits.iter().map(|&exit| Effect::PortTrouble(exit))).chain(manager)
    }

    fn switches(&self) -> impl Iterator<Item = Suspect> {
        let known = self.exits.iter().skip(1).map(|exit| Suspect::Node(exit.node));
        known.chain(self.unknown_link.map(Suspect::Behind))
    }
}

/// The switches that leave their own requests unanswered, each with the frames in which it does.
/// Whatever is silent behind a port, and so never said what it is, may be a switch too.
#[derive(Default)]
pub struct SilentSwitches(HashMap<Suspect, RangeInclusive<u64>>);

impl SilentSwitches {
    pub fn add(&mut self, trail: &Trail, fabric: &Fabric) {
        let may_be_switch = match trail.target {
            Suspect::Node(node) => fabric.topology()[node].is_switch(),
            Suspect::Behind(_) => true,
            Suspect::Address(_) => false,
        };
        if may_be_switch {
            let new = fabric.history().sweeps_around(&trail.frames);
            let known = self.0.entry(trail.target).or_insert(new.clone());
            *known = *new.start().min(known.start())..=*new.end().max(known.end());
        }
    }

    /// The first silent switch on the way, or else the target.
    pub fn blame(&self, trail: &Trail) -> Suspect {
        let was_silent = |switch: &Suspect| {
            self.0.get(switch).is_some_and(|frames| frames.contains(trail.frames.start()))
        };
        trail.switches().find(was_silent).unwrap_or(trail.target)
    }
}
