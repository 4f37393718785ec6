//! Who takes part in requests, and what each of them answers.

use std::fmt;

use foldhash::HashMap;
use mad_dissect::link::Address;
use mad_dissect::track::{Operation, Seen};

use super::rows::{Id, Rows};
use super::{Fabric, NodeId, Recalled, Start, Target, TargetRef};

const MAX_PARTIES: usize = 65_536;

/// One end of a transaction, as the packets address it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Party<T = Target> {
    /// A LID or a directed route.
    Port(T),
    /// A GID or an IP address.
    Host(Address),
}

/// A party whose route is still in its MAD.
pub(crate) type PartyRef<'a> = Party<TargetRef<'a>>;

impl<'a> PartyRef<'a> {
    /// The end that a request goes to, or that a response comes from.
    #[inline(always)]
    pub fn target(seen: &Seen<'a>) -> Option<Self> {
        let address =
            || if seen.mad.is_response() { seen.link.source } else { seen.link.destination };
        // The LIDs of a directed route say nothing of its end, even if the route was cut off.
        let address = || address().filter(|_| seen.mad.hop_count().is_none());
        TargetRef::of(seen).map(Self::Port).or_else(|| address().map(Self::from))
    }

    /// The other end.
    #[inline(always)]
    pub fn requester(seen: &Seen) -> Option<Self> {
        let address =
            || if seen.mad.is_response() { seen.link.destination } else { seen.link.source };
        Start::requester(seen)
            .map(|start| Self::Port(start.into()))
            .or_else(|| address().map(Self::from))
    }

    pub fn owned(self) -> Party {
        match self {
            Self::Port(target) => Party::Port(target.into()),
            Self::Host(address) => Party::Host(address),
        }
    }
}

impl Party {
    /// The node that had this address at `frame`.
    pub fn node(&self, fabric: &Fabric, frame: u64) -> Option<NodeId> {
        let Self::Port(target) = self else { return None };
        Some(fabric.port_behind(target, frame)?.node)
    }

    /// The one that the earlier fabric suggests.
    pub fn recall<'a>(&self, fabric: &'a Fabric, frame: u64) -> Option<Recalled<'a>> {
        let Self::Port(target) = self else { return None };
        fabric.recall(target, frame)
    }
}

impl From<Address> for PartyRef<'_> {
    fn from(address: Address) -> Self {
        match address {
            Address::Lid(lid) => Self::Port(Start::Lid(lid).into()),
            _ => Self::Host(address),
        }
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Port(target) => target.fmt(f),
            Self::Host(address) => address.fmt(f),
        }
    }
}

/// Which requests a party answered, and which it did not.
#[derive(Debug, Clone, Default)]
pub(crate) struct Conduct {
    /// The frame of its last answer, whatever the filter.
    pub last_answer: Option<u64>,
    answered: Vec<Operation>,
    /// Each with the last request that got no answer.
    ignored: Vec<(Operation, u64)>,
}

impl Conduct {
    /// One that has answered this many kinds of request is taken to answer any.
    const MAX_OPERATIONS: usize = 32;

    pub fn has_answered(&self, operation: Operation) -> bool {
        // The latest kinds are the likeliest.
        self.answered.len() == Self::MAX_OPERATIONS
            || self.answered.iter().rev().any(|&it| it == operation)
    }

    pub fn has_ignored_any(&self) -> bool {
        !self.ignored.is_empty()
    }

    /// How many kinds of request got no answer after its last answer.
    pub fn kinds_ignored_at_end(&self) -> usize {
        self.ignored.iter().filter(|&&(_, frame)| Some(frame) > self.last_answer).count()
    }

    #[inline]
    pub(super) fn answer(&mut self, operation: Operation, frame: u64) {
        self.last_answer = self.last_answer.max(Some(frame));
        if !self.has_answered(operation) {
            self.answered.push(operation);
        }
    }

    pub(super) fn ignore(&mut self, operation: Operation, frame: u64) {
        let has_room = self.ignored.len() < Self::MAX_OPERATIONS;
        match self.ignored.iter_mut().find(|(known, _)| *known == operation) {
            Some((_, last)) => *last = frame.max(*last),
            None => self.ignored.extend(has_room.then_some((operation, frame))),
        }
    }
}

#[derive(Debug)]
pub(crate) struct PartyRow {
    pub party: Party,
    /// The latest frame with this address.
    pub frame: u64,
    pub conduct: Conduct,
}

pub(crate) type Parties = Rows<PartyRow, MAX_PARTIES>;

impl Parties {
    #[inline(always)]
    pub(super) fn meet(&mut self, party: Option<PartyRef>, frame: u64) -> Option<Id> {
        let party = party?;
        let new = || PartyRow { party: party.owned(), frame, conduct: Conduct::default() };
        let id = self.id(party, new);
        self.get_mut(id)?.frame = frame;
        id
    }

    pub fn party(&self, id: Option<Id>) -> Option<&Party> {
        self.get(id).map(|row| &row.party)
    }
}

/// The conduct of nodes. A node has several addresses, and an answer at any shows that it is alive.
pub(crate) struct Conducts<'a> {
    fabric: &'a Fabric,
    by_owner: HashMap<Owner, Conduct>,
}

#[derive(PartialEq, Eq, Hash)]
enum Owner {
    Node(NodeId),
    Unknown(Party),
}

impl Owner {
    fn of(party: &Party, fabric: &Fabric, frame: u64) -> Self {
        party.node(fabric, frame).map_or(Self::Unknown(*party), Self::Node)
    }
}

impl<'a> Conducts<'a> {
    /// Keeps only those that left a request unanswered.
    pub fn new(parties: &Parties, fabric: &'a Fabric) -> Self {
        let mut by_owner = HashMap::<_, Conduct>::default();
        for PartyRow { party, conduct, .. } in &parties.rows {
            for &(operation, frame) in &conduct.ignored {
                let owner = Owner::of(party, fabric, frame);
                by_owner.entry(owner).or_default().ignore(operation, frame);
            }
        }
        for PartyRow { party, conduct, .. } in &parties.rows {
            if let Some(frame) = conduct.last_answer
                && let Some(whole) = by_owner.get_mut(&Owner::of(party, fabric, frame))
            {
                conduct.answered.iter().for_each(|&operation| whole.answer(operation, frame));
            }
        }
        Self { fabric, by_owner }
    }

    /// That of whoever had this address at `frame`.
    pub fn of(&self, party: &Party, frame: u64) -> Option<&Conduct> {
        self.by_owner.get(&Owner::of(party, self.fabric, frame))
    }
}
