//! Links that run below what they could.

use foldhash::HashMap;

use super::*;
use crate::model::{Abilities, Rate, Topology};

#[derive(Default)]
pub struct DegradedLink;

impl Check for DegradedLink {
    const KIND: Kind = Kind {
        name: "degraded_link",
        severity: "warning",
        description: "A link is narrower or slower than both ends enable, or than both support while two thirds of the other links of its tier run at that rate.",
        examines: "link",
        needs: "a sweep or a discovery",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.links().min(links(context.fabric.topology()).len() as u64)
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let (fabric, topology) = (context.fabric, context.fabric.topology());
        let links = links(topology);
        let mut tiers = HashMap::<_, HashMap<Rate, usize>>::default();
        for link in &links {
            *tiers.entry(link.tier).or_default().entry(link.rate).or_default() += 1;
        }
        let degraded = links.iter().filter_map(|link| {
            let since = link.ends.iter().map(|&end| topology[end].changed).min()?;
            let note = shortfall(link, &tiers[&link.tier])
                .filter(|_| fabric.window().covers(since.frame))?;
            Some((link.ends, since, Some(note)))
        });
        let degraded: Vec<_> = degraded.collect();
        let title = match &degraded[..] {
            [] => return Vec::new(),
            [(ends, ..)] => format!("the link {} is degraded", words::link(topology, *ends)),
            all => format!("{} are degraded", count(all.len(), "link")),
        };
        let advice = "Where both ends enable more, suspect the cable. Otherwise compare the widths and speeds that its ports enable.";
        vec![Finding::of_links(Warning, title, fabric, degraded).explain([advice])]
    }
}

/// A link of which both ends have said what they can do.
struct Link {
    ends: [PortId; 2],
    rate: Rate,
    abilities: [Abilities; 2],
    /// The levels of its ends. Links of one tier do the same job.
    tier: [Option<usize>; 2],
}

fn links(topology: &Topology) -> Vec<Link> {
    let levels = topology.levels(|port| topology[port].peer);
    let known = topology.links().filter_map(|ends @ [near, far]| {
        let mut tier = ends.map(|end| levels.get(&end.node).copied());
        tier.sort_unstable();
        let abilities = [topology[near].abilities?, topology[far].abilities?];
        Some(Link { ends, rate: topology.rate(near)?, abilities, tier })
    });
    known.collect()
}

/// `tier` counts the links of its tier by their rates.
fn shortfall(
    &Link { rate, abilities: [near, far], .. }: &Link,
    tier: &HashMap<Rate, usize>,
) -> Option<String> {
    if let Some(best) =
        near.enabled.shared_with(far.enabled).best(rate).filter(|&best| rate.falls_short_of(best))
    {
        return Some(format!("{rate}, where both ends enable {best}"));
    }
    let others = tier.values().sum::<usize>() - 1;
    let (&usual, &alike) =
        tier.iter().find(|&(&usual, &alike)| usual != rate && 3 * alike >= 2 * others)?;
    let possible = near.supported.shared_with(far.supported).up_to(usual).best(rate)?;
    (rate.falls_short_of(possible) && !usual.falls_short_of(rate)).then(|| {
        format!("{rate}, where both ends support {possible}; {alike} of the {others} links like it have {usual}")
    })
}
