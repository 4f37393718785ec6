//! A model of the fabric, replayed from the SMPs and SA records of InfiniBand and Omni-Path.
//!
//! Only a successful response is believed, so a Set takes effect when its response confirms it.
//! Each becomes `facts` that are the same for both families. `learn` applies those to the
//! [`Topology`], and notes in the [`Timeline`] what changed and what contradicts the rest.

mod compare;
mod difference;
mod facts;
mod forwarding;
mod hindsight;
mod learn;
mod lookup;
mod node;
mod path;
mod rate;
mod reach;
mod sets;
mod settings;
mod sweep;
mod target;
mod timeline;
mod topology;

pub use compare::{Comparison, Disparity};
pub use difference::{FieldChange, Keys};
pub use forwarding::{LidSet, Rerouting};
pub use hindsight::Whereabouts;
pub use lookup::LookupError;
pub use node::{Lids, Node, NodeId, Port, PortId};
pub use path::{End, Hop, Path};
pub use rate::Rate;
pub use reach::{Cause, Outage};
pub use sets::{SetGroup, SetRecord};
pub use sweep::{Phase, PhaseKind, Sweep, SweepKind};
pub(crate) use target::TargetRef;
pub use target::{Start, Target};
pub use timeline::{Change, Contradiction, Event, Finding, Timeline};
pub use topology::Topology;

use std::sync::Arc;

use mad_codec::{MadView, Method, Protocol};

use super::{Reassembly, Seen, Txn};
use crate::capture::Timestamp;

/// A point in the capture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// The frame's number.
    pub frame: u64,
    /// The frame's time.
    pub time: Timestamp,
}

impl Moment {
    /// Nanoseconds from `earlier` to this moment, or 0 if the clock went back.
    pub fn since(self, earlier: Self) -> i64 {
        self.time.0.saturating_sub(earlier.time.0).max(0)
    }
}

/// The descriptions of the nodes at a packet's two ends, as they came from the wire.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names {
    /// The sender's.
    pub source: Option<Arc<str>>,
    /// The receiver's.
    pub destination: Option<Arc<str>>,
}

/// How much a model keeps. Each level includes those before it.
///
/// Below [`History`](Self::History), a longer capture adds only a few bytes for each outage and sweep.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Nodes, links, LIDs, routes, outages and contradictions.
    Topology,
    /// The last value of each attribute, refused Sets, and when each sweep ran.
    Settings,
    /// The events in which a port fell from Active, for [`Fabric::take_events`] to hand on.
    Falls,
    /// Every event, and what each sweep altered.
    #[default]
    History,
    /// Each Set.
    Sets,
}

/// The fabric as the frames so far reveal it, and its history.
#[derive(Debug, Default)]
pub struct Fabric {
    detail: Detail,
    topology: Topology,
    timeline: Timeline,
    sweeps: sweep::Sweeps,
    reach: reach::Reach,
    sets: sets::Sets,
    settings: settings::Settings,
    hindsight: hindsight::Hindsight,
    unplaced: learn::Unplaced,
    now: Moment,
    saw_management: bool,
    /// Until one CRC is right, a wrong one says more about the capture than about the packet.
    crcs_work: bool,
}

impl Fabric {
    /// A model that has seen nothing yet.
    pub fn new(detail: Detail) -> Self {
        Self { detail, ..Self::default() }
    }

    /// Takes in one MAD.
    pub fn observe(&mut self, seen: &Seen, reassembly: Option<&Reassembly>, txn: Option<&Txn>) {
        let mad = &seen.mad;
        self.now = Moment { frame: seen.frame.number, time: seen.frame.time };
        match mad.protocol() {
            Protocol::Subn | Protocol::OpaSubn => {
                self.saw_management = true;
                self.observe_agent(seen, txn);
            }
            Protocol::Congestion => self.observe_agent(seen, txn),
            Protocol::SubnAdm | Protocol::OpaSubnAdm if facts::has_records(mad) => {
                let whole = reassembly.and_then(Reassembly::message).map_or(*mad, MadView::lenient);
                self.observe_records(seen, whole);
            }
            _ => {}
        }
    }

    /// Ends the last sweep and judges which nodes are reachable. Call it after the last frame.
    pub fn finish(&mut self) {
        self.end_sweep();
        self.judge_reach();
        self.topology.mark_namesakes();
    }

    /// The names of a packet's two ends, as far as the frames so far reveal them.
    pub fn names(&self, seen: &Seen) -> Names {
        let name = |target: Option<TargetRef>| {
            self.topology[self.topology.resolve_ref(target?)?.node].description.clone()
        };
        let (requester, agent) = (Start::requester(seen).map(TargetRef::from), TargetRef::of(seen));
        let (source, destination) =
            if seen.mad.is_response() { (agent, requester) } else { (requester, agent) };
        Names { source: name(source), destination: name(destination) }
    }

    /// The nodes, links, LIDs and forwarding tables.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// What happened to them.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// Removes the events so far from the timeline.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.timeline.events)
    }

    /// The last MAD.
    pub fn last_moment(&self) -> Moment {
        self.now
    }

    /// Whether there was any SMP, or any SA record that describes the fabric.
    pub fn saw_management(&self) -> bool {
        self.saw_management
    }

    fn observe_agent(&mut self, seen: &Seen, txn: Option<&Txn>) {
        let mad = &seen.mad;
        let Some(target) = TargetRef::of(seen) else {
            if mad.hop_count().is_some() && mad.route().is_none() {
                self.contradict(Contradiction::CutShort("directed route"));
            }
            return;
        };
        match mad.method() {
            Method::Get | Method::Set => {
                self.advance_sweep(mad, target);
                if let Some(place) = self.topology.resolve_ref(target) {
                    self.topology[place.node].asked();
                }
                if mad.method() == Method::Set {
                    self.sets.await_response(seen);
                }
            }
            Method::GetResp if self.is_intact(seen) => {
                self.advance_sweep(mad, target);
                let set = txn.and_then(|txn| self.sets.take_request(txn.request_frame()?));
                self.observe_response(mad, target, set.as_ref());
                self.sets.recycle(set);
            }
            Method::Trap => {
                if let Some(trap) = facts::trap(mad) {
                    self.end_idle_sweep(true);
                    self.note(trap);
                }
            }
            _ => {}
        }
    }

    fn observe_response(&mut self, mad: &MadView, target: TargetRef, set: Option<&sets::Request>) {
        let mut place = self.topology.resolve_ref(target);
        let keeps_settings = self.detail >= Detail::Settings;
        if mad.status().is_success() {
            facts::each_attribute(mad, |attribute| {
                if attribute.view.check_len().is_err() {
                    return self.contradict(Contradiction::CutShort(attribute.definition.name));
                }
                if let Some(set) = set.filter(|_| keeps_settings) {
                    self.confirm_set(set, target, place, &attribute);
                }
                if let Some(place) = place.filter(|_| keeps_settings) {
                    self.remember(place, &attribute);
                }
                if let Some(fact) = facts::read(attribute.view, attribute.index()) {
                    place = self.learn(target, place, fact, set.is_some());
                }
            });
        } else if let Some(set) = set.filter(|_| keeps_settings) {
            self.refuse_set(set, mad, target, place);
        }
        if let Some(place) = place {
            self.topology[place.node].heard(self.now.frame, self.sweeps.previous_start());
        }
    }

    fn observe_records(&mut self, seen: &Seen, mad: MadView) {
        let Some(records) = mad.placed_attribute().filter(|_| self.is_intact(seen)) else { return };
        self.saw_management = true;
        self.end_idle_sweep(true);
        for record in records.views() {
            self.reach.earn();
            if record.check_len().is_err() {
                self.contradict(Contradiction::CutShort(record.table().title));
                continue;
            }
            facts::each_of_record(record, |lid, fact| {
                let target = Start::Lid(lid).into();
                self.learn(target, self.topology.resolve_ref(target), fact, false);
            });
        }
        if !self.sweeps.is_running() {
            self.judge_reach_if_due();
        }
    }

    /// The receiver drops a packet with a wrong CRC, and so does the model.
    fn is_intact(&mut self, seen: &Seen) -> bool {
        let Some(crc) = seen.link.icrc(seen.frame.data) else { return true };
        self.crcs_work |= crc.found == crc.computed;
        let damaged = self.crcs_work && crc.found != crc.computed && crc.found != 0;
        if damaged {
            self.contradict(Contradiction::BadCrc);
        }
        !damaged
    }

    fn note(&mut self, change: Change) {
        let least = if change.is_fall() { Detail::Falls } else { Detail::History };
        self.timeline.note(self.now, change, self.detail >= least);
    }

    fn contradict(&mut self, contradiction: Contradiction) {
        self.timeline.contradict(self.now, contradiction);
    }
}
