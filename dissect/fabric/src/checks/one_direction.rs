//! The capture shows requests, and could not show their answers.

use super::*;

#[derive(Default)]
pub struct OneDirection(Frames);

impl Check for OneDirection {
    const KIND: Kind = Kind {
        name: "one_direction",
        severity: "note, which rules out a healthy verdict",
        description: "No request was answered, resent or reported lost, so the capture may have only one direction.",
        examines: "request",
        needs: "requests",
    };

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Unseen(request) = ending {
            self.0.add(request.mad.at);
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.settled_requests()
    }

    fn conclude(self, _: &Context) -> Vec<Finding> {
        if self.0.count == 0 {
            return Vec::new();
        }
        let title = format!("what became of {} cannot be known", count(self.0.count, "request"));
        let meaning = "The capture has no answer to any request: it has only one direction, or ends too soon, or the targets are dead.";
        vec![Finding::new(Note, title, []).happened(self.0).explain([meaning]).leaving_doubt()]
    }
}
