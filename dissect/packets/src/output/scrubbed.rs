//! Passes on frames that are safe to share.

use std::io;

use super::{Batch, Needs, Output};
use crate::Frame;
use crate::scrub::{Scrubber, Totals};
use crate::source::Block;

/// Scrubs every frame, and gives those that are ready to a function, a block at a time.
pub struct Scrubbed<F> {
    scrubber: Scrubber,
    ready: Block,
    write: F,
}

impl<F: FnMut(&Block) -> io::Result<()>> Scrubbed<F> {
    /// The frames that `scrubber` makes will go to `write`.
    pub fn new(scrubber: Scrubber, write: F) -> Self {
        Self { scrubber, ready: Block::default(), write }
    }

    /// Writes the frames that still wait for the rest of their message.
    pub fn finish(mut self) -> io::Result<Totals> {
        self.ready.clear();
        let totals = self.scrubber.finish(keep_in(&mut self.ready))?;
        (self.write)(&self.ready).map(|()| totals)
    }
}

impl<F: FnMut(&Block) -> io::Result<()> + Send> Output for Scrubbed<F> {
    fn needs(&self) -> Needs {
        Needs::FRAMES
    }

    fn take(&mut self, batch: &Batch, _: &str) -> io::Result<()> {
        self.ready.clear();
        for frame in batch.block.frames() {
            self.scrubber.push(&frame, keep_in(&mut self.ready))?;
        }
        (self.write)(&self.ready)
    }
}

fn keep_in(block: &mut Block) -> impl FnMut(&Frame) -> io::Result<()> {
    |frame| {
        block.push(frame);
        Ok(())
    }
}
