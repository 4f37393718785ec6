//! Passes on frames that are safe to share.

use std::collections::VecDeque;
use std::io;

use super::{Batch, Needs, Output};
use crate::Frame;
use crate::scrub::{Scrubber, Totals};
use crate::source::{self, Block};

/// Beyond this many, a mark goes ahead of the MADs that wait for the rest of an RMPP message.
const MAX_WAITING_MARKS: usize = 1 << 18;

/// Scrubs every frame, and gives those that are ready to a function, a block at a time.
/// A recording's marks and a log's other events are built anew, and keep their places among the MADs.
pub struct Scrubbed<F> {
    scrubber: Scrubber,
    ready: Ready,
    write: F,
}

#[derive(Default)]
struct Ready {
    block: Block,
    mads_taken: u64,
    mads_ready: u64,
    /// Each with the number of MADs before it.
    marks: VecDeque<(u64, source::Packet)>,
}

impl<F: FnMut(&Block) -> io::Result<()>> Scrubbed<F> {
    /// The frames that `scrubber` makes will go to `write`.
    pub fn new(scrubber: Scrubber, write: F) -> Self {
        Self { scrubber, ready: Ready::default(), write }
    }

    /// Writes the frames that still wait for the rest of their message.
    pub fn finish(mut self) -> io::Result<Totals> {
        self.ready.block.clear();
        let totals = self.scrubber.finish(self.ready.keeper())?;
        (self.write)(&self.ready.block).map(|()| totals)
    }
}

impl<F: FnMut(&Block) -> io::Result<()> + Send> Output for Scrubbed<F> {
    fn needs(&self) -> Needs {
        Needs::FRAMES
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        let ready = &mut self.ready;
        ready.block.clear();
        for packet in batch.packets() {
            let Frame { time, evidence, .. } = packet.frame;
            let mark =
                || Some(Frame { evidence, ..packet.mark()?.frame(time, &mut Vec::new()) }.into());
            if let Some(mark) = self.scrubber.event(&packet).or_else(mark) {
                ready.marks.push_back((ready.mads_taken, mark));
                ready.release_marks();
            } else {
                ready.mads_taken += u64::from(packet.mad.is_some());
                self.scrubber.push(&packet.frame, ready.keeper())?;
            }
        }
        (self.write)(&ready.block)
    }
}

impl Ready {
    fn keeper(&mut self) -> impl FnMut(&Frame) -> io::Result<()> {
        |frame| {
            self.block.push(frame);
            self.mads_ready += 1;
            self.release_marks();
            Ok(())
        }
    }

    fn release_marks(&mut self) {
        while let Some((mads_before, mark)) = self.marks.front()
            && (*mads_before <= self.mads_ready || self.marks.len() > MAX_WAITING_MARKS)
        {
            self.block.push(&mark.frame(0));
            self.marks.pop_front();
        }
    }
}
