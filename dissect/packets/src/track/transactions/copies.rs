//! Tells a packet that was captured twice from one that was sent twice.
//!
//! `tcpdump -i any`, a mirrored port and merged captures all show packets twice. Time alone cannot
//! tell: a simulator's client resends sooner than such a copy follows. But a resend has a new
//! packet sequence number. Where nothing counts packets, the responses tell: each is sent once, so
//! a capture that repeats them repeats everything. In the kernel the direction tells: only a MAD
//! that a host sends to itself is seen twice.

use mad_codec::layout::Layout;
use mad_codec::link::Bth;
use mad_codec::{Method, MgmtClass};

use super::clock::{MAX_SKEW_NANOS, WaryClock};
use super::recent::Recent;
use super::txn::PackedTxn;
use super::{Seen, Txn};
use crate::link::Address;
use crate::probed::Direction;
use crate::{Aspect, Timestamp};

/// The most MADs between one and its copy.
const MAX_ORIGINALS: usize = 16_384;
/// Where packets have no sequence numbers, a copy follows within this time.
const UNCOUNTED_NANOS: u64 = 3_000_000;
/// No client resends as soon as this, and within so few frames.
const INSTANT_NANOS: u64 = 10_000;
const INSTANT_FRAMES: u64 = 64;
/// How long a busy kernel may take to receive what it has sent to itself.
const LOOPBACK_NANOS: u64 = 1_000_000_000;
/// So many responses in a row undo what all the earlier ones showed.
const MAX_DOUBLING: i8 = 4;

#[derive(Debug, Clone)]
pub(super) struct Original {
    pub frame: u64,
    pub txn: PackedTxn,
    pub time: Timestamp,
    /// Whether it is a response that only the capture would repeat.
    is_witness: bool,
    is_repeated: bool,
    /// Whether it was seen in the kernel, on its way out.
    is_sent: bool,
}

/// What it means that a MAD has the same bytes as a recent one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeat {
    /// It has the same sequence number, came at once, or is the receipt of what the host sent.
    Copy,
    /// The capture shows everything twice.
    LikelyCopy,
    /// The capture is yet to show whether it does.
    Unknown,
    /// It does, and the original has had its copy. So this was sent again.
    Resend,
}

/// The latest MADs.
#[derive(Debug, Default)]
pub(super) struct Copies {
    originals: Recent<Original>,
    /// Up for each response that was repeated, and down for each that was not.
    doubling: i8,
}

impl Copies {
    /// Whether the capture has lately shown its responses twice.
    #[inline]
    pub fn is_doubled(&self) -> bool {
        self.doubling > 0
    }

    /// Forgets the MADs that are too old for a copy to follow.
    #[inline]
    pub fn expire(&mut self, clock: &WaryClock) {
        while let Some(oldest) = self.originals.oldest()
            && (clock.has_left(oldest.time) || self.originals.len() > MAX_ORIGINALS)
        {
            if oldest.is_sent
                && clock.is_within(oldest.time, LOOPBACK_NANOS)
                && self.originals.len() <= MAX_ORIGINALS
            {
                break;
            }
            if oldest.is_witness && !oldest.is_repeated {
                self.doubling = (self.doubling - 1).max(-MAX_DOUBLING);
            }
            self.originals.remove_oldest();
        }
    }

    /// Brings into this core's cache what [`repeat`](Self::repeat) will read first.
    #[inline]
    pub fn prefetch(&self, digest: u64) {
        self.originals.prefetch(digest);
    }

    /// The recent MAD with the same bytes, unless this is surely no copy of it.
    #[inline]
    pub fn repeat(&mut self, digest: u64, seen: &Seen) -> Option<(Repeat, Original)> {
        let original = self.originals.get_mut(digest)?;
        if let Some(direction) = Direction::of(&seen.frame)
            && original.is_sent
        {
            return (direction == Direction::Received).then_some((Repeat::Copy, original.clone()));
        }
        let gap = original.time.0.abs_diff(seen.frame.observed_time()?.0);
        let is_counted = is_counted(seen);
        if gap > if is_counted { MAX_SKEW_NANOS } else { UNCOUNTED_NANOS } {
            return None;
        }
        let was_repeated = std::mem::replace(&mut original.is_repeated, true);
        if original.is_witness && !was_repeated {
            self.doubling = (self.doubling + 1).min(MAX_DOUBLING);
        }
        let is_instant =
            gap <= INSTANT_NANOS && seen.frame.number.abs_diff(original.frame) <= INSTANT_FRAMES;
        let repeat = match self.doubling {
            _ if is_counted || is_instant => Repeat::Copy,
            1.. if was_repeated => Repeat::Resend,
            1.. => Repeat::LikelyCopy,
            0 if !was_repeated => Repeat::Unknown,
            _ => return None,
        };
        Some((repeat, original.clone()))
    }

    /// Remembers a MAD that is no copy.
    #[inline(always)]
    pub fn remember(&mut self, digest: u64, seen: &Seen, txn: &Txn) {
        let (frame, time) = (seen.frame.number, seen.frame.time);
        // A switch may send the same trap again and again.
        let is_witness = seen.mad.is_response() && seen.mad.method() != Method::TrapRepress;
        let is_sent = Direction::of(&seen.frame) == Some(Direction::Sent);
        let txn = PackedTxn::of(txn, frame);
        let original = Original { frame, txn, time, is_witness, is_repeated: false, is_sent };
        self.originals.push(digest, original);
    }

    /// Another file was joined to this one, and may have been captured in another way.
    pub fn start_part(&mut self, frame: u64) {
        while self.originals.oldest().is_some_and(|oldest| oldest.frame < frame) {
            self.originals.remove_oldest();
        }
        self.doubling = 0;
    }
}

/// Whether a resend would differ in its sequence number, or come only after a real timeout.
/// Headers that a recorder made up may all say 0.
#[inline(never)]
fn is_counted(seen: &Seen) -> bool {
    let mut transport =
        seen.link.layers(seen.frame.data).filter(|it| it.table().name == Bth::TABLE.name);
    seen.frame.evidence.observed(Aspect::LinkDetails)
        && (!matches!(seen.link.source, Some(Address::Lid(_)))
            || seen.mad.class() == MgmtClass::CommMgt
            || transport.any(|bth| Bth::PSN.read(bth.bytes()).is_some_and(|psn| psn != 0)))
}
