//! A fabric with no subnet manager, or whose manager stopped answering.

use foldhash::HashMap;
use mad_codec::ib::smp::PortState;
use mad_codec::{Method, Protocol};

use super::support::{last_frames, managers};
use super::*;
use crate::model::managers::{Manager, Silence, is_for_manager};
use crate::model::{Node, NodeId, Port};

/// Fewer sends may all have been lost on their way.
const MIN_SENDS: u64 = 3;

/// A manager that answers again sooner than this was only busy.
const MIN_ABSENCE_NANOS: i64 = 5_000_000_000;

/// A restart that takes no longer than this, and fails no SA request, harms nothing.
const MAX_RESTART_NANOS: i64 = 120_000_000_000;

#[derive(Default)]
pub struct NoManager {
    /// The unanswered requests that were for a node itself, and not for a manager on it.
    others: Cases<(), ()>,
}

impl Check for NoManager {
    const KIND: Kind = Kind {
        name: "no_manager",
        severity: "error; warning if it came back",
        description: "No subnet manager has brought the fabric up, or the master stopped answering and no other took over.",
        examines: "manager",
        needs: managers::NEEDS,
    };

    fn ending(&mut self, ending: &Ending) {
        if let Ending::Unanswered(request, target) = ending
            && !is_for_manager(request.operation)
            && request.operation.method == Method::Get
            && matches!(request.operation.protocol, Protocol::Subn | Protocol::OpaSubn)
        {
            self.others.add(Key::new((), None, target.copied()), request.mad.at, || ());
        }
    }

    fn examined(&self, context: &Context) -> u64 {
        managers::examined(context)
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        let mut findings = Vec::from_iter(never_started(context));
        let ignoring = last_frames(&self.others, context);
        for (id, manager) in context.managers.all.iter().enumerate() {
            let is_last_master = context.managers.last_masters.binary_search(&id).is_ok();
            let counts = |silence: &&Silence| {
                is_absence(manager, silence)
                    && (silence.until.is_some() || is_last_master && !context.managers.has_gap)
                    && context.causes.of(Effect::ManagerSilent, silence.first.frame).is_none()
                    && managers::cause(manager, silence, context).is_none()
                    && !is_node_silent(manager, silence, &ignoring, context)
            };
            let (ended, lasting): (Vec<&Silence>, Vec<&Silence>) =
                manager.silences.iter().filter(counts).partition(|it| it.until.is_some());
            findings.extend([lasting, ended].iter().filter_map(|it| stopped(manager, it, context)));
        }
        findings
    }
}

/// Whether a master was gone, and not merely unlucky, slow or restarting unnoticed by its clients.
fn is_absence(manager: &Manager, silence: &Silence) -> bool {
    // An SA drops single requests that it does not like.
    let was_tried = silence.sends >= MIN_SENDS && (silence.has_polls || silence.requests.count > 1);
    let was_noticed = silence.until.is_none_or(|until| {
        let lasted = until.since(silence.first);
        let is_restart = lasted <= MAX_RESTART_NANOS && manager.was_restarting(silence.first.frame);
        lasted >= MIN_ABSENCE_NANOS && (silence.has_sa_requests || !is_restart)
    });
    manager.was_master_before(silence) && (was_tried || silence.was_refused) && was_noticed
}

/// If its node or a switch on the way ignores other requests too, the manager is not to blame.
fn is_node_silent(
    manager: &Manager,
    silence: &Silence,
    ignoring: &HashMap<NodeId, u64>,
    context: &Context,
) -> bool {
    let since = context.fabric.history().sweeps_around(&(silence.first.frame..=silence.last.frame));
    let exits = silence.address.map(|it| context.fabric.exits_to(&it, silence.first.frame));
    let mut ports = exits.into_iter().flatten().chain(manager.port);
    !silence.was_refused
        && ports.any(|port| ignoring.get(&port.node).is_some_and(|last| last >= since.start()))
}

/// Either all of `silences` have ended, or there is one that has not.
fn stopped(manager: &Manager, silences: &[&Silence], context: &Context) -> Option<Finding> {
    let (first, who) = (silences.first()?, managers::who(manager, context));
    let (severity, title) = match first.until {
        None if manager.last_active.is_none() => {
            (Error, format!("the subnet manager on {who} does not answer"))
        }
        None => (Error, format!("the subnet manager on {who} stopped answering")),
        Some(until) => {
            let times = if silences.len() > 1 {
                format!("{} times, first ", silences.len())
            } else {
                String::new()
            };
            let lasted = words::duration(until.since(first.first));
            (Warning, format!("the subnet manager on {who} did not answer {times}for {lasted}"))
        }
    };
    let mut frames = Frames::default();
    silences.iter().for_each(|silence| frames.merge(&silence.requests));
    let advice = match first.until {
        _ if first.was_refused => "Its host answered that no program there takes such requests.",
        None => "No other master was seen after it. Check that it runs, and that its host is up.",
        Some(_) if manager.was_restarting(first.first.frame) => "It was restarted.",
        Some(_) => "Look in its log for whether it was restarted or overloaded.",
    };
    let finding = Finding::new(severity, title, [managers::place(manager, None, frames, context)])
        .explain([advice, "Without a manager, Active links go on passing data, but no port comes up and no path or join is answered."]);
    Some(silences.iter().fold(finding, |finding, silence| {
        // A trap may have been the first to go unanswered.
        let start = match silence.until {
            None => manager.last_active.map_or(0, |it| it.frame),
            Some(_) => silence.first.frame,
        };
        finding
            .causing([Effect::ManagerSilent], start..=silence.until.map_or(u64::MAX, |it| it.frame))
    }))
}

/// Every link waits in Initialize, and a discovery found no port with a manager on it.
fn never_started(context: &Context) -> Option<Finding> {
    let (fabric, topology, managers) =
        (context.fabric, context.fabric.topology(), context.managers);
    let waiting = Vec::from_iter(topology.links());
    let is_waiting =
        |&ends: &[PortId; 2]| topology.inactive_state(ends) == Some(PortState::Initialize);
    // On the wire a manager's own port is never read, and its discovery differs only by P_Key tables.
    let is_on_the_wire = topology.local_port().is_some_and(|port| topology[port].state.is_none());
    let may_be_starting = managers.has_manager_port
        || managers.all.iter().any(|manager| manager.last_active.is_some())
        || fabric.unfinished_sweep().is_some()
        || is_on_the_wire && managers.were_partitions_read;
    let is_explored = |(node, details): (NodeId, &Node)| {
        let leads_somewhere = |(id, port): (PortId, &Port)| {
            id.number == 0 || port.peer.is_some() || port.state == Some(PortState::Down)
        };
        !details.is_switch() || topology.ports(node).all(leads_somewhere)
    };
    if may_be_starting
        || !waiting.iter().all(is_waiting)
        || !topology.present_nodes().all(is_explored)
    {
        return None;
    }
    let ends = waiting.iter().flatten().filter(|&&end| topology[end].state.is_some());
    let at = ends
        .map(|&end| topology[end].changed)
        .min()
        .filter(|at| fabric.window().covers(at.frame))?;
    let place = Place { frames: Frames::at(at), ..Place::default() };
    let finding = Finding::new(Error, "the fabric has no subnet manager".into(), [place]).explain([
        "No link is Active, and no port says that a manager runs on it. Start one, such as opensm, on a host or a switch.",
    ]);
    let effects = waiting.iter().flatten().map(|&end| Effect::PortTrouble(end));
    Some(finding.causing(effects.chain([Effect::ManagerSilent]), 0..=u64::MAX))
}
