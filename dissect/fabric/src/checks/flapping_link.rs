//! A link fell again and again.

use super::support::faults::fallen_links;
use super::*;

/// Two falls may be one repair, or one restart of a host.
pub const MIN_FALLS: u64 = 3;

#[derive(Default)]
pub struct FlappingLink;

impl Check for FlappingLink {
    const KIND: Kind = Kind {
        name: "flapping_link",
        severity: "error",
        description: "One link fell three times or more.",
        examines: "link",
        needs: "two sweeps or discoveries",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.links()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let links = fallen_links(context).map(|link| (link.unexplained_falls(context), link));
        let flapping = links.filter(|(falls, _)| falls.count >= MIN_FALLS).map(|(falls, link)| {
            let span = link.breaks().next().zip(link.breaks().last()).map_or(0, |(first, last)| last.at.since(first.at));
            // The times of joined files may run backwards.
            let span = if span > 0 { format!(" in {}", words::duration(span)) } else { String::new() };
            let title = format!("the link {} fell {} times{span}", link.name(context.fabric), falls.count);
            Finding::new(Error, title, link.places(context.fabric, &falls))
                .happened(falls)
                .explain(["Reseat or replace its cable, or disable one of its ports, since each fall makes the manager sweep and reroute."])
                .causing(link.effects(context), link.frames())
        });
        flapping.collect()
    }
}
