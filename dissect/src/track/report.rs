//! Gathers what went wrong in a capture and where the time went, in bounded memory.

mod cases;
mod counters;
mod events;
mod falls;
mod findings;
mod kept;
mod requests;
mod rows;
mod subjects;
mod timing;

pub(crate) use cases::{Case, Cause, Evidence, MAX_FRAMES, Refusal};
pub(crate) use findings::{Finding, Silence};
pub(crate) use kept::Kept;
pub(crate) use rows::{Capped, Id};
pub(crate) use subjects::{Operation, Party, PartyRow};
pub(crate) use timing::{Spread, Tally, Timeline};

use std::ops::RangeInclusive;

use hashlink::LinkedHashSet;
use mad_codec::Status;

use super::reassembly::Missing;
use super::transactions::Clock;
use super::{Seen, Tracked, Tracker};
use crate::capture::{Frame, Timestamp};
use crate::link::Link;
use cases::Cases;
use counters::Counters;
use falls::{Falls, Uncovered};
use requests::Waiting;
use rows::Rows;
use timing::Overlap;

const MAX_OPERATIONS: usize = 1024;
const MAX_PARTIES: usize = 65_536;
const MAX_GROUPS: usize = 4096;

/// A request that was sent once, no longer than this before the capture ends, is only in flight.
const IN_FLIGHT_NANOS: u64 = 1_000_000_000;

/// What the command line makes of a packet.
#[derive(Debug, Clone, Copy)]
pub struct Choice<'a> {
    /// Whether the filter matches it.
    pub selected: bool,
    /// Its value of the field that requests are grouped by.
    pub group: Option<&'a str>,
}

/// A request that got no answer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Unanswered {
    pub frame: u64,
    pub sends: u32,
    pub operation: Operation,
    pub target: Option<Id>,
}

/// A response with an error status.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Failed {
    pub frame: u64,
    pub request_frame: Option<u64>,
    pub status: Status,
    pub operation: Operation,
    pub target: Option<Id>,
}

#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Counts {
    pub frames: u64,
    pub mads: u64,
    pub selected: u64,
    pub duplicates: u64,
    pub resends: u64,
    pub in_flight: u64,
    /// Responses to requests that the capture lacks.
    pub unasked: u64,
    /// Requests that were given up on to keep within the limit.
    pub evicted: u64,
    /// Facts about counters, parties, operations and the fabric that there was no room for.
    pub untracked: u64,
    pub clock_jumps: u64,
}

/// All that is known of a capture once it has been read.
#[derive(Debug, Default)]
pub struct Report {
    /// Nanoseconds from the first frame to the last.
    pub(crate) duration: u64,
    pub(crate) counts: Counts,
    pub(crate) findings: Vec<Finding>,
    pub(crate) falls: Falls,
    pub(crate) unanswered: Capped<Unanswered>,
    pub(crate) errors: Capped<Failed>,
    pub(crate) all: Spread,
    pub(crate) operations: Rows<(Operation, Spread), MAX_OPERATIONS>,
    pub(crate) parties: Rows<PartyRow, MAX_PARTIES>,
    pub(crate) groups: Rows<(String, Spread), MAX_GROUPS>,
    /// The requests that have no value to be grouped by, or whose value had no room.
    pub(crate) ungrouped: Spread,
    pub(crate) overlap: Overlap,
    pub(crate) timeline: Timeline,
    pub(crate) is_filtered: bool,
    /// From the first subnet management MAD that the filter matched to the last.
    management: Option<RangeInclusive<u64>>,
}

impl Report {
    /// Whether something that the fabric model saw at `frame` is within what the filter asks for.
    pub fn covers(&self, frame: u64) -> bool {
        !self.is_filtered || self.management.as_ref().is_some_and(|frames| frames.contains(&frame))
    }
}

/// A report in the making. It must see every frame, in order.
#[derive(Debug, Default)]
pub struct Analysis {
    report: Report,
    clock: Clock,
    last_time: Timestamp,
    waiting: Waiting,
    cases: Cases,
    counters: Counters,
    uncovered_falls: Uncovered,
    /// The first frames of the latest transfers of which the filter matched a packet.
    selected_transfers: LinkedHashSet<u64>,
    /// The latest transfer to lack segments at its end, by its first frame.
    last_gap: Option<(u64, Missing)>,
}

impl Analysis {
    pub fn new(is_filtered: bool) -> Self {
        Self { report: Report { is_filtered, ..Report::default() }, ..Self::default() }
    }

    #[inline]
    pub fn observe(&mut self, frame: &Frame, link: &Link, tracked: &Tracked, choice: Choice) {
        self.report.counts.frames += 1;
        self.last_time = frame.time;
        if self.clock.advance(frame.time) {
            self.report.counts.clock_jumps += 1;
            self.end_part();
        }
        if choice.selected {
            self.note_damage(frame, link);
        }
        Seen::with(frame, link, |seen| self.observe_mad(seen, tracked, choice));
    }

    #[inline]
    fn observe_mad(&mut self, seen: &Seen, tracked: &Tracked, choice: Choice) {
        let (frame, Some(txn)) = (&seen.frame, &tracked.txn) else { return };
        self.report.counts.mads += 1;
        self.report.counts.selected += u64::from(choice.selected);
        if choice.selected && seen.mad.class().is_subnet_management() {
            let first = self.report.management.as_ref().map_or(frame.number, |it| *it.start());
            self.report.management = Some(first..=frame.number);
        }
        let is_copy = txn.duplicate_of().is_some();
        if let Some(reassembly) = &tracked.reassembly {
            self.follow_transfer(seen, txn, reassembly, choice.selected && !is_copy);
        }
        if is_copy {
            self.report.counts.duplicates += 1;
        } else {
            self.follow_request(seen, txn, choice);
        }
    }

    /// Ends the capture, for `tracker` too.
    pub fn finish(mut self, tracker: &mut Tracker) -> Report {
        // The findings need the memory.
        tracker.transactions = Default::default();
        self.end_part();
        self.give_up_all();
        tracker.reassembler.finish().iter().for_each(|failure| self.note_transfer(failure, true));
        if let Some(fabric) = &mut tracker.fabric {
            fabric.finish();
            self.count_falls(&fabric.timeline().events);
            self.report.counts.untracked += fabric.timeline().left_out;
        }
        let Self { mut report, clock, cases, counters, .. } = self;
        report.duration = clock.elapsed();
        report.timeline.at(report.duration);
        report.counts.untracked +=
            counters.dropped() + report.parties.overflowed() + report.operations.overflowed();
        report.findings = findings::group(cases, &report.parties.rows, tracker.fabric.as_ref());
        report
    }
}
