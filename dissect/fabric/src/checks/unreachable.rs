//! Nodes that could not be reached for a while.

use hashlink::LinkedHashMap;

use super::*;
use crate::model::{Frames, Outage};

#[derive(Default)]
pub struct Unreachable;

impl Check for Unreachable {
    const KIND: Kind = Kind {
        name: "unreachable",
        severity: "error",
        description: "Nodes lost their link or their route. The same nodes with the same cause are one finding, however often.",
    };

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut repeats = LinkedHashMap::<_, Vec<_>>::new();
        for group in context.fabric.outage_groups() {
            if group.iter().any(|outage| context.fabric.window().covers(outage.since.frame)) {
                let nodes: Vec<_> = group.iter().map(|outage| (outage.node, outage.lid)).collect();
                repeats.entry((group[0].cause, nodes)).or_insert_with(Vec::new).push(group);
            }
        }
        repeats.values().map(|groups| finding(groups, context)).collect()
    }
}

/// Each of `groups` has the same nodes in the same order.
fn finding(groups: &[Vec<&Outage>], context: &Context) -> Finding {
    let (first, later) = (&groups[0], &groups[1..]);
    let places = first.iter().enumerate().map(|(index, outage)| {
        let address = outage.lid.map(|lid| format!("LID {lid}"));
        let mut frames = Frames::default();
        groups.iter().for_each(|group| frames.add(group[index].since.frame));
        Place {
            who: Who { address, ..Who::node(context.fabric, outage.node) },
            port: None,
            frames,
            note: Some(words::cause(context.fabric.topology(), outage.cause)),
        }
    });
    let times =
        if later.is_empty() { String::new() } else { format!("{} times, first ", groups.len()) };
    let (nodes, span) = (words::count(first.len(), "node"), words::outage_span(first));
    Finding::new(Error, format!("{nodes} became unreachable {times}{span}"), places)
        .explain(
            later.last().map(|last| format!("The last time was {}.", words::outage_span(last))),
        )
        .explain(context.doubt_of_joins())
}
