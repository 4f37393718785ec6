//! Follows each request to its answer, or to the lack of one.

use foldhash::fast::RandomState;
use hashlink::LinkedHashMap;
use mad_codec::ib::cm::{
    AlternatePathStatus, CmApr, CmRej, CmReq, CmSidrRep, CmSidrReq, SidrStatus,
};
use mad_codec::layout::View;
use mad_codec::{MadView, Protocol};

use super::cases::Key;
use super::timing::Outcome;
use super::{
    Analysis, Cause, Choice, Evidence, Failed, IN_FLIGHT_NANOS, Id, Kept, Operation, Party,
    Refusal, Silence, Spread, Unanswered,
};
use crate::track::Seen;
use crate::track::transactions::{MAX_OPEN, Role, Txn};

/// By the frame of the first send, oldest first.
pub(super) type Waiting = LinkedHashMap<u64, Request, RandomState>;

#[derive(Debug)]
pub(super) struct Request {
    mad: Kept,
    operation: Operation,
    requester: Option<Id>,
    target: Option<Id>,
    group: Option<Id>,
    /// On the analysis's clock.
    first_sent: u64,
    last_sent: u64,
    resends: u32,
    selected: bool,
    postponed: bool,
    /// Known once its part of the capture has ended.
    in_flight: Option<bool>,
}

impl Request {
    fn key(&self, cause: Cause) -> Key {
        let service = cm_message(&MadView::lenient(&self.mad.bytes()))
            .and_then(|it| it.get(CmReq::SERVICE_ID).or(it.get(CmSidrReq::SERVICE_ID)));
        Key {
            service: service.map(|id| id.0),
            ..Key::new(cause, Some(self.operation), self.target)
        }
    }
}

impl Analysis {
    #[inline]
    pub(super) fn follow_request(&mut self, seen: &Seen, txn: &Txn, choice: Choice) {
        match txn.role() {
            Role::Response if !txn.is_later_segment() => self.answer(seen, txn, choice),
            Role::Wait => {
                if let Some(request) = txn.request_frame().and_then(|it| self.waiting.get_mut(&it))
                {
                    request.postponed = true;
                    request.selected |= choice.selected;
                }
            }
            _ => {}
        }
        if let Some(request) = txn.settles().and_then(|frame| self.waiting.remove(&frame)) {
            self.tally(&request, Outcome::Open);
        }
        match txn.awaits() {
            Some(frame) if frame == seen.frame.number => self.open(seen, choice),
            Some(frame) => {
                if let Some(request) = self.waiting.get_mut(&frame) {
                    request.resends = txn.retry();
                    request.last_sent = self.clock.elapsed();
                    request.selected |= choice.selected;
                }
            }
            // Its answer passed the point of capture, but did not reach the requester in time.
            None if txn.role() == Role::Request && txn.retry() > 0 && choice.selected => {
                let target = self.party(Party::target(seen), seen.frame.number);
                let key = Key::new(
                    Cause::Resent { postponed: false },
                    Some(Operation::of(&seen.mad)),
                    target,
                );
                self.cases.add(key, seen.frame.number, Evidence::default).amount += 1;
                self.report.counts.resends += 1;
            }
            None => {}
        }
    }

    /// The capture, or one of the files joined in it, ends here.
    pub(super) fn end_part(&mut self) {
        let end = self.clock.elapsed();
        for request in self.waiting.values_mut().rev().take_while(|it| it.in_flight.is_none()) {
            request.in_flight = Some(end - request.first_sent <= IN_FLIGHT_NANOS);
        }
    }

    pub(super) fn give_up_all(&mut self) {
        std::mem::take(&mut self.waiting)
            .into_iter()
            .for_each(|(_, request)| self.give_up(request));
    }

    fn open(&mut self, seen: &Seen, choice: Choice) {
        let (frame, now) = (seen.frame.number, self.clock.elapsed());
        let request = Request {
            mad: Kept::of(seen),
            operation: Operation::of(&seen.mad),
            requester: self.party(Party::requester(seen), frame),
            target: self.party(Party::target(seen), frame),
            group: self.group(choice),
            first_sent: now,
            last_sent: now,
            resends: 0,
            selected: choice.selected,
            postponed: false,
            in_flight: None,
        };
        if choice.selected {
            self.note_trap(seen, request.requester);
        }
        self.waiting.insert(frame, request);
        if self.waiting.len() > MAX_OPEN
            && let Some((_, oldest)) = self.waiting.pop_front()
        {
            self.report.counts.evicted += u64::from(oldest.selected);
            self.give_up(oldest);
        }
    }

    fn group(&mut self, choice: Choice) -> Option<Id> {
        let value = choice.group?;
        self.report.groups.id(value, || (value.into(), Spread::default()))
    }

    fn answer(&mut self, seen: &Seen, txn: &Txn, choice: Choice) {
        let (mad, frame) = (&seen.mad, seen.frame.number);
        let request = txn.request_frame().and_then(|frame| self.waiting.remove(&frame));
        if request.is_none() && txn.retry() > 0 {
            return;
        }
        let selected = choice.selected || request.as_ref().is_some_and(|request| request.selected);
        let target = match &request {
            Some(request) => request.target,
            // A CM message is a Send, whatever it answers.
            None if mad.is_response() => self.party(Party::target(seen), frame),
            None => self.party(Party::requester(seen), frame),
        };
        let operation = request.as_ref().map_or(Operation::of(mad), |request| request.operation);
        let failure = match mad.status() {
            status if status.is_success() => refusal(mad).map(Cause::Refused),
            status => Some(Cause::Status(status)),
        };
        if let Some(row) = self.report.parties.get_mut(target) {
            row.answers.add(operation, frame);
        }
        if failure.is_none() {
            self.read_counters(seen, target, selected);
        }
        if !selected {
            return;
        }

        let evidence = || exchange(request.as_ref(), Some(seen));
        if let Some(cause) = failure {
            let key = request
                .as_ref()
                .map_or(Key::new(cause, Some(operation), target), |it| it.key(cause));
            self.cases.add(key, frame, evidence);
        }
        if let Some(Cause::Status(status)) = failure {
            let request_frame = txn.request_frame();
            self.report.errors.push(Failed { frame, request_frame, status, operation, target });
        }
        let Some(answered) = &request else {
            // A REJ may also withdraw its sender's own request.
            self.report.counts.unasked += u64::from(txn.first_frame() == frame);
            return;
        };
        let now = self.clock.elapsed();
        if answered.resends > 0 || answered.postponed {
            let key = answered.key(Cause::Resent { postponed: answered.postponed });
            let case = self.cases.add(key, answered.mad.frame, evidence);
            case.amount += u64::from(answered.resends);
            case.longest = case.longest.max(now - answered.first_sent);
        }
        self.report.overlap.add((answered.mad.frame, frame), (answered.first_sent, now));
        if let Some(mut request) = request {
            request.selected = true;
            request.group = request.group.or_else(|| self.group(choice));
            let latency = txn.latency().and_then(|latency| latency.as_nanos().try_into().ok());
            self.tally(&request, Outcome::Answered { latency, failed: failure.is_some() });
        }
    }

    fn give_up(&mut self, request: Request) {
        if !request.selected {
            return;
        }
        if request.resends == 0 && request.in_flight == Some(true) {
            self.report.counts.in_flight += 1;
            return self.tally(&request, Outcome::Open);
        }
        let Request { mad: Kept { frame, .. }, operation, target, resends, .. } = request;
        let key = request.key(Cause::Unanswered(request.postponed.then_some(Silence::Postponed)));
        let case = self.cases.add(key, frame, || exchange(Some(&request), None));
        case.amount += u64::from(resends);
        case.longest = case.longest.max(request.last_sent - request.first_sent);
        self.report.unanswered.push(Unanswered {
            frame,
            sends: resends.saturating_add(1),
            operation,
            target,
        });
        self.tally(&request, Outcome::Unanswered);
    }

    #[inline]
    fn tally(&mut self, request: &Request, outcome: Outcome) {
        if !request.selected {
            return;
        }
        let (report, operation) = (&mut self.report, request.operation);
        report.counts.resends += u64::from(request.resends);
        report.all.add(outcome);
        report.timeline.at(request.first_sent).add(outcome);
        if let Some((_, spread)) =
            report.operations.row(operation, || (operation, Spread::default()))
        {
            spread.add(outcome);
        }
        report
            .groups
            .get_mut(request.group)
            .map_or(&mut report.ungrouped, |(_, spread)| spread)
            .add(outcome);
        if let Some(requester) = report.parties.get_mut(request.requester) {
            requester.sent.add(outcome);
        }
        if let Some(target) = report.parties.get_mut(request.target) {
            target.received.add(outcome);
        }
    }
}

fn exchange(request: Option<&Request>, response: Option<&Seen>) -> Evidence {
    Evidence::Exchange {
        request: request.map(|request| request.mad.clone()),
        response: response.map(Kept::of),
    }
}

fn cm_message<'a>(mad: &MadView<'a>) -> Option<View<'a>> {
    (mad.protocol() == Protocol::CommMgt).then(|| mad.placed_attribute()?.views().next())?
}

fn refusal(mad: &MadView) -> Option<Refusal> {
    let message = cm_message(mad)?;
    let lookup = message.get(CmSidrRep::STATUS).filter(|&it| it != SidrStatus::Success);
    let path = message.get(CmApr::STATUS).filter(|&it| it != AlternatePathStatus::Success);
    (message.get(CmRej::REASON).map(Refusal::Connection))
        .or(lookup.map(Refusal::Lookup))
        .or(path.map(Refusal::AlternatePath))
}
