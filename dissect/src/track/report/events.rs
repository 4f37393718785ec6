//! What goes wrong apart from a request's answer: damage, traps, counters and transfers.

use mad_codec::Method;
use mad_codec::layout::Value;

use super::cases::Key;

use super::{Analysis, Cause, Evidence, IN_FLIGHT_NANOS, Id, Kept, Operation, Party};
use crate::capture::Frame;
use crate::link::{Content, Link};
use crate::track::Seen;
use crate::track::reassembly::{Ending, Failure, Reassembly};
use crate::track::transactions::{MAX_OPEN, Txn};

impl Analysis {
    #[inline]
    pub(super) fn note_damage(&mut self, frame: &Frame, link: &Link) {
        // Captures of data traffic are cut short on purpose.
        if !matches!(link.content, Content::Mad | Content::Damaged) {
            return;
        }
        if let Some(damage) = link.damage {
            let key = Key::new(Cause::Damaged { by_snap_length: damage.is_snapped() }, None, None);
            self.cases.add(key, frame.number, || Evidence::Damage(damage));
        } else if link
            .icrc(frame.data)
            .is_some_and(|crc| crc.found != crc.computed && crc.found != 0)
        {
            self.cases.add(Key::new(Cause::WrongCrc, None, None), frame.number, Evidence::default);
        }
    }

    /// Takes the first send of any request.
    #[inline]
    pub(super) fn note_trap(&mut self, seen: &Seen, sender: Option<Id>) {
        let (mad, frame) = (&seen.mad, seen.frame.number);
        if !matches!(mad.method(), Method::Trap | Method::Report) {
            return;
        }
        // InfiniBand's and Omni-Path's notices differ in layout, but not in these names.
        let notice = mad.placed_attribute().and_then(|item| item.views().next());
        let number = |name| match notice?.item(notice?.table().field(name)?)?.value {
            Value::Number(_, value) => u16::try_from(value).ok(),
            _ => None,
        };
        let trap = number("trap_number").filter(|_| number("is_generic") == Some(1));
        let key = Key::new(Cause::Trap(trap), Some(Operation::of(mad)), sender);
        self.cases.add(key, frame, || Evidence::Exchange {
            request: Some(Kept::of(seen)),
            response: None,
        });
    }

    /// Takes any successful response.
    #[inline]
    pub(super) fn read_counters(&mut self, seen: &Seen, target: Option<Id>, selected: bool) {
        let Some(id) = target else { return };
        self.counters.observe(id, &seen.mad, &mut |rise| {
            if selected {
                let key = Key {
                    port: rise.port,
                    ..Key::new(Cause::CounterRose(rise.field.name), None, target)
                };
                let case = self.cases.add(key, seen.frame.number, || Evidence::Rise(rise));
                case.amount = case.amount.saturating_add(rise.to - rise.from);
                if let Evidence::Rise(first) = &mut case.evidence {
                    first.to = rise.to;
                }
            }
        });
    }

    pub(super) fn follow_transfer(
        &mut self,
        seen: &Seen,
        txn: &Txn,
        reassembly: &Reassembly,
        selected: bool,
    ) {
        if let Some(&progress) = reassembly.progress().filter(|_| selected) {
            if self.report.is_filtered {
                self.selected_transfers.insert(progress.first_frame);
                if self.selected_transfers.len() > MAX_OPEN {
                    self.selected_transfers.pop_front();
                }
            }
            // A client that reuses its TID may get the same first segment as a new answer.
            if reassembly.is_resent() && (txn.is_later_segment() || txn.retry() > 0) {
                let receiver =
                    self.party(seen.link.destination.map(Party::from), seen.frame.number);
                let key = Key::new(Cause::SegmentsResent, Some(Operation::of(&seen.mad)), receiver);
                let gap = self
                    .last_gap
                    .as_ref()
                    .filter(|(transfer, _)| *transfer == progress.first_frame);
                let evidence =
                    || Evidence::Resend(Box::new((progress, gap.map(|(_, gap)| gap.clone()))));
                self.cases.add(key, seen.frame.number, evidence);
            }
            if let Some(missing) = reassembly.missing() {
                self.last_gap = Some((progress.first_frame, missing.clone()));
            }
        }
        reassembly.failures().iter().for_each(|failure| self.note_transfer(failure, false));
    }

    pub(super) fn note_transfer(&mut self, failure: &Failure, at_end: bool) {
        let Failure { ending, protocol, method, attr_id, progress, .. } = *failure;
        if self.report.is_filtered && !self.selected_transfers.contains(&progress.first_frame) {
            return;
        }
        let has_hole = (failure.missing.iter().flat_map(|missing| &missing.gaps))
            .any(|gap| *gap.start() <= progress.received);
        let cut_off = at_end
            && matches!(ending, Ending::Unfinished | Ending::Unacknowledged)
            && (progress.resent == 0 && !has_hole)
            && self.last_time.0.abs_diff(failure.time.0) <= IN_FLIGHT_NANOS;
        let receiver = self.party(failure.receiver.map(Party::from), failure.last_frame);
        let key = Key::new(
            Cause::Transfer { ending, cut_off },
            Some(Operation { protocol, method, attr_id }),
            receiver,
        );
        self.cases.add(key, progress.first_frame, || Evidence::Transfer(Box::new(failure.clone())));
    }
}
