//! Time in a capture whose clock may be skewed, wrong for one frame, or set back where files were joined.

use crate::Timestamp;

/// The clocks of two ports, hosts or taps in one capture differ by less than this. Real timeouts
/// are far longer: OpenSM's is 200 ms, that of the diagnostic tools 1 s, and the RDMA CM's 4 s.
pub(crate) const MAX_SKEW_NANOS: u64 = 15_000_000;

/// Capture queues reorder frames by less than this.
const JITTER_NANOS: u64 = 1_000_000;

/// Whether `time` is earlier than `other` by more than skew explains.
#[inline]
fn is_well_before(time: Timestamp, other: Timestamp) -> bool {
    time < other && !is_near(time, other)
}

/// Whether skew can explain the difference.
#[inline]
pub(crate) fn is_near(time: Timestamp, other: Timestamp) -> bool {
    time.0.abs_diff(other.0) <= MAX_SKEW_NANOS
}

/// Lays the parts of a capture end to end.
///
/// It believes every time that it is given. A [`Sequencer`](crate::track::Sequencer) in front of it
/// mends the stray ones.
#[derive(Debug, Default, Clone, Copy)]
pub struct Clock {
    part_start: Timestamp,
    latest: Option<Timestamp>,
    elapsed: u64,
}

impl Clock {
    /// Moves to the next frame, and says whether it starts a new part.
    #[inline]
    pub fn advance(&mut self, time: Timestamp) -> bool {
        if let Some(latest) = self.latest.as_mut().filter(|latest| time >= **latest) {
            self.elapsed = self.elapsed.saturating_add(time.0.abs_diff(latest.0));
            *latest = time;
            return false;
        }
        let jumped = self.goes_back(time);
        if jumped || self.latest.is_none() {
            (self.part_start, self.latest) = (time, Some(time));
        }
        jumped
    }

    /// Nanoseconds since the first frame. It never falls.
    pub fn elapsed(&self) -> u64 {
        self.elapsed
    }

    #[inline]
    pub(crate) fn latest(&self) -> Option<Timestamp> {
        self.latest
    }

    /// Whether a frame at this time would start a new part.
    #[inline]
    pub(crate) fn goes_back(&self, time: Timestamp) -> bool {
        // A file that is joined to itself may be shorter than any skew.
        let least = || if time == self.part_start { JITTER_NANOS } else { MAX_SKEW_NANOS };
        self.latest.is_some_and(|latest| time < latest && time.0.abs_diff(latest.0) > least())
    }

    /// Whether only the next frame can tell if this time is right.
    #[inline]
    pub(crate) fn is_leap(&self, time: Timestamp) -> bool {
        self.goes_back(time) || self.latest.is_none_or(|latest| is_well_before(latest, time))
    }

    /// Whether a leap was one frame's alone, because the `next` carries on from the frame before.
    pub(crate) fn is_stray(&self, leap: Timestamp, next: Timestamp) -> bool {
        match self.latest.filter(|_| self.goes_back(leap)) {
            Some(latest) => {
                !self.goes_back(next) && next.0.abs_diff(latest.0) < next.0.abs_diff(leap.0)
            }
            None => !self.goes_back(next) && is_well_before(next, leap),
        }
    }
}

/// The clock of a tracker, which must describe each frame before it has seen the next.
#[derive(Debug, Default)]
pub(super) struct WaryClock {
    clock: Clock,
    /// The frame before and its time, if that is yet to be believed.
    leap: Option<(u64, Timestamp)>,
    /// The first frame after the latest step back.
    pub part_start: u64,
    /// The latest time that turned out to be wrong.
    pub stray: Option<Timestamp>,
}

impl WaryClock {
    /// Moves to the next frame, and says whether the one before has turned out to start a new part.
    #[inline]
    pub fn advance(&mut self, frame: u64, time: Timestamp) -> bool {
        let mut jumped = false;
        match self.leap.take() {
            Some((_, leap)) if self.clock.is_stray(leap, time) => self.stray = Some(leap),
            Some((frame, leap)) if self.clock.advance(leap) => {
                (self.part_start, jumped) = (frame, true);
            }
            _ => {}
        }
        if self.clock.is_leap(time) {
            self.leap = Some((frame, time));
        } else {
            self.clock.advance(time);
        }
        jumped
    }

    /// Whether all that skew could have put near this time has passed.
    #[inline]
    pub fn has_left(&self, time: Timestamp) -> bool {
        self.clock.latest.is_none_or(|latest| !is_near(time, latest))
    }

    /// Whether the present is no further than so many nanoseconds from this time.
    pub fn is_within(&self, time: Timestamp, nanos: u64) -> bool {
        self.clock.latest.is_some_and(|latest| time.0.abs_diff(latest.0) <= nanos)
    }

    /// Whether the current frame starts a file again, of which one frame had this time.
    pub fn is_replaying(&self, time: Timestamp) -> bool {
        self.has_stepped_back() && self.leap.is_some_and(|(_, leap)| leap == time)
    }

    /// Whether the current frame either starts a new part or is stamped too early.
    #[inline]
    pub fn has_stepped_back(&self) -> bool {
        self.leap.zip(self.clock.latest).is_some_and(|((_, leap), latest)| leap < latest)
    }
}
