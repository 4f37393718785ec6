//! A MAD that is kept for a finding to show.

use mad_dissect::track::Seen;

use super::Moment;

/// This holds the headers and the first block of any attribute.
const MAX_LEN: usize = 448;

/// Most requests end in zeros, which are dropped in pieces of this size.
const ZEROS: [u8; 32] = [0; 32];

#[derive(Debug, Clone)]
pub(crate) struct Kept {
    pub at: Moment,
    len: usize,
    before_zeros: Box<[u8]>,
}

impl Kept {
    #[inline]
    pub fn of(seen: &Seen) -> Self {
        let len = seen.mad.bytes().len().min(MAX_LEN);
        let mut bytes = &seen.mad.bytes()[..len];
        while let Some(rest) = bytes.strip_suffix(&ZEROS) {
            bytes = rest;
        }
        Self { at: Moment::of(&seen.frame), len, before_zeros: bytes.into() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = self.before_zeros.to_vec();
        bytes.resize(self.len, 0);
        bytes
    }
}
