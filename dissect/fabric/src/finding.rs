//! What a check has found.

use std::cmp::Reverse;
use std::fmt;
use std::ops::RangeInclusive;

use mad_dissect::fields::Datum;
use mad_dissect::source::Origins;
use mad_dissect::{Severity, Timestamp};
use serde::{Serialize, Serializer};

use crate::checks::Effect;
use crate::model::parties::Party;
use crate::model::{Fabric, Frames, Moment, NodeId, PortId};
use crate::words;

/// Equal failures, at any number of targets.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its place in the list, from 1.
    pub id: usize,
    /// The [`id`](Self::id) of the finding that this one follows from. That has no cause itself.
    pub caused_by: Option<usize>,
    /// How much it matters.
    pub severity: Severity,
    /// The name of its check's [`Kind`](crate::Kind).
    pub kind: &'static str,
    /// What happened, in a line.
    pub title: String,
    /// How often, and where to look.
    #[serde(flatten)]
    pub frames: Frames,
    /// The time of its first frame.
    #[serde(serialize_with = "epoch_time")]
    pub time: Option<Timestamp>,
    /// Where it happened, the worst hit first.
    pub targets: Vec<Place>,
    /// How many targets a document has cut from the list.
    pub targets_left_out: usize,
    /// What it means, and the first case in full.
    pub details: Vec<String>,
    /// What it accounts for, and in which frames.
    #[serde(skip)]
    pub(crate) effects: Vec<(Effect, RangeInclusive<u64>)>,
    /// Whether it is a gap in the input, in which a fault could hide.
    #[serde(skip)]
    pub(crate) leaves_doubt: bool,
}

/// As `frame.time_epoch` has it.
fn epoch_time<S: Serializer>(time: &Option<Timestamp>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(|time| Datum::Time(time.0).to_string()).serialize(serializer)
}

impl Finding {
    /// The count and frames follow from `targets`, and the kind from the check that returns it.
    pub(crate) fn new(
        severity: Severity,
        title: String,
        targets: impl IntoIterator<Item = Place>,
    ) -> Self {
        let (mut targets, mut frames) = (Vec::from_iter(targets), Frames::default());
        targets.sort_by_key(|place| Reverse(place.frames.count));
        targets.iter().for_each(|place| frames.merge(&place.frames));
        Self {
            id: 0,
            caused_by: None,
            time: frames.first_time,
            effects: Vec::new(),
            leaves_doubt: false,
            severity,
            kind: "",
            title,
            frames,
            targets,
            targets_left_out: 0,
            details: Vec::new(),
        }
    }

    /// A finding with both ends of each link as targets. Each link has a moment, and perhaps a note.
    pub(crate) fn of_links(
        severity: Severity,
        title: String,
        fabric: &Fabric,
        links: impl IntoIterator<Item = ([PortId; 2], Moment, Option<String>)>,
    ) -> Self {
        let (mut frames, mut places) = (Frames::default(), Vec::new());
        for ([near, far], at, note) in links {
            frames.add(at);
            places.extend([[near, far], [far, near]].map(|[end, peer]| {
                let peer = format!("to {}", words::port(fabric.topology(), peer));
                let note = note.iter().fold(peer, |peer, note| format!("{peer}, {note}"));
                Place::at_port(fabric, end, Frames::at(at)).noting(note)
            }));
        }
        Self::new(severity, title, places).happened(frames)
    }

    /// Sets the count and frames, where several targets share each event.
    pub(crate) fn happened(self, frames: Frames) -> Self {
        Self { time: frames.first_time, frames, ..self }
    }

    pub(crate) fn caused_by(self, caused_by: Option<usize>) -> Self {
        Self { caused_by, ..self }
    }

    /// Says that these effects, within these frames, follow from this finding.
    pub(crate) fn causing(
        mut self,
        effects: impl IntoIterator<Item = Effect>,
        frames: RangeInclusive<u64>,
    ) -> Self {
        self.effects.extend(effects.into_iter().map(|effect| (effect, frames.clone())));
        self
    }

    pub(crate) fn leaving_doubt(self) -> Self {
        Self { leaves_doubt: true, ..self }
    }

    /// Adds sentences to the details.
    pub(crate) fn explain(mut self, sentences: impl IntoIterator<Item: Into<String>>) -> Self {
        self.details.extend(sentences.into_iter().map(Into::into));
        self
    }
}

/// The share of a finding that falls on one target.
#[derive(Debug, Serialize, Default)]
#[non_exhaustive]
pub struct Place {
    /// The target.
    #[serde(flatten)]
    pub who: Who,
    /// Its port, if the finding is about one.
    pub port: Option<u64>,
    /// How often, and where to look.
    #[serde(flatten)]
    pub frames: Frames,
    /// What is particular to this target.
    pub note: Option<String>,
}

/// As in `leaf02 (route 0,1,5,3), frames 80, 323`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line(&Origins::default()))
    }
}

impl Place {
    /// As `Display` has it, with the file of each frame if there are several.
    pub fn line(&self, origins: &Origins) -> String {
        let port = self.port.map(|port| format!(" port {port}")).unwrap_or_default();
        let (target, frames) = (format!("{}{port}", self.who), &self.frames.earliest);
        let comma = if target.is_empty() { "" } else { ", " };
        let noun = if frames.len() == 1 { "frame" } else { "frames" };
        let mut line = format!("{target}{comma}{noun} {}", origins.cite_all(frames, ", "));
        if let more @ 1.. = self.frames.count.saturating_sub(frames.len() as u64) {
            line += &format!(" and {more} more");
        }
        self.note.iter().fold(line, |line, note| format!("{line}: {note}"))
    }
}

/// A party, with the name that the capture reveals for it.
#[derive(Debug, Serialize, Clone, Default)]
#[non_exhaustive]
pub struct Who {
    /// The node's name, which is not escaped, or its GUID.
    pub name: Option<String>,
    /// How the packets address it.
    pub address: Option<String>,
    /// The node, if it is known.
    #[serde(skip)]
    pub node: Option<NodeId>,
}

impl Place {
    pub(crate) fn at_node(fabric: &Fabric, node: NodeId, frames: Frames) -> Self {
        Self { who: Who::node(fabric, node), frames, ..Self::default() }
    }

    pub(crate) fn at_port(fabric: &Fabric, port: PortId, frames: Frames) -> Self {
        Self { port: Some(port.number.into()), ..Self::at_node(fabric, port.node, frames) }
    }

    pub(crate) fn noting(self, note: impl Into<Option<String>>) -> Self {
        Self { note: note.into(), ..self }
    }
}

impl Who {
    pub(crate) fn node(fabric: &Fabric, node: NodeId) -> Self {
        Self { name: Some(fabric.topology().label(node)), address: None, node: Some(node) }
    }

    /// Whoever had an address at `frame`.
    pub(crate) fn party(fabric: &Fabric, party: &Party, frame: u64) -> Self {
        let node = party.node(fabric, frame).map(|node| Self::node(fabric, node));
        let recalled =
            || Self { name: party.recall(fabric, frame).map(|it| it.label()), ..Self::default() };
        Self { address: Some(party.to_string()), ..node.unwrap_or_else(recalled) }
    }
}

impl fmt::Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, &self.address) {
            (Some(name), Some(address)) => write!(f, "{name} ({address})"),
            (Some(only), None) | (None, Some(only)) => f.write_str(only),
            (None, None) => Ok(()),
        }
    }
}
