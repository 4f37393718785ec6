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

#[derive(Debug, Default)]
pub(crate) struct Falls {
    pub by_port: BTreeMap<PortId, Fall>,
    last_frame: u64,
}

impl Falls {
    fn add(&mut self, port: PortId, later: Fall) {
        let first = Fall { to: later.to, count: 0, frames: Vec::new() };
        let fall = self.by_port.entry(port).or_insert(first);
        fall.count += later.count;
        fall.frames.extend(later.frames.iter().take(MAX_FRAMES - fall.frames.len()));
    }
}

impl Analysis {
    /// Takes the fabric's events, in order, at any time after their frames.
    pub fn count_falls(&mut self, events: &[Event]) {
        let report = &mut self.report;
        // These came after the last SMP that the filter had matched, and count once it matches another.
        if report.covers(self.uncovered_falls.last_frame) {
            let covered = std::mem::take(&mut self.uncovered_falls).by_port;
            covered.into_iter().for_each(|(port, fall)| report.falls.add(port, fall));
        }
        for event in events.iter().filter(|event| event.change.is_fall()) {
            let Change::PortState { port, new, .. } = event.change else { continue };
            let frame = event.at.frame;
            let fall = Fall { to: new, count: event.count, frames: vec![frame] };
            if report.covers(frame) {
                report.falls.add(port, fall);
            } else if report.management.as_ref().is_some_and(|frames| frame > *frames.end()) {
                self.uncovered_falls.add(port, fall);
                self.uncovered_falls.last_frame = frame;
            }
        }
    }
}
