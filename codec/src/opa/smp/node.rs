//! What a node and its subnet manager say of themselves.

use crate::declare::*;
use crate::ib::smp::{NodeType, SmState};

/// A node's name for people.
#[deku_layout(bytes = 64)]
pub struct OpaNodeDescription {
    /// The name.
    #[layout(summary = "")]
    pub description: Text<64>,
}

/// Identity of a node.
#[deku_layout(bytes = 44)]
pub struct OpaNodeInfo {
    /// Highest base version that the node knows.
    pub base_version: u8,
    /// Highest subnet management class version that the node knows.
    pub class_version: u8,
    /// Kind of node. An HFI is a channel adapter.
    #[layout(summary = "")]
    pub node_type: NodeType,
    /// Number of physical ports.
    pub num_ports: u8,
    pub reserved_4: u32,
    /// GUID shared by the nodes of one chassis.
    pub system_image_guid: Guid,
    /// GUID of the node.
    #[layout(summary = "")]
    pub node_guid: Guid,
    /// GUID of the port that answered.
    pub port_guid: Guid,
    /// Entries in an end port's partition table.
    pub partition_cap: u16,
    /// The manufacturer's number for the device.
    #[layout(hex)]
    pub device_id: u16,
    /// The manufacturer's revision of the device.
    #[layout(hex)]
    pub revision: u32,
    /// Port on which the SMP arrived.
    #[layout(summary = "via port")]
    pub local_port_num: u8,
    /// The manufacturer's OUI.
    #[deku(bits = 24)]
    #[layout(hex)]
    pub vendor_id: u32,
}

/// State of a subnet manager.
#[deku_layout(bytes = 26)]
pub struct OpaSmInfo {
    /// GUID of the manager's port.
    #[layout(summary = "")]
    pub guid: Guid,
    /// Key that other managers must know.
    pub sm_key: Key,
    /// Rises as the manager works, which shows standby managers that it is alive.
    pub act_count: u32,
    /// Seconds as master or, for a standby, since the master last updated it.
    pub elapsed_time: u32,
    /// The highest becomes master.
    #[deku(bits = 4)]
    #[layout(summary)]
    pub priority: u8,
    /// The manager's raised priority.
    #[deku(bits = 4)]
    pub elevated_priority: u8,
    /// The priority that the manager started with.
    #[deku(bits = 4)]
    pub initial_priority: u8,
    /// State in the election.
    #[deku(bits = 4)]
    #[layout(summary = "")]
    pub sm_state: SmState,
}
