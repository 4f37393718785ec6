//! The counters of ports, as they were read.
//!
//! Readings are kept by the address that answered. Only the whole capture says which port that is
//! and which counters it has, so [`Counters::ports`] puts them together at the end.

mod layouts;
mod ports;
mod series;
mod sheet;

use std::cell::OnceCell;
use std::ptr;

use foldhash::HashMap;
use mad_codec::Method;
use mad_codec::layout::{Field, View};
use mad_dissect::track::offers::Offer;

use super::parties::Parties;
use super::requests::Answer;
use super::rows::{Id, Rows};
use super::{Fabric, Moment};
use layouts::{Block, Layouts, SENT, WAIT};
pub(crate) use ports::PortCounters;
use series::Reading;
pub(crate) use series::Series;
use sheet::Sheet;

/// The most sets of counters, each of one port, that are remembered.
const MAX_SHEETS: usize = 262_144;
/// The same for single counters that are not zero.
const MAX_SERIES: usize = 131_072;

/// The number that selects the sum of a node's ports.
pub(crate) const ALL_PORTS: u64 = 255;

/// PortInfo's counts of wrong keys. They say nothing of how well a link works.
const VIOLATIONS: [&str; 3] = ["m_key_violations", "p_key_violations", "q_key_violations"];

/// One of the [`VIOLATIONS`] that is higher than when it was last read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rise {
    pub field: &'static Field,
    pub port: Option<u64>,
    pub from: u64,
    pub to: u64,
}

#[derive(Default)]
pub(crate) struct Counters {
    layouts: Layouts,
    violations: Rows<[u64; VIOLATIONS.len()], MAX_SHEETS>,
    record: Record,
    ports: OnceCell<Vec<PortCounters>>,
}

/// What each address has answered.
#[derive(Default)]
struct Record {
    sheets: Rows<Sheet, MAX_SHEETS>,
    sheets_of: HashMap<Id, Vec<Id>>,
    /// Each with the frame that made it.
    offers: HashMap<Id, (Offer, u64)>,
    series: usize,
    /// Readings that had a counter for which there was no room.
    overflowed: u64,
}

impl Counters {
    /// Readings that there was no room for.
    pub fn dropped(&self) -> u64 {
        self.violations.overflowed() + self.record.sheets.overflowed() + self.record.overflowed
    }

    /// Takes a successful response from `agent`.
    pub fn observe(&mut self, agent: Id, answer: &Answer, rose: &mut dyn FnMut(Rise)) {
        let Self { layouts, violations, record, .. } = self;
        if let Some(offer) = Offer::in_answer(&answer.seen.mad) {
            record.offers.insert(agent, (offer, answer.seen.frame.number));
        }
        layouts.for_each_block(&answer.seen.mad, &mut |block| {
            if !block.counts_violations {
                return record.take(agent, block, answer);
            }
            let mut now = [0; VIOLATIONS.len()];
            now.iter_mut().zip(block.values).for_each(|(slot, &(_, value))| *slot = value);
            let key = (agent, block.port, block.values.len());
            let Some(last) = violations.row(key, || now) else { return };
            for (&(field, to), from) in block.values.iter().zip(std::mem::replace(last, now)) {
                if to > from {
                    rose(Rise { field, port: block.port, from, to });
                }
            }
        });
    }

    /// Each port that has a reading which the filter selects. The capture must have ended.
    pub fn ports(&self, fabric: &Fabric, parties: &Parties) -> &[PortCounters] {
        self.ports.get_or_init(|| ports::gather(&self.record, fabric, parties))
    }
}

impl Record {
    fn take(&mut self, agent: Id, block: &Block, answer: &Answer) {
        let at = Moment::of(&answer.seen.frame);
        let reading = Reading { value: 0, at, is_selected: answer.is_selected };
        let set = answer.request.filter(|it| it.operation.method == Method::Set);
        let mut buffer = Vec::new();
        let set = set.and_then(|it| it.mad.view(&mut buffer).placed_attribute()?.views().next());
        // A reading that was cut short has fewer counters, and compares only with its like.
        let key = (agent, block.port, ptr::from_ref(block.table).addr(), block.values.len());
        if let Some(set) = &set {
            self.clear(agent, block, set, reading);
            // The answer to a full clear is as good a start as a first reading.
            if self.sheets.contains(key) || !layouts::clears_errors(set) {
                return;
            }
        }
        let known = self.sheets.rows.len();
        let Some(id) = self.sheets.id(key, || Sheet::new(agent, block, reading)) else { return };
        if id as usize == known {
            self.sheets_of.entry(agent).or_default().push(id);
        }
        let (sheet, room) = (&mut self.sheets.rows[id as usize], MAX_SERIES - self.series);
        self.series += sheet.read(block.values, reading, room);
        self.overflowed += u64::from(sheet.is_incomplete);
    }

    /// `block` is the answer to `set`.
    fn clear(&mut self, agent: Id, block: &Block, set: &View, reading: Reading) {
        let is_cleared = |field: &Field| {
            let is_zero = |&(other, value): &(&Field, u64)| ptr::eq(other, field) && value == 0;
            block.values.iter().any(is_zero) && layouts::clears(set, field)
        };
        // The data sent is a measure for the wait only if the two start again together.
        let clears_wait = block.table.field(WAIT).is_some_and(is_cleared);
        let port = block.port.unwrap_or(0);
        for &id in self.sheets_of.get(&agent).into_iter().flatten() {
            let sheet = &mut self.sheets.rows[id as usize];
            if sheet.table == block.table && (port == sheet.port || port == ALL_PORTS) {
                let cleared = sheet.series.iter_mut().filter(|series| is_cleared(series.field));
                for series in cleared {
                    series.has_gap |= series.field.name == SENT && !clears_wait;
                    series.clear(reading);
                }
            }
        }
    }
}
