//! Changes of master that a manager's own log shows. It names neither party.

use std::ops::RangeInclusive;

use mad_dissect::logged::Event;
use mad_dissect::track::Operation;

use super::super::*;
use crate::model::managers::is_poll;

/// The unanswered polls before later failovers than these are findings of their own.
const MAX_SILENCES: u64 = 1024;

#[derive(Default)]
pub struct OwnStates {
    /// What it has been since it started, apart from the discovery between two roles.
    role: Option<Event>,
    /// The first frame since then at which a poll of another manager got no answer.
    first_miss: Option<u64>,
    has_given_up: bool,
    /// From there to each failover.
    silences: Vec<RangeInclusive<u64>>,
    failovers: Frames,
    takeovers: Frames,
    handovers: Frames,
}

impl OwnStates {
    #[inline]
    pub fn observe(&mut self, packet: &Packet) {
        let Some(entry) = packet.logged() else { return };
        let changes = match (entry.event, self.role) {
            (Event::Unanswered, role)
                if packet.mad.is_some_and(|it| is_poll(Operation::of(&it))) =>
            {
                let frame = self.first_miss.unwrap_or(packet.frame.number);
                self.first_miss = Some(frame).filter(|_| role != Some(Event::Master));
                return;
            }
            (Event::Discovering, None) if self.first_miss.is_some() => {
                // The log starts in the middle, and only a standby looks for a master that it has lost.
                (self.role, self.has_given_up) = (Some(Event::Standby), true);
                return;
            }
            // A standby looks for other managers once it has given up on its master.
            (Event::Discovering, Some(Event::Standby)) => {
                self.has_given_up = true;
                return;
            }
            (Event::Master, Some(Event::Standby)) if self.has_given_up => {
                let silence = self.first_miss.map(|first| first..=packet.frame.number);
                self.silences.extend(silence.filter(|_| self.failovers.count < MAX_SILENCES));
                Some(&mut self.failovers)
            }
            (Event::Master, Some(Event::Standby)) => Some(&mut self.takeovers),
            (Event::Standby, Some(Event::Master)) => Some(&mut self.handovers),
            (Event::Started | Event::Master | Event::Standby | Event::Inactive, _) => None,
            _ => return,
        };
        changes
            .filter(|_| packet.is_selected)
            .into_iter()
            .for_each(|it| it.add(Moment::of(&packet.frame)));
        (self.role, self.first_miss, self.has_given_up) = (Some(entry.event), None, false);
    }

    pub fn findings(self) -> impl Iterator<Item = Finding> {
        let finding = |frames: Frames, severity, what| {
            let title = format!("the subnet manager that wrote this log {what}");
            (frames.count > 0)
                .then(|| Finding::new(severity, title, [Place { frames, ..Place::default() }]))
        };
        let failover = finding(self.failovers, Error, "lost its master, and took over").map(|it| {
            let it = it.explain(["Look in the old master's log for why it stopped. The fabric had no master in between."]);
            self.silences.into_iter().fold(it, |it, frames| it.causing([Effect::ManagerSilent], frames))
        });
        let takeover = finding(self.takeovers, Note, "went from standby to master");
        let handover = finding(self.handovers, Note, "went from master to standby");
        [failover, takeover, handover].into_iter().flatten()
    }
}
