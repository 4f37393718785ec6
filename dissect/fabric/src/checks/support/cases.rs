//! Counts failures by what failed, how and where, and joins equal ones into findings.

use std::hash::Hash;

use hashlink::LinkedHashMap;
use mad_dissect::Severity;
use mad_dissect::track::Operation;

use super::Context;
use super::example::Exchange;
use crate::model::parties::Party;
use crate::model::requests::{Answer, Request};
use crate::model::rows::Rows;
use crate::model::{Frames, Moment};
use crate::words::count;
use crate::{Finding, Place, Who};

/// Past this many cases, new ones no longer tell their targets apart.
const MAX_CASES: usize = 32_768;
/// Past this many more, they no longer tell anything apart.
const MAX_VAGUE_CASES: usize = 1024;

/// What makes two failures equal. `C` is a check's own account of what went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key<C> {
    pub cause: C,
    pub operation: Option<Operation>,
    /// The service that a CM request is for.
    pub service: Option<u64>,
    pub target: Option<Party>,
    pub port: Option<u64>,
}

impl<C> Key<C> {
    pub fn new(cause: C, operation: Option<Operation>, target: Option<Party>) -> Self {
        Self { cause, operation, service: None, target, port: None }
    }

    pub fn of_request(cause: C, request: &Request, target: Option<Party>) -> Self {
        Self { service: request.service(), ..Self::new(cause, Some(request.operation), target) }
    }
}

/// Equal failures at one target. `E` is what there is to show of the first.
#[derive(Debug)]
pub struct Case<C, E> {
    pub key: Key<C>,
    pub frames: Frames,
    pub last_frame: u64,
    pub evidence: E,
    /// A sum that the check keeps, such as of resends.
    pub amount: u64,
    /// The longest that a request was kept up, in nanoseconds.
    pub longest: u64,
}

impl<C, E> Case<C, E> {
    pub fn grow(&mut self, amount: u64, waited: u64) {
        self.amount = self.amount.saturating_add(amount);
        self.longest = self.longest.max(waited);
    }
}

pub struct Cases<C, E> {
    cases: Rows<Case<C, E>, { MAX_CASES + MAX_VAGUE_CASES }>,
    others: Frames,
}

impl<C, E> Default for Cases<C, E> {
    fn default() -> Self {
        Self { cases: Rows::default(), others: Frames::default() }
    }
}

impl<C: Copy + Eq + Hash, E> Cases<C, E> {
    /// Counts a failure, and gives its case if there is room for one.
    #[cold]
    pub fn add(
        &mut self,
        mut key: Key<C>,
        at: Moment,
        evidence: impl FnOnce() -> E,
    ) -> Option<&mut Case<C, E>> {
        if self.cases.rows.len() >= MAX_CASES && !self.cases.contains(key) {
            key = Key::new(key.cause, key.operation, None);
        }
        let frames = Frames::default();
        let new =
            || Case { key, frames, last_frame: 0, evidence: evidence(), amount: 0, longest: 0 };
        let Some(case) = self.cases.row(key, new) else {
            self.others.add(at);
            return None;
        };
        case.frames.add(at);
        case.last_frame = case.last_frame.max(at.frame);
        Some(case)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Case<C, E>> {
        self.cases.rows.iter()
    }

    /// A finding for each cause, operation and service.
    pub fn findings(self, word: impl Fn(C, &Group<C, E>) -> Finding) -> Vec<Finding> {
        self.findings_by(|case| (case.key.cause, case.key.operation), word)
    }

    /// A finding for each service and each result of `classify`.
    pub fn findings_by<G: Eq + Hash>(
        self,
        classify: impl Fn(&Case<C, E>) -> (G, Option<Operation>),
        word: impl Fn(G, &Group<C, E>) -> Finding,
    ) -> Vec<Finding> {
        let (mut cases, mut groups) = (self.cases.rows, LinkedHashMap::new());
        cases.sort_by_key(|case| case.frames.first());
        for case in cases {
            groups.entry((classify(&case), case.key.service)).or_insert_with(Vec::new).push(case);
        }
        let others = (self.others.count > 0).then(|| {
            let failures = count(self.others.count, "failure");
            let title = format!("{failures} of more sorts than a report tells apart");
            Finding::new(
                Severity::Error,
                title,
                [Place { frames: self.others, ..Place::default() }],
            )
        });
        let groups = groups.into_iter().map(|(((class, _), _), cases)| word(class, &Group(cases)));
        groups.chain(others).collect()
    }
}

impl<C: Copy + Eq + Hash> Cases<C, Exchange> {
    /// Counts a response, if the filter selects it.
    pub fn add_answer(&mut self, cause: C, answer: &Answer) {
        if answer.is_selected {
            let key = Key::new(cause, Some(answer.operation), answer.responder());
            let key = Key { service: answer.request.and_then(Request::service), ..key };
            self.add(key, Moment::of(&answer.seen.frame), || Exchange::of(answer));
        }
    }
}

/// The cases of one finding, in the order of their first frames. There is at least one.
pub struct Group<C, E>(pub Vec<Case<C, E>>);

/// The cases of one finding at one target and port, added up.
pub struct Share<'a, C, E> {
    pub first: &'a Case<C, E>,
    pub frames: Frames,
    pub amount: u64,
    pub longest: u64,
}

impl<C, E> Group<C, E> {
    pub fn first(&self) -> &Case<C, E> {
        &self.0[0]
    }

    /// The operation, if all cases have the same.
    pub fn operation(&self) -> Option<Operation> {
        let first = self.first().key.operation;
        first.filter(|_| self.0.iter().all(|case| case.key.operation == first))
    }

    /// As in `2 frames`.
    pub fn count(&self, noun: &str) -> String {
        count(self.total(), noun)
    }

    /// As in `2 SubnGet(PortInfo) requests`.
    pub fn named(&self, noun: &str) -> String {
        self.count(&match self.operation() {
            Some(operation) if !operation.is_vague() => format!("{operation} {noun}"),
            _ => noun.into(),
        })
    }

    pub fn was(&self) -> &'static str {
        if self.total() == 1 { "was" } else { "were" }
    }

    pub fn finding(&self, severity: Severity, title: String, context: &Context) -> Finding {
        self.noted_finding(severity, title, context, |_| None)
    }

    /// A finding with one place for each target and port, of which `note` may say more.
    pub fn noted_finding(
        &self,
        severity: Severity,
        title: String,
        context: &Context,
        note: impl Fn(&Share<C, E>) -> Option<String>,
    ) -> Finding {
        let mut shares = Vec::new();
        let mut index = foldhash::HashMap::default();
        for case in &self.0 {
            let index = *index.entry((case.key.target, case.key.port)).or_insert_with(|| {
                shares.push(Share {
                    first: case,
                    frames: Frames::default(),
                    amount: 0,
                    longest: 0,
                });
                shares.len() - 1
            });
            let share = &mut shares[index];
            share.frames.merge(&case.frames);
            share.amount = share.amount.saturating_add(case.amount);
            share.longest = share.longest.max(case.longest);
        }
        let places = shares.into_iter().map(|share| {
            let (Key { target, port, .. }, frame) = (&share.first.key, share.frames.first());
            let who = target.map(|party| Who::party(context.fabric, &party, frame));
            Place {
                who: who.unwrap_or_default(),
                port: *port,
                note: note(&share),
                frames: share.frames,
            }
        });
        Finding::new(severity, title, places)
    }

    fn total(&self) -> u64 {
        self.0.iter().map(|case| case.frames.count).sum()
    }
}
