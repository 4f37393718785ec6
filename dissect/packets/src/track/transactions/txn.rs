//! What pairing says of one MAD.

use std::num::NonZeroU64;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Seen;
use super::clock::WaryClock;
use super::exchanges::Exchange;
use crate::track::connections::Connection;

/// The part that a MAD plays in its transaction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// It asks for a response.
    Request,
    /// It answers a request. A CM REP also asks for an RTU.
    Response,
    /// A CM MRA: the response is still to come.
    Wait,
    /// An RMPP ACK, STOP or ABORT.
    Control,
    /// It needs no response.
    Message,
}

impl Role {
    /// The role in one word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Response => "response",
            Self::Wait => "wait",
            Self::Control => "control",
            Self::Message => "message",
        }
    }
}

/// Where one MAD stands in its transaction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Txn {
    pub(super) role: Role,
    pub(super) first_frame: u64,
    pub(super) request_frame: Option<NonZeroU64>,
    pub(super) latency_nanos: Option<u64>,
    pub(super) retry: u32,
    pub(super) is_later_segment: bool,
    pub(super) duplicate_of: Option<NonZeroU64>,
    pub(super) awaits: Option<NonZeroU64>,
    pub(super) settles: Option<NonZeroU64>,
    pub(super) forgets: Option<NonZeroU64>,
    pub(super) early_response: Option<NonZeroU64>,
    response_frame: Option<NonZeroU64>,
    is_unanswered: bool,
    pub(super) connection: Option<Connection>,
}

impl Txn {
    /// The part that the MAD plays.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The transaction's first frame, which its resends, responses, segments and ACKs all share.
    pub fn first_frame(&self) -> u64 {
        self.first_frame
    }

    /// The first send of the request that this answers, if that came first or this is a second pass.
    pub fn request_frame(&self) -> Option<u64> {
        self.request_frame.map(u64::from)
    }

    /// The time since [`request_frame`](Self::request_frame), unless that is negative or a time is wrong.
    pub fn latency(&self) -> Option<Duration> {
        self.latency_nanos.map(Duration::from_nanos)
    }

    /// How often this request or response was sent before.
    pub fn retry(&self) -> u32 {
        self.retry
    }

    /// The frame of which this is a second capture. It was sent only once.
    pub fn duplicate_of(&self) -> Option<u64> {
        self.duplicate_of.map(u64::from)
    }

    /// The connection that a CM message belongs to, as the message leaves it.
    pub fn connection(&self) -> Option<Connection> {
        self.connection
    }

    /// Whether this is an RMPP segment other than the first.
    pub fn is_later_segment(&self) -> bool {
        self.is_later_segment
    }

    /// The first send of this MAD, if it asks for a response and no earlier send has had one.
    pub fn awaits(&self) -> Option<u64> {
        self.awaits.map(u64::from)
    }

    /// A request that this MAD shows to have arrived, although it does not answer it.
    pub fn settles(&self) -> Option<u64> {
        self.settles.map(u64::from)
    }

    /// A waiting request that was dropped to keep memory bounded. Its answer will not be recognised.
    pub fn forgets(&self) -> Option<u64> {
        self.forgets.map(u64::from)
    }

    /// The response to this request, if a skewed clock has put that first.
    pub fn early_response(&self) -> Option<u64> {
        self.early_response.map(u64::from)
    }

    /// On a second pass, the first response to this request or to another send of it.
    pub fn response_frame(&self) -> Option<u64> {
        self.response_frame.map(u64::from)
    }

    /// On a second pass, whether this request is known to have got no answer.
    pub fn is_unanswered(&self) -> bool {
        self.is_unanswered
    }

    /// Says what became of this request: it had a response in this frame, or is known to have had none.
    pub(crate) fn conclude(&mut self, response_frame: Option<NonZeroU64>) {
        (self.response_frame, self.is_unanswered) = (response_frame, response_frame.is_none());
    }

    /// On a second pass, names the request that stands after this response.
    pub(crate) fn precede(&mut self, request_frame: NonZeroU64) {
        self.request_frame = Some(request_frame);
    }

    /// Links a response to a request that stands after it.
    pub(crate) fn answer_later(&mut self, request_frame: u64, request: &Self) {
        (self.request_frame, self.retry) = (NonZeroU64::new(request_frame), 0);
        (self.first_frame, self.latency_nanos) = (request.first_frame, None);
    }

    /// Makes what looked like a resend a request of its own.
    pub(crate) fn separate(&mut self, frame: u64) {
        (self.first_frame, self.retry, self.awaits) = (frame, 0, NonZeroU64::new(frame));
    }

    /// Gives up on this request at once.
    pub(crate) fn forget_itself(&mut self) {
        self.forgets = self.awaits;
    }

    pub(crate) fn forget_latency(&mut self) {
        self.latency_nanos = None;
    }

    #[inline]
    pub(crate) fn alone(role: Role, seen: &Seen) -> Self {
        Self::starting_at(role, seen.frame.number)
    }

    #[inline(always)]
    fn starting_at(role: Role, first_frame: u64) -> Self {
        Self {
            role,
            first_frame,
            request_frame: None,
            latency_nanos: None,
            retry: 0,
            is_later_segment: false,
            duplicate_of: None,
            awaits: None,
            settles: None,
            forgets: None,
            early_response: None,
            response_frame: None,
            is_unanswered: false,
            connection: None,
        }
    }

    /// Links this to the exchange that it answers.
    #[inline]
    pub(super) fn answer(&mut self, exchange: &Exchange, seen: &Seen, clock: &WaryClock) {
        self.first_frame = exchange.first_frame;
        self.request_frame = exchange.request_frame;
        self.latency_nanos = (self.request_frame)
            .filter(|_| clock.stray != Some(exchange.first_sent))
            .and_then(|_| seen.frame.time.0.checked_sub(exchange.first_sent.0)?.try_into().ok());
    }
}

/// What a second capture of a frame would need of its [`Txn`]. Thousands are kept at a time, so the
/// two usual kinds are small enough to stay in a cache.
#[derive(Debug, Clone)]
pub(super) enum PackedTxn {
    FirstSend,
    Answer { request_frame: NonZeroU64, latency_nanos: u64 },
    Other(Box<Txn>),
}

impl PackedTxn {
    /// That of the MAD in `frame`.
    #[inline(always)]
    pub fn of(txn: &Txn, frame: u64) -> Self {
        let usual = match (txn.request_frame, txn.latency_nanos) {
            (Some(request_frame), Some(latency_nanos)) => {
                Self::Answer { request_frame, latency_nanos }
            }
            _ => Self::FirstSend,
        };
        if usual.unpack(frame) == *txn { usual } else { Self::Other(Box::new(*txn)) }
    }

    #[inline(always)]
    fn unpack(&self, frame: u64) -> Txn {
        match *self {
            Self::FirstSend => {
                Txn { awaits: NonZeroU64::new(frame), ..Txn::starting_at(Role::Request, frame) }
            }
            Self::Answer { request_frame, latency_nanos } => Txn {
                request_frame: Some(request_frame),
                latency_nanos: Some(latency_nanos),
                ..Txn::starting_at(Role::Response, request_frame.get())
            },
            Self::Other(ref txn) => **txn,
        }
    }

    /// The `Txn` of a second capture of `frame`.
    pub fn of_copy(&self, frame: u64) -> Txn {
        let duplicate_of = NonZeroU64::new(frame);
        Txn { duplicate_of, retry: 0, settles: None, forgets: None, ..self.unpack(frame) }
    }
}
