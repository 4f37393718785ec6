//! Chooses the frames that a new capture keeps.

use foldhash::fast::RandomState;
use hashlink::LruCache;

use super::Batch;
use crate::mark::{Mark, SendId};
use crate::{Frame, Packet, Vantage};

/// Beyond this many sends that were left out, the timeout of an old one is kept.
const MAX_LEFT_OUT: usize = 1 << 16;

/// Keeps the selected frames, and the marks that are still true of them.
pub struct Kept {
    left_out: LruCache<SendId, (), RandomState>,
    is_partial: bool,
}

impl Default for Kept {
    fn default() -> Self {
        Self {
            left_out: LruCache::with_hasher(MAX_LEFT_OUT, RandomState::default()),
            is_partial: false,
        }
    }
}

impl Kept {
    /// Those of the next batch.
    pub fn frames<'a>(&mut self, batch: &'a Batch) -> impl Iterator<Item = Frame<'a>> {
        batch.packets().filter(|packet| self.keeps(packet)).map(|packet| packet.frame)
    }

    #[inline]
    fn keeps(&mut self, packet: &Packet) -> bool {
        if let Some(mad) = &packet.mad
            && matches!(packet.frame.evidence.vantage, Vantage::AboveKernel | Vantage::InKernel)
        {
            if !packet.is_selected {
                self.is_partial = true;
                self.left_out.insert(SendId::of(mad), ());
            } else if self.is_partial {
                self.left_out.remove(&SendId::of(mad));
            }
        }
        match packet.mark() {
            _ if packet.is_selected => true,
            Some(Mark::Timeout(timeout)) => !self.left_out.contains_key(&timeout.send_id()),
            // It says that the recording before it is whole.
            Some(Mark::End { .. } | Mark::Stop) => !self.is_partial,
            Some(Mark::Dropped { .. }) => true,
            None => false,
        }
    }
}
