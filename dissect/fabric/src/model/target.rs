//! How a MAD addresses a node.

use std::fmt;
use std::hash::{Hash, Hasher};

use mad_codec::layout::{Accessor, Format};
use mad_codec::{
    DirectedSmpHeader, Layout, Lid, MadHeader, MadView, OpaDirectedSmpHeader, OpaLid, Protocol,
};

use mad_dissect::link::Address;
use mad_dissect::track::Seen;

/// A route has 64 entries, of which the first is no hop.
const ROUTE_LEN: usize = 64;

/// A 16B header has only 24 bits of the permissive LID.
const PERMISSIVE: [u32; 3] =
    [Lid::PERMISSIVE.0 as u32, OpaLid::PERMISSIVE.0 >> 8, OpaLid::PERMISSIVE.0];

/// Where a directed route starts, or who sent a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Start {
    /// The port at which the capture was taken.
    Local,
    /// The port with this LID.
    Lid(u32),
    /// Some other port: the SMP was captured further along its route.
    Remote,
}

impl Start {
    /// The end that a request comes from, or that a response goes to.
    #[inline]
    pub(crate) fn requester(seen: &Seen) -> Option<Self> {
        let (mad, link) = (&seen.mad, seen.link);
        if mad.hop_count().is_some() {
            return Some(directed_lids(mad)[0].map_or_else(|| first_hop(mad), Self::Lid));
        }
        lid_of(if mad.is_response() { &link.destination } else { &link.source }).map(Self::Lid)
    }
}

/// A [`Target`] whose route is still in its MAD, for the work that every packet needs.
#[derive(Debug, Clone, Copy, Hash)]
pub(crate) struct TargetRef<'a> {
    pub(super) start: Start,
    pub(super) ports: &'a [u8],
}

impl<'a> TargetRef<'a> {
    /// The end that a request goes to, or that a response comes from.
    #[inline(always)]
    pub fn of(seen: &Seen<'a>) -> Option<Self> {
        let (mad, link) = (&seen.mad, seen.link);
        let lid = lid_of(if mad.is_response() { &link.source } else { &link.destination });
        let Some(route) = mad.route() else {
            return lid.filter(|_| mad.hop_count().is_none()).map(|lid| Start::Lid(lid).into());
        };
        let start = match (directed_lids(mad), lid) {
            ([_, Some(last)], _) => return Some(Start::Lid(last).into()),
            ([Some(_), _], Some(first)) => Start::Lid(first),
            _ => first_hop(mad),
        };
        Some(Self::along(start, route))
    }

    pub(super) fn is_local(self) -> bool {
        self.start == Start::Local && self.ports.is_empty()
    }

    fn along(start: Start, route: &'a [u8]) -> Self {
        Self { start, ports: route.get(1..route.len().min(ROUTE_LEN)).unwrap_or_default() }
    }
}

impl From<Start> for TargetRef<'_> {
    fn from(start: Start) -> Self {
        Self { start, ports: &[] }
    }
}

/// A LID, a directed route, or a route that starts at a LID.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Target {
    start: Start,
    hops: u8,
    route: [u8; ROUTE_LEN],
}

impl Target {
    /// The port with this LID.
    pub fn lid(lid: u32) -> Self {
        Start::Lid(lid).into()
    }

    /// The end of a route from the local port, given with its entry 0, as in `0,1,5`.
    pub fn route(route: &[u8]) -> Self {
        Self::along(Start::Local, route)
    }

    /// The end that a request goes to, or that a response comes from.
    pub fn of(seen: &Seen) -> Option<Self> {
        TargetRef::of(seen).map(Self::from)
    }

    /// The end that a request comes from, or that a response goes to.
    pub fn requester(seen: &Seen) -> Option<Self> {
        Start::requester(seen).map(Self::from)
    }

    /// Where the route starts.
    pub fn start(&self) -> Start {
        self.start
    }

    /// The port by which each hop leaves.
    pub fn ports(&self) -> &[u8] {
        &self.route[1..=self.hops.into()]
    }

    /// The route without its last hop, and the port by which that leaves.
    pub(super) fn split_last(&self) -> Option<(Self, u8)> {
        let last = *self.ports().last()?;
        Some((Self::along(self.start, &self.route[..self.hops.into()]), last))
    }

    /// The LID, if the target is nothing else.
    pub(crate) fn as_lid(&self) -> Option<u32> {
        match self.start {
            Start::Lid(lid) if self.hops == 0 => Some(lid),
            _ => None,
        }
    }

    pub(super) fn is_local(&self) -> bool {
        self.borrowed().is_local()
    }

    pub(super) fn borrowed(&self) -> TargetRef<'_> {
        TargetRef { start: self.start, ports: self.ports() }
    }

    fn along(start: Start, route: &[u8]) -> Self {
        TargetRef::along(start, route).into()
    }
}

impl Hash for Target {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.borrowed().hash(state);
    }
}

impl From<TargetRef<'_>> for Target {
    #[inline]
    fn from(TargetRef { start, ports }: TargetRef) -> Self {
        let mut target = Self { hops: ports.len() as u8, ..start.into() };
        target.route[1..=ports.len()].copy_from_slice(ports);
        target
    }
}

impl From<Start> for Target {
    #[inline]
    fn from(start: Start) -> Self {
        Self { start, hops: 0, route: [0; ROUTE_LEN] }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.start, self.hops) {
            (Start::Local, 0) => return f.write_str("the local port"),
            (Start::Remote, 0) => return f.write_str("a remote port"),
            (Start::Lid(lid), 0) => return write!(f, "LID {lid}"),
            _ => f.write_str("route ")?,
        }
        Format::Route.write(&self.route[..=self.hops.into()], f)?;
        match self.start {
            Start::Local => Ok(()),
            start => write!(f, " from {}", Self::from(start)),
        }
    }
}

/// On its first link an SMP has hop pointer 1, and above the kernel 0.
#[inline]
fn first_hop(mad: &MadView) -> Start {
    if mad.hop_pointer() <= Some(1) { Start::Local } else { Start::Remote }
}

fn lid_of(address: &Option<Address>) -> Option<u32> {
    let Address::Lid(lid) = (*address)? else { return None };
    Some(lid).filter(is_assigned)
}

fn is_assigned(lid: &u32) -> bool {
    *lid != 0 && !PERMISSIVE.contains(lid)
}

/// The DrSLID and DrDLID of a directed-route SMP, each unless it is permissive.
#[inline(always)]
fn directed_lids(mad: &MadView) -> [Option<u32>; 2] {
    let header = mad.bytes().get(MadHeader::LEN..).unwrap_or_default();
    let ib = |field: Accessor<_, Lid>| field.read(header).map(|lid| lid.0.into());
    let opa = |field: Accessor<_, OpaLid>| field.read(header).map(|lid| lid.0);
    let (source, destination) = match mad.protocol() {
        Protocol::Subn => (ib(DirectedSmpHeader::DR_SLID), ib(DirectedSmpHeader::DR_DLID)),
        Protocol::OpaSubn => {
            (opa(OpaDirectedSmpHeader::DR_SLID), opa(OpaDirectedSmpHeader::DR_DLID))
        }
        _ => (None, None),
    };
    [source.filter(is_assigned), destination.filter(is_assigned)]
}
