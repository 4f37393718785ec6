//! What a multicast GID stands for. IPoIB (RFC 4391) builds it from a P_Key and an IP group.
//!
//! ```
//! use mad_dissect::fields::mgid::{self, IpGroup, Mgid};
//!
//! let group = Mgid::of(mgid::parse("ff12:401b:8001::ffff:ffff").unwrap()).unwrap();
//! assert_eq!(group.ip.unwrap().group, IpGroup::Broadcast);
//! assert_eq!(group.to_string(), "IPoIB's IPv4 broadcast group, P_Key 0x8001, link-local scope");
//! ```

use mad_codec::ib::sa::MulticastScope;
use mad_codec::layout::Format;
use mad_codec::{Gid, PKey};
use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

const IPOIB_V4: u16 = 0x401b;
const IPOIB_V6: u16 = 0x601b;
/// Linux's RDMA connection manager maps the groups of its UDP port space as IPoIB does, with these.
const RDMA_CM_V4: u16 = 0x4001;
const RDMA_CM_V6: u16 = 0x6001;
const SA_ASSIGNED: u16 = 0xa01b;

/// The parts of a multicast GID. It is displayed in words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mgid {
    /// How far the group reaches.
    pub scope: MulticastScope,
    /// Says who made the GID.
    pub signature: u16,
    /// What it carries, if it was made from an IP address.
    pub ip: Option<IpMapping>,
}

/// The IP group that a multicast GID was made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IpMapping {
    /// Whether IPoIB made it, rather than the RDMA connection manager.
    pub is_ipoib: bool,
    /// The partition of the interface.
    pub p_key: PKey,
    /// The group.
    pub group: IpGroup,
}

/// An IP group.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IpGroup {
    /// IPv4's broadcast, which an IPoIB interface must join before it comes up.
    Broadcast,
    /// An IPv4 group.
    V4(Ipv4Addr),
    /// The low 80 bits of an IPv6 group. Its own scope and flags are not in the GID.
    V6(Ipv6Addr),
}

impl Mgid {
    /// The parts of `gid`, if it is a multicast GID.
    pub fn of(gid: Gid) -> Option<Self> {
        let address = Ipv6Addr::from(gid);
        let [first, signature, p_key, ..] = address.segments();
        let low = address.to_bits() & ((1 << 80) - 1);
        let group = match (signature, low) {
            (IPOIB_V4, 0xffff_ffff) => Some(IpGroup::Broadcast),
            // All IPv4 groups start with the same four bits, which are left out.
            (IPOIB_V4 | RDMA_CM_V4, ..0x1000_0000) => {
                Some(IpGroup::V4((0xe000_0000 | low as u32).into()))
            }
            (IPOIB_V6 | RDMA_CM_V6, _) => Some(IpGroup::V6(low.into())),
            _ => None,
        };
        let is_ipoib = matches!(signature, IPOIB_V4 | IPOIB_V6);
        let ip = group.map(|group| IpMapping { is_ipoib, p_key: PKey(p_key), group });
        address.is_multicast().then(|| Self { scope: (first as u8 & 0xf).into(), signature, ip })
    }
}

/// Reads a GID in any of its forms, or from the 20 bytes of an IPoIB hardware address.
pub fn parse(text: &str) -> Option<Gid> {
    text.parse().ok().or_else(|| {
        let address: [u8; 20] = Format::Hex.parse(text).ok()?.try_into().ok()?;
        address.last_chunk().copied().map(Gid)
    })
}

impl fmt::Display for Mgid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ip {
            Some(IpMapping { is_ipoib, p_key, group }) => {
                let owner = if is_ipoib { "IPoIB" } else { "the RDMA connection manager" };
                write!(f, "{owner}'s {group}, P_Key {p_key}")?
            }
            None if self.signature == SA_ASSIGNED => f.write_str("a group that the SA named")?,
            None => f.write_str("a group that was not made from an IP address")?,
        }
        match self.scope {
            MulticastScope::LinkLocal => f.write_str(", link-local scope"),
            MulticastScope::SiteLocal => f.write_str(", site-local scope"),
            MulticastScope::OrganizationLocal => f.write_str(", organization-local scope"),
            MulticastScope::Global => f.write_str(", global scope"),
            other => write!(f, ", scope {other}"),
        }
    }
}

impl fmt::Display for IpGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Broadcast => f.write_str("IPv4 broadcast group"),
            Self::V4(address) => {
                let purpose = match address.octets() {
                    [224, 0, 0, 1] => " (all hosts)",
                    [224, 0, 0, 2] => " (all routers)",
                    [224, 0, 0, 22] => " (IGMP reports)",
                    [224, 0, 0, 251] => " (mDNS)",
                    _ => "",
                };
                write!(f, "IPv4 group {address}{purpose}")
            }
            Self::V6(low) => {
                let purpose = match low.to_bits() {
                    1 => " (all nodes)",
                    2 => " (all routers)",
                    0x16 => " (MLD reports)",
                    0xfb => " (mDNS)",
                    0x1_ff00_0000..=0x1_ffff_ffff => " (neighbour discovery)",
                    _ => "",
                };
                write!(f, "IPv6 group that ends in {low}{purpose}")
            }
        }
    }
}
