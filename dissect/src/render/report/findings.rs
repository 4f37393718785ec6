//! Puts each finding in words, and ranks them.

use std::cmp::Reverse;

use hashlink::LinkedHashMap;
use mad_codec::ib::cm::{CmRep, CmReq, RejectReason};
use mad_codec::ib::common::TrapNumber;
use mad_codec::{Attribute, MadView, Method, Protocol};
use serde::Serialize;

use super::{Nanos, Sources, Who, advice, count, fabric, operation_name};
use crate::describe::summary::{part, push_mad_details, push_mad_operation};
use crate::track::report::{
    self, Case, Cause, Evidence, Kept, MAX_FRAMES, Operation, Refusal, Silence,
};

#[derive(Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub(super) enum Severity {
    Error,
    Warning,
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// Worst first.
#[derive(Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    DamagedFile,
    DuplicateAddress,
    Unreachable,
    Unanswered,
    ConnectionTimedOut,
    PortFell,
    ConnectionRejected,
    ErrorStatus,
    TransferFailed,
    DamagedPacket,
    CounterRose,
    Trap,
    Retry,
    Contradiction,
    Other,
}

#[derive(Serialize)]
pub(super) struct Finding {
    pub severity: Severity,
    pub kind: Kind,
    pub title: String,
    pub count: u64,
    pub frames: Vec<u64>,
    pub targets: Vec<Place>,
    pub targets_left_out: usize,
    /// What it means, and the first case in full.
    pub details: Vec<String>,
}

/// The share of a finding that falls on one target.
#[derive(Serialize)]
pub(super) struct Place {
    #[serde(flatten)]
    pub who: Who,
    pub port: Option<u64>,
    pub count: u64,
    pub frames: Vec<u64>,
    pub note: Option<String>,
}

impl Finding {
    /// The count and frames follow from `targets`.
    pub fn new(severity: Severity, kind: Kind, title: String, mut targets: Vec<Place>) -> Self {
        targets.sort_by_key(|place| Reverse(place.count));
        Self {
            severity,
            kind,
            title,
            count: targets.iter().map(|place| place.count).sum(),
            frames: first_frames(targets.iter().flat_map(|place| &place.frames)),
            targets,
            targets_left_out: 0,
            details: Vec::new(),
        }
    }
}

impl Place {
    pub fn at(who: Who, frame: u64, count: u64) -> Self {
        Self { who, port: None, count, frames: vec![frame], note: None }
    }

    pub fn add(&mut self, frame: u64) {
        self.count += 1;
        self.frames.extend((self.frames.len() < MAX_FRAMES).then_some(frame));
    }

    /// As in `leaf02 (route 0,1,5,3), frames 80, 323`.
    pub fn line(&self) -> String {
        let mut line = self.who.to_string();
        line.extend(self.port.map(|port| format!(" port {port}")));
        let frames: Vec<_> = self.frames.iter().map(u64::to_string).collect();
        let noun = if self.count == 1 || frames.len() == 1 { "frame" } else { "frames" };
        part(&mut line, 0, ", ", |line| line.extend([noun, " ", &frames.join(", ")]));
        if let more @ 1.. = self.count.saturating_sub(frames.len() as u64) {
            line += &format!(" and {more} more");
        }
        line.extend(self.note.iter().flat_map(|note| [": ", note]));
        line
    }
}

fn first_frames<'a>(frames: impl Iterator<Item = &'a u64>) -> Vec<u64> {
    let frames: std::collections::BTreeSet<_> = frames.copied().collect();
    frames.into_iter().take(MAX_FRAMES).collect()
}

/// Worst first.
pub(super) fn all(sources: &Sources) -> Vec<Finding> {
    let mut findings: Vec<_> =
        sources.report.findings.iter().map(|it| worded(it, sources)).collect();
    findings.extend(fabric::findings(sources));
    if let Some(damage) = &sources.options.damage {
        let title = "the file is damaged, and the report covers only what comes before".into();
        let finding = Finding::new(Severity::Error, Kind::DamagedFile, title, Vec::new());
        findings.push(Finding { count: 1, details: vec![damage.clone()], ..finding });
    }
    findings.sort_by_key(|it| (it.severity, it.kind, Reverse(it.count)));
    findings
}

fn worded(finding: &report::Finding, sources: &Sources) -> Finding {
    let (severity, kind, title) = headline(finding);
    let mut worded = Finding::new(severity, kind, title, places(finding, sources));
    let (first, _) = &finding.cases[0];
    worded.details.extend(advice::meaning(finding, sources.report));
    worded.details.extend(example(first, sources.options.show_keys));
    worded.details.extend(fabric::refused_change(first, sources));
    worded.details.extend(advice::from_evidence(finding.cause, &first.evidence));
    worded
}

fn headline(finding: &report::Finding) -> (Severity, Kind, String) {
    use Severity::{Error, Note, Warning};
    let cases = || finding.cases.iter().map(|(case, _)| case);
    let total: u64 = cases().map(|case| case.count).sum();
    let operation = cases().next().and_then(|first| first.key.operation);
    let operation =
        operation.filter(|&first| cases().all(|case| case.key.operation == Some(first)));
    // As in `2 SubnGet(PortInfo) requests`.
    let named = |noun: &str| match operation {
        Some(operation) => count(total, &format!("{} {noun}", operation_name(operation))),
        None => count(total, noun),
    };
    let (attempts, was) =
        (count(total, "connection attempt"), if total == 1 { "was" } else { "were" });
    match finding.cause {
        Cause::Unanswered(_) if operation.is_some_and(sets_up_connection) => {
            let message = operation.map(operation_name).unwrap_or_default();
            (
                Error,
                Kind::ConnectionTimedOut,
                format!("{attempts} timed out: the {message} got no answer"),
            )
        }
        Cause::Unanswered(silence) => {
            let severity = if silence == Some(Silence::ToThisKind) { Warning } else { Error };
            (severity, Kind::Unanswered, format!("{} got no answer", named("request")))
        }
        Cause::Status(status) => {
            let meaning = status.in_words(operation.map(|it| it.protocol));
            let noun = if operation.is_some_and(|it| it.method.is_response()) {
                "response"
            } else {
                "request"
            };
            let severity = if status.is_redirect() {
                Note
            } else if advice::is_routine(status, operation) {
                Warning
            } else {
                Error
            };
            (
                severity,
                Kind::ErrorStatus,
                format!("{} failed: {meaning} (status {status})", named(noun)),
            )
        }
        Cause::Refused(Refusal::Connection(RejectReason::Timeout)) => (
            Error,
            Kind::ConnectionTimedOut,
            format!("{attempts} {was} given up: timeout (reason 4)"),
        ),
        Cause::Refused(refusal) => {
            let (what, why) = match refusal {
                Refusal::Connection(it) => (attempts, format!("{it} (reason {})", u16::from(it))),
                Refusal::Lookup(it) => {
                    (count(total, "SIDR service lookup"), format!("{it} (status {})", u8::from(it)))
                }
                Refusal::AlternatePath(it) => {
                    (count(total, "alternate path"), format!("{it} (status {})", u8::from(it)))
                }
            };
            (Error, Kind::ConnectionRejected, format!("{what} {was} rejected: {why}"))
        }
        Cause::Resent { postponed } => {
            let what = if postponed {
                "kept waiting by the target"
            } else {
                "resent before an answer arrived"
            };
            let severity = if cases().any(|case| case.amount > 0) { Warning } else { Note };
            (severity, Kind::Retry, format!("{} {was} {what}", named("request")))
        }
        Cause::Transfer { cut_off: true, .. } => (
            Note,
            Kind::TransferFailed,
            format!("{} {was} unfinished when the capture ended", named("RMPP transfer")),
        ),
        Cause::Transfer { ending, .. } => {
            let severity = if ending.is_fabric_fault() { Error } else { Warning };
            (severity, Kind::TransferFailed, format!("{} {was} {ending}", named("RMPP transfer")))
        }
        Cause::SegmentsResent => {
            (Warning, Kind::Retry, format!("{} {was} resent", named("RMPP segment")))
        }
        Cause::Trap(number) => {
            let is_forwarded = operation.is_some_and(|it| it.method == Method::Report);
            let what = count(total, if is_forwarded { "event report" } else { "trap" });
            let is_subnets = operation.is_some_and(|it| {
                matches!(
                    it.protocol,
                    Protocol::Subn | Protocol::SubnAdm | Protocol::OpaSubn | Protocol::OpaSubnAdm
                )
            });
            let (severity, event) = match number.map(|number| (number, TrapNumber::from(number))) {
                None => (Warning, "an event of the vendor's".into()),
                Some((number, trap)) if !is_subnets || matches!(trap, TrapNumber::Other(_)) => {
                    (Warning, format!("number {number}"))
                }
                Some((number, trap)) => (
                    if advice::is_news(trap) { Note } else { Warning },
                    format!("{trap} (trap {number})"),
                ),
            };
            (severity, Kind::Trap, format!("{what}: {event}"))
        }
        Cause::CounterRose(name) => (
            Warning,
            Kind::CounterRose,
            format!("the error counter {name} rose on {}", count(finding.cases.len(), "port")),
        ),
        Cause::Damaged { by_snap_length: true } => (
            Note,
            Kind::DamagedPacket,
            format!("{} {was} cut short by the capture's snap length", count(total, "frame")),
        ),
        Cause::Damaged { .. } => {
            (Warning, Kind::DamagedPacket, format!("{} {was} damaged", count(total, "frame")))
        }
        Cause::WrongCrc => {
            (Warning, Kind::DamagedPacket, format!("{} had a wrong ICRC", count(total, "MAD")))
        }
        Cause::Other => (
            Error,
            Kind::Other,
            format!("{} of more kinds than a report tells apart", count(total, "failure")),
        ),
    }
}

fn sets_up_connection(operation: Operation) -> bool {
    operation.protocol == Protocol::CommMgt && [CmReq::ID, CmRep::ID].contains(&operation.attr_id)
}

/// One place for each target and port, whatever the requests were.
fn places(finding: &report::Finding, sources: &Sources) -> Vec<Place> {
    let mut shares: LinkedHashMap<_, Vec<_>> = LinkedHashMap::new();
    for share @ (case, _) in &finding.cases {
        shares.entry((case.key.target, case.key.port)).or_insert_with(Vec::new).push(share);
    }
    let place = |shares: Vec<&(Case, Option<u64>)>| {
        let (first, last_answer) = shares[0];
        let mut whole = first.clone();
        for (case, _) in &shares[1..] {
            whole.count += case.count;
            whole.amount = whole.amount.saturating_add(case.amount);
            whole.longest = whole.longest.max(case.longest);
        }
        let mut notes: Vec<_> = progress(&whole).into_iter().collect();
        notes.extend(last_answer.map(|frame| format!("its last answer is frame {frame}")));
        if matches!(finding.cause, Cause::Unanswered(_)) {
            notes.extend(fabric::last_to_answer(first, sources));
        }
        Place {
            who: sources.who(first.key.target, first.frames[0]).unwrap_or_default(),
            port: first.key.port,
            count: whole.count,
            frames: first_frames(shares.iter().flat_map(|(case, _)| &case.frames)),
            note: (!notes.is_empty()).then(|| notes.join("; ")),
        }
    };
    let mut places: Vec<_> = shares.into_iter().map(|(_, shares)| place(shares)).collect();
    places.sort_by_key(|place| place.frames[0]);
    places
}

/// How far a counter rose, or how long a requester kept trying.
fn progress(case: &Case) -> Option<String> {
    let (longest, sends) = (Nanos(case.longest), case.amount.saturating_add(1));
    Some(match (case.key.cause, &case.evidence, case.count) {
        (_, Evidence::Rise(rise), _) if rise.to.checked_sub(rise.from) == Some(case.amount) => {
            format!("{} → {}", rise.from, rise.to)
        }
        (_, Evidence::Rise(_), _) => {
            format!("by {} in all, and was cleared in between", case.amount)
        }
        (Cause::Resent { .. }, Evidence::None, _) => {
            "resent although its answer had been captured".into()
        }
        (Cause::Resent { .. }, ..) if case.amount == 0 => format!("answered after up to {longest}"),
        (Cause::Resent { .. }, _, 1) => {
            format!("sent {sends} times, answered after {longest}")
        }
        (Cause::Resent { .. }, ..) => {
            format!("{}, answered after up to {longest}", count(case.amount, "resend"))
        }
        _ if case.amount == 0 => return None,
        (_, _, 1) => format!("sent {sends} times in {longest}"),
        _ => count(case.amount, "resend"),
    })
}

/// The first case, as the listing would show it.
fn example(case: &Case, show_keys: bool) -> Vec<String> {
    let frame = case.frames[0];
    let summary = |kept: &Kept| {
        let (frame, bytes) = (kept.frame, kept.bytes());
        let mad = MadView::lenient(&bytes);
        // Logs name a request by its TID, but a connection by its communication IDs.
        let mut line = match (mad.protocol(), mad.method()) {
            (Protocol::CommMgt, _) | (_, Method::Trap) => format!("Frame {frame}: "),
            _ => format!("Frame {frame}, TID {:#x}: ", mad.tid()),
        };
        push_mad_operation(&mad, &mut line);
        part(&mut line, 0, "  ", |line| push_mad_details(&mad, show_keys, line));
        line
    };
    match &case.evidence {
        // The title has all that a failed response says.
        Evidence::Exchange { request: Some(request), .. } if matches!(case.key.cause, Cause::Status(status) if !status.is_redirect()) =>
        {
            vec![summary(request)]
        }
        Evidence::Exchange { request, response } => {
            request.iter().chain(response).map(summary).collect()
        }
        Evidence::Transfer(failure) => {
            // The title has the ending.
            let whole = failure.to_string();
            let progress = whole.split_once("; ").map_or(&*whole, |(_, progress)| progress);
            vec![format!("Frames {frame} to {}: {progress}", failure.last_frame)]
        }
        Evidence::Damage(damage) => vec![format!("Frame {frame}: {damage}")],
        Evidence::Resend(_) | Evidence::Rise(_) | Evidence::None => Vec::new(),
    }
}
