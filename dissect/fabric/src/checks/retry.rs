//! What had to be sent more than once.

use mad_codec::Method;
use mad_dissect::track::reassembly::{Missing, Progress};

use super::support::blame::Trail;
use super::support::cases::Case;
use super::support::managers::went_to_restarting;
use super::*;
use crate::model::managers::is_for_manager;
use crate::words::Nanos;

#[derive(Default)]
pub struct Retry {
    /// The cause is whether an MRA postponed the answer. A resend after its answer has no exchange.
    requests: Cases<bool, Option<Exchange>>,
    segments: Cases<(), (Progress, Option<Missing>)>,
    /// The latest transfer to lack segments at its end, by its first frame.
    last_gap: Option<(u64, Missing)>,
}

impl Check for Retry {
    const KIND: Kind = Kind {
        name: "retry",
        severity: "warning; note for an MRA with no resend, for traps, and while a manager restarts",
        description: "Requests or RMPP segments were resent.",
        examines: "request",
        needs: "requests",
    };

    #[inline]
    fn packet(&mut self, packet: &Packet) {
        let (Some(reassembly), Some(txn), Some(mad)) =
            (&packet.tracked.reassembly, &packet.tracked.txn, &packet.mad)
        else {
            return;
        };
        let counts = packet.is_selected && txn.duplicate_of().is_none();
        let Some(&progress) = reassembly.progress().filter(|_| counts) else { return };
        // A client that reuses its TID may get the same first segment as a new answer.
        if reassembly.is_resent() && (txn.is_later_segment() || txn.retry() > 0) {
            let receiver = packet.link.destination.map(|address| PartyRef::from(address).owned());
            let gap =
                self.last_gap.as_ref().filter(|(transfer, _)| *transfer == progress.first_frame);
            let key = Key::new((), Some(Operation::of(mad)), receiver);
            self.segments.add(key, Moment::of(&packet.frame), || {
                (progress, gap.map(|(_, gap)| gap.clone()))
            });
        }
        if let Some(missing) = reassembly.missing() {
            self.last_gap = Some((progress.first_frame, missing.clone()));
        }
    }

    fn ending(&mut self, ending: &Ending) {
        match ending {
            Ending::Answered(answer) if answer.is_selected => {
                let Some(request) = answer.request.filter(|it| it.resends > 0 || it.is_postponed)
                else {
                    return;
                };
                let key = Key::of_request(request.is_postponed, request, answer.responder());
                if let Some(case) =
                    self.requests.add(key, request.mad.at, || Some(Exchange::of(answer)))
                {
                    case.grow(request.resends.into(), answer.time - request.first_sent);
                }
            }
            // A trap after its repress is a new one, from a sender that does not vary its TIDs.
            Ending::ResentLate(seen) if seen.mad.method() != Method::Trap => {
                let target = Party::target(seen).map(PartyRef::owned);
                let key = Key::new(false, Some(Operation::of(&seen.mad)), target);
                if let Some(case) = self.requests.add(key, Moment::of(&seen.frame), || None) {
                    case.grow(1, 0);
                }
            }
            _ => {}
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.settled_requests()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let classify = |case: &Case<bool, _>| {
            let cause = (case.amount > 0).then(|| Trail::of(case, context.fabric).cause(context));
            ((Why::of(case, context), cause.flatten()), case.key.operation)
        };
        let mut findings = (self.requests).findings_by(classify, |(why, cause), group| {
            requests(why, group, context).caused_by(cause)
        });
        findings.extend(self.segments.findings(|(), group| {
            let title = format!("{} {} resent", group.named("RMPP segment"), group.was());
            group.finding(Warning, title, context).explain([loss(&group.first().evidence)])
        }));
        findings
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Why {
    Postponed,
    ManagerRestarted,
    Trap,
    Unknown,
}

impl Why {
    fn of(case: &Case<bool, Option<Exchange>>, context: &Context) -> Self {
        match case.key.operation {
            _ if case.key.cause => Self::Postponed,
            Some(operation) if operation.method == Method::Trap => Self::Trap,
            Some(it) if is_for_manager(it) && went_to_restarting(case, context) => {
                Self::ManagerRestarted
            }
            _ => Self::Unknown,
        }
    }

    fn severity(self) -> Severity {
        if matches!(self, Self::ManagerRestarted | Self::Trap) { Note } else { Warning }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Postponed => {
                "The request had arrived: the target asked for more time (MRA) while its program made up its mind."
            }
            Self::ManagerRestarted => "The subnet manager was restarting.",
            Self::Trap => "A node repeats a trap until the manager represses it.",
            Self::Unknown => {
                "The request or its answer was lost, or the target is slower than the requester's timeout."
            }
        }
    }
}

fn requests(why: Why, group: &Group<bool, Option<Exchange>>, context: &Context) -> Finding {
    let was_resent = group.0.iter().any(|case| case.amount > 0);
    let severity = if was_resent { why.severity() } else { Note };
    let what = match why {
        Why::Postponed => "kept waiting by the target",
        _ => "resent before an answer arrived",
    };
    let title = format!("{} {} {what}", group.named("request"), group.was());
    (group.noted_finding(severity, title, context, |share| Some(wait(share))))
        .explain([why.meaning()])
        .explain(group.first().evidence.iter().flat_map(|exchange| exchange.lines(context)))
}

/// How long the requester kept trying.
fn wait(share: &Share<bool, Option<Exchange>>) -> String {
    let longest = Nanos(share.longest);
    match (&share.first.evidence, share.amount, share.frames.count) {
        (None, ..) => "resent although its answer had been captured".into(),
        (_, 0, _) => format!("answered after up to {longest}"),
        (_, resends, 1) => format!("sent {} times, answered after {longest}", resends + 1),
        (_, resends, _) => format!("{}, answered after up to {longest}", count(resends, "resend")),
    }
}

/// Why the first segment was resent.
fn loss((progress, gap): &(Progress, Option<Missing>)) -> String {
    match (gap, progress.acknowledged) {
        (Some(gap), _) => {
            format!("When the last segment came, the capture still lacked segment {gap}.")
        }
        (None, 0) => "The sender had no ACK, so a segment or its ACK was lost.".into(),
        (None, last) => format!(
            "The ACKs had stopped at segment {last}, so a later segment or its ACK was lost."
        ),
    }
}
