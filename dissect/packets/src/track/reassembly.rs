//! Follows RMPP transfers as an onlooker, and joins their segments.

mod findings;
mod transfer;

use std::sync::Arc;

use foldhash::fast::RandomState;
use hashlink::LinkedHashMap;
use mad_codec::{MadHeader, RmppHeader, RmppType, rmpp};
use serde::{Deserialize, Serialize};

use super::Seen;
use crate::frame::MAX_MESSAGE_LEN;
pub(crate) use findings::Reason;
pub use findings::{End, Ending, Failure, Fault, Missing, Progress};
use transfer::{Key, Transfer};

/// How much is remembered. When there is more, the transfers that have been quiet longest go.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Bytes of data in one message.
    pub message_len: usize,
    /// Bytes that all unfinished transfers hold together.
    pub held: usize,
    /// Unfinished transfers.
    pub unfinished: usize,
    /// Transfers that are over, whose late ACKs and resends are still recognised.
    pub over: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { message_len: MAX_MESSAGE_LEN, held: 256 << 20, unfinished: 65_536, over: 4096 }
    }
}

/// What one RMPP packet means for its transfer.
#[derive(Debug, Clone, Default)]
pub struct Reassembly(Box<Step>);

#[derive(Debug, Clone, Default)]
struct Step {
    progress: Option<Progress>,
    is_resent: bool,
    message: Option<Arc<Vec<u8>>>,
    missing: Option<Missing>,
    fault: Option<Fault>,
    failures: Vec<Failure>,
}

/// A [`Reassembly`] in which nothing went wrong, in a form that can be stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct Routine<'a> {
    progress: Option<Progress>,
    is_resent: bool,
    message: Option<&'a [u8]>,
}

impl From<Routine<'_>> for Reassembly {
    fn from(Routine { progress, is_resent, message }: Routine) -> Self {
        let message = message.map(|message| Arc::new(message.into()));
        Self(Box::new(Step { progress, is_resent, message, ..Step::default() }))
    }
}

impl Reassembly {
    /// The form that can be stored, unless a segment is missing, at fault or has failed.
    pub fn routine(&self) -> Option<Routine<'_>> {
        let Step { progress, is_resent, message: _, ref missing, fault, ref failures } = *self.0;
        (missing.is_none() && fault.is_none() && failures.is_empty()).then(|| Routine {
            progress,
            is_resent,
            message: self.message(),
        })
    }

    /// The whole message as one long MAD, at the frame that completes it.
    pub fn message(&self) -> Option<&[u8]> {
        self.0.message.as_deref().map(Vec::as_slice)
    }

    /// How far the transfer has come, if the capture shows any of it.
    pub fn progress(&self) -> Option<&Progress> {
        self.0.progress.as_ref()
    }

    /// Whether this segment was seen before.
    pub fn is_resent(&self) -> bool {
        self.0.is_resent
    }

    /// The segments that are lacking where the transfer should have been whole: at its last
    /// segment, its final ACK, a STOP or an ABORT.
    pub fn missing(&self) -> Option<&Missing> {
        self.0.missing.as_ref()
    }

    /// What is wrong with this packet.
    pub fn fault(&self) -> Option<Fault> {
        self.0.fault
    }

    /// The transfers that are now known to have failed: this packet's, and any that it pushed out.
    /// Each failure is given once, here or by [`Reassembler::finish`].
    pub fn failures(&self) -> &[Failure] {
        &self.0.failures
    }
}

/// In the order of their latest packets.
type Transfers = LinkedHashMap<Key, Box<Transfer>, RandomState>;

/// The RMPP transfers of a capture.
#[derive(Debug, Default)]
pub struct Reassembler {
    limits: Limits,
    unfinished: Transfers,
    over: Transfers,
    held: usize,
    evicted: u64,
    /// A recording made above the kernel has no ACKs, so their absence there says nothing.
    has_acks: bool,
}

impl Reassembler {
    /// A reassembler with other limits than the default.
    pub fn with_limits(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Takes the next MAD. Only one with an active RMPP header has a result.
    #[inline]
    pub fn observe(&mut self, seen: &Seen) -> Option<Reassembly> {
        seen.mad.rmpp().map(|header| self.step(seen, &header))
    }

    /// Ends the capture, and gives the remaining failures in the order in which they began.
    pub fn finish(&mut self) -> Vec<Failure> {
        self.held = 0;
        let transfers = self.unfinished.drain().chain(self.over.drain());
        let mut failures: Vec<_> =
            transfers.filter_map(|(_, transfer)| transfer.verdict(self.has_acks)).collect();
        failures.sort_by_key(|failure| failure.progress.first_frame);
        failures
    }

    /// How many unfinished transfers were dropped to keep within the limits.
    pub fn evicted(&self) -> u64 {
        self.evicted
    }

    /// Bytes that the unfinished transfers hold.
    pub fn held(&self) -> usize {
        self.held
    }

    fn step(&mut self, seen: &Seen, header: &RmppHeader) -> Reassembly {
        let mut step = Box::<Step>::default();
        let bytes = seen.mad.bytes();
        if bytes.len() > MadHeader::max_mad_len(seen.mad.base_version()) {
            // The kernel has joined this message already, so its RMPP header describes no segment.
            step.message = (!seen.mad.is_rmpp_control()).then(|| Arc::new(bytes.into()));
            return Reassembly(step);
        }
        let transfer = match header.r#type {
            RmppType::Data => Some(self.segment(seen, header, &mut step)),
            RmppType::Ack => self.ack(seen, header, &mut step),
            RmppType::Stop | RmppType::Abort => Some(self.refusal(seen, header, &mut step)),
            _ => None,
        };
        if let Some(mut transfer) = transfer {
            transfer.touch(&seen.frame);
            step.progress = Some(transfer.progress).filter(|_| !transfer.is_foretold());
            self.store(transfer, &mut step.failures);
        }
        step.fault = rmpp::violation(header).map(Fault::Header).or(step.fault);
        Reassembly(step)
    }

    fn segment(&mut self, seen: &Seen, header: &RmppHeader, step: &mut Step) -> Box<Transfer> {
        let key = Key::sent_by(seen);
        let mut transfer = match self.take(&key) {
            Some(earlier) if earlier.is_continued_by(seen, header) => earlier,
            earlier => {
                let next = Transfer::after(earlier.as_deref(), key, seen);
                step.failures.extend(earlier.and_then(|earlier| earlier.verdict(self.has_acks)));
                next
            }
        };
        transfer.segment(seen, header, self.limits.message_len, step);
        transfer
    }

    fn ack(&mut self, seen: &Seen, header: &RmppHeader, step: &mut Step) -> Option<Box<Transfer>> {
        self.has_acks = true;
        if header.segment_number == 0 {
            // In a two-way transfer, an ACK of segment 0 says that the requester awaits the response.
            return self.take(&Key::sent_by(seen));
        }
        let key = Key::answered_by(seen);
        let mut transfer = self.take(&key).unwrap_or_else(|| Transfer::foretold(key, seen));
        transfer.ack(header, step);
        Some(transfer)
    }

    /// Either end may give up, and the packet does not say which it is.
    fn refusal(&mut self, seen: &Seen, header: &RmppHeader, step: &mut Step) -> Box<Transfer> {
        let ends = [(Key::answered_by(seen), End::Receiver), (Key::sent_by(seen), End::Sender)];
        let found = [&self.unfinished, &self.over]
            .into_iter()
            .find_map(|transfers| ends.into_iter().find(|(key, _)| transfers.contains_key(key)));
        let (key, by) = found.unwrap_or(ends[0]);
        let mut transfer = self.take(&key).unwrap_or_else(|| Transfer::after(None, key, seen));
        let ending = match header.r#type {
            RmppType::Stop => Ending::Stopped(header.status),
            _ => Ending::Aborted { by, status: header.status },
        };
        transfer.touch(&seen.frame);
        transfer.fail(ending, step);
        transfer
    }

    fn take(&mut self, key: &Key) -> Option<Box<Transfer>> {
        let transfer = self.unfinished.remove(key).or_else(|| self.over.remove(key))?;
        self.held -= transfer.held();
        Some(transfer)
    }

    fn store(&mut self, transfer: Box<Transfer>, failures: &mut Vec<Failure>) {
        self.held += transfer.held();
        let transfers = if transfer.is_over() { &mut self.over } else { &mut self.unfinished };
        transfers.insert(transfer.key, transfer);

        if self.over.len() > self.limits.over
            && let Some((_, oldest)) = self.over.pop_front()
        {
            failures.extend(oldest.verdict(self.has_acks));
        }
        while (self.held > self.limits.held || self.unfinished.len() > self.limits.unfinished)
            && let Some((_, oldest)) = self.unfinished.pop_front()
        {
            self.held -= oldest.held();
            self.evicted += 1;
            failures.push(oldest.failure(Ending::Evicted));
        }
    }
}
