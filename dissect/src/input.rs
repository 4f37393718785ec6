//! Reads an input for a command, and says on standard error how that goes.

use crate::SCHEMA;
use crate::console;
use crate::signals::{self, Interruptible};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use mad_codec::{MAD_LEN, MadView};
use mad_dissect::output::{Batch, Needs};
use mad_dissect::pipeline::Summary;
use mad_dissect::source::{self, Block, Cause, Error, Input, Progress};
use mad_dissect::{Frame, Output, Pipeline, Source, link};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

/// A run shorter than this shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// After this many, the text is not what it was taken for.
const MAX_REPORTED_FAULTS: u64 = 20;

/// Opens an input of any kind.
pub fn open(path: &Path) -> Result<Box<dyn Source>, Error> {
    source::open(&SCHEMA, path)
}

/// Opens text so that a signal ends it, and costs only the packet that it cuts.
pub fn until_signal(
    text: Input,
    open: impl FnOnce(Input) -> Result<Box<dyn Source>, Error>,
) -> Result<Box<dyn Source>, Error> {
    Ok(Box::new(WholePackets(open(text.through(Interruptible::new)?)?)))
}

/// Runs the pipeline, and repeats the source's remarks. Faults in a text count as damage.
pub fn run(
    source: &mut dyn Source,
    pipeline: &mut Pipeline,
    outputs: Vec<&mut dyn Output>,
) -> io::Result<Summary> {
    let mut remarks = Remarks { name: source.name().into(), faults: 0 };
    let mut stages: Vec<&mut dyn Output> = vec![&mut remarks];
    stages.extend(outputs.into_iter().map(|output| output as _));
    let mut summary = pipeline.run(source, &mut stages)?;
    let Remarks { name, faults } = remarks;
    if let more @ 1.. = faults.saturating_sub(MAX_REPORTED_FAULTS) {
        console::note(format_args!("{name}: and {more} more that could not be read"));
    }
    if faults > 0 {
        summary.damage.get_or_insert(Error::new(&name, Cause::Faults(faults)));
    }
    Ok(summary)
}

/// Reads a source for a command that gives its result at the end, behind a progress bar on a terminal.
///
/// Damage before the first frame is an error. Later damage is in the summary, and a command reports
/// it after its result.
pub fn scan(
    source: &mut dyn Source,
    pipeline: &mut Pipeline,
    outputs: Vec<&mut dyn Output>,
) -> anyhow::Result<Summary> {
    let summary = scan_source(source, pipeline, outputs)?;
    note_if_no_mads(source.name(), &summary);
    Ok(summary)
}

/// As [`scan`], but leaves [`note_if_no_mads`] to the caller.
pub fn scan_source(
    source: &mut dyn Source,
    pipeline: &mut Pipeline,
    outputs: Vec<&mut dyn Output>,
) -> anyhow::Result<Summary> {
    let mut bar = Bar { started: Instant::now(), bar: None };
    let mut stages: Vec<&mut dyn Output> = vec![&mut bar];
    stages.extend(outputs.into_iter().map(|output| output as _));
    let mut summary = run(source, pipeline, stages)?;
    drop(bar);
    let has_frames = summary.frames() > 0;
    if let Some(damage) = summary.damage.take_if(|_| !has_frames) {
        return Err(damage.into());
    }
    Ok(summary)
}

/// Says so if an input was read to its end and had no MAD.
pub fn note_if_no_mads(name: &str, summary: &Summary) {
    let is_at_end = summary.damage.as_ref().is_none_or(|it| is_noted(it) && summary.frames() > 0);
    if let Some(message) = summary.without_mads().filter(|_| is_at_end && !summary.stopped_early) {
        console::note(format_args!("{name}: {message}"));
    }
}

/// Whether [`run`] has already said what this damage is.
pub fn is_noted(damage: &Error) -> bool {
    matches!(damage.cause(), Cause::Faults(_))
}

/// Leaves out a dump that stops before its MAD does, because a signal ended the tool that printed it.
struct WholePackets(Box<dyn Source>);

impl Source for WholePackets {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, Error> {
        let read = self.0.read(block);
        block.retain(|frame| !(signals::is_caught() && is_cut(frame)));
        read
    }

    fn progress(&self) -> Progress {
        self.0.progress()
    }
}

fn is_cut(frame: &Frame) -> bool {
    let link = link::parse(frame);
    // Omni-Path's MADs have no fixed length.
    let is_short = |mad: &[u8]| mad.len() < MAD_LEN && MadView::lenient(mad).base_version() == 1;
    link.content == link::Content::Damaged || link.mad(frame.data).is_some_and(is_short)
}

struct Remarks {
    name: String,
    faults: u64,
}

impl Output for Remarks {
    fn needs(&self) -> Needs {
        Needs::FRAMES
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        let (notes, faults) = (&batch.block.notes, &batch.block.faults);
        let room = MAX_REPORTED_FAULTS.saturating_sub(self.faults) as usize;
        for remark in notes.iter().chain(faults.iter().take(room)) {
            match batch.block.is_merged() {
                true => console::note(remark),
                false => console::note(format_args!("{}: {remark}", self.name)),
            }
        }
        self.faults += faults.len() as u64;
        Ok(())
    }
}

struct Bar {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Output for Bar {
    fn needs(&self) -> Needs {
        Needs::FRAMES
    }

    fn take(&mut self, batch: &Batch) -> io::Result<()> {
        let Progress { read, total } = batch.progress;
        if self.started.elapsed() >= PROGRESS_DELAY {
            self.bar.get_or_insert_with(|| progress_bar(total)).set_position(read);
        }
        Ok(())
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn progress_bar(total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{wide_bar} {bytes} of {total_bytes}, {eta} left",
        None => "{spinner} {bytes}",
    };
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr()).with_style(style)
}
