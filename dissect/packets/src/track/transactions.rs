//! Pairs requests with their responses. `docs/transactions.md` gives the rules.

mod clock;
mod copies;
mod exchanges;

pub use clock::Clock;
pub use exchanges::MAX_OPEN;

use std::num::NonZeroU64;
use std::time::Duration;

use mad_codec::{Method, MgmtClass, Protocol, RmppType};
use serde::{Deserialize, Serialize};

use super::Seen;
use super::connections::{CmMessage, Connection, Connections, Step};
use super::reassembly::Reassembly;
use copies::Copies;
use exchanges::{Exchange, Exchanges, Key, Stage};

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
    role: Role,
    first_frame: u64,
    request_frame: Option<NonZeroU64>,
    latency_nanos: Option<u64>,
    retry: u32,
    is_later_segment: bool,
    duplicate_of: Option<NonZeroU64>,
    awaits: Option<NonZeroU64>,
    settles: Option<NonZeroU64>,
    connection: Option<Connection>,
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

    /// The first send of the request that this answers.
    pub fn request_frame(&self) -> Option<u64> {
        self.request_frame.map(u64::from)
    }

    /// The time since [`request_frame`](Self::request_frame), unless the clock went back.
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

    /// The first send of this MAD, if it is waiting for a response.
    pub fn awaits(&self) -> Option<u64> {
        self.awaits.map(u64::from)
    }

    /// A request that this MAD shows to have arrived, although it does not answer it.
    pub fn settles(&self) -> Option<u64> {
        self.settles.map(u64::from)
    }

    fn alone(role: Role, seen: &Seen) -> Self {
        Self {
            role,
            first_frame: seen.frame.number,
            request_frame: None,
            latency_nanos: None,
            retry: 0,
            is_later_segment: false,
            duplicate_of: None,
            awaits: None,
            settles: None,
            connection: None,
        }
    }

    /// Links this to the exchange that it answers.
    #[inline]
    fn answer(&mut self, exchange: &Exchange, seen: &Seen) {
        self.first_frame = exchange.first_frame;
        self.request_frame = exchange.request_frame;
        self.latency_nanos = (self.request_frame)
            .and_then(|_| seen.frame.time.0.checked_sub(exchange.first_sent.0)?.try_into().ok());
    }
}

/// The transactions and connections of a capture.
#[derive(Debug, Default)]
pub(super) struct Transactions {
    clock: Clock,
    copies: Copies,
    exchanges: Exchanges,
    connections: Connections,
}

impl Transactions {
    /// Takes the next MAD.
    #[inline(always)]
    pub fn observe(&mut self, seen: &Seen, reassembly: Option<&Reassembly>) -> Txn {
        if self.clock.advance(seen.frame.time) {
            self.copies.forget();
            self.exchanges.start_part();
        }
        let digest = Copies::digest(seen);
        if let Some((frame, original)) = self.copies.original(digest, seen) {
            return Txn { duplicate_of: NonZeroU64::new(frame), retry: 0, ..original };
        }
        // Each branch returns by itself, which lets the common one keep its result in registers.
        if let Some(message) = CmMessage::of(&seen.mad) {
            let txn = self.cm(seen, message);
            return self.copies.remember(digest, seen, txn);
        }
        let txn = self.by_tid(seen, reassembly);
        self.copies.remember(digest, seen, txn)
    }

    /// How many waiting requests and live connections were forgotten to keep memory bounded.
    pub fn evicted(&self) -> u64 {
        self.exchanges.evicted() + self.connections.evicted()
    }

    #[inline(always)]
    fn by_tid(&mut self, seen: &Seen, reassembly: Option<&Reassembly>) -> Txn {
        let mad = &seen.mad;
        let is_response = mad.is_response();
        // An ACK has its segment's method with the response bit flipped, so this holds for it too.
        let requester = if is_response { &seen.link.destination } else { &seen.link.source };
        let key = Key::of_tid(mad, requester);
        let role = match mad.method() {
            _ if mad.is_rmpp_control() => Role::Control,
            _ if is_response => Role::Response,
            Method::Send if mad.protocol() != Protocol::Baseboard => Role::Message,
            _ => Role::Request,
        };
        let mut txn = Txn::alone(role, seen);
        let rmpp = mad.rmpp();
        let is_whole = !mad.is_segment() || reassembly.is_some_and(|it| it.message().is_some());
        let unless_whole = if is_whole { Stage::Done } else { Stage::Transferring };
        txn.is_later_segment = mad.is_segment() && rmpp.as_ref().is_some_and(|rmpp| !rmpp.first);

        match role {
            Role::Control => {
                let ends = rmpp.is_some_and(|rmpp| rmpp.r#type != RmppType::Ack);
                self.exchanges.update(key, seen, |exchange| {
                    txn.first_frame = exchange.first_frame;
                    if ends && exchange.stage == Stage::Transferring {
                        exchange.stage = Stage::Done;
                    }
                });
            }
            Role::Response => {
                let found = self.exchanges.update(key, seen, |exchange| {
                    txn.answer(exchange, seen);
                    if !txn.is_later_segment {
                        txn.retry = exchange.count_response();
                    }
                    exchange.stage = unless_whole;
                });
                if !found && rmpp.is_some() {
                    self.exchanges.insert_unasked(key, seen, unless_whole);
                }
            }
            _ => {
                let stage = if role == Role::Request { Stage::Waiting } else { unless_whole };
                let continued = txn.is_later_segment
                    && self.exchanges.update(key, seen, |exchange| {
                        txn.first_frame = exchange.first_frame;
                        if exchange.stage == Stage::Transferring && role == Role::Message {
                            exchange.stage = stage;
                        }
                    });
                if !continued && (role == Role::Request || rmpp.is_some()) {
                    self.send(key, seen, stage, &mut txn);
                }
            }
        }
        txn
    }

    /// Every CM message is a Send, and its TID proves nothing, so communication IDs do the pairing.
    #[inline(never)]
    fn cm(&mut self, seen: &Seen, message: CmMessage) -> Txn {
        let role = match message.step {
            Step::Mra => Role::Wait,
            Step::Req | Step::Dreq | Step::Lap | Step::SidrReq => Role::Request,
            _ => Role::Response,
        };
        let mut txn = Txn::alone(role, seen);
        let own = |step| Key::of_cm(step, seen.link.source, message.local_id);
        let peers = |step| Key::of_cm(step, seen.link.destination, message.remote_id);

        let answered = message.answers().iter().any(|&step| {
            self.exchanges.update(peers(step), seen, |exchange| {
                txn.answer(exchange, seen);
                if role == Role::Response {
                    txn.retry = exchange.count_response();
                    exchange.stage = Stage::Done;
                }
            })
        });
        if message.step == Step::Rej && !answered {
            // The sender gives up on a message of its own.
            for step in [Step::Req, Step::Rep] {
                self.exchanges.update(own(step), seen, |it| txn.first_frame = it.first_frame);
            }
        }
        if matches!(message.step, Step::Dreq | Step::Lap) {
            // The first data packet stands in for an RTU that was lost.
            for key in [own(Step::Rep), peers(Step::Rep)] {
                self.exchanges.update(key, seen, |exchange| {
                    if std::mem::replace(&mut exchange.stage, Stage::Done) == Stage::Waiting {
                        txn.settles = exchange.request_frame;
                    }
                });
            }
        }
        if role == Role::Request || message.step == Step::Rep {
            self.send(own(message.step), seen, Stage::Waiting, &mut txn);
        }
        txn.connection = self.connections.observe(seen, &message, txn.retry > 0);
        txn
    }

    /// Counts a resend, or else opens an exchange.
    #[inline(always)]
    fn send(&mut self, key: Key, seen: &Seen, stage: Stage, txn: &mut Txn) {
        // Elsewhere a TID that comes again after its answer starts a new transaction.
        let resent_when_done = seen.mad.class() == MgmtClass::CommMgt || txn.role == Role::Message;
        let exchange = self.exchanges.send(key, seen, txn.first_frame, stage, resent_when_done);
        txn.first_frame = exchange.first_frame;
        txn.retry = exchange.resends;
        txn.awaits = exchange.request_frame.filter(|_| exchange.stage == Stage::Waiting);
    }
}
