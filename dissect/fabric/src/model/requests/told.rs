//! What a recording says that its program was told.

use foldhash::fast::RandomState;
use hashlink::LinkedHashMap;
use mad_dissect::mark::{Mark, SendId};
use mad_dissect::track::transactions::MAX_OPEN;
use mad_dissect::{Frame, Vantage};

use super::Request;

#[derive(Default)]
pub(crate) struct Told {
    /// The frame of the latest timeout of each send, oldest first.
    timeouts: LinkedHashMap<SendId, u64, RandomState>,
    /// Messages that the recorder had no room for.
    pub dropped: u64,
    /// Trace events that the kernel had no room for.
    pub dropped_events: u64,
}

impl Told {
    pub(super) fn add(&mut self, mark: Mark, frame: &Frame) {
        match mark {
            Mark::Timeout(timeout) => _ = self.timeouts.insert(timeout.send_id(), frame.number),
            Mark::Dropped { count } if frame.evidence.vantage == Vantage::InKernel => {
                self.dropped_events = self.dropped_events.saturating_add(count);
            }
            Mark::End { dropped: count } | Mark::Dropped { count } => {
                self.dropped = self.dropped.saturating_add(count);
            }
            _ => {}
        }
        if self.timeouts.len() > MAX_OPEN {
            self.timeouts.pop_front();
        }
    }

    pub fn is_whole(&self) -> bool {
        self.dropped == 0 && self.dropped_events == 0
    }

    pub(super) fn has_timed_out(&self, request: &Request) -> bool {
        let id = || request.mad.read(SendId::of);
        !self.timeouts.is_empty() && self.timeouts.get(&id()) > Some(&request.mad.at.frame)
    }
}
