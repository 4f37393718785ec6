//! Error counters that rose between two readings.

pub(super) mod shared;

use std::cmp::Reverse;

use hashlink::LinkedHashMap;

use super::*;
use crate::model::counters::{PortCounters, Series};
use shared::{
    COMMON, SUM_ADVICE, cause_of_rise, is_stuck, names, peer, place, place_with_values, ports,
};

/// The worst links get a finding each, and the others share one.
const MAX_SINGLE_LINKS: usize = 10;

/// What counters point to, by parts of their names.
const MEANINGS: [(&[&str], &str); 5] = [
    (
        &["symbol", "link_", "port_rcv_errors", "local_physical", "block", "sync_header"],
        "Errors on the link itself point to its cable or connectors, or to a restart at one end.",
    ),
    (&["remote_physical"], "Packets that arrive marked as bad were damaged on an earlier link."),
    (
        &["discards"],
        "A port discards packets while its link is down or congested, and those that are too long for it.",
    ),
    (&["constraint"], "Constraint errors count packets that a port's partitions do not allow."),
    (
        &[COMMON],
        "Relay errors count packets that a switch could not forward, and are common in sound fabrics.",
    ),
];

#[derive(Default)]
pub struct CounterRose;

/// What the ports of one finding have in common.
#[derive(PartialEq, Eq, Hash)]
enum Topic {
    EffectOf(usize),
    OnlyCommon,
    /// By its lower end.
    Link(PortId),
    /// A port that the topology lacks, by its place in the list.
    Other(usize),
    Rest,
}

impl Check for CounterRose {
    const KIND: Kind = Kind {
        name: "counter_rose",
        severity: "warning; note for relay errors, and for a single reading",
        description: "A port's error counters were higher than at their last reading. A counter that is not zero in its only reading is a note.",
        examines: "counter comparison",
        needs: "two readings of a port's counters, as by perfquery or ibqueryerrors",
    };

    fn examined(&self, context: &Context) -> u64 {
        ports(context).iter().map(|port| port.readings.saturating_sub(1)).sum()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut sick =
            Vec::from_iter(ports(context).iter().filter(|it| risen(it).next().is_some()));
        sick.sort_by_key(|port| Reverse(risen(port).map(|series| series.risen).max()));
        let (mut topics, mut single_links) = (LinkedHashMap::<_, Vec<_>>::new(), 0);
        for (index, port) in sick.into_iter().enumerate() {
            let mut topic = topic(port, index, context);
            if matches!(topic, Topic::Link(_) | Topic::Other(_)) && !topics.contains_key(&topic) {
                single_links += 1;
                if single_links > MAX_SINGLE_LINKS {
                    topic = Topic::Rest;
                }
            }
            topics.entry(topic).or_insert_with(Vec::new).push(port);
        }
        let rises = topics.iter().map(|(topic, ports)| finding(topic, ports, context));
        rises.chain(of_unknown_age(context)).collect()
    }
}

fn risen(port: &PortCounters) -> impl Iterator<Item = &Series> {
    port.errors.iter().filter(|series| series.risen > 0)
}

fn topic(port: &PortCounters, index: usize, context: &Context) -> Topic {
    // Trouble with a link does not put packets in the wrong partition.
    let cause = |series: &Series| {
        cause_of_rise(port, series, context).filter(|_| !series.field.name.contains("constraint"))
    };
    let causes = risen(port).filter(|series| series.field.name != COMMON).map(cause);
    match (causes.collect::<Option<Vec<_>>>().as_deref(), port.id(context.fabric)) {
        (Some([]), _) => Topic::OnlyCommon,
        (Some(&[cause, ..]), _) => Topic::EffectOf(cause),
        (None, Some(near)) => Topic::Link(peer(port, context).map_or(near, |far| near.min(far))),
        (None, None) => Topic::Other(index),
    }
}

fn finding(topic: &Topic, ports: &[&PortCounters], context: &Context) -> Finding {
    let mut counters =
        Vec::from_iter(ports.iter().flat_map(|it| risen(it)).map(|it| it.field.name));
    counters.sort_unstable();
    counters.dedup();
    let subject = if let [only] = counters[..] { only } else { "error counters" };
    let place = match (topic, ports[0].id(context.fabric), peer(ports[0], context)) {
        (Topic::Link(_), Some(near), Some(far)) if ports.len() > 1 => {
            format!("both ends of the link {}", words::link(context.fabric.topology(), [near, far]))
        }
        _ => names(ports.iter().copied(), context),
    };
    let severity = if *topic == Topic::OnlyCommon { Note } else { Warning };
    let targets = ports.iter().map(|port| target(port, context));
    let finding = Finding::new(severity, format!("{subject} rose on {place}"), targets);
    if let Topic::EffectOf(cause) = *topic {
        return finding.caused_by(Some(cause));
    }
    let has_risen = |part: &&str| counters.iter().any(|name| name.contains(part));
    let meanings = MEANINGS.iter().filter(|(parts, _)| parts.iter().any(has_risen));
    let has_sum = ports.iter().any(|port| port.number.is_none());
    finding.explain(meanings.map(|&(_, meaning)| meaning)).explain(has_sum.then_some(SUM_ADVICE))
}

fn target(port: &PortCounters, context: &Context) -> Place {
    let most_often = risen(port).map(|series| &series.rises).max_by_key(|rises| rises.count);
    let rises = Vec::from_iter(risen(port).map(in_words)).join(", ");
    place(port, most_often.cloned().unwrap_or_default(), rises, context)
}

/// As in `symbol_error_counter 5 → 17`.
fn in_words(series: &Series) -> String {
    let (name, from, to) = (series.field.name, series.first.value, series.last.value);
    let stopped = if series.is_saturated() { " (now at its maximum)" } else { "" };
    if !series.has_gap && to.checked_sub(from) == Some(series.risen) {
        format!("{name} {from} → {to}{stopped}")
    } else {
        format!("{name} by at least {}{stopped}", series.risen)
    }
}

/// The note about errors for which there is no second reading to compare.
fn of_unknown_age(context: &Context) -> Option<Finding> {
    let is_meant = |series: &Series| !series.is_compared() && !is_stuck(series);
    let (ports, places): (Vec<_>, Vec<_>) = (ports(context).iter())
        .filter_map(|port| Some((port, place_with_values(port, is_meant, context)?)))
        .unzip();
    let advice = "The errors may be old. Read the counters again to see whether they rise.";
    (!ports.is_empty()).then(|| {
        let title = format!("error counters are not zero on {}", names(ports, context));
        Finding::new(Note, title, places).explain([advice])
    })
}
