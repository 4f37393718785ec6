//! The CM said no.

use mad_codec::ib::cm::{RejectReason, SidrStatus};

use super::*;

#[derive(Default)]
pub struct ConnectionRejected(Cases<Failure, Exchange>);

impl Check for ConnectionRejected {
    const KIND: Kind = Kind {
        name: "connection_rejected",
        severity: "error",
        description: "A REJ, or a SIDR_REP or APR with a failure.",
    };

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Answered(answer) = ending
            && let Some(failure) = answer.failure
            && !matches!(failure, Failure::Status(_) | Failure::Connection(RejectReason::Timeout))
        {
            self.0.add_answer(failure, answer);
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
            (group.finding(Error, title, context))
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
