//! Consecutive frames that own their bytes, so that the reader is free to go on.

use std::ops::Range;

use super::Frame;

/// A block has room for one frame in this many bytes, which bounds what is kept of each.
const BYTES_PER_FRAME: usize = 64;

/// What [`Reader::next_block`](super::Reader::next_block) reads into.
pub struct Block {
    /// How many bytes to read at once.
    pub(super) len: usize,
    pub(super) bytes: Vec<u8>,
    /// Each frame without its bytes, and where those are.
    pub(super) frames: Vec<(Frame<'static>, Range<usize>)>,
}

impl Block {
    pub fn new(len: usize) -> Self {
        Self { len, bytes: Vec::new(), frames: Vec::new() }
    }

    #[inline]
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = Frame<'_>> + ExactSizeIterator {
        (0..self.frames.len()).map(|index| self.frame(index))
    }

    #[inline]
    pub fn frame(&self, index: usize) -> Frame<'_> {
        let (frame, data) = &self.frames[index];
        Frame { data: &self.bytes[data.clone()], ..*frame }
    }

    /// Drops the frames after frame `last`, and says whether the block reached that far.
    pub fn end_at(&mut self, last: u64) -> bool {
        let reached = self.frames.last().is_some_and(|(frame, _)| frame.number >= last);
        self.frames.retain(|(frame, _)| frame.number <= last);
        reached
    }

    pub(super) fn is_full(&self) -> bool {
        self.frames.len() * BYTES_PER_FRAME >= self.len
    }
}
