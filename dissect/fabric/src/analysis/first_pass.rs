//! Finds out what became of each request, so that a second pass can say so at the request.

use std::io;

use mad_dissect::output::{Batch, Output};
use mad_dissect::pipeline::Outcomes;
use mad_dissect::track::Sequencer;

use crate::model::requests::{Ending, Requests};

/// Follows the requests of a capture by the same rules as an [`Analysis`](super::Analysis).
#[derive(Default)]
pub struct FirstPass {
    sequencer: Sequencer,
    requests: Requests,
    notes: Notes,
}

#[derive(Default)]
struct Notes {
    outcomes: Outcomes,
    failure: Option<io::Error>,
}

impl FirstPass {
    /// Ends the capture. The result is for [`Pipeline::outcomes`](mad_dissect::Pipeline::outcomes).
    pub fn finish(self) -> io::Result<Outcomes> {
        let Self { mut sequencer, mut requests, mut notes } = self;
        sequencer.finish(|packet| requests.observe(packet, &mut |ending| notes.add(ending)));
        requests.finish(&Default::default(), &mut |ending| notes.add(ending));
        notes.failure.map_or(Ok(notes.outcomes), Err)
    }
}

impl Output for FirstPass {
    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        let Self { sequencer, requests, notes } = self;
        batch.for_each_packet(|packet| {
            sequencer.feed(packet, |it| requests.observe(it, &mut |ending| notes.add(ending)));
        });
        notes.failure.take().map_or(Ok(()), Err)
    }
}

impl Notes {
    fn add(&mut self, ending: &Ending) {
        let noted = match ending {
            Ending::Answered(answer) => answer.request.map_or(Ok(()), |request| {
                self.outcomes.answered(request.mad.at.frame, answer.seen.frame.number)
            }),
            Ending::Unanswered(request, _) => self.outcomes.unanswered(request.mad.at.frame),
            _ => Ok(()),
        };
        self.failure = self.failure.take().or(noted.err());
    }
}
