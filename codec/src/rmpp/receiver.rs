//! The end that receives a message.

use super::{Arrival, Assembly, Failure, packet, violation};
use crate::{MadHeader, MadView, RmppHeader, RmppStatus, RmppType};
use alloc::vec::Vec;
use core::time::Duration;

/// Receives one message: the one whose first segment it is given first.
///
/// Keep it for a while after the message is whole (Linux does for 10 seconds), so that it can
/// answer a sender whose final ACK was lost.
///
/// ```
/// use core::time::Duration;
/// use mad_codec::rmpp::{self, Failure, Receiver};
/// use mad_codec::{Mad, MadView, Method, Protocol, RmppStatus, RmppType};
///
/// let mad = Mad::new(Protocol::OpenIbSysstat, Method::Send, 0x11).with_data([7; 5000])?;
/// let first = rmpp::segments(&mad.encode()?)?.next().unwrap();
///
/// let mut receiver = Receiver::new().with_max_len(4096);
/// assert!(receiver.handle(&first));
/// let answer = receiver.transmit(Duration::ZERO).unwrap();
/// assert_eq!(MadView::new(&answer)?.rmpp().unwrap().r#type, RmppType::Stop);
/// assert_eq!(receiver.outcome(), Some(Err(Failure::Local(RmppStatus::ResourcesExhausted))));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Receiver {
    window: u32,
    max_len: usize,
    timeout: Duration,
    /// The headers of the first segment with the method flipped, or nothing before it arrives.
    reply_headers: Vec<u8>,
    assembly: Assembly,
    acknowledged: u32,
    window_last: u32,
    deadline: Option<Duration>,
    reply: Option<Vec<u8>>,
    outcome: Option<Result<(), Failure>>,
}

impl Default for Receiver {
    fn default() -> Self {
        Self::new()
    }
}

impl Receiver {
    /// A receiver that waits for a first segment.
    pub fn new() -> Self {
        Self {
            window: 64,
            max_len: 64 << 20,
            timeout: Duration::from_secs(40),
            reply_headers: Vec::new(),
            assembly: Assembly::default(),
            acknowledged: 0,
            window_last: 1,
            deadline: None,
            reply: None,
            outcome: None,
        }
    }

    /// Sets how many segments may be sent between ACKs, at least 1. The default is 64.
    #[must_use]
    pub fn with_window(self, segments: u32) -> Self {
        Self { window: segments.max(1), ..self }
    }

    /// Sets the most bytes of data to accept, beyond which the answer is a STOP. The default is
    /// 64 MiB.
    #[must_use]
    pub fn with_max_len(self, max_len: usize) -> Self {
        Self { max_len, ..self }
    }

    /// Sets how long the whole transfer may take. The default is 40 seconds.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Takes a MAD from the peer, and returns whether it was for this receiver.
    pub fn handle(&mut self, packet: &[u8]) -> bool {
        let mad = MadView::lenient(packet);
        let (Some(header), Some(headers)) = (mad.rmpp(), packet.get(..mad.data_offset())) else {
            return false;
        };
        let starts = !mad.is_rmpp_control() && (header.first || header.segment_number == 1);
        if self.reply_headers.is_empty() && starts && self.outcome.is_none() {
            self.reply_headers.extend(headers);
            let _always = MadHeader::METHOD.write(&mut self.reply_headers, &mad.method().flipped());
        }
        let own = MadView::lenient(&self.reply_headers);
        let is_ours = !self.reply_headers.is_empty()
            && (mad.class(), mad.class_version()) == (own.class(), own.class_version())
            && (mad.tid(), mad.method()) == (own.tid(), own.method().flipped());
        // In a two-way transfer the peer's answers to the response can have this method too.
        if !is_ours || header.r#type == RmppType::Ack {
            return false;
        }
        match (self.outcome, header.r#type, violation(&header)) {
            (Some(Ok(())), RmppType::Data, None) => self.acknowledge(),
            (Some(_), ..) => return !mad.is_rmpp_control(),
            (None, RmppType::Abort, _) | (None, RmppType::Stop, None) => {
                self.fail(Failure::Peer(header.status), None);
            }
            (None, _, Some(status)) => self.abort(status),
            (None, _, None) => self.accept(&mad, &header),
        }
        true
    }

    /// The next MAD to send at time `now`, if there is one.
    pub fn transmit(&mut self, now: Duration) -> Option<Vec<u8>> {
        let is_running = self.outcome.is_none() && !self.reply_headers.is_empty();
        if is_running && *self.deadline.get_or_insert(now.saturating_add(self.timeout)) <= now {
            self.abort(RmppStatus::TotalTimeTooLong);
        }
        self.reply.take()
    }

    /// When to call [`transmit`](Self::transmit) again if no packet comes first.
    pub fn deadline(&self) -> Option<Duration> {
        self.deadline
    }

    /// Gives up, unless the transfer has ended. If it has begun, [`transmit`](Self::transmit) then
    /// has a STOP for [`RmppStatus::ResourcesExhausted`], or else an ABORT.
    pub fn abort(&mut self, status: RmppStatus) {
        if self.outcome.is_none() {
            let has_begun = !self.reply_headers.is_empty();
            let refusal = has_begun.then(|| packet::refusal(&self.reply_headers, status));
            self.fail(Failure::Local(status), refusal);
        }
    }

    /// How the transfer ended, once it has. One more MAD may be left to transmit.
    pub fn outcome(&self) -> Option<Result<(), Failure>> {
        self.outcome
    }

    /// The message, once it is whole.
    pub fn message(&self) -> Option<&[u8]> {
        self.assembly.message()
    }

    /// The [`message`](Self::message), without a copy.
    pub fn into_message(self) -> Option<Vec<u8>> {
        self.assembly.into_message()
    }

    fn accept(&mut self, segment: &MadView<'_>, header: &RmppHeader) {
        if header.segment_number > self.window_last {
            return;
        }
        if header.segment_number <= self.acknowledged {
            return self.acknowledge();
        }
        let assembly = &mut self.assembly;
        let arrival = assembly.insert(segment);
        if assembly.data_len().max(assembly.claimed_len().unwrap_or(0)) > self.max_len {
            self.abort(RmppStatus::ResourcesExhausted);
        } else if arrival.is_err() || assembly.has_wrong_length() {
            self.abort(RmppStatus::BadLength);
        } else if arrival == Ok(Arrival::Conflict) {
            self.abort(RmppStatus::Unspecified);
        } else if assembly.is_complete() {
            (self.outcome, self.deadline) = (Some(Ok(())), None);
            self.acknowledge();
        } else if assembly.in_order() == self.window_last {
            self.window_last = self.window_last.saturating_add(self.window);
            self.acknowledge();
        }
    }

    fn acknowledge(&mut self) {
        self.acknowledged = self.assembly.in_order();
        self.reply = Some(packet::ack(&self.reply_headers, self.acknowledged, self.window_last));
    }

    fn fail(&mut self, failure: Failure, reply: Option<Vec<u8>>) {
        (self.outcome, self.reply, self.deadline) = (Some(Err(failure)), reply, None);
        self.assembly = Assembly::default();
    }
}
