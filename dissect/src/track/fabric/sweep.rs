//! Divides management traffic into sweeps, and each sweep into phases.

use mad_codec::ib::smp::{
    GuidInfo, LinearForwardingTable, MulticastForwardingTable, NodeInfo, PKeyTable, PortInfo,
    PortState, RandomForwardingTable, SmInfo, SwitchInfo,
};
use mad_codec::opa::smp::{
    OpaAggregate, OpaPortGroupForwardingTable, OpaPortGroupTable, OpaPortInfo, OpaPortStateInfo,
};
use mad_codec::{Attribute, MadView, Method, Protocol};

use super::{Detail, Fabric, Moment, PortId, Rerouting, SetGroup, TargetRef};

/// A pause this long ends a sweep. It is above the timeouts of OpenSM and ibnetdiscover.
const IDLE_NANOS: u64 = 2_000_000_000;

/// A manager of a large fabric pauses for longer while it works out the routes.
const ROUTING_NANOS: u64 = 900_000_000_000;

/// Two answers that are further apart can differ without contradicting each other.
const FRESH_NANOS: u64 = 30_000_000_000;

/// What all sweeps together may take.
const MAX_BYTES: usize = 64 << 20;
const MAX_SWEEPS: usize = 1 << 18;
const MAX_SUSPECTS: usize = 1 << 16;

/// What a spell of management traffic was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SweepKind {
    /// A discovery from the local port, with Sets.
    Full,
    /// A discovery alone, such as ibnetdiscover's.
    Discovery,
    /// Gets of SwitchInfo alone, by which a manager asks whether any port has changed.
    Light,
    /// Anything else.
    Requests,
}

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PhaseKind {
    /// Any Get.
    Discovery,
    /// A Set of SwitchInfo.
    Switches,
    /// A Set of PortInfo, such as of a LID, that does not activate the port.
    Ports,
    /// A Set of a P_Key table.
    Partitions,
    /// A Set of a unicast forwarding table.
    Routing,
    /// A Set of a multicast forwarding table.
    Multicast,
    /// A Set of a table that maps or arbitrates virtual lanes.
    QualityOfService,
    /// A Set that makes a port Armed or Active.
    Activation,
    /// Any other Set.
    Other,
}

/// The part of a sweep that went to one kind of request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phase {
    /// The kind.
    pub kind: PhaseKind,
    /// The first such request.
    pub start: Moment,
    /// How many there were.
    pub requests: u64,
    /// Nanoseconds for which the latest request was one of them.
    pub duration: i64,
}

/// A spell of management traffic or, where nothing changed, several alike.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Sweep {
    /// What it was.
    pub kind: SweepKind,
    /// How many it stands for.
    pub count: u64,
    /// Its first packet.
    pub start: Moment,
    /// Its last packet.
    pub end: Moment,
    /// Its phases, in the order in which they began.
    pub phases: Vec<Phase>,
    /// What its Sets altered.
    pub altered: Vec<SetGroup>,
    /// How known routes changed.
    pub rerouting: Rerouting,
}

impl Sweep {
    /// Nanoseconds that it took, without the pauses between those that it stands for.
    pub fn duration(&self) -> i64 {
        self.phases.iter().fold(0, |sum, phase| sum.saturating_add(phase.duration))
    }

    /// How many requests it had.
    pub fn requests(&self) -> u64 {
        self.phases.iter().map(|phase| phase.requests).sum()
    }

    fn phase(&mut self, kind: PhaseKind, start: Moment) -> usize {
        self.phases.iter().position(|phase| phase.kind == kind).unwrap_or_else(|| {
            self.phases.push(Phase { kind, start, requests: 0, duration: 0 });
            self.phases.len() - 1
        })
    }

    fn pause(&self, now: Moment) -> u64 {
        self.end.time.0.abs_diff(now.time.0)
    }

    fn awaits_routing(&self) -> bool {
        matches!(self.kind, SweepKind::Full | SweepKind::Discovery)
            && self.phases.iter().all(|phase| phase.kind != PhaseKind::Routing)
    }

    fn size(&self) -> usize {
        let groups: usize = self.altered.iter().map(|group| group.first.size()).sum();
        size_of::<Self>() + size_of_val(&*self.phases) + groups + self.rerouting.size()
    }

    fn absorb(&mut self, next: &Self) {
        (self.count, self.end) = (self.count + 1, next.end);
        for phase in &next.phases {
            let index = self.phase(phase.kind, phase.start);
            let own = &mut self.phases[index];
            own.requests += phase.requests;
            own.duration = own.duration.saturating_add(phase.duration);
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Sweeps {
    running: Option<Sweep>,
    /// The running sweep's phase of the latest request.
    phase: usize,
    /// Whether the running sweep has done no more than look at the local node.
    is_at_start: bool,
    /// The first frames of the latest sweep and the one before.
    starts: [u64; 2],
    /// Pairs of ports to which Sets have given one LID, perhaps on the way to others.
    suspects: Vec<[PortId; 2]>,
    /// How much the timeline held when the last sweep ended.
    news: (usize, u64),
    /// The kind of the timeline's last sweep, if that changed nothing.
    uneventful_kind: Option<SweepKind>,
    size: usize,
}

impl Sweeps {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn previous_start(&self) -> u64 {
        self.starts[1]
    }

    pub fn suspect(&mut self, ports: [PortId; 2]) {
        if self.suspects.len() < MAX_SUSPECTS {
            self.suspects.push(ports);
        }
    }

    /// The running sweep, which starts now if there is none.
    pub fn current(&mut self, now: Moment) -> &mut Sweep {
        self.running.get_or_insert_with(|| {
            self.starts = [now.frame, self.starts[0]];
            Sweep {
                kind: SweepKind::Light,
                count: 1,
                start: now,
                end: now,
                phases: Vec::new(),
                altered: Vec::new(),
                rerouting: Rerouting::default(),
            }
        })
    }
}

impl Fabric {
    /// Whether something was seen so lately that it must still be true.
    pub(super) fn is_fresh(&self, seen: Moment) -> bool {
        seen.frame >= self.sweeps.starts[0] && seen.time.0.abs_diff(self.now.time.0) < FRESH_NANOS
    }

    /// Counts a request or a response towards its sweep.
    pub(super) fn advance_sweep(&mut self, mad: &MadView, target: TargetRef) {
        let is_smp = mad.protocol() != Protocol::Congestion;
        let (now, id, is_request) = (self.now, mad.attr_id(), !mad.is_response());
        self.reach.earn();
        // Standby managers poll the master all the time.
        if is_smp && id == SmInfo::ID && mad.method() != Method::Set {
            return;
        }
        let is_set = mad.method() == Method::Set;
        let purpose = if is_set { purpose(mad) } else { PhaseKind::Discovery };
        let routes = matches!(purpose, PhaseKind::Switches | PhaseKind::Routing);
        self.end_idle_sweep(routes);
        let starts = is_request && is_smp && target.is_local() && asks_for_node_info(mad);
        if starts && !self.sweeps.is_at_start {
            self.end_sweep();
        }
        self.sweeps.is_at_start = starts || (self.sweeps.is_at_start && target.is_local());

        let mut latest = self.sweeps.phase;
        let sweep = self.sweeps.current(now);
        if routes && sweep.pause(now) > IDLE_NANOS {
            latest = sweep.phase(PhaseKind::Routing, now);
        }
        if let Some(phase) = sweep.phases.get_mut(latest) {
            phase.duration = phase.duration.saturating_add(now.since(sweep.end));
        }
        sweep.end = now;
        if !is_request {
            return;
        }
        sweep.kind = match sweep.kind {
            SweepKind::Light if starts => SweepKind::Discovery,
            SweepKind::Light if is_set || id != SwitchInfo::ID || !is_smp => SweepKind::Requests,
            SweepKind::Discovery if is_set => SweepKind::Full,
            kind => kind,
        };
        let phase = sweep.phase(purpose, now);
        sweep.phases[phase].requests += 1;
        self.sweeps.phase = phase;
    }

    /// `may_route` says whether the packet can follow a pause in which routes were worked out.
    pub(super) fn end_idle_sweep(&mut self, may_route: bool) {
        let Some(sweep) = &self.sweeps.running else { return };
        let pause = sweep.pause(self.now);
        if pause > IDLE_NANOS && !(may_route && pause <= ROUTING_NANOS && sweep.awaits_routing()) {
            self.end_sweep();
        }
    }

    pub(super) fn end_sweep(&mut self) {
        let Some(mut sweep) = self.sweeps.running.take() else { return };
        let now = std::mem::replace(&mut self.now, sweep.end);
        for ports in std::mem::take(&mut self.sweeps.suspects) {
            if let Some(lids) = self.topology[ports[1]].lids {
                self.report_duplicate_lid(ports, lids);
            }
        }
        self.judge_reach_if_due();
        self.now = now;
        sweep.altered = self.sets.take_groups();
        if sweep.phases.is_empty() || self.sweeps.is_at_start {
            sweep.kind = SweepKind::Requests;
        }
        self.sweeps.is_at_start = false;

        if self.detail >= Detail::Settings {
            self.keep_sweep(sweep);
        }
    }

    /// Uneventful sweeps of one kind share an entry.
    fn keep_sweep(&mut self, sweep: Sweep) {
        let (sweeps, timeline) = (&mut self.sweeps, &mut self.timeline);
        let news = (timeline.news(), self.reach.verdicts());
        let is_uneventful = std::mem::replace(&mut sweeps.news, news) == news
            && sweep.altered.is_empty()
            && sweep.rerouting.is_empty();
        let is_whole = self.detail >= Detail::History;
        let size = sweeps.size + if is_whole { sweep.size() } else { 0 };
        let is_full = timeline.spans.len() == MAX_SWEEPS;
        match timeline.spans.last_mut() {
            Some(span) if is_uneventful && sweeps.uneventful_kind == Some(sweep.kind) => {
                *span = *span.start()..=sweep.end.frame;
                timeline.sweeps.last_mut().into_iter().for_each(|last| last.absorb(&sweep));
            }
            _ if size > MAX_BYTES || is_full => timeline.left_out += 1,
            _ => {
                (sweeps.size, sweeps.uneventful_kind) = (size, is_uneventful.then_some(sweep.kind));
                timeline.spans.push(sweep.start.frame..=sweep.end.frame);
                timeline.sweeps.extend(is_whole.then_some(sweep));
            }
        }
    }
}

fn asks_for_node_info(mad: &MadView) -> bool {
    let first_member = || mad.placed_attribute()?.views().next()?.get(OpaAggregate::ATTR_ID);
    let id = if mad.attr_id() == OpaAggregate::ID { first_member() } else { Some(mad.attr_id()) };
    id == Some(NodeInfo::ID)
}

/// What a Set is for. An attribute of both families has the same ID in each.
fn purpose(mad: &MadView) -> PhaseKind {
    if mad.protocol() == Protocol::Congestion {
        return PhaseKind::Other;
    }
    let first = || mad.placed_attribute()?.views().next();
    match mad.attr_id() {
        SwitchInfo::ID => PhaseKind::Switches,
        PKeyTable::ID => PhaseKind::Partitions,
        LinearForwardingTable::ID
        | RandomForwardingTable::ID
        | OpaPortGroupForwardingTable::ID
        | OpaPortGroupTable::ID => PhaseKind::Routing,
        MulticastForwardingTable::ID => PhaseKind::Multicast,
        PortInfo::ID | OpaPortStateInfo::ID | GuidInfo::ID => {
            let state = first().and_then(|view| {
                let state = view.get(PortInfo::PORT_STATE).or(view.get(OpaPortInfo::PORT_STATE));
                state.or(view.get(OpaPortStateInfo::PORT_STATE))
            });
            match state {
                Some(PortState::Armed | PortState::Active) => PhaseKind::Activation,
                _ => PhaseKind::Ports,
            }
        }
        id => {
            let member = (id == OpaAggregate::ID).then(|| first()?.get(OpaAggregate::ATTR_ID));
            let definition = match member.flatten() {
                Some(id) => mad.protocol().attribute(id),
                None => mad.definition(),
            };
            let is_qos = |name: &str| {
                ["SL", "SC", "VL", "Buffer"].iter().any(|start| name.starts_with(start))
            };
            match definition {
                Some(attribute) if is_qos(attribute.name) => PhaseKind::QualityOfService,
                _ => PhaseKind::Other,
            }
        }
    }
}
