//! Tells a packet that was captured twice from one that was sent twice.
//!
//! `tcpdump -i any`, a mirrored port and merged captures all show packets twice. Time alone cannot
//! tell: a simulator's client resends sooner than such a copy follows. But a resend has a new
//! packet sequence number.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use mad_codec::layout::Layout;
use mad_codec::link::{Bth, Deth};

use super::{Seen, Txn};
use crate::Timestamp;
use crate::link::Address;

/// A copy follows within this many MADs.
const WINDOW: usize = 64;
/// A copy also follows within this time.
const WINDOW_NANOS: u64 = 1_000_000;
/// Where packets have no sequence numbers, a copy must follow sooner than any client resends.
const UNCOUNTED_WINDOW_NANOS: u64 = 10_000;

#[derive(Debug, Clone, Copy)]
struct Original {
    digest: u64,
    frame: u64,
    time: Timestamp,
    txn: Txn,
}

/// The latest MADs.
#[derive(Debug)]
pub(super) struct Copies {
    /// A piece of each digest, kept apart so that all are compared in a few vector instructions.
    tags: [u16; WINDOW],
    originals: Box<[Option<Original>; WINDOW]>,
    next: usize,
}

impl Default for Copies {
    fn default() -> Self {
        Self { tags: [0; WINDOW], originals: Box::new([None; WINDOW]), next: 0 }
    }
}

impl Copies {
    /// Covers the addresses, the transport headers and the MAD, which no hop changes.
    #[inline]
    pub fn digest(seen: &Seen) -> u64 {
        let mad = seen.link.mad_offset();
        let packet = mad.saturating_sub(Bth::LEN + Deth::LEN)..mad + seen.mad.bytes().len();
        let bytes = seen.frame.data.get(packet).unwrap_or(seen.mad.bytes());
        let digest = |address: &Option<Address>| address.as_ref().map_or(0, Address::digest);
        let mut hasher = FixedState::default().build_hasher();
        hasher.write_u64(digest(&seen.link.source));
        hasher.write_u64(digest(&seen.link.destination));
        hasher.write(bytes);
        hasher.finish()
    }

    /// The frame that this MAD is a copy of, and its place in its transaction.
    #[inline]
    pub fn original(&self, digest: u64, seen: &Seen) -> Option<(u64, Txn)> {
        if !self.tags.iter().fold(false, |any, &tag| any | (tag == digest as u16)) {
            return None;
        }
        let window = if is_counted(seen) { WINDOW_NANOS } else { UNCOUNTED_WINDOW_NANOS };
        (self.originals.iter().flatten())
            .find(|it| it.digest == digest && it.time.0.abs_diff(seen.frame.time.0) <= window)
            .map(|original| (original.frame, original.txn))
    }

    /// Remembers a MAD that is no copy, and returns its `txn`.
    #[inline(always)]
    pub fn remember(&mut self, digest: u64, seen: &Seen, txn: Txn) -> Txn {
        self.originals[self.next] =
            Some(Original { digest, frame: seen.frame.number, time: seen.frame.time, txn });
        self.tags[self.next] = digest as u16;
        self.next = (self.next + 1) % WINDOW;
        txn
    }

    pub fn forget(&mut self) {
        self.originals.fill(None);
        self.next = 0;
    }
}

/// Whether the sender numbers its packets. Headers that a recorder made up may all say 0.
fn is_counted(seen: &Seen) -> bool {
    let mut transport =
        seen.link.layers(seen.frame.data).filter(|it| it.table().name == Bth::TABLE.name);
    !matches!(seen.link.source, Some(Address::Lid(_)))
        || transport.any(|bth| Bth::PSN.read(bth.bytes()).is_some_and(|psn| psn != 0))
}
