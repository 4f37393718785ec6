//! Lists frames as the output options say. `decode` and `record` list through this too.

mod batch;
mod options;
mod workers;

pub use options::{Display, Options};

use super::console::{self, Usage};
use crate::capture::{Frame, Output, Writer};
use crate::link::{self, Content};
use crate::render::Form;
use crate::track::Tracker;
use anyhow::Context;
use batch::{Batch, Job};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use workers::Workers;

/// Frames are tracked in order as they are pushed, and then filtered and rendered a batch at a
/// time, on other threads once there is more than one batch.
pub struct Listing {
    job: Arc<Job>,
    options: Options,
    tracker: Tracker,
    batch: Batch,
    workers: Workers,
    saved: Option<(Writer<Output>, String)>,
    /// How many more packets `-c` allows.
    remaining: u64,
    has_seen_frames: bool,
    has_begun: bool,
}

impl Listing {
    /// Checks the options, so that a mistake is refused before anything is read.
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        Ok(Self {
            job: Arc::new(Job { filter: options.filter()?, printer: options.printer()? }),
            options: options.clone(),
            tracker: options.tracker(),
            batch: Batch::default(),
            workers: Workers::default(),
            saved: None,
            remaining: options.count.unwrap_or(u64::MAX),
            has_seen_frames: false,
            has_begun: false,
        })
    }

    /// Writes the selected frames to a capture. As in tshark, they are then listed only if an
    /// option asks for a form.
    pub fn save_to(&mut self, path: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
        if self.options.asks_for_output() && path == Path::new("-") {
            return Err(Usage::new(
                "the capture and the listing cannot both go to standard output",
            )
            .into());
        }
        if let Some(job) = Arc::get_mut(&mut self.job).filter(|_| !self.options.asks_for_output()) {
            job.printer.form = Form::Nothing;
        }
        let failure = format!("cannot write {}", path.display());
        self.saved =
            Some((Writer::new(Output::create(path, inputs).context(failure.clone())?), failure));
        Ok(())
    }

    /// Forgets the capture before. With a `name`, each packet says which capture it is from.
    pub fn start_capture(&mut self, name: Option<&str>) -> anyhow::Result<()> {
        self.flush()?;
        self.tracker = self.options.tracker();
        self.batch.file = name.map(Arc::from);
        Ok(())
    }

    /// Takes the next frame, and says what it holds.
    #[inline]
    pub fn push(&mut self, frame: &Frame) -> anyhow::Result<Content> {
        let link = link::parse(frame);
        let tracked = self.tracker.observe(frame, &link);
        self.has_seen_frames = true;
        // A frame too damaged to tell may have been a MAD.
        if (self.options.all || matches!(link.content, Content::Mad | Content::Damaged))
            && !self.is_full()
        {
            self.batch.push(frame, link, tracked);
            // Reading must stop at the last packet that `-c` allows.
            if self.batch.len() as u64 >= self.remaining {
                self.flush()?;
            } else if self.batch.is_full() {
                self.dispatch()?;
            }
        }
        Ok(link.content)
    }

    /// Whether `-c` allows no more.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.remaining == 0
    }

    pub fn has_seen_frames(&self) -> bool {
        self.has_seen_frames
    }

    /// Shows all that has been pushed.
    pub fn flush(&mut self) -> anyhow::Result<()> {
        let mut batch = std::mem::take(&mut self.batch);
        batch.run(&self.job);
        while let Some(mut earlier) = self.workers.oldest() {
            self.deliver(&mut earlier)?;
        }
        self.deliver(&mut batch)?;
        self.batch = batch;
        self.saved
            .as_mut()
            .map_or(Ok(()), |(writer, failure)| writer.flush().context(failure.clone()))
    }

    /// Shows the rest of a capture, and says what was left open or forgotten.
    pub fn end_capture(&mut self, name: &str) -> anyhow::Result<()> {
        self.flush()?;
        self.tracker
            .closing_notes()
            .iter()
            .for_each(|note| console::note(format_args!("{name}: {note}")));
        Ok(())
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        self.begin()?;
        self.saved.map_or(Ok(()), |(writer, failure)| {
            writer.finish().and_then(Output::commit).context(failure)
        })
    }

    fn dispatch(&mut self) -> anyhow::Result<()> {
        if self.options.count.is_some() {
            return self.flush();
        }
        let mut next = Batch::default();
        if let Some(mut finished) = self.workers.oldest_if_busy() {
            self.deliver(&mut finished)?;
            next = finished;
        }
        next.file.clone_from(&self.batch.file);
        self.workers.submit(std::mem::replace(&mut self.batch, next), &self.job)
    }

    fn begin(&mut self) -> anyhow::Result<()> {
        let mut text = String::new();
        if !std::mem::replace(&mut self.has_begun, true) {
            self.job.printer.begin(&mut text);
        }
        if text.is_empty() { Ok(()) } else { console::print(text) }
    }

    /// Writes a batch that has been run, and empties it.
    fn deliver(&mut self, batch: &mut Batch) -> anyhow::Result<()> {
        if !batch.text().is_empty() {
            self.begin()?;
            console::print(batch.text())?;
        }
        for frame in batch.selected() {
            self.remaining = self.remaining.saturating_sub(1);
            if let Some((writer, failure)) = &mut self.saved {
                writer.write(&frame).with_context(|| failure.clone())?;
            }
        }
        batch.clear();
        Ok(())
    }
}
