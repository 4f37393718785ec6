//! Pairs CM messages. Each is a Send, and its TID proves nothing, so communication IDs do that.

use super::clock::is_near;
use super::exchanges::Stage;
use super::key::Key;
use super::{Fingerprint, Role, Seen, Transactions, Txn};
use crate::track::connections::{CmMessage, Step, Whose};

impl Transactions {
    #[inline(never)]
    pub(super) fn cm(&mut self, seen: &Seen, print: &Fingerprint, mut message: CmMessage) -> Txn {
        let role = match message.step {
            Step::Mra => Role::Wait,
            Step::Req | Step::Dreq | Step::Lap | Step::SidrReq => Role::Request,
            _ => Role::Response,
        };
        if message.step == Step::Rej && message.remote_id == 0 {
            // An end that gives up on its REQ may not know that a REP is on its way.
            message.remote_id = self.connections.peer_id(seen, &message);
        }
        let mut txn = Txn::alone(role, seen);
        let answered = message.answers().iter().any(|&step| {
            self.exchanges.update(
                key(Whose::Peers, step, seen, &message),
                seen,
                print,
                |exchange| {
                    txn.answer(exchange, seen, &self.clock);
                    if role == Role::Response {
                        txn.retry = exchange.count_response();
                        exchange.stage = Stage::Done;
                    }
                },
            )
        });
        if !answered
            && role == Role::Response
            && let Some(&step) = message.answers().first()
        {
            self.early.insert(key(Whose::Peers, step, seen, &message), seen, print.subject);
        }
        let has_crossed = self.settle(seen, print, &message, &mut txn);
        if role == Role::Request || message.step == Step::Rep {
            let stage = if has_crossed { Stage::Done } else { Stage::Waiting };
            self.send(
                key(Whose::Own, message.step, seen, &message),
                seen,
                print,
                stage,
                false,
                &mut txn,
            );
        }
        let is_known = txn.retry > 0 || txn.early_response.is_some();
        txn.connection = self.connections.observe(seen, &message, is_known);
        txn
    }

    /// Ends the wait of a message that this one makes needless. Says whether these are two DREQs
    /// that crossed, so that each settles the other.
    fn settle(
        &mut self,
        seen: &Seen,
        print: &Fingerprint,
        message: &CmMessage,
        txn: &mut Txn,
    ) -> bool {
        let mut has_crossed = false;
        for &(whose, step) in message.settles() {
            self.exchanges.update(key(whose, step, seen, message), seen, print, |exchange| {
                let is_setup = matches!(message.step, Step::Rtu | Step::Mra | Step::Rej);
                if is_setup && whose == Whose::Own && txn.request_frame.is_none() {
                    txn.first_frame = exchange.first_frame;
                }
                // Giving up on a message that had to be resent does not make up for the silence.
                let has_timed_out =
                    message.is_timeout && whose == Whose::Own && exchange.resends > 0;
                if exchange.stage == Stage::Waiting && txn.settles.is_none() && !has_timed_out {
                    (exchange.stage, txn.settles) = (Stage::Done, exchange.request_frame);
                    has_crossed = (step, message.step) == (Step::Dreq, Step::Dreq)
                        && is_near(exchange.latest, seen.frame.time);
                }
            });
        }
        has_crossed
    }
}

/// That of a `step` in the same connection as `message`.
fn key(whose: Whose, step: Step, seen: &Seen, message: &CmMessage) -> Key {
    match whose {
        Whose::Own => Key::of_cm(step, seen.link.source, message.local_id),
        Whose::Peers => Key::of_cm(step, seen.link.destination, message.remote_id),
    }
}
