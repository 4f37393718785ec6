//! Requests that got no answer.

use super::support::silence::{Silence, Silences, sets_up_connection};
use super::*;

#[derive(Default)]
pub struct Unanswered(Silences);

impl Check for Unanswered {
    const KIND: Kind = Kind {
        name: "unanswered",
        severity: "error; warning if probably unsupported",
        description: "Requests got no answer.",
        examines: "request",
        needs: "requests",
    };

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Unanswered(request, target) = ending
            && !sets_up_connection(request)
        {
            self.0.add(request, *target);
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.settled_requests()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        self.0.findings(context, |silence, group| {
            let severity = if silence == Silence::ToAnOption { Warning } else { Error };
            (severity, format!("{} got no answer", group.named("request")))
        })
    }
}
