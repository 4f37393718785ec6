//! Holds drafts while later lines may add to them, and then makes frames of them.

use std::collections::VecDeque;

use foldhash::fast::RandomState;
use hashlink::LruCache;
use mad_codec::{Layout, MAD_LEN, MadHeader, MgmtClass};

use super::draft::{Draft, Partial, TID};
use crate::frame::NANOS_PER_SECOND;
use crate::link::Address;
use crate::link::build::{self, Envelope};
use crate::logged::Event;
use crate::mark::{self, Mark, Timeout};
use crate::source::Block;
use crate::{Aspect, Evidence, Frame, Timestamp, Vantage};

/// The lines of one event lie within this many other events, and within this time.
const MAX_WAITING: usize = 128;
const MAX_WAIT_NANOS: u64 = NANOS_PER_SECOND as u64;

/// OpenSM has 4 SMPs in flight by default, and refuses more than a few thousand.
const MAX_DUMPED: usize = 4096;

/// What later lines look for in a draft.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A send that failed. It is closed once the manager has had its say too.
    FailedSend {
        is_closed: bool,
    },
    /// An SMP with an error status. It is closed once the manager has judged it.
    ErrorStatus {
        is_closed: bool,
    },
    /// A trap. It is closed once the manager has said whom it tells.
    Trap {
        is_closed: bool,
    },
    /// A request that the SA refused, and the response that says so.
    Refused,
    Refusal,
    /// A MAD that was dumped as it passed.
    Dump,
    /// No later line adds to it.
    Whole,
    /// It turned out to be part of another, and gives no frame.
    Dropped,
}

pub(super) struct Waiting {
    pub draft: Draft,
    pub role: Role,
    pub thread: u32,
}

impl Waiting {
    pub fn may_be(&self, mad: &Partial) -> bool {
        self.draft.mad.as_ref().is_some_and(|own| own.may_be(mad))
    }
}

pub(super) struct Queue {
    waiting: VecDeque<Waiting>,
    /// How many of those have become frames. They stay a while, so that a late line starts no new event.
    released: usize,
    is_draining: bool,
    /// The base header of each dumped request that has had no response, by TID.
    dumped: LruCache<u32, [u8; MadHeader::LEN], RandomState>,
    spare_tid: u32,
    frames: u64,
    record: Vec<u8>,
}

impl Queue {
    pub fn new() -> Self {
        Self {
            waiting: VecDeque::new(),
            released: 0,
            is_draining: false,
            dumped: LruCache::with_hasher(MAX_DUMPED, RandomState::default()),
            spare_tid: 0,
            frames: 0,
            record: Vec::new(),
        }
    }

    pub fn push(&mut self, draft: Draft, role: Role, thread: u32) {
        self.waiting.push_back(Waiting { draft, role, thread });
    }

    pub fn push_whole(&mut self, draft: Draft) {
        self.push(draft, Role::Whole, 0);
    }

    /// The drafts that a line of this time may belong to, oldest first.
    pub fn near(&mut self, time: Timestamp) -> impl DoubleEndedIterator<Item = &mut Waiting> {
        self.waiting.iter_mut().filter(move |it| is_near(it.draft.stamp.time, time))
    }

    /// Gives a MAD a TID that is not shown, but pairs it with its response and with nothing else.
    pub fn make_up_tid(&mut self, mad: &mut Partial) {
        self.spare_tid = self.spare_tid.wrapping_sub(1);
        mad.assume(TID, self.spare_tid);
    }

    /// Has the next [`release`](Self::release) take every draft.
    pub fn drain(&mut self) {
        self.is_draining = true;
    }

    /// Adds the frames of the drafts that need wait no longer. Says whether the block has any frame.
    pub fn release(&mut self, block: &mut Block) -> bool {
        if std::mem::take(&mut self.is_draining) {
            (self.released..self.waiting.len()).for_each(|index| self.frame(index, block));
            self.released = self.waiting.len();
        }
        while let Some((first, last)) = self.waiting.front().zip(self.waiting.back())
            && (self.waiting.len() > MAX_WAITING
                || !is_near(first.draft.stamp.time, last.draft.stamp.time))
        {
            match self.released {
                0 => self.frame(0, block),
                _ => self.released -= 1,
            }
            self.waiting.pop_front();
        }
        block.frames().len() > 0
    }

    fn frame(&mut self, index: usize, block: &mut Block) {
        let Waiting { draft, role, .. } = &mut self.waiting[index];
        if *role == Role::Dropped {
            return;
        }
        let (time, event) = (draft.stamp.time, draft.event);
        let mut evidence = (Evidence::at(Vantage::Log).without(Aspect::Crcs))
            .without(Aspect::LinkHeaders)
            .without(Aspect::ServiceLevel)
            .observed_if(Aspect::Time, !draft.stamp.text.is_empty())
            .observed_if(Aspect::Date, draft.stamp.has_date);
        let (mut mad, mut record) =
            (draft.mad.as_deref().cloned(), std::mem::take(&mut self.record));
        let timeout = mad.as_ref().and_then(|mad| self.follow_dumps(mad, event));
        let frame = match (mad.as_mut(), timeout) {
            (_, Some(timeout)) => Mark::Timeout(timeout).frame(time, &mut record),
            (None, _) => mark::logged_event(time, &mut record),
            (Some(mad), _) => {
                mad.complete();
                if !mad.has(TID) && mad.view().tid() == 0 {
                    self.make_up_tid(mad);
                }
                packet(mad, time, &mut record)
            }
        };
        let mad = mad.filter(|_| timeout.is_none());
        let ends = mad.as_ref().map_or([None; 2], |mad| [mad.source, mad.destination]);
        evidence = (evidence.observed_if(Aspect::Source, ends[0].is_some()))
            .observed_if(Aspect::Destination, ends[1].is_some());
        self.frames += 1;
        let frame = Frame { number: self.frames, evidence, data: &[], ..frame };
        let mask = mad.as_ref().map_or(&[0; MAD_LEN], |mad| &mad.mask);
        self.waiting[index].draft.entry().attach(mask, &frame, &mut record);
        block.push(&Frame { original_len: record.len() as u32, data: &record, ..frame });
        self.record = record;
    }

    /// If the request has a frame already, its failure is a timeout as a recording has it.
    fn follow_dumps(&mut self, mad: &Partial, event: Event) -> Option<Timeout> {
        let (tid, view) = (mad.own_tid()?, mad.view());
        match event {
            _ if !view.class().is_subnet_management() => {}
            Event::Unanswered => return Timeout::new(0, &self.dumped.remove(&tid)?),
            _ if view.is_response() => _ = self.dumped.remove(&tid),
            Event::Dumped => _ = self.dumped.insert(tid, *mad.bytes.first_chunk()?),
            _ => {}
        }
        None
    }
}

pub(super) fn is_near(one: Timestamp, other: Timestamp) -> bool {
    one.0.abs_diff(other.0) <= MAX_WAIT_NANOS
}

fn packet<'a>(mad: &Partial, time: Timestamp, record: &'a mut Vec<u8>) -> Frame<'a> {
    // Whatever version a dump claims, OpenSM's MADs are InfiniBand's.
    let mut envelope =
        Envelope { framing: build::Framing::InfiniBand, ..Envelope::for_mad(&mad.bytes) };
    if mad.view().class() != MgmtClass::SubnDirected || mad.source.or(mad.destination).is_some() {
        [envelope.source, envelope.destination] =
            [mad.source, mad.destination].map(|lid| Address::Lid(lid.map_or(0, |it| it.0.into())));
    }
    build::frame(&envelope, time, &mad.bytes, record).expect("any MAD fits between two LIDs")
}
