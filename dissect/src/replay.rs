//! Builds the fabric that a capture reveals, for `topology`, `changes` and `trace`.

use std::path::{Path, PathBuf};

use crate::SCHEMA;
use crate::console::{self, Outcome};
use crate::reading::{At, Files, Reading};
use anyhow::Context;
use mad_dissect::Pipeline;
use mad_dissect::fields::text::printable;
use mad_dissect::source::{self, Input};
use mad_fabric::model::{Fabric, is_netdiscover};
use mad_fabric::words;

/// Contradictions that a command repeats on standard error.
const MAX_WARNINGS: usize = 5;

const NO_TOPOLOGY: &str =
    "is neither a capture nor a topology as ibnetdiscover prints it without -l, -p, -H, -S or -R";

/// A fabric, as a capture leaves it.
pub struct Replay {
    pub fabric: Fabric,
    pub reading: Reading,
}

impl Replay {
    /// Feeds the files to a fabric that has seen nothing yet.
    pub fn of(paths: &[PathBuf], at: &At, fabric: Fabric) -> anyhow::Result<Self> {
        Self::of_files(Files::open(paths)?, at, fabric)
    }

    /// The same for one file, which may also be ibnetdiscover's text.
    pub fn of_capture_or_text(path: &Path, fabric: Fabric) -> anyhow::Result<Self> {
        let (mut input, mut is_topology) = (Input::open(path)?.decompressed()?, false);
        if source::is_text(input.head()?) {
            let start;
            (start, input) = input.preview()?;
            is_topology = is_netdiscover(&start);
        }
        let name = input.name().to_owned();
        if !is_topology {
            let replay = source::identify(&SCHEMA, input)
                .map_err(anyhow::Error::from)
                .and_then(|it| Self::of_files(Files::One(it), &At::default(), fabric));
            return replay.map_err(|error| match error.downcast_ref().map(source::Error::cause) {
                Some(source::Cause::Text | source::Cause::NotACapture) => {
                    anyhow::anyhow!("{name}: {NO_TOPOLOGY}")
                }
                _ => error,
            });
        }
        let printed = Fabric::from_netdiscover(&input.into_text()?).context(name.clone())?;
        Ok(Self {
            fabric: printed.with_background(fabric.topology().background().clone()),
            reading: Reading { name, summary: Default::default(), origins: Default::default() },
        })
    }

    fn of_files(files: Files, at: &At, fabric: Fabric) -> anyhow::Result<Self> {
        let mut fabric = fabric.with_origins(files.origins());
        let reading = Reading::of(files, at, Pipeline::new(&SCHEMA), vec![&mut fabric])?;
        fabric.finish();
        Ok(Self { fabric, reading })
    }

    /// Whether there is subnet management. If not, says so.
    pub fn has_management(&self) -> bool {
        if !self.fabric.saw_management() {
            self.reading
                .note("no subnet management: no SMP, and no SA record of nodes, ports or links");
        }
        self.fabric.saw_management()
    }

    /// Whether any node is known. If not, says why.
    pub fn has_nodes(&self) -> bool {
        let has_nodes = self.fabric.topology().nodes().len() > 0;
        if self.has_management() && !has_nodes {
            self.reading.note("no node is known, since no NodeInfo or NodeRecord was answered");
        }
        has_nodes
    }

    pub fn warn_of_contradictions(&self) {
        let findings = self.fabric.contradictions();
        for finding in findings.iter().take(MAX_WARNINGS) {
            let text = words::contradiction(self.fabric.topology(), &finding.contradiction);
            let text = printable(&text);
            console::note(format_args!(
                "{}: frame {}: {text}",
                self.reading.name,
                self.reading.origins.cite(finding.at.frame)
            ));
        }
        if let more @ 1.. = findings.len().saturating_sub(MAX_WARNINGS) {
            let more = words::count(more, "more contradiction");
            // That command takes two files to compare them.
            let lister = if self.reading.origins.files().is_empty() { "changes" } else { "report" };
            let name = &self.reading.name;
            console::note(format_args!("{name}: and {more}, which `maddump {lister}` lists"));
        }
    }

    /// Reports what was left out, and any damage to the file.
    pub fn conclude(self) -> Outcome {
        self.reading.note_left_out(self.fabric.left_out());
        if let count @ 1.. = self.fabric.unjudged_sweeps() {
            let sweeps = words::count(count, "sweep");
            self.reading.note(&format!("{sweeps} came too fast for reach to be judged, so outages may have been more and shorter"));
        }
        self.reading.conclude()
    }
}
