//! A point in a capture.

use mad_dissect::{Frame, Timestamp};

/// A frame and its time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// The frame's number.
    pub frame: u64,
    /// The frame's time.
    pub time: Timestamp,
}

impl Moment {
    /// That of a frame.
    #[inline]
    pub fn of(frame: &Frame) -> Self {
        Self { frame: frame.number, time: frame.time }
    }

    /// Nanoseconds from `earlier` to this moment, or 0 if the clock went back.
    pub fn since(self, earlier: Self) -> i64 {
        self.time.0.saturating_sub(earlier.time.0).max(0)
    }
}

/// When a part of a table was last shown, and how.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stamp {
    pub at: Moment,
    /// Whether it was ever written in sight. The capture then follows its manager, and will show the
    /// next change too. What was only read can change unseen.
    pub was_set: bool,
}

impl Stamp {
    /// Two readings that are further apart can differ without contradicting each other.
    pub const FRESH_NANOS: u64 = 30_000_000_000;

    pub fn renew(&mut self, next: Self) {
        *self = Self { was_set: self.was_set || next.was_set, ..next };
    }

    /// Whether this and something that was seen at `other` describe the same state of the fabric.
    pub fn holds_at(self, other: Moment) -> bool {
        self.was_set || self.at.time.0.abs_diff(other.time.0) < Self::FRESH_NANOS
    }
}
