//! What a check is, and what several of them share.

pub mod blame;
pub mod cases;
pub mod causes;
pub mod example;
pub mod faults;
pub mod managers;
pub mod notice;
pub mod silence;

use std::cell::{Cell, OnceCell};

use foldhash::HashMap;
use mad_dissect::track::reassembly;
use mad_dissect::{Packet, source};

use crate::model::counters::{Counters, Rise};
use crate::model::delivery::Routes;
use crate::model::managers::Managers;
use crate::model::requests::{Answer, Ending, Requests};
use crate::model::statistics::Statistics;
use crate::model::{Contradiction, Fabric, Node, NodeId, PortId, Sighting, Window};
use crate::{Finding, words};
use cases::Cases;
use causes::{Causes, Effect};

/// What [`Context::routes`] needs.
pub const ALL_ROUTES: &str = "all links and forwarding tables of a fabric that is at rest and has no adaptive routing, as from a first sweep or dump_fts";

/// A kind of finding, as the manual lists it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Kind {
    /// The name that scripts know it by.
    pub name: &'static str,
    /// The severities that it can have.
    pub severity: &'static str,
    /// What happened.
    pub description: &'static str,
    /// What the check looks at, in the singular. The verdict adds up the checks that share it.
    pub examines: &'static str,
    /// The traffic without which it can say nothing.
    pub needs: &'static str,
}

/// Looks for one kind of finding, in the traffic as it passes or in the models at the end.
pub trait Check: Default {
    const KIND: Kind;

    /// Takes every frame, whether or not the filter selects it.
    fn packet(&mut self, _: &Packet) {}

    /// Takes what became of a request.
    fn ending(&mut self, _: &Ending) {}

    /// Takes an error counter that is higher in a selected answer than at its last reading.
    fn rise(&mut self, _: Rise, _: &Answer) {}

    /// How many of what it [`examines`](Kind::examines) the input has shown. With none, it has no data.
    fn examined(&self, context: &Context) -> u64;

    /// Why no capture of this fabric would give it data, in place of what it [`needs`](Kind::needs).
    fn obstacle(_: &Context) -> Option<&'static str> {
        None
    }

    fn conclude(self, context: &Context) -> Vec<Finding>;
}

/// All that is known once the capture has been read.
pub struct Context<'a> {
    pub fabric: &'a Fabric,
    pub requests: &'a Requests,
    pub managers: &'a Managers,
    pub counters: &'a Counters,
    pub statistics: &'a Statistics,
    /// The RMPP transfers that had failed, or not ended, by then.
    pub transfers: &'a [reassembly::Failure],
    /// Why the input could not be read to its end.
    pub damage: Option<&'a source::Error>,
    pub show_keys: bool,
    /// What the checks before this one account for.
    pub causes: Causes,
    /// How many more ports may be visited to find what lies behind faults.
    pub search_budget: Cell<u64>,
    pub routes: OnceCell<Option<Routes>>,
}

impl Context<'_> {
    /// The finding that accounts for trouble at a port, or for the loss of its node.
    pub fn cause_at(&self, port: PortId, frame: u64) -> Option<usize> {
        let of = |effect| self.causes.of(effect, frame);
        let own =
            (!self.fabric.topology()[port.node].is_switch()).then(|| of(Effect::PortTrouble(port)));
        own.flatten().or(of(Effect::Lost(port.node)))
    }

    /// The routes between all end ports, if they can be judged.
    pub fn routes(&self) -> Option<&Routes> {
        self.routes.get_or_init(|| (self.nodes() > 0).then(|| Routes::of(self.fabric))?).as_ref()
    }

    /// The [`Check::obstacle`] of those that follow routes.
    pub fn obstacle_to_routes(&self) -> Option<&'static str> {
        let topology = self.fabric.topology();
        let any = |has: fn(&Node) -> bool| topology.switches().any(|switch| has(&topology[switch]));
        if any(Node::routes_adaptively) {
            return Some("fixed routes (a switch here routes adaptively)");
        }
        any(Node::has_vendor_tables)
            .then_some("routes in linear tables (a switch here has NVIDIA's own tables)")
    }

    /// How many nodes are known, unless the filter leaves the fabric out.
    pub fn nodes(&self) -> u64 {
        self.if_asked_about(self.fabric.topology().nodes().len())
    }

    /// The same for links.
    pub fn links(&self) -> u64 {
        self.if_asked_about(self.fabric.topology().links().count())
    }

    fn if_asked_about(&self, count: usize) -> u64 {
        if self.fabric.window() == Window::Empty { 0 } else { count as u64 }
    }

    /// The contradictions that `is_meant`, each with its words.
    pub fn contradictions(
        &self,
        is_meant: impl Fn(&Contradiction) -> bool,
    ) -> Vec<(&Sighting, String)> {
        let sightings = self.fabric.contradictions().iter();
        sightings
            .filter(|it| is_meant(&it.contradiction) && self.fabric.window().covers(it.at.frame))
            .map(|it| (it, words::contradiction(self.fabric.topology(), &it.contradiction)))
            .collect()
    }
}

/// The last frame of each node that is the target of a case.
pub fn last_frames(cases: &Cases<(), ()>, context: &Context) -> HashMap<NodeId, u64> {
    let mut frames = HashMap::default();
    for case in cases.iter() {
        if let Some(node) = case.key.target.and_then(|it| it.node(context.fabric, case.last_frame))
        {
            let last = frames.entry(node).or_insert(0);
            *last = case.last_frame.max(*last);
        }
    }
    frames
}
