//! Frames that go through the stages together.

use mad_codec::{MadView, Registry};

use crate::Packet;
use crate::link::Link;
use crate::mark::Mark;
use crate::source::{Block, Progress};
use crate::track::{Seen, Tracked};

/// Consecutive frames, and what the pipeline has made of them.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The frames as the source gave them, with its remarks.
    pub block: &'a Block,
    /// The source's progress after these frames.
    pub progress: Progress,
    pub(crate) file: Option<&'a str>,
    pub(crate) registry: &'static Registry,
    /// Empty in a batch that was set aside, whose packets are seldom read again.
    pub(crate) mads: &'a [Option<MadView<'a>>],
    /// These three have an entry for each frame.
    pub(crate) links: &'a [Link],
    pub(crate) tracked: &'a [Tracked],
    pub(crate) is_selected: &'a [bool],
}

impl Batch<'_> {
    /// Every packet, whether or not it [is selected](Packet::is_selected).
    #[inline]
    pub fn packets(&self) -> impl Iterator<Item = Packet<'_>> {
        self.is_selected.iter().enumerate().map(|(index, &it)| self.packet(index, it))
    }

    /// Lends each of those to `visit`, which is faster than moving them out of an iterator.
    #[inline(always)]
    pub fn for_each_packet(&self, mut visit: impl FnMut(&Packet)) {
        for (index, &is_selected) in self.is_selected.iter().enumerate() {
            visit(&self.packet(index, is_selected));
        }
    }

    /// The packets that the pipeline selects.
    #[inline]
    pub fn selected(&self) -> impl Iterator<Item = Packet<'_>> {
        let selection = (0..self.is_selected.len()).filter(|&index| self.is_selected[index]);
        selection.map(|index| self.packet(index, true))
    }

    /// Visits the selected packets, and if asked a recording's timeouts and gaps among them.
    #[inline(always)]
    pub(super) fn for_each_shown(&self, with_timeouts: bool, mut visit: impl FnMut(&mut Packet)) {
        let mark = |index| Mark::of(&self.block.frame(index), &self.links[index]);
        let is_timeout =
            |index| matches!(mark(index), Some(Mark::Timeout(_) | Mark::Dropped { .. }));
        for (index, &is_selected) in self.is_selected.iter().enumerate() {
            if is_selected || (with_timeouts && is_timeout(index)) {
                visit(&mut self.packet(index, is_selected));
            }
        }
    }

    #[inline(always)]
    pub(crate) fn seen(&self, index: usize) -> Option<Seen<'_>> {
        Seen::of(self.block.frame(index), &self.links[index], self.mads[index]?)
    }

    #[inline(always)]
    pub(crate) fn packet(&self, index: usize, is_selected: bool) -> Packet<'_> {
        let (frame, link) = (self.block.frame(index), &self.links[index]);
        let found;
        let mad = match self.mads.get(index) {
            Some(mad) => mad,
            None => {
                found = self.find_mad(index);
                &found
            }
        };
        let mut packet = Packet::with_mad(frame, link, &self.tracked[index], *mad);
        let file = self.block.origin(packet.frame.number).map(|origin| origin.file).or(self.file);
        (packet.file, packet.is_selected) = (file, is_selected);
        packet
    }

    #[cold]
    fn find_mad(&self, index: usize) -> Option<MadView<'_>> {
        self.links[index].view(self.registry, self.block.frame(index).data)
    }
}
