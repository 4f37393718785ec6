//! Where a listing's packets go: standard output, and perhaps a capture.

use crate::commands::console;
use crate::commands::saving::Saving;
use mad_dissect::source::capture::Frame;

pub struct Outlet {
    /// What comes before the first packet, until it has been printed.
    heading: String,
    /// How many more packets `-c` allows.
    pub remaining: u64,
    pub saving: Option<Saving>,
    /// Why nothing more is printed, while the capture is still written.
    print_failure: Option<anyhow::Error>,
}

impl Outlet {
    pub fn new(heading: String, count: Option<u64>) -> Self {
        Self { heading, remaining: count.unwrap_or(u64::MAX), saving: None, print_failure: None }
    }

    pub fn print(&mut self, text: &str) -> anyhow::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        self.print_heading()?;
        self.write(text)
    }

    pub fn print_heading(&mut self) -> anyhow::Result<()> {
        let heading = std::mem::take(&mut self.heading);
        if heading.is_empty() { Ok(()) } else { self.write(&heading) }
    }

    /// Counts selected frames, and saves them if that was asked for.
    pub fn save<'a>(
        &mut self,
        frames: impl ExactSizeIterator<Item = Frame<'a>>,
    ) -> anyhow::Result<()> {
        self.remaining -= frames.len() as u64;
        self.saving.as_ref().map_or(Ok(()), |saving| saving.write(frames))
    }

    /// The error that was held back for the capture's sake. A reader that has left is none.
    pub fn finish(self) -> anyhow::Result<()> {
        self.print_failure.filter(|error| !console::is_closed_pipe(error)).map_or(Ok(()), Err)
    }

    fn write(&mut self, text: &str) -> anyhow::Result<()> {
        if self.saving.is_none() {
            return console::print(text);
        }
        if self.print_failure.is_none() {
            self.print_failure = console::print(text).err();
        }
        Ok(())
    }
}
