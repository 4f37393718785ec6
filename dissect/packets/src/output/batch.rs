//! Frames that go through the stages together.

use mad_codec::Registry;

use crate::Packet;
use crate::link::Link;
use crate::mark::Mark;
use crate::source::{Block, Progress};
use crate::track::Tracked;

/// Consecutive frames, and what the pipeline has made of them.
#[derive(Default)]
pub struct Batch<'a> {
    /// The frames as the source gave them, with its remarks.
    pub block: Block,
    /// The source's progress after these frames.
    pub progress: Progress,
    pub(crate) registry: &'static Registry,
    pub(crate) file: Option<&'a str>,
    /// These three have an entry for each frame.
    pub(crate) links: Vec<Link>,
    pub(crate) tracked: Vec<Tracked>,
    pub(crate) is_selected: Vec<bool>,
}

impl Batch<'_> {
    /// Every packet, whether or not it [is selected](Packet::is_selected).
    #[inline]
    pub fn packets(&self) -> impl Iterator<Item = Packet<'_>> {
        (0..self.is_selected.len()).map(|index| self.packet(index))
    }

    /// Lends each of those to `visit`, which is faster than moving them out of an iterator.
    #[inline(always)]
    pub fn for_each_packet(&self, mut visit: impl FnMut(&Packet)) {
        for index in 0..self.is_selected.len() {
            visit(&self.packet(index));
        }
    }

    /// The packets that the pipeline selects.
    #[inline]
    pub fn selected(&self) -> impl Iterator<Item = Packet<'_>> {
        self.selection().map(|index| self.packet(index))
    }

    /// The selected packets, and a recording's timeouts and gaps among them.
    #[inline]
    pub(super) fn selected_and_timeouts(&self) -> impl Iterator<Item = Packet<'_>> {
        let mark = |index| Mark::of(&self.block.frame(index), &self.links[index]);
        (0..self.is_selected.len())
            .filter(move |&index| {
                self.is_selected[index]
                    || matches!(mark(index), Some(Mark::Timeout(_) | Mark::Dropped { .. }))
            })
            .map(|index| self.packet(index))
    }

    #[inline]
    fn selection(&self) -> impl Iterator<Item = usize> {
        (0..self.is_selected.len()).filter(|&index| self.is_selected[index])
    }

    #[inline(always)]
    pub(crate) fn packet(&self, index: usize) -> Packet<'_> {
        let frame = self.block.frame(index);
        let mut packet =
            Packet::new(self.registry, frame, &self.links[index], &self.tracked[index]);
        let file = self.block.origin(frame.number).map(|origin| origin.file).or(self.file);
        (packet.file, packet.is_selected) = (file, self.is_selected[index]);
        packet
    }
}
