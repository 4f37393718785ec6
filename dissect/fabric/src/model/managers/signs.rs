//! Collects what the packets show of managers, before it is known who is who.

use foldhash::HashMap;
use mad_codec::ib::common::{Notice, TrapNumber};
use mad_codec::ib::sa::{McMemberRecord, PathRecord, SmInfoRecord};
use mad_codec::ib::smp::{
    CapabilityMask, LinearForwardingTable, PKeyTable, PortInfo, PortState, SmControl, SmInfo,
    SmState,
};
use mad_codec::layout::View;
use mad_codec::opa::sa::OpaSmInfoRecord;
use mad_codec::opa::smp::{OpaPortCapabilities, OpaPortInfo};
use mad_codec::{Attribute, Guid, Lid, MadView, Method, Protocol, StatusCode};
use mad_dissect::Packet;
use mad_dissect::track::Operation;
use mad_dissect::track::transactions::Clock;

use super::{SmInfoFields, has_arrived};
use crate::model::kept::Kept;
use crate::model::parties::{Parties, Party};
use crate::model::requests::{Answer, Ending, Request};
use crate::model::rows::Id;
use crate::model::{Moment, Start, Target};

const MAX_RUNS: usize = 1 << 15;
const MAX_MISSES: usize = 1 << 13;

/// OpenSM polls every 10 seconds, so a run goes on while no poll is missed.
const RUN_GAP_NANOS: i64 = 15_000_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sign {
    Says {
        priority: u8,
        state: SmState,
    },
    /// It sent a Set that only a master sends.
    Configures,
    /// Its SA answered.
    Serves,
    /// A port has its LID as that of the master.
    IsNamed,
    Starts,
    /// It sent a handover. [`TakesOver`](Self::TakesOver) comes next, for the one that accepted.
    HandsOver,
    TakesOver,
    Misses {
        sends: u32,
        is_poll: bool,
        is_refusal: bool,
    },
}

/// The same sign of the same manager, again and again.
#[derive(Debug)]
pub(super) struct Run {
    pub sign: Sign,
    pub guid: Option<Guid>,
    pub address: Option<Target>,
    pub first: Moment,
    pub last: Moment,
}

#[derive(Debug, Default)]
pub(crate) struct Signs {
    pub(super) runs: Vec<Run>,
    /// The first frame of each capture that was joined to the one before.
    pub(super) part_starts: Vec<u64>,
    pub(super) has_manager_port: bool,
    pub(super) were_partitions_read: bool,
    pub(super) left_out: u64,
    /// The index of the latest run of each sort.
    latest: HashMap<(Sign, Option<Guid>, Option<Target>), usize>,
    /// Runs before this index have ended, because some manager has changed its state since.
    first_open: usize,
    last_said: HashMap<Guid, SmInfoFields>,
    /// The master's LID in the latest PortInfo.
    last_named: u32,
    misses: usize,
    /// Each with its target, oldest first.
    polls_in_flight: Vec<(Kept, Option<Id>)>,
    clock: Clock,
}

/// Whether a request is a poll of a manager or a question for its SA.
pub(crate) fn is_for_manager(operation: Operation) -> bool {
    let is_sas = matches!(operation.protocol, Protocol::SubnAdm | Protocol::OpaSubnAdm);
    (is_sas && operation.method != Method::Report) || is_poll(operation)
}

/// Whether a request is for SMInfo, as when a standby asks whether the master lives.
pub(crate) fn is_poll(operation: Operation) -> bool {
    matches!(operation.protocol, Protocol::Subn | Protocol::OpaSubn)
        && operation.attr_id == SmInfo::ID
}

impl Signs {
    /// Takes every frame, in order. Both families use the same IDs for these attributes.
    #[inline]
    pub fn packet(&mut self, packet: &Packet) {
        if self.clock.advance(packet.frame.time) && self.part_starts.len() < MAX_RUNS {
            self.part_starts.push(packet.frame.number);
            (self.first_open, self.last_named) = (self.runs.len(), 0);
        }
        let Some(mad) = &packet.mad else { return };
        match (mad.protocol(), mad.method(), mad.attr_id()) {
            (Protocol::Subn | Protocol::OpaSubn, method, id) => match (method, id) {
                (Method::GetResp, PortInfo::ID) => _ = self.port_info(packet, mad),
                (Method::Set, PortInfo::ID | LinearForwardingTable::ID) => _ = self.set(packet),
                (Method::Get, PKeyTable::ID) => self.were_partitions_read = true,
                (Method::Trap, _) => _ = self.trap(packet),
                _ => {}
            },
            (
                Protocol::SubnAdm | Protocol::OpaSubnAdm,
                Method::GetResp | Method::GetTableResp,
                SmInfoRecord::ID,
            ) => _ = self.records(packet, mad),
            _ => {}
        }
    }

    #[inline]
    pub fn ending(&mut self, ending: &Ending) {
        match ending {
            Ending::Answered(answer) if is_for_manager(answer.operation) => self.answer(answer),
            Ending::Unanswered(request, target) if is_for_manager(request.operation) => {
                self.miss(request, target.copied(), false);
            }
            Ending::InFlight(request) if is_poll(request.operation) => {
                self.polls_in_flight.push((request.mad.clone(), request.target));
            }
            _ => {}
        }
    }

    /// However near the end of the capture, a poll is lost once the next has been sent.
    pub(super) fn judge_polls_in_flight(&mut self, parties: &Parties) {
        let mut latest = HashMap::default();
        for (poll, party) in std::mem::take(&mut self.polls_in_flight) {
            if let Some(address) = target(&poll, parties.party(party).copied())
                && let Some(earlier) = latest.insert(address, poll.at)
            {
                let sign = Sign::Misses { sends: 1, is_poll: true, is_refusal: false };
                self.add_miss(sign, Some(address), earlier);
            }
        }
    }

    fn port_info(&mut self, packet: &Packet, mad: &MadView) -> Option<()> {
        let port = attribute(mad).filter(|_| mad.status().is_success())?;
        let ib = port.get(PortInfo::CAPABILITY_MASK).map(|it| it.contains(CapabilityMask::SM));
        let opa =
            || Some(port.get(OpaPortInfo::CAPABILITY_MASK)?.contains(OpaPortCapabilities::IS_SM));
        self.has_manager_port |= ib.or_else(opa)?;
        let master = master_lid(port).filter(|&lid| lid != self.last_named)?;
        // A port that is not Active may not have heard of the last change.
        let state = port.get(PortInfo::PORT_STATE).or(port.get(OpaPortInfo::PORT_STATE))?;
        if state == PortState::Active {
            self.last_named = master;
            self.add(Sign::IsNamed, None, Some(Target::lid(master)), Moment::of(&packet.frame));
        }
        Some(())
    }

    /// Tools set PortInfo too, but only a new master, or one that meets a new port, asks its
    /// clients to register again.
    fn set(&mut self, packet: &Packet) -> Option<()> {
        let seen = packet.seen()?;
        let (mad, at) = (&seen.mad, Moment::of(&seen.frame));
        let sender = Target::requester(&seen).filter(|it| it.start() != Start::Remote);
        if mad.attr_id() != PortInfo::ID {
            self.add(Sign::Configures, None, Some(sender?), at);
            return Some(());
        }
        let port = attribute(mad)?;
        let asks =
            port.get(PortInfo::CLIENT_REREGISTER).or(port.get(OpaPortInfo::CLIENT_REREGISTER));
        if asks? {
            let address =
                sender.filter(|_| !has_arrived(mad)).or(master_lid(port).map(Target::lid));
            self.add(Sign::Starts, None, address, at);
            self.add(Sign::Configures, None, address, at);
        }
        Some(())
    }

    /// A manager that starts marks its port with IsSM, and the port reports that to the last master.
    fn trap(&mut self, packet: &Packet) -> Option<()> {
        let seen = packet.seen()?;
        let notice = attribute(&seen.mad).filter(|it| it.get(Notice::IS_GENERIC) != Some(false))?;
        let number = notice.get(Notice::TRAP_NUMBER)?;
        let address = Some(Target::of(&seen)?);
        if number == TrapNumber::LocalChange && address == Target::requester(&seen) {
            self.add(Sign::Starts, None, address, Moment::of(&seen.frame));
        }
        Some(())
    }

    fn records(&mut self, packet: &Packet, mad: &MadView) -> Option<()> {
        let message = packet.tracked.reassembly.as_ref().and_then(|it| it.message());
        let whole = message.map_or(*mad, |it| mad.registry().view(it));
        for record in whole.placed_attribute().filter(|_| mad.status().is_success())?.views() {
            let lid = record.get(SmInfoRecord::LID).map(|lid| lid.0.into());
            let lid = lid.or(record.get(OpaSmInfoRecord::LID).map(|lid| lid.0));
            let info = record.items().flat_map(|item| item.views()).find_map(SmInfoFields::read);
            if let Some(info) = info {
                let sign = Sign::Says { priority: info.priority, state: info.state };
                self.add(sign, Some(info.guid), lid.map(Target::lid), Moment::of(&packet.frame));
            }
        }
        Some(())
    }

    fn answer(&mut self, answer: &Answer) {
        let (mad, at) = (&answer.seen.mad, answer.at());
        let is_poll = is_poll(answer.operation);
        if mad.status() == StatusCode::UnsupportedAttribute.into() {
            // Linux answers so where no program takes the request. An SA may too, but not to these.
            let is_basic = is_poll || [PathRecord::ID, McMemberRecord::ID].contains(&mad.attr_id());
            if let Some(request) = answer.request.filter(|_| is_basic && answer.is_selected) {
                self.miss(request, answer.responder(), true);
            }
        } else if !is_poll {
            if let Some(address) = Target::of(answer.seen) {
                self.add(Sign::Serves, None, Some(address), at);
            }
        } else if let Some(info) = SmInfoFields::of(mad).filter(|_| mad.status().is_success()) {
            let address = match answer.request {
                Some(request) => target(&request.mad, answer.responder()),
                None => Target::of(answer.seen).filter(|it| it.as_lid().is_some()),
            };
            self.say(info, address, at);
            if let Some(request) = answer.request.filter(|it| it.operation.method == Method::Set) {
                self.command(request, answer, info.guid);
            }
        }
    }

    /// Takes a Set of SMInfo that `receiver` has accepted.
    fn command(&mut self, request: &Request, answer: &Answer, receiver: Guid) {
        let (at, control) = (request.mad.at, request.mad.read(|set| set.attr_mod()));
        let Some(sender) = request.mad.read(SmInfoFields::of) else { return };
        let address = Target::requester(answer.seen).filter(|_| !request.mad.read(has_arrived));
        self.say(sender, address, at);
        if SmControl::from(control) == SmControl::Handover {
            self.first_open = self.runs.len();
            self.add(Sign::HandsOver, Some(sender.guid), address, at);
            self.add(Sign::TakesOver, Some(receiver), None, answer.at());
        }
    }

    fn say(&mut self, info: SmInfoFields, address: Option<Target>, at: Moment) {
        let has_room = self.last_said.len() < MAX_RUNS;
        let before = has_room.then(|| self.last_said.insert(info.guid, info)).flatten();
        if before.map_or(SmState::Master, |it| it.state) != info.state {
            self.first_open = self.runs.len();
        }
        // Answers that overtake each other differ by little, and a new process counts from 0.
        if before.is_some_and(|it| info.act_count < it.act_count / 2) {
            self.add(Sign::Starts, Some(info.guid), address, at);
        }
        let sign = Sign::Says { priority: info.priority, state: info.state };
        self.add(sign, Some(info.guid), address, at);
    }

    fn miss(&mut self, request: &Request, party: Option<Party>, is_refusal: bool) {
        let (sends, is_poll) = (request.resends.saturating_add(1), is_poll(request.operation));
        let sign = Sign::Misses { sends, is_poll, is_refusal };
        self.add_miss(sign, target(&request.mad, party), request.mad.at);
        if is_refusal {
            self.first_open = self.runs.len();
        }
    }

    /// Once other signs have been left out, nothing shows whether the manager came back.
    fn add_miss(&mut self, sign: Sign, address: Option<Target>, at: Moment) {
        if self.misses == MAX_MISSES || self.is_full() {
            self.left_out += 1;
        } else {
            self.runs.push(Run { sign, guid: None, address, first: at, last: at });
            self.misses += 1;
        }
    }

    fn add(&mut self, sign: Sign, guid: Option<Guid>, address: Option<Target>, at: Moment) {
        let key = (sign, guid, address);
        let open = self.latest.get(&key).filter(|&&index| index >= self.first_open);
        let goes_on = |run: &&mut Run| sign == Sign::IsNamed || at.since(run.last) <= RUN_GAP_NANOS;
        if let Some(run) = open.map(|&index| &mut self.runs[index]).filter(goes_on) {
            run.last = run.last.max(at);
        } else if self.is_full() {
            self.left_out += 1;
        } else {
            if sign == Sign::Starts {
                self.first_open = self.runs.len();
            }
            self.latest.insert(key, self.runs.len());
            self.runs.push(Run { sign, guid, address, first: at, last: at });
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.runs.len() - self.misses == MAX_RUNS
    }
}

/// Where a request went. The route of one that has arrived starts somewhere else, and ends here.
fn target(request: &Kept, party: Option<Party>) -> Option<Target> {
    match party? {
        _ if request.read(has_arrived) => Some(Start::Local.into()),
        Party::Port(target) => Some(target),
        Party::Host(_) => None,
    }
}

fn attribute<'a>(mad: &MadView<'a>) -> Option<View<'a>> {
    mad.placed_attribute()?.views().next()
}

/// Some adapters give the permissive LID where they have none.
fn master_lid(port: View) -> Option<u32> {
    let ib = port.get(PortInfo::MASTER_SM_LID).filter(|&lid| lid != Lid::PERMISSIVE);
    let opa = port.get(OpaPortInfo::MASTER_SM_LID).map(|lid| lid.0);
    ib.map(|lid| lid.0.into()).or(opa).filter(|&lid| lid != 0)
}
