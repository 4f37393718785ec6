//! RMPP transfers that did not deliver their message.

use hashlink::LinkedHashMap;
use mad_codec::RmppStatus;
use mad_dissect::Timestamp;
use mad_dissect::track::reassembly::{Ending, Failure};
use mad_dissect::track::transactions::MAX_OPEN;

use super::*;
use crate::model::requests::{IN_FLIGHT_NANOS, is_at_stop};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cause {
    ending: Ending,
    /// Whether it was the capture that ended.
    is_cut_off: bool,
}

#[derive(Default)]
pub struct TransferFailed {
    cases: Cases<Cause, Box<Failure>>,
    /// Whether the filter matched a packet of each of the latest transfers, by its first frame.
    is_selected: LinkedHashMap<u64, bool>,
    last_time: Timestamp,
    transfers: u64,
}

impl Check for TransferFailed {
    const KIND: Kind = Kind {
        name: "transfer_failed",
        severity: "error; note if the capture ends mid-transfer or lacks part of it",
        description: "An RMPP transfer was aborted, stopped, unacknowledged or unfinished.",
        examines: "RMPP transfer",
        needs: "RMPP traffic",
    };

    #[inline]
    fn packet(&mut self, packet: &Packet) {
        self.last_time = packet.frame.time;
        let Some(reassembly) = &packet.tracked.reassembly else { return };
        if let Some(progress) = reassembly.progress() {
            let is_selected = self.is_selected.entry(progress.first_frame).or_insert(false);
            self.transfers += u64::from(packet.is_selected && !*is_selected);
            *is_selected |= packet.is_selected;
            if self.is_selected.len() > MAX_OPEN {
                self.is_selected.pop_front();
            }
        }
        reassembly.failures().iter().for_each(|failure| self.add(failure, false));
    }

    fn examined(&self, _: &Context) -> u64 {
        self.transfers
    }

    fn conclude(mut self, context: &Context) -> Vec<Finding> {
        for failure in context.transfers {
            self.add(failure, self.is_cut_off(failure, context));
        }
        self.cases.findings(|Cause { ending, is_cut_off }, group| {
            let was_resent = group.0.iter().any(|case| case.evidence.progress.resent > 0);
            let may_lack_acks = ending == Ending::Unacknowledged
                && !was_resent
                && !context.requests.has_both_directions;
            let may_be_in_gap = matches!(ending, Ending::Unfinished | Ending::Unacknowledged)
                && !was_resent
                && !context.requests.told.is_whole();
            let (severity, how) = match ending {
                _ if is_cut_off => (Note, "unfinished when the capture ended".into()),
                _ if may_be_in_gap => (Note, "not seen to end, in a capture with gaps".into()),
                _ if may_lack_acks => (Note, "captured without the ACKs, if there were any".into()),
                _ if ending.is_fabric_fault() => (Error, ending.to_string()),
                _ => (Note, ending.to_string()),
            };
            let title = format!("{} {} {how}", group.named("RMPP transfer"), group.was());
            let first = &group.first().evidence;
            let frames = [first.progress.first_frame, first.last_frame];
            let frames = context.fabric.origins().cite_all(&frames, " to ");
            let finding = group.finding(severity, title, context);
            (if severity == Note && !is_cut_off { finding.leaving_doubt() } else { finding })
                .explain(
                    meaning(ending).filter(|_| !is_cut_off && !may_lack_acks && !may_be_in_gap),
                )
                .explain([format!("Frames {frames}: {}", first.extent())])
                .explain(place_of_loss(first))
        })
    }
}

impl TransferFailed {
    fn add(&mut self, failure: &Failure, is_cut_off: bool) {
        let frame = failure.progress.first_frame;
        if self.is_selected.get(&frame) != Some(&false) {
            let receiver = failure.receiver.map(|address| PartyRef::from(address).owned());
            let cause = Cause { ending: failure.ending, is_cut_off };
            let key = Key::new(cause, Some(failure.operation), receiver);
            self.cases.add(key, Moment { frame, time: failure.time }, || Box::new(failure.clone()));
        }
    }

    /// Whether a transfer was going well when the capture ended.
    fn is_cut_off(&self, failure: &Failure, context: &Context) -> bool {
        let Failure { ending, progress, missing, time, last_frame, .. } = failure;
        let last = Moment { frame: *last_frame, time: *time };
        let mut gaps = missing.iter().flat_map(|missing| &missing.gaps);
        matches!(ending, Ending::Unfinished | Ending::Unacknowledged)
            && progress.resent == 0
            && gaps.all(|gap| *gap.start() > progress.received)
            && (self.last_time.0.abs_diff(time.0) <= IN_FLIGHT_NANOS
                || is_at_stop(last, context.fabric.origins()))
    }
}

fn meaning(ending: Ending) -> Option<&'static str> {
    use RmppStatus::*;
    Some(match ending {
        Ending::Aborted { status: TotalTimeTooLong, .. } => {
            "The receiver waited in vain for the rest of the message."
        }
        Ending::Aborted { status: TooManyRetries, .. } => {
            "The sender resent its segments, and no ACK came."
        }
        Ending::Aborted {
            status:
                BadLength | BadSegment | BadType | WindowTooSmall | SegmentTooBig | BadStatus
                | UnsupportedVersion,
            ..
        } => "The other end broke a rule of RMPP in the packet before the ABORT.",
        Ending::Stopped(_) => "The receiver could not take the message.",
        Ending::Unacknowledged => {
            "No ACK came: nothing at the receiver takes RMPP for this class, or the packets do not get through."
        }
        Ending::Unfinished => "The segments stop before the message is whole.",
        Ending::NotCaptured => {
            "The capture missed segments or cut them short. The transfer itself may have worked."
        }
        _ => return None,
    })
}

fn place_of_loss(failure: &Failure) -> Option<&'static str> {
    let is_timeout =
        matches!(failure.ending, Ending::Aborted { status: RmppStatus::TotalTimeTooLong, .. });
    (is_timeout && failure.missing.is_none()).then_some(
        "Every segment is in the capture, so one was lost between the point of capture and the receiver.",
    )
}
