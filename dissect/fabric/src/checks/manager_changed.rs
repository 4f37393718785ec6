//! One master after another.

mod logged;

use hashlink::LinkedHashMap;

use super::support::managers;
use super::*;
use crate::model::managers::{Reason, Succession};

#[derive(Default)]
pub struct ManagerChanged(logged::OwnStates);

impl Check for ManagerChanged {
    const KIND: Kind = Kind {
        name: "manager_changed",
        severity: "error for a failover; warning if the reason is not shown; note for a handover",
        description: "Another subnet manager became master. A restart of the same one does not count.",
        examines: "manager",
        needs: managers::NEEDS,
    };

    #[inline]
    fn packet(&mut self, packet: &Packet) {
        self.0.observe(packet);
    }

    fn examined(&self, context: &Context) -> u64 {
        managers::examined(context)
    }

    fn conclude(self, context: &Context) -> Vec<Finding> {
        if context.managers.successions.is_empty() {
            return self.0.findings().collect();
        }
        let mut repeats = LinkedHashMap::<_, Vec<_>>::new();
        for it in &context.managers.successions {
            if context.fabric.window().covers(it.at.frame) {
                repeats.entry((it.from, it.to, it.reason)).or_insert_with(Vec::new).push(it);
            }
        }
        repeats.values().map(|repeats| finding(repeats, context)).collect()
    }
}

/// All of `repeats` have the same parties and reason.
fn finding(repeats: &[&Succession], context: &Context) -> Finding {
    let Succession { from, to, reason, .. } = *repeats[0];
    let parties = [from, to].map(|id| &context.managers.all[id]);
    let [old, new] = parties.map(|manager| managers::who(manager, context));
    let (severity, title, meaning) = match reason {
        Reason::Failover => (
            Error,
            format!("the master subnet manager on {old} stopped answering, and {new} took over"),
            "Look in the old master's log for why it stopped. The fabric had no master in between.",
        ),
        Reason::Handover => (
            Note,
            format!("the master subnet manager on {old} handed over to {new}"),
            "A master does so when it finds a manager of higher priority.",
        ),
        Reason::SteppedDown => (
            Note,
            format!("the subnet manager on {old} stepped down, and {new} became master"),
            "The capture does not hold the handover itself.",
        ),
        Reason::Unknown => (
            Warning,
            format!("first the subnet manager on {old} was master, and then that on {new}"),
            "The capture does not show whether the first handed over, stopped or is still master. Ask each with sminfo.",
        ),
        Reason::Presumed => (
            Note,
            format!("ports took first {old} and then {new} for the master subnet manager"),
            "The capture does not show when or why that changed.",
        ),
    };
    let mut frames = Frames::default();
    repeats.iter().for_each(|it| frames.add(it.at));
    let places = (parties.into_iter().zip(["the old master", "the new master"]))
        .map(|(manager, role)| managers::place(manager, Some(role), frames.clone(), context));
    let mut finding = Finding::new(severity, title, places).happened(frames).explain([meaning]);
    for (index, succession) in repeats.iter().enumerate().filter(|_| reason == Reason::Failover) {
        let Some(silence) = parties[0].silence_at(succession.at.frame) else { continue };
        if index == 0 {
            let (first, waited) = (silence.first.frame, succession.at.since(silence.first));
            let (first, waited) = (context.fabric.origins().cite(first), words::duration(waited));
            finding = (finding.caused_by(managers::cause(parties[0], silence, context))).explain([
                format!("It first failed to answer at frame {first}, {waited} earlier."),
            ]);
        }
        // The new master ignores SA requests until its first sweep is done.
        let sweep = context.fabric.history().span_around(succession.at.frame);
        let end = sweep.map_or(succession.at.frame, |frames| *frames.end()).max(silence.last.frame);
        finding = finding.causing([Effect::ManagerSilent], silence.first.frame..=end);
    }
    finding
}
