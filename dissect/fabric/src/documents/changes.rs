//! The timeline of a fabric, for a person or as JSON.

mod lines;
mod rows;

pub use lines::json;

use std::collections::BTreeMap;

use super::times::Times;
use super::{push_line, words};
use crate::model::{
    Fabric, Keys, Moment, NodeId, Rerouting, SetRecord, Sweep, SweepKind, Topology,
};
use mad_dissect::Timestamp;
use mad_dissect::fields::text::Seconds;
use mad_dissect::output::line::Clock;
use mad_dissect::output::{FAILURE, HEADING, in_style};
use rows::Row;

/// Items that a line names, and outages that the summary lists, unless detail is asked for.
const BRIEF_LIMIT: usize = 8;

/// How to show a timeline or a comparison.
#[derive(Clone, Default)]
pub struct Options {
    /// Whether to name everything, and list each Set.
    pub detail: bool,
    /// Whether to show management keys.
    pub keys: Keys,
    /// Whether to use colour.
    pub color: bool,
    /// What times count from.
    pub epoch: Timestamp,
    /// How the text shows times.
    pub clock: Clock,
}

impl Options {
    pub(super) fn limit(&self) -> usize {
        if self.detail { usize::MAX } else { BRIEF_LIMIT }
    }

    pub(super) fn heading(&self, out: &mut String, text: impl std::fmt::Display) {
        out.extend((!out.is_empty()).then_some('\n'));
        *out += &in_style(self.color.then_some(HEADING), &text.to_string());
        out.push('\n');
    }

    fn elapsed(&self, at: Moment) -> i64 {
        at.time.0.saturating_sub(self.epoch.0)
    }

    /// The time for a heading or a summary, if the clock does not count from within the capture.
    fn absolute(&self, at: Moment) -> Option<String> {
        let is_absolute = matches!(self.clock, Clock::Epoch | Clock::Wall(..));
        is_absolute.then(|| Times::new(&self.clock, self.epoch).phrase(at.time))
    }
}

/// The outages, then each sweep with what it found and altered.
pub fn text(fabric: &Fabric, options: &Options) -> String {
    let mut out = String::new();
    push_outages(&mut out, fabric, options);
    push_inactive_links(&mut out, fabric.topology(), options);

    let sweeps = fabric
        .history()
        .sweeps()
        .iter()
        .map(|sweep| (fabric.history().section(sweep.start.frame), Vec::new()));
    let mut sections: BTreeMap<_, Vec<Row>> = sweeps.collect();
    for row in rows::all(fabric, options) {
        sections.entry(fabric.history().section(row.at.frame)).or_default().push(row);
    }
    let mut times = Times::new(&options.clock, options.epoch);
    for (section, mut rows) in sections {
        match fabric.history().sweep_of(section) {
            Some(sweep) => push_sweep(&mut out, sweep, options),
            None => options.heading(&mut out, "Outside a sweep"),
        }
        rows.sort_by_key(|row| row.at.frame);
        for Row { at, label, is_trouble, text } in rows {
            out += &format!("{:>8} {:>11}  ", at.frame, times.cell(at.time));
            let style = (options.color && is_trouble).then_some(FAILURE);
            out += &in_style(style, &format!("{label:<14}"));
            push_line(&mut out, text);
        }
    }
    out
}

fn push_outages(out: &mut String, fabric: &Fabric, options: &Options) {
    let (topology, groups) = (fabric.topology(), fabric.outage_groups());
    if groups.is_empty() {
        return;
    }
    options.heading(out, "Unreachable");
    for group in groups.iter().take(options.limit()) {
        let (count, span) = (words::count(group.len(), "node"), words::outage_span(fabric, group));
        let since = group.iter().map(|outage| outage.since).min();
        let time = since.and_then(|at| options.absolute(at)).map(|time| format!("  [{time}]"));
        let cause = words::cause(topology, group[0].cause);
        push_line(out, format_args!("  {count} {span}: {cause}{}", time.unwrap_or_default()));
        let nodes = group.iter().map(|outage| words::outage_node(topology, outage));
        push_line(out, format_args!("    {}", words::list(nodes, options.limit())));
    }
    if let more @ 1.. = groups.len().saturating_sub(options.limit()) {
        push_line(
            out,
            format_args!("  and {}, which -V lists", words::count(more, "other outage")),
        );
    }
}

fn push_inactive_links(out: &mut String, topology: &Topology, options: &Options) {
    let mut by_state = BTreeMap::<_, Vec<_>>::new();
    for (ends, state) in topology.inactive_links() {
        by_state.entry(state.to_string()).or_default().push(ends);
    }
    if !by_state.is_empty() {
        options.heading(out, "Not Active when last seen");
    }
    for (state, links) in by_state {
        let names =
            words::list(links.iter().map(|&ends| words::link(topology, ends)), options.limit());
        push_line(out, format_args!("  {} in {state}: {names}", words::count(links.len(), "link")));
    }
}

fn push_sweep(out: &mut String, sweep: &Sweep, options: &Options) {
    let (one, several) = match sweep.kind {
        SweepKind::Full => ("Sweep", "sweeps"),
        SweepKind::Discovery => ("Discovery", "discoveries"),
        SweepKind::Light => ("Light sweep", "light sweeps"),
        SweepKind::Requests => ("Requests", "bursts of requests"),
    };
    let title = match sweep.count {
        1 => one.to_owned(),
        count => format!("{count} {several} that changed nothing"),
    };
    let start = options
        .absolute(sweep.start)
        .unwrap_or_else(|| format!("{:.3} s", Seconds(options.elapsed(sweep.start))));
    let frames = format!("frames {} to {}", sweep.start.frame, sweep.end.frame);
    let (requests, took) =
        (words::count(sweep.requests(), "request"), words::duration(sweep.duration()));
    options.heading(out, format_args!("{title} at {start}, {frames}: {requests} in {took}"));
    if sweep.phases.len() > 1 {
        let phases = sweep.phases.iter();
        let phases = phases.map(|phase| {
            format!("{} {}", words::phase(phase.kind), words::duration(phase.duration))
        });
        push_line(out, format_args!("  {}", words::list(phases, usize::MAX)));
    }
}

/// A label and a text for each way in which routes changed, the loss of routes first.
pub(super) fn rerouting(
    topology: &Topology,
    routes: &Rerouting,
    limit: usize,
) -> Vec<(&'static str, String)> {
    let sets = [
        ("routes lost", &routes.lost),
        ("routes gained", &routes.gained),
        ("routes moved", &routes.moved),
    ];
    let changed = sets.into_iter().filter(|(_, set)| !set.is_empty());
    changed
        .map(|(label, set)| {
            let (count, lids) =
                (words::count(set.lids().count(), "LID"), words::lid_runs(&set.runs(), limit));
            let switches = match set.switches() {
                many if many.len() > limit / 4 => words::count(many.len(), "switch"),
                few => words::list(few.map(|id| topology.label(id)), limit),
            };
            (label, format!("{count} at {switches}: {lids}"))
        })
        .collect()
}

/// The node that sent a Set.
fn sender(fabric: &Fabric, set: &SetRecord) -> Option<NodeId> {
    let by_guid = set.sender_guid.and_then(|guid| fabric.topology().port_with_guid(guid));
    Some(by_guid.or_else(|| fabric.port_behind(&set.sender.into(), set.request_frame))?.node)
}

fn sender_name(fabric: &Fabric, set: &SetRecord) -> String {
    (sender(fabric, set).map(|node| fabric.topology().label(node)))
        .or_else(|| fabric.topology().label_of_guid(set.sender_guid?))
        .or(set.sender_guid.map(|guid| guid.to_string()))
        .unwrap_or_else(|| words::sender(fabric, set.sender, set.request_frame))
}
