//! What the model of the fabric adds to a report.

use std::collections::BTreeMap;

use hashlink::LinkedHashMap;
use maud::Markup;

use super::findings::{Finding, Kind, Place, Severity};
use super::{Sources, Who, count};
use crate::render::fabric::{self, Marks, words};
use crate::track::fabric::{Contradiction, Keys, Outage};
use crate::track::report::{Case, Cause, Party};

/// Fields that are named of those that a refused Set tried to change.
const MAX_CHANGES: usize = 8;

pub(super) fn findings(sources: &Sources) -> Vec<Finding> {
    let mut findings: Vec<_> = outages(sources).into_iter().chain(falls(sources)).collect();
    if sources.report.counts.clock_jumps > 0 {
        let doubt =
            "The clock goes back in this file. If captures were joined, this may be only the join.";
        findings.iter_mut().for_each(|finding| finding.details.push(doubt.into()));
    }
    findings.extend(contradictions(sources));
    findings
}

/// Nodes that went and came back together are one finding, however often they did.
fn outages(sources: &Sources) -> Vec<Finding> {
    let mut groups = sources.fabric.timeline().outage_groups();
    groups.retain(|group| group.iter().any(|it| sources.report.covers(it.since.frame)));
    let mut repeats = LinkedHashMap::<_, Vec<_>>::new();
    for group in groups {
        let nodes: Vec<_> = group.iter().map(|outage| (outage.node, outage.lid)).collect();
        repeats.entry((group[0].cause, nodes)).or_insert_with(Vec::new).push(group);
    }
    repeats.values().map(|groups| outage(groups, sources)).collect()
}

/// Each of `groups` has the same nodes in the same order.
fn outage(groups: &[Vec<&Outage>], sources: &Sources) -> Finding {
    let (first, later) = (&groups[0], &groups[1..]);
    let times = match groups.len() {
        1 => String::new(),
        times => format!("{times} times, first "),
    };
    let (nodes, span) = (count(first.len(), "node"), words::outage_span(first));
    let places = first.iter().enumerate().map(|(index, outage)| {
        let address = outage.lid.map(|lid| format!("LID {lid}"));
        let mut place = Place {
            note: Some(words::cause(sources.fabric.topology(), outage.cause)),
            ..Place::at(Who { address, ..sources.node(outage.node) }, outage.since.frame, 1)
        };
        later.iter().for_each(|group| place.add(group[index].since.frame));
        place
    });
    let title = format!("{nodes} became unreachable {times}{span}");
    let mut finding = Finding::new(Severity::Error, Kind::Unreachable, title, places.collect());
    let last = later.last().map(|last| format!("The last time was {}.", words::outage_span(last)));
    finding.details.extend(last);
    finding
}

fn falls(sources: &Sources) -> Option<Finding> {
    let ports = &sources.report.falls;
    let places = ports.iter().map(|(port, fall)| Place {
        who: sources.node(port.node),
        port: Some(port.number.into()),
        count: fall.count,
        frames: fall.frames.clone(),
        note: Some(format!("to {}", fall.to)),
    });
    let title = format!("{} fell from Active", count(ports.len(), "port"));
    (!ports.is_empty())
        .then(|| Finding::new(Severity::Error, Kind::PortFell, title, places.collect()))
}

fn contradictions(sources: &Sources) -> Vec<Finding> {
    use Contradiction::*;
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for finding in
        sources.fabric.timeline().findings.iter().filter(|it| sources.report.covers(it.at.frame))
    {
        let kind = match finding.contradiction {
            DuplicateLid { .. } => (Severity::Error, Kind::DuplicateAddress, "duplicate LID"),
            DuplicateGuid { .. } | DuplicatePortGuid { .. } => {
                (Severity::Error, Kind::DuplicateAddress, "duplicate GUID")
            }
            // The report has its own finding for this, which covers every class.
            BadCrc => continue,
            CutShort(_) => (Severity::Note, Kind::Contradiction, "incomplete answer"),
            _ => (Severity::Warning, Kind::Contradiction, "impossible answer"),
        };
        let note = Some(words::contradiction(sources.fabric.topology(), &finding.contradiction));
        kinds
            .entry(kind)
            .or_default()
            .push(Place { note, ..Place::at(Who::default(), finding.at.frame, 1) });
    }
    let finding = |((severity, kind, noun), places): (_, Vec<_>)| {
        Finding::new(severity, kind, count(places.len(), noun), places)
    };
    kinds.into_iter().map(finding).collect()
}

/// How far the route of an unanswered request worked.
pub(super) fn last_to_answer(case: &Case, sources: &Sources) -> Option<String> {
    let Party::Port(target) = &sources.report.parties.get(case.key.target)?.party else {
        return None;
    };
    let exit = sources.fabric.whereabouts(target, case.frames[0]).last_answering?;
    let node = sources.fabric.topology().label(exit.node);
    Some(format!("the last node on the way that answered is {node} (exit port {})", exit.number))
}

pub(super) fn refused_change(case: &Case, sources: &Sources) -> Option<String> {
    let is_refusal = matches!(case.key.cause, Cause::Status(_));
    let set =
        sources.fabric.timeline().refused_at(case.frames[0]).first().filter(|_| is_refusal)?;
    let keys = if sources.options.show_keys { Keys::Shown } else { Keys::Hidden };
    Some(format!("It tried to change {}", words::set_changes(set, keys, MAX_CHANGES)))
}

/// The fabric, with the targets of errors and warnings marked.
pub(super) fn picture(findings: &[Finding], sources: &Sources) -> Option<Markup> {
    let mut marks = Marks::trouble(sources.fabric);
    for finding in
        findings.iter().filter(|it| it.severity != Severity::Note && it.kind != Kind::PortFell)
    {
        for node in finding.targets.iter().filter_map(|place| place.who.node) {
            marks.node(node, &finding.title);
        }
    }
    fabric::picture(sources.fabric, &marks)
}
