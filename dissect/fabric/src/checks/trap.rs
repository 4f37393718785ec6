//! Events that a node or the SA reported.

mod nvidia;

use foldhash::HashMap;
use mad_codec::ib::common::TrapNumber;
use mad_codec::ib::smp::{PortInfo, PortState};
use mad_codec::{Attribute, Guid, MadView, Method};
use mad_dissect::track::Seen;

use super::bad_key::Sort;
use super::support::cases::Case;
use super::support::last_frames;
use super::support::notice::{self, Notice};
use super::*;
use crate::model::kept::Kept;
use crate::model::{NodeId, Target, asked_state};

#[derive(Default)]
pub struct Trap {
    events: Cases<Event, Kept>,
    nvidia: nvidia::Traps,
    /// Where a manager has armed a port since the first report that a link changed.
    armed: Option<Cases<(), ()>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Event {
    /// A vendor's notice has none.
    number: Option<u16>,
    is_subnets: bool,
    /// OpenSM's dump of a trap has no data. Only with its errors on does the log say more.
    is_untold: bool,
    subject: Option<Subject>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    /// The switch with this LID, one of whose links changed.
    Switch(u32),
    /// A port that went out of service.
    Port(Guid),
}

impl Check for Trap {
    const KIND: Kind = Kind {
        name: "trap",
        severity: "warning; note for traps 64, 66, 67, 69, 144 and 145, for trap 128 if a link only came up, and for NVIDIA's routine ones",
        description: "A Trap or Report was sent. Those about a wrong key are `bad_key`.",
        examines: "MAD",
        needs: "any MAD",
    };

    #[inline]
    fn packet(&mut self, packet: &Packet) {
        if let Some(seen) = notice::first_send(packet) {
            self.add(&seen);
        } else if let Some(armed) = &mut self.armed
            && packet.mad.as_ref().is_some_and(arms_a_port)
            && let Some(seen) = packet.seen()
        {
            let key = Key::new((), None, Party::target(&seen).map(PartyRef::owned));
            armed.add(key, Moment::of(&seen.frame), || ());
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.selected
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let armed = self.armed.map(|it| last_frames(&it, context)).unwrap_or_default();
        let classify = |case: &Case<Event, Kept>| {
            let cause = cause(case, context);
            let came_up = cause.is_none() && came_up(case, &armed, context);
            ((Event { subject: None, ..case.key.cause }, cause, came_up), case.key.operation)
        };
        let mut findings = self.events.findings_by(classify, |(event, cause, came_up), group| {
            let (severity, event) = match event.number.map(|it| (it, TrapNumber::from(it))) {
                None if event.is_untold => (Note, "the log dumps it without its number".into()),
                None => (Warning, "a vendor's event, or one whose number was cut off".into()),
                Some((number, trap))
                    if !event.is_subnets || matches!(trap, TrapNumber::Other(_)) =>
                {
                    (Warning, format!("number {number}"))
                }
                Some((number, trap)) => {
                    let severity = if came_up || notice::is_routine(trap) { Note } else { Warning };
                    (severity, format!("{trap} (trap {number})"))
                }
            };
            let what = counted(group);
            (group.finding(severity, format!("{what}: {event}"), context))
                .caused_by(cause)
                .explain(
                    came_up.then_some("The manager then brought up a new link of that switch."),
                )
                .explain([example::line(&group.first().evidence, context)])
        });
        findings.extend(self.nvidia.findings(context));
        findings
    }
}

/// As in `2 traps`.
fn counted<C>(group: &Group<C, Kept>) -> String {
    let is_forwarded = group.operation().is_some_and(|it| it.method == Method::Report);
    group.count(if is_forwarded { "event report" } else { "trap" })
}

impl Trap {
    fn add(&mut self, seen: &Seen) {
        let notice = Notice::of(&seen.mad);
        let trap = notice.and_then(Notice::subnet_event);
        if notice.and_then(Sort::of_notice).is_some() {
            return;
        }
        if let Some((notice, trap)) = notice.zip(notice.and_then(Notice::nvidia_event)) {
            return self.nvidia.add(seen, notice, trap);
        }
        let subject = notice.and_then(|notice| match trap? {
            TrapNumber::LinkStateChanged => notice.issuer().map(Subject::Switch),
            TrapNumber::GidOutOfService => notice.port_guid().map(Subject::Port),
            _ => None,
        });
        if trap == Some(TrapNumber::LinkStateChanged) {
            self.armed.get_or_insert_default();
        }
        let event = Event {
            number: notice
                .and_then(|it| it.number().or(it.nvidia_key_event().map(|it| it.1.into()))),
            is_subnets: trap.is_some(),
            subject,
            is_untold: !seen.mad.given().has_any_of(seen.mad.data_range()),
        };
        let sender = Party::requester(seen).map(PartyRef::owned);
        let key = Key::new(event, Some(Operation::of(&seen.mad)), sender);
        self.events.add(key, Moment::of(&seen.frame), || Kept::of(seen));
    }
}

fn arms_a_port(mad: &MadView) -> bool {
    (mad.method(), mad.attr_id()) == (Method::Set, PortInfo::ID)
        && asked_state(mad) == Some(PortState::Armed)
}

/// The switch that reported a change of a link.
fn switch(case: &Case<Event, Kept>, context: &Context) -> Option<NodeId> {
    let Some(Subject::Switch(lid)) = case.key.cause.subject else { return None };
    Some(context.fabric.port_behind(&Target::lid(lid), case.frames.first())?.node)
}

fn cause(case: &Case<Event, Kept>, context: &Context) -> Option<usize> {
    let at = |frame| match case.key.cause.subject? {
        Subject::Switch(_) => context.causes.of(Effect::LinkTrap(switch(case, context)?), frame),
        Subject::Port(guid) => {
            context.cause_at(context.fabric.topology().port_with_guid(guid)?, frame)
        }
    };
    at(case.frames.first()).or_else(|| at(case.last_frame))
}

/// The trap does not say which way the link changed. If none fell, the next sweep shows why it came.
fn came_up(case: &Case<Event, Kept>, armed: &HashMap<NodeId, u64>, context: &Context) -> bool {
    switch(case, context)
        .and_then(|it| armed.get(&it))
        .is_some_and(|&frame| frame > case.last_frame)
}
