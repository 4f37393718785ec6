//! The address of a port.

use std::fmt;
use std::hash::BuildHasher;
use std::net::IpAddr;

use foldhash::quality::FixedState;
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

impl Address {
    /// A number that stands for the address in a key. It is never 0, and is exact for a LID.
    #[inline]
    pub(crate) fn digest(&self) -> u64 {
        match self {
            Self::Lid(lid) => u64::from(*lid) + 1,
            long => FixedState::default().hash_one(long) | 1 << 63,
        }
    }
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
