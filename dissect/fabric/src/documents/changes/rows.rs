//! Groups the entries of a timeline into lines.

use std::collections::BTreeMap;

use hashlink::LinkedHashMap;

use super::{Options, rerouting, sender_name};
use crate::model::{Change, Event, Fabric, Moment, SetGroup, SetRecord, Sighting, Sweep, Target};
use crate::words;

/// One line of the timeline.
pub(super) struct Row {
    pub at: Moment,
    pub label: &'static str,
    pub is_trouble: bool,
    pub text: String,
}

/// What the entries on one line have in common.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    label: &'static str,
    is_trouble: bool,
    /// What the entries are, in the singular.
    noun: &'static str,
    /// What happened to each.
    what: String,
    /// What follows their names.
    remark: String,
}

fn news(label: &'static str, noun: &'static str, what: impl Into<String>) -> Kind {
    Kind { label, is_trouble: false, noun, what: what.into(), remark: String::new() }
}

fn trouble(label: &'static str, noun: &'static str, what: impl Into<String>) -> Kind {
    Kind { is_trouble: true, ..news(label, noun, what) }
}

struct Group {
    first: Moment,
    count: usize,
    named: Vec<String>,
}

struct Rows<'a> {
    fabric: &'a Fabric,
    options: &'a Options,
    /// By section.
    groups: LinkedHashMap<(usize, Kind), Group>,
    rows: Vec<Row>,
}

pub(super) fn all(fabric: &Fabric, options: &Options) -> Vec<Row> {
    let topology = fabric.topology();
    let mut rows = Rows { fabric, options, groups: LinkedHashMap::new(), rows: Vec::new() };
    fabric.events().iter().for_each(|event| rows.event(event));
    for outage in fabric.outage_groups().into_iter().flatten() {
        let name = || words::outage_node(topology, outage);
        rows.add(outage.since, trouble("unreachable", "node", ""), name);
        if let Some(until) = outage.until {
            rows.add(until, news("reachable", "node", ""), name);
        }
    }
    rows.sightings(fabric.contradictions());
    fabric.refusals().iter().for_each(|set| rows.refusal(set));
    fabric.sets().iter().for_each(|set| rows.set(set));
    fabric.history().sweeps().iter().for_each(|sweep| rows.sweep(sweep));
    rows.finish()
}

fn times(count: u64) -> String {
    if count == 1 { String::new() } else { format!(", {count} times") }
}

impl Rows<'_> {
    fn add(&mut self, at: Moment, kind: Kind, name: impl FnOnce() -> String) {
        let key = (self.fabric.history().section(at.frame), kind);
        let group =
            self.groups.entry(key).or_insert(Group { first: at, count: 0, named: Vec::new() });
        (group.first, group.count) = (group.first.min(at), group.count + 1);
        if group.named.len() < self.options.limit() {
            group.named.push(name());
        }
    }

    fn event(&mut self, event: &Event) {
        let (fabric, topology, at) = (self.fabric, self.fabric.topology(), event.at);
        match event.change {
            Change::NodeFound(node) => {
                let noun = if topology[node].is_switch() { "switch" } else { "host" };
                self.add(at, news("found", noun, ""), || topology.label(node));
            }
            Change::LinkFound(ends) => {
                self.add(at, news("found", "link", ""), || words::link(topology, ends))
            }
            Change::LinkLost(ends) => {
                self.add(at, trouble("link lost", "link", ""), || words::link(topology, ends))
            }
            Change::PortState { port, old, new, by_set, .. } => {
                let what = format!("{old} → {new}{}", if by_set { " after a Set" } else { "" });
                let kind = if event.change.is_fall() {
                    trouble("port fell", "port", what)
                } else {
                    news("port up", "port", what)
                };
                self.add(at, kind, || words::port(topology, port));
            }
            Change::Rate { port, old, new } => {
                self.add(at, trouble("rate", "port", format!("{old} → {new}")), || {
                    words::port(topology, port)
                });
            }
            Change::Lid { port, old, new } => {
                self.add(at, trouble("LID changed", "port", ""), || {
                    format!("{} ({old} → {new})", words::port(topology, port))
                });
            }
            Change::Renamed { ref old, ref new, .. } => {
                self.add(at, news("renamed", "node", ""), || format!("{old} → {new}"));
            }
            Change::Trap { lid, number, name } => {
                let what = name.map_or(number.to_string(), |name| format!("{number} ({name})"));
                let issuer =
                    || words::target(fabric, &Target::lid(lid), at.frame) + &times(event.count);
                self.add(at, news("trap", "sender", what), issuer);
            }
        }
    }

    /// A sentence each, so only the first few of a kind.
    fn sightings(&mut self, sightings: &[Sighting]) {
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for sighting in sightings {
            by_kind
                .entry(words::contradiction_kind(&sighting.contradiction))
                .or_default()
                .push(sighting);
        }
        for alike in by_kind.values() {
            for (index, sighting) in alike.iter().take(self.options.limit()).enumerate() {
                let mut text =
                    words::contradiction(self.fabric.topology(), &sighting.contradiction)
                        + &times(sighting.count);
                if index + 1 == self.options.limit() && alike.len() > index + 1 {
                    text += &format!("; and {} more like it", alike.len() - index - 1);
                }
                self.rows.push(Row {
                    at: sighting.at,
                    label: "contradiction",
                    is_trouble: true,
                    text,
                });
            }
        }
    }

    fn refusal(&mut self, set: &SetRecord) {
        let (fabric, options) = (self.fabric, self.options);
        let (sender, changes) =
            (sender_name(fabric, set), words::set_changes(set, options.keys, options.limit()));
        let status = format!("{} ({:#06x})", set.status.in_words(None), set.status.0);
        let remark = format!("; {status}; {sender} tried {changes}");
        self.add(
            set.at,
            Kind { remark, ..trouble("set refused", "target", set.attribute) },
            || words::set_place(fabric, set),
        );
    }

    fn set(&mut self, set: &SetRecord) {
        let (place, sender) = (words::set_place(self.fabric, set), sender_name(self.fabric, set));
        let changes = words::set_changes(set, self.options.keys, usize::MAX);
        let text = format!("{} at {place} by {sender}: {changes}", set.attribute);
        self.rows.push(Row { at: set.at, label: "set", is_trouble: false, text });
    }

    fn sweep(&mut self, sweep: &Sweep) {
        let routes = &sweep.rerouting;
        for (index, (label, text)) in
            rerouting(self.fabric.topology(), routes, self.options.limit()).into_iter().enumerate()
        {
            let is_trouble = index == 0 && !routes.lost.is_empty();
            self.rows.push(Row { at: routes.since, label, is_trouble, text });
        }
        // The lines on routes say more than that `ports` changed.
        let is_shown = |group: &&SetGroup| !self.options.detail && group.field != Some("ports");
        for group in sweep.altered.iter().filter(is_shown) {
            let text = self.set_group(group);
            self.rows.push(Row { at: group.first.at, label: "set", is_trouble: false, text });
        }
    }

    fn set_group(&self, group: &SetGroup) -> String {
        let (set, count) = (&group.first, group.count);
        let (attribute, sender) = (set.attribute, sender_name(self.fabric, set));
        let place = words::set_place(self.fabric, set);
        match group.example(self.options.keys) {
            None if count == 1 => {
                format!("{attribute} at {place} by {sender}; earlier value unknown")
            }
            None => format!("{attribute} {count} times by {sender}; earlier values unknown"),
            Some(change) => match (count, words::field_change(&change)) {
                (1, change) => format!("{attribute}.{change} at {place} by {sender}"),
                (_, change) if group.is_uniform => {
                    format!("{attribute}.{change}, {count} times by {sender}")
                }
                _ => {
                    let (field, values) = (&change.field, words::values(&change));
                    format!("{attribute}.{field} {count} times by {sender}, as {values} at {place}")
                }
            },
        }
    }

    fn finish(mut self) -> Vec<Row> {
        let is_found = |kind: &Kind| kind.label == "found";
        let first_found =
            self.groups.keys().find(|(_, kind)| is_found(kind)).map(|&(section, _)| section);
        for ((section, kind), Group { first, count, named }) in self.groups {
            let (all, more) = (words::count(count, kind.noun), count - named.len());
            let named = named.join(", ")
                + &if more == 0 { String::new() } else { format!(" and {more} more") };
            let what =
                if kind.what.is_empty() { String::new() } else { format!("{}: ", kind.what) };
            let text = match count {
                // All of a fabric is new to the first sweep that a capture holds.
                _ if is_found(&kind) && Some(section) == first_found && !self.options.detail => all,
                1 if !is_found(&kind) => what + &named,
                _ => format!("{what}{all}: {named}"),
            } + &kind.remark;
            self.rows.push(Row { at: first, label: kind.label, is_trouble: kind.is_trouble, text });
        }
        self.rows
    }
}
