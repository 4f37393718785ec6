//! What the findings about subnet managers share.

use mad_codec::Method;

use super::Context;
use super::cases::Case;
use super::causes::Effect;
use crate::model::managers::{Manager, Silence, is_poll};
use crate::model::parties::Party;
use crate::model::{Frames, NodeId};
use crate::{Place, Who};

pub const NEEDS: &str = "a manager's sweeps or polls, sminfo, SA requests, or a discovery";

/// How many managers are known, unless the filter leaves the fabric out.
pub fn examined(context: &Context) -> u64 {
    // The model has one for each joined capture in which it appears.
    let managers = context
        .managers
        .all
        .iter()
        .map(|it| (it.port, it.port.map_or((it.guid, it.address), |_| (None, None))));
    context.if_asked_about(foldhash::HashSet::from_iter(managers).len())
}

/// By its node, or else by its GUID or address.
pub fn who(manager: &Manager, context: &Context) -> Who {
    let node = manager.port.map(|port| port.node);
    let is_named =
        |&node: &NodeId| manager.guid.is_none() || !context.fabric.topology()[node].is_stand_in();
    match (node.filter(is_named), manager.guid) {
        (Some(node), _) => Who::node(context.fabric, node),
        (None, Some(guid)) => {
            let name = context.fabric.topology().label_of_guid(guid).unwrap_or(guid.to_string());
            Who { name: Some(name), address: None, node }
        }
        (None, None) => {
            let (fabric, address) = (context.fabric, manager.address);
            let recalled = address.and_then(|it| fabric.recall(&it, fabric.last_moment().frame));
            let name = recalled.map(|it| it.label());
            Who { name, address: address.map(|it| it.to_string()), node: None }
        }
    }
}

pub fn place(manager: &Manager, role: Option<&str>, frames: Frames, context: &Context) -> Place {
    let priority = manager.standing.map(|(priority, _)| format!("priority {priority}"));
    let note = role.map(String::from).into_iter().chain(priority).reduce(|a, b| a + ", " + &b);
    Place { who: who(manager, context), port: None, frames, note }
}

/// The finding that accounts for the manager's being out of reach while it was silent.
pub fn cause(manager: &Manager, silence: &Silence, context: &Context) -> Option<usize> {
    let exits = silence.address.map(|it| context.fabric.exits_to(&it, silence.first.frame));
    [silence.first.frame, silence.last.frame].into_iter().find_map(|frame| {
        let on_the_way = |&exit| context.causes.of(Effect::PortTrouble(exit), frame);
        (manager.port.and_then(|port| context.cause_at(port, frame)))
            .or_else(|| exits.iter().flatten().find_map(on_the_way))
    })
}

/// Whether the first and the last of some requests went to a manager while it restarted.
pub fn went_to_restarting<C, E>(case: &Case<C, E>, context: &Context) -> bool {
    let Some(Party::Port(address)) = &case.key.target else { return false };
    let was_restarting = |frame| context.managers.was_restarting(context.fabric, address, frame);
    was_restarting(case.frames.first()) && was_restarting(case.last_frame)
}

/// Whether requests are traps or polls, whose senders expect that a manager may be away.
pub fn are_traps_or_polls<C, E>(case: &Case<C, E>) -> bool {
    case.key.operation.is_some_and(|it| it.method == Method::Trap || is_poll(it))
}
