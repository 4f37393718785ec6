//! Divides management traffic into sweeps, and each sweep into phases.

use mad_codec::ib::smp::{
    GuidInfo, LinearForwardingTable, MulticastForwardingTable, NodeInfo, PKeyTable, PortInfo,
    PortState, RandomForwardingTable, SmInfo, SwitchInfo,
};
use mad_codec::opa::smp::{
    OpaAggregate, OpaPortGroupForwardingTable, OpaPortGroupTable, OpaPortStateInfo,
};
use mad_codec::{Attribute, MadView, Method, Protocol};

use super::{Moment, Rerouting, SetGroup, Start, TargetRef, facts};

/// A pause this long ends a sweep. It is above the timeouts of OpenSM and ibnetdiscover.
const IDLE_NANOS: u64 = 2_000_000_000;

/// A manager of a large fabric pauses for longer while it works out the routes.
const ROUTING_NANOS: u64 = 900_000_000_000;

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

    /// Whether any of its requests was of this kind.
    pub fn has(&self, kind: PhaseKind) -> bool {
        self.phases.iter().any(|phase| phase.kind == kind)
    }

    fn awaits_routing(&self) -> bool {
        matches!(self.kind, SweepKind::Full | SweepKind::Discovery) && !self.has(PhaseKind::Routing)
    }

    pub(super) fn absorb(&mut self, next: &Self) {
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
    has_local_requests: bool,
    /// The TIDs of the running sweep's last few requests.
    awaited: [u32; 8],
    /// A bit for each of those that is still awaited.
    is_awaited: u8,
    next_awaited: usize,
    /// How many more requests than answers it has had.
    pub unanswered: usize,
    /// What the running sweep's latest Set was for, and whether the one before was for the same.
    latest_set: Option<(PhaseKind, bool)>,
    /// The first frames of the latest sweep and the one before.
    starts: [u64; 2],
}

impl Sweeps {
    pub fn running(&self) -> Option<&Sweep> {
        self.running.as_ref()
    }

    pub fn previous_start(&self) -> u64 {
        self.starts[1]
    }

    pub fn latest_start(&self) -> u64 {
        self.starts[0]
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

    /// Counts a request or a response towards its sweep. Returns the sweep that this ends, if any.
    #[inline]
    pub fn advance(&mut self, mad: &MadView, target: TargetRef, now: Moment) -> Option<Sweep> {
        let is_smp = mad.protocol() != Protocol::Congestion;
        let (id, is_request) = (mad.attr_id(), !mad.is_response());
        // Standby managers poll the master all the time.
        if is_smp && id == SmInfo::ID && mad.method() != Method::Set {
            return None;
        }
        let is_set = mad.method() == Method::Set;
        let purpose = if is_set { purpose(mad) } else { PhaseKind::Discovery };
        let routes = matches!(purpose, PhaseKind::Switches | PhaseKind::Routing);
        // On the wire a sweep starts with the first hop, since the SMPs before it stay in the host.
        let first_hops = usize::from(!self.has_local_requests);
        let is_first_node = target.start == Start::Local && target.ports.len() <= first_hops;
        self.has_local_requests |= target.is_local();
        let starts = is_request && is_smp && is_first_node && asks_for_node_info(mad);
        let is_over = self.is_idle(now, routes) || (starts && !self.is_at_start);
        let ended = if is_over { self.end() } else { None };
        self.is_at_start = starts || (self.is_at_start && target.is_local());

        self.follow_answers(mad);
        if is_set {
            self.follow_sets(purpose);
        }

        let mut latest = self.phase;
        let sweep = self.current(now);
        if routes && sweep.pause(now) > IDLE_NANOS {
            latest = sweep.phase(PhaseKind::Routing, now);
        }
        if let Some(phase) = sweep.phases.get_mut(latest) {
            phase.duration = phase.duration.saturating_add(now.since(sweep.end));
        }
        sweep.end = now;
        if !is_request {
            return ended;
        }
        sweep.kind = match sweep.kind {
            SweepKind::Light if starts => SweepKind::Discovery,
            SweepKind::Light if is_set || id != SwitchInfo::ID || !is_smp => SweepKind::Requests,
            SweepKind::Discovery if is_set => SweepKind::Full,
            kind => kind,
        };
        let phase = sweep.phase(purpose, now);
        sweep.phases[phase].requests += 1;
        self.phase = phase;
        ended
    }

    #[inline]
    fn follow_answers(&mut self, mad: &MadView) {
        // Linux rewrites the upper half of a TID.
        let tid = mad.tid() as u32;
        if mad.is_response() {
            self.is_awaited &=
                !self.awaited.iter().rev().fold(0, |bits, &it| bits << 1 | u8::from(it == tid));
            self.unanswered = self.unanswered.saturating_sub(1);
        } else {
            self.unanswered += 1;
            self.awaited[self.next_awaited] = tid;
            self.is_awaited |= 1 << self.next_awaited;
            self.next_awaited = (self.next_awaited + 1) % self.awaited.len();
        }
    }

    #[inline]
    fn follow_sets(&mut self, purpose: PhaseKind) {
        let before = self.latest_set.map(|(kind, _)| kind);
        // OpenSM turns enforcement on at each port between the writes of its P_Key tables.
        if (before, purpose) != (Some(PhaseKind::Partitions), PhaseKind::Ports) {
            self.latest_set = Some((purpose, before == Some(purpose)));
        }
    }

    /// The kind of Set of which more may follow. One Set by itself is a tool's, and is done.
    pub fn unfinished_phase(&self, now: Moment) -> Option<PhaseKind> {
        let sweep = self.running.as_ref().filter(|_| !self.is_idle(now, false))?;
        let (kind, is_repeat) = self.latest_set?;
        let is_sweeping = sweep.kind == SweepKind::Full && !sweep.has(PhaseKind::Activation);
        (is_sweeping || is_repeat).then_some(kind)
    }

    /// Whether the running sweep has made ports Armed or Active, and then gone on to something else.
    pub fn is_past_activation(&self) -> bool {
        let is_activation = |phase: &Phase| phase.kind == PhaseKind::Activation;
        self.running.as_ref().is_some_and(|sweep| {
            sweep.has(PhaseKind::Activation)
                && !sweep.phases.get(self.phase).is_some_and(is_activation)
        })
    }

    /// Whether one of the running sweep's last few requests has had no answer yet.
    pub fn awaits_answers(&self) -> bool {
        self.is_awaited != 0
    }

    /// `may_route` says whether the packet can follow a pause in which routes were worked out.
    pub fn is_idle(&self, now: Moment, may_route: bool) -> bool {
        self.running.as_ref().is_some_and(|sweep| {
            let pause = sweep.pause(now);
            pause > IDLE_NANOS && !(may_route && pause <= ROUTING_NANOS && sweep.awaits_routing())
        })
    }

    pub fn end(&mut self) -> Option<Sweep> {
        let mut sweep = self.running.take()?;
        (self.is_awaited, self.unanswered, self.latest_set) = Default::default();
        if std::mem::take(&mut self.is_at_start) || sweep.phases.is_empty() {
            sweep.kind = SweepKind::Requests;
        }
        Some(sweep)
    }
}

fn asks_for_node_info(mad: &MadView) -> bool {
    let first_member = || mad.placed_attribute()?.views().next()?.get(OpaAggregate::ATTR_ID);
    let id = if mad.attr_id() == OpaAggregate::ID { first_member() } else { Some(mad.attr_id()) };
    id == Some(NodeInfo::ID)
}

/// What a Set is for. An attribute of both families has the same ID in each.
pub(super) fn purpose(mad: &MadView) -> PhaseKind {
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
        PortInfo::ID | OpaPortStateInfo::ID | GuidInfo::ID => match facts::asked_state(mad) {
            Some(PortState::Armed | PortState::Active) => PhaseKind::Activation,
            _ => PhaseKind::Ports,
        },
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
