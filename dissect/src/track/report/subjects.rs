//! What a request asks for, and who takes part in it.

use std::fmt;

use mad_codec::{MadView, Method, Protocol};

use super::Tally;
use crate::link::Address;
use crate::track::Seen;
use crate::track::fabric::{Fabric, NodeId, Start, Target, TargetRef};

/// A kind of request, such as `SubnGet(PortInfo)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    pub protocol: Protocol,
    pub method: Method,
    pub attr_id: u16,
}

impl Operation {
    #[inline]
    pub(super) fn of(mad: &MadView) -> Self {
        Self { protocol: mad.protocol(), method: mad.method(), attr_id: mad.attr_id() }
    }
}

/// One end of a transaction, as the packets address it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Party<T = Target> {
    /// A LID or a directed route.
    Port(T),
    /// A GID or an IP address.
    Host(Address),
}

/// A party whose route is still in its MAD.
pub(super) type PartyRef<'a> = Party<TargetRef<'a>>;

impl<'a> PartyRef<'a> {
    /// The end that a request goes to, or that a response comes from.
    #[inline(always)]
    pub(super) fn target(seen: &Seen<'a>) -> Option<Self> {
        let address =
            || if seen.mad.is_response() { seen.link.source } else { seen.link.destination };
        TargetRef::of(seen).map(Self::Port).or_else(|| address().map(Self::from))
    }

    /// The other end.
    #[inline(always)]
    pub(super) fn requester(seen: &Seen) -> Option<Self> {
        let address =
            || if seen.mad.is_response() { seen.link.destination } else { seen.link.source };
        Start::requester(seen)
            .map(|start| Self::Port(start.into()))
            .or_else(|| address().map(Self::from))
    }

    fn owned(self) -> Party {
        match self {
            Self::Port(target) => Party::Port(target.into()),
            Self::Host(address) => Party::Host(address),
        }
    }
}

impl Party {
    /// The node that had this address at `frame`.
    pub fn node(&self, fabric: Option<&Fabric>, frame: u64) -> Option<NodeId> {
        let Self::Port(target) = self else { return None };
        Some(fabric?.port_behind(target, frame)?.node)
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

/// What a party has answered, whatever the filter.
#[derive(Debug, Clone, Default)]
pub(crate) struct Answers {
    pub count: u64,
    pub last_frame: u64,
    operations: Vec<Operation>,
}

impl Answers {
    /// One that has answered this many kinds of request is taken to answer any.
    const MAX_OPERATIONS: usize = 32;

    #[inline]
    pub(super) fn add(&mut self, operation: Operation, frame: u64) {
        self.count += 1;
        self.last_frame = frame;
        self.learn(operation);
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.last_frame = self.last_frame.max(other.last_frame);
        other.operations.iter().for_each(|&operation| self.learn(operation));
    }

    pub(super) fn include(&self, operation: Operation) -> bool {
        self.operations.len() == Self::MAX_OPERATIONS || self.operations.contains(&operation)
    }

    fn learn(&mut self, operation: Operation) {
        if !self.include(operation) {
            self.operations.push(operation);
        }
    }
}

#[derive(Debug)]
pub(crate) struct PartyRow {
    pub party: Party,
    /// The latest frame with this address.
    pub frame: u64,
    pub sent: Tally,
    pub received: Tally,
    pub answers: Answers,
}

impl super::Analysis {
    #[inline(always)]
    pub(super) fn party(&mut self, party: Option<PartyRef>, frame: u64) -> Option<super::Id> {
        let (party, parties) = (party?, &mut self.report.parties);
        let id = parties.id(party, || {
            let (sent, received, answers) = Default::default();
            PartyRow { party: party.owned(), frame, sent, received, answers }
        });
        parties.get_mut(id)?.frame = frame;
        id
    }
}
