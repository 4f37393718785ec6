//! The CM said no.

use mad_codec::ib::cm::{RejectReason, SidrStatus};
use mad_dissect::Severity;

use super::support::cases::{Cases, Key};
use super::support::example::Exchange;
use super::support::{Check, Context, Kind};
use crate::Finding;
use crate::model::parties::Parties;
use crate::model::requests::{Ending, Failure};

#[derive(Default)]
pub struct ConnectionRejected(Cases<Failure, Exchange>);

impl Check for ConnectionRejected {
    const KIND: Kind = Kind {
        name: "connection_rejected",
        severity: "error",
        description: "A REJ, or a SIDR_REP or APR with a failure.",
    };

    fn ending(&mut self, ending: &Ending, parties: &Parties) {
        if let Ending::Answered(answer) = ending
            && let Some(failure) = answer.failure.filter(|_| answer.is_selected)
            && !matches!(failure, Failure::Status(_) | Failure::Connection(RejectReason::Timeout))
        {
            let key = Key::of_answer(failure, answer, parties);
            self.0.add(key, answer.seen.frame.number, || Exchange::of(answer));
        }
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        self.0.findings(|failure, group| {
            let what = match failure {
                Failure::Lookup(_) => "SIDR service lookup",
                Failure::AlternatePath(_) => "alternate path",
                _ => "connection attempt",
            };
            let title = format!("{} {} rejected: {failure}", group.count(what), group.was());
            let exchange = &group.first().evidence;
            (group.finding(Severity::Error, title, context))
                .explain(meaning(failure))
                .explain(exchange.lines(context))
                .explain(exchange.private_text())
        })
    }
}

fn meaning(failure: Failure) -> Option<&'static str> {
    Some(match failure {
        Failure::Connection(RejectReason::InvalidServiceId)
        | Failure::Lookup(SidrStatus::UnsupportedServiceId) => {
            "Nothing listens on that service ID or port at the target."
        }
        Failure::Connection(RejectReason::ConsumerReject) => {
            "The program at the target said no. The fabric did its part."
        }
        Failure::Connection(RejectReason::StaleConnection) => {
            "The target still has an earlier connection to the same queue pair."
        }
        _ => return None,
    })
}
