//! What the checks of port counters share.

use crate::checks::{Context, Effect};
use crate::model::counters::{PortCounters, Series};
use crate::model::{Frames, PortId};
use crate::{Place, Who, words};

/// This one also counts in sound fabrics, and `ibqueryerrors --suppress-common` leaves it out.
pub const COMMON: &str = "port_rcv_switch_relay_errors";

pub const SUM_ADVICE: &str =
    "Only the sum of a node's ports shows it. Read them singly to learn which one counts.";

pub fn ports<'a>(context: &Context<'a>) -> &'a [PortCounters] {
    context.counters.ports(context.fabric, &context.requests.parties)
}

/// Whether an error counter that matters was at its maximum all along.
pub fn is_stuck(series: &Series) -> bool {
    series.is_saturated() && series.risen == 0 && series.field.name != COMMON
}

pub fn peer(port: &PortCounters, context: &Context) -> Option<PortId> {
    context.fabric.last_peer(port.id(context.fabric)?)
}

/// The finding about the port's link that accounts for the last rise of a counter.
pub fn cause_of_rise(port: &PortCounters, series: &Series, context: &Context) -> Option<usize> {
    let effect = match port.number {
        Some(_) => Effect::PortTrouble(port.id(context.fabric)?),
        None => Effect::LinkTrap(port.node?),
    };
    // The link may have fallen and come back between the two readings.
    let ends = [port.id(context.fabric), peer(port, context)].into_iter().flatten();
    let falls = ends.filter_map(|end| context.fabric.links()?.falls.get(&end));
    let span = &series.last_rise;
    let between = falls.flat_map(|fall| &fall.frames.earliest).filter(|it| span.contains(it));
    [span.start(), span.end()]
        .into_iter()
        .chain(between)
        .find_map(|&it| context.causes.of(effect, it))
}

/// As in `leaf02 port 5 (to spine00 port 3)`, or `7 ports`.
pub fn names<'a>(ports: impl IntoIterator<Item = &'a PortCounters>, context: &Context) -> String {
    let ports = Vec::from_iter(ports);
    let [port] = ports[..] else {
        let has_sum = ports.iter().any(|port| port.number.is_none());
        return format!("{} {}", ports.len(), if has_sum { "ports or nodes" } else { "ports" });
    };
    let topology = context.fabric.topology();
    let unknown = || Who::party(context.fabric, &port.party, port.frame).to_string();
    let node = port.node.map_or_else(unknown, |node| topology.label(node));
    match (port.number, peer(port, context)) {
        (None, _) => format!("the ports of {node} together"),
        (Some(number), None) => format!("{node} port {number}"),
        (Some(number), Some(far)) => {
            format!("{node} port {number} (to {})", words::port(topology, far))
        }
    }
}

/// A port as a target, with what its counters show and where its link leads.
pub fn place(port: &PortCounters, frames: Frames, shown: String, context: &Context) -> Place {
    let note = match (port.number, peer(port, context)) {
        (None, _) => format!("{shown}, in the sum of its ports"),
        (_, Some(far)) => format!("{shown}; to {}", words::port(context.fabric.topology(), far)),
        (_, None) => shown,
    };
    let who = Who::party(context.fabric, &port.party, port.frame);
    Place { who, port: port.number, frames, note: Some(note) }
}

/// A port as a target, with the highest values of some of its counters, if it has any.
pub fn place_with_values(
    port: &PortCounters,
    is_meant: impl Fn(&Series) -> bool,
    context: &Context,
) -> Option<Place> {
    let meant = Vec::from_iter(port.errors.iter().filter(|series| is_meant(series)));
    let first = meant.iter().map(|series| series.highest.at).min()?;
    let values = meant.iter().map(|it| format!("{} {}", it.field.name, it.highest.value));
    Some(place(port, Frames::at(first), Vec::from_iter(values).join(", "), context))
}
