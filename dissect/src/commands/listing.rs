//! Lists frames as the output options say. `decode` and `record` list through this too.

mod job;
mod options;
mod outlet;

pub use options::{Display, Options};

use super::console::{self, Usage};
use super::saving::{Format, Saving, Unfinished};
use super::source::{self, Ending, Relay};
use job::{Job, Selection};
use mad_dissect::link::{self, Content};
use mad_dissect::output::Form;
use mad_dissect::source::capture::{self, Frame, Output, Reader};
use mad_dissect::track::Tracker;
use outlet::Outlet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// Each thread holds the text of a batch, and that of a tree is many times this long.
const BATCH_LEN: usize = 128 * 1024;

/// The text of pushed frames is printed once there is this much.
const MAX_PENDING_LEN: usize = 64 * 1024;

/// Takes a whole capture, which it lists on several threads, or frames one at a time.
pub struct Listing {
    options: Options,
    tracker: Tracker,
    job: Job,
    /// The text of pushed frames that is still to be printed.
    pending: String,
    outlet: Outlet,
    has_seen_frames: bool,
}

impl Listing {
    /// Checks the options, so that a mistake is refused before anything is read.
    pub fn new(options: &Options) -> anyhow::Result<Self> {
        let (filter, printer) = (options.filter()?, options.printer()?);
        let mut heading = String::new();
        printer.begin(&mut heading);
        Ok(Self {
            options: options.clone(),
            tracker: options.tracker(),
            job: Job { all: options.all, filter, printer, file: None },
            pending: String::new(),
            outlet: Outlet::new(heading, options.count),
            has_seen_frames: false,
        })
    }

    /// Writes the selected frames to a capture. As in tshark, they are then listed only if an
    /// option asks for a form.
    pub fn save_to(&mut self, path: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
        if self.options.asks_for_output() && Output::is_standard_output(path) {
            return Err(Usage::new(
                "the capture and the listing cannot both go to standard output",
            )
            .into());
        }
        if path == Path::new("-") && std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            return Err(Usage::new("a capture is not written to a terminal; give -w a file").into());
        }
        if !self.options.asks_for_output() {
            self.job.printer.form = Form::Nothing;
        }
        self.outlet.saving =
            Some(Saving::start(path, inputs, Format::Capture, Unfinished::Replace)?);
        Ok(())
    }

    /// Forgets the capture before. With a `name`, each packet says which capture it is from.
    pub fn start_capture(&mut self, name: Option<&str>) -> anyhow::Result<()> {
        self.tracker = self.options.tracker();
        self.job.file = name.map(String::from);
        self.flush()
    }

    /// Lists the capture that was just started, and ends it.
    ///
    /// The outer error is the output's. The inner one is damage after the frames that were listed.
    pub(super) fn read(
        &mut self,
        reader: &mut Reader,
    ) -> anyhow::Result<Result<(), capture::Error>> {
        let (job, mut written) = (&self.job, Ok(()));
        let tracker = &Relay::new(&mut self.tracker);
        let outlet = &Relay::new((&mut self.outlet, &mut written));
        let mut selection = Selection::default();
        let (ending, census) = source::for_each_batch(reader, BATCH_LEN, move |batch| {
            batch.track(tracker);
            selection.make(job, batch);
            outlet.in_turn(batch.turn, |(outlet, written)| {
                if written.is_ok() {
                    **written = selection.deliver(batch, outlet);
                }
                let goes_on = written.is_ok() && outlet.remaining > 0;
                if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })
        });
        written?;
        self.has_seen_frames |= !census.is_empty();
        if !matches!(ending, Ending::Early) {
            self.end_capture(reader.name())?;
        }
        match ending {
            Ending::Damage(damage) => return Ok(Err(damage)),
            Ending::Complete if !self.options.all => census.note_if_no_mads(reader.name()),
            _ => {}
        }
        Ok(Ok(()))
    }

    /// Takes the next frame, and says what it holds.
    pub fn push(&mut self, frame: &Frame) -> anyhow::Result<Content> {
        let link = link::parse(frame);
        let tracked = self.tracker.observe(frame, &link);
        self.has_seen_frames = true;
        if !self.is_full() && self.job.run(*frame, &link, &tracked, &mut self.pending) {
            self.outlet.save(std::iter::once(*frame))?;
            if self.is_full() || self.pending.len() >= MAX_PENDING_LEN {
                self.flush()?;
            }
        }
        Ok(link.content)
    }

    /// Whether `-c` allows no more.
    pub fn is_full(&self) -> bool {
        self.outlet.remaining == 0
    }

    /// Shows all that has been pushed.
    pub fn flush(&mut self) -> anyhow::Result<()> {
        self.outlet.print(&std::mem::take(&mut self.pending))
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

    /// Ends a run that could read all of its input.
    pub fn finish(self) -> anyhow::Result<()> {
        self.end(true)
    }

    /// Ends the run. Unless its input was sound, the capture replaces no older file.
    pub fn end(mut self, is_sound: bool) -> anyhow::Result<()> {
        self.flush()?;
        if is_sound || self.has_seen_frames {
            self.outlet.print_heading()?;
        }
        let was_silent = is_sound && !self.has_seen_frames && !self.is_full();
        match self.outlet.saving.take() {
            None => {}
            Some(saving) if !is_sound => saving.cut_short(Unfinished::KeepBoth)?,
            // A source that fails may still have written a file header.
            Some(saving) if was_silent && saving.is_live() && saving.would_replace() => {
                anyhow::bail!("no packet arrived, so the older capture is left as it was")
            }
            Some(saving) => saving.finish()?,
        }
        self.outlet.finish()
    }
}
