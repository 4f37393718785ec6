//! Consecutive frames that own their bytes, so that the source is free to go on.

use std::ops::Range;
use std::sync::Arc;

use super::Remark;
use super::merge::BlockOrigins;
use super::stock::Stock;
use crate::{Frame, Timestamp};

/// A block has room for one frame in this many bytes, which bounds what is kept of each.
const BYTES_PER_FRAME: usize = 64;

/// What a [`Source`](super::Source) reads into.
#[derive(Default)]
pub struct Block {
    /// What the source assumed in reading, or thinks is not what was meant.
    pub notes: Vec<Remark>,
    /// Parts of the input that gave no frame, and after which the source went on.
    pub faults: Vec<Remark>,
    /// How many bytes to read at once.
    pub(crate) len: usize,
    /// What the thread that has this block can top up afterwards, to speed up later reads.
    pub(crate) stock: Option<Arc<Stock>>,
    pub(super) bytes: Vec<u8>,
    /// Each frame without its bytes, and where those are.
    pub(super) frames: Vec<(Frame<'static>, Range<usize>)>,
    pub(super) origins: BlockOrigins,
}

impl Block {
    /// An empty block, which is full at about `len` bytes.
    pub fn new(len: usize) -> Self {
        Self { len, ..Self::default() }
    }

    /// Drops the frames and the remarks.
    pub fn clear(&mut self) {
        self.notes.clear();
        self.faults.clear();
        self.frames.clear();
        self.origins.clear();
        self.stock = None;
    }

    /// Adds a copy of a frame, even to a block that is full.
    pub fn push(&mut self, frame: &Frame) {
        let start = self.used();
        self.bytes.truncate(start);
        self.bytes.extend_from_slice(frame.data);
        self.frames.push((Frame { data: &[], ..*frame }, start..self.bytes.len()));
    }

    /// Whether a source should leave further frames for the next block.
    pub fn is_full(&self) -> bool {
        self.used().max(self.frames.len() * BYTES_PER_FRAME) >= self.len
    }

    /// The frames, in order.
    #[inline]
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = Frame<'_>> + ExactSizeIterator {
        (0..self.frames.len()).map(|index| self.frame(index))
    }

    #[inline]
    pub(crate) fn times(&self) -> impl Iterator<Item = Timestamp> {
        self.frames.iter().map(|(frame, _)| frame.time)
    }

    /// Drops the frames that `keeps` refuses.
    pub fn retain(&mut self, mut keeps: impl FnMut(&Frame) -> bool) {
        self.frames.retain(|(frame, at)| keeps(&Frame { data: &self.bytes[at.clone()], ..*frame }));
    }

    #[inline]
    pub(crate) fn frame(&self, index: usize) -> Frame<'_> {
        let (frame, data) = &self.frames[index];
        Frame { data: &self.bytes[data.clone()], ..*frame }
    }

    fn used(&self) -> usize {
        self.frames.last().map_or(0, |(_, data)| data.end)
    }
}
