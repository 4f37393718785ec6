//! Builds the fabric that a capture reveals, for `topology`, `changes` and `trace`.

mod point;
mod until;

use std::path::Path;
use std::process::ExitCode;

use crate::console::{self, Outcome, Usage};
use crate::{SCHEMA, input};
use mad_dissect::fields::text::printable;
use mad_dissect::{Pipeline, Timestamp, source};
use mad_fabric::model::{Fabric, Model};
use mad_fabric::words;
use point::Point;
use until::Until;

/// Contradictions that a command repeats on standard error.
const MAX_WARNINGS: usize = 5;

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

/// A fabric, as a capture leaves it.
pub struct Replay {
    pub fabric: Fabric,
    pub first_time: Timestamp,
    pub last_frame: u64,
    pub stopped_early: bool,
    name: String,
    damage: Option<source::Error>,
}

impl Replay {
    pub fn of(path: &Path, At { at }: At, models: &[Model]) -> anyhow::Result<Self> {
        let mut fabric = Fabric::new(models);
        let mut pipeline = Pipeline::new(&SCHEMA);
        pipeline.all_frames = true;
        if let Some(Point::Frame(frame)) = at {
            pipeline.last_frame = Some(frame);
        }
        let mut source = input::open(path)?;
        let (summary, miss) = if let Some(Point::Time(when)) = at {
            let mut until = Until::new(&mut *source, when);
            let mut summary = input::scan_source(&mut until, &mut pipeline, vec![&mut fabric])?;
            summary.stopped_early = until.has_stopped;
            (summary, until.miss())
        } else {
            (input::scan_source(&mut *source, &mut pipeline, vec![&mut fabric])?, None)
        };
        let name = source.name().to_owned();
        input::note_if_no_mads(&name, &summary);
        let (first_time, last_frame) = (summary.first_time, summary.frames());
        fabric.finish();
        if pipeline.last_frame > Some(last_frame) {
            console::note(format_args!("{name}: the last frame is {last_frame}"));
        }
        let (stopped_early, damage) = (summary.stopped_early, summary.damage);
        let replay = Self { fabric, first_time, last_frame, name, stopped_early, damage };
        match miss {
            Some(miss) => Err(replay.not_found(miss)),
            None => Ok(replay),
        }
    }

    /// Whether there is subnet management. If not, says so.
    pub fn has_management(&self) -> bool {
        if !self.fabric.saw_management() {
            self.note("no subnet management: no SMP, and no SA record of nodes, ports or links");
        }
        self.fabric.saw_management()
    }

    /// Whether any node is known. If not, says why.
    pub fn has_nodes(&self) -> bool {
        let has_nodes = self.fabric.topology().nodes().len() > 0;
        if self.has_management() && !has_nodes {
            self.note("no node is known, since no NodeInfo or NodeRecord was answered");
        }
        has_nodes
    }

    pub fn warn_of_contradictions(&self) {
        let findings = self.fabric.contradictions();
        for finding in findings.iter().take(MAX_WARNINGS) {
            let text = words::contradiction(self.fabric.topology(), &finding.contradiction);
            let text = printable(&text);
            console::note(format_args!("{}: frame {}: {text}", self.name, finding.at.frame));
        }
        if let more @ 1.. = findings.len().saturating_sub(MAX_WARNINGS) {
            let more = words::count(more, "more contradiction");
            console::note(format_args!("{}: and {more}, which `maddump changes` lists", self.name));
        }
    }

    /// The error for something that the frames which were read do not show.
    pub fn not_found(&self, error: impl std::fmt::Display) -> anyhow::Error {
        if let Some(damage) = &self.damage {
            console::note(damage);
        }
        Usage::new(format_args!("{}: {}", self.place(), printable(&error.to_string()))).into()
    }

    /// Reports what was left out, and any damage to the file.
    pub fn conclude(self) -> Outcome {
        if let count @ 1.. = self.fabric.left_out() {
            self.note(&format!("left out {} past the model's limits", words::count(count, "item")));
        }
        if let count @ 1.. = self.fabric.unjudged_sweeps() {
            let sweeps = words::count(count, "sweep");
            self.note(&format!("{sweeps} came too fast for reach to be judged, so outages may have been more and shorter"));
        }
        self.damage.map_or(Ok(ExitCode::SUCCESS), |damage| Err(damage.into()))
    }

    pub fn note(&self, message: &str) {
        console::note(format_args!("{}: {message}", self.place()));
    }

    fn place(&self) -> String {
        let Self { name, last_frame, .. } = self;
        if self.stopped_early { format!("{name}, up to frame {last_frame}") } else { name.clone() }
    }
}
