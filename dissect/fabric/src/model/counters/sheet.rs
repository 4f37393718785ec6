//! The readings of one port, by one attribute and at one address.

use std::ptr;

use mad_codec::layout::{Field, Table};

use super::layouts::{Block, counters_of};
use super::series::{Reading, Series};
use crate::model::rows::Id;

pub struct Sheet {
    pub agent: Id,
    /// As the agent numbers it.
    pub port: u64,
    pub table: &'static Table,
    /// How many of the table's counters the readings have.
    width: usize,
    /// When it was read. The values are zero.
    pub first: Reading,
    pub last: Reading,
    readings: u64,
    pub is_selected: bool,
    /// Most counters are always zero, and have no entry.
    pub series: Vec<Series>,
    /// Whether there was no room for an entry.
    pub is_incomplete: bool,
}

impl Sheet {
    pub fn new(agent: Id, block: &Block, first: Reading) -> Self {
        Self {
            agent,
            port: block.port.unwrap_or(0),
            table: block.table,
            width: block.values.len(),
            first,
            last: first,
            readings: 0,
            is_selected: false,
            series: Vec::new(),
            is_incomplete: false,
        }
    }

    /// Returns how many series it has added, which is at most `room`.
    pub fn read(&mut self, values: &[(&'static Field, u64)], now: Reading, room: usize) -> usize {
        let before = self.series.len();
        for &(field, value) in values {
            let reading = Reading { value, ..now };
            match self.series.iter().position(|series| ptr::eq(series.field, field)) {
                Some(index) => self.series[index].read(reading),
                None if value == 0 => {}
                None if self.series.len() - before == room => self.is_incomplete = true,
                None => self.start_series(field, reading),
            }
        }
        self.last = now;
        self.readings += 1;
        self.is_selected |= now.is_selected;
        self.series.len() - before
    }

    /// A series for each counter, zero or not.
    pub fn all_series(&self) -> impl Iterator<Item = Series> {
        counters_of(self.table).take(self.width).map(|field| {
            let kept = self.series.iter().find(|series| ptr::eq(series.field, field));
            kept.cloned().unwrap_or_else(|| self.zeros(field))
        })
    }

    fn start_series(&mut self, field: &'static Field, reading: Reading) {
        let mut series = Series::new(field, reading);
        if self.readings > 0 {
            series = self.zeros(field);
            series.read(reading);
        }
        self.series.reserve_exact(1);
        self.series.push(series);
    }

    fn zeros(&self, field: &'static Field) -> Series {
        Series { last: self.last, readings: self.readings, ..Series::new(field, self.first) }
    }
}
