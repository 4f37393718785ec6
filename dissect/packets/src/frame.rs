//! A frame, its time and its link type.

use std::fmt;
use std::time::{Duration, SystemTime};

use pcap_file::DataLink;

use crate::{Aspect, Evidence};

/// The largest frame that is read, which is also the limit of libpcap and Wireshark.
pub const MAX_FRAME_LEN: usize = 256 * 1024;

/// The most bytes in one dump, or in one message that spans RMPP segments.
pub(crate) const MAX_MESSAGE_LEN: usize = mad_codec::json::MAX_MESSAGE_LEN;

pub(crate) const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// Nanoseconds since the Unix epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The present time.
    pub fn now() -> Self {
        SystemTime::UNIX_EPOCH.elapsed().map(Self::from_duration).unwrap_or_default()
    }

    pub(crate) fn from_duration(since_epoch: Duration) -> Self {
        Self(since_epoch.as_nanos().try_into().unwrap_or(i64::MAX))
    }

    /// No container can hold a time before the epoch.
    pub(crate) fn to_duration(self) -> Duration {
        Duration::from_nanos(self.0.try_into().unwrap_or(0))
    }
}

/// The first header of a frame, as numbered in tcpdump's registry of link types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkType(pub u32);

impl LinkType {
    /// Ethernet II.
    pub const ETHERNET: Self = Self(1);
    /// IPv4 or IPv6, with no link header.
    pub const RAW_IP: Self = Self(101);
    /// What `tcpdump -i any` wrote before version 4.99.
    pub const LINUX_SLL: Self = Self(113);
    /// Endace's record format, which ibdump and opapacketcapture write.
    pub const ERF: Self = Self(197);
    /// IPv4, with no link header.
    pub const IPV4: Self = Self(228);
    /// IPv6, with no link header.
    pub const IPV6: Self = Self(229);
    /// IP over InfiniBand, which never shows a MAD.
    pub const IPOIB: Self = Self(242);
    /// An InfiniBand packet, from its LRH.
    pub const INFINIBAND: Self = Self(247);
    /// Linux netlink, as nlmon shows it.
    pub const NETLINK: Self = Self(253);
    /// What `tcpdump -i any` writes.
    pub const LINUX_SLL2: Self = Self(276);
}

impl fmt::Display for LinkType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match *self {
            Self::ETHERNET => "Ethernet",
            Self::RAW_IP => "raw IP",
            Self::LINUX_SLL => "Linux cooked v1",
            Self::ERF => "ERF",
            Self::IPV4 => "raw IPv4",
            Self::IPV6 => "raw IPv6",
            Self::IPOIB => "IPoIB",
            Self::INFINIBAND => "InfiniBand",
            Self::NETLINK => "netlink",
            Self::LINUX_SLL2 => "Linux cooked v2",
            Self(number) => {
                return match DataLink::from(number) {
                    DataLink::Unknown(_) => write!(f, "link type {number}"),
                    known => write!(f, "link type {number} ({known:?})"),
                };
            }
        };
        f.write_str(name)
    }
}

/// One captured packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame<'a> {
    /// Position in the file, from 1.
    pub number: u64,
    /// When it was captured. As in Wireshark, a pcapng block's time wins over that of an ERF header,
    /// and an ERF header's over that of a classic pcap record.
    pub time: Timestamp,
    /// The header with which `data` starts.
    pub link_type: LinkType,
    /// Length before the snap length cut it.
    pub original_len: u32,
    /// The bytes captured.
    pub data: &'a [u8],
    /// Where it was seen, and what of it was made up.
    pub evidence: Evidence,
}

impl Frame<'_> {
    /// Its time, unless that was made up.
    #[inline]
    pub fn observed_time(&self) -> Option<Timestamp> {
        self.evidence.observed(Aspect::Time).then_some(self.time)
    }
}
