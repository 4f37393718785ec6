//! How a MAD addresses a node.

use std::fmt;

use mad_codec::layout::Format;
use mad_codec::{DirectedSmpHeader, Lid, MadView, OpaDirectedSmpHeader, OpaLid};

use crate::link::Address;
use crate::track::Seen;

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

/// A LID, a directed route, or a route that starts at a LID.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
        let (mad, link) = (&seen.mad, seen.link);
        let lid = lid_of(if mad.is_response() { link.source } else { link.destination });
        let Some(route) = mad.route() else {
            return lid.filter(|_| mad.hop_count().is_none()).map(Self::lid);
        };
        let start = match (directed_lids(mad), lid) {
            ([_, Some(last)], _) => return Some(Self::lid(last)),
            ([Some(_), _], Some(first)) => Start::Lid(first),
            _ => first_hop(mad),
        };
        Some(Self::along(start, route))
    }

    /// The end that a request comes from, or that a response goes to.
    pub fn requester(seen: &Seen) -> Option<Self> {
        let (mad, link) = (&seen.mad, seen.link);
        if mad.hop_count().is_some() {
            return Some(directed_lids(mad)[0].map_or_else(|| first_hop(mad), Start::Lid).into());
        }
        lid_of(if mad.is_response() { link.destination } else { link.source }).map(Self::lid)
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
    pub(super) fn as_lid(&self) -> Option<u32> {
        match self.start {
            Start::Lid(lid) if self.hops == 0 => Some(lid),
            _ => None,
        }
    }

    pub(super) fn is_local(&self) -> bool {
        self.start == Start::Local && self.hops == 0
    }

    fn along(start: Start, route: &[u8]) -> Self {
        let ports = route.get(1..route.len().min(ROUTE_LEN)).unwrap_or_default();
        let mut target = Self { hops: ports.len() as u8, ..start.into() };
        target.route[1..=ports.len()].copy_from_slice(ports);
        target
    }
}

impl From<Start> for Target {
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
fn first_hop(mad: &MadView) -> Start {
    if mad.hop_pointer() <= Some(1) { Start::Local } else { Start::Remote }
}

fn lid_of(address: Option<Address>) -> Option<u32> {
    let Address::Lid(lid) = address? else { return None };
    Some(lid).filter(is_assigned)
}

fn is_assigned(lid: &u32) -> bool {
    *lid != 0 && !PERMISSIVE.contains(lid)
}

/// DrSLID and DrDLID, each unless it is permissive.
fn directed_lids(mad: &MadView) -> [Option<u32>; 2] {
    let Some(header) = mad.class_header() else { return [None; 2] };
    let read = |ib, opa| {
        let lid = header.get(ib).map(|lid: Lid| lid.0.into());
        lid.or_else(|| header.get(opa).map(|lid: OpaLid| lid.0)).filter(is_assigned)
    };
    [
        read(DirectedSmpHeader::DR_SLID, OpaDirectedSmpHeader::DR_SLID),
        read(DirectedSmpHeader::DR_DLID, OpaDirectedSmpHeader::DR_DLID),
    ]
}
