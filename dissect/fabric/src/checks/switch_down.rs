//! A switch lost all its links at once.

use std::collections::BTreeMap;

use super::support::faults::{cables, effects_of_losing, fallen_links};
use super::*;
use crate::model::{Break, Cause, NodeId};

const MAX_NAMED_LINKS: usize = 8;

#[derive(Default)]
pub struct SwitchDown;

impl Check for SwitchDown {
    const KIND: Kind = Kind {
        name: "switch_down",
        severity: "error",
        description: "Several links of one switch fell together, and none was left that led to it.",
        examines: "link",
        needs: "two sweeps or discoveries",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.links()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut by_switch = BTreeMap::<_, Vec<_>>::new();
        for link in fallen_links(context) {
            let Some(far) = link.far else { continue };
            for [own, other] in [[link.near, far], [far, link.near]] {
                if context.fabric.topology()[own.node].is_switch() {
                    let losses = link.breaks().map(|&event| Loss { own, other, event });
                    by_switch.entry(own.node).or_default().extend(losses);
                }
            }
        }
        by_switch
            .into_iter()
            .filter_map(|(switch, losses)| finding(switch, losses, context))
            .collect()
    }
}

/// One break of a link of a switch.
struct Loss {
    own: PortId,
    other: PortId,
    event: Break,
}

fn finding(switch: NodeId, mut losses: Vec<Loss>, context: &Context) -> Option<Finding> {
    let fabric = context.fabric;
    losses.sort_by_key(|loss| loss.event.at);
    // Links fell together if none of them was seen to work after the first had fallen.
    let mut spells: Vec<Vec<Loss>> = Vec::new();
    for loss in losses {
        match spells.last_mut() {
            Some(spell) if loss.event.last_good < spell[0].event.at.frame => spell.push(loss),
            _ => spells.push(vec![loss]),
        }
    }
    spells.retain(|spell| is_total(switch, spell, context));
    let (first, last) = spells.first().zip(spells.last())?;
    let mut frames = Frames::default();
    spells.iter().for_each(|spell| frames.add(spell[0].event.at));

    let times = if spells.len() > 1 { format!(" {} times", spells.len()) } else { String::new() };
    let back = back_at(last).map(|until| {
        format!(", and was back after {}", words::duration(until.since(last[0].event.at)))
    });
    let title = format!(
        "switch {} went down{times}{}",
        fabric.topology().label(switch),
        back.unwrap_or_default()
    );
    let links = first.iter().map(|loss| words::link(fabric.topology(), [loss.other, loss.own]));
    let mut finding = Finding::new(Error, title, [Place::at_node(fabric, switch, frames)])
        .explain([format!("These links fell together: {}.", words::list(links, MAX_NAMED_LINKS))])
        .explain([
            "It lost power, crashed or was restarted, or all those cables were pulled at once.",
        ]);
    let effects = effects_of_losing(context, switch);
    for spell in &spells {
        let start = spell.iter().map(|loss| loss.event.last_good).min().unwrap_or(0);
        finding = finding.causing(
            effects.iter().copied(),
            start..=back_at(spell).map_or(u64::MAX, |it| it.frame),
        );
    }
    Some(finding)
}

/// When the last of the links was Active again, if all were.
fn back_at(spell: &[Loss]) -> Option<Moment> {
    spell.iter().try_fold(Moment::default(), |last, loss| Some(last.max(loss.event.until?)))
}

/// The loss of one link looks the same whether its cable or the switch behind it failed.
fn is_total(switch: NodeId, spell: &[Loss], context: &Context) -> bool {
    let (fabric, topology) = (context.fabric, context.fabric.topology());
    let is_trunk = |far: PortId| topology[far.node].is_switch() || Some(far) == topology.vantage();
    let frames = spell[0].event.at.frame..=spell[spell.len() - 1].event.at.frame;
    let was_cut_off = || {
        fabric.outages().iter().any(|it| {
            it.node == switch && it.cause == Cause::CutOff && frames.contains(&it.since.frame)
        })
    };
    let fell = |own: PortId| spell.iter().any(|loss| loss.own == own);
    spell.iter().filter(|loss| is_trunk(loss.other)).count() >= 2
        && (cables(fabric, switch).all(|[own, far]| !is_trunk(far) || fell(own)) || was_cut_off())
}
