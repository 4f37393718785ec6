//! Frames that go through the stages together.

use super::{Relay, Turn};
use mad_dissect::link::{self, Link};
use mad_dissect::source::capture::{Block, Frame};
use mad_dissect::track::{Tracked, Tracker};

/// Consecutive frames, and what the stages so far have made of them.
pub struct Batch {
    pub turn: Turn,
    /// The reader's progress after these frames.
    pub(super) progress: (u64, Option<u64>),
    pub(super) block: Block,
    pub(super) links: Vec<Link>,
    tracked: Vec<Tracked>,
}

impl Batch {
    pub(super) fn new(len: usize) -> Self {
        let (turn, progress, links, tracked) = Default::default();
        Self { turn, progress, block: Block::new(len), links, tracked }
    }

    /// Starts on the frames that have just been read into the block.
    pub(super) fn parse(&mut self) {
        self.tracked.clear();
        self.tracked.resize_with(self.block.frames().len(), Tracked::default);
        link::parse_all(self.block.frames(), &mut self.links);
    }

    /// Works out the ICRC of each MAD that is `wanted`, so that stages that take turns need not.
    pub fn prepare_icrcs(&mut self, wanted: impl Fn(&[u8]) -> bool) {
        for (frame, link) in self.block.frames().zip(&mut self.links) {
            if link.mad(frame.data).is_some_and(&wanted) {
                link.prepare_icrc(frame.data);
            }
        }
    }

    /// Drops the frames after frame `last`, and says whether the batch reached that far.
    pub fn end_at(&mut self, last: u64) -> bool {
        self.block.end_at(last)
    }

    /// Shows the frames to the capture's tracker.
    pub fn track(&mut self, tracker: &Relay<&mut Tracker>) {
        self.track_then(tracker, |_| ());
    }

    /// As [`track`](Self::track), and lends the tracker to `then` before the next batch has it.
    pub fn track_then<R>(
        &mut self,
        tracker: &Relay<&mut Tracker>,
        then: impl FnOnce(&mut Tracker) -> R,
    ) -> R {
        let frames = self.block.frames().zip(&self.links);
        tracker.in_turn(self.turn, |tracker| {
            for ((frame, link), tracked) in frames.zip(&mut self.tracked) {
                tracker.observe_into(&frame, link, tracked);
            }
            then(tracker)
        })
    }

    pub fn frame(&self, index: usize) -> Frame<'_> {
        self.block.frame(index)
    }

    /// The frames, with what [`track`](Self::track) has found.
    #[inline]
    pub fn packets(&self) -> impl DoubleEndedIterator<Item = (Frame<'_>, &Link, &Tracked)> {
        let known = self.links.iter().zip(&self.tracked);
        self.block.frames().zip(known).map(|(frame, (link, tracked))| (frame, link, tracked))
    }
}
