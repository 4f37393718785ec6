//! The capture has requests or answers, and never both of one transaction.

use mad_codec::ib::cm::CmRtu;
use mad_codec::{Attribute, Protocol};

use super::*;

#[derive(Default)]
pub struct OneDirection {
    requests: Frames,
    answers: Frames,
    /// The RTUs among the answers.
    connections: u64,
}

impl Check for OneDirection {
    const KIND: Kind = Kind {
        name: "one_direction",
        severity: "note, which rules out a healthy verdict",
        description: "No request has its answer in the capture, which may therefore have only one direction.",
        examines: "request",
        needs: "requests",
    };

    fn ending(&mut self, ending: &Ending) {
        match ending {
            Ending::Unseen(request) => self.requests.add(request.mad.at),
            Ending::Answered(answer) if answer.is_selected && answer.request.is_none() => {
                self.answers.add(Moment::of(&answer.seen.frame));
                let Operation { protocol, attr_id, .. } = answer.operation;
                self.connections +=
                    u64::from((protocol, attr_id) == (Protocol::CommMgt, CmRtu::ID));
            }
            _ => {}
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        context.statistics.settled_requests()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut add = |frames: Frames, title, meaning: String| {
            let finding = Finding::new(Note, title, []).explain([meaning]).leaving_doubt();
            findings.extend((frames.count > 0).then(|| finding.happened(frames)));
        };
        let (requests, answers) = (self.requests.count, self.answers.count);
        add(
            self.requests,
            format!("what became of {} cannot be known", count(requests, "request")),
            "The capture has no answer to any request: it has only one direction, or ends too soon, or the targets are dead.".into(),
        );
        if !context.requests.has_both_directions {
            let lost = "It cannot show a request that was lost, and a link that a Set reset looks like one that failed.";
            let meaning = match self.connections {
                0 => lost.into(),
                made => format!(
                    "It shows {} made, since each RTU proves a REP.",
                    count(made, "connection")
                ),
            };
            let title =
                format!("only one direction was captured, with {}", count(answers, "answer"));
            add(self.answers, title, meaning);
        }
        findings
    }
}
