//! A link fell.

use super::flapping_link::MIN_FALLS;
use super::support::faults::{FallenLink, fallen_links};
use super::*;

#[derive(Default)]
pub struct LinkDown;

impl Check for LinkDown {
    const KIND: Kind = Kind {
        name: "link_down",
        severity: "error",
        description: "A link went down by itself, once or twice. Its cable was pulled or moved, or the node at one end restarted.",
        examines: "link",
        needs: "two sweeps or discoveries",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.links()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        fallen_links(context).filter_map(|link| finding(&link, context)).collect()
    }
}

fn finding(link: &FallenLink, context: &Context) -> Option<Finding> {
    let (fabric, topology, falls) =
        (context.fabric, context.fabric.topology(), link.unexplained_falls(context));
    let last = link.breaks().last().filter(|_| (1..MIN_FALLS).contains(&falls.count))?;
    let peer_now = |end: PortId| {
        topology[end].peer.filter(|&peer| link.far.is_some() && link.ends().all(|it| it != peer))
    };
    let moved = link.ends().find_map(|end| Some([end, peer_now(end)?]));
    let outcome = match last.until {
        _ if moved.is_some() => ", and its cable was moved".into(),
        Some(until) => {
            format!(", and was Active again after {}", words::duration(until.since(last.at)))
        }
        None if topology[link.near].peer.is_some() => ", and came up again".into(),
        None => String::new(),
    };
    let times = if falls.count > 1 { " twice" } else { "" };
    let title = format!("the link {} went down{times}{outcome}", link.name(fabric));
    let meaning = match moved {
        Some(ends) => format!("There is now a link {}.", words::link(topology, ends)),
        None => {
            "Check its cable, and whether the node at either end was restarted or switched off."
                .into()
        }
    };
    let unseen = "It was never seen Down, but a port that returns to Initialize has lost its link.";
    let finding = Finding::new(Error, title, link.places(fabric, &falls)).happened(falls);
    Some(
        (finding.explain([meaning]).explain((!last.was_seen_down).then_some(unseen)))
            .causing(link.effects(context), link.frames()),
    )
}
