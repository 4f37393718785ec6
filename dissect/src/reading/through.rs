//! Ends a merge at a frame of one of its files.

use mad_dissect::Source;
use mad_dissect::source::{Block, Error, Origin, Progress};

/// The frames up to and including one.
pub struct Through<'a> {
    pub source: &'a mut dyn Source,
    pub last: Origin<'a>,
    pub has_stopped: bool,
}

impl Source for Through<'_> {
    fn name(&self) -> &str {
        self.source.name()
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, Error> {
        let read = self.source.read(block);
        let last = block.frames().find(|frame| block.origin(frame.number) == Some(self.last));
        let Some(last) = last.map(|frame| frame.number) else { return read };
        block.retain(|frame| frame.number <= last);
        self.has_stopped = true;
        Ok(false)
    }

    fn progress(&self) -> Progress {
        self.source.progress()
    }
}
