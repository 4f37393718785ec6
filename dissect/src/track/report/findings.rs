//! Joins cases into findings, and works out why a target did not answer.

use foldhash::{HashMap, HashSet};
use hashlink::LinkedHashMap;

use super::cases::{Case, Cases, Cause};
use super::subjects::{Answers, PartyRow};
use super::{Id, Operation};
use crate::track::fabric::{Fabric, NodeId};

/// What the rest of the capture says about a target that did not answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Silence {
    /// It never answered anything.
    Always,
    /// It answered nothing more.
    FromThenOn,
    /// It answered other requests, but never one of this kind.
    ToThisKind,
    /// It answered this kind at other times.
    ThisTime,
    /// It asked for more time.
    Postponed,
}

/// Equal failures, at any number of targets.
#[derive(Debug)]
pub(crate) struct Finding {
    pub cause: Cause,
    /// In order of their first frames, each with the last frame at which its target answered.
    pub cases: Vec<(Case, Option<u64>)>,
}

/// A node has several addresses, and an answer at any shows that it is alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Who {
    Node(NodeId),
    Address(Id),
}

pub(super) fn group(cases: Cases, parties: &[PartyRow], fabric: Option<&Fabric>) -> Vec<Finding> {
    let mut cases = cases.into_vec();
    cases.iter_mut().for_each(|case| case.frames.sort_unstable());
    cases.sort_by_key(|case| case.frames[0]);

    let who = |id: Id, frame| {
        parties[id as usize].party.node(fabric, frame).map_or(Who::Address(id), Who::Node)
    };
    let silent = |case: &Case| {
        Some(who(
            case.key.target.filter(|_| case.key.cause == Cause::Unanswered(None))?,
            case.frames[0],
        ))
    };
    let mut answers: HashMap<Who, Answers> =
        cases.iter().filter_map(silent).map(|who| (who, Answers::default())).collect();
    for (id, row) in (0..).zip(parties).filter(|(_, row)| row.answers.count > 0) {
        if let Some(answers) = answers.get_mut(&who(id, row.answers.last_frame)) {
            answers.merge(&row.answers);
        }
    }
    let mut ignored_at_end: HashMap<Who, HashSet<Option<Operation>>> = HashMap::default();
    for case in &cases {
        if let Some(who) = silent(case).filter(|who| case.last_frame > answers[who].last_frame) {
            ignored_at_end.entry(who).or_default().insert(case.key.operation);
        }
    }

    let mut findings = LinkedHashMap::new();
    for case in cases {
        let (mut key, mut last_answer) = (case.key, None);
        if let Some(who) = silent(&case) {
            let kinds = ignored_at_end.get(&who).map_or(0, HashSet::len);
            let silence = judge(&case, &answers[&who], kinds);
            key.cause = Cause::Unanswered(Some(silence));
            last_answer = Some(answers[&who].last_frame).filter(|_| silence == Silence::FromThenOn);
            // To a dead target, one request is like another.
            if matches!(silence, Silence::Always | Silence::FromThenOn) && key.service.is_none() {
                key.operation = None;
            }
        }
        let new = || Finding { cause: key.cause, cases: Vec::new() };
        findings
            .entry((key.cause, key.operation, key.service))
            .or_insert_with(new)
            .cases
            .push((case, last_answer));
    }
    findings.into_iter().map(|(_, finding)| finding).collect()
}

/// `kinds_ignored_at_end` counts the kinds of request that went unanswered after its last answer.
fn judge(case: &Case, answers: &Answers, kinds_ignored_at_end: usize) -> Silence {
    let knows_the_kind = case.key.operation.is_some_and(|operation| answers.include(operation));
    let answered_later = answers.last_frame > case.last_frame;
    match (answers.count, knows_the_kind, answered_later) {
        (0, ..) => Silence::Always,
        (_, true, true) => Silence::ThisTime,
        (_, false, true) => Silence::ToThisKind,
        (_, false, false) if kinds_ignored_at_end == 1 => Silence::ToThisKind,
        _ => Silence::FromThenOn,
    }
}
