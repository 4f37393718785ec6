//! The state of one RMPP transfer, and what each segment or ACK does to it.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use foldhash::fast::FixedState;
use mad_codec::rmpp::{self, Arrival, Assembly, SegmentError};
use mad_codec::{Method, MgmtClass, RmppHeader};

use super::{Ending, Failure, Fault, Missing, Progress, Step};
use crate::link::Address;
use crate::track::transactions::clock::is_near;
use crate::track::{Operation, Seen};
use crate::{Frame, Timestamp};

/// Linux gives a transfer 40 seconds, and remembers it for 10 more.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(60);

/// A copy that comes sooner than this is the capture's doing, not a sender's timeout.
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(10);

/// Roughly what it takes to keep a segment apart from the rest, besides its data.
const LOOSE_SEGMENT_COST: usize = 96;

/// What the segments of one transfer have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    sender: Option<Address>,
    sender_qp: Option<u32>,
    receiver: Option<Address>,
    class: MgmtClass,
    method: Method,
    tid: u64,
}

impl Key {
    pub fn sent_by(Seen { link, mad, .. }: &Seen) -> Self {
        let (sender, sender_qp, receiver) = (link.source, link.source_qp, link.destination);
        Self {
            sender,
            sender_qp,
            receiver,
            class: mad.class(),
            method: mad.method(),
            tid: mad.tid(),
        }
    }

    pub fn answered_by(seen @ Seen { link, mad, .. }: &Seen) -> Self {
        let (sender, sender_qp, receiver) = (link.destination, link.dest_qp, link.source);
        Self { sender, sender_qp, receiver, method: mad.method().flipped(), ..Self::sent_by(seen) }
    }
}

#[derive(Debug)]
enum State {
    /// Only ACKs have come. Under a skewed clock, their segments may follow.
    Foretold,
    Collecting(Assembly),
    Complete,
    /// The failure has been reported.
    Failed,
}

#[derive(Debug)]
pub(super) struct Transfer {
    pub key: Key,
    operation: Operation,
    state: State,
    pub progress: Progress,
    started: Timestamp,
    latest_time: Timestamp,
    latest_frame: u64,
    /// Tells a resend of segment 1 from a new message with the same TID.
    first_digest: Option<u64>,
    /// It began with a copy of a finished transfer's segment 1, which may just have been late.
    may_be_echo: bool,
    was_cut: bool,
    was_resent_on_timeout: bool,
}

impl Transfer {
    /// A new transfer, in place of an `earlier` one with the same key.
    pub fn after(earlier: Option<&Self>, key: Key, seen: &Seen) -> Box<Self> {
        let Frame { number, time, .. } = seen.frame;
        let mut operation = Operation::of(&seen.mad);
        // The first packet may be the receiver's STOP or ABORT, whose method is flipped.
        operation.method = key.method;
        Box::new(Self {
            key,
            operation,
            state: State::Collecting(Assembly::default()),
            progress: Progress { first_frame: number, ..Progress::default() },
            started: time,
            latest_time: time,
            latest_frame: number,
            first_digest: None,
            may_be_echo: earlier.is_some_and(|earlier| {
                matches!(earlier.state, State::Complete) && earlier.began_with(seen)
            }),
            was_cut: false,
            was_resent_on_timeout: false,
        })
    }

    /// One of which an ACK is the first sign.
    pub fn foretold(key: Key, seen: &Seen) -> Box<Self> {
        let mut transfer = Self::after(None, key, seen);
        transfer.state = State::Foretold;
        transfer
    }

    pub fn is_foretold(&self) -> bool {
        matches!(self.state, State::Foretold)
    }

    /// Whether a segment with this transfer's key belongs to it, and not to a new one.
    pub fn is_continued_by(&self, seen: &Seen, header: &RmppHeader) -> bool {
        let is_recent = self.silence(seen) < FORGOTTEN_AFTER;
        let is_skewed = is_near(self.latest_time, seen.frame.time);
        match self.state {
            State::Foretold => is_skewed,
            State::Collecting(_) if header.segment_number != 1 => true,
            _ if header.segment_number != 1 => is_recent,
            State::Collecting(_) => {
                is_recent && self.first_digest.is_none() || self.began_with(seen)
            }
            // A sender that got past segment 1 never goes back to it.
            State::Complete => header.last && self.began_with(seen),
            // The STOP or ABORT stood before the segment that it refused.
            State::Failed => is_skewed && self.first_digest.is_none(),
        }
    }

    pub fn segment(&mut self, seen: &Seen, header: &RmppHeader, max_len: usize, step: &mut Step) {
        if header.segment_number == 1 {
            self.first_digest = Some(digest(seen));
        }
        match self.state {
            State::Foretold => {
                self.state = State::Collecting(Assembly::default());
                self.collect(seen, header, max_len, step);
            }
            State::Collecting(_) => self.collect(seen, header, max_len, step),
            State::Complete if self.progress.segments < Some(header.segment_number) => {
                step.fault = Some(Fault::Segment(SegmentError::PastLast));
            }
            State::Complete => {
                step.is_resent = true;
                // A lone segment is all of its message each time.
                let mut alone = Assembly::default();
                let arrival = alone.insert(&seen.mad).ok();
                step.message = arrival.and(alone.into_message()).map(Arc::new);
            }
            State::Failed => {}
        }
        self.progress.resent += u64::from(step.is_resent);
        self.was_resent_on_timeout |= step.is_resent && self.silence(seen) >= SHORTEST_TIMEOUT;
    }

    pub fn ack(&mut self, header: &RmppHeader, step: &mut Step) {
        let Progress { segments, acknowledged, .. } = self.progress;
        let number = header.segment_number;
        if let Some(segments) = segments.filter(|&segments| number > segments) {
            step.fault = Some(Fault::AckPastLast { segments });
        } else if number > acknowledged && rmpp::violation(header).is_none() {
            self.progress.acknowledged = number;
            if segments == Some(number) && !self.may_be_echo {
                step.missing = self.missing();
            }
        }
    }

    /// Ends the transfer, and lets go of its data.
    pub fn fail(&mut self, ending: Ending, step: &mut Step) {
        if !matches!(self.state, State::Failed) {
            step.missing = self.missing();
            step.failures.push(self.failure(ending));
            self.state = State::Failed;
        }
    }

    pub fn touch(&mut self, frame: &Frame) {
        (self.latest_time, self.latest_frame) = (frame.time, frame.number);
    }

    /// What went wrong, if no more packets come.
    pub fn verdict(&self, capture_has_acks: bool) -> Option<Failure> {
        let Progress { segments, received, acknowledged, .. } = self.progress;
        let is_delivered = segments == Some(acknowledged);
        let ending = match &self.state {
            State::Foretold | State::Failed => return None,
            State::Complete if is_delivered => return None,
            State::Complete if !capture_has_acks && !self.was_resent_on_timeout => return None,
            State::Complete => Ending::Unacknowledged,
            State::Collecting(_) if self.may_be_echo && (is_delivered || received == 1) => {
                return None;
            }
            State::Collecting(_) if is_delivered || self.was_cut => Ending::NotCaptured,
            State::Collecting(assembly) => match (assembly.in_order(), received, acknowledged) {
                (1, 1, 0) => Ending::Unacknowledged,
                _ => Ending::Unfinished,
            },
        };
        Some(self.failure(ending))
    }

    pub fn failure(&self, ending: Ending) -> Failure {
        Failure {
            ending,
            sender: self.key.sender,
            receiver: self.key.receiver,
            operation: self.operation,
            tid: self.key.tid,
            time: self.started,
            last_frame: self.latest_frame,
            progress: self.progress,
            missing: self.missing(),
        }
    }

    pub fn is_over(&self) -> bool {
        !matches!(self.state, State::Collecting(_))
    }

    /// Bytes that its segments take up.
    pub fn held(&self) -> usize {
        let State::Collecting(assembly) = &self.state else { return 0 };
        let loose = (assembly.received() - assembly.in_order()) as usize;
        assembly.data_len() + loose * LOOSE_SEGMENT_COST
    }

    fn collect(&mut self, seen: &Seen, header: &RmppHeader, max_len: usize, step: &mut Step) {
        let State::Collecting(assembly) = &mut self.state else { return };
        let had_wrong_length = assembly.has_wrong_length();
        let arrival = assembly.insert(&seen.mad);
        let is_cut = arrival == Err(SegmentError::WrongSize) && seen.link.damage.is_some();
        let claimed = assembly.claimed_len().filter(|&len| header.first && len > max_len);
        step.is_resent = matches!(arrival, Ok(Arrival::Duplicate | Arrival::Conflict))
            || (self.may_be_echo && header.first);
        step.fault = match arrival {
            Err(error) => (!is_cut).then_some(Fault::Segment(error)),
            Ok(Arrival::Conflict) => Some(Fault::Conflict),
            Ok(_) if assembly.has_wrong_length() && !had_wrong_length => Some(Fault::WrongLength),
            Ok(_) => claimed.map(|len| Fault::TooLong { len, max_len }),
        };
        self.was_cut |= is_cut;

        let last = (header.last && is_cut).then_some(header.segment_number);
        let known = self.progress.segments.filter(|_| self.was_cut);
        self.progress.segments = last.or(assembly.expected()).or(known);
        (self.progress.received, self.progress.len) = (assembly.received(), assembly.data_len());
        if assembly.data_len() > max_len {
            step.fault = Some(Fault::TooLong { len: assembly.data_len(), max_len });
            self.touch(&seen.frame);
            self.fail(Ending::TooLong, step);
        } else if assembly.is_complete() {
            step.message = std::mem::take(assembly).into_message().map(Arc::new);
            self.state = State::Complete;
        } else if header.last && arrival == Ok(Arrival::New) {
            step.missing = self.missing();
        }
    }

    fn missing(&self) -> Option<Missing> {
        match &self.state {
            State::Collecting(assembly) => Some(Missing::from(assembly)),
            State::Foretold | State::Complete | State::Failed => None,
        }
    }

    fn began_with(&self, seen: &Seen) -> bool {
        self.silence(seen) < FORGOTTEN_AFTER && self.first_digest == Some(digest(seen))
    }

    fn silence(&self, seen: &Seen) -> Duration {
        Duration::from_nanos(seen.frame.time.0.abs_diff(self.latest_time.0))
    }
}

fn digest(seen: &Seen) -> u64 {
    FixedState::default().hash_one(seen.mad.bytes())
}
