//! What pairing needs of a MAD that does not depend on the frames before it.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use foldhash::fast::{FixedState, RandomState};
use mad_codec::layout::Layout;
use mad_codec::link::{Bth, Deth};

use super::Seen;
use super::key::{Key, Subject};
use crate::link::Address;

/// Its seed keeps a file from giving all its MADs one digest.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// Pairing takes one MAD at a time, but all threads can make these beforehand.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fingerprint {
    /// Of the addresses, the transport headers and the MAD, which no hop changes.
    pub(super) digest: u64,
    pub(super) key: Key,
    pub(super) subject: Subject,
    /// A digest of the method and data, by which a resend is known. A response needs none.
    pub(super) content: u64,
}

impl Fingerprint {
    #[inline(always)]
    pub fn of(seen @ Seen { frame, link, mad }: &Seen) -> Self {
        let start = link.mad_offset();
        let packet = start.saturating_sub(Bth::LEN + Deth::LEN)..start + mad.bytes().len();
        let digest = |address: &Option<Address>| address.as_ref().map_or(0, Address::digest);
        let mut hasher = HASHER.build_hasher();
        hasher.write_u64(digest(&link.source));
        hasher.write_u64(digest(&link.destination));
        hasher.write(frame.data.get(packet).unwrap_or(mad.bytes()));
        let content = match mad.is_response() {
            true => 0,
            false => FixedState::default().hash_one((mad.method(), mad.data())),
        };
        Self { digest: hasher.finish(), key: Key::of(seen), subject: Subject::of(seen), content }
    }
}
