//! Sums, percentiles and timelines of latencies. Every time is in nanoseconds.

use std::collections::VecDeque;

use hdrhistogram::Histogram;

use mad_dissect::track::transactions::MAX_OPEN;

/// How a request ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    /// There is no latency if the clock went back.
    Answered {
        latency: Option<u64>,
        failed: bool,
    },
    Unanswered,
    /// The capture does not show, and need not.
    Open,
}

/// Counts and sums over some requests.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub requests: u64,
    pub errors: u64,
    pub unanswered: u64,
    /// The requests that have a latency.
    pub timed: u64,
    pub total: u64,
    pub max: u64,
}

impl Tally {
    #[inline]
    pub(super) fn add(&mut self, outcome: Outcome) {
        self.requests += 1;
        match outcome {
            Outcome::Answered { latency, failed } => {
                self.errors += u64::from(failed);
                let Some(latency) = latency else { return };
                self.timed += 1;
                (self.total, self.max) =
                    (self.total.saturating_add(latency), self.max.max(latency));
            }
            Outcome::Unanswered => self.unanswered += 1,
            Outcome::Open => {}
        }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.requests += other.requests;
        self.errors += other.errors;
        self.unanswered += other.unanswered;
        self.timed += other.timed;
        self.total = self.total.saturating_add(other.total);
        self.max = self.max.max(other.max);
    }

    pub fn mean(&self) -> Option<u64> {
        self.total.checked_div(self.timed)
    }
}

/// A tally that also knows percentiles: exactly while there are few latencies, and then to 1%.
#[derive(Debug, Default)]
pub(crate) struct Spread {
    pub tally: Tally,
    few: Vec<u64>,
    many: Option<Box<Histogram<u64>>>,
}

impl Spread {
    /// About as many as take the room of a histogram.
    const FEW: usize = 2048;

    #[inline]
    pub(super) fn add(&mut self, outcome: Outcome) {
        self.tally.add(outcome);
        let Outcome::Answered { latency: Some(latency), .. } = outcome else { return };
        match &mut self.many {
            // It grows to hold any value, so that recording cannot fail.
            Some(many) => _ = many.record(latency),
            None if self.few.len() < Self::FEW => self.few.push(latency),
            None => {
                let Ok(mut many) = Histogram::new(2) else { return };
                std::mem::take(&mut self.few)
                    .into_iter()
                    .chain([latency])
                    .for_each(|it| _ = many.record(it));
                self.many = Some(Box::new(many));
            }
        }
    }

    /// The least latency that `percent` of the answers did not exceed.
    pub fn percentile(&self, percent: u8) -> Option<u64> {
        if let Some(many) = &self.many {
            return Some(many.value_at_percentile(percent.into()).min(self.tally.max));
        }
        let rank = (self.few.len() * usize::from(percent)).div_ceil(100).checked_sub(1)?;
        Some(*self.few.clone().select_nth_unstable(rank).1)
    }
}

/// How answered requests overlapped. They arrive in the order of their answers.
#[derive(Debug, Default)]
pub(crate) struct Overlap {
    /// When each of the fewest lanes that can hold the requests fell free, as ascending frames.
    lanes: VecDeque<u64>,
    /// The latest stretches with a request in flight, which a slow answer may still join up.
    stretches: VecDeque<(u64, u64)>,
    busy: u64,
}

impl Overlap {
    #[inline]
    pub(super) fn add(&mut self, frames: (u64, u64), (mut start, end): (u64, u64)) {
        // Taking the lane that fell free last keeps the lanes at their fewest.
        if let Some(lane) = self.lanes.partition_point(|&free| free <= frames.0).checked_sub(1) {
            self.lanes.remove(lane);
        }
        self.lanes.push_back(frames.1);

        while let Some(&(from, to)) = self.stretches.back().filter(|&&(_, to)| to >= start) {
            self.stretches.pop_back();
            self.busy -= to - from;
            start = start.min(from);
        }
        self.busy = self.busy.saturating_add(end - start);
        if self.stretches.len() == MAX_OPEN {
            self.stretches.pop_front();
        }
        self.stretches.push_back((start, end));
    }

    /// The most requests that were in flight at once.
    pub fn peak(&self) -> usize {
        self.lanes.len()
    }

    /// How long at least one request was in flight.
    pub fn busy(&self) -> u64 {
        self.busy
    }
}

/// Requests by when they were first sent, in slices that widen as the capture goes on.
#[derive(Debug)]
pub(crate) struct Timeline {
    pub width: u64,
    pub slices: Vec<Tally>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { width: 1_000, slices: Vec::new() }
    }
}

impl Timeline {
    const MAX_SLICES: u64 = 200;

    #[inline]
    pub fn at(&mut self, time: u64) -> &mut Tally {
        while self.width.checked_mul(Self::MAX_SLICES).is_some_and(|end| time >= end) {
            *self = self.widened(2);
        }
        let index = (time / self.width) as usize;
        if index >= self.slices.len() {
            self.slices.resize(index + 1, Tally::default());
        }
        &mut self.slices[index]
    }

    /// The same in slices that are `times` as wide.
    pub fn widened(&self, times: usize) -> Self {
        let merged = self.slices.chunks(times).map(|slices| {
            let mut sum = Tally::default();
            slices.iter().for_each(|slice| sum.merge(slice));
            sum
        });
        Self { width: self.width.saturating_mul(times as u64), slices: merged.collect() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn overlap_agrees_with_counting_each_instant(spans in prop::collection::vec((0..60u64, 1..20u64), 0..30)) {
            let mut spans: Vec<_> = spans.into_iter().map(|(start, len)| (start, start + len)).collect();
            spans.sort_by_key(|&(_, end)| end);
            let mut overlap = Overlap::default();
            spans.iter().for_each(|&span| overlap.add(span, span));
            let depth = |time| spans.iter().filter(|&&(start, end)| (start..end).contains(&time)).count();
            prop_assert_eq!(overlap.peak(), (0..80).map(depth).max().unwrap());
            prop_assert_eq!(overlap.busy() as usize, (0..80).filter(|&time| depth(time) > 0).count());
        }
    }

    #[test]
    fn percentiles_are_exact_for_few_and_within_a_hundredth_for_many() {
        let spread_of = |count: u64| {
            let mut spread = Spread::default();
            (1..=count).for_each(|n| {
                spread.add(Outcome::Answered { latency: Some(n * 1_001), failed: false })
            });
            spread
        };
        assert_eq!([50, 99].map(|it| spread_of(100).percentile(it)), [Some(50_050), Some(99_099)]);
        assert!(spread_of(10_000).percentile(50).unwrap().abs_diff(5_005_000) < 50_050);
        assert_eq!(spread_of(0).percentile(50), None);
    }
}
