//! Lays the terms of a subnet's managers side by side, to see which followed and which overlapped.

use std::collections::{BTreeMap, BTreeSet};

use super::{ManagerId, Managers, Term, TermEnd};
use crate::model::Moment;

/// One master after another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Succession {
    pub from: ManagerId,
    pub to: ManagerId,
    /// The handover, or else the first sign of the new master.
    pub at: Moment,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    /// The old master sent a handover, which was accepted.
    Handover,
    /// The old master did not answer when the new one took over.
    Failover,
    /// The old master was seen in another state.
    SteppedDown,
    /// Each was seen to be master, and nothing shows what became of the old one.
    Unknown,
    /// Of at least one, it is known only that others took it for the master.
    Presumed,
}

/// Two masters at the same time.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Overlap {
    pub managers: [ManagerId; 2],
    pub first: Moment,
    pub last: Moment,
    /// Whether either was later seen to step down or fall silent, and was not master again.
    pub is_resolved: bool,
}

impl Managers {
    pub(super) fn follow_terms(&mut self) {
        let mut realms = BTreeMap::<_, Vec<_>>::new();
        for (id, manager) in self.all.iter().enumerate() {
            let terms = manager.terms.iter().map(|&term| (id, term));
            realms.entry(manager.realm).or_default().extend(terms);
        }
        let handovers =
            BTreeSet::from_iter(self.successions.iter().map(|it| (it.from, it.at.frame)));
        for mut terms in realms.into_values() {
            terms.sort_by_key(|(_, term)| term.first);
            let Some(&first) = terms.first() else { continue };
            let master = (terms.iter().skip(1))
                .fold(first, |master, &next| self.follow(master, next, &handovers));
            self.last_masters.push(master.0);
        }
        // Two that kept competing did not take turns, however their terms were cut.
        let rivals = self.overlaps.iter().filter(|it| !it.is_resolved);
        let rivals = BTreeSet::from_iter(rivals.flat_map(|it| it.managers));
        self.successions.retain(|it| !(rivals.contains(&it.from) && rivals.contains(&it.to)));
    }

    /// Takes the next term to begin, and returns whichever of the two lasts longer.
    fn follow(
        &mut self,
        (from, old): (ManagerId, Term),
        (to, new): (ManagerId, Term),
        handovers: &BTreeSet<(ManagerId, u64)>,
    ) -> (ManagerId, Term) {
        let longer = if new.last >= old.last { (to, new) } else { (from, old) };
        if !self.all[from].is_surely_not(&self.all[to]) {
            return longer;
        }
        if new.first <= old.last {
            if old.is_proven && new.is_proven {
                let has_left =
                    |id: ManagerId| self.all[id].terms.last().is_some_and(|it| it.end.is_some());
                let (last, is_resolved) = (old.last.min(new.last), has_left(from) || has_left(to));
                self.overlaps.push(Overlap {
                    managers: [from, to],
                    first: new.first,
                    last,
                    is_resolved,
                });
            }
            return longer;
        }
        let reason = match old.end {
            _ if handovers
                .range((from, old.last.frame)..=(from, new.first.frame))
                .next()
                .is_some() =>
            {
                return longer;
            }
            _ if self.all[from].silence_at(new.first.frame).is_some() => Reason::Failover,
            Some(TermEnd::SteppedDown) => Reason::SteppedDown,
            _ if old.is_proven && self.all[to].terms.last().is_some_and(|it| it.is_proven) => {
                Reason::Unknown
            }
            _ => Reason::Presumed,
        };
        self.successions.push(Succession { from, to, at: new.first, reason });
        longer
    }
}
