//! Nodes that could not be reached for a while.

mod removed;

use hashlink::LinkedHashMap;

use super::*;
use crate::model::{Cause, End, Outage};

#[derive(Default)]
pub struct Unreachable(removed::Removed);

impl Check for Unreachable {
    const KIND: Kind = Kind {
        name: "unreachable",
        severity: "error",
        description: "Ports lost their link or their route, or OpenSM's log says that it removed them. The same ports with the same cause are one finding, however often.",
        examines: "node",
        needs: "a sweep or a discovery",
    };

    #[inline]
    fn packet(&mut self, packet: &Packet) {
        self.0.observe(packet);
    }

    fn examined(&self, context: &Context) -> u64 {
        context.nodes()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        // The packets tell the same loss better.
        if context.fabric.outage_groups().is_empty() {
            return Vec::from_iter(self.0.finding(context));
        }
        let mut repeats = LinkedHashMap::<_, Vec<_>>::new();
        for group in context.fabric.outage_groups() {
            if !group.iter().any(|outage| context.fabric.window().covers(outage.since.frame)) {
                continue;
            }
            let mut by_cause = LinkedHashMap::<_, Vec<_>>::new();
            for outage in group {
                by_cause.entry(cause(outage, context)).or_insert_with(Vec::new).push(outage);
            }
            for (cause, group) in by_cause {
                let ports: Vec<_> =
                    group.iter().map(|outage| (outage.port_id(), outage.lid)).collect();
                repeats.entry((cause, group[0].cause, ports)).or_insert_with(Vec::new).push(group);
            }
        }
        repeats.iter().map(|(key, groups)| finding(groups, context).caused_by(key.0)).collect()
    }
}

/// A port is lost with its own link, with a node before it, or where its path stops.
fn cause(outage: &Outage, context: &Context) -> Option<usize> {
    // A route can be older than the fault that it runs into, or be withdrawn before a link is seen Down.
    let end = outage.until.map_or(context.fabric.last_moment().frame, |until| until.frame);
    [outage.since.frame, end.saturating_sub(1)].into_iter().find_map(|frame| {
        context.cause_at(outage.port_id(), frame).or_else(|| match outage.cause {
            Cause::Path(End::NotActive(port, _) | End::LinkLost(port)) => {
                context.causes.of(Effect::PortTrouble(port), frame)
            }
            _ => None,
        })
    })
}

/// Each of `groups` has the same nodes in the same order.
fn finding(groups: &[Vec<&Outage>], context: &Context) -> Finding {
    let (first, later) = (&groups[0], &groups[1..]);
    let has_several_ports = |it: &Outage| context.fabric.topology()[it.node].end_ports().len() > 1;
    let noun = if first.iter().any(|it| has_several_ports(it)) { "port" } else { "node" };
    let places = first.iter().enumerate().map(|(index, outage)| {
        let address = outage.lid.map(|lid| format!("LID {lid}"));
        let mut frames = Frames::default();
        groups.iter().for_each(|group| frames.add(group[index].since));
        Place {
            who: Who { address, ..Who::node(context.fabric, outage.node) },
            port: has_several_ports(outage).then_some(outage.port.into()),
            frames,
            note: Some(words::cause(context.fabric.topology(), outage.cause)),
        }
    });
    let times =
        if later.is_empty() { String::new() } else { format!("{} times, first ", groups.len()) };
    let (nodes, span) =
        (words::count(first.len(), noun), words::outage_span(context.fabric, first));
    Finding::new(Error, format!("{nodes} became unreachable {times}{span}"), places).explain(
        later
            .last()
            .map(|last| format!("The last time was {}.", words::outage_span(context.fabric, last))),
    )
}
