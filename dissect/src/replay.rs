//! Builds the fabric that a capture reveals, for `topology`, `changes` and `trace`.

use std::path::Path;

use crate::SCHEMA;
use crate::console::{self, Outcome};
use crate::reading::{At, Reading};
use mad_dissect::Pipeline;
use mad_dissect::fields::text::printable;
use mad_fabric::model::{Fabric, Model};
use mad_fabric::words;

/// Contradictions that a command repeats on standard error.
const MAX_WARNINGS: usize = 5;

/// A fabric, as a capture leaves it.
pub struct Replay {
    pub fabric: Fabric,
    pub reading: Reading,
}

impl Replay {
    pub fn of(path: &Path, at: At, models: &[Model]) -> anyhow::Result<Self> {
        let mut fabric = Fabric::new(models);
        let reading = Reading::of(path, at, Pipeline::new(&SCHEMA), vec![&mut fabric])?;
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
                self.reading.name, finding.at.frame
            ));
        }
        if let more @ 1.. = findings.len().saturating_sub(MAX_WARNINGS) {
            let more = words::count(more, "more contradiction");
            console::note(format_args!(
                "{}: and {more}, which `maddump changes` lists",
                self.reading.name
            ));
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
