//! The exchanges that are under way, and those that have just ended.

use std::num::NonZeroU64;

use foldhash::fast::RandomState;
use hashlink::LinkedHashMap;
use hashlink::linked_hash_map::{RawEntryMut, RawOccupiedEntryMut};

use super::clock::{WaryClock, is_near};
use super::key::{Key, Likeness, Subject};
use super::{Fingerprint, Seen};
use crate::Timestamp;

/// The most exchanges under way. Past this the oldest is forgotten.
pub const MAX_OPEN: usize = 65_536;
/// The most exchanges that share a [`Key`].
pub(super) const MAX_SHARING: usize = 256;
/// Places for ended exchanges, which last ACKs and repeated responses refer to.
const ENDED_SLOTS: u32 = 1024;
/// After this long, the same request is a new one. Only the CM's timeouts can be longer.
const RESEND_NANOS: u64 = 60_000_000_000;
/// Sooner than this, the same trap with TID 0 is another event. ibsim gives every trap that TID, and
/// the two ports of a switch that fall together make the same notice.
const TRAP_RESEND_NANOS: u64 = 500_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// A response is due.
    Waiting,
    /// Only segments are still to come.
    Transferring,
    Done,
}

/// One request or message, and what has come of it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Exchange {
    pub first_frame: u64,
    /// None if the capture has only the response.
    pub request_frame: Option<NonZeroU64>,
    pub first_sent: Timestamp,
    /// The time of its latest send or, once it is answered, of the answer.
    pub latest: Timestamp,
    pub resends: u32,
    pub responses: u32,
    pub stage: Stage,
    /// A resend that came sooner than any real timeout. If it gets an answer of its own, it was
    /// another host's request with the same TID.
    pub twin: Option<(NonZeroU64, Timestamp)>,
    pub subject: Subject,
    /// A digest of the method and data.
    pub content: u64,
}

impl Exchange {
    #[inline(always)]
    pub fn new(seen: &Seen, print: &Fingerprint, stage: Stage) -> Self {
        Self {
            first_frame: seen.frame.number,
            request_frame: NonZeroU64::new(seen.frame.number),
            first_sent: seen.frame.time,
            latest: seen.frame.time,
            resends: 0,
            responses: 0,
            stage,
            twin: None,
            subject: print.subject,
            content: print.content,
        }
    }

    /// Counts a response, and returns how many came before it.
    #[inline]
    pub fn count_response(&mut self) -> u32 {
        let before = self.responses;
        self.responses = before.saturating_add(1);
        before
    }

    /// Whether a response at this time is its twin's, since the first request has had its own.
    #[inline]
    pub fn owes_twin(&self, time: Timestamp) -> bool {
        self.twin.is_some() && self.responses > 0 && is_near(self.latest, time)
    }

    /// Becomes the exchange of its twin.
    pub fn become_twin(&mut self) {
        let Some((frame, time)) = self.twin.take() else { return };
        (self.first_frame, self.request_frame, self.first_sent) = (frame.get(), Some(frame), time);
        (self.resends, self.responses) = (0, 0);
    }

    #[inline]
    fn is_in_part(&self, part_start: u64) -> bool {
        self.request_frame.map_or(self.first_frame, u64::from) >= part_start
    }

    fn is_resent_as(&self, new: &Self, key: &Key, clock: &WaryClock) -> bool {
        let is_recent = key.is_cm()
            || self.latest.0.abs_diff(new.latest.0) <= RESEND_NANOS
            || clock.has_stepped_back()
            || clock.stray == Some(self.latest);
        let is_another_trap = new.subject.is_unnumbered_trap()
            && self.latest.0.abs_diff(new.latest.0) < TRAP_RESEND_NANOS;
        (self.subject, self.content) == (new.subject, new.content)
            && !is_another_trap
            && self.is_in_part(clock.part_start)
            && is_recent
            && !clock.is_replaying(self.first_sent)
    }
}

#[derive(Debug, Default)]
pub(super) struct Exchanges {
    /// Oldest first. A client that reuses its TID has several under one key.
    open: LinkedHashMap<Key, Vec<Exchange>, RandomState>,
    open_count: usize,
    /// Emptied lists, so that the usual request allocates nothing.
    spare: Vec<Vec<Exchange>>,
    ended: Vec<Option<(Key, Exchange)>>,
    /// The first frame after the clock last jumped back.
    part_start: u64,
    /// A request has shown the kernel's half of its TID, so this part was captured below the kernel.
    pub whole_tids: bool,
    /// The latest key that had no room for all its exchanges.
    crowded: Option<Key>,
    evicted: u64,
}

impl Exchanges {
    pub fn evicted(&self) -> u64 {
        self.evicted
    }

    /// Notes that the clock jumped back. Nothing from this frame on is a resend of what went before.
    pub fn start_part(&mut self, frame: u64) {
        (self.part_start, self.whole_tids) = (frame, false);
    }

    /// The exchange that the `new` one sends again. It may have ended only if `may_have_ended` agrees.
    #[inline(always)]
    pub fn resent(
        &mut self,
        key: Key,
        new: &Exchange,
        clock: &WaryClock,
        may_have_ended: Option<impl Fn(&Exchange) -> bool>,
    ) -> Option<&mut Exchange> {
        let is_resent = |earlier: &&mut Exchange| earlier.is_resent_as(new, &key, clock);
        if let Some(sharing) = self.open.get_mut(&key)
            && let Some(open) = sharing.iter_mut().find(is_resent)
        {
            return Some(open);
        }
        let agrees = may_have_ended?;
        ended(&mut self.ended, &key, self.part_start).filter(|it| agrees(it) && is_resent(it))
    }

    /// Changes the exchange that suits a MAD best, and says whether there was one.
    #[inline(always)]
    pub fn update(
        &mut self,
        key: Key,
        seen: &Seen,
        print: &Fingerprint,
        change: impl FnOnce(&mut Exchange),
    ) -> bool {
        let (subject, part) = (&print.subject, self.part_start);
        let any_agent = key.is_cm() || !self.whole_tids;
        // The answer to a request that was dropped must not go to the next best.
        let is_crowded = self.crowded == Some(key);
        let rate = |exchange: &Exchange| {
            Some(exchange.subject.likeness(subject, exchange.is_in_part(part)))
                .filter(|&it| any_agent || it >= Likeness::SAME_TID)
                .filter(|&it| !is_crowded || it == Likeness::PERFECT)
        };
        // A port can send a request before it knows its own LID.
        for is_second_try in [false, true] {
            let key = if is_second_try { key.of_any_port() } else { key };
            let open = match self.open.raw_entry_mut().from_key(&key) {
                RawEntryMut::Occupied(sharing) => Some(sharing),
                RawEntryMut::Vacant(_) => None,
            };
            let candidates = open.as_ref().map_or(&[][..], |it| it.get()).iter().enumerate();
            let best = candidates.filter_map(|(index, it)| Some((rate(it)?, index))).max();
            let likeness = best.map(|(likeness, _)| likeness);
            if likeness != Some(Likeness::PERFECT)
                && let Some(ended) = ended(&mut self.ended, &key, part)
                && rate(ended) > likeness
            {
                change(ended);
                ended.stage = Stage::Done;
                return true;
            }
            let (Some(mut sharing), Some((_, index))) = (open, best) else { continue };
            let exchange = &mut sharing.get_mut()[index];
            change(exchange);
            self.whole_tids |= !key.is_cm()
                && subject.agent() != 0
                && subject.tid == exchange.subject.tid
                && seen.mad.is_response();
            if exchange.stage == Stage::Done {
                end(&mut self.ended, key, exchange);
                remove(sharing, index, &mut self.spare);
                self.open_count -= 1;
            }
            return true;
        }
        false
    }

    /// Returns the request that was still waiting and had to make room, if any.
    #[inline(always)]
    pub fn insert(&mut self, key: Key, exchange: Exchange) -> Option<NonZeroU64> {
        if exchange.stage == Stage::Done {
            end(&mut self.ended, key, &exchange);
            return None;
        }
        let spare = &mut self.spare;
        let (_, sharing) = (self.open.raw_entry_mut().from_key(&key))
            .or_insert_with(|| (key, spare.pop().unwrap_or_else(|| Vec::with_capacity(1))));
        sharing.push(exchange);
        self.open_count += 1;
        let fullest = if sharing.len() > MAX_SHARING {
            self.crowded = Some(key);
            key
        } else {
            *self.open.front().filter(|_| self.open_count > MAX_OPEN)?.0
        };
        self.evict(&fullest)
    }

    /// Forgets the oldest exchange with this key, and returns its request if that was waiting.
    #[cold]
    fn evict(&mut self, key: &Key) -> Option<NonZeroU64> {
        let RawEntryMut::Occupied(sharing) = self.open.raw_entry_mut().from_key(key) else {
            return None;
        };
        let dropped = Some(sharing.get()[0]).filter(|it| it.stage == Stage::Waiting);
        remove(sharing, 0, &mut self.spare);
        self.open_count -= 1;
        self.evicted += u64::from(dropped.is_some());
        dropped?.request_frame
    }
}

#[inline(always)]
fn remove(
    mut sharing: RawOccupiedEntryMut<Key, Vec<Exchange>, RandomState>,
    index: usize,
    spare: &mut Vec<Vec<Exchange>>,
) {
    let list = sharing.get_mut();
    if list.len() == 1 {
        list.clear();
        return spare.push(sharing.remove());
    }
    list.remove(index);
    if list.capacity() > 4 * list.len() {
        list.shrink_to_fit();
    }
}

#[inline]
fn end(slots: &mut Vec<Option<(Key, Exchange)>>, key: Key, exchange: &Exchange) {
    if slots.is_empty() {
        slots.resize(ENDED_SLOTS as usize, None);
    }
    slots[key.slot(ENDED_SLOTS)] = Some((key, *exchange));
}

fn ended<'a>(
    slots: &'a mut [Option<(Key, Exchange)>],
    key: &Key,
    part_start: u64,
) -> Option<&'a mut Exchange> {
    let (own_key, exchange) = slots.get_mut(key.slot(ENDED_SLOTS))?.as_mut()?;
    (own_key == key && exchange.is_in_part(part_start)).then_some(exchange)
}
