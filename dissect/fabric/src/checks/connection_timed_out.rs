//! Connections that one end waited for in vain.

use mad_codec::ib::cm::RejectReason;

use super::support::silence::{Silences, sets_up_connection};
use super::*;

const ATTEMPT: &str = "connection attempt";

#[derive(Default)]
pub struct ConnectionTimedOut {
    unanswered: Silences,
    given_up: Cases<(), Exchange>,
}

impl Check for ConnectionTimedOut {
    const KIND: Kind = Kind {
        name: "connection_timed_out",
        severity: "error",
        description: "A REQ or REP got no answer, or one end gave up with a REJ.",
    };

    fn ending(&mut self, ending: &Ending) {
        match ending {
            Ending::Unanswered(request, target) if sets_up_connection(request) => {
                self.unanswered.add(request, *target)
            }
            Ending::Answered(answer)
                if answer.failure == Some(Failure::Connection(RejectReason::Timeout)) =>
            {
                self.given_up.add_answer((), answer);
            }
            _ => {}
        }
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut findings = self.unanswered.findings(context, |_, group| {
            let message = group.operation().map_or("CM REQ or REP".into(), |it| it.to_string());
            (Error, format!("{} timed out: the {message} got no answer", group.count(ATTEMPT)))
        });
        findings.extend(self.given_up.findings(|(), group| {
            let title = format!("{} {} given up: timeout (reason 4)", group.count(ATTEMPT), group.was());
            let exchange = &group.first().evidence;
            (group.finding(Error, title, context))
                .explain(["This end stopped waiting for the other, or its program closed the connection early."])
                .explain(exchange.lines(context))
                .explain(exchange.private_text())
        }));
        findings
    }
}
