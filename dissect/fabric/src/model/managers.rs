//! The subnet managers: who they are, what each was seen to do, and who was master when.
//!
//! Packets name a manager by its GUID, its LID or a route. Only the whole capture shows which of
//! these are the same, so [`Signs`] collects them as they pass and [`Managers`] is made at the end.

mod roster;
mod signs;
mod sm_info;
mod succession;

use std::ops::RangeInclusive;

use foldhash::HashMap;
use mad_codec::Guid;
use mad_codec::ib::smp::SmState;

use super::parties::Parties;
use super::{Fabric, Frames, Moment, NodeId, PortId, Target};
use roster::Roster;
use signs::{Run, Sign};
pub(crate) use signs::{Signs, is_for_manager, is_poll};
pub(super) use sm_info::{SmInfoFields, has_arrived};
pub(crate) use succession::{Overlap, Reason, Succession};

/// A manager that is master before and after a pause no longer than this was so in between.
const TERM_GAP_NANOS: i64 = 90_000_000_000;

/// An index of [`Managers::all`].
pub(crate) type ManagerId = usize;

#[derive(Debug, Default)]
pub(crate) struct Manager {
    pub guid: Option<Guid>,
    pub port: Option<PortId>,
    /// How the packets first addressed it.
    pub address: Option<Target>,
    /// The priority that it last gave, and its last known state.
    pub standing: Option<(u8, SmState)>,
    /// The last time that it answered or configured anything.
    pub last_active: Option<Moment>,
    /// The times that it was master, in order.
    pub terms: Vec<Term>,
    /// The times that it did not answer, in order.
    pub silences: Vec<Silence>,
    /// The frames from its last activity before each start to its first answer after it.
    restarts: Vec<RangeInclusive<u64>>,
    is_starting: bool,
    /// Managers compete only within one part of the capture and one subnet.
    realm: (usize, Option<NodeId>),
}

/// A time in which a manager was master.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Term {
    pub first: Moment,
    pub last: Moment,
    /// Whether it said so or acted so. Otherwise, others only took it for the master.
    pub is_proven: bool,
    pub end: Option<TermEnd>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TermEnd {
    SteppedDown,
    FellSilent,
}

/// Polls and SA requests that were lost or refused, with no activity of the manager between them.
#[derive(Debug)]
pub(crate) struct Silence {
    pub first: Moment,
    pub last: Moment,
    /// Where the first went.
    pub address: Option<Target>,
    pub requests: Frames,
    /// The requests and their resends.
    pub sends: u64,
    pub has_polls: bool,
    pub has_sa_requests: bool,
    /// Whether the host answered that nothing on it takes such a request.
    pub was_refused: bool,
    /// Its next activity.
    pub until: Option<Moment>,
}

/// What a capture shows of all its managers.
#[derive(Debug, Default)]
pub(crate) struct Managers {
    pub all: Vec<Manager>,
    /// Each change of master.
    pub successions: Vec<Succession>,
    pub overlaps: Vec<Overlap>,
    /// The last master of each subnet, in rising order.
    pub last_masters: Vec<ManagerId>,
    /// Whether any port said that a manager runs on it.
    pub has_manager_port: bool,
    /// Whether anybody read a P_Key table, as a manager does while it discovers the fabric.
    pub were_partitions_read: bool,
    /// Signs that there was no room for.
    pub left_out: u64,
    /// Whether those may include activity, so that nothing follows from its lack.
    pub has_gap: bool,
    by_spot: HashMap<(usize, roster::Spot), ManagerId>,
    part_starts: Vec<u64>,
}

impl Managers {
    pub fn new(mut signs: Signs, fabric: &Fabric, parties: &Parties) -> Self {
        signs.judge_polls_in_flight(parties);
        signs.runs.sort_by_key(|run| run.first.frame);
        let mut roster = Roster::new(&signs, fabric);
        let (mut handovers, mut has_handed_over) = (Vec::new(), None);
        for run in &signs.runs {
            let Some(id) = roster.identify(run) else { continue };
            roster.all[id].add(run);
            match run.sign {
                Sign::HandsOver => has_handed_over = Some((id, run.first)),
                Sign::TakesOver => {
                    handovers.extend((has_handed_over.take()).map(|(from, at)| Succession {
                        from,
                        to: id,
                        at,
                        reason: Reason::Handover,
                    }))
                }
                _ => {}
            }
        }
        let (all, by_spot) = roster.finish();
        let mut managers = Self {
            all,
            successions: handovers,
            has_manager_port: signs.has_manager_port,
            were_partitions_read: signs.were_partitions_read,
            left_out: signs.left_out,
            has_gap: signs.is_full(),
            by_spot,
            part_starts: signs.part_starts,
            ..Self::default()
        };
        managers.follow_terms();
        managers.last_masters.sort_unstable();
        managers
    }

    /// The frame up to which the SA has forgotten all joins, since its manager started or changed.
    pub fn forgotten_until(&self) -> u64 {
        let masters = self.last_masters.iter().map(|&id| &self.all[id]);
        let starts = masters.filter_map(|it| Some(*it.restarts.last()?.start()));
        let changes = self.successions.iter().map(|it| it.at.frame.saturating_sub(1));
        starts.chain(changes).max().unwrap_or(0)
    }

    /// For each manager, whether it was master when it was last seen and no other has taken over.
    pub fn masters(&self) -> Vec<bool> {
        let open_term = |id: ManagerId| self.all[id].terms.last().filter(|term| term.end.is_none());
        let mut masters = Vec::from_iter((0..self.all.len()).map(|id| open_term(id).is_some()));
        for &Succession { from, at, .. } in &self.successions {
            masters[from] &= open_term(from).is_some_and(|term| term.last > at);
        }
        masters
    }

    /// Whether the manager at an address was away at `frame`, and then started again.
    pub fn was_restarting(&self, fabric: &Fabric, address: &Target, frame: u64) -> bool {
        let key =
            (roster::part(&self.part_starts, frame), roster::Spot::of(fabric, address, frame));
        self.by_spot.get(&key).is_some_and(|&id| self.all[id].was_restarting(frame))
    }
}

impl Manager {
    pub fn was_restarting(&self, frame: u64) -> bool {
        let index = self.restarts.partition_point(|frames| *frames.end() < frame);
        self.restarts.get(index).is_some_and(|frames| frames.contains(&frame))
    }

    /// Whether it was master when a silence began. Ports may show only later whom they took for it.
    pub fn was_master_before(&self, silence: &Silence) -> bool {
        let begun = self.terms.partition_point(|term| term.first <= silence.first);
        match self.terms[..begun].last() {
            Some(term) => term.end != Some(TermEnd::SteppedDown),
            None => self.terms.first().is_some_and(|term| !term.is_proven),
        }
    }

    /// The silence that had begun before `frame` and still lasted then.
    pub fn silence_at(&self, frame: u64) -> Option<&Silence> {
        let begun = self.silences.partition_point(|it| it.first.frame < frame);
        self.silences[..begun].last().filter(|it| it.until.is_none_or(|until| until.frame > frame))
    }

    /// Takes its runs in the order of their first frames.
    fn add(&mut self, run: &Run) {
        match run.sign {
            Sign::Says { priority, state } => {
                self.standing = Some((priority, state));
                match state {
                    SmState::Master => self.rule(run),
                    _ => self.end_term(TermEnd::SteppedDown),
                }
                if state == SmState::Discovering {
                    self.start(run);
                }
            }
            Sign::Configures | Sign::TakesOver => self.rule(run),
            Sign::HandsOver => self.end_term(TermEnd::SteppedDown),
            Sign::Starts => self.start(run),
            Sign::Serves => self.presume(run),
            Sign::IsNamed => return self.presume(run),
            Sign::Misses { sends, is_poll, is_refusal } => {
                return self.miss(run, sends, is_poll, is_refusal);
            }
        }
        self.act(run);
    }

    fn act(&mut self, run: &Run) {
        self.last_active = self.last_active.max(Some(run.last));
        if let Some(silence) = self.silences.last_mut() {
            silence.until.get_or_insert(run.first);
        }
        if let Some(frames) = self.restarts.last_mut().filter(|_| self.is_starting) {
            self.is_starting = matches!(
                run.sign,
                Sign::Starts | Sign::Configures | Sign::Says { state: SmState::Discovering, .. }
            );
            let end = if self.is_starting { run.last } else { run.first };
            *frames = *frames.start()..=end.frame.max(*frames.end());
        }
    }

    fn start(&mut self, run: &Run) {
        if !std::mem::replace(&mut self.is_starting, true) {
            self.restarts.push(self.last_active.map_or(0, |it| it.frame)..=run.first.frame);
        }
    }

    fn rule(&mut self, run: &Run) {
        self.standing = self.standing.map(|(priority, _)| (priority, SmState::Master));
        let goes_on = |term: &&mut Term| {
            term.is_proven && term.end.is_none() && run.first.since(term.last) <= TERM_GAP_NANOS
        };
        match self.terms.last_mut().filter(goes_on) {
            Some(term) => term.last = term.last.max(run.last),
            None => self.terms.push(Term {
                first: run.first,
                last: run.last,
                is_proven: true,
                end: None,
            }),
        }
    }

    /// Others take it for the master. They may be out of date, so this counts only as a first sign.
    fn presume(&mut self, run: &Run) {
        if self.terms.is_empty() {
            self.terms.push(Term {
                first: run.first,
                last: run.first,
                is_proven: false,
                end: None,
            });
        }
    }

    fn end_term(&mut self, end: TermEnd) {
        if let Some(term) = self.terms.last_mut() {
            term.end.get_or_insert(end);
        }
    }

    fn miss(&mut self, run: &Run, sends: u32, is_poll: bool, is_refusal: bool) {
        // It was active just before and after, so the request was merely lost.
        if self.last_active > Some(run.first) {
            return;
        }
        if !is_poll {
            self.presume(run);
        }
        self.end_term(TermEnd::FellSilent);
        self.is_starting = false;
        if self.silences.last().is_none_or(|it| it.until.is_some()) {
            self.silences.push(Silence {
                first: run.first,
                last: run.first,
                address: run.address,
                requests: Frames::default(),
                sends: 0,
                has_polls: false,
                has_sa_requests: false,
                was_refused: false,
                until: None,
            });
        }
        let Some(silence) = self.silences.last_mut() else { return };
        silence.last = run.first;
        silence.requests.add(run.first);
        silence.sends += u64::from(sends);
        silence.has_polls |= is_poll;
        silence.has_sa_requests |= !is_poll;
        silence.was_refused |= is_refusal;
    }

    /// An address alone may be another name for any manager.
    fn is_surely_not(&self, other: &Self) -> bool {
        let lid = |manager: &Self| manager.address?.as_lid();
        let guids = self.guid.zip(other.guid).map(|(a, b)| a != b);
        let ports = self.port.zip(other.port).map(|(a, b)| a != b);
        let lids = lid(self).zip(lid(other)).map(|(a, b)| a != b);
        guids.or(ports).or(lids).unwrap_or(false)
    }
}
