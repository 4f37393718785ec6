//! Requests that got no answer.

use mad_codec::Method;

use super::support::managers::{are_traps_or_polls, went_to_restarting};
use super::support::notice::{self, Notice};
use super::support::silence::{Silence, Silences, sets_up_connection};
use super::*;
use crate::model::requests::Request;

#[derive(Default)]
pub struct Unanswered(Silences);

impl Check for Unanswered {
    const KIND: Kind = Kind {
        name: "unanswered",
        severity: "error; warning if probably unsupported; note for traps and polls while a manager restarts",
        description: "Requests got no answer. A trap that only informs, such as 144, needs none.",
        examines: "request",
        needs: "requests",
    };

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Unanswered(request, target) = ending
            && !sets_up_connection(request)
            && !is_routine_trap(request)
        {
            self.0.add(request, *target);
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.settled_requests()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        self.0.findings(context, |silence, group| {
            let title = format!("{} got no answer", group.named("request"));
            if group.0.iter().all(|it| are_traps_or_polls(it) && went_to_restarting(it, context)) {
                return (Note, title + " while the subnet manager restarted");
            }
            (if silence == Silence::ToAnOption { Warning } else { Error }, title)
        })
    }
}

/// OpenSM does not repress the trap 144 of its own start, nor any trap once it is stopping.
fn is_routine_trap(request: &Request) -> bool {
    let event = || request.mad.read(|mad| Notice::of(mad)?.subnet_event());
    // A log gives too little of a trap and its repress to be sure which belong together.
    request.operation.method == Method::Trap
        && (request.mad.logged.is_some() || event().is_some_and(notice::is_routine))
}
