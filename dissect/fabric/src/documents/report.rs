//! The report as text, JSON and HTML.
//!
//! One [`Report`] holds a diagnosis in words and figures. JSON is that value as it stands, and the
//! text and the page lay it out.

mod charts;
mod findings;
mod html;
mod statistics;
mod text;

use hashlink::LinkedHashMap;
use mad_dissect::Timestamp;
use mad_dissect::output::json::printable;
use mad_dissect::output::line::Clock;
use mad_dissect::source::Origins;
use maud::Markup;
use serde::Serialize;

use super::json::cited;
use super::times::Times;
use super::{Marks, picture};
use crate::model::Topology;
use crate::model::rows::Id;
use crate::words::{Nanos, count};
use crate::{CheckResult, Diagnosis, Who};
use findings::Findings;
use statistics::Statistics;

/// Findings and groups are worth this many times the rows of another list.
const LONG_LIST: usize = 5;

/// What a report says of how it was asked for.
#[derive(Default)]
pub struct Options {
    /// The capture's name.
    pub file: String,
    /// The last frame that was read, if the capture has more.
    pub up_to: Option<u64>,
    /// The text of the filter.
    pub filter: Option<String>,
    /// The name of the field that requests are grouped by.
    pub by: Option<String>,
    /// Rows of each list.
    pub limit: usize,
    /// How the text and the page show times.
    pub clock: Clock,
    /// The time of the capture's first frame.
    pub start: Timestamp,
}

/// A diagnosis, ready to be printed.
#[derive(Serialize)]
pub struct Report {
    file: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<String>,
    #[serde(skip)]
    origins: Origins,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    up_to: Option<u64>,
    frames: u64,
    mads: u64,
    duration: Option<Nanos>,
    #[serde(skip)]
    start: Option<String>,
    healthy: bool,
    verdict: String,
    #[serde(skip)]
    summary: String,
    #[serde(skip)]
    coverage: Vec<String>,
    checks: Vec<CheckResult>,
    #[serde(flatten)]
    findings: Findings,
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
    sends: Option<u32>,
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

impl Report {
    /// Lays out a diagnosis.
    pub fn new(mut diagnosis: Diagnosis, options: Options) -> Self {
        let findings = std::mem::take(&mut diagnosis.verdict.findings);
        let picture = picture(&diagnosis.fabric, &Marks::of(&findings, &diagnosis.fabric));
        let start = Times::new(&options.clock, options.start).start();

        let (counts, origins) = (&diagnosis.statistics, diagnosis.fabric.origins());
        let unanswered = counts.unanswered.entries.iter().map(|it| Unanswered {
            frame: it.frame,
            operation: it.operation.to_string(),
            sends: it.sends,
            target: who(&diagnosis, it.target, it.frame),
        });
        let errors = counts.errors.entries.iter().map(|it| Failed {
            frame: it.frame,
            status: it.status.0,
            meaning: it.status.in_words(Some(it.operation.protocol)).to_string(),
            request_frame: it.request_frame,
            operation: it.operation.to_string(),
            target: who(&diagnosis, it.target, it.frame),
        });
        Self {
            frames: counts.frames,
            mads: counts.mads,
            duration: counts.has_times.then_some(Nanos(diagnosis.requests.clock.elapsed())),
            healthy: diagnosis.verdict.is_healthy,
            start: start.filter(|_| counts.has_dates && is_recorded(options.start)),
            findings: Findings::new(findings, &options, origins),
            unanswered: unanswered.collect(),
            unanswered_left_out: counts.unanswered.left_out,
            errors: errors.collect(),
            errors_left_out: counts.errors.left_out,
            statistics: Statistics::new(&diagnosis, &options),
            notes: notes(&diagnosis),
            picture,
            verdict: [&[diagnosis.verdict.summary.clone()], &diagnosis.verdict.coverage[..]]
                .concat()
                .join(" "),
            summary: diagnosis.verdict.summary,
            coverage: diagnosis.verdict.coverage,
            checks: diagnosis.verdict.checks,
            file: options.file,
            files: origins.files().into(),
            origins: origins.clone(),
            filter: options.filter,
            up_to: options.up_to,
        }
    }

    /// One object, on one line.
    pub fn json(&self) -> String {
        let text = match self.files[..] {
            [] => serde_json::to_string(self),
            _ => serde_json::to_value(self).map(|it| cited(it, &self.origins).to_string()),
        };
        printable(text.expect("a report has only strings as keys") + "\n")
    }

    /// As in `852 MADs in 3.66s from 2026-12-29 13:05:02 UTC`.
    fn extent(&self) -> String {
        let among = if self.frames > self.mads {
            format!(" among {} frames", self.frames)
        } else {
            String::new()
        };
        let filter = self.filter.as_ref().map(|filter| format!(", narrowed to {filter}"));
        let start = self.start.as_ref().map(|start| format!(" from {start}")).unwrap_or_default();
        let duration = self.duration.map(|it| format!(" in {it}")).unwrap_or_default();
        let up_to = self.up_to.map(|frame| format!(", up to frame {}", self.origins.cite(frame)));
        let up_to = up_to.unwrap_or_default();
        format!(
            "{}{among}{duration}{start}{up_to}{}",
            count(self.mads, "MAD"),
            filter.unwrap_or_default()
        )
    }

    /// The heading of the statistics.
    fn requests_heading(&self) -> &'static str {
        if self.duration.is_some() { "Where the time went" } else { "The requests" }
    }

    /// The traffic that the capture lacks, each with the checks that need it.
    fn gaps(&self) -> impl Iterator<Item = (&'static str, String)> {
        let mut gaps = LinkedHashMap::<_, Vec<_>>::new();
        for (needs, kind) in self.checks.iter().filter_map(|it| Some((it.needs?, it.kind))) {
            gaps.entry(needs).or_insert_with(Vec::new).push(kind);
        }
        gaps.into_iter().map(|(needs, kinds)| (needs, kinds.join(", ")))
    }
}

/// A file has the time 0 for a packet that came without one.
fn is_recorded(time: Timestamp) -> bool {
    time != Timestamp(0)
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

/// Who had an address at `frame`.
fn who(diagnosis: &Diagnosis, party: Option<Id>, frame: u64) -> Option<Who> {
    Some(Who::party(&diagnosis.fabric, diagnosis.requests.parties.party(party)?, frame))
}

fn notes(
    Diagnosis { statistics: counts, requests, left_out, fabric, .. }: &Diagnosis,
) -> Vec<String> {
    let notes = [
        (counts.in_flight, "request", "still in flight when the capture ended"),
        (
            fabric.unjudged_sweeps(),
            "sweep",
            "too quick for reach to be judged, so outages may have been more and shorter",
        ),
        (counts.unasked, "response", "whose request is not in the capture"),
        (counts.duplicates, "packet", "captured twice, and counted once"),
        (requests.clock_jumps, "place", "where the clock goes back, as in joined files"),
        (requests.evicted, "request", "not followed to the end, to keep memory bounded"),
        (
            *left_out,
            "record",
            "of counters, parties or the fabric left out, to keep memory bounded",
        ),
    ];
    let notes = notes.into_iter().filter(|&(number, ..)| number > 0);
    let notes = notes.map(|(number, noun, what)| format!("{} {what}.", count(number, noun)));
    notes.chain(background(fabric.topology())).collect()
}

fn background(topology: &Topology) -> Option<String> {
    let source = topology.background().source()?;
    let start = topology.assumed_route_start().map(|it| {
        format!(
            " Directed routes are taken to start at {}; --route-start changes that.",
            it.label()
        )
    });
    let start = start.unwrap_or_default();
    Some(format!(
        "Names that the input does not give are from {source}, and may be out of date.{start}"
    ))
}
