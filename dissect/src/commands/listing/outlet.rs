//! Where a listing's packets go: standard output, and perhaps a capture.

use crate::capture::{Frame, Output, Writer};
use crate::commands::console;
use anyhow::Context;
use std::path::{Path, PathBuf};

/// An output's errors name its path.
const CANNOT_WRITE: &str = "cannot write the capture";

pub struct Outlet {
    /// What comes before the first packet, until it has been printed.
    heading: String,
    /// How many more packets `-c` allows.
    pub remaining: u64,
    saved: Option<Writer<Output>>,
}

impl Outlet {
    pub fn new(heading: String, count: Option<u64>) -> Self {
        Self { heading, remaining: count.unwrap_or(u64::MAX), saved: None }
    }

    pub fn save_to(&mut self, path: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
        let output = Output::create(path, inputs).context(CANNOT_WRITE)?;
        self.saved = Some(Writer::new(output));
        Ok(())
    }

    pub fn print(&mut self, text: &str) -> anyhow::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        self.print_heading()?;
        console::print(text)
    }

    /// Counts selected frames, and saves them if that was asked for.
    pub fn save<'a>(
        &mut self,
        mut frames: impl ExactSizeIterator<Item = Frame<'a>>,
    ) -> anyhow::Result<()> {
        self.remaining -= frames.len() as u64;
        let Some(writer) = &mut self.saved else { return Ok(()) };
        frames.try_for_each(|frame| writer.write(&frame)).context(CANNOT_WRITE)
    }

    pub fn flush(&mut self) -> anyhow::Result<()> {
        let Some(writer) = &mut self.saved else { return Ok(()) };
        writer.flush().context(CANNOT_WRITE)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.print_heading()?;
        let Some(writer) = self.saved else { return Ok(()) };
        writer.finish().and_then(Output::commit).context(CANNOT_WRITE)
    }

    fn print_heading(&mut self) -> anyhow::Result<()> {
        let heading = std::mem::take(&mut self.heading);
        if heading.is_empty() { Ok(()) } else { console::print(heading) }
    }
}
