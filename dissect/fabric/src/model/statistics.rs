//! Counts of packets and requests, and where the time went.

use mad_codec::ib::cm::{CmReq, CmSidrReq};
use mad_codec::{Attribute, Protocol, Status};
use mad_dissect::logged::Event;
use mad_dissect::track::Operation;
use mad_dissect::{Aspect, Packet};

use super::requests::{Answer, Ending, Failure, Request};
use super::rows::{Capped, Id, Rows};
use super::timing::{Outcome, Overlap, Spread, Tally, Timeline};

const MAX_OPERATIONS: usize = 1024;

/// A request that got no answer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Unanswered {
    pub frame: u64,
    /// A log may not say.
    pub sends: Option<u32>,
    pub operation: Operation,
    pub target: Option<Id>,
}

/// A response with an error status.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Failed {
    pub frame: u64,
    pub request_frame: Option<u64>,
    pub status: Status,
    pub operation: Operation,
    pub target: Option<Id>,
}

#[derive(Debug, Default)]
pub(crate) struct Statistics {
    pub frames: u64,
    pub mads: u64,
    /// Whether any MAD came with a time, and with its day too.
    pub has_times: bool,
    pub has_dates: bool,
    pub selected: u64,
    pub duplicates: u64,
    pub resends: u64,
    pub in_flight: u64,
    /// Requests whose answers would have gone in the direction that the capture lacks.
    pub unseen: u64,
    /// Responses to requests that the capture lacks.
    pub unasked: u64,
    pub unanswered: Capped<Unanswered>,
    pub errors: Capped<Failed>,
    pub all: Spread,
    pub operations: Rows<(Operation, Spread), MAX_OPERATIONS>,
    /// By party.
    pub sent: Vec<Tally>,
    pub received: Vec<Tally>,
    /// By group.
    pub groups: Vec<Spread>,
    /// If requests are grouped, those that have no value or whose value had no room.
    pub ungrouped: Option<Spread>,
    pub overlap: Overlap,
    pub timeline: Timeline,
}

impl Statistics {
    #[inline]
    pub fn packet(&mut self, packet: &Packet) {
        self.frames += u64::from(packet.mark().is_none());
        if let Some(txn) = &packet.tracked.txn {
            let has_time = packet.frame.observed_time().is_some();
            self.has_times |= has_time;
            self.has_dates |= has_time && packet.frame.evidence.observed(Aspect::Date);
            self.mads += 1;
            self.selected += u64::from(packet.is_selected);
            self.duplicates += u64::from(txn.duplicate_of().is_some());
        }
    }

    #[inline]
    pub fn ending(&mut self, ending: &Ending) {
        match *ending {
            Ending::Answered(answer) if answer.is_selected => self.answer(answer),
            Ending::Answered(_) => {}
            Ending::Unanswered(request @ &Request { operation, target, resends, .. }, _) => {
                let is_told = request
                    .mad
                    .logged
                    .as_ref()
                    .is_none_or(|it| it.tries > 0 || it.event == Event::Dumped);
                let (frame, sends) =
                    (request.mad.at.frame, is_told.then(|| resends.saturating_add(1)));
                self.unanswered.push(Unanswered { frame, sends, operation, target });
                self.tally(request, Outcome::Unanswered);
            }
            Ending::InFlight(request) => {
                self.in_flight += 1;
                self.tally(request, Outcome::Open);
            }
            Ending::Unseen(request) => {
                self.unseen += 1;
                self.tally(request, Outcome::Open);
            }
            Ending::Refused(request) => {
                self.tally(request, Outcome::Answered { latency: None, failed: true })
            }
            Ending::Settled(request) => self.tally(request, Outcome::Open),
            Ending::ResentLate(_) => self.resends += 1,
        }
    }

    /// The requests of which the capture shows the outcome.
    pub fn settled_requests(&self) -> u64 {
        self.all.tally.requests - self.in_flight - self.unseen
    }

    /// The CM's REQs and SIDR_REQs.
    pub fn connection_attempts(&self) -> u64 {
        let is_attempt = |it: &Operation| {
            it.protocol == Protocol::CommMgt && [CmReq::ID, CmSidrReq::ID].contains(&it.attr_id)
        };
        let attempts = self.operations.rows.iter().filter(|(operation, _)| is_attempt(operation));
        attempts.map(|(_, spread)| spread.tally.requests).sum()
    }

    fn answer(&mut self, answer: &Answer) {
        let (&Answer { txn, operation, responder: target, .. }, frame) =
            (answer, answer.seen.frame.number);
        if let Some(Failure::Status(status)) = answer.failure {
            let request_frame = txn.request_frame();
            self.errors.push(Failed { frame, request_frame, status, operation, target });
        }
        let Some(request) = answer.request else {
            // A REJ may also withdraw its sender's own request.
            self.unasked += u64::from(txn.first_frame() == frame);
            return;
        };
        self.overlap.add((request.mad.at.frame, frame), (request.first_sent, answer.time));
        let latency = answer.seen.frame.observed_time().and(txn.latency());
        let latency = latency.and_then(|latency| latency.as_nanos().try_into().ok());
        self.tally(request, Outcome::Answered { latency, failed: answer.failure.is_some() });
    }

    #[inline]
    fn tally(&mut self, request: &Request, outcome: Outcome) {
        self.resends += u64::from(request.resends);
        self.all.add(outcome);
        self.timeline.at(request.first_sent).add(outcome);
        let new = || (request.operation, Spread::default());
        if let Some((_, spread)) = self.operations.row(request.operation, new) {
            spread.add(outcome);
        }
        if let Some(ungrouped) = &mut self.ungrouped {
            request.group.map_or(ungrouped, |id| row(&mut self.groups, id)).add(outcome);
        }
        request.requester.inspect(|&id| row(&mut self.sent, id).add(outcome));
        request.target.inspect(|&id| row(&mut self.received, id).add(outcome));
    }
}

#[inline]
fn row<T: Default>(rows: &mut Vec<T>, id: Id) -> &mut T {
    if rows.len() <= id as usize {
        rows.resize_with(id as usize + 1, T::default);
    }
    &mut rows[id as usize]
}
