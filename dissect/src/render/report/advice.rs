//! What a finding means for an operator.

use mad_codec::ib::cm::{CmRej, RejectReason, SidrStatus};
use mad_codec::ib::common::TrapNumber;
use mad_codec::ib::sa::McMemberRecord;
use mad_codec::{Layout, MadView, Method, RmppStatus, SaStatus, Status, StatusCode};

use crate::track::reassembly::Ending;
use crate::track::report::{Cause, Evidence, Finding, Operation, Refusal, Report, Silence};

/// What OpenSM requires of a join that has to create its group.
const NEEDED_TO_CREATE_A_GROUP: [&str; 8] =
    ["mgid", "port_gid", "join_state", "q_key", "tclass", "p_key", "flow_label", "sl"];

/// Whether a status is one that clients of a working fabric get, and cope with.
pub(super) fn is_routine(status: Status, operation: Option<Operation>) -> bool {
    let found_nothing = status == SaStatus::NoRecords.into()
        && operation.is_some_and(|it| it.protocol.has_records());
    status == Status::BUSY || found_nothing
}

/// Whether a trap tells of a change that is no trouble.
pub(super) fn is_news(trap: TrapNumber) -> bool {
    use TrapNumber::*;
    matches!(
        trap,
        GidInService
            | GroupCreated
            | GroupDeleted
            | PathRecomputed
            | LocalChange
            | SystemImageChanged
    )
}

pub(super) fn meaning(finding: &Finding, report: &Report) -> Option<String> {
    let has_answers = || report.parties.rows.iter().any(|row| row.answers.count > 0);
    let text = match finding.cause {
        Cause::Unanswered(None) => "These went to more targets than a report tells apart.",
        Cause::Unanswered(Some(silence)) => match silence {
            Silence::Always if !has_answers() => {
                "Nothing in the capture is answered: the target is dead or unreachable, or only one direction was captured."
            }
            Silence::Always => "The target never answers anything: it is dead or unreachable.",
            Silence::FromThenOn => {
                "The target had answered, and then answers nothing more: it went down or was cut off."
            }
            Silence::ToThisKind => {
                "The target answers other requests, but never this kind: it is alive, and this is probably unsupported."
            }
            Silence::ThisTime => {
                "The target answers this kind of request at other times: it is alive, and these were lost or dropped."
            }
            Silence::Postponed => {
                "The target got the request and asked for more time (MRA), but its program never accepted or rejected."
            }
        },
        Cause::Status(status) if status.is_busy() => {
            "The target was too busy, and dropped the request."
        }
        Cause::Status(status) if status.is_redirect() => {
            "The target wants such requests sent to another address."
        }
        Cause::Status(status) => match status.code() {
            StatusCode::BadVersion
            | StatusCode::UnsupportedMethod
            | StatusCode::UnsupportedAttribute => {
                "The target is alive, but nothing on it handles this request."
            }
            _ => return None,
        },
        Cause::Refused(
            Refusal::Connection(RejectReason::InvalidServiceId)
            | Refusal::Lookup(SidrStatus::UnsupportedServiceId),
        ) => "Nothing listens on that service ID or port at the target.",
        Cause::Refused(Refusal::Connection(RejectReason::ConsumerReject)) => {
            "The program at the target said no. The fabric did its part."
        }
        Cause::Refused(Refusal::Connection(RejectReason::Timeout)) => {
            "This end stopped waiting for the other, or its program closed the connection early."
        }
        Cause::Refused(Refusal::Connection(RejectReason::StaleConnection)) => {
            "The target still has an earlier connection to the same queue pair."
        }
        Cause::Resent { postponed: true } => {
            "The request had arrived: the target asked for more time (MRA) while its program made up its mind."
        }
        Cause::Resent { .. } => {
            "The request or its answer was lost, or the target is slower than the requester's timeout."
        }
        Cause::Transfer { cut_off: true, .. } => return None,
        Cause::Transfer { ending, .. } => return transfer(ending).map(Into::into),
        Cause::Damaged { by_snap_length: false } | Cause::WrongCrc => {
            "`maddump check` gives the reason for each frame."
        }
        _ => return None,
    };
    Some(text.into())
}

fn transfer(ending: Ending) -> Option<&'static str> {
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

/// What the first case shows beyond its summary.
pub(super) fn from_evidence(cause: Cause, evidence: &Evidence) -> Option<String> {
    match (cause, evidence) {
        (Cause::Status(status), Evidence::Exchange { request: Some(request), .. }) => {
            missing_components(status, &MadView::lenient(&request.bytes()))
        }
        (Cause::Refused(_), Evidence::Exchange { response: Some(response), .. }) => {
            private_data(&MadView::lenient(&response.bytes()))
        }
        (_, Evidence::Transfer(failure)) => {
            let is_timeout = matches!(
                failure.ending,
                Ending::Aborted { status: RmppStatus::TotalTimeTooLong, .. }
            );
            (is_timeout && failure.missing.is_none())
                .then(|| "Every segment is in the capture, so one was lost between the point of capture and the receiver.".into())
        }
        (_, Evidence::Resend(resend)) => Some(match &**resend {
            (_, Some(missing)) => {
                format!("When the last segment came, the capture still lacked segment {missing}.")
            }
            (progress, None) if progress.acknowledged == 0 => {
                "The sender had no ACK, so a segment or its ACK was lost.".into()
            }
            (progress, None) => format!(
                "The ACKs had stopped at segment {}, so a later segment or its ACK was lost.",
                progress.acknowledged
            ),
        }),
        _ => None,
    }
}

/// The usual reason that IPoIB cannot join its group.
fn missing_components(status: Status, request: &MadView) -> Option<String> {
    let is_join = request.method() == Method::Set
        && request.definition()?.request_layout()? == McMemberRecord::TABLE;
    let could_be_why = [SaStatus::RequestInvalid, SaStatus::InsufficientComponents]
        .map(Status::from)
        .contains(&status);
    let mask = request.component_mask().filter(|_| is_join && could_be_why)?;
    let mut missing = Vec::new();
    McMemberRecord::TABLE.for_each_component(&mut |component| {
        if NEEDED_TO_CREATE_A_GROUP.contains(&component.field.name) && component.mask & mask == 0 {
            missing.push(component.field.name);
        }
    });
    (!missing.is_empty()).then(|| {
        format!("If the group does not exist yet, this join cannot create it: its ComponentMask {mask:#x} lacks {}.", missing.join(", "))
    })
}

/// The summary has it in hex, and programs often put a sentence there.
fn private_data(response: &MadView) -> Option<String> {
    let data = response.attribute::<CmRej>().ok()?.private_data.0;
    let data = &data[..=data.iter().rposition(|&byte| byte != 0)?];
    let is_text = data.iter().all(|byte| (b' '..=b'~').contains(byte));
    is_text.then(|| format!("Its private data reads \"{}\".", data.escape_ascii()))
}
