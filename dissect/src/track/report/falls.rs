//! Ports that fell from Active, counted as the fabric model finds them.

use std::collections::BTreeMap;

use mad_codec::ib::smp::PortState;

use super::Analysis;
use super::cases::MAX_FRAMES;
use crate::track::fabric::{Change, Event, PortId};

/// The times that one port fell.
#[derive(Debug)]
pub(crate) struct Fall {
    /// The state to which it first fell.
    pub to: PortState,
    pub count: u64,
    /// The first few.
    pub frames: Vec<u64>,
}

pub(crate) type Falls = BTreeMap<PortId, Fall>;

/// Falls after the last SMP that the filter has matched. They count once it matches another.
#[derive(Debug, Default)]
pub(super) struct Uncovered {
    falls: Falls,
    last_frame: u64,
}

fn add(falls: &mut Falls, port: PortId, later: Fall) {
    let fall = falls.entry(port).or_insert(Fall { to: later.to, count: 0, frames: Vec::new() });
    fall.count += later.count;
    fall.frames.extend(later.frames.iter().take(MAX_FRAMES - fall.frames.len()));
}

impl Analysis {
    /// Takes the fabric's events, in order, at any time after their frames.
    pub fn count_falls(&mut self, events: &[Event]) {
        let report = &mut self.report;
        if report.covers(self.uncovered_falls.last_frame) {
            let covered = std::mem::take(&mut self.uncovered_falls).falls;
            covered.into_iter().for_each(|(port, fall)| add(&mut report.falls, port, fall));
        }
        for event in events.iter().filter(|event| event.change.is_fall()) {
            let Change::PortState { port, new, .. } = event.change else { continue };
            let frame = event.at.frame;
            let fall = Fall { to: new, count: event.count, frames: vec![frame] };
            if report.covers(frame) {
                add(&mut report.falls, port, fall);
            } else if report.management.as_ref().is_some_and(|frames| frame > *frames.end()) {
                add(&mut self.uncovered_falls.falls, port, fall);
                self.uncovered_falls.last_frame = frame;
            }
        }
    }
}
