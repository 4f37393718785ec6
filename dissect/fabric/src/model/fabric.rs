//! Feeds each MAD to the models of a fabric.

mod knowledge;
mod outside;

use mad_codec::ib::smp::{PortInfoModifier, PortState};
use mad_codec::{MadView, Method, Protocol};
use mad_dissect::Packet;
use mad_dissect::link::Verdict;
use mad_dissect::logged::{self, Entry};
use mad_dissect::mark::Mark;
use mad_dissect::source::Origins;
use mad_dissect::track::reassembly::Reassembly;
use mad_dissect::track::transactions::Clock;
use mad_dissect::track::{Seen, Sequencer, Tracked, Txn};

use super::alterations::Alterations;
use super::events::Events;
use super::facts::Fact;
use super::links::Occasion;
use super::multicast::{Multicast, Probe};
use super::partitions::Partitions;
use super::reach::Reach;
use super::refusals::Refusals;
use super::sets::{AnsweredSet, AwaitedSets, SetRequest};
use super::settings::Settings;
use super::survey::Survey;
use super::sweeps::{self, Sweeps};
use super::{
    Change, Contradiction, History, Links, Moment, PhaseKind, PortId, Stamp, Start, Sweep,
    SweepKind, TargetRef, Topology, Window, facts,
};

/// What a [`Fabric`] can keep besides its topology, outages and contradictions. Any set will do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// The last value of each attribute, with which Sets and other fabrics are compared.
    Settings,
    /// The Sets that were answered with an error.
    Refusals,
    /// The times that each link fell.
    Links,
    /// Every change to a node, port or link, and every trap.
    Events,
    /// Each sweep, with what it altered.
    Sweeps,
    /// Each Set that altered something.
    Sets,
    /// The P_Key tables.
    Partitions,
    /// The multicast groups and forwarding tables.
    Multicast,
}

/// The fabric as the frames so far reveal it, and its history.
///
/// Only a successful response is believed, so a Set takes effect when its response confirms it.
#[derive(Debug, Default)]
pub struct Fabric {
    survey: Survey,
    sweeps: Sweeps,
    reach: Reach,
    history: History,
    settings: Option<Settings>,
    refusals: Option<Refusals>,
    links: Option<Links>,
    events: Option<Events>,
    alterations: Option<Alterations>,
    partitions: Option<Partitions>,
    multicast: Option<Multicast>,
    awaited_sets: AwaitedSets,
    window: Window,
    origins: Origins,
    sequencer: Option<Box<Sequencer>>,
    clock: Clock,
    unfinished: Option<Sweep>,
    /// The kind of Set that was under way at the end.
    unfinished_phase: Option<PhaseKind>,
    /// The kinds of Set of which one got no answer.
    unanswered_phases: Vec<PhaseKind>,
    saw_management: bool,
    is_omni_path: bool,
    saw_correct_crc: bool,
}

impl Fabric {
    /// A fabric that has seen nothing yet, and keeps these models.
    pub fn new(models: &[Model]) -> Self {
        let has = |model| models.contains(&model);
        Self {
            history: History::new(has(Model::Sweeps)),
            settings: has(Model::Settings).then(Settings::default),
            refusals: has(Model::Refusals).then(Refusals::default),
            links: has(Model::Links).then(Links::default),
            events: has(Model::Events).then(Events::default),
            alterations: (has(Model::Sweeps) || has(Model::Sets))
                .then(|| Alterations::new(has(Model::Sets))),
            partitions: has(Model::Partitions).then(Partitions::default),
            multicast: has(Model::Multicast).then(Multicast::default),
            ..Self::default()
        }
    }

    /// Narrows the [`window`](Self::window) to what a filter selects.
    pub fn filtered(self) -> Self {
        Self { window: Window::Empty, ..self }
    }

    /// Takes the next packet of the capture.
    #[inline]
    pub fn observe(&mut self, packet: &Packet) {
        let mut sequencer = self.sequencer.take().unwrap_or_default();
        sequencer.feed(packet, |packet| self.observe_in_order(packet));
        self.sequencer = Some(sequencer);
    }

    #[inline]
    fn observe_in_order(&mut self, packet: &Packet) {
        let Some(seen) = &packet.seen() else {
            if matches!(packet.mark(), Some(Mark::End { .. })) && self.is_own_end(packet) {
                self.end_sweep();
            }
            return;
        };
        if self.window != Window::Whole
            && packet.is_selected
            && seen.mad.class().is_subnet_management()
        {
            self.window.extend_to(seen.frame.number);
            self.links.iter_mut().for_each(Links::catch_up);
        }
        self.observe_mad(seen, packet.tracked);
    }

    #[inline]
    fn observe_mad(&mut self, seen: &Seen, tracked: &Tracked) {
        if self.clock.advance(seen.frame.time) {
            self.start_part(seen.frame.number);
        }
        if tracked.txn.as_ref().is_some_and(|txn| txn.duplicate_of().is_some()) {
            return;
        }
        // A response that stood before its request counts from the request on.
        self.survey.now = self.survey.now.max(Moment::of(&seen.frame));
        self.survey.infer_lid_from_packet(seen.link);
        let protocol = seen.mad.protocol();
        self.is_omni_path |= matches!(protocol, Protocol::OpaSubn | Protocol::OpaSubnAdm);
        match protocol {
            Protocol::Subn | Protocol::OpaSubn => {
                self.saw_management = true;
                self.observe_agent(seen, tracked.txn.as_ref());
            }
            Protocol::Congestion => self.observe_agent(seen, tracked.txn.as_ref()),
            Protocol::SubnAdm | Protocol::OpaSubnAdm => self.observe_administration(seen, tracked),
            _ => {}
        }
    }

    /// Ends the last sweep and judges which nodes are reachable. Call it after the last frame.
    pub fn finish(&mut self) {
        self.sequencer.take().unwrap_or_default().finish(|packet| self.observe_in_order(packet));
        let last = self.sweeps.running();
        self.unfinished = last.filter(|sweep| self.is_at_work(sweep)).cloned();
        let is_rerouting = last.is_some_and(|sweep| sweep.has(PhaseKind::Routing));
        self.reach.ignores_tables = is_rerouting && self.sweeps.awaits_answers();
        self.unfinished_phase = self.sweeps.unfinished_phase(self.survey.now);
        self.unanswered_phases =
            self.awaited_sets.iter().map(|set| sweeps::purpose(&set.mad())).collect();
        self.end_sweep();
        self.partitions.iter_mut().for_each(|it| it.place_records(&self.survey.topology));
        self.survey.report_lids_across_subnets();
        self.reach.judge(&mut self.survey.topology, self.survey.now);
        self.survey.topology.mark_namesakes();
    }

    /// Whether the last sweep may have gone on to make links Active after the capture ended.
    fn is_at_work(&self, sweep: &Sweep) -> bool {
        match sweep.kind {
            SweepKind::Full => !(self.sweeps.is_past_activation() && self.awaited_sets.is_empty()),
            // A request that was lost leaves a loose end too.
            SweepKind::Discovery => {
                self.sweeps.awaits_answers()
                    || self.topology().loose_ends() > self.sweeps.unanswered
            }
            _ => false,
        }
    }

    /// Another capture was joined to this one, and nothing follows from how the two differ.
    #[cold]
    fn start_part(&mut self, frame: u64) {
        self.end_sweep();
        self.survey.forget_states();
        self.links.iter_mut().for_each(|links| links.start_part(frame));
    }

    fn observe_agent(&mut self, seen: &Seen, txn: Option<&Txn>) {
        let mad = &seen.mad;
        let event = Entry::of(&seen.frame, seen.link).map(|entry| entry.event);
        if mad.method() == Method::Trap && event.is_some() {
            return self.observe_trap(mad);
        }
        let Some(target) = TargetRef::of(seen) else {
            if mad.hop_count().is_some() && mad.route().is_none() && event.is_none() {
                self.survey.contradict(Contradiction::CutShort("directed route"));
            }
            return;
        };
        if !mad.given().has_bytes(mad.data_range()) {
            return;
        }
        // A log that tells of single SMPs shows no sweep.
        if event.is_some_and(|event| event != logged::Event::Dumped) && !mad.is_response() {
            return;
        }
        if target.start == Start::Local {
            self.survey.meet_client(mad);
        }
        match mad.method() {
            Method::Get | Method::Set => {
                self.advance_sweep(mad, target);
                if let Some(place) = self.topology().resolve_ref(target) {
                    self.survey.topology[place.node].asked();
                }
                if mad.method() == Method::Set {
                    self.awaited_sets.add(seen);
                }
            }
            Method::GetResp if self.is_intact(seen) => {
                self.advance_sweep(mad, target);
                let set = txn.and_then(|txn| self.awaited_sets.take(txn.request_frame()?));
                self.observe_response(mad, target, set.as_ref());
                self.awaited_sets.recycle(set);
            }
            Method::Trap => self.observe_trap(mad),
            _ => {}
        }
    }

    fn observe_trap(&mut self, mad: &MadView) {
        if let Some(trap) = facts::trap(mad) {
            self.end_idle_sweep();
            self.survey.changes.push(trap);
            self.pass_on_changes(None);
        }
    }

    fn observe_response(&mut self, mad: &MadView, target: TargetRef, set: Option<&SetRequest>) {
        let mut place = self.topology().resolve_ref(target);
        let (at, status) = (self.survey.now, mad.status());
        if status.is_success() {
            // A Set's content was settled when it was sent.
            let frame = set.map_or(at.frame, |set| set.frame);
            let stamp = Stamp { at: Moment { frame, ..at }, was_set: set.is_some() };
            if let Some(fact) = facts::vendor_table(mad, stamp.was_set) {
                self.survey.learn(target, place, fact, stamp.was_set);
            }
            facts::each_attribute(mad, |attribute| {
                if attribute.view.check_len().is_err() {
                    return self
                        .survey
                        .contradict(Contradiction::CutShort(attribute.definition.name));
                }
                let topology = &self.survey.topology;
                if let Some((request, alterations)) = set.zip(self.alterations.as_mut()) {
                    let old = recall(&self.settings, topology, place, &attribute);
                    let set = AnsweredSet { request, at, status, target, place, topology };
                    alterations.add(&set, old, &attribute);
                }
                if let Some((place, settings)) = place.zip(self.settings.as_mut()) {
                    settings.remember(topology, place, &attribute);
                }
                if let Some((place, partitions)) = place.zip(self.partitions.as_mut()) {
                    partitions.take_attribute(topology, place, &attribute, stamp);
                }
                if let Some((place, multicast)) = place.zip(self.multicast.as_mut()) {
                    multicast.tables.take_attribute(place.node, &attribute, stamp);
                }
                if let Some(fact) = facts::read(attribute.view, attribute.index()) {
                    place = self.survey.learn(target, place, fact, set.is_some());
                }
            });
            self.pass_on_changes(set);
        } else if set.is_some_and(|set| facts::means_already_active(&set.mad(), mad)) {
            let port = PortInfoModifier::PORT.read(&mad.attr_mod().to_be_bytes()).unwrap_or(0);
            self.survey.learn(target, place, Fact::AlreadyActive(port), true);
            self.pass_on_changes(set);
        } else if let Some((request, refusals)) = set.zip(self.refusals.as_mut()) {
            let topology = &self.survey.topology;
            let set = AnsweredSet { request, at, status, target, place, topology };
            facts::each_attribute(&request.mad(), |asked| {
                refusals.add(set.record(recall(&self.settings, topology, place, &asked), &asked));
            });
        }
        if let Some(place) = place {
            self.survey.topology[place.node].heard(at.frame, self.sweeps.previous_start());
        }
    }

    fn observe_administration(&mut self, seen: &Seen, tracked: &Tracked) {
        let message = tracked.reassembly.as_ref().and_then(Reassembly::message);
        let message = message.map_or(seen.mad, |it| seen.mad.registry().view(it));
        if facts::has_records(&seen.mad) {
            self.observe_records(seen, message);
        } else if facts::has_memberships(&seen.mad) && self.is_intact(seen) {
            let (topology, at) = (&self.survey.topology, self.survey.now);
            let asked = tracked.txn.as_ref().and_then(Txn::request_frame).unwrap_or(at.frame);
            let answer = message.placed_attribute();
            for record in answer.into_iter().flat_map(|records| records.views()) {
                if let Some(partitions) = &mut self.partitions {
                    partitions.take_record(topology, record, at);
                }
                if let Some(multicast) = &mut self.multicast {
                    multicast.tables.take_record(topology, record, at);
                    multicast.groups.take_record(message.method(), record, asked, at);
                }
            }
        } else if let Some((multicast, probe)) = self.multicast.as_mut().zip(Probe::of(&seen.mad)) {
            multicast.groups.probes.add(seen.frame.number, probe);
        }
    }

    fn observe_records(&mut self, seen: &Seen, message: MadView) {
        let Some(records) = message.placed_attribute().filter(|_| self.is_intact(seen)) else {
            return;
        };
        self.saw_management = true;
        self.end_idle_sweep();
        for record in records.views() {
            self.reach.earn();
            if record.check_len().is_err() {
                self.survey.contradict(Contradiction::CutShort(record.table().title));
                continue;
            }
            facts::each_of_record(record, |lid, fact| {
                let target = Start::Lid(lid).into();
                self.survey.learn(target, self.topology().resolve_ref(target), fact, false);
            });
            self.pass_on_changes(None);
        }
        // Routes that changed are kept with a sweep, so they start one.
        if !self.survey.rerouting.is_empty() {
            self.sweeps.current(self.survey.now);
            self.survey.sweep_start = self.sweeps.latest_start();
        }
        if self.sweeps.running().is_none() {
            self.reach.judge_if_due(&mut self.survey.topology, self.survey.now);
        }
    }

    /// The receiver drops a packet with a wrong CRC, and so does the model. But until one CRC is
    /// right, a wrong one says more about the capture tool than about the packet.
    fn is_intact(&mut self, seen: &Seen) -> bool {
        let verdict = seen.link.icrc(seen.frame.data).map(|crc| crc.verdict());
        self.saw_correct_crc |= verdict == Some(Verdict::Correct);
        let was_dropped = self.saw_correct_crc && verdict == Some(Verdict::Wrong);
        if was_dropped {
            self.survey.contradict(Contradiction::BadCrc);
        }
        !was_dropped
    }

    #[inline]
    fn pass_on_changes(&mut self, set: Option<&SetRequest>) {
        let Survey { changes, topology, now: at, .. } = &mut self.survey;
        if changes.is_empty() {
            return;
        }
        let is_reset = set.and_then(|set| facts::asked_state(&set.mad())) == Some(PortState::Down);
        let occasion = Occasion { at: *at, is_reset, topology, window: self.window };
        let mut changes = changes.drain(..).peekable();
        while let Some(change) = changes.next() {
            let lost =
                if let Some(&Change::LinkLost(ends)) = changes.peek() { Some(ends) } else { None };
            self.events.iter_mut().for_each(|events| events.add(*at, &change));
            self.links.iter_mut().for_each(|links| links.add(&change, lost, &occasion));
            self.history.note(change);
        }
    }

    #[inline]
    fn advance_sweep(&mut self, mad: &MadView, target: TargetRef) {
        self.reach.earn();
        if let Some(ended) = self.sweeps.advance(mad, target, self.survey.now) {
            self.close(ended);
        }
        self.survey.sweep_start = self.sweeps.latest_start();
    }

    fn end_idle_sweep(&mut self) {
        if self.sweeps.is_idle(self.survey.now, true) {
            self.end_sweep();
        }
    }

    fn end_sweep(&mut self) {
        if let Some(ended) = self.sweeps.end() {
            self.close(ended);
        }
    }

    /// Draws the conclusions that have to wait until a manager has rewritten all its tables.
    fn close(&mut self, mut sweep: Sweep) {
        self.survey.report_shared_lids(sweep.end);
        self.survey.infer_lids_from_routes();
        self.reach.judge_if_due(&mut self.survey.topology, sweep.end);
        sweep.rerouting = std::mem::take(&mut self.survey.rerouting);
        sweep.altered = self.alterations.as_mut().map(Alterations::take_groups).unwrap_or_default();
        self.history.add(sweep, self.contradictions().len() as u64 + self.reach.verdicts);
    }
}

/// The attribute as the node at `place` last gave it.
fn recall<'a>(
    settings: &'a Option<Settings>,
    topology: &'a Topology,
    place: Option<PortId>,
    attribute: &facts::Attribute,
) -> Option<&'a [u8]> {
    settings.as_ref()?.recall(topology, place?, attribute)
}
