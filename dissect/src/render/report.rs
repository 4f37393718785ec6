//! The report as text, JSON and HTML, and the findings of `check`.
//!
//! One [`Document`] holds the report in words and figures. JSON is that document as it stands, and
//! the text and the page lay it out.

mod advice;
mod charts;
pub mod check;
mod fabric;
mod findings;
mod html;
mod statistics;
mod text;

use std::fmt;
use std::time::Duration;

use mad_codec::{Mad, MadView, write_duration};
use maud::Markup;
use serde::Serialize;

use super::fabric::words::count;
use crate::describe::summary::push_mad_operation;
use crate::track::fabric::{Fabric, NodeId};
use crate::track::report::{Id, Operation, Report};
use findings::{Finding, Severity};
use statistics::Statistics;

/// Findings and groups are worth this many times the rows of another list.
const LONG_LIST: usize = 5;

/// What the command line adds to a report.
pub struct Options {
    pub file: String,
    pub filter: Option<String>,
    pub by: Option<String>,
    /// Rows of each list.
    pub limit: usize,
    pub show_keys: bool,
    /// Why the file could not be read to its end.
    pub damage: Option<String>,
}

#[derive(Serialize)]
pub struct Document {
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter: Option<String>,
    frames: u64,
    mads: u64,
    duration: Nanos,
    healthy: bool,
    verdict: String,
    findings: Vec<Finding>,
    findings_left_out: usize,
    unanswered: Vec<Unanswered>,
    unanswered_left_out: u64,
    errors: Vec<Failed>,
    errors_left_out: u64,
    statistics: Statistics,
    /// What limits the report, or the capture.
    notes: Vec<String>,
    #[serde(skip)]
    picture: Option<Markup>,
}

#[derive(Serialize)]
struct Unanswered {
    frame: u64,
    operation: String,
    sends: u32,
    target: Option<Who>,
}

#[derive(Serialize)]
struct Failed {
    frame: u64,
    status: u16,
    meaning: String,
    request_frame: Option<u64>,
    operation: String,
    target: Option<Who>,
}

/// A party, with the name that the capture reveals for it.
#[derive(Serialize, Clone, Default)]
struct Who {
    /// From the wire.
    name: Option<String>,
    address: Option<String>,
    #[serde(skip)]
    node: Option<NodeId>,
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

/// A length of time, which JSON has in seconds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Nanos(u64);

impl Serialize for Nanos {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.0 as f64 / 1e9)
    }
}

impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_duration(Duration::from_nanos(self.0), f)
    }
}

/// What a document is made from.
struct Sources<'a> {
    report: &'a Report,
    fabric: &'a Fabric,
    options: &'a Options,
}

impl Sources<'_> {
    /// Who had an address at `frame`.
    fn who(&self, id: Option<Id>, frame: u64) -> Option<Who> {
        let party = &self.report.parties.get(id)?.party;
        let node = party.node(Some(self.fabric), frame);
        Some(Who {
            address: Some(party.to_string()),
            ..node.map(|node| self.node(node)).unwrap_or_default()
        })
    }

    fn node(&self, node: NodeId) -> Who {
        Who { name: Some(self.fabric.topology().label(node)), address: None, node: Some(node) }
    }
}

fn operation_name(Operation { protocol, method, attr_id }: Operation) -> String {
    let header = Mad::new(protocol, method, attr_id).encode().unwrap_or_default();
    let mut name = String::new();
    push_mad_operation(&MadView::lenient(&header), &mut name);
    name
}

impl Document {
    pub fn new(report: &Report, fabric: &Fabric, options: Options) -> Self {
        let sources = Sources { report, fabric, options: &options };
        let mut findings = findings::all(&sources);
        let verdict = verdict(&findings, &sources);
        let healthy =
            report.counts.selected > 0 && findings.iter().all(|it| it.severity == Severity::Note);
        let picture = fabric::picture(&findings, &sources);
        let findings_left_out = cap(&mut findings, options.limit.saturating_mul(LONG_LIST));
        findings
            .iter_mut()
            .for_each(|it| it.targets_left_out = cap(&mut it.targets, options.limit));

        // Naming an operation takes a whole MAD, and a list has thousands of a few.
        let mut names = foldhash::HashMap::default();
        let mut name =
            |operation| names.entry(operation).or_insert_with(|| operation_name(operation)).clone();
        let unanswered = report.unanswered.entries.iter().map(|it| Unanswered {
            frame: it.frame,
            operation: name(it.operation),
            sends: it.sends,
            target: sources.who(it.target, it.frame),
        });
        let unanswered = unanswered.collect();
        let errors = report.errors.entries.iter().map(|it| Failed {
            frame: it.frame,
            status: it.status.0,
            meaning: it.status.in_words(Some(it.operation.protocol)).to_string(),
            request_frame: it.request_frame,
            operation: name(it.operation),
            target: sources.who(it.target, it.frame),
        });
        Self {
            frames: report.counts.frames,
            mads: report.counts.mads,
            duration: Nanos(report.duration),
            healthy,
            verdict,
            findings,
            findings_left_out,
            unanswered,
            unanswered_left_out: report.unanswered.left_out,
            errors: errors.collect(),
            errors_left_out: report.errors.left_out,
            statistics: Statistics::new(&sources),
            notes: notes(report),
            picture,
            file: options.file,
            filter: options.filter,
        }
    }

    /// As in `852 MADs in 3.66s`.
    fn extent(&self) -> String {
        let among = if self.frames > self.mads {
            format!(" among {} frames", self.frames)
        } else {
            String::new()
        };
        let filter = self.filter.as_ref().map(|filter| format!(", narrowed to {filter}"));
        format!(
            "{}{among} in {}{}",
            count(self.mads, "MAD"),
            self.duration,
            filter.unwrap_or_default()
        )
    }
}

/// Cuts a list to `limit`, and returns how many entries that left out.
fn cap<T>(list: &mut Vec<T>, limit: usize) -> usize {
    let left_out = list.len().saturating_sub(limit);
    list.truncate(limit);
    left_out
}

fn more(left_out: usize) -> Option<String> {
    (left_out > 0).then(|| format!("and {left_out} more; --limit shows them"))
}

fn verdict(findings: &[Finding], sources: &Sources) -> String {
    let Report { counts, is_filtered, .. } = sources.report;
    let of = |severity: Severity| {
        let found = findings.iter().filter(|finding| finding.severity == severity).count();
        (found > 0).then(|| count(found, severity.name()))
    };
    match ([Severity::Error, Severity::Warning].map(of), counts.mads, counts.selected) {
        ([Some(errors), Some(warnings)], ..) => format!("{errors} and {warnings}."),
        ([Some(only), None] | [None, Some(only)], ..) => format!("{only}."),
        (_, 0, _) => "The capture has no MADs, so there is nothing to judge.".into(),
        (_, _, 0) => "No MAD matches the filter, so there is nothing to judge.".into(),
        _ if *is_filtered => "What the filter matches looks healthy.".into(),
        _ => "The capture looks healthy: nothing went wrong.".into(),
    }
}

fn notes(report: &Report) -> Vec<String> {
    let counts = &report.counts;
    let notes = [
        (counts.in_flight, "request", "still in flight when the capture ended"),
        (counts.unasked, "response", "whose request is not in the capture"),
        (counts.duplicates, "packet", "captured twice, and counted once"),
        (counts.clock_jumps, "place", "where the clock goes back, as in joined files"),
        (
            counts.evicted,
            "request",
            "counted as unanswered without further wait, to keep memory bounded",
        ),
        (
            counts.untracked,
            "record",
            "of counters, parties or the fabric left out, to keep memory bounded",
        ),
    ];
    let notes = notes.into_iter().filter(|&(number, ..)| number > 0);
    notes.map(|(number, noun, what)| format!("{} {what}.", count(number, noun))).collect()
}
