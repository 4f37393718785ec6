//! Endace's Extensible Record Format, in which ibdump and opapacketcapture wrap each packet.

use crate::declare::*;

codes! {
    /// What an ERF record holds.
    pub enum ErfType: u8 {
        /// Two bytes of padding, then Ethernet.
        Ethernet = 2,
        /// Ethernet, with a colour in place of the loss counter.
        ColorEthernet = 11 => "Colored Ethernet",
        /// Ethernet, coloured by a data stream manager.
        DsmColorEthernet = 16 => "DSM colored Ethernet",
        /// Ethernet, with a colour and a hash.
        ColorHashEthernet = 20 => "Color hash Ethernet",
        /// An InfiniBand packet, from its LRH.
        InfiniBand = 21,
        /// An IPv4 packet.
        Ipv4 = 22 => "IPv4",
        /// An IPv6 packet.
        Ipv6 = 23 => "IPv6",
        /// An InfiniBand flow control packet.
        InfiniBandLink = 25 => "InfiniBand link",
        /// Facts about the capture.
        Metadata = 27,
        /// An Omni-Path snoop header, then a packet.
        OpaSnoop = 28 => "Omni-Path snoop",
        /// An Omni-Path 9B packet.
        Opa9b = 29 => "Omni-Path 9B",
        /// Nothing: it fills space in a file.
        Pad = 48,
    }
}

/// The time in an ERF header, and its only little-endian part.
#[deku_layout(bytes = 8)]
#[deku(endian = "little", bit_order = "lsb")]
pub struct ErfTimestamp {
    /// Part of a second, in units of 2⁻³² s.
    pub fraction: u32,
    /// Seconds since 1970.
    pub seconds: u32,
}

/// Extensible Record Format header, which ibdump and opapacketcapture put before each packet.
#[deku_layout(bytes = 16)]
pub struct Erf {
    /// When the packet was captured.
    pub timestamp: ErfTimestamp,
    /// Extension headers of 8 bytes follow, each with this bit first.
    #[deku(bits = 1)]
    pub extension: bool,
    /// What the record holds.
    #[deku(bits = 7)]
    pub record_type: ErfType,
    #[deku(bits = 2)]
    pub reserved_9: u8,
    /// The capture card had an internal error.
    #[deku(bits = 1)]
    pub ds_error: bool,
    /// The packet was received with an error.
    #[deku(bits = 1)]
    pub rx_error: bool,
    /// The packet was cut for lack of buffer space.
    #[deku(bits = 1)]
    pub truncated: bool,
    /// Records differ in length.
    #[deku(bits = 1)]
    pub varying_length: bool,
    /// Port that captured the packet.
    #[deku(bits = 2)]
    pub interface: u8,
    /// Bytes in the record, with this header and any padding.
    pub record_length: u16,
    /// Packets lost since the previous record.
    pub loss_counter: u16,
    /// Bytes in the packet on the wire.
    pub wire_length: u16,
}
