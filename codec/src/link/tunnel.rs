//! The headers in which a switch sends a copy of a packet elsewhere, or an overlay carries one.

use crate::declare::*;

/// The UDP destination ports of VXLAN: the assigned one, and Linux's default.
pub const VXLAN_UDP_PORTS: [u16; 2] = [4789, 8472];

codes! {
    /// What a GRE packet carries. The values are EtherTypes.
    pub enum GreProtocol: u16 {
        /// An IPv4 packet.
        Ipv4 = 0x0800 => "IPv4",
        /// An [`Erspan`] and an [`Erspan3`] header, and a frame.
        Erspan3 = 0x22eb => "ERSPAN III",
        /// An Ethernet frame.
        Ethernet = 0x6558,
        /// An IPv6 packet.
        Ipv6 = 0x86dd => "IPv6",
        /// An Ethernet frame. With a sequence number, an [`Erspan`] and an [`Erspan2`] header come first.
        Erspan = 0x88be => "ERSPAN I or II",
    }
}

/// Generic Routing Encapsulation. A checksum, a key and a sequence number may follow, in that order
/// and in 4 bytes each.
#[deku_layout(bytes = 4)]
pub struct Gre {
    /// A checksum of this header and its payload follows.
    #[deku(bits = 1)]
    pub has_checksum: bool,
    /// A source route follows, which is obsolete.
    #[deku(bits = 1)]
    pub has_routing: bool,
    /// A key follows.
    #[deku(bits = 1)]
    pub has_key: bool,
    /// A sequence number follows.
    #[deku(bits = 1)]
    pub has_sequence: bool,
    #[deku(bits = 9)]
    pub reserved_0: u16,
    /// 0, or 1 for PPTP.
    #[deku(bits = 3)]
    pub version: u8,
    /// What follows.
    pub protocol: GreProtocol,
}

impl Gre {
    /// Bytes that each optional field takes.
    pub const OPTION_LEN: usize = 4;
}

/// The start of the headers of ERSPAN II and III.
#[deku_layout(bytes = 4)]
pub struct Erspan {
    /// 1 for type II, and 2 for type III.
    #[deku(bits = 4)]
    pub version: u8,
    /// VLAN of the mirrored frame.
    #[deku(bits = 12)]
    pub vlan: u16,
    /// Class of service of the mirrored frame.
    #[deku(bits = 3)]
    pub cos: u8,
    /// In type II, how the frame was tagged. In type III, whether it was bad, short or oversized.
    #[deku(bits = 2)]
    pub condition: u8,
    /// The copy is shorter than the frame.
    #[deku(bits = 1)]
    pub truncated: bool,
    /// The mirror session.
    #[deku(bits = 10)]
    pub session: u16,
}

/// The rest of the header of ERSPAN II.
#[deku_layout(bytes = 4)]
pub struct Erspan2 {
    #[deku(bits = 12)]
    pub reserved_0: u16,
    /// The mirrored port, in the switch's own numbers.
    #[deku(bits = 20)]
    pub index: u32,
}

impl Erspan2 {
    /// The version that announces this header.
    pub const VERSION: u8 = 1;
}

/// The rest of the header of ERSPAN III.
#[deku_layout(bytes = 8)]
pub struct Erspan3 {
    /// When the switch saw the frame.
    pub timestamp: u32,
    /// Security group tag.
    pub sgt: u16,
    /// The P bit, which marks an Ethernet PDU.
    #[deku(bits = 1)]
    pub is_pdu: bool,
    /// What follows.
    #[deku(bits = 5)]
    pub frame_type: ErspanFrame,
    /// The part of the switch that made the copy.
    #[deku(bits = 6)]
    pub hardware_id: u8,
    /// The frame was leaving the port.
    #[deku(bits = 1)]
    pub egress: bool,
    /// Unit of the timestamp.
    #[deku(bits = 2)]
    pub granularity: u8,
    /// A header of the vendor's follows.
    #[deku(bits = 1)]
    pub has_subheader: bool,
}

impl Erspan3 {
    /// The version that announces this header.
    pub const VERSION: u8 = 2;
    /// Bytes in the vendor's header.
    pub const SUBHEADER_LEN: usize = 8;
}

codes! {
    /// What ERSPAN III has mirrored.
    pub enum ErspanFrame: u8 {
        /// An Ethernet frame.
        Ethernet = 0,
        /// An IP packet.
        Ip = 2 => "IP",
    }
}

/// Virtual Extensible LAN, after UDP and before an Ethernet frame.
#[deku_layout(bytes = 8)]
pub struct Vxlan {
    #[deku(bits = 4)]
    pub reserved_0: u8,
    /// Always set.
    #[deku(bits = 1)]
    pub has_vni: bool,
    #[deku(bits = 27)]
    pub reserved_1: u32,
    /// The virtual network.
    #[deku(bits = 24)]
    pub vni: u32,
    pub reserved_7: u8,
}

/// Follows the LRH of a raw packet in which an InfiniBand switch mirrors another packet.
#[deku_layout(bytes = 8)]
pub struct PortMirror {
    pub reserved_0: u16,
    /// Always [`PortMirror::MIRRORED`].
    #[layout(hex)]
    pub ether_type: u16,
    /// Bytes whose meaning is not public.
    pub prefix: Bytes<4>,
}

impl PortMirror {
    /// The EtherType of a mirrored packet.
    pub const MIRRORED: u16 = 0x1123;
}
