//! Turns the kernel's events into frames.

use foldhash::HashMap;
use mad_dissect::link::build;
use mad_dissect::mark::Mark;
use mad_dissect::probed::{self, Direction};
use mad_dissect::{Frame, Timestamp, link};

use super::envelope;
use super::events::{Event, Thread};
use super::ports::Locals;
use super::probes::{Destination, Mad, Way};

/// The kernel soon reuses the place of a handle, so only programs with handles of their own reach this.
const MAX_HANDLES: usize = 1 << 18;

#[derive(Default)]
pub struct Framer {
    /// None for all.
    device: Option<String>,
    locals: Locals,
    calls: HashMap<Thread, Destination>,
    handles: HashMap<u64, Destination>,
    /// Until this time events are missing, so a handle may have been made anew unseen.
    blind_until: u64,
    built: Vec<u8>,
    record: Vec<u8>,
}

impl Framer {
    pub fn new(device: Option<String>) -> Self {
        Self { device, ..Self::default() }
    }

    /// `time` is the kernel's, and `stamp` the same as a time of day. The frame's number is 0.
    pub fn frame(&mut self, event: Event, time: u64, stamp: Timestamp) -> Option<Frame<'_>> {
        match event {
            Event::Mad(_, mad) => {
                if self.device.as_ref().is_none_or(|device| *device == mad.port.device) {
                    return self.packet(mad, stamp);
                }
            }
            Event::AddressCall(thread, destination) => {
                if time >= self.blind_until {
                    self.calls.insert(thread, destination);
                }
            }
            Event::AddressReturn(thread, handle) => {
                if self.handles.len() == MAX_HANDLES {
                    self.handles.clear();
                }
                match self.calls.remove(&thread) {
                    Some(destination) => self.handles.insert(handle, destination),
                    None => self.handles.remove(&handle),
                };
            }
            Event::Loss { count, until } => {
                self.blind_until = self.blind_until.max(until);
                self.calls.clear();
                self.handles.clear();
                return (count > 0).then(|| self.mark(Mark::Dropped { count }, stamp))?;
            }
        }
        None
    }

    pub fn mark(&mut self, mark: Mark, time: Timestamp) -> Option<Frame<'_>> {
        probed::frame(&mark.frame(time, &mut self.built), probed::EVIDENCE, None, &mut self.record)
    }

    fn packet(&mut self, mut mad: Mad, time: Timestamp) -> Option<Frame<'_>> {
        let (direction, destination) = match mad.way {
            Way::In { .. } => (Direction::Received, None),
            Way::Out { handle, .. } => (Direction::Sent, self.handles.get(&handle)),
        };
        // What was fetched past the MAD's end is other memory of the kernel's.
        let fetched = mad.bytes.len();
        mad.bytes.resize(mad.len.min(u16::MAX.into()), 0);
        let local = self.locals.get(&mad.port, mad.p_key_index);
        let (envelope, evidence) = envelope::of(&mad, destination, local);
        let Ok(built) = build::frame(&envelope, time, &mad.bytes, &mut self.built) else {
            return self.mark(Mark::Dropped { count: 1 }, time);
        };
        let mut frame =
            probed::frame(&built, evidence, Some((&mad.port, direction)), &mut self.record)?;
        if fetched < mad.len {
            frame.data = &frame.data[..link::parse(&frame).mad_offset() + fetched];
        }
        Some(frame)
    }
}

#[cfg(test)]
mod tests;
