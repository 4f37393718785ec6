//! Links that fell, and what the loss of a link or a node takes with it.

use std::ops::RangeInclusive;

use super::Context;
use super::causes::Effect;
use crate::model::{Break, Fabric, Frames, LinkHistory, NodeId, PortId};
use crate::{Place, words};

/// Each search for what lies behind a fault walks the whole fabric, so this many ports bound them all.
pub const SEARCH_BUDGET: u64 = 1 << 26;

/// A link that fell by itself, and not because a Set asked for it.
pub struct FallenLink<'a> {
    pub near: PortId,
    pub far: Option<PortId>,
    pub history: &'a LinkHistory,
}

impl FallenLink<'_> {
    pub fn ends(&self) -> impl Iterator<Item = PortId> + use<> {
        [Some(self.near), self.far].into_iter().flatten()
    }

    pub fn breaks(&self) -> impl Iterator<Item = &Break> {
        self.history.breaks.iter().filter(|it| !it.is_reset)
    }

    /// As in `leaf02[5]–spine00[3]`.
    pub fn name(&self, fabric: &Fabric) -> String {
        match self.far {
            Some(far) => words::link(fabric.topology(), [self.near, far]),
            None => format!("at {}", words::port(fabric.topology(), self.near)),
        }
    }

    /// The falls that no earlier finding accounts for.
    pub fn unexplained_falls(&self, context: &Context) -> Frames {
        let is_explained =
            |it: &&Break| context.causes.of(Effect::PortTrouble(it.port), it.at.frame).is_some();
        let (explained, others): (Vec<&Break>, Vec<&Break>) = self.breaks().partition(is_explained);
        let mut frames = Frames::default();
        others.iter().for_each(|it| frames.add(it.at));
        // Only the first few breaks are kept, and the last stands for the rest.
        if !self.breaks().last().as_ref().is_some_and(is_explained) {
            frames.count = self.history.falls.count.saturating_sub(explained.len() as u64);
        }
        frames
    }

    pub fn places(&self, fabric: &Fabric, frames: &Frames) -> Vec<Place> {
        self.ends().map(|end| Place::at_port(fabric, end, frames.clone())).collect()
    }

    /// From when it was last good before its first fall to when it was back from its last.
    pub fn frames(&self) -> RangeInclusive<u64> {
        let first = self.breaks().next().map_or(0, |it| it.last_good);
        first..=self.breaks().last().and_then(|it| it.until).map_or(u64::MAX, |until| until.frame)
    }

    pub fn effects(&self, context: &Context) -> Vec<Effect> {
        let fabric = context.fabric;
        let is_host = |end: &PortId| {
            !fabric.topology()[end.node].is_switch() && Some(*end) != fabric.topology().vantage()
        };
        let lost = match self.ends().find(is_host) {
            Some(host) => Vec::from_iter(
                cables(fabric, host.node).all(|[near, _]| near == host).then_some(host.node),
            ),
            None => cut_off_without(context, |port| self.ends().any(|end| end == port)),
        };
        let own =
            self.ends().flat_map(|end| [Effect::PortTrouble(end), Effect::LinkTrap(end.node)]);
        own.chain(lost.into_iter().flat_map(|node| of_loss(fabric, node))).collect()
    }
}

/// The links that fell within the part of the capture that is asked about.
pub fn fallen_links<'a>(context: &Context<'a>) -> impl Iterator<Item = FallenLink<'a>> {
    let fabric = context.fabric;
    let histories = fabric.links().into_iter().flat_map(|links| &links.histories);
    histories.filter_map(move |history| {
        let first = history.breaks[0];
        let link = FallenLink {
            near: first.port,
            far: history.peer.or(fabric.last_peer(first.port)),
            history,
        };
        // A port that was first seen Down may have been plugged in since. Then its peer had no LID.
        let came_with_lids =
            |far| fabric.topology()[fabric.topology().end_port(far)].came_with_lids;
        let was_ever_up = first.last_good > 0
            || fabric.links()?.falls.contains_key(&first.port)
            || link.far.is_some_and(came_with_lids);
        let is_asked_about = link.breaks().any(|it| fabric.window().covers(it.at.frame));
        (was_ever_up && is_asked_about).then_some(link)
    })
}

/// The links that a node has or last had, each with its own end first.
pub fn cables(fabric: &Fabric, node: NodeId) -> impl Iterator<Item = [PortId; 2]> {
    fabric.topology().ports(node).filter_map(|(near, _)| Some([near, fabric.last_peer(near)?]))
}

/// What follows when a node is down or does not answer, also for the nodes behind it.
pub fn effects_of_losing(context: &Context, node: NodeId) -> Vec<Effect> {
    let is_switch = context.fabric.topology()[node].is_switch();
    let behind =
        if is_switch { cut_off_without(context, |port| port.node == node) } else { Vec::new() };
    let lost = [node].into_iter().chain(behind.into_iter().filter(|&other| other != node));
    lost.flat_map(|node| of_loss(context.fabric, node)).collect()
}

/// What follows when nothing gets through a port.
pub fn effects_of_blocking(context: &Context, exit: PortId) -> Vec<Effect> {
    let lost = cut_off_without(context, |port| port == exit).into_iter();
    lost.flat_map(|node| of_loss(context.fabric, node)).chain([Effect::PortTrouble(exit)]).collect()
}

fn of_loss(fabric: &Fabric, node: NodeId) -> impl Iterator<Item = Effect> {
    let ends = cables(fabric, node).flatten();
    ends.flat_map(|end| [Effect::PortTrouble(end), Effect::LinkTrap(end.node)])
        .chain([Effect::Lost(node)])
}

/// The nodes to which every way from the capturing port has a port that `is_gone`.
fn cut_off_without(context: &Context, is_gone: impl Fn(PortId) -> bool) -> Vec<NodeId> {
    let (fabric, topology) = (context.fabric, context.fabric.topology());
    let left = context.search_budget.get().checked_sub(topology.port_count() as u64);
    let Some((vantage, left)) = topology.vantage().zip(left) else { return Vec::new() };
    context.search_budget.set(left);
    let reached = |is_gone: &dyn Fn(PortId) -> bool| {
        let (mut reached, mut queue) =
            (foldhash::HashSet::from_iter([vantage.node]), vec![vantage.node]);
        while let Some(node) = queue.pop() {
            let is_open = |ends: &[PortId; 2]| !ends.iter().any(|&end| is_gone(end));
            // A host passes nothing on, and the capturing one uses only one port.
            let is_way = |[near, _]: &[PortId; 2]| topology[node].is_switch() || *near == vantage;
            let next = cables(fabric, node).filter(is_open).filter(is_way).map(|[_, far]| far.node);
            queue.extend(next.filter(|&next| reached.insert(next)));
        }
        reached
    };
    reached(&|_| false).difference(&reached(&is_gone)).copied().collect()
}
