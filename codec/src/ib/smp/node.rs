//! What a node says of itself.

use crate::declare::*;

/// A node's name for people.
#[deku_layout(bytes = 64)]
pub struct NodeDescription {
    /// The name, usually the host's and the adapter's.
    #[layout(summary = "")]
    pub description: Text<64>,
}

/// Identity of a node, and of the port through which it was asked.
#[deku_layout(bytes = 40)]
pub struct NodeInfo {
    /// Highest version of the MAD format that is supported.
    pub base_version: u8,
    /// Highest version of subnet management that is supported.
    pub class_version: u8,
    /// Kind of node.
    #[layout(summary = "")]
    pub node_type: NodeType,
    /// Physical ports, which leaves out a switch's port 0.
    pub num_ports: u8,
    /// Shared by the nodes of one chassis or host.
    pub system_image_guid: Guid,
    /// GUID of the node.
    #[layout(summary = "")]
    pub node_guid: Guid,
    /// GUID of the port. All ports of a switch share one.
    pub port_guid: Guid,
    /// Entries in the P_Key table of an end port.
    pub partition_cap: u16,
    /// The vendor's number for the device.
    #[layout(hex)]
    pub device_id: u16,
    /// The vendor's revision of the device.
    #[layout(hex)]
    pub revision: u32,
    /// Port on which the request arrived.
    #[layout(summary = "via port")]
    pub local_port_num: u8,
    /// The vendor's IEEE OUI.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub vendor_id: u32,
}

codes! {
    /// Kind of node.
    pub enum NodeType: u8 {
        /// A channel adapter, in a host or an I/O unit.
        Ca = 1 => "CA",
        /// Forwards within a subnet.
        Switch = 2,
        /// Forwards between subnets.
        Router = 3,
    }
}

/// A vendor's diagnostic data, chained from PortInfo's diagnostic code.
#[deku_layout(bytes = 64)]
pub struct VendorDiag {
    /// Modifier that gets the next part, or 0 after the last.
    #[layout(summary = "next")]
    pub next_index: u16,
    pub reserved_2: u16,
    /// The vendor's data.
    pub diag_data: Bytes<60>,
}

/// The light with which a node is found in its rack.
#[deku_layout(bytes = 4)]
pub struct LedInfo {
    /// The light is on.
    #[deku(bits = 1)]
    #[layout(summary = "on", nonzero)]
    pub led_mask: bool,
    #[deku(bits = 31)]
    pub reserved_0: u32,
}
