//! Puts the findings of all checks in order, and sums them up.

use std::cmp::Reverse;

use hashlink::LinkedHashMap;
use mad_dissect::Severity;
use serde::Serialize;

use crate::words::{count, plural};
use crate::{Finding, Kind};

/// How one check ended.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CheckResult {
    /// The name of its [`Kind`].
    pub kind: &'static str,
    /// Whether it found anything.
    pub outcome: Outcome,
    /// What it looked at, as in `17 links`.
    pub examined: Option<String>,
    /// With no data, the traffic that would give it some.
    pub needs: Option<&'static str>,
}

/// Whether a check found anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It had data, and found no error and no warning.
    Passed,
    /// It found an error or a warning.
    Failed,
    /// The input does not show what it looks at.
    NoData,
}

/// What all checks together have found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// Worst first, with each cause followed by its effects.
    pub findings: Vec<Finding>,
    /// How each check ended.
    pub checks: Vec<CheckResult>,
    /// Whether some check passed, none failed, and the input has no gap that could hide a fault.
    pub is_healthy: bool,
    /// The outcome, in a sentence.
    pub summary: String,
    /// What was examined and what could not be, in a sentence each.
    pub coverage: Vec<String>,
}

/// The results of the checks so far.
#[derive(Default)]
pub(crate) struct Conclusions {
    findings: Vec<Finding>,
    checks: Vec<CheckResult>,
    /// For each thing that checks look at, the most that one of them saw.
    examined: LinkedHashMap<&'static str, u64>,
}

impl Conclusions {
    /// Takes the result of the next check, and returns its findings with their IDs.
    pub fn add(&mut self, kind: Kind, examined: u64, mut findings: Vec<Finding>) -> &mut [Finding] {
        let outcome = match examined {
            _ if findings.iter().any(|finding| finding.severity != Severity::Note) => {
                Outcome::Failed
            }
            0 => Outcome::NoData,
            _ => Outcome::Passed,
        };
        self.checks.push(CheckResult {
            kind: kind.name,
            outcome,
            examined: (examined > 0).then(|| count(examined, kind.examines)),
            needs: (outcome == Outcome::NoData).then_some(kind.needs),
        });
        match self.examined.get_mut(kind.examines) {
            Some(most) => *most = examined.max(*most),
            None => _ = self.examined.insert(kind.examines, examined),
        }
        findings.sort_by_key(|finding| (Reverse(finding.frames.count), finding.frames.first()));
        let first = self.findings.len();
        let numbered = findings.into_iter().zip(first..);
        self.findings.extend(numbered.map(|(finding, id)| Finding {
            id,
            kind: kind.name,
            ..finding
        }));
        &mut self.findings[first..]
    }

    /// `nothing_to_judge` is the summary for an input that gave no check any data.
    pub fn verdict(self, nothing_to_judge: &str) -> Verdict {
        let Self { findings, checks, examined } = self;
        let findings = causes_first(findings);
        let has = |outcome| checks.iter().any(|check| check.outcome == outcome);
        let doubt = findings.iter().find(|finding| finding.leaves_doubt);
        let is_healthy = has(Outcome::Passed) && !has(Outcome::Failed) && doubt.is_none();
        let (seen, unseen): (Vec<_>, Vec<_>) =
            examined.into_iter().partition(|&(_, count)| count > 0);
        let seen: Vec<_> = seen.into_iter().map(|(noun, number)| count(number, noun)).collect();
        let unseen: Vec<_> = unseen.into_iter().map(|(noun, _)| plural(noun)).collect();
        let mut coverage = Vec::new();
        if !seen.is_empty() {
            coverage.push(format!("Examined: {}.", seen.join(", ")));
            coverage.extend(
                (!unseen.is_empty())
                    .then(|| format!("Not examined, for lack of data: {}.", unseen.join(", "))),
            );
        }
        let summary = match (troubles(&findings), doubt) {
            (Some(troubles), _) => troubles,
            (None, Some(doubt)) => format!("No fault is in sight, but {}.", doubt.title),
            (None, None) if is_healthy => "What could be examined looks healthy.".into(),
            (None, None) => nothing_to_judge.into(),
        };
        Verdict { findings, checks, is_healthy, summary, coverage }
    }
}

/// Each finding's ID is its index before, and its place from 1 after.
fn causes_first(mut findings: Vec<Finding>) -> Vec<Finding> {
    let root = |finding: &Finding| finding.caused_by.unwrap_or(finding.id);
    // A cause is listed with the worst of its effects.
    let mut worst = vec![Severity::Note; findings.len()];
    for finding in &findings {
        worst[root(finding)] = finding.severity.min(worst[root(finding)]);
    }
    findings.sort_by_key(|it| (worst[root(it)], root(it), it.caused_by.is_some(), it.severity));
    let mut cause = 0;
    for (finding, id) in findings.iter_mut().zip(1..) {
        finding.id = id;
        match &mut finding.caused_by {
            Some(caused_by) => *caused_by = cause,
            None => cause = id,
        }
    }
    findings
}

/// As in `1 error and 2 warnings, with 3 effects.`
fn troubles(findings: &[Finding]) -> Option<String> {
    let (effects, causes): (Vec<_>, Vec<_>) = (findings.iter())
        .filter(|finding| finding.severity != Severity::Note || finding.caused_by.is_some())
        .partition(|finding| finding.caused_by.is_some());
    let counts = [Severity::Error, Severity::Warning].map(|severity| {
        let found = causes.iter().filter(|finding| finding.severity == severity).count();
        (found > 0).then(|| count(found, severity.name()))
    });
    let causes =
        counts.into_iter().flatten().reduce(|errors, warnings| errors + " and " + &warnings)?;
    Some(match effects.len() {
        0 => format!("{causes}."),
        effects => format!("{causes}, with {}.", count(effects, "effect")),
    })
}
