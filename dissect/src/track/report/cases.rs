//! Failures, counted by what failed, how and where.

use mad_codec::Status;
use mad_codec::ib::cm::{AlternatePathStatus, RejectReason, SidrStatus};

use super::counters::Rise;
use super::rows::{Id, Rows};
use super::{Kept, Operation, Silence};
use crate::link::Damage;
use crate::track::reassembly::{Ending, Failure, Missing, Progress};

/// Past this many cases, new ones no longer tell their targets apart.
const MAX_CASES: usize = 32_768;
/// Past this many more, they no longer tell anything apart.
const MAX_VAGUE_CASES: usize = 1024;
/// The frames that a finding, or one of its targets, offers to look at.
pub(crate) const MAX_FRAMES: usize = 5;

/// What went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    /// Why is known only at the end of the capture.
    Unanswered(Option<Silence>),
    Status(Status),
    Refused(Refusal),
    /// A request was resent, and then answered. If it was `postponed`, an MRA asked for time.
    Resent {
        postponed: bool,
    },
    /// A transfer failed, or was `cut_off` by the end of the capture.
    Transfer {
        ending: Ending,
        cut_off: bool,
    },
    SegmentsResent,
    /// A vendor's notice has no number.
    Trap(Option<u16>),
    CounterRose(&'static str),
    Damaged {
        by_snap_length: bool,
    },
    WrongCrc,
    /// Failures of more kinds than there is room for.
    Other,
}

/// The CM says no in the body of a message, and not in its status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Refusal {
    Connection(RejectReason),
    Lookup(SidrStatus),
    AlternatePath(AlternatePathStatus),
}

/// What there is to show of one failure.
#[derive(Debug, Clone, Default)]
pub(crate) enum Evidence {
    #[default]
    None,

    Exchange {
        request: Option<Kept>,
        response: Option<Kept>,
    },
    Transfer(Box<Failure>),
    Resend(Box<(Progress, Option<Missing>)>),
    Rise(Rise),
    Damage(Damage),
}

/// What makes two failures equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub cause: Cause,
    pub operation: Option<Operation>,
    /// The service that a CM request is for.
    pub service: Option<u64>,
    pub target: Option<Id>,
    /// The port that a counter belongs to.
    pub port: Option<u64>,
}

impl Key {
    pub(super) fn new(cause: Cause, operation: Option<Operation>, target: Option<Id>) -> Self {
        Self { cause, operation, service: None, target, port: None }
    }
}

/// Equal failures at one target.
#[derive(Debug, Clone)]
pub(crate) struct Case {
    pub key: Key,
    pub count: u64,
    /// The first few.
    pub frames: Vec<u64>,
    pub last_frame: u64,
    /// Of the first.
    pub evidence: Evidence,
    /// How often its requests were resent, or how far its counter rose.
    pub amount: u64,
    /// The longest that a request was kept up, in nanoseconds.
    pub longest: u64,
}

#[derive(Debug, Default)]
pub(super) struct Cases(Rows<Case, { MAX_CASES + MAX_VAGUE_CASES + 1 }>);

impl Cases {
    /// Counts a failure at `frame`, and gives its case.
    pub fn add(&mut self, key: Key, frame: u64, evidence: impl FnOnce() -> Evidence) -> &mut Case {
        let vague = Key { target: None, port: None, service: None, ..key };
        let key = [(key, MAX_CASES), (vague, MAX_CASES + MAX_VAGUE_CASES)]
            .into_iter()
            .find(|(key, room)| self.0.rows.len() < *room || self.0.contains(key))
            .map_or(Key::new(Cause::Other, None, None), |(key, _)| key);
        let new = || Case {
            key,
            count: 0,
            frames: Vec::new(),
            last_frame: 0,
            evidence: evidence(),
            amount: 0,
            longest: 0,
        };
        let case = self.0.row(key, new).expect("the last row is kept for Cause::Other");
        case.count += 1;
        case.last_frame = case.last_frame.max(frame);
        if case.frames.len() < MAX_FRAMES {
            case.frames.push(frame);
        }
        case
    }

    pub fn into_vec(self) -> Vec<Case> {
        self.0.rows
    }
}
