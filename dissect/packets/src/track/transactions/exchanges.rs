//! The exchanges that are under way, and those that have just ended.

use std::hash::BuildHasher;
use std::num::NonZeroU64;

use foldhash::fast::{FixedState, RandomState};
use hashlink::LinkedHashMap;
use hashlink::linked_hash_map::RawEntryMut;
use mad_codec::{Lid, MadView, MgmtClass, OpaLid};

use super::Seen;
use crate::Timestamp;
use crate::link::Address;
use crate::track::connections::Step;

/// The most exchanges under way. Past this the oldest is forgotten.
pub const MAX_OPEN: usize = 65_536;
/// The most exchanges that share a [`Key`].
const MAX_SHARING: usize = 256;
/// Places for ended exchanges, which last ACKs and repeated responses refer to.
const ENDED_SLOTS: u32 = 1024;
/// After this long, the same request is a new one. Only the CM's timeouts can be longer.
const RESEND_NANOS: u64 = 60_000_000_000;

/// The LIDs that name no single port: 0, and the permissive LID in 16 bits and in 24.
const NO_ONE_PORT: [u32; 3] = [0, Lid::PERMISSIVE.0 as u32, OpaLid::PERMISSIVE.0 >> 8];

/// What a request and its response have in common wherever they were captured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// The digest of an address, or [`ANY_PORT`].
    requester: u64,
    /// The management class, or [`CM_STEPS`] plus the step.
    kind: u32,
    /// A communication ID, or the half of the TID that the kernel leaves alone.
    id: u32,
}

const ANY_PORT: u64 = 0;
const CM_STEPS: u32 = 1 << u8::BITS;

impl Key {
    #[inline]
    pub fn of_tid(mad: &MadView, requester: &Option<Address>) -> Self {
        let kind = u8::from(mad.class()).into();
        Self { requester: port(mad, requester), kind, id: mad.tid() as u32 }
    }

    pub fn of_cm(step: Step, requester: Option<Address>, id: u32) -> Self {
        let requester = requester.as_ref().map_or(ANY_PORT, Address::digest);
        Self { requester, kind: CM_STEPS + step as u32, id }
    }

    fn is_cm(&self) -> bool {
        self.kind >= CM_STEPS
    }

    /// Its place in the table of ended exchanges. Consecutive IDs get different places.
    #[inline]
    fn slot(&self) -> usize {
        let start = FixedState::default().hash_one(Self { id: 0, ..*self }) as u32;
        let id = if self.is_cm() { self.id ^ self.id.swap_bytes() } else { self.id };
        (start.wrapping_add(id) % ENDED_SLOTS) as usize
    }
}

/// The address's digest, if it names one port. A directed route's LIDs change on the way.
#[inline]
fn port(mad: &MadView, address: &Option<Address>) -> u64 {
    match address {
        _ if mad.class() == MgmtClass::SubnDirected => ANY_PORT,
        Some(Address::Lid(lid)) if NO_ONE_PORT.contains(lid) => ANY_PORT,
        address => address.as_ref().map_or(ANY_PORT, Address::digest),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// A response is due.
    Waiting,
    /// Only segments are still to come.
    Transferring,
    Done,
}

/// What a response repeats of its request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Subject {
    tid: u64,
    /// A digest of the responder's address or route.
    responder: u64,
    /// Its code, or 0 if none is due.
    response_method: u8,
    attr_id: u16,
    attr_mod: u32,
}

impl Subject {
    #[inline(always)]
    fn of(seen: &Seen) -> Self {
        let mad = &seen.mad;
        let (responder, response_method) = match mad.is_response() {
            true => (&seen.link.source, Some(mad.method())),
            false => (&seen.link.destination, mad.method().response()),
        };
        Self {
            tid: mad.tid(),
            responder: FixedState::default().hash_one((port(mad, responder), mad.route())),
            response_method: response_method.map_or(0, u8::from),
            attr_id: mad.attr_id(),
            attr_mod: mad.attr_mod(),
        }
    }

    /// The half of the TID in which the kernel puts its number for the client.
    fn agent(&self) -> u64 {
        self.tid >> 32
    }
}

/// One request or message, and what has come of it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Exchange {
    pub first_frame: u64,
    /// None if the capture has only the response.
    pub request_frame: Option<NonZeroU64>,
    pub first_sent: Timestamp,
    pub resends: u32,
    pub stage: Stage,
    last_sent: Timestamp,
    responses: u32,
    subject: Subject,
    /// A digest of the method and data.
    content: u64,
    part: u32,
}

/// How well a MAD suits an exchange: a bit for each point of agreement, the weightiest highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness(u8);

impl Likeness {
    const SAME_TID: Self = Self(0b10_0000);
    const PERFECT: Self = Self(0b11_1111);

    #[inline]
    fn of(agreements: [bool; 6]) -> Self {
        Self(agreements.iter().fold(0, |bits, &agrees| bits << 1 | u8::from(agrees)))
    }
}

impl Exchange {
    #[inline(always)]
    fn new(seen: &Seen, stage: Stage, part: u32) -> Self {
        Self {
            first_frame: seen.frame.number,
            request_frame: NonZeroU64::new(seen.frame.number),
            first_sent: seen.frame.time,
            resends: 0,
            stage,
            last_sent: seen.frame.time,
            responses: 0,
            subject: Subject::of(seen),
            content: FixedState::default().hash_one((seen.mad.method(), seen.mad.data())),
            part,
        }
    }

    /// Counts a response, and returns how many came before it.
    pub fn count_response(&mut self) -> u32 {
        let before = self.responses;
        self.responses = before.saturating_add(1);
        before
    }

    fn is_resent_as(&self, new: &Self, key: &Key) -> bool {
        (self.subject, self.content, self.part) == (new.subject, new.content, new.part)
            && (key.is_cm() || self.last_sent.0.abs_diff(new.last_sent.0) <= RESEND_NANOS)
    }

    #[inline]
    fn likeness(&self, other: &Subject, part: u32) -> Likeness {
        let own = &self.subject;
        Likeness::of([
            own.tid == other.tid || own.agent() == 0,
            own.responder == other.responder,
            own.response_method == other.response_method,
            own.attr_id == other.attr_id,
            own.attr_mod == other.attr_mod,
            self.part == part,
        ])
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
    /// How often the clock has jumped back.
    part: u32,
    /// A request has shown the kernel's half of its TID, so this part was captured below the kernel.
    whole_tids: bool,
    evicted: u64,
}

impl Exchanges {
    pub fn evicted(&self) -> u64 {
        self.evicted
    }

    /// Notes that the clock jumped back. Nothing that follows is a resend of what went before.
    pub fn start_part(&mut self) {
        self.part = self.part.wrapping_add(1);
        self.whole_tids = false;
    }

    /// The exchange that a request or message resends, or else a new one.
    #[inline(always)]
    pub fn send(
        &mut self,
        key: Key,
        seen: &Seen,
        first_frame: u64,
        stage: Stage,
        resent_when_done: bool,
    ) -> Exchange {
        let new = Exchange { first_frame, ..Exchange::new(seen, stage, self.part) };
        let open = self.open.get_mut(&key).map_or(&mut [][..], Vec::as_mut_slice).iter_mut();
        let ended = resent_when_done.then(|| ended(&mut self.ended, &key, self.part)).flatten();
        if let Some(earlier) = open.chain(ended).find(|earlier| earlier.is_resent_as(&new, &key)) {
            earlier.resends = earlier.resends.saturating_add(1);
            earlier.last_sent = new.last_sent;
            return *earlier;
        }
        self.insert(key, new);
        new
    }

    /// Notes a response whose request is not in the capture, for its segments and ACKs to refer to.
    pub fn insert_unasked(&mut self, key: Key, seen: &Seen, stage: Stage) {
        let exchange = Exchange::new(seen, stage, self.part);
        self.insert(key, Exchange { request_frame: None, responses: 1, ..exchange });
    }

    /// Changes the exchange that suits a MAD best, and says whether there was one.
    #[inline(always)]
    pub fn update(&mut self, key: Key, seen: &Seen, change: impl FnOnce(&mut Exchange)) -> bool {
        let (subject, part) = (Subject::of(seen), self.part);
        let any_agent = key.is_cm() || !self.whole_tids;
        let rate = |exchange: &Exchange| {
            Some(exchange.likeness(&subject, part))
                .filter(|&it| any_agent || it >= Likeness::SAME_TID)
        };
        // A port can send a request before it knows its own LID.
        for key in [key, Key { requester: ANY_PORT, ..key }] {
            let mut open = self.open.get_mut(&key);
            let candidates = open.as_deref().map_or(&[][..], Vec::as_slice).iter().enumerate();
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
            let (Some(sharing), Some((_, index))) = (&mut open, best) else { continue };
            let exchange = &mut sharing[index];
            change(exchange);
            self.whole_tids |= !key.is_cm()
                && subject.agent() != 0
                && subject.tid == exchange.subject.tid
                && seen.mad.is_response();
            if exchange.stage == Stage::Done {
                end(&mut self.ended, key, exchange);
                self.remove(&key, index);
            }
            return true;
        }
        false
    }

    #[inline(always)]
    fn insert(&mut self, key: Key, exchange: Exchange) {
        if exchange.stage == Stage::Done {
            return end(&mut self.ended, key, &exchange);
        }
        let spare = &mut self.spare;
        let (_, sharing) = (self.open.raw_entry_mut().from_key(&key))
            .or_insert_with(|| (key, spare.pop().unwrap_or_else(|| Vec::with_capacity(1))));
        sharing.push(exchange);
        self.open_count += 1;
        let crowded = match sharing.len() > MAX_SHARING {
            true => Some(key),
            false => self.open.front().filter(|_| self.open_count > MAX_OPEN).map(|(key, _)| *key),
        };
        if crowded.and_then(|key| self.remove(&key, 0)) == Some(Stage::Waiting) {
            self.evicted += 1;
        }
    }

    /// Returns the stage that the exchange had reached.
    #[inline(always)]
    fn remove(&mut self, key: &Key, index: usize) -> Option<Stage> {
        let RawEntryMut::Occupied(mut sharing) = self.open.raw_entry_mut().from_key(key) else {
            return None;
        };
        let stage = sharing.get_mut().remove(index).stage;
        self.open_count -= 1;
        let list = sharing.get_mut();
        if list.capacity() > 4 * list.len().max(1) {
            list.shrink_to(list.len().max(1));
        }
        if list.is_empty() {
            self.spare.push(sharing.remove());
        }
        Some(stage)
    }
}

#[inline]
fn end(slots: &mut Vec<Option<(Key, Exchange)>>, key: Key, exchange: &Exchange) {
    if slots.is_empty() {
        slots.resize(ENDED_SLOTS as usize, None);
    }
    slots[key.slot()] = Some((key, *exchange));
}

fn ended<'a>(
    slots: &'a mut [Option<(Key, Exchange)>],
    key: &Key,
    part: u32,
) -> Option<&'a mut Exchange> {
    let (own_key, exchange) = slots.get_mut(key.slot())?.as_mut()?;
    (own_key == key && exchange.part == part).then_some(exchange)
}
