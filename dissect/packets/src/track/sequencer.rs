//! Undoes what the clocks of a capture did to it, for a reader that can wait a few frames.

use std::collections::BTreeMap;

use mad_codec::Registry;

use super::transactions::clock::MAX_SKEW_NANOS;
use super::transactions::{Clock, Role};
use super::{Tracked, Txn};
use crate::link::Link;
use crate::{Frame, Packet, Timestamp};

/// How long a packet waits for the one that would explain it.
const WAIT_NANOS: u64 = 2 * MAX_SKEW_NANOS;
/// The most bytes of packets that wait together.
const MAX_HELD_BYTES: usize = 12 << 20;

/// Passes on tracked packets as a capture with one good clock would have had them.
///
/// A [`Tracker`](super::Tracker) describes each frame by those before it. With the frames after it too:
/// - a response that stands before its request is moved behind it, and keeps its number;
/// - a frame that alone is stamped early or late gets its neighbour's time;
/// - a quick resend that got an answer of its own becomes a request of its own.
///
/// Any other packet keeps its place, and is copied only while it waits behind one of these.
#[derive(Debug, Default)]
pub struct Sequencer {
    clock: Clock,
    /// The latest packet, if the next must show whether its time is right.
    leap: Option<Held>,
    /// By the frame at whose place each is passed on, and then in the order in which they got there.
    queue: BTreeMap<(u64, u64), Held>,
    arrivals: u64,
    held_bytes: usize,
}

impl Sequencer {
    /// Takes the next packet, and gives `take` those that need wait no longer.
    #[inline]
    pub fn feed(&mut self, packet: &Packet, mut take: impl FnMut(&Packet)) {
        let is_plain = |txn: &Txn| !is_in_doubt(txn) && txn.early_response().is_none();
        if self.leap.is_none()
            && self.queue.is_empty()
            && !self.clock.is_leap(packet.frame.time)
            && packet.tracked.txn.as_ref().is_none_or(is_plain)
        {
            self.clock.advance(packet.frame.time);
            return take(packet);
        }
        self.hold(packet, &mut take);
    }

    /// Ends the capture, and gives `take` the rest.
    pub fn finish(&mut self, mut take: impl FnMut(&Packet)) {
        if let Some(mut last) = self.leap.take() {
            if let Some(latest) =
                self.clock.latest().filter(|_| self.clock.goes_back(last.frame.time))
            {
                last.restamp(latest);
            }
            self.enqueue(last);
        }
        std::mem::take(self).queue.values().for_each(|held| take(&held.packet()));
    }

    #[inline(never)]
    fn hold(&mut self, packet: &Packet, take: &mut dyn FnMut(&Packet)) {
        let time = packet.frame.time;
        if let Some(mut leap) = self.leap.take() {
            if self.clock.is_stray(leap.frame.time, time) {
                // A response is near its request, which came before, and a request near its response.
                let is_response = leap.tracked.txn.is_some_and(|txn| txn.role() == Role::Response);
                leap.restamp(self.clock.latest().filter(|_| is_response).unwrap_or(time));
            }
            self.enqueue(leap);
        }
        if self.clock.is_leap(time) {
            self.leap = Some(Held::of(packet));
        } else {
            self.enqueue(Held::of(packet));
        }
        while let Some(first) = self.queue.first_entry()
            && (first.get().waits_until <= self.clock.elapsed() || self.held_bytes > MAX_HELD_BYTES)
        {
            let held = first.remove();
            self.held_bytes -= held.size();
            take(&held.packet());
        }
    }

    fn enqueue(&mut self, mut held: Held) {
        let Frame { number, time, .. } = held.frame;
        self.clock.advance(time);
        let mut response = None;
        if let Some(txn) = held.tracked.txn.as_mut().filter(|txn| txn.duplicate_of().is_none()) {
            if is_in_doubt(txn) {
                held.waits_until = self.clock.elapsed().saturating_add(WAIT_NANOS);
            }
            if let Some(frame) = txn.early_response() {
                response = self.remove(frame);
                match response.as_mut().and_then(|it| it.tracked.txn.as_mut()) {
                    Some(response) => response.answer_later(number, txn),
                    // There was no room for it to wait.
                    None => txn.forget_itself(),
                }
            }
            if let Some(frame) = txn.request_frame() {
                self.separate(frame);
            }
        }
        self.insert(number, held);
        if let Some(mut response) = response {
            (response.frame.time, response.waits_until) = (time, 0);
            self.insert(number, response);
        }
    }

    /// An answer names a resend only if that was a request of its own.
    fn separate(&mut self, frame: u64) {
        if let Some((_, held)) = self.queue.range_mut((frame, 0)..=(frame, u64::MAX)).next()
            && let Some(txn) = held.tracked.txn.as_mut().filter(|txn| txn.retry() > 0)
        {
            txn.separate(frame);
            held.waits_until = 0;
        }
    }

    fn insert(&mut self, place: u64, held: Held) {
        (self.arrivals, self.held_bytes) = (self.arrivals + 1, self.held_bytes + held.size());
        self.queue.insert((place, self.arrivals), held);
    }

    fn remove(&mut self, frame: u64) -> Option<Held> {
        let (&key, _) = self.queue.range((frame, 0)..=(frame, u64::MAX)).next()?;
        self.queue.remove(&key).inspect(|held| self.held_bytes -= held.size())
    }
}

/// Whether a later frame may show that the MAD is not what it seems.
#[inline]
fn is_in_doubt(txn: &Txn) -> bool {
    match txn.role() {
        Role::Response => txn.request_frame().is_none() && !txn.is_later_segment(),
        Role::Request => txn.retry() == 1,
        _ => false,
    }
}

/// A packet that owns its bytes.
#[derive(Debug)]
struct Held {
    frame: Frame<'static>,
    data: Box<[u8]>,
    link: Link,
    tracked: Tracked,
    registry: &'static Registry,
    file: Option<Box<str>>,
    is_selected: bool,
    /// In nanoseconds since the first frame.
    waits_until: u64,
}

impl Held {
    fn of(packet: &Packet) -> Self {
        Self {
            frame: Frame { data: &[], ..packet.frame },
            data: packet.frame.data.into(),
            link: *packet.link,
            tracked: packet.tracked.clone(),
            registry: packet.mad.map(|mad| mad.registry()).unwrap_or_default(),
            file: packet.file.map(Box::from),
            is_selected: packet.is_selected,
            waits_until: 0,
        }
    }

    fn packet(&self) -> Packet<'_> {
        let frame = Frame { data: &self.data, ..self.frame };
        let mut packet = Packet::new(self.registry, frame, &self.link, &self.tracked);
        (packet.file, packet.is_selected) = (self.file.as_deref(), self.is_selected);
        packet
    }

    fn restamp(&mut self, time: Timestamp) {
        self.frame.time = time;
        self.tracked.txn.iter_mut().for_each(Txn::forget_latency);
    }

    fn size(&self) -> usize {
        let message = self.tracked.reassembly.as_ref().and_then(|it| it.message());
        size_of::<Self>() + self.data.len() + message.map_or(0, <[u8]>::len)
    }
}
