//! The end that sends a message.

use super::split::Plan;
use super::{Failure, SplitError, packet, violation};
use crate::{MadView, RmppHeader, RmppStatus, RmppType};
use alloc::vec::Vec;
use core::time::Duration;

/// Sends one message: a window at a time, and again from the last ACK when none comes.
///
/// ```
/// use core::time::Duration;
/// use mad_codec::rmpp::{Failure, Sender};
/// use mad_codec::{Mad, Method, Protocol, RmppStatus};
///
/// let mad = Mad::new(Protocol::OpenIbSysstat, Method::Send, 0x11).with_data([7; 1000])?;
/// let mut sender = Sender::new(mad.encode()?)?.with_retries(1);
///
/// // Nobody answers: segment 1, the same again, then an ABORT.
/// let (mut now, mut sent) = (Duration::ZERO, 0);
/// loop {
///     while let Some(_packet) = sender.transmit(now) {
///         sent += 1;
///     }
///     let Some(deadline) = sender.deadline() else { break };
///     now = deadline;
/// }
/// assert_eq!((sent, now.as_secs()), (3, 4));
/// assert_eq!(sender.outcome(), Some(Err(Failure::Local(RmppStatus::TooManyRetries))));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Sender {
    message: Vec<u8>,
    plan: Plan,
    timeout: Duration,
    max_retries: u32,
    retries: u32,
    sent: u32,
    acknowledged: u32,
    window_last: u32,
    deadline: Option<Duration>,
    farewell: Option<Vec<u8>>,
    outcome: Option<Result<(), Failure>>,
}

impl Sender {
    /// A sender of `message`, which is as [`segments`](super::segments) takes it.
    ///
    /// # Errors
    /// If `message` is not a message of a class that has RMPP.
    pub fn new(message: impl Into<Vec<u8>>) -> Result<Self, SplitError> {
        let message = message.into();
        Ok(Self {
            plan: Plan::of(&message)?,
            message,
            timeout: Duration::from_secs(2),
            max_retries: 3,
            retries: 0,
            sent: 0,
            acknowledged: 0,
            window_last: 1,
            deadline: None,
            farewell: None,
            outcome: None,
        })
    }

    /// Sets how long to wait for an ACK. The default is 2 seconds.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how often to send again with no progress before giving up. The default is 3.
    #[must_use]
    pub fn with_retries(self, retries: u32) -> Self {
        Self { max_retries: retries, ..self }
    }

    /// Takes a MAD from the peer, and returns whether it was for this sender.
    ///
    /// Only the low half of the TID is compared, since Linux replaces the other. The response to
    /// the message is not for this sender, but does stand for a final ACK that was lost.
    pub fn handle(&mut self, packet: &[u8]) -> bool {
        let Ok(mad) = MadView::new(packet) else { return false };
        let own = MadView::lenient(&self.message);
        if mad.class() != own.class() || mad.tid() as u32 != own.tid() as u32 {
            return false;
        }
        let Some(header) = mad.rmpp().filter(|_| mad.is_rmpp_control()) else {
            if own.method().response() == Some(mad.method()) {
                self.end(Ok(()), None);
            }
            return false;
        };
        // The requester of a two-way transfer acknowledges segment 0 of its own request.
        let is_ours = mad.method() == own.method().flipped()
            && !(header.r#type == RmppType::Ack && header.segment_number == 0 && own.is_response());
        if is_ours && self.outcome.is_none() {
            match (header.r#type, violation(&header)) {
                (RmppType::Abort, _) | (RmppType::Stop, None) => {
                    self.end(Err(Failure::Peer(header.status)), None);
                }
                (_, Some(status)) => self.abort(status),
                (_, None) => self.acknowledge(&header),
            }
        }
        is_ours
    }

    /// The next MAD to send at time `now`, if there is one.
    pub fn transmit(&mut self, now: Duration) -> Option<Vec<u8>> {
        if self.deadline.is_some_and(|deadline| deadline <= now) && !self.may_send() {
            self.retry();
        }
        if self.outcome.is_some() {
            return self.farewell.take();
        }
        if !self.may_send() {
            return None;
        }
        self.sent += 1;
        self.deadline = Some(now.saturating_add(self.timeout));
        Some(self.plan.segment(&self.message, self.sent))
    }

    /// When to call [`transmit`](Self::transmit) again if no packet comes first.
    pub fn deadline(&self) -> Option<Duration> {
        self.deadline
    }

    /// Gives up, unless the transfer has ended. [`transmit`](Self::transmit) then has the ABORT.
    pub fn abort(&mut self, status: RmppStatus) {
        self.end(Err(Failure::Local(status)), Some(packet::refusal(self.headers(), status)));
    }

    /// How the transfer ended, once it has. One more MAD may be left to transmit.
    pub fn outcome(&self) -> Option<Result<(), Failure>> {
        self.outcome
    }

    fn acknowledge(&mut self, ack: &RmppHeader) {
        let (number, window_last) = (ack.segment_number, ack.payload_length);
        if number > self.window_last.min(self.plan.count) {
            return self.abort(RmppStatus::SegmentTooBig);
        }
        let is_old = window_last < self.window_last || number < self.acknowledged;
        if is_old {
            return;
        }
        if number > self.acknowledged {
            self.retries = 0;
        }
        (self.acknowledged, self.window_last) = (number, window_last);
        self.sent = self.sent.max(number);
        if number == self.plan.count {
            // An ACK of segment 0 hands the turn to the responder.
            let is_request = MadView::lenient(&self.message).method().response().is_some();
            self.end(Ok(()), is_request.then(|| packet::ack(self.headers(), 0, 1)));
        }
    }

    fn retry(&mut self) {
        if self.retries >= self.max_retries {
            return self.abort(RmppStatus::TooManyRetries);
        }
        self.retries += 1;
        // A window that the receiver keeps shut is probed with the segment before it.
        self.sent = self.acknowledged.min(self.window_last - 1);
    }

    fn may_send(&self) -> bool {
        self.sent < self.window_last.min(self.plan.count)
    }

    fn end(&mut self, outcome: Result<(), Failure>, farewell: Option<Vec<u8>>) {
        if self.outcome.is_none() {
            (self.outcome, self.farewell, self.deadline) = (Some(outcome), farewell, None);
        }
    }

    fn headers(&self) -> &[u8] {
        &self.message[..self.plan.shape.headers]
    }
}
