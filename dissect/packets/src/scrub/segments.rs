//! Scrubs the segments of an RMPP message as one, since a field may start in one and end in the next.
//!
//! A segment waits, and all later frames behind it, until its message is whole or is given up.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashlink::LruCache;
use mad_codec::{Layout, MadHeader, MadView, Registry, RmppHeader};

use super::mad;
use super::packet::Packet;
use super::stand_ins::StandIns;
use crate::Frame;
use crate::link::Link;
use crate::track::Seen;
use crate::track::reassembly::{Fault, Reassembler};

/// How many scrubbed segments are remembered, so that a late copy comes out the same.
const MAX_REMEMBERED: usize = 1 << 14;

/// The frame at which the reassembler first saw a transfer.
type TransferId = u64;

struct Waiting {
    packet: Packet,
    /// The transfer that must be settled before it can go.
    transfer: Option<TransferId>,
    size: usize,
}

struct Segment {
    /// Its place among all the packets.
    place: u64,
    number: u32,
    original: Vec<u8>,
    /// An earlier segment with this number had other data.
    conflicts: bool,
}

pub(super) struct Segments {
    registry: &'static Registry,
    reassembler: Reassembler,
    queue: VecDeque<Waiting>,
    /// The place of the first in the queue.
    written: u64,
    size: usize,
    max_size: usize,
    unsettled: HashMap<TransferId, Vec<Segment>>,
    /// Scrubbed data, by a digest of the original segment.
    remembered: LruCache<u64, Vec<u8>, RandomState>,
    pub emptied: u64,
}

impl Segments {
    pub fn new(registry: &'static Registry, max_size: usize) -> Self {
        Self {
            registry,
            reassembler: Reassembler::default(),
            queue: VecDeque::new(),
            written: 0,
            size: 0,
            max_size,
            unsettled: HashMap::default(),
            remembered: LruCache::with_hasher(MAX_REMEMBERED, RandomState::default()),
            emptied: 0,
        }
    }

    /// Queues the `packet` that was made of `frame`.
    pub fn push(&mut self, frame: &Frame, link: &Link, packet: Packet, stand_ins: &StandIns) {
        let place = self.written + self.queue.len() as u64;
        let mut waiting = Waiting { size: packet.size(), packet, transfer: None };
        // Frame numbers may repeat in a capture, so the reassembler gets the place instead.
        let seen = Seen::new(self.registry, &Frame { number: place, ..*frame }, link);
        let step = seen.and_then(|seen| self.reassembler.observe(&seen)).unwrap_or_default();
        let mut is_late_copy = false;
        if let Some(Seen { mad, .. }) = seen.filter(|seen| seen.mad.is_segment())
            && let (Some(rmpp), Some(progress)) = (mad.rmpp(), step.progress())
        {
            let segments = self.unsettled.entry(progress.first_frame).or_default();
            is_late_copy = segments.is_empty() && step.is_resent() && !rmpp.first;
            segments.push(Segment {
                place,
                number: rmpp.segment_number,
                original: mad.bytes().into(),
                conflicts: step.fault() == Some(Fault::Conflict),
            });
            waiting.transfer = Some(progress.first_frame);
            waiting.size += size_of::<Segment>() + mad.bytes().len();
        }
        self.size += waiting.size;
        self.queue.push_back(waiting);

        if let Some(progress) = step.progress().filter(|_| step.message().is_some() || is_late_copy)
        {
            self.settle(progress.first_frame, step.message(), stand_ins);
        }
        for failure in step.failures() {
            self.settle(failure.progress.first_frame, None, stand_ins);
        }
    }

    /// Gives up every message that is not whole.
    pub fn stop_waiting(&mut self) {
        self.max_size = 0;
    }

    pub fn next_ready(&mut self, stand_ins: &StandIns) -> Option<Packet> {
        if let Some(transfer) = self.queue.front()?.transfer {
            if self.size <= self.max_size {
                return None;
            }
            self.settle(transfer, None, stand_ins);
        }
        let Waiting { packet, size, .. } = self.queue.pop_front()?;
        (self.size, self.written) = (self.size - size, self.written + 1);
        Some(packet)
    }

    /// Fills in a transfer's segments from the `whole` message, or else from its start.
    fn settle(&mut self, transfer: TransferId, whole: Option<&[u8]>, stand_ins: &StandIns) {
        let Some(segments) = self.unsettled.remove(&transfer) else { return };
        let start = if whole.is_none() { unbroken_start(&segments) } else { Vec::new() };
        let message = self.registry.view(whole.unwrap_or(&start));
        let mut scrubbed = vec![0; message.bytes().len()];
        mad::scrub(&message, false, stand_ins, &mut scrubbed);

        for Segment { place, number, original, conflicts } in segments {
            let (segment, digest) = (MadView::lenient(&original), stand_ins.digest(&original));
            let waiting = &mut self.queue[(place - self.written) as usize];
            waiting.transfer = None;
            let out = waiting.packet.mad_mut(segment.data_range());
            let earlier = self.remembered.peek(&digest).filter(|_| whole.is_none());
            let data = match earlier {
                Some(data) => data,
                None => part(&segment, number).and_then(|at| at_most(&scrubbed, at)).unwrap_or(&[]),
            };
            self.emptied += u64::from(data.is_empty() && !out.is_empty());
            out.iter_mut().zip(data).for_each(|(to, from)| *to = *from);
            // A conflicting segment now has the same data as its rival, so make it differ again.
            if let Some(first) = out.first_mut().filter(|_| conflicts && earlier.is_none()) {
                *first ^= 1;
            }
            self.remembered.insert(digest, out.into());
        }
    }
}

/// Where the data of a full segment with this number lies in the message.
fn part(segment: &MadView, number: u32) -> Option<Range<usize>> {
    let room = MadHeader::max_mad_len(segment.base_version()) - segment.data_offset();
    let before = (number.checked_sub(1)? as usize).checked_mul(room)?;
    let start = before.checked_add(segment.data_offset())?;
    Some(start..start.checked_add(room)?)
}

fn at_most(bytes: &[u8], range: Range<usize>) -> Option<&[u8]> {
    bytes.get(range.start..range.end.min(bytes.len()))
}

/// The segments up to the first that is missing or cut, as a message that ends there.
fn unbroken_start(segments: &[Segment]) -> Vec<u8> {
    // Of two with one number, the earlier counts.
    let by_number: BTreeMap<_, _> =
        segments.iter().rev().map(|it| (it.number, MadView::lenient(&it.original))).collect();
    let Some((first, rmpp)) = by_number.get(&1).and_then(|first| Some((first, first.rmpp()?)))
    else {
        return Vec::new();
    };
    let mut message = first.bytes()[..first.data_range().end].to_vec();
    for (&number, segment) in by_number.range(2..) {
        if part(segment, number).is_none_or(|part| part.start != message.len()) {
            break;
        }
        message.extend(segment.data());
    }
    let payload_length = (message.len() - RmppHeader::PAYLOAD_OFFSET) as u32;
    RmppHeader { first: true, last: true, payload_length, ..rmpp }
        .encode_into(&mut message[MadHeader::LEN..])
        .expect("a header that was read fits where it was");
    message
}
