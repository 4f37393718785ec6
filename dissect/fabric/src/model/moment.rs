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
