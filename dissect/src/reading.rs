//! Reads a capture up to `--at`, and says what that part of it does not show.

mod point;
mod until;

use std::path::Path;
use std::process::ExitCode;

use crate::console::{self, Outcome, Usage};
use crate::input;
use mad_dissect::fields::text::{count, printable};
use mad_dissect::pipeline::Summary;
use mad_dissect::{Output, Pipeline};
use mad_fabric::{Analysis, Diagnosis};
use point::Point;
use until::Until;

/// The `--at` option.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct At {
    /// Use the frames up to and including this frame or time [default: all]
    ///
    /// A whole number is a frame, and 3.5 or 3s counts seconds from the first frame. A time is local
    /// unless it has an offset: 13:05:02, 'Dec 29 13:05:02', 2026-12-29T13:05:02 or
    /// 2026-12-29T12:05:02Z. Seconds may have a fraction.
    #[arg(long, value_name = "FRAME|TIME")]
    at: Option<Point>,
}

/// How the reading of a capture went.
pub struct Reading {
    pub name: String,
    pub summary: Summary,
}

impl Reading {
    pub fn of(
        path: &Path,
        At { at }: At,
        mut pipeline: Pipeline,
        outputs: Vec<&mut dyn Output>,
    ) -> anyhow::Result<Self> {
        pipeline.all_frames = true;
        if let Some(Point::Frame(frame)) = at {
            pipeline.last_frame = Some(frame);
        }
        let mut source = input::open(path)?;
        let (summary, miss) = if let Some(Point::Time(when)) = at {
            let mut until = Until::new(&mut *source, when);
            let mut summary = input::scan_source(&mut until, &mut pipeline, outputs)?;
            summary.stopped_early = until.has_stopped;
            (summary, until.miss())
        } else {
            (input::scan_source(&mut *source, &mut pipeline, outputs)?, None)
        };
        let (name, last_frame) = (source.name().to_owned(), summary.frames());
        input::note_if_no_mads(&name, &summary);
        if pipeline.last_frame > Some(last_frame) {
            console::note(format_args!("{name}: the last frame is {last_frame}"));
        }
        let reading = Self { name, summary };
        match miss {
            Some(miss) => Err(reading.not_found(miss)),
            None => Ok(reading),
        }
    }

    /// Runs an analysis over the capture.
    pub fn diagnose(
        path: &Path,
        at: At,
        pipeline: Pipeline,
        mut analysis: Analysis,
    ) -> anyhow::Result<(Self, Diagnosis)> {
        let mut reading = Self::of(path, at, pipeline, analysis.outputs().into())?;
        let transfers = std::mem::take(&mut reading.summary.tracker).reassembler.finish();
        let diagnosis = analysis.conclude(&transfers, reading.summary.damage.as_ref());
        Ok((reading, diagnosis))
    }

    /// The last frame that was read, if that is not the capture's last.
    pub fn up_to(&self) -> Option<u64> {
        self.summary.stopped_early.then(|| self.summary.frames())
    }

    /// The error for something that the frames which were read do not show.
    pub fn not_found(&self, error: impl std::fmt::Display) -> anyhow::Error {
        if let Some(damage) = &self.summary.damage {
            console::note(damage);
        }
        Usage::new(format_args!("{}: {}", self.place(), printable(&error.to_string()))).into()
    }

    pub fn note(&self, message: &str) {
        console::note(format_args!("{}: {message}", self.place()));
    }

    pub fn note_left_out(&self, items: u64) {
        if items > 0 {
            self.note(&format!("left out {} past the model's limits", count(items, "item")));
        }
    }

    /// Reports any damage to the file.
    pub fn conclude(self) -> Outcome {
        self.summary.intact()?;
        Ok(ExitCode::SUCCESS)
    }

    fn place(&self) -> String {
        let name = &self.name;
        self.up_to().map_or(name.clone(), |frame| format!("{name}, up to frame {frame}"))
    }
}
