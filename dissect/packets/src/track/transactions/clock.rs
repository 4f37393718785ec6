//! Time in a capture whose clock may jump back, as it does where files were joined.

use crate::Timestamp;

/// Capture queues reorder frames by less than this. A longer step back starts a new part.
const JITTER_NANOS: i64 = 1_000_000;

/// Lays the parts of a capture end to end.
#[derive(Debug, Default, Clone, Copy)]
pub struct Clock {
    latest: Option<Timestamp>,
    elapsed: u64,
}

impl Clock {
    /// Moves to the next frame, and says whether it starts a new part.
    #[inline]
    pub fn advance(&mut self, time: Timestamp) -> bool {
        let step = self.latest.map_or(0, |latest| time.0.saturating_sub(latest.0));
        let jumped = step < -JITTER_NANOS;
        if jumped || step >= 0 {
            self.latest = Some(time);
        }
        self.elapsed = self.elapsed.saturating_add(step.try_into().unwrap_or(0));
        jumped
    }

    /// Nanoseconds since the first frame. It never falls.
    pub fn elapsed(&self) -> u64 {
        self.elapsed
    }
}
