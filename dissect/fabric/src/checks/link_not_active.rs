//! Links that are up and carry no data.

use hashlink::LinkedHashMap;
use mad_codec::ib::smp::PortState;

use super::*;

#[derive(Default)]
pub struct LinkNotActive;

impl Check for LinkNotActive {
    const KIND: Kind = Kind {
        name: "link_not_active",
        severity: "error; note if the capture ends within the sweep, which rules out a healthy verdict",
        description: "A link is up, and was left in Initialize or Armed.",
        examines: "link",
        needs: "a sweep or a discovery",
    };

    fn examined(&self, context: &Context) -> u64 {
        context.links()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let (fabric, topology) = (context.fabric, context.fabric.topology());
        let (mut groups, mut rising) = (LinkedHashMap::<_, Vec<_>>::new(), Frames::default());
        let rising_from = if is_manager_starting(context) {
            Some(0)
        } else {
            fabric.unfinished_sweep().map(|sweep| sweep.start.frame)
        };
        for (ends, state) in topology.inactive_links() {
            let stuck = ends.iter().filter(|&&end| topology[end].inactive_state().is_some());
            let since = stuck.map(|&end| topology[end].changed).min();
            let Some(since) = since.filter(|it| fabric.window().covers(it.frame)) else { continue };
            let frames = [since.frame, fabric.last_moment().frame];
            let cause_at = |end| frames.map(|at| context.causes.of(Effect::PortTrouble(end), at));
            let cause = ends.into_iter().flat_map(cause_at).flatten().next();
            if cause.is_none() && rising_from.is_some_and(|start| since.frame >= start) {
                rising.add(since);
            } else {
                groups.entry((cause, state)).or_insert_with(Vec::new).push((ends, since));
            }
        }
        let stuck = groups
            .into_iter()
            .map(|((cause, state), links)| stuck(&links, state, context).caused_by(cause));
        stuck.chain(still_rising(rising)).collect()
    }
}

/// Whether the capture ends between a manager's first discovery and its Sets. That discovery differs
/// from ibnetdiscover's by the P_Key tables.
fn is_manager_starting(context: &Context) -> bool {
    let (topology, managers) = (context.fabric.topology(), context.managers);
    managers.were_partitions_read
        && managers.all.iter().all(|manager| manager.terms.is_empty())
        && topology.links().all(|ends| topology.inactive_state(ends) == Some(PortState::Initialize))
}

fn stuck(links: &[([PortId; 2], Moment)], state: PortState, context: &Context) -> Finding {
    let title = match links {
        [(ends, _)] => {
            let link = words::link(context.fabric.topology(), *ends);
            format!("the link {link} is up, but was left in {state}")
        }
        _ => format!("{} are up, but were left in {state}", count(links.len(), "link")),
    };
    let ends = links.iter().flat_map(|&(ends, _)| ends);
    let effects = ends.flat_map(|end| [Effect::PortTrouble(end), Effect::LinkTrap(end.node)]);
    let links = links.iter().map(|&(ends, since)| (ends, since, None));
    Finding::of_links(Error, title, context.fabric, links)
        .explain(["Only SMPs cross a link until a subnet manager makes it Active."])
        .causing(effects, 0..=u64::MAX)
}

fn still_rising(links: Frames) -> Option<Finding> {
    let title = format!(
        "the capture ends within a sweep, with {} not yet Active",
        count(links.count, "link")
    );
    (links.count > 0).then(|| Finding::new(Note, title, []).happened(links).leaving_doubt())
}
