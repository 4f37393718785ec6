//! Where a MAD goes, or came from.

use std::fmt;
use std::str::FromStr;

use mad_codec::linux::UmadHeader;
use mad_codec::{Gid, Lid, MgmtClass, ParseError, Qpn, Route};

/// A peer. One is made from a [`Lid`], or on RoCE from a [`Gid`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// The peer's LID.
    pub lid: Lid,
    /// The peer's queue pair, if it is not that of the MAD's class.
    pub qpn: Option<Qpn>,
    /// The service level.
    pub sl: u8,
    /// The low bits of the local LID.
    pub path_bits: u8,
    /// The P_Key, as an index into the local port's table.
    pub pkey_index: u16,
    /// The GRH, which RoCE and other subnets need.
    pub global: Option<GlobalRoute>,
}

/// What a GRH adds to an [`Address`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct GlobalRoute {
    /// The peer's GID.
    pub gid: Gid,
    /// The local GID, as an index into the port's table. On RoCE it also chooses the version.
    pub gid_index: u8,
    /// The hop limit.
    pub hop_limit: u8,
    /// The traffic class.
    pub traffic_class: u8,
    /// The flow label.
    pub flow_label: u32,
}

impl Address {
    pub(crate) fn of(header: &UmadHeader) -> Self {
        let UmadHeader { lid, qpn, sl, path_bits, pkey_index, .. } = *header;
        let UmadHeader { gid, gid_index, hop_limit, traffic_class, flow_label, .. } = *header;
        let global = GlobalRoute { gid, gid_index, hop_limit, traffic_class, flow_label };
        let global = (header.grh_present != 0).then_some(global);
        Self { lid, qpn: Some(qpn), sl, path_bits, pkey_index, global }
    }

    pub(crate) fn header(&self, agent: u32, class: MgmtClass) -> UmadHeader {
        let usual = UmadHeader::to(agent, self.lid, class);
        let GlobalRoute { gid, gid_index, hop_limit, traffic_class, flow_label } =
            self.global.unwrap_or_default();
        UmadHeader {
            qpn: self.qpn.unwrap_or(usual.qpn),
            sl: self.sl,
            path_bits: self.path_bits,
            pkey_index: self.pkey_index,
            grh_present: self.global.is_some().into(),
            gid,
            gid_index,
            hop_limit,
            traffic_class,
            flow_label,
            ..usual
        }
    }
}

impl From<Lid> for Address {
    fn from(lid: Lid) -> Self {
        Self { lid, ..Self::default() }
    }
}

/// From the port's first GID, with the greatest hop limit.
impl From<Gid> for Address {
    fn from(gid: Gid) -> Self {
        let global = GlobalRoute { gid, hop_limit: u8::MAX, ..GlobalRoute::default() };
        Self { global: Some(global), ..Self::default() }
    }
}

/// Where a request goes. A [`Lid`], a [`Gid`], an [`Address`] and a [`Route`] all convert to one.
///
/// Its text is a LID such as `7`, or a route such as `0,1,5`. `0` alone is the local port.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// A port with an address.
    Address(Address),
    /// The end of a directed route, which only subnet management can reach.
    Route(Route<64>),
}

impl<A: Into<Address>> From<A> for Target {
    fn from(address: A) -> Self {
        Self::Address(address.into())
    }
}

impl From<Route<64>> for Target {
    fn from(route: Route<64>) -> Self {
        Self::Route(route)
    }
}

impl FromStr for Target {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text == "0" || text.contains(',') {
            text.parse().map(Self::Route)
        } else {
            text.parse::<Lid>().map(Self::from)
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(Address { global: Some(global), .. }) => write!(f, "GID {}", global.gid),
            Self::Address(address) => write!(f, "LID {}", address.lid),
            Self::Route(route) => write!(f, "route {route}"),
        }
    }
}
