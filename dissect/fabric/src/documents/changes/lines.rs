//! The timeline as JSON, an event to a line.

use std::io::{self, Write};

use mad_codec::ib::smp::PortState;
use serde_json::{Value, json};

use super::{Options, sender};
use crate::documents::json::{self as objects, merged};
use crate::documents::{trace, words};
use crate::model::{
    Cause, Change, Event, Fabric, Outage, PortId, SetRecord, Sighting, Sweep, SweepKind, Target,
};

enum Entry<'a> {
    Sweep(&'a Sweep),
    Routes(&'a Sweep),
    Event(&'a Event),
    Set(&'a SetRecord),
    Unreachable(&'a Outage),
    Reachable(&'a Outage),
    Sighting(&'a Sighting),
    Inactive([PortId; 2], PortState),
}

/// Writes every entry of the timeline, in the order of their frames.
pub fn json(fabric: &Fabric, options: &Options, out: &mut impl Write) -> io::Result<()> {
    let mut entries = Vec::from_iter(
        fabric.history().sweeps().iter().map(|sweep| (sweep.start, Entry::Sweep(sweep))),
    );
    entries
        .extend(fabric.sets().iter().chain(fabric.refusals()).map(|set| (set.at, Entry::Set(set))));
    entries.extend(
        fabric.history().sweeps().iter().map(|sweep| (sweep.rerouting.since, Entry::Routes(sweep))),
    );
    entries.extend(fabric.events().iter().map(|event| (event.at, Entry::Event(event))));
    entries.extend(
        fabric.contradictions().iter().map(|sighting| (sighting.at, Entry::Sighting(sighting))),
    );
    for outage in fabric.outages() {
        entries.push((outage.since, Entry::Unreachable(outage)));
        entries.extend(outage.until.map(|until| (until, Entry::Reachable(outage))));
    }
    for (ends, state) in fabric.topology().inactive_links() {
        entries.push((fabric.last_moment(), Entry::Inactive(ends, state)));
    }
    entries.sort_by_key(|(at, _)| at.frame);

    for (at, entry) in entries {
        for (name, fields) in events(fabric, &entry, options) {
            let head =
                json!({ "event": name, "frame": at.frame, "time": seconds(options.elapsed(at)) });
            writeln!(
                out,
                "{}",
                mad_dissect::output::json::printable(merged(head, fields).to_string())
            )?;
        }
    }
    out.flush()
}

fn seconds(nanos: i64) -> f64 {
    nanos as f64 / 1e9
}

fn events(fabric: &Fabric, entry: &Entry, options: &Options) -> Vec<(&'static str, Value)> {
    let topology = fabric.topology();
    vec![match *entry {
        Entry::Routes(sweep) => return objects::rerouting(topology, &sweep.rerouting),
        Entry::Sweep(details) => ("sweep", sweep(details)),
        Entry::Event(details) => event(fabric, details),
        Entry::Set(details) if details.status.is_success() => {
            ("set", set(fabric, details, options))
        }
        Entry::Set(details) => (
            "set_refused",
            merged(set(fabric, details, options), json!({ "status": details.status.0 })),
        ),
        Entry::Unreachable(details) => ("unreachable", outage(fabric, details)),
        Entry::Reachable(details) => ("reachable", outage(fabric, details)),
        Entry::Inactive(ends, state) => (
            "not_active",
            json!({ "ends": objects::link(topology, ends), "state": state.to_string() }),
        ),
        Entry::Sighting(sighting) => ("contradiction", objects::sighting(topology, sighting)),
    }]
}

fn sweep(sweep: &Sweep) -> Value {
    let phases = sweep.phases.iter().map(|phase| {
        json!({
            "phase": words::phase(phase.kind),
            "frame": phase.start.frame,
            "requests": phase.requests,
            "duration": seconds(phase.duration),
        })
    });
    json!({
        "kind": match sweep.kind {
            SweepKind::Full => "full",
            SweepKind::Discovery => "discovery",
            SweepKind::Light => "light",
            SweepKind::Requests => "requests",
        },
        "count": sweep.count,
        "last_frame": sweep.end.frame,
        "requests": sweep.requests(),
        "duration": seconds(sweep.duration()),
        "phases": phases.collect::<Value>(),
    })
}

fn event(fabric: &Fabric, event: &Event) -> (&'static str, Value) {
    let topology = fabric.topology();
    let of_port = |port: PortId, old: &dyn ToString, new: &dyn ToString| {
        let node = objects::node(topology, port.node);
        json!({ "node": node, "port": port.number, "old": old.to_string(), "new": new.to_string() })
    };
    match event.change {
        Change::NodeFound(node) => ("node_found", json!({ "node": objects::node(topology, node) })),
        Change::LinkFound(ends) => ("link_found", json!({ "ends": objects::link(topology, ends) })),
        Change::LinkLost(ends) => ("link_lost", json!({ "ends": objects::link(topology, ends) })),
        Change::PortState { port, old, new, by_set, .. } => {
            ("port_state", merged(of_port(port, &old, &new), json!({ "by_set": by_set })))
        }
        Change::Rate { port, old, new } => ("rate", of_port(port, &old, &new)),
        Change::Lid { port, old, new } => ("lid", of_port(port, &old, &new)),
        Change::Renamed { node, ref old, ref new } => (
            "renamed",
            json!({ "node": objects::node(topology, node), "old": **old, "new": **new }),
        ),
        Change::Trap { lid, number, name } => {
            let node = node_behind(fabric, &Target::lid(lid), event.at.frame);
            (
                "trap",
                json!({ "node": node, "lid": lid, "trap": number, "text": name, "count": event.count }),
            )
        }
    }
}

fn set(fabric: &Fabric, set: &SetRecord, options: &Options) -> Value {
    json!({
        "request_frame": set.request_frame,
        "sender": sender(fabric, set).map(|node| objects::node(fabric.topology(), node))
            .or_else(|| node_behind(fabric, &set.sender.into(), set.request_frame)),
        "source": Target::from(set.sender).to_string(),
        "node": words::set_node(fabric, set).map(|node| objects::node(fabric.topology(), node))
            .or_else(|| node_behind(fabric, &set.target, set.request_frame)),
        "target": set.target.to_string(),
        "attribute": set.attribute,
        "selector": set.selector(),
        "changes": set.changes(options.keys).iter().map(objects::field_change).collect::<Value>(),
    })
}

fn outage(fabric: &Fabric, outage: &Outage) -> Value {
    json!({
        "node": objects::node(fabric.topology(), outage.node),
        "port": outage.port,
        "lid": outage.lid,
        "cause": match outage.cause {
            Cause::CutOff => "cut_off",
            Cause::Path(end) => trace::end_name(end),
        },
        "text": words::cause(fabric.topology(), outage.cause),
        "first_frame": outage.since.frame,
        "last_frame": outage.until.map(|until| until.frame),
        "duration": outage.until.map(|until| seconds(until.since(outage.since))),
    })
}

fn node_behind(fabric: &Fabric, target: &Target, frame: u64) -> Option<Value> {
    let shown =
        fabric.port_behind(target, frame).map(|it| objects::node(fabric.topology(), it.node));
    shown
        .or_else(|| fabric.recall(target, frame).map(|it| objects::node(it.topology, it.port.node)))
}
