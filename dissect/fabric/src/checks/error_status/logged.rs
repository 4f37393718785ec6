//! Refusals as a log tells them: with the port that asked, and perhaps without the status.

use mad_dissect::logged::Entry;

use super::super::*;
use crate::model::kept::Kept;
use crate::model::requests::Request;

/// Of the ports that were refused, so many are named.
const MAX_NAMED: usize = 8;

/// Those with no status. The cause of each case is the port.
#[derive(Default)]
pub struct Refused(Cases<Option<mad_codec::Guid>, Kept>);

impl Refused {
    pub fn add(&mut self, request: &Request) {
        let port = request.mad.logged.as_ref().and_then(|it| it.port_guid);
        self.0.add(Key::of_request(port, request, None), request.mad.at, || request.mad.clone());
    }

    pub fn findings(self, context: &Context) -> Vec<Finding> {
        self.0.findings_by(
            |case| ((), case.key.operation),
            |(), group| {
                let title = format!("{} {} refused", group.named("request"), group.was());
                (group.finding(Error, title, context))
                    .explain([example::line(&group.first().evidence, context)])
                    .explain(["This log does not give the status. The SA refuses a join if the port's rate or MTU is below the group's, if the port is not in the group's partition, or if the group does not exist and the join cannot create it. The manager's log says which."])
                    .explain(ports(group.0.iter().map(|case| &case.evidence)))
            },
        )
    }
}

/// Names the ports that sent these requests, if there are several.
pub fn ports<'a>(requests: impl Iterator<Item = &'a Kept>) -> Option<String> {
    let name = |kept: &Kept| {
        let logged = kept.logged.as_ref()?;
        let guid = logged.port_guid?;
        Some(if logged.node.is_empty() {
            guid.to_string()
        } else {
            format!("{} ({guid})", logged.node)
        })
    };
    let names = Vec::from_iter(requests.filter_map(name));
    let more = names.len().checked_sub(MAX_NAMED).filter(|&more| more > 0);
    let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
    let listed = names[..names.len().min(MAX_NAMED)].join(", ");
    (names.len() > 1).then(|| format!("They came from {listed}{more}."))
}

/// OpenSM's error 1B10 is for a port that would only send to a group with no members. If the log
/// has the join itself, that says more.
pub fn finds_no_listener(answer: &Answer) -> bool {
    let lacks_mask = |request: &Request| request.mad.read(|mad| mad.component_mask().is_none());
    Entry::of(&answer.seen.frame, answer.seen.link).is_some_and(|entry| entry.code == "1B10")
        && answer.request.is_some_and(lacks_mask)
}
