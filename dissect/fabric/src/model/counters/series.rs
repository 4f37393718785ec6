//! The readings of one counter, summed up.

use std::ops::RangeInclusive;

use mad_codec::layout::Field;

use super::layouts::SENT;
use crate::model::{Frames, Moment};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Reading {
    pub value: u64,
    pub at: Moment,
    /// Whether the filter selects it. If not, it is only something to compare later ones with.
    pub is_selected: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Series {
    pub field: &'static Field,
    pub first: Reading,
    pub last: Reading,
    /// The first reading of the lowest value.
    pub(super) lowest: Reading,
    /// The same for the highest that the filter selects, if it selects any.
    pub highest: Reading,
    pub readings: u64,
    /// The least that it can have counted from the first reading to the last.
    pub risen: u64,
    /// The readings that were higher than the one before.
    pub rises: Frames,
    /// The frames between which it last rose.
    pub last_rise: RangeInclusive<u64>,
    /// Whether it may have counted more than [`risen`](Self::risen), as after a clear that was not seen.
    pub has_gap: bool,
    /// Whether the agent is only assumed to have this counter.
    pub is_assumed: bool,
}

impl Series {
    pub(super) fn new(field: &'static Field, first: Reading) -> Self {
        Self {
            field,
            first,
            last: first,
            lowest: first,
            highest: first,
            readings: 1,
            risen: 0,
            rises: Frames::default(),
            last_rise: 0..=0,
            has_gap: false,
            is_assumed: false,
        }
    }

    /// The value at which it stops counting.
    pub fn maximum(&self) -> u64 {
        u64::MAX >> 64_usize.saturating_sub(self.field.bits).min(63)
    }

    /// The time from the first reading to the last.
    pub fn nanos(&self) -> i64 {
        self.last.at.since(self.first.at)
    }

    /// Whether it was left at its maximum.
    pub fn is_saturated(&self) -> bool {
        self.last.value == self.maximum()
    }

    /// Whether a rise would have shown.
    pub fn is_compared(&self) -> bool {
        self.risen > 0 || (self.readings > 1 && self.lowest.value < self.maximum())
    }

    /// Whether `other` reads the same register. One of another width stops and is cleared apart.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.field.name, self.field.bits) == (other.field.name, other.field.bits)
    }

    pub(super) fn read(&mut self, reading: Reading) {
        self.has_gap |= reading.value < self.last.value;
        self.count_rise(self.last, reading);
        self.note_extremes(reading);
        self.last = reading;
        self.readings += 1;
    }

    pub(super) fn clear(&mut self, reading: Reading) {
        self.has_gap |= self.is_saturated();
        self.last = Reading { value: 0, ..reading };
        if self.lowest.value > 0 {
            self.lowest = self.last;
        }
    }

    /// Starts from an earlier time, at which the counter was at most `bound`.
    pub(super) fn start_from(&mut self, bound: Reading) {
        let later_rise = (self.risen > 0).then(|| self.last_rise.clone());
        self.count_rise(bound, self.first);
        self.last_rise = later_rise.unwrap_or(self.last_rise.clone());
        self.has_gap |= bound.value > 0;
        self.first = bound;
        self.readings += 1;
    }

    /// Takes the readings of the same register at another address. Rises may be in both.
    pub(super) fn merge(&mut self, mut other: Self) {
        if other.risen > self.risen {
            std::mem::swap(self, &mut other);
        }
        self.first = std::cmp::min_by_key(self.first, other.first, |it| it.at);
        self.last = std::cmp::max_by_key(self.last, other.last, |it| it.at);
        self.note_extremes(other.lowest);
        self.note_extremes(other.highest);
        // One run of a tool may read a register in two ways, which shows nothing of its trend.
        self.readings = self.readings.max(other.readings);
        self.has_gap |= other.has_gap;
        if self.last.is_selected && self.last.value.saturating_sub(self.first.value) > self.risen {
            (self.risen, self.rises) = (0, Frames::default());
            self.readings = self.readings.max(2);
            self.count_rise(self.first, self.last);
        }
    }

    fn count_rise(&mut self, from: Reading, to: Reading) {
        // The data sent is only a measure for other counters, so the filter must not shrink it.
        if to.value > from.value && (to.is_selected || self.field.name == SENT) {
            self.risen = self.risen.saturating_add(to.value - from.value);
            self.rises.add(to.at);
            self.last_rise = from.at.frame..=to.at.frame;
        }
    }

    fn note_extremes(&mut self, reading: Reading) {
        if reading.value < self.lowest.value {
            self.lowest = reading;
        }
        if (reading.is_selected, reading.value) > (self.highest.is_selected, self.highest.value) {
            self.highest = reading;
        }
    }
}
