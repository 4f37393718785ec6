//! Reads a capture up to `--at`, and says what that part of it does not show.

mod files;
mod point;
mod through;
mod until;

pub use files::Files;

use std::process::ExitCode;

use crate::console::{self, Outcome, Usage};
use crate::input;
use mad_dissect::fields::text::{count, printable};
use mad_dissect::pipeline::Summary;
use mad_dissect::source::{Origin, Origins};
use mad_dissect::{Output, Pipeline};
use mad_fabric::{Analysis, Diagnosis};
use point::Point;
use through::Through;
use until::Until;

/// The `--at` option.
#[derive(clap::Args, Clone, Default)]
pub struct At {
    /// Use the frames up to and including this frame or time [default: all]
    ///
    /// A whole number is a frame, and 3.5 or 3s counts seconds from the first frame. A time is local
    /// unless it has an offset: 13:05:02, 'Dec 29 13:05:02', 2026-12-29T13:05:02 or
    /// 2026-12-29T12:05:02Z. Seconds may have a fraction. With several files a whole number counts
    /// the frames of all, and sm.pcap2:17 is a frame of one.
    #[arg(long, value_name = "FRAME|TIME")]
    at: Option<Point>,
}

/// How the reading of a capture went.
pub struct Reading {
    pub name: String,
    pub summary: Summary,
    pub origins: Origins,
}

impl Reading {
    pub fn of(
        mut files: Files,
        At { at }: &At,
        mut pipeline: Pipeline,
        outputs: Vec<&mut dyn Output>,
    ) -> anyhow::Result<Self> {
        pipeline.all_frames = true;
        let (name, origins) = (files.source().name().to_owned(), files.origins());
        let at = match at.clone() {
            Some(Point::InFile(file, frame)) => Some(match (files.find(&file)?, &files) {
                (_, Files::One(_)) => Point::Frame(frame),
                (file, Files::Several(_)) => Point::InFile(file, frame),
            }),
            other => other,
        };
        if let Some(Point::Frame(frame)) = at {
            pipeline.last_frame = Some(frame);
        }
        let source = files.source();
        let (mut summary, miss) = match &at {
            Some(Point::Time(when)) => {
                let mut until = Until::new(source, *when);
                let mut summary = input::scan_source(&mut until, &mut pipeline, outputs)?;
                summary.stopped_early = until.has_stopped;
                (summary, until.miss())
            }
            &Some(Point::InFile(ref file, frame)) => {
                let last = Origin { file, frame };
                let mut through = Through { source, last, has_stopped: false };
                let mut summary = input::scan_source(&mut through, &mut pipeline, outputs)?;
                summary.stopped_early = through.has_stopped;
                (summary, (!through.has_stopped).then(|| format!("there is no frame {last}")))
            }
            _ => (input::scan_source(source, &mut pipeline, outputs)?, None),
        };
        let last_frame = summary.frames();
        if summary.stopped_early {
            summary.damage = files.damage_before(last_frame).or(summary.damage);
        }
        input::note_if_no_mads(&name, &summary);
        if pipeline.last_frame > Some(last_frame) {
            console::note(format_args!("{name}: the last frame is {}", origins.cite(last_frame)));
        }
        let reading = Self { name, summary, origins };
        match miss {
            Some(miss) => Err(reading.not_found(miss)),
            None => Ok(reading),
        }
    }

    /// Runs an analysis over the files.
    pub fn diagnose(
        files: Files,
        at: &At,
        pipeline: Pipeline,
        analysis: Analysis,
    ) -> anyhow::Result<(Self, Diagnosis)> {
        let mut analysis = analysis.with_origins(files.origins());
        let mut reading = Self::of(files, at, pipeline, analysis.outputs().into())?;
        let transfers = std::mem::take(&mut reading.summary.tracker).reassembler.finish();
        let diagnosis = analysis.conclude(&transfers, reading.summary.damage.as_ref());
        Ok((reading, diagnosis))
    }

    /// The last frame that was read, and what it takes to cite it.
    pub fn last_frame(&self) -> (u64, &Origins) {
        (self.summary.frames(), &self.origins)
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
        let up_to = |frame| format!("{name}, up to frame {}", self.origins.cite(frame));
        self.up_to().map_or(name.clone(), up_to)
    }
}
