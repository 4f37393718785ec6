//! Pairs requests with their responses. `docs/transactions.md` gives the rules.

pub(super) mod clock;
mod cm;
mod copies;
mod early;
mod exchanges;
mod fingerprint;
mod key;
mod recent;
mod txn;

pub use clock::Clock;
pub use exchanges::MAX_OPEN;
pub(crate) use fingerprint::Fingerprint;
pub use txn::{Role, Txn};

use std::num::NonZeroU64;

use mad_codec::{Method, Protocol, RmppType};

use super::Seen;
use super::connections::{CmMessage, Connections};
use super::reassembly::{Reassembler, Reassembly};
use crate::logged::{Entry, Event};
use clock::{WaryClock, is_near};
use copies::{Copies, Original, Repeat};
use early::EarlyResponses;
use exchanges::{Exchange, Exchanges, Stage};
use key::Key;

/// The transactions and connections of a capture.
#[derive(Debug, Default)]
pub(super) struct Transactions {
    clock: WaryClock,
    copies: Copies,
    early: EarlyResponses,
    exchanges: Exchanges,
    connections: Connections,
}

/// A log tells a failure once and whole, and a trap without its repress. No other frame belongs to these.
#[cold]
fn is_lone_request(seen: &Seen) -> bool {
    let Some(Entry { event, .. }) = Entry::of(&seen.frame, seen.link) else { return false };
    let is_lone = matches!(event, Event::Unanswered | Event::Refused | Event::Error)
        || (event, seen.mad.method()) == (Event::Seen, Method::Trap);
    is_lone && !seen.mad.is_response()
}

impl Transactions {
    /// Takes the next MAD, and fills in its `txn`, which is that of a lone request so far. Unless it
    /// is a copy, the `reassembler` takes it too.
    #[inline(always)]
    pub fn observe(
        &mut self,
        seen: &Seen,
        print: &Fingerprint,
        reassembler: &mut Reassembler,
        reassembly: &mut Option<Reassembly>,
        txn: &mut Txn,
    ) {
        let starts_part = self.clock.advance(seen.frame.number, seen.frame.time);
        self.copies.expire(&self.clock);
        self.early.expire(&self.clock);
        if starts_part {
            self.start_part();
        }
        if seen.link.is_logged() && is_lone_request(seen) {
            (*reassembly, txn.awaits) = (None, NonZeroU64::new(seen.frame.number));
            return;
        }
        let digest = print.digest;
        let mut is_resend = false;
        if let Some((repeat, original)) = self.copies.repeat(digest, seen) {
            if self.is_copy(repeat, &original, seen, print) {
                *reassembly = seen.mad.rmpp().map(|_| Reassembly::default());
                return *txn = original.txn.of_copy(original.frame);
            }
            is_resend = repeat == Repeat::Resend;
        }
        if seen.mad.has_rmpp_header() || reassembly.is_some() {
            *reassembly = reassembler.observe(seen);
        }
        match CmMessage::of(&seen.mad) {
            Some(message) => *txn = self.cm(seen, print, message),
            None => self.by_tid(seen, print, reassembly.as_ref(), is_resend, txn),
        }
        self.copies.remember(digest, seen, txn);
    }

    /// Gets ready for a MAD that will soon be observed.
    #[inline]
    pub fn prefetch(&self, print: &Fingerprint) {
        self.copies.prefetch(print.digest);
    }

    /// How many waiting requests and live connections were forgotten to keep memory bounded.
    pub fn evicted(&self) -> u64 {
        self.exchanges.evicted() + self.connections.evicted()
    }

    #[cold]
    fn start_part(&mut self) {
        self.copies.start_part(self.clock.part_start);
        self.exchanges.start_part(self.clock.part_start);
        self.early.shows_skew = false;
    }

    /// A guess must leave no request without its answer, and hide no resend.
    #[inline(never)]
    fn is_copy(
        &mut self,
        repeat: Repeat,
        original: &Original,
        seen: &Seen,
        print: &Fingerprint,
    ) -> bool {
        let (mut waiting_since, mut owes_twin) = (None, false);
        self.exchanges.update(print.key, seen, print, |exchange| {
            waiting_since = Some(exchange.first_frame).filter(|_| exchange.stage == Stage::Waiting);
            owes_twin = exchange.owes_twin(seen.frame.time);
        });
        match (repeat, original.txn.of_copy(original.frame).role) {
            _ if self.clock.is_replaying(original.time) => false,
            (Repeat::Resend, _) => false,
            (_, Role::Response) if owes_twin => false,
            (Repeat::Copy, _) => true,
            (_, Role::Response) => waiting_since.is_none_or(|frame| frame < original.frame),
            // Only a client is told of a timeout at once.
            (Repeat::Unknown, _) => waiting_since.is_none() || seen.mad.method() == Method::Trap,
            (Repeat::LikelyCopy, _) => true,
        }
    }

    #[inline(always)]
    fn by_tid(
        &mut self,
        seen: &Seen,
        print: &Fingerprint,
        reassembly: Option<&Reassembly>,
        is_resend: bool,
        txn: &mut Txn,
    ) {
        let (mad, key) = (&seen.mad, print.key);
        let role = match mad.method() {
            _ if mad.is_rmpp_control() => Role::Control,
            _ if mad.is_response() => Role::Response,
            Method::Send if mad.protocol() != Protocol::Baseboard => Role::Message,
            _ => Role::Request,
        };
        txn.role = role;
        let rmpp = mad.rmpp();
        let is_whole = !mad.is_segment() || reassembly.is_some_and(|it| it.message().is_some());
        let unless_whole = if is_whole { Stage::Done } else { Stage::Transferring };
        txn.is_later_segment = mad.is_segment() && rmpp.as_ref().is_some_and(|rmpp| !rmpp.first);

        match role {
            Role::Control => {
                let ends = rmpp.is_some_and(|rmpp| rmpp.r#type != RmppType::Ack);
                self.exchanges.update(key, seen, print, |exchange| {
                    txn.first_frame = exchange.first_frame;
                    if ends && exchange.stage == Stage::Transferring {
                        exchange.stage = Stage::Done;
                    }
                });
            }
            Role::Response => self.respond(seen, print, reassembly, unless_whole, txn),
            _ => {
                let stage = if role == Role::Request { Stage::Waiting } else { unless_whole };
                let continued = txn.is_later_segment
                    && self.exchanges.update(key, seen, print, |exchange| {
                        txn.first_frame = exchange.first_frame;
                        if exchange.stage == Stage::Transferring && role == Role::Message {
                            exchange.stage = stage;
                        }
                    });
                if !continued && (role == Role::Request || rmpp.is_some()) {
                    self.send(key, seen, print, stage, is_resend, txn);
                }
            }
        }
    }

    #[inline(always)]
    fn respond(
        &mut self,
        seen: &Seen,
        print: &Fingerprint,
        reassembly: Option<&Reassembly>,
        stage: Stage,
        txn: &mut Txn,
    ) {
        let (key, is_first) = (print.key, !txn.is_later_segment);
        // Under skew, a response too many is that of the next request with this TID.
        let may_be_early = self.early.shows_skew && !reassembly.is_some_and(Reassembly::is_resent);
        let mut found = false;
        self.exchanges.update(key, seen, print, |exchange| {
            if is_first && exchange.owes_twin(seen.frame.time) {
                exchange.become_twin();
            } else if is_first && may_be_early && exchange.responses > exchange.resends {
                return;
            }
            txn.answer(exchange, seen, &self.clock);
            if is_first {
                txn.retry = exchange.count_response();
            }
            (exchange.stage, exchange.latest, found) = (stage, seen.frame.time, true);
        });
        if !found && reassembly.is_some() {
            // Its segments and ACKs refer to this.
            let unasked =
                Exchange { request_frame: None, responses: 1, ..Exchange::new(seen, print, stage) };
            txn.forgets = self.exchanges.insert(key, unasked);
        }
        if is_first && txn.request_frame.is_none() {
            self.early.insert(key, seen, print.subject);
        }
    }

    /// Counts a resend, or else opens an exchange. `is_resend` says that the bytes have shown it.
    #[inline(always)]
    fn send(
        &mut self,
        key: Key,
        seen: &Seen,
        print: &Fingerprint,
        stage: Stage,
        is_resend: bool,
        txn: &mut Txn,
    ) {
        let new = Exchange { first_frame: txn.first_frame, ..Exchange::new(seen, print, stage) };
        if stage == Stage::Waiting
            && let Some(response) =
                self.early.take(key, seen, &print.subject, self.exchanges.whole_tids)
        {
            return self.send_answered(key, seen, print, new, response.frame, txn);
        }
        // As a rule, a TID that comes again after its answer starts a new transaction. But under
        // skew the answer to a resend can stand before it. Traps may all have one TID.
        let is_never_reused = key.is_cm() || txn.role == Role::Message;
        let is_late = (is_resend || self.early.shows_skew) && seen.mad.method() != Method::Trap;
        let may_have_ended = (is_never_reused || is_late)
            .then_some(|ended: &Exchange| is_never_reused || is_near(ended.latest, new.latest));
        let mut belong_to = |exchange: &Exchange| {
            (txn.first_frame, txn.retry) = (exchange.first_frame, exchange.resends);
            txn.awaits = exchange.request_frame.filter(|_| exchange.stage == Stage::Waiting);
        };
        match self.exchanges.resent(key, &new, &self.clock, may_have_ended) {
            Some(earlier) => {
                let may_be_twin = !is_never_reused && !self.copies.is_doubled();
                let is_quick = earlier.resends == 0 && is_near(earlier.latest, new.latest);
                earlier.twin =
                    new.request_frame.zip(Some(new.latest)).filter(|_| may_be_twin && is_quick);
                (earlier.resends, earlier.latest) = (earlier.resends.saturating_add(1), new.latest);
                belong_to(earlier);
            }
            None => {
                belong_to(&new);
                txn.forgets = self.exchanges.insert(key, new);
            }
        }
    }

    /// Takes a request whose response came first, in this frame.
    #[cold]
    fn send_answered(
        &mut self,
        key: Key,
        seen: &Seen,
        print: &Fingerprint,
        new: Exchange,
        frame: u64,
        txn: &mut Txn,
    ) {
        let answered = Exchange { first_frame: new.first_frame.min(frame), responses: 1, ..new };
        // A response in segments has an exchange already, and more of them may follow.
        let mut has_exchange = false;
        self.exchanges.update(key, seen, print, |unasked| {
            if unasked.first_frame == frame && unasked.request_frame.is_none() {
                (*unasked, has_exchange) = (Exchange { stage: unasked.stage, ..answered }, true);
            }
        });
        if !has_exchange {
            self.exchanges.insert(key, Exchange { stage: Stage::Done, ..answered });
        }
        (txn.first_frame, txn.awaits) = (answered.first_frame, new.request_frame);
        txn.early_response = NonZeroU64::new(frame);
    }
}
