//! Pairs of end ports with no complete path.

use foldhash::HashSet;
use hashlink::LinkedHashMap;

use super::*;
use crate::model::delivery::{Gap, Scope};
use crate::model::{End, NodeId, Topology};

const MAX_LIDS_IN_NOTE: usize = 4;

const REROUTE: &str = "Have the manager route the fabric again, and read its log for what the routing engine refused. `maddump trace` follows any one path.";
const SWITCHES: &str = "Hosts reach each other, but traps, counters and other management by LID may fail. Have the manager route the fabric again.";
const FORBIDDEN: &str = "Engines such as updn and ftree leave out a route that would turn up after going down. Only management by LID between those ports needs one.";

#[derive(Default)]
pub struct NoRoute;

impl Check for NoRoute {
    const KIND: Kind = Kind {
        name: "no_route",
        severity: "error; warning if only paths from or to switches fail; note if the routing engine may forbid those",
        description: "By the last forwarding tables, a path between two end ports stops, loops or reaches the wrong port. The targets are the switches whose entries are at fault.",
        examines: "forwarding table",
        needs: ALL_ROUTES,
    };

    fn examined(&self, context: &Context) -> u64 {
        let Some(routes) = context.routes() else { return 0 };
        let (all, own) = (routes.gaps.list.len(), own_gaps(context).len());
        if own == 0 && all > 0 { 0 } else { routes.switches.len() as u64 }
    }

    fn obstacle(context: &Context) -> Option<&'static str> {
        context.obstacle_to_routes()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut groups = LinkedHashMap::<_, Vec<_>>::new();
        for gap in own_gaps(context) {
            groups.entry((gap.scope, cause(gap, context))).or_insert_with(Vec::new).push(gap);
        }
        let findings = groups.iter().map(|(&(scope, cause), gaps)| match cause {
            Some(_) => finding(scope, gaps, context).caused_by(cause),
            None => with_effects(finding(scope, gaps, context), gaps, context.fabric.topology()),
        });
        findings.collect()
    }
}

/// Leaves out the gaps that later checks account for: a link that was left inactive, and a port that
/// the manager no longer routes to after it has met silence.
fn own_gaps<'a>(context: &'a Context) -> Vec<&'a Gap> {
    let topology = context.fabric.topology();
    let met_silence = context.requests.parties.rows.iter().any(|row| {
        matches!(row.party, Party::Port(target) if target.as_lid().is_none())
            && row.conduct.has_ignored_any()
    });
    let outages = context.fabric.outages().iter().filter(|it| met_silence && it.until.is_none());
    let dropped = HashSet::from_iter(outages.map(|outage| outage.port_id()));
    let gaps = context.routes().into_iter().flat_map(|routes| &routes.gaps.list);
    let own = gaps.filter(|gap| match gap.end {
        End::NotActive(port, _) if topology[port].peer.is_some() => false,
        _ => !dropped.contains(&gap.destination),
    });
    own.collect()
}

fn cause(gap: &Gap, context: &Context) -> Option<usize> {
    [gap.since.frame, context.fabric.last_moment().frame].into_iter().find_map(|frame| {
        context.cause_at(gap.destination, frame).or_else(|| match gap.end {
            End::NotActive(port, _) | End::LinkLost(port) | End::Misdelivered(port) => context
                .cause_at(port, frame)
                .or(context.causes.of(Effect::PortTrouble(port), frame)),
            _ => None,
        })
    })
}

fn finding(scope: Scope, gaps: &[&Gap], context: &Context) -> Finding {
    let topology = context.fabric.topology();
    let mut by_entry = LinkedHashMap::<_, Vec<_>>::new();
    for &gap in gaps {
        by_entry.entry((gap.switch, gap.end)).or_insert_with(Vec::new).push(gap);
    }
    let places = by_entry.iter().map(|(&(switch, end), gaps)| {
        let mut frames = Frames::default();
        gaps.iter().for_each(|gap| frames.add(gap.since));
        let lids = words::list(gaps.iter().map(|gap| destination(topology, gap)), MAX_LIDS_IN_NOTE);
        let note = format!("for {lids}, {}", words::end(topology, end));
        Place::at_node(context.fabric, switch, frames).noting(note)
    });
    let paths = count(gaps.iter().map(|gap| u64::from(gap.senders)).sum::<u64>(), "path");
    let (severity, what, advice) = match scope {
        Scope::Hosts => (Error, format!("{paths} between hosts"), REROUTE),
        Scope::Switches => (Warning, "paths from or to switches".into(), SWITCHES),
        Scope::Forbidden => (Note, "paths between hosts and switches".into(), FORBIDDEN),
    };
    let title = match gaps {
        [gap] => format!(
            "the entry of {} for {} breaks {what}",
            topology.label(gap.switch),
            destination(topology, gap)
        ),
        _ => format!("{} forwarding entries break {what}", gaps.len()),
    };
    let left_out = context.routes().map_or(0, |routes| routes.gaps.left_out(scope));
    let left_out = (left_out > 0).then(|| format!("{left_out} more such entries are not counted."));
    Finding::new(severity, title, places).explain([advice]).explain(left_out)
}

fn with_effects(finding: Finding, gaps: &[&Gap], topology: &Topology) -> Finding {
    // A table that was only read may have been like this all along.
    let written =
        |gap: &&Gap| if topology.was_routed_in_sight(gap.switch) { gap.since.frame } else { 0 };
    let since = gaps.iter().map(written).min().unwrap_or(0);
    finding.causing(out_of_touch(topology, gaps).map(Effect::Lost), since..=u64::MAX)
}

fn destination(topology: &Topology, gap: &Gap) -> String {
    format!("LID {} ({})", gap.lid, words::holder(topology, gap.destination, gap.lid))
}

/// The nodes to which the capturing port cannot send, or whose answers cannot reach it.
fn out_of_touch(topology: &Topology, gaps: &[&Gap]) -> impl Iterator<Item = NodeId> {
    let broken = HashSet::from_iter(gaps.iter().map(|gap| (gap.lid, gap.switch)));
    let is_broken = move |from: PortId, to: PortId| {
        let Some(lids) = topology[to].lids else { return false };
        let hops = topology.trace(from, lids.base).hops;
        let mut nodes = hops.iter().map(|hop| hop.entry.node).chain([from.node]);
        from != to && nodes.any(|node| broken.contains(&(lids.base, node)))
    };
    let ends = topology.present_nodes().flat_map(|(node, _)| topology.end_ports(node));
    ends.filter_map(move |(end, _)| {
        let own = topology.vantage()?;
        (is_broken(own, end) || is_broken(end, own)).then_some(end.node)
    })
}
