//! What a first pass over a capture tells the second: what became of each request.

use std::io;
use std::num::NonZeroU64;

use super::pages::Pages;
use crate::track::Txn;
use crate::track::transactions::Role;

/// In place of a response's frame.
const UNANSWERED: u64 = u64::MAX;

/// What became of the requests of one capture. It takes 1 MiB of memory at most, and keeps the
/// rest in a temporary file of 16 bytes a frame.
#[derive(Default)]
pub struct Outcomes(Pages);

/// A frame has one of each, since a CM REP is both a response and a request.
#[derive(Clone, Copy)]
enum Slot {
    Response,
    LaterRequest,
}

impl Slot {
    fn of(self, frame: u64) -> u64 {
        2 * frame + self as u64
    }
}

impl Outcomes {
    /// Notes that the request that was first sent in one frame has its first response in another.
    pub fn answered(&mut self, request: u64, response: u64) -> io::Result<()> {
        if response < request {
            self.0.set(Slot::LaterRequest.of(response), request)?;
        }
        self.0.set(Slot::Response.of(request), response)
    }

    /// Notes that the request that was first sent in this frame is known to have got no answer.
    pub fn unanswered(&mut self, request: u64) -> io::Result<()> {
        self.0.set(Slot::Response.of(request), UNANSWERED)
    }

    /// Adds what the frames after `frame` say to what those before it have said.
    pub(super) fn complete(&mut self, frame: u64, txn: &mut Txn) -> io::Result<()> {
        let frame = txn.duplicate_of().unwrap_or(frame);
        if txn.role() == Role::Response && txn.request_frame().is_none() {
            let first = if txn.is_later_segment() { txn.first_frame() } else { frame };
            self.get(Slot::LaterRequest, first)?.inspect(|&request| txn.precede(request));
        }
        let first_send = match txn.awaits() {
            // A later segment, or a resend after the answer. Its transaction may start with that.
            None if txn.role() == Role::Request => {
                let request = self.get(Slot::LaterRequest, txn.first_frame())?;
                request.map_or(txn.first_frame(), u64::from)
            }
            None => return Ok(()),
            Some(first_send) => first_send,
        };
        // What looks like a resend may have had an answer of its own.
        let own = self.get(Slot::Response, frame)?;
        if let Some(response) = own.or(self.get(Slot::Response, first_send)?) {
            txn.conclude(Some(response).filter(|it| it.get() != UNANSWERED));
        }
        Ok(())
    }

    fn get(&mut self, slot: Slot, frame: u64) -> io::Result<Option<NonZeroU64>> {
        self.0.get(slot.of(frame)).map(NonZeroU64::new)
    }
}
