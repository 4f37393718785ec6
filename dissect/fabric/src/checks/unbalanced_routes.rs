//! Ports that carry far more than their equals.

use hashlink::LinkedHashMap;

use super::*;
use crate::model::NodeId;

/// A smaller excess, in hosts, can come of numbers that do not divide.
const MIN_EXCESS: u64 = 4;

#[derive(Default)]
pub struct UnbalancedRoutes;

impl Check for UnbalancedRoutes {
    const KIND: Kind = Kind {
        name: "unbalanced_routes",
        severity: "note",
        description: "A port carries the routes to at least twice as many hosts as its equals do on average, and to 4 more. Equals are parallel links, or a switch's links up to switches of one kind.",
        examines: "forwarding table",
        needs: ALL_ROUTES,
    };

    fn examined(&self, context: &Context) -> u64 {
        context.routes().map_or(0, |routes| routes.switches.len() as u64)
    }

    fn obstacle(context: &Context) -> Option<&'static str> {
        context.obstacle_to_routes()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let Some(routes) = context.routes() else { return Vec::new() };
        let (fabric, topology) = (context.fabric, context.fabric.topology());
        let levels = topology.levels(|port| topology.active_peer(port));
        let min_excess = MIN_EXCESS * routes.host_lids.div_ceil(routes.hosts.len()).max(1) as u64;
        let mut places = Vec::new();
        for &switch in &routes.switches {
            let mut sets = LinkedHashMap::<_, Vec<_>>::new();
            for (port, peer) in routes.trunks(switch) {
                let way = match levels.get(&peer.node) > levels.get(&switch) {
                    true => Way::Up(routes.trunks(peer.node).count()),
                    false => Way::To(peer.node),
                };
                let set = sets.entry((way, topology.rate(port))).or_insert_with(Vec::new);
                set.push((port, u64::from(routes.load(port))));
            }
            let frames = || Frames::at(topology.routed_at(switch));
            let busy = sets.values().flat_map(|equals| overloaded(equals, min_excess));
            places.extend(
                busy.map(|(port, note)| Place::at_port(fabric, port, frames()).noting(note)),
            );
        }
        let title = match &places[..] {
            [] => return Vec::new(),
            [_] => "a port carries far more routes than its equals".into(),
            all => format!("{} ports carry far more routes than their equals", all.len()),
        };
        let advice = "Traffic between many hosts will queue there while other links idle. `maddump show routes` has the figures for every port.";
        vec![Finding::new(Note, title, places).explain([advice])]
    }
}

/// Ports with the same way and rate could carry the same routes.
#[derive(PartialEq, Eq, Hash)]
enum Way {
    /// To any switch that is further from the hosts, and has this many links to others.
    Up(usize),
    To(NodeId),
}

fn overloaded(equals: &[(PortId, u64)], min_excess: u64) -> impl Iterator<Item = (PortId, String)> {
    let (total, others) = (equals.iter().map(|it| it.1).sum::<u64>(), equals.len() as u64 - 1);
    equals.iter().filter_map(move |&(port, load)| {
        let usual = (total - load).checked_div(others)?;
        (load * others >= 2 * (total - load) && load >= usual + min_excess).then(|| {
            let equals = count(others, "equal");
            (
                port,
                format!(
                    "routes to {}, against {usual} on average for its {equals}",
                    count(load, "LID")
                ),
            )
        })
    })
}
