//! Requests that got no answer, and what the rest of the capture says about their targets.

use hashlink::LinkedHashMap;
use mad_codec::ib::cm::{CmRep, CmReq};
use mad_codec::ib::common::ClassPortInfo;
use mad_codec::ib::pm::PortCounters;
use mad_codec::{Attribute, Protocol};
use mad_dissect::Severity;
use mad_dissect::logged::Event;
use mad_dissect::track::Operation;

use super::blame::{SilentSwitches, Suspect, Trail};
use super::cases::{Case, Cases, Group, Key};
use super::faults::{effects_of_blocking, effects_of_losing};
use super::{Context, example};
use crate::model::Frames;
use crate::model::kept::Kept;
use crate::model::parties::{Conduct, Conducts, Party};
use crate::model::requests::Request;
use crate::words::{Nanos, count, port};
use crate::{Finding, Place, Who};

/// Attribute IDs of subnet management from here on are the vendors'.
const FIRST_VENDOR_ATTRIBUTE: u16 = 0xff00;

/// How a target that did not answer behaves otherwise. The gravest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Silence {
    /// It never answered anything.
    Always,
    /// It answered nothing more.
    FromThenOn,
    /// It answered this kind at other times.
    ThisTime,
    /// It answered other requests, but never this kind, which it has to take.
    ToThisKind,
    /// The same, of a kind that it need not know.
    ToAnOption,
    /// A log of failures does not show what else it answers.
    Logged,
    /// It asked for more time.
    Postponed,
    /// There was no room to keep the target.
    Unknown,
}

/// The cause of each case is whether the request was postponed.
#[derive(Default)]
pub struct Silences(Cases<bool, Kept>);

type Lost = Case<bool, Kept>;

/// Whether a request is a step towards a connection.
pub fn sets_up_connection(request: &Request) -> bool {
    request.operation.protocol == Protocol::CommMgt
        && [CmReq::ID, CmRep::ID].contains(&request.operation.attr_id)
}

/// Whether a sound node may lack the agent or the attribute that a request is for.
fn may_be_ignored(Operation { protocol, attr_id, .. }: Operation) -> bool {
    use Protocol::{CommMgt, OpaSubn, OpaSubnAdm, Perf, Subn, SubnAdm};
    match protocol {
        Subn | OpaSubn => {
            attr_id >= FIRST_VENDOR_ATTRIBUTE || protocol.attribute(attr_id).is_none()
        }
        Perf => ![ClassPortInfo::ID, PortCounters::ID].contains(&attr_id),
        SubnAdm | OpaSubnAdm | CommMgt => false,
        _ => true,
    }
}

impl Silences {
    pub fn add(&mut self, request: &Request, target: Option<&Party>) {
        let key = Key::of_request(request.is_postponed, request, target.copied());
        if let Some(case) = self.0.add(key, request.mad.at, || request.mad.clone()) {
            case.grow(request.resends.into(), request.last_sent - request.first_sent);
        }
    }

    pub fn findings(
        self,
        context: &Context,
        headline: impl Fn(Silence, &Group<bool, Kept>) -> (Severity, String),
    ) -> Vec<Finding> {
        let inquiry = Inquiry::new(self.0.iter(), context);
        let classify = |case: &Lost| {
            let trail = Trail::of(case, context.fabric);
            let silence = inquiry.silence(case, &trail);
            // To a target that is dead or loses packets, one request is like another.
            let matters = silence >= Silence::ToThisKind || case.key.service.is_some();
            ((silence, trail.cause(context)), case.key.operation.filter(|_| matters))
        };
        self.0.findings_by(classify, |(silence, cause), group| {
            let mut shares = LinkedHashMap::<_, Vec<_>>::new();
            for case in &group.0 {
                let suspect = inquiry.switches.blame(&Trail::of(case, context.fabric));
                shares.entry(suspect).or_insert_with(Vec::new).push(case);
            }
            let (severity, title) = headline(silence, group);
            let places =
                shares.iter().map(|(&suspect, cases)| inquiry.place(suspect, cases, silence));
            let finding = Finding::new(severity, title, places)
                .caused_by(cause)
                .explain(cause.is_none().then_some(meaning(silence, context)))
                .explain([example::line(&group.first().evidence, context)]);
            let shares = shares.iter().filter(|_| silence <= Silence::ToThisKind);
            shares.fold(finding, |finding, (&suspect, cases)| {
                with_effects(finding, suspect, cases, context)
            })
        })
    }
}

/// What all the unanswered requests together say about their targets.
struct Inquiry<'a> {
    context: &'a Context<'a>,
    conducts: Conducts<'a>,
    switches: SilentSwitches,
    /// The gravest silence of each target.
    gravest: foldhash::HashMap<Suspect, Silence>,
}

impl<'a> Inquiry<'a> {
    fn new<'c>(cases: impl Iterator<Item = &'c Lost>, context: &'a Context) -> Self {
        let conducts = Conducts::new(&context.requests.parties, context.fabric);
        let mut inquiry =
            Self { context, conducts, switches: Default::default(), gravest: Default::default() };
        for case in cases {
            let (trail, silence) =
                (Trail::of(case, context.fabric), judge(case, inquiry.conduct(case)));
            if silence <= Silence::ThisTime {
                inquiry.switches.add(&trail, context.fabric);
                let gravest = inquiry.gravest.entry(trail.target).or_insert(silence);
                *gravest = silence.min(*gravest);
            }
        }
        inquiry
    }

    fn conduct(&self, case: &Lost) -> Option<&Conduct> {
        self.conducts.of(&case.key.target?, case.frames.first())
    }

    /// A node that is dead or loses packets is one finding, whatever it was asked.
    fn silence(&self, case: &Lost, trail: &Trail) -> Silence {
        match judge(case, self.conduct(case)) {
            own if own > Silence::ToThisKind => own,
            own => self.gravest.get(&self.switches.blame(trail)).copied().unwrap_or(own),
        }
    }

    fn place(&self, suspect: Suspect, cases: &[&Lost], silence: Silence) -> Place {
        let fabric = self.context.fabric;
        let (own, others): (Vec<&Lost>, Vec<&Lost>) =
            cases.iter().partition(|case| Trail::of(case, fabric).target == suspect);
        let mut frames = Frames::default();
        cases.iter().for_each(|case| frames.merge(&case.frames));
        let asked = own.first().and_then(|case| Some((case.key.target?, case.frames.first())));
        let who = asked.map(|(party, frame)| Who::party(fabric, &party, frame));
        let address = who.as_ref().and_then(|who| who.address.clone());
        let (place, behind) = match suspect {
            Suspect::Node(node) => (
                Place {
                    who: Who { address, ..Who::node(fabric, node) },
                    frames,
                    ..Place::default()
                },
                None,
            ),
            Suspect::Behind(exit) => (
                Place::at_port(fabric, exit, frames),
                who.map(|it| format!("nothing behind this port answers, on {it}")),
            ),
            Suspect::Address(_) => {
                let exit = asked.and_then(|asked| match asked {
                    (Party::Port(route), frame) => fabric.recall_exit(&route, frame),
                    _ => None,
                });
                (
                    Place { who: who.unwrap_or_default(), frames, ..Place::default() },
                    exit.map(|it| format!("behind {}", port(it.topology, it.port))),
                )
            }
        };
        let last_answer = own
            .first()
            .and_then(|case| self.conduct(case)?.last_answer)
            .filter(|_| silence == Silence::FromThenOn);
        let passing = others.iter().map(|case| case.frames.count).sum::<u64>();
        let notes = [
            behind,
            resends(cases, place.frames.count),
            last_answer
                .map(|frame| format!("its last answer is frame {}", fabric.origins().cite(frame))),
            (passing > 0).then(|| format!("{passing} had to pass through it")),
        ];
        place.noting(notes.into_iter().flatten().reduce(|all, note| all + "; " + &note))
    }
}

fn judge(case: &Lost, conduct: Option<&Conduct>) -> Silence {
    let conduct = match conduct {
        _ if case.key.cause => return Silence::Postponed,
        None if case.evidence.logged.is_some() => return Silence::Logged,
        None => return Silence::Unknown,
        Some(conduct) => conduct,
    };
    let is_alive = conduct.last_answer > Some(case.last_frame);
    if case.evidence.event() == Some(Event::Unanswered) {
        let knows_the_kind = case.key.operation.is_some_and(|it| conduct.has_answered(it));
        return if knows_the_kind && is_alive { Silence::ThisTime } else { Silence::Logged };
    }
    if conduct.last_answer.is_none() {
        return Silence::Always;
    }
    let knows_the_kind = case.key.operation.is_some_and(|it| conduct.has_answered(it));
    let may_be_ignored = case.key.operation.is_some_and(may_be_ignored);
    match (knows_the_kind, is_alive) {
        (true, true) => Silence::ThisTime,
        (false, true) if may_be_ignored => Silence::ToAnOption,
        (false, true) => Silence::ToThisKind,
        (false, false) if may_be_ignored && conduct.kinds_ignored_at_end() == 1 => {
            Silence::ToAnOption
        }
        (_, false) => Silence::FromThenOn,
    }
}

/// A manager drops a node that ignores its SMPs, and mends that in its next sweep if it can.
fn with_effects(finding: Finding, suspect: Suspect, cases: &[&Lost], context: &Context) -> Finding {
    let is_smp = |case: &&&Lost| {
        case.key
            .operation
            .is_some_and(|it| matches!(it.protocol, Protocol::Subn | Protocol::OpaSubn))
    };
    let frames = cases.iter().filter(is_smp).map(|case| (case.frames.first(), case.last_frame));
    let Some((first, last)) = frames.reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))) else {
        return finding;
    };
    let effects = match suspect {
        Suspect::Node(node) => effects_of_losing(context, node),
        Suspect::Behind(exit) => effects_of_blocking(context, exit),
        Suspect::Address(_) => return finding,
    };
    finding.causing(effects, context.fabric.history().sweeps_around(&(first..=last)))
}

fn meaning(silence: Silence, context: &Context) -> &'static str {
    match silence {
        Silence::Always if !context.requests.has_both_directions => {
            "Nothing in the capture is answered: the target is dead or unreachable, or only one direction was captured."
        }
        Silence::Always => "The target never answers anything: it is dead or unreachable.",
        Silence::FromThenOn => {
            "The target had answered, and then answers nothing more: it went down or was cut off."
        }
        Silence::ThisTime => {
            "The target answers this kind of request at other times: it is alive, and these were lost or dropped."
        }
        Silence::ToThisKind => {
            "The target answers other requests, and must answer these too: they were lost, or it drops them."
        }
        Silence::ToAnOption => {
            "The target answers other requests, but never this kind: it is alive, and this is probably unsupported."
        }
        Silence::Logged => {
            "The sender gave up waiting. The target is down, cut off or losing packets, or it drops them for their key: the log does not show which."
        }
        Silence::Postponed => {
            "The target got the request and asked for more time (MRA), but its program never accepted or rejected."
        }
        Silence::Unknown => "These went to more targets than a report tells apart.",
    }
}

/// How long the requester kept trying.
fn resends(cases: &[&Lost], requests: u64) -> Option<String> {
    match (cases.iter().fold(0, |sum: u64, case| sum.saturating_add(case.amount)), requests) {
        (0, _) => None,
        (resends, 1) if cases[0].evidence.logged.is_some() => {
            Some(format!("sent {} times", resends + 1))
        }
        (resends, 1) => Some(format!("sent {} times in {}", resends + 1, Nanos(cases[0].longest))),
        (resends, _) => Some(count(resends, "resend")),
    }
}
