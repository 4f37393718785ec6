//! The headers of the general services classes. The CM and Omni-Path's PM have none.

use crate::declare::*;

/// The header of subnet administration, and of Omni-Path's performance administration.
#[deku_layout(bytes = 20, name = "sa")]
pub struct SaHeader {
    /// Shows that the requester is trusted.
    pub sm_key: Key,
    /// Distance between the records of a table, in units of 8 bytes.
    pub attr_offset: u16,
    pub reserved_10: u16,
    /// The fields of the record that a query gives.
    #[layout(hex, meaning = Components)]
    pub component_mask: u64,
}

/// The header of performance management.
#[deku_layout(bytes = 40, name = "pm")]
pub struct PmHeader {
    pub reserved_0: Bytes<40>,
}

/// The header of baseboard management.
#[deku_layout(bytes = 40, name = "bm")]
pub struct BmHeader {
    /// Baseboard key.
    pub b_key: Key,
    pub reserved_8: Bytes<32>,
}

/// The header of device management, device administration and the boot information service.
#[deku_layout(bytes = 28, name = "dm")]
pub struct DmHeader {
    pub reserved_0: Bytes<28>,
}

/// The header of SNMP tunnelling.
#[deku_layout(bytes = 40, name = "snmp")]
pub struct SnmpHeader {
    pub reserved_0: Bytes<32>,
    /// Opaque address of the SNMP agent.
    #[layout(hex)]
    pub r_address: u32,
    /// Bytes of SNMP data in this packet.
    pub payload_length: u8,
    /// Number of this segment.
    pub segment_number: u8,
    /// LID of the sender.
    pub source_lid: Lid,
}

/// The header of congestion control.
#[deku_layout(bytes = 40, name = "cc")]
pub struct CcHeader {
    /// Congestion control key.
    pub cc_key: Key,
    pub reserved_8: Bytes<32>,
}

/// The header of a congestion log, whose data takes the bytes that are otherwise reserved.
#[deku_layout(bytes = 8, name = "cc")]
pub struct CcLogHeader {
    /// Congestion control key.
    pub cc_key: Key,
}

/// The header of Mellanox's vendor class 0x0a.
#[deku_layout(bytes = 8, name = "mellanox")]
pub struct MellanoxHeader {
    /// Vendor-specific key.
    pub vs_key: Key,
}

/// The header of NVIDIA's class 0x09. Only its size is public.
#[deku_layout(bytes = 8, name = "nvlink")]
pub struct NvLinkHeader {
    pub reserved_0: Bytes<8>,
}

/// The header of NVIDIA's class 0x0b. Only its size is public.
#[deku_layout(bytes = 40, name = "sharp")]
pub struct SharpHeader {
    pub reserved_0: Bytes<40>,
}

/// The header of NVIDIA's class 0x0c.
#[deku_layout(bytes = 8, name = "node_to_node")]
pub struct NodeToNodeHeader {
    /// The manager's key for this class.
    pub manager_key: Key,
}

/// The header of the second vendor range, classes 0x30 to 0x4f.
#[deku_layout(bytes = 4, name = "vendor")]
pub struct VendorHeader {
    pub reserved_0: u8,
    /// The vendor that defines the class.
    #[deku(bits = 24)]
    pub oui: Oui,
}

number! {
    /// An organisation's identifier, 24 bits wide.
    pub struct Oui(u32): Hex, means(|oui, out| out.write_str(if oui == Oui::OPENIB.0.into() { "OpenIB" } else { "" }));
}

impl Oui {
    /// The OpenIB Alliance's, which ibping and ibsysstat use.
    pub const OPENIB: Self = Self(0x00_1405);
}
