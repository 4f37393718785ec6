//! Responses with a status other than 0.

use mad_codec::ib::sa::McMemberRecord;
use mad_codec::{Layout, MadView, Method, SaStatus, Status, StatusCode};

use super::*;
use crate::model::Keys;
use crate::model::kept::Kept;

/// What OpenSM requires of a join that has to create its group.
const NEEDED_TO_CREATE_A_GROUP: [&str; 8] =
    ["mgid", "port_gid", "join_state", "q_key", "tclass", "p_key", "flow_label", "sl"];

/// Fields that are named of those that a refused Set tried to change.
const MAX_CHANGES: usize = 8;

#[derive(Default)]
pub struct ErrorStatus(Cases<Status, Exchange>);

impl Check for ErrorStatus {
    const KIND: Kind = Kind {
        name: "error_status",
        severity: "error; warning for busy and no records; note for a redirect",
        description: "Responses had a status other than 0. For a Set, the finding says what it tried to change.",
    };

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Answered(answer) = ending
            && let Some(Failure::Status(status)) = answer.failure
        {
            self.0.add_answer(status, answer);
        }
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        self.0.findings(|status, group| finding(status, group, context))
    }
}

fn finding(status: Status, group: &Group<Status, Exchange>, context: &Context) -> Finding {
    let (operation, exchange) = (group.operation(), &group.first().evidence);
    let protocol = operation.map(|it| it.protocol);
    let found_nothing =
        status == SaStatus::NoRecords.into() && protocol.is_some_and(|it| it.has_records());
    let severity = match status {
        _ if status.is_redirect() => Note,
        // Clients of a working fabric get these, and cope with them.
        _ if status == Status::BUSY || found_nothing => Warning,
        _ => Error,
    };
    let noun =
        if operation.is_some_and(|it| it.method.is_response()) { "response" } else { "request" };
    let title =
        format!("{} failed: {} (status {status})", group.named(noun), status.in_words(protocol));
    let example = match &exchange.request {
        // The title has all that a failed response says.
        Some(request) if !status.is_redirect() => vec![example::line(request, context)],
        _ => exchange.lines(context),
    };
    (group.finding(severity, title, context))
        .explain(meaning(status))
        .explain(example)
        .explain(refused_change(exchange.response.frame, context))
        .explain(exchange.request.as_ref().and_then(|it| missing_components(status, it)))
}

fn meaning(status: Status) -> Option<&'static str> {
    use StatusCode::{BadVersion, UnsupportedAttribute, UnsupportedMethod};
    Some(match status.code() {
        _ if status.is_busy() => "The target was too busy, and dropped the request.",
        _ if status.is_redirect() => "The target wants such requests sent to another address.",
        BadVersion | UnsupportedMethod | UnsupportedAttribute => {
            "The target is alive, but nothing on it handles this request."
        }
        _ => return None,
    })
}

fn refused_change(response_frame: u64, context: &Context) -> Option<String> {
    let set = context.fabric.refusals().iter().find(|set| set.at.frame == response_frame)?;
    let keys = if context.show_keys { Keys::Shown } else { Keys::Hidden };
    Some(format!("It tried to change {}", words::set_changes(set, keys, MAX_CHANGES)))
}

/// The usual reason that IPoIB cannot join its group.
fn missing_components(status: Status, request: &Kept) -> Option<String> {
    let bytes = request.bytes();
    let request = MadView::lenient(&bytes);
    let is_join = request.method() == Method::Set && request.attribute::<McMemberRecord>().is_ok();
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
