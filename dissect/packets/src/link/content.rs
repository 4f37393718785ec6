//! What a frame holds, and what was wrong with it.

use std::fmt;

use etherparse::{EtherType, IpNumber};
use mad_codec::link::{ErfType, Opcode};

use crate::LinkType;

/// The innermost thing that is known of a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Content {
    /// A MAD, perhaps cut short.
    Mad,
    /// Netlink messages of the RDMA family.
    Netlink {
        /// Where the first message starts.
        offset: usize,
    },
    /// Netlink messages of another family.
    OtherNetlink(u16),
    /// A packet of an InfiniBand transport that is not a MAD.
    Data(Opcode),
    /// An InfiniBand or Omni-Path packet with no transport header.
    Raw,
    /// An Omni-Path packet in a format other than 9B and 16B.
    OpaBypass,
    /// An IP packet with this protocol number, other than RoCEv2.
    Ip(u8),
    /// Part of an IP packet.
    IpFragment,
    /// More tunnels within one another than are opened.
    DeepTunnel,
    /// An Ethernet frame of this type, other than IP and RoCEv1.
    Ethernet(u16),
    /// An ERF record of a type that carries no MADs.
    Erf(ErfType),
    /// A frame of a link type that carries no MADs.
    Link(LinkType),
    /// The headers are too damaged to tell.
    Damaged,
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Mad => f.write_str("MAD"),
            Self::Netlink { .. } => f.write_str("RDMA netlink"),
            Self::OtherNetlink(family) => write!(f, "netlink family {family}"),
            Self::Data(opcode @ Opcode::Other(_)) => write!(f, "opcode {:#04x}", u8::from(opcode)),
            Self::Data(opcode) => opcode.fmt(f),
            Self::Raw => f.write_str("raw packet"),
            Self::OpaBypass => f.write_str("Omni-Path bypass packet"),
            Self::Ip(number) => match IpNumber(number).keyword_str() {
                Some(name) => f.write_str(name),
                None => write!(f, "IP protocol {number}"),
            },
            Self::IpFragment => f.write_str("IP fragment"),
            Self::DeepTunnel => write!(f, "more than {} nested tunnels", super::MAX_TUNNELS),
            Self::Ethernet(number) => match number {
                _ if EtherType(number) == EtherType::ARP => f.write_str("ARP"),
                0x8808 => f.write_str("Ethernet flow control"),
                0x8809 => f.write_str("LACP"),
                0x88cc => f.write_str("LLDP"),
                // A value this low is a length.
                ..0x0600 => f.write_str("IEEE 802.3"),
                _ => write!(f, "EtherType {number:#06x}"),
            },
            Self::Erf(kind @ ErfType::Other(_)) => write!(f, "ERF type {}", u8::from(kind)),
            Self::Erf(kind) => write!(f, "ERF {kind}"),
            Self::Link(link_type) => link_type.fmt(f),
            Self::Damaged => f.write_str("damaged frame"),
        }
    }
}

/// What was wrong with a frame, and at which byte.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Damage {
    pub(super) part: Part,
    pub(super) offset: u32,
    pub(super) fault: Fault,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Header(super::Header),
    ErfExtension,
    /// What follows the packet of a log's event.
    LogEntry,
    Cooked,
    Ethernet,
    Vlan,
    Ip,
    Udp,
    Tunnel,
    Mad,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    Cut {
        needed: u32,
        present: u32,
        by: Cutter,
    },
    /// A length field leaves no room for the headers that are there.
    Length {
        claimed: u32,
        least: u32,
    },
    Invalid,
}

/// What left out the end of a packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cutter {
    Unknown,
    /// The capture says that it kept only part of the frame.
    SnapLength,
    /// A tunnel arrived whole with only part of it.
    Mirror,
}

impl Damage {
    pub(super) fn new(part: Part, offset: usize, fault: Fault) -> Self {
        Self { part, offset: offset as u32, fault }
    }

    pub(super) fn cut(part: Part, offset: usize, needed: usize, present: usize) -> Self {
        Self::new(
            part,
            offset,
            Fault::Cut { needed: needed as u32, present: present as u32, by: Cutter::Unknown },
        )
    }

    /// Where the part at fault starts in the frame.
    pub fn offset(&self) -> usize {
        self.offset as usize
    }

    /// Whether the capture's snap length or a mirror is the cause, so that nothing was wrong on the wire.
    pub fn is_snapped(&self) -> bool {
        matches!(self.fault, Fault::Cut { by: Cutter::SnapLength | Cutter::Mirror, .. })
    }

    /// Whether a mirror copied only the start of the packet.
    pub fn is_cut_by_mirror(&self) -> bool {
        matches!(self.fault, Fault::Cut { by: Cutter::Mirror, .. })
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at byte {} ", self.part.name(), self.offset)?;
        match self.fault {
            Fault::Cut { needed, present, by } => {
                let cause = match by {
                    Cutter::Unknown => "short",
                    Cutter::SnapLength => "by the snap length",
                    Cutter::Mirror => "by the mirror",
                };
                write!(f, "is cut {cause}: {present} of {needed} bytes")
            }
            Fault::Length { claimed, least } => {
                write!(
                    f,
                    "gives a length of {claimed} bytes, where the headers and trailer take {least}"
                )
            }
            Fault::Invalid => f.write_str("is not valid"),
        }
    }
}

impl Part {
    fn name(self) -> &'static str {
        use super::Header::*;
        match self {
            Self::Header(Erf) => "ERF header",
            Self::Header(OpaSnoop | OpaPbc | OpaRhf) => "snoop header",
            Self::Header(Lrh) => "LRH",
            Self::Header(Opa9b) => "9B header",
            Self::Header(Opa16b) => "16B header",
            Self::Header(OpaFm) => "FM header",
            Self::Header(Grh) => "GRH",
            Self::Header(Bth | Opa9bBth | Opa16bBth) => "BTH",
            Self::Header(Deth) => "DETH",
            Self::LogEntry => "entry that says which fields its log gave",
            Self::ErfExtension => "ERF extension header",
            Self::Cooked => "Linux cooked header",
            Self::Ethernet => "Ethernet header",
            Self::Vlan => "VLAN tag",
            Self::Ip => "IP header",
            Self::Udp => "UDP header",
            Self::Tunnel => "tunnel header",
            Self::Mad => "MAD",
        }
    }
}
