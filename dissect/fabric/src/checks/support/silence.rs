//! Requests that got no answer, and what the rest of the capture says about their targets.

use mad_codec::ib::cm::{CmRep, CmReq};
use mad_codec::{Attribute, Protocol};
use mad_dissect::Severity;

use super::cases::{Case, Cases, Group, Key, Share};
use super::{Context, example};
use crate::Finding;
use crate::model::kept::Kept;
use crate::model::parties::{Conduct, Conducts, Party};
use crate::model::requests::Request;
use crate::words::{Nanos, count};

/// How a target that did not answer behaves otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Silence {
    /// It never answered anything.
    Always,
    /// It answered nothing more.
    FromThenOn,
    /// It answered other requests, but never one of this kind.
    ToThisKind,
    /// It answered this kind at other times.
    ThisTime,
    /// It asked for more time.
    Postponed,
    /// There was no room to keep the target.
    Unknown,
}

/// The cause of each case is whether the request was postponed.
#[derive(Default)]
pub struct Silences(Cases<bool, Kept>);

/// Whether a request is a step towards a connection.
pub fn sets_up_connection(request: &Request) -> bool {
    request.operation.protocol == Protocol::CommMgt
        && [CmReq::ID, CmRep::ID].contains(&request.operation.attr_id)
}

impl Silences {
    pub fn add(&mut self, request: &Request, target: Option<&Party>) {
        let key = Key::of_request(request.is_postponed, request, target.copied());
        if let Some(case) = self.0.add(key, request.mad.frame, || request.mad.clone()) {
            case.grow(request.resends.into(), request.last_sent - request.first_sent);
        }
    }

    pub fn findings(
        self,
        context: &Context,
        headline: impl Fn(Silence, &Group<bool, Kept>) -> (Severity, String),
    ) -> Vec<Finding> {
        let conducts = Conducts::new(&context.requests.parties, context.fabric);
        let conduct = |case: &Case<_, _>| conducts.of(&case.key.target?, case.frames.first());
        let classify = |case: &Case<_, _>| {
            let silence = judge(case, conduct(case));
            // To a dead target, one request is like another.
            let is_dead = matches!(silence, Silence::Always | Silence::FromThenOn);
            (silence, case.key.operation.filter(|_| !is_dead || case.key.service.is_some()))
        };
        self.0.findings_by(classify, |silence, group| {
            let (severity, title) = headline(silence, group);
            let finding = group.noted_finding(severity, title, context, |share| {
                let last_answer = conduct(share.first).and_then(|it| it.last_answer);
                let last_answer = last_answer.filter(|_| silence == Silence::FromThenOn);
                let last_answer =
                    last_answer.map(|frame| format!("its last answer is frame {frame}"));
                let notes = [resends(share), last_answer, last_on_the_way(share.first, context)];
                notes.into_iter().flatten().reduce(|all, note| all + "; " + &note)
            });
            finding.explain([
                meaning(silence, context).into(),
                example::line(&group.first().evidence, context),
            ])
        })
    }
}

fn judge(case: &Case<bool, Kept>, conduct: Option<&Conduct>) -> Silence {
    let conduct = match conduct {
        _ if case.key.cause => return Silence::Postponed,
        None => return Silence::Unknown,
        Some(conduct) => conduct,
    };
    let Some(last_answer) = conduct.last_answer else { return Silence::Always };
    let knows_the_kind = case.key.operation.is_some_and(|it| conduct.has_answered(it));
    match (knows_the_kind, last_answer > case.last_frame) {
        (true, true) => Silence::ThisTime,
        (false, true) => Silence::ToThisKind,
        (false, false) if conduct.kinds_ignored_at_end() == 1 => Silence::ToThisKind,
        (_, false) => Silence::FromThenOn,
    }
}

fn meaning(silence: Silence, context: &Context) -> &'static str {
    let parties = &context.requests.parties.rows;
    match silence {
        Silence::Always if parties.iter().all(|row| row.conduct.last_answer.is_none()) => {
            "Nothing in the capture is answered: the target is dead or unreachable, or only one direction was captured."
        }
        Silence::Always => "The target never answers anything: it is dead or unreachable.",
        Silence::FromThenOn => {
            "The target had answered, and then answers nothing more: it went down or was cut off."
        }
        Silence::ToThisKind => {
            "The target answers other requests, but never this kind: it is alive, and this is probably unsupported."
        }
        Silence::ThisTime => {
            "The target answers this kind of request at other times: it is alive, and these were lost or dropped."
        }
        Silence::Postponed => {
            "The target got the request and asked for more time (MRA), but its program never accepted or rejected."
        }
        Silence::Unknown => "These went to more targets than a report tells apart.",
    }
}

/// How long the requester kept trying.
fn resends(share: &Share<bool, Kept>) -> Option<String> {
    match (share.amount, share.frames.count) {
        (0, _) => None,
        (resends, 1) => Some(format!("sent {} times in {}", resends + 1, Nanos(share.longest))),
        (resends, _) => Some(count(resends, "resend")),
    }
}

/// How far a directed route worked.
fn last_on_the_way(case: &Case<bool, Kept>, context: &Context) -> Option<String> {
    let Party::Port(target) = case.key.target? else { return None };
    let exit = context.fabric.last_answering(&target, case.frames.first())?;
    let node = context.fabric.topology().label(exit.node);
    Some(format!("the last node on the way that answered is {node} (exit port {})", exit.number))
}
