//! Which finding explains what, so that later checks can put their findings beneath it.

use std::ops::RangeInclusive;

use foldhash::HashMap;
use mad_dissect::Severity;

use crate::Finding;
use crate::model::{NodeId, PortId};

/// Something that a finding can account for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    /// The node cannot be reached, or does not answer.
    Lost(NodeId),
    /// The port fell, is not Active, cannot be reached, or leads to nothing that answers.
    PortTrouble(PortId),
    /// The node reports that one of its links changed.
    LinkTrap(NodeId),
    /// The node is alive, and drops some requests on purpose.
    DropsRequests(NodeId),
    /// The node, or a port of it, shares its GUID with another.
    Duplicated(NodeId),
    /// Traps, SA requests and polls of a manager get no answer.
    ManagerSilent,
}

/// The effects of the findings so far, each with the frames in which it is to be expected.
#[derive(Default)]
pub struct Causes(HashMap<Effect, Vec<(RangeInclusive<u64>, usize)>>);

impl Causes {
    /// What an effect explains is put down to that effect's own cause. A note explains nothing, so
    /// that no error hides beneath one.
    pub fn add(&mut self, finding: &mut Finding) {
        if finding.severity == Severity::Note && finding.caused_by.is_none() {
            return;
        }
        let cause = finding.caused_by.unwrap_or(finding.id);
        for (effect, frames) in std::mem::take(&mut finding.effects) {
            self.0.entry(effect).or_default().push((frames, cause));
        }
    }

    /// The ID of the first finding that accounts for `effect` at `frame`.
    pub fn of(&self, effect: Effect, frame: u64) -> Option<usize> {
        let causes = self.0.get(&effect)?;
        causes.iter().find(|(frames, _)| frames.contains(&frame)).map(|&(_, cause)| cause)
    }
}
