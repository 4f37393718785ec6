//! Responses with a status other than 0.

mod joins;
mod logged;

use foldhash::HashMap;
use mad_codec::ib::common::ClassPortInfo;
use mad_codec::ib::pm::PortCounters;
use mad_codec::ib::sa::{McMemberRecord, NodeRecord, PathRecord, PortInfoRecord};
use mad_codec::ib::smp::{
    LinearForwardingTable, NodeDescription, NodeInfo, PKeyTable, PortInfo, PortInfoModifier,
    SwitchInfo,
};
use mad_codec::{Attribute, Guid, Method, Protocol, SaStatus, Status, StatusCode};

use super::support::cases::Case;
use super::*;
use crate::model::Keys;
use crate::model::delivery::PathQuery;
use crate::model::managers::is_for_manager;
use crate::model::multicast::Probe;
use crate::model::rows::Id;
use joins::{Groups, Join};

/// Beyond this many, a target that was busy is not seen to recover.
const MAX_BUSY: usize = 32_768;

/// Fields that are named of those that a refused Set tried to change.
const MAX_CHANGES: usize = 8;

#[derive(Default)]
pub struct ErrorStatus {
    cases: Cases<Refusal, Exchange>,
    groups: Groups,
    logged: logged::Refused,
    /// The targets that were busy, each with its address once it has served such a request since.
    busy: HashMap<(Option<Id>, Operation), Option<Party>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Refusal {
    status: Status,
    /// Whether a sound fabric gives this answer too.
    is_routine: bool,
    /// The port that a Set of PortInfo is for.
    port: Option<u8>,
    /// A join can fail for the sake of its sender.
    joiner: Option<Id>,
    /// A log names that by its GUID.
    logged_port: Option<Guid>,
}

impl Check for ErrorStatus {
    const KIND: Kind = Kind {
        name: "error_status",
        severity: "error; warning for a target that stays busy; note for what a sound fabric answers too",
        description: "Responses had a status other than 0. For a Set, the finding says what it tried to change, and for a join how the port and the group differ. Routine are a redirect, no records, busy before a success, an optional attribute that a Get finds unsupported, and a refused leave or send-only join of a group that may be gone.",
        examines: "request",
        needs: "requests and their responses",
    };

    fn packet(&mut self, packet: &Packet) {
        self.groups.observe(packet);
    }

    fn ending(&mut self, ending: &Ending) {
        let answer = match ending {
            Ending::Answered(answer) => answer,
            Ending::Refused(request) => return self.logged.add(request),
            _ => return,
        };
        if let Some(Failure::Status(status)) = answer.failure {
            self.add(status, answer);
        } else if !self.busy.is_empty()
            && let Some(served) = self.busy.get_mut(&(answer.responder, answer.operation))
        {
            *served = answer.responder();
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.settled_requests()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let served = self.busy.iter().filter_map(|(&(_, operation), &by)| Some((by?, operation)));
        let served = foldhash::HashSet::from_iter(served);
        let classify = |case: &Case<Refusal, Exchange>| {
            let Key { cause: Refusal { status, is_routine, .. }, target, operation, .. } = case.key;
            let has_recovered = status == Status::BUSY
                && target.zip(operation).is_some_and(|it| served.contains(&it));
            ((status, is_routine || has_recovered, cause(case, context)), operation)
        };
        let mut findings =
            self.cases.findings_by(classify, |(status, is_harmless, cause), group| {
                let severity = match status {
                    _ if is_harmless => Note,
                    Status::BUSY => Warning,
                    _ => Error,
                };
                // A log says why itself.
                let request = group.first().evidence.request.as_ref();
                let join = request.filter(|it| it.logged.is_none()).and_then(Join::of);
                let advice = join.map(|join| join.advice(status, &self.groups, context.fabric));
                finding(status, severity, group, context)
                    .caused_by(cause)
                    .explain(advice.into_iter().flatten())
                    .explain(logged::ports(
                        group.0.iter().filter_map(|it| it.evidence.request.as_ref()),
                    ))
            });
        findings.extend(self.logged.findings(context));
        findings
    }
}

impl ErrorStatus {
    #[cold]
    fn add(&mut self, status: Status, answer: &Answer) {
        // That is for `no_path` to judge.
        if PathQuery::found_nothing(answer).is_some() {
            return;
        }
        // Asked whether a port is in a group, the SA may well say no.
        let is_probe = || answer.request.is_some_and(|it| it.mad.read(Probe::of).is_some());
        if status == SaStatus::NoRecords.into() && is_probe() {
            return;
        }
        let (operation, key) = (answer.operation, (answer.responder, answer.operation));
        if status == Status::BUSY && (self.busy.len() < MAX_BUSY || self.busy.contains_key(&key)) {
            self.busy.insert(key, None);
        }
        let is_set_of = |protocol, id| {
            (operation.protocol, operation.method, operation.attr_id) == (protocol, Method::Set, id)
        };
        let join = answer.request.filter(|_| is_set_of(Protocol::SubnAdm, McMemberRecord::ID));
        let finds_no_listener = status == SaStatus::RequestInvalid.into()
            && join
                .and_then(|it| Join::of(&it.mad))
                .is_some_and(|it| it.finds_no_listener(&self.groups));
        let finds_no_listener = finds_no_listener || logged::finds_no_listener(answer);
        let port = PortInfoModifier::PORT.read(&answer.seen.mad.attr_mod().to_be_bytes());
        let refusal = Refusal {
            status,
            is_routine: finds_no_listener || is_routine(status, operation),
            port: port.filter(|_| is_set_of(Protocol::Subn, PortInfo::ID)),
            joiner: join.and_then(|join| join.requester),
            logged_port: answer.request.and_then(|it| it.mad.logged.as_ref()?.port_guid),
        };
        self.cases.add_answer(refusal, answer);
    }
}

fn is_routine(status: Status, operation: Operation) -> bool {
    use Method::{Delete, DeleteResp, Get, GetTable, GetTableResp};
    let Operation { protocol, method, attr_id, .. } = operation;
    // Without its request, a GetResp may be the answer to a Set.
    let is_probe = matches!(method, Get | GetTable | GetTableResp) && is_optional(operation);
    // A manager that has restarted has forgotten the members, and Linux ignores its answer.
    let is_leave = matches!(method, Delete | DeleteResp) && attr_id == McMemberRecord::ID;
    status.is_redirect()
        || (is_probe && is_unsupported(status))
        || (protocol.has_records() && status == SaStatus::NoRecords.into())
        || (protocol.has_records() && is_leave && status == SaStatus::RequestInvalid.into())
}

fn is_unsupported(status: Status) -> bool {
    use StatusCode::{BadVersion, UnsupportedAttribute, UnsupportedMethod};
    matches!(status.code(), BadVersion | UnsupportedMethod | UnsupportedAttribute)
}

/// Whether a fabric works without an answer. Managers and tools ask for such things just in case.
fn is_optional(Operation { protocol, attr_id, .. }: Operation) -> bool {
    let needed: &[u16] = match protocol {
        Protocol::Subn | Protocol::OpaSubn => &[
            NodeInfo::ID,
            NodeDescription::ID,
            PortInfo::ID,
            PKeyTable::ID,
            SwitchInfo::ID,
            LinearForwardingTable::ID,
        ],
        Protocol::SubnAdm | Protocol::OpaSubnAdm => &[
            ClassPortInfo::ID,
            NodeRecord::ID,
            PortInfoRecord::ID,
            PathRecord::ID,
            McMemberRecord::ID,
        ],
        Protocol::Perf => &[ClassPortInfo::ID, PortCounters::ID],
        // Nothing says what the program of an unknown class can do without.
        Protocol::OpaPerf | Protocol::Vendor(..) | Protocol::Other(_) => return false,
        _ => &[],
    };
    !needed.contains(&attr_id)
}

/// The earlier finding that accounts for the first and the last of the refusals.
fn cause(case: &Case<Refusal, Exchange>, context: &Context) -> Option<usize> {
    let (fabric, refusal, operation) = (context.fabric, case.key.cause, case.key.operation?);
    let join = refusal.joiner.and(case.evidence.request.as_ref()).and_then(Join::of);
    let at = |frame| match (refusal.port, &join) {
        _ if refusal.is_routine => None,
        // A port whose link has just fallen cannot become Armed or Active.
        (Some(0), _) => cause_for(&case.key.target?, frame, context),
        (Some(number), _) => {
            let port = fabric.topology().port(case.key.target?.node(fabric, frame)?, number)?;
            context.causes.of(Effect::PortTrouble(port), frame)
        }
        _ if is_for_manager(operation)
            && (refusal.status.is_busy() || is_unsupported(refusal.status)) =>
        {
            context.causes.of(Effect::ManagerSilent, frame)
        }
        (_, Some(join)) => context.cause_at(join.port(fabric)?, frame),
        _ => None,
    };
    at(case.last_frame).and(at(case.frames.first()))
}

/// The earlier finding that accounts for trouble at the port with this address.
pub(super) fn cause_for(party: &Party, frame: u64, context: &Context) -> Option<usize> {
    let Party::Port(target) = party else { return None };
    context.cause_at(context.fabric.port_behind(target, frame)?, frame)
}

fn finding(
    status: Status,
    severity: Severity,
    group: &Group<Refusal, Exchange>,
    context: &Context,
) -> Finding {
    let (operation, exchange) = (group.operation(), &group.first().evidence);
    let protocol = operation.map(|it| it.protocol);
    let noun =
        if operation.is_some_and(|it| it.method.is_response()) { "response" } else { "request" };
    let title =
        format!("{} failed: {} (status {status})", group.named(noun), status.in_words(protocol));
    let example = match &exchange.request {
        // The title has all that a failed response says.
        Some(request) if !status.is_redirect() && request.logged.is_none() => {
            vec![example::line(request, context)]
        }
        _ => exchange.lines(context),
    };
    (group.finding(severity, title, context))
        .explain(meaning(status))
        .explain(example)
        .explain(refused_change(exchange.response.at.frame, context))
}

fn meaning(status: Status) -> Option<&'static str> {
    Some(match status {
        _ if status.is_busy() => "The target was too busy, and dropped the request.",
        _ if status.is_redirect() => "The target wants such requests sent to another address.",
        _ if is_unsupported(status) => {
            "The target is alive, but nothing on it handles this request."
        }
        _ => return None,
    })
}

fn refused_change(response_frame: u64, context: &Context) -> Option<String> {
    let set = context.fabric.refusals().iter().find(|set| set.at.frame == response_frame)?;
    let keys = if context.show_keys { Keys::Shown } else { Keys::Hidden };
    Some(format!("It tried to change {}", words::set_changes(set, keys, MAX_CHANGES)))
}
