//! Links that are up and carry no data.

use hashlink::LinkedHashMap;

use super::*;

#[derive(Default)]
pub struct LinkNotActive;

impl Check for LinkNotActive {
    const KIND: Kind = Kind {
        name: "link_not_active",
        severity: "error",
        description: "A link is up, and was left in Initialize or Armed. One that a manager was still bringing up when the capture ended does not count.",
        examines: "link",
        needs: "a sweep or a discovery",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.links()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let (fabric, topology) = (context.fabric, context.fabric.topology());
        let mut groups = LinkedHashMap::<_, Vec<_>>::new();
        for (ends, state) in topology.inactive_links() {
            let stuck = ends.iter().filter(|&&end| topology[end].inactive_state().is_some());
            let Some(since) = stuck.map(|&end| topology[end].changed).min() else { continue };
            let is_being_raised =
                fabric.unfinished_since().is_some_and(|start| since.frame >= start);
            if !is_being_raised && fabric.window().covers(since.frame) {
                let frames = [since.frame, fabric.last_moment().frame];
                let causes = ends.iter().flat_map(|&end| {
                    frames.map(|frame| context.causes.of(Effect::PortTrouble(end), frame))
                });
                groups
                    .entry((causes.flatten().next(), state))
                    .or_insert_with(Vec::new)
                    .push((ends, since));
            }
        }
        let findings = groups.into_iter().map(|((cause, state), links)| {
            let title = match links[..] {
                [(ends, _)] => format!(
                    "the link {} is up, but was left in {state}",
                    words::link(topology, ends)
                ),
                _ => format!("{} are up, but were left in {state}", count(links.len(), "link")),
            };
            let ends = links.iter().flat_map(|&(ends, _)| ends);
            Finding::of_links(
                Error,
                title,
                fabric,
                links.iter().map(|&(ends, since)| (ends, since, None)),
            )
            .caused_by(cause)
            .explain(["Only SMPs cross a link until a subnet manager makes it Active."])
            .causing(
                ends.flat_map(|end| [Effect::PortTrouble(end), Effect::LinkTrap(end.node)]),
                0..=u64::MAX,
            )
        });
        findings.collect()
    }
}
