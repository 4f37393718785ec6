//! Requests that got no answer.

use mad_dissect::Severity;

use super::support::silence::{Silence, Silences, sets_up_connection};
use super::support::{Check, Context, Kind};
use crate::Finding;
use crate::model::parties::Parties;
use crate::model::requests::Ending;

#[derive(Default)]
pub struct Unanswered(Silences);

impl Check for Unanswered {
    const KIND: Kind = Kind {
        name: "unanswered",
        severity: "error; warning if probably unsupported",
        description: "Requests got no answer.",
    };

    fn ending(&mut self, ending: &Ending, parties: &Parties) {
        if let Ending::Unanswered(request) = ending
            && !sets_up_connection(request)
        {
            self.0.add(request, parties);
        }
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        self.0.findings(context, |silence, group| {
            let severity =
                if silence == Silence::ToThisKind { Severity::Warning } else { Severity::Error };
            (severity, format!("{} got no answer", group.named("request")))
        })
    }
}
