//! Routes that can deadlock.

use std::cell::OnceCell;

use super::*;
use crate::model::delivery::{Lanes, OnLanes};

const MAX_PORTS_IN_TITLE: usize = 8;

#[derive(Default)]
pub struct CreditLoop {
    lanes: Lanes,
    /// The number of tables, and what they add up to.
    outcome: OnceCell<Option<(usize, OnLanes)>>,
}

impl Check for CreditLoop {
    const KIND: Kind = Kind {
        name: "credit_loop",
        severity: "warning; note if virtual lanes may break it",
        description: "The last routes between hosts form a cycle of links that wait for each other's credits, which can deadlock under load.",
        examines: "forwarding table",
        needs: "all routes of an InfiniBand fabric at rest, and where those use several lanes also their maps and every PathRecord",
    };

    fn packet(&mut self, packet: &Packet) {
        self.lanes.observe(packet);
    }

    fn examined(&self, context: &Context) -> u64 {
        match self.outcome(context) {
            None | Some((_, OnLanes::Unknown(_))) => 0,
            Some((tables, _)) => *tables as u64,
        }
    }

    fn obstacle(context: &Context) -> Option<&'static str> {
        context.obstacle_to_routes()
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        Vec::from_iter(self.outcome(context).and_then(|(_, outcome)| finding(outcome, context)))
    }
}

impl CreditLoop {
    fn outcome(&self, context: &Context) -> Option<&(usize, OnLanes)> {
        let fabric = context.fabric;
        let search = || {
            // Omni-Path has other maps to lanes.
            let routes = context.routes().filter(|_| !fabric.is_omni_path())?;
            let on_lanes = |cycle| self.lanes.tell_apart(cycle, routes, fabric);
            Some((routes.switches.len(), routes.cycle().map_or(OnLanes::NoCycle, on_lanes)))
        };
        self.outcome.get_or_init(search).as_ref()
    }
}

/// A loop is a risk and not yet a failure, so it ranks after the fallen link that may have made it.
fn finding(outcome: &OnLanes, context: &Context) -> Option<Finding> {
    const MEANING: &str = "Each of these ports can wait for credits from the next, so heavy traffic can stop them all. There may be more such loops. Choose a routing engine that avoids them, such as updn.";
    let (severity, what, cycle, details) = match outcome {
        OnLanes::NoCycle => return None,
        OnLanes::Cycle(cycle) => (Warning, "the routes form a credit loop", cycle, vec![MEANING]),
        OnLanes::LikelyCycle(cycle) => {
            let caveat = "This holds if all paths have one SL. The capture has no sign of several, though it does not show the SL of every path.";
            (Warning, "the routes form a credit loop", cycle, vec![MEANING, caveat])
        }
        OnLanes::Unknown(cycle) => {
            let why = "Several SLs may be in use, and engines such as lash, dfsssp and torus-2QoS break cycles with them. To tell, the capture needs the SL-to-VL maps and, after the tables, the PathRecords of all pairs of hosts.";
            (Note, "only virtual lanes can keep the routes from a credit loop", cycle, vec![why])
        }
    };
    let (fabric, topology) = (context.fabric, context.fabric.topology());
    let closed = cycle.iter().map(|port| topology.routed_at(port.node)).max()?;
    let ports = cycle.iter().map(|it| format!("{}[{}]", topology.label(it.node), it.number));
    let title = format!("{what} through {}", words::list(ports, MAX_PORTS_IN_TITLE));
    let places = cycle.iter().map(|&port| {
        let peer = topology[port].peer.map(|peer| format!("to {}", words::port(topology, peer)));
        Place::at_port(fabric, port, Frames::at(topology.routed_at(port.node))).noting(peer)
    });
    Some(Finding::new(severity, title, places).happened(Frames::at(closed)).explain(details))
}
