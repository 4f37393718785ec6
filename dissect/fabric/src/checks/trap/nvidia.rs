//! NVIDIA's traps. Most come from its manager, and name the ports that they are about by GUID.

use foldhash::HashMap;
use mad_codec::Guid;
use mad_codec::ib::nvidia::*;
use mad_dissect::track::Seen;

use crate::checks::support::cases::Case;
use crate::checks::support::faults::fallen_links;
use crate::checks::support::notice::Notice;
use crate::checks::*;
use crate::model::kept::Kept;
use crate::model::{Break, NodeId, Target};

/// The manager tells of a flap or a restart from the sweep that finds it over. In nanoseconds.
const LONGEST_DELAY: i64 = 60_000_000_000;

#[derive(Default)]
pub struct Traps(Cases<Event, Kept>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Event {
    trap: MlnxTrap,
    is_routine: bool,
    /// What it is about. With none, that is its issuer.
    ends: [Option<End>; 2],
}

/// A node, and perhaps one of its ports.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct End {
    guid: Guid,
    port: Option<u16>,
}

impl End {
    /// A GUID of 0 stands for no node, and port 0 for a whole switch.
    fn new(guid: Guid, port: impl Into<u16>) -> Option<Self> {
        (guid.0 != 0).then(|| Self { guid, port: Some(port.into()).filter(|&port| port != 0) })
    }
}

/// The nodes that a trap's details name.
fn ends(notice: Notice, trap: MlnxTrap) -> Option<[Option<End>; 2]> {
    let details = notice.nvidia_details()?;
    Some(match trap {
        MlnxTrap::LinkFlap => {
            let it: MlnxLinkFlap = details.decode().ok()?;
            [End::new(it.node_guid_1, it.port_1), End::new(it.node_guid_2, it.port_2)]
        }
        MlnxTrap::Miscabling => {
            let it: MlnxMiscabling = details.decode().ok()?;
            [End::new(it.node_guid, it.port), End::new(it.neighbor_guid, it.neighbor_port)]
        }
        MlnxTrap::DuplicatePortGuid => {
            let it: MlnxDuplicatePortGuid = details.decode().ok()?;
            [End::new(it.node_guid_1, it.port_1), End::new(it.node_guid_2, it.port_2)]
        }
        MlnxTrap::Reboot => {
            let it: MlnxReboot = details.decode().ok()?;
            [End::new(it.node_guid, it.port), None]
        }
        _ => {
            let guid = (details.get(MlnxDuplicateNodeGuid::NODE_GUID))
                .or(details.get(MlnxRoutingAction::GUID))
                .or(details.get(MlnxUpgradeAction::GUID))?;
            [End::new(guid, 0u8), None]
        }
    })
}

/// Whether an event is part of a sound fabric's life.
fn is_routine(notice: Notice, trap: MlnxTrap) -> bool {
    use MlnxTrap::*;
    let level = || notice.nvidia_details()?.get(MlnxFastRecovery::LEVEL);
    match trap {
        VPortChange | VPortStateChange | RouterChange | KeysRenewed => true,
        UpgradeState | UpgradeIsolation | UpgradeReturn | PortsRecovered | RoutingRecovery => true,
        FastRecovery => level() == Some(MlnxThresholdLevel::Normal),
        _ => false,
    }
}

impl Traps {
    pub fn add(&mut self, seen: &Seen, notice: Notice, trap: MlnxTrap) {
        let ends = ends(notice, trap).unwrap_or_default();
        let event = Event { trap, is_routine: is_routine(notice, trap), ends };
        let issuer = notice.issuer().map(|lid| Party::Port(Target::lid(lid)));
        let issuer = issuer.or(Party::requester(seen).map(PartyRef::owned));
        let port = notice.nvidia_details().and_then(|it| it.get(MlnxFastRecovery::PORT));
        let key = Key::new(event, Some(Operation::of(&seen.mad)), issuer);
        let key = Key { port: port.map(u64::from), ..key };
        self.0.add(key, Moment::of(&seen.frame), || Kept::of(seen));
    }

    pub fn findings(self, context: &Context) -> Vec<Finding> {
        if self.0.iter().next().is_none() {
            return Vec::new();
        }
        let breaks = breaks_by_node(context);
        let classify = |case: &Case<Event, Kept>| {
            let Event { trap, is_routine, .. } = case.key.cause;
            ((trap, is_routine, cause(case, &breaks, context)), case.key.operation)
        };
        self.0.findings_by(classify, |(trap, is_routine, cause), group| {
            let (number, what) = (u16::from(trap), super::counted(group));
            let title = match trap.name() {
                Some(name) => format!("{what}: {name} (NVIDIA's trap {number})"),
                None => format!("{what}: NVIDIA's number {number}"),
            };
            let mut frames = Frames::default();
            group.0.iter().for_each(|case| frames.merge(&case.frames));
            let places = group.0.iter().flat_map(|case| places(case, context));
            Finding::new(if is_routine { Note } else { Warning }, title, places)
                .happened(frames)
                .caused_by(cause)
                .explain([example::line(&group.first().evidence, context)])
        })
    }
}

fn node_of(end: End, context: &Context) -> Option<NodeId> {
    let topology = context.fabric.topology();
    topology.node_with_guid(end.guid).or_else(|| Some(topology.port_with_guid(end.guid)?.node))
}

fn places(case: &Case<Event, Kept>, context: &Context) -> Vec<Place> {
    let (fabric, frame) = (context.fabric, case.frames.first());
    let place = |who, port| Place { who, port, frames: case.frames.clone(), note: None };
    let named = case.key.cause.ends.into_iter().flatten().map(|end| {
        let unknown = || Who {
            name: fabric.topology().label_of_guid(end.guid),
            address: Some(format!("GUID {}", end.guid)),
            node: None,
        };
        let who = node_of(end, context).map_or_else(unknown, |node| Who::node(fabric, node));
        place(who, end.port.map(u64::from))
    });
    let named = Vec::from_iter(named);
    if !named.is_empty() {
        return named;
    }
    let issuer = case.key.target.map(|party| Who::party(fabric, &party, frame));
    vec![place(issuer.unwrap_or_default(), case.key.port)]
}

fn breaks_by_node(context: &Context) -> HashMap<NodeId, Vec<Break>> {
    let mut breaks = HashMap::<_, Vec<_>>::default();
    for link in fallen_links(context) {
        link.ends().for_each(|end| breaks.entry(end.node).or_default().extend(link.breaks()));
    }
    breaks
}

fn cause(
    case: &Case<Event, Kept>,
    breaks: &HashMap<NodeId, Vec<Break>>,
    context: &Context,
) -> Option<usize> {
    let (Event { trap, ends, .. }, sent) = (case.key.cause, case.evidence.at);
    let named = ends.into_iter().flatten();
    let named = named.filter_map(|end| Some((node_of(end, context)?, end.port.map(u64::from))));
    let issuer = case
        .key
        .port
        .and_then(|port| Some((case.key.target?.node(context.fabric, sent.frame)?, Some(port))));
    named.chain(issuer).find_map(|(node, port)| {
        let port = port.and_then(|it| Some(PortId { node, number: it.try_into().ok()? }));
        let at = |frame| match trap {
            MlnxTrap::LinkFlap | MlnxTrap::Miscabling | MlnxTrap::FastRecovery => {
                context.causes.of(Effect::PortTrouble(port?), frame)
            }
            MlnxTrap::Reboot | MlnxTrap::RoutingRemoval => {
                context.cause_at(port.unwrap_or(PortId { node, number: 0 }), frame)
            }
            MlnxTrap::DuplicateNodeGuid | MlnxTrap::DuplicatePortGuid => {
                context.causes.of(Effect::Duplicated(node), frame)
            }
            _ => None,
        };
        let has_just_ended = |it: &&Break| {
            it.until.is_some_and(|end| end.frame < sent.frame && sent.since(end) <= LONGEST_DELAY)
        };
        let just_ended = breaks.get(&node).into_iter().flatten().filter(has_just_ended);
        [sent.frame, case.last_frame]
            .into_iter()
            .chain(just_ended.map(|it| it.at.frame))
            .find_map(at)
    })
}
