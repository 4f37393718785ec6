//! Multicast trees that loop, or leave a member out.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use super::*;
use crate::model::multicast::{Member, Tree};
use crate::model::{NodeId, PhaseKind, Stamp};

/// A manager has this long to write the tables after a join.
const ROUTING_NANOS: i64 = 1_000_000_000;

/// The most trees of each fault whose ports are named.
const MAX_NAMED: usize = 256;

#[derive(Default)]
pub struct MulticastTree(OnceCell<Outcome>);

#[derive(Default)]
struct Outcome {
    examined: u64,
    loops: Faults,
    omissions: Faults,
}

#[derive(Default)]
struct Faults {
    /// Each tree's name, and the ports at fault with the time of their entry and a note.
    named: Vec<(String, Vec<Culprit>)>,
    count: usize,
}

type Culprit = (PortId, Moment, String);

/// The groups of one MLID, which share a tree.
#[derive(Default)]
struct Audience<'a> {
    mgid: Option<Ipv6Addr>,
    /// The last frame at which a port joined or left.
    changed: u64,
    members: Vec<(PortId, &'a Member)>,
}

impl Check for MulticastTree {
    const KIND: Kind = Kind {
        name: "multicast_tree",
        severity: "error",
        description: "The last multicast forwarding tables send a group's packets round a loop, or leave out a port that has joined it.",
        examines: "multicast tree",
        needs: "the multicast forwarding tables of an InfiniBand fabric at rest, as from its manager or dump_fts -M",
    };

    fn examined(&self, context: &Context) -> u64 {
        self.0.get_or_init(|| judge(context).unwrap_or_default()).examined
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        const LOOP: &str = "Each packet is copied without end, which floods those links. Have the manager sweep again.";
        const OMISSION: &str = "Those ports miss the group's packets, or send in vain. For IPoIB's broadcast group, ARP fails. Have the manager sweep again.";
        let Outcome { loops, omissions, .. } = self.0.into_inner().unwrap_or_default();
        let findings = [
            loops.finding(["has a loop", "have loops"], LOOP, context),
            omissions.finding(["leaves members out", "leave members out"], OMISSION, context),
        ];
        findings.into_iter().flatten().collect()
    }
}

fn judge(context: &Context) -> Option<Outcome> {
    let (fabric, topology) = (context.fabric, context.fabric.topology());
    let multicast = fabric.multicast().filter(|it| it.tables.left_out + it.groups.left_out == 0)?;
    if context.nodes() == 0 || fabric.is_coming_up() {
        return None;
    }
    let mlids = multicast.tables.mlids().into_iter();
    let mut audiences: BTreeMap<_, _> = mlids.map(|mlid| (mlid, Audience::default())).collect();
    let forgotten = context.managers.forgotten_until();
    for (mgid, group) in multicast.groups.since(forgotten) {
        let audience = audiences.entry(group.mlid).or_default();
        audience.mgid.get_or_insert(mgid);
        audience.changed = audience.changed.max(group.changed);
        let members = || group.members(topology, forgotten);
        if members().any(|(_, member)| member.keeps_group_alive()) {
            let may_have_gone = |guid| {
                let port = topology.virtual_port_with_guid(guid);
                port.is_some_and(|port| !topology.is_virtual_port_active(port))
            };
            let known = members()
                .filter(|&(guid, _)| !may_have_gone(guid))
                .filter_map(|(guid, it)| Some((topology.port_with_guid(guid)?, it)));
            audience.members.extend(known);
        }
    }
    let (rewired, mut outcome) = (topology.last_rewiring(), Outcome::default());
    let is_writing = fabric.is_writing(PhaseKind::Multicast);
    let is_awaiting = fabric.awaits_answer(PhaseKind::Multicast);
    for (mlid, audience) in audiences {
        let Some(tree) = multicast.tables.tree(topology, mlid) else { continue };
        // OpenSM writes every switch's block after each change, so an older one is yet to be written.
        let round =
            if is_awaiting || (is_writing && tree.round.writes > 1) { tree.round.start } else { 0 };
        if tree.oldest_frame() < rewired.max(audience.changed).max(round) {
            continue;
        }
        let (cycle, omitted) = (cycle(&tree, context), omitted(&tree, &audience, context));
        outcome.examined += u64::from(!cycle.is_empty() || omitted.is_some());
        let mgid = audience.mgid.map(|mgid| format!(" ({mgid})")).unwrap_or_default();
        let name = format!("MLID {mlid:#x}{mgid}");
        outcome.loops.add(&name, cycle);
        outcome.omissions.add(&name, omitted.unwrap_or_default());
    }
    Some(outcome)
}

fn cycle(tree: &Tree, context: &Context) -> Vec<Culprit> {
    let topology = context.fabric.topology();
    let culprits = tree.cycle().into_iter().flatten().filter_map(|port| {
        let note = format!("sends on to {}", words::port(topology, topology[port].peer?));
        Some((port, tree.confirmed(port.node)?.at, note))
    });
    culprits.collect()
}

/// A member, with the switch port that leads to it and the time of that switch's entry.
struct Seat {
    port: PortId,
    exit: PortId,
    at: Moment,
    receives: bool,
}

/// `None` if a part of the tree is unknown, or it may be from before a join.
fn omitted(tree: &Tree, audience: &Audience, context: &Context) -> Option<Vec<Culprit>> {
    let topology = context.fabric.topology();
    tree.is_whole().then_some(())?;
    let (mut seats, mut are_all_due) = (BTreeMap::new(), true);
    for &(port, member) in &audience.members {
        let exit = if port.number == 0 { Some(port) } else { topology.active_peer(port) };
        let Some(exit) = exit.filter(|exit| topology[exit.node].is_switch()) else { continue };
        let entry = tree.confirmed(exit.node)?;
        are_all_due &= is_due(member, entry, tree, context.fabric.last_moment());
        let new = Seat { port, exit, at: entry.at, receives: false };
        seats.entry(port).or_insert(new).receives |= member.receives();
    }
    // A group of one needs no tree, nor does one in which nobody listens.
    let seats = Vec::from_iter(seats.into_values());
    let Some(first) = seats.iter().find(|seat| seat.receives && seats.len() > 1) else {
        return Some(Vec::new());
    };
    let apart_from = |pivot: NodeId| {
        let [reached, reaching] = tree.connected_to(pivot);
        let faults = seats.iter().filter_map(|seat @ Seat { exit, .. }| {
            let note = match seat.receives {
                true if !tree.has_exit(*exit) => {
                    format!("{} is not in the tree", words::port(topology, *exit))
                }
                true if !reached.contains(&exit.node) => {
                    format!("the tree does not lead to {}", topology.label(exit.node))
                }
                _ if !reaching.contains(&exit.node) => {
                    format!("the tree does not lead away from {}", topology.label(exit.node))
                }
                _ => return None,
            };
            Some((seat, note))
        });
        Vec::from_iter(faults)
    };
    // The first member may itself be in the smaller part.
    let mut faults = apart_from(first.exit.node);
    if let Some((other, _)) =
        faults.iter().find(|(it, _)| it.receives && it.exit.node != first.exit.node)
    {
        faults = std::cmp::min_by_key(apart_from(other.exit.node), faults, Vec::len);
    }
    let culprits =
        Vec::from_iter(faults.into_iter().map(|(seat, note)| (seat.port, seat.at, note)));
    (are_all_due || culprits.is_empty()).then_some(culprits)
}

/// Whether a switch's entry is from a time at which the member must have been in the tree.
fn is_due(member: &Member, entry: Stamp, tree: &Tree, end: Moment) -> bool {
    match member.joined {
        Some(joined) if entry.was_set => {
            tree.round.start > joined.frame || end.since(joined) >= ROUTING_NANOS
        }
        Some(joined) => entry.at.since(joined) >= ROUTING_NANOS,
        None => entry.holds_at(member.confirmed),
    }
}

impl Faults {
    fn add(&mut self, name: &str, culprits: Vec<Culprit>) {
        if !culprits.is_empty() {
            self.count += 1;
            self.named.extend((self.count <= MAX_NAMED).then(|| (name.into(), culprits)));
        }
    }

    /// `verb` has the singular and the plural.
    fn finding(self, verb: [&str; 2], advice: &str, context: &Context) -> Option<Finding> {
        let title = match (self.count, self.named.first()?) {
            (1, (name, _)) => format!("the multicast tree of {name} {}", verb[0]),
            (trees, _) => format!("{trees} multicast trees {}", verb[1]),
        };
        let (mut frames, mut places) = (Frames::default(), Vec::new());
        for (name, culprits) in self.named {
            frames.add(culprits.iter().map(|&(_, at, _)| at).max()?);
            places.extend(culprits.into_iter().map(|(port, at, note)| {
                Place::at_port(context.fabric, port, Frames::at(at))
                    .noting(format!("for {name}, {note}"))
            }));
        }
        Some(Finding::new(Error, title, places).happened(frames).explain([advice]))
    }
}
