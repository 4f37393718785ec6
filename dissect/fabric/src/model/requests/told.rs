//! What a recording says that its program was told.

use foldhash::fast::RandomState;
use hashlink::LinkedHashMap;
use mad_dissect::mark::{Mark, SendId};
use mad_dissect::track::transactions::MAX_OPEN;

use super::Request;

#[derive(Default)]
pub(crate) struct Told {
    /// The frame of the latest timeout of each send, oldest first.
    timeouts: LinkedHashMap<SendId, u64, RandomState>,
    /// Messages that the recorder had no room for.
    pub dropped: u64,
}

impl Told {
    pub(super) fn add(&mut self, mark: Mark, frame: u64) {
        match mark {
            Mark::Timeout(timeout) => _ = self.timeouts.insert(timeout.send_id(), frame),
            Mark::End { dropped } => self.dropped = self.dropped.saturating_add(dropped),
            _ => {}
        }
        if self.timeouts.len() > MAX_OPEN {
            self.timeouts.pop_front();
        }
    }

    pub(super) fn has_timed_out(&self, request: &Request) -> bool {
        let id = || request.mad.read(SendId::of);
        !self.timeouts.is_empty() && self.timeouts.get(&id()) > Some(&request.mad.at.frame)
    }
}
