//! Follows each request to its answer, or to the lack of one.

mod failure;
mod pace;
mod told;

use foldhash::fast::RandomState;
use hashlink::LinkedHashMap;
use mad_codec::Method;
use mad_codec::ib::cm::{CmReq, CmSidrReq};
use mad_dissect::logged::Event;
use mad_dissect::source::Origins;
use mad_dissect::track::transactions::{Clock, MAX_OPEN, Role};
use mad_dissect::track::{Operation, Seen, Txn};
use mad_dissect::{Packet, Vantage};

use super::grouping::Grouping;
use super::kept::Kept;
use super::parties::{Parties, Party};
use super::rows::Id;
use super::{Moment, means_already_active};
pub(crate) use failure::Failure;
use failure::cm_message;
use pace::{Pace, Ticket};
use told::Told;

/// A request that was sent no longer than this before the capture ends may still be in flight.
pub(crate) const IN_FLIGHT_NANOS: u64 = 1_000_000_000;

/// Whether the capture that has this frame was stopped so soon after it that it could show no answer.
pub(crate) fn is_at_stop(at: Moment, origins: &Origins) -> bool {
    origins.stop(at.frame).is_some_and(|stop| stop.0.abs_diff(at.time.0) <= IN_FLIGHT_NANOS)
}

#[derive(Debug)]
pub(crate) struct Request {
    pub mad: Kept,
    pub operation: Operation,
    pub requester: Option<Id>,
    pub target: Option<Id>,
    pub group: Option<Id>,
    /// Nanoseconds since the first frame.
    pub first_sent: u64,
    pub last_sent: u64,
    pub resends: u32,
    /// Whether the target asked for more time, with an MRA.
    pub is_postponed: bool,
    is_selected: bool,
    ticket: Option<Ticket>,
    /// Whether its answer was due, which is known once its part of the capture has ended.
    is_overdue: Option<bool>,
}

impl Request {
    fn is_overdue_at(&self, now: u64, pace: &Pace) -> bool {
        now - self.first_sent > IN_FLIGHT_NANOS
            || self.ticket.is_some_and(|it| pace.is_overtaken(it))
    }

    /// Whether it is from a log that need not show its answer.
    fn is_only_mentioned(&self) -> bool {
        self.mad.event() == Some(Event::Seen)
    }

    /// The service that a CM request is for.
    pub fn service(&self) -> Option<u64> {
        self.mad.read(|mad| {
            let message = cm_message(mad)?;
            message.get(CmReq::SERVICE_ID).or(message.get(CmSidrReq::SERVICE_ID)).map(|id| id.0)
        })
    }
}

/// The first packet of a response, with its request if the capture has that.
pub(crate) struct Answer<'a> {
    pub seen: &'a Seen<'a>,
    pub txn: &'a Txn,
    pub request: Option<&'a Request>,
    pub operation: Operation,
    pub responder: Option<Id>,
    pub parties: &'a Parties,
    pub failure: Option<Failure>,
    /// Nanoseconds since the first frame.
    pub time: u64,
    /// Whether the filter matches it or its request.
    pub is_selected: bool,
}

impl Answer<'_> {
    /// Its place in the order of events, which is its request's if a skewed clock has put it first.
    pub fn at(&self) -> Moment {
        let own = Moment::of(&self.seen.frame);
        self.request.map_or(own, |request| own.max(request.mad.at))
    }

    pub fn responder(&self) -> Option<Party> {
        self.parties.party(self.responder).copied()
    }
}

/// What became of a request. Only answers are told of whether or not the filter selects them.
pub(crate) enum Ending<'a> {
    Answered(&'a Answer<'a>),
    /// With its target.
    Unanswered(&'a Request, Option<&'a Party>),
    /// A log says that it was refused, and not with which status.
    Refused(&'a Request),
    /// The capture ended too soon to tell.
    InFlight(&'a Request),
    /// The capture has only one direction, so it could not show an answer.
    Unseen(&'a Request),
    /// A later message shows that it needs no answer any more, or its answer may have been left out.
    Settled(&'a Request),
    /// It was sent again although its answer had passed the point of capture.
    ResentLate(&'a Seen<'a>),
}

#[derive(Default)]
pub(crate) struct Requests {
    pub parties: Parties,
    pub grouping: Option<Grouping>,
    pub clock: Clock,
    /// How often the clock went back.
    pub clock_jumps: u64,
    /// Requests that were given up on to keep within the limit, before their answer was due.
    pub evicted: u64,
    pub told: Told,
    /// Whether some answer has been paired with its request, or the source is sure to show both.
    pub has_both_directions: bool,
    /// Whether there is a log, and whether there is a capture or a log that dumps every SMP.
    has_log: bool,
    has_traffic: bool,
    pace: Pace,
    /// By the frame of the first send, oldest first.
    waiting: LinkedHashMap<u64, Request, RandomState>,
}

impl Requests {
    pub fn new(grouping: Option<Grouping>) -> Self {
        Self { grouping, ..Self::default() }
    }

    /// Takes every frame, in order.
    #[inline]
    pub fn observe(&mut self, packet: &Packet, tell: &mut impl FnMut(&Ending)) {
        if self.clock.advance(packet.frame.time) {
            self.clock_jumps += 1;
            self.end_part();
        }
        match packet.logged().map(|entry| entry.event) {
            None | Some(Event::Dumped) => self.has_traffic = true,
            // The answers to its last requests come too late for the log.
            Some(Event::Exiting) => self.end_part(),
            Some(_) => {}
        }
        self.has_log |= packet.frame.evidence.vantage == Vantage::Log;
        let (Some(seen), Some(txn)) = (&packet.seen(), &packet.tracked.txn) else {
            packet.mark().inspect(|&mark| self.told.add(mark, &packet.frame));
            return;
        };
        self.has_both_directions |= matches!(
            seen.frame.evidence.vantage,
            Vantage::AboveKernel | Vantage::InKernel | Vantage::Log
        );
        if txn.duplicate_of().is_some() {
            return;
        }
        match txn.role() {
            Role::Response if !txn.is_later_segment() => self.answer(packet, seen, txn, tell),
            Role::Wait => {
                if let Some(request) = txn.request_frame().and_then(|it| self.waiting.get_mut(&it))
                {
                    request.is_postponed = true;
                    request.is_selected |= packet.is_selected;
                }
            }
            _ => {}
        }
        let settled = txn.settles().and_then(|frame| self.waiting.remove(&frame));
        if let Some(request) = settled.filter(|request| request.is_selected) {
            tell(&Ending::Settled(&request));
        }
        match txn.awaits() {
            Some(frame) if frame == seen.frame.number => self.open(packet, seen, tell),
            Some(frame) => {
                if let Some(request) = self.waiting.get_mut(&frame) {
                    request.resends = txn.retry();
                    request.last_sent = self.clock.elapsed();
                    request.is_selected |= packet.is_selected;
                }
            }
            None if txn.role() == Role::Request && txn.retry() > 0 && packet.is_selected => {
                tell(&Ending::ResentLate(seen));
            }
            None => {}
        }
        let forgotten = txn.forgets().and_then(|frame| self.waiting.remove(&frame));
        if let Some(request) = forgotten.filter(|request| request.is_selected) {
            self.evicted += 1;
            tell(&Ending::Settled(&request));
        }
    }

    /// Whether all the input is logs that pass over what goes well.
    pub fn shows_only_failures(&self) -> bool {
        self.has_log && !self.has_traffic
    }

    /// Ends the capture.
    pub fn finish(&mut self, origins: &Origins, tell: &mut impl FnMut(&Ending)) {
        self.end_part();
        for (_, request) in std::mem::take(&mut self.waiting) {
            let is_overdue =
                request.is_overdue == Some(true) && !is_at_stop(request.mad.at, origins);
            if self.is_lost(&request, is_overdue) {
                self.give_up(&request, tell);
            } else if request.is_selected {
                tell(
                    &match (self.has_both_directions, is_overdue || request.is_only_mentioned()) {
                        (false, _) => Ending::Unseen(&request),
                        (true, false) => Ending::InFlight(&request),
                        (true, true) => Ending::Settled(&request),
                    },
                );
            }
        }
    }

    /// That its answer is overdue says something only if the capture would have shown it.
    fn is_lost(&self, request: &Request, is_overdue: bool) -> bool {
        let shows_answers = self.has_both_directions || request.is_postponed;
        let is_missed =
            request.resends > 0 || (is_overdue && shows_answers && self.told.is_whole());
        (is_missed && !request.is_only_mentioned()) || self.told.has_timed_out(request)
    }

    /// The capture, or one of the files joined in it, ends here.
    fn end_part(&mut self) {
        let end = self.clock.elapsed();
        for request in self.waiting.values_mut().rev().take_while(|it| it.is_overdue.is_none()) {
            request.is_overdue = Some(request.is_overdue_at(end, &self.pace));
        }
    }

    fn open(&mut self, packet: &Packet, seen: &Seen, tell: &mut impl FnMut(&Ending)) {
        let (frame, now) = (seen.frame.number, self.clock.elapsed());
        let operation = Operation::of(&seen.mad);
        // A trap is for the manager, which is no agent.
        let ticket =
            self.pace.send(operation.protocol).filter(|_| operation.method != Method::Trap);
        let request = Request {
            mad: Kept::of(seen),
            operation,
            requester: self.parties.meet(Party::requester(seen), frame),
            target: self.parties.meet(Party::target(seen), frame),
            group: self.group_of(packet),
            first_sent: now,
            last_sent: now,
            resends: 0,
            is_postponed: false,
            is_selected: packet.is_selected,
            ticket,
            is_overdue: None,
        };
        if request.mad.logged.is_some() {
            return self.open_logged(request, tell);
        }
        self.wait_for(request, tell);
    }

    /// A log may say in the same frame how a request ended.
    #[cold]
    fn open_logged(&mut self, mut request: Request, tell: &mut impl FnMut(&Ending)) {
        let Some(logged) = &request.mad.logged else { return };
        match logged.event {
            Event::Unanswered => {
                request.resends = logged.tries.saturating_sub(1).into();
                self.give_up(&request, tell);
            }
            Event::Dumped => self.wait_for(request, tell),
            Event::Seen if request.operation.method != Method::Trap => self.wait_for(request, tell),
            _ if !request.is_selected => {}
            Event::Refused => tell(&Ending::Refused(&request)),
            _ => tell(&Ending::Settled(&request)),
        }
    }

    #[inline(always)]
    fn wait_for(&mut self, request: Request, tell: &mut impl FnMut(&Ending)) {
        let now = request.first_sent;
        self.waiting.insert(request.mad.at.frame, request);
        if self.waiting.len() > MAX_OPEN
            && let Some((_, oldest)) = self.waiting.pop_front()
        {
            let is_overdue = oldest.is_overdue.unwrap_or(oldest.is_overdue_at(now, &self.pace));
            if self.is_lost(&oldest, is_overdue) {
                self.give_up(&oldest, tell);
            } else if oldest.is_selected {
                self.evicted += 1;
                tell(&Ending::Settled(&oldest));
            }
        }
    }

    #[inline(always)]
    fn group_of(&mut self, packet: &Packet) -> Option<Id> {
        self.grouping.as_mut()?.group_of(packet)
    }

    fn answer(&mut self, packet: &Packet, seen: &Seen, txn: &Txn, tell: &mut impl FnMut(&Ending)) {
        let (mad, frame) = (&seen.mad, seen.frame.number);
        let mut request = txn.request_frame().and_then(|frame| self.waiting.remove(&frame));
        if request.is_none() && txn.retry() > 0 {
            return;
        }
        let is_selected = packet.is_selected || request.as_ref().is_some_and(|it| it.is_selected);
        if let Some(request) = request.as_mut().filter(|_| is_selected) {
            request.group = request.group.or_else(|| self.group_of(packet));
        }
        let request = request.as_ref();
        self.has_both_directions |= request.is_some();
        if let Some(ticket) = request.filter(|it| it.resends == 0).and_then(|it| it.ticket) {
            self.pace.answer(ticket);
        }
        let responder = match request {
            Some(request) => request.target,
            None if mad.is_response() => self.parties.meet(Party::target(seen), frame),
            // A CM message is a Send, whatever it answers.
            None => self.parties.meet(Party::requester(seen), frame),
        };
        let operation = request.map_or(Operation::of(mad), |request| request.operation);
        if let Some(row) = self.parties.get_mut(responder) {
            row.conduct.answer(operation, frame);
        }
        let is_harmless = || {
            request.is_some_and(|it| it.mad.read(|set| means_already_active(set, mad)))
                || packet.logged().is_some_and(|it| it.event == Event::AlreadyActive)
        };
        let failure = Failure::of(mad).filter(|_| !is_harmless());
        let (parties, time) = (&self.parties, self.clock.elapsed());
        let answer = Answer {
            seen,
            txn,
            request,
            operation,
            responder,
            parties,
            failure,
            time,
            is_selected,
        };
        tell(&Ending::Answered(&answer));
    }

    fn give_up(&mut self, request: &Request, tell: &mut impl FnMut(&Ending)) {
        if !request.is_selected {
            return;
        }
        if let Some(row) = self.parties.get_mut(request.target).filter(|_| !request.is_postponed) {
            row.conduct.ignore(request.operation, request.mad.at.frame);
        }
        tell(&Ending::Unanswered(request, self.parties.party(request.target)));
    }
}
