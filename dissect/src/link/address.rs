//! The address of a port.

use std::fmt;
use std::net::IpAddr;

use mad_codec::Gid;

/// How a frame names its sender or receiver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Address {
    /// On InfiniBand, with or without a GRH, and on Omni-Path.
    Lid(u32),
    /// On RoCEv1.
    Gid(Gid),
    /// On RoCEv2.
    Ip(IpAddr),
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lid(lid) => lid.fmt(f),
            Self::Gid(gid) => gid.fmt(f),
            Self::Ip(ip) => ip.fmt(f),
        }
    }
}
