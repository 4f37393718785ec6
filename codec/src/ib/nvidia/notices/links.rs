//! Details of the traps about links, and the nodes at their ends.

use crate::declare::*;
use crate::ib::smp::NodeType;

/// Details of trap 1310: two nodes have one GUID.
#[deku_layout(bytes = 28, name = "duplicate_node_guid")]
pub struct MlnxDuplicateNodeGuid {
    pub reserved_0: u16,
    /// The GUID.
    #[layout(summary = "")]
    pub node_guid: Guid,
    /// The node that leads to the first.
    pub peer_guid_1: Guid,
    /// The node that leads to the second.
    pub peer_guid_2: Guid,
    /// The port that leads to the first.
    pub peer_port_1: u8,
    /// The port that leads to the second.
    pub peer_port_2: u8,
}

/// Details of trap 1311: two ports have one GUID.
#[deku_layout(bytes = 32, name = "duplicate_port_guid")]
pub struct MlnxDuplicatePortGuid {
    pub reserved_0: u16,
    /// The GUID.
    #[layout(summary = "")]
    pub port_guid: Guid,
    /// The node of the first.
    pub node_guid_1: Guid,
    /// The node of the second.
    pub node_guid_2: Guid,
    /// The number of the first.
    pub port_1: u8,
    /// The number of the second.
    pub port_2: u8,
    /// The virtual port of the first.
    pub vport_index_1: u16,
    /// The virtual port of the second.
    pub vport_index_2: u16,
}

/// Details of trap 1312: a node has restarted.
#[deku_layout(bytes = 20, name = "reboot")]
pub struct MlnxReboot {
    pub reserved_0: u16,
    /// The port that showed it.
    pub port_guid: Guid,
    /// The node.
    #[layout(summary = "at")]
    pub node_guid: Guid,
    pub reserved_18: u8,
    /// The port's number.
    #[layout(summary = "port")]
    pub port: u8,
}

/// Details of trap 1314: a link's errors or stalls have crossed a threshold.
#[deku_layout(bytes = 46, name = "fast_recovery")]
pub struct MlnxFastRecovery {
    pub reserved_0: u8,
    /// The port.
    #[layout(summary = "at port")]
    pub port: u8,
    /// Which monitor raised the trap.
    #[layout(summary = "trigger")]
    pub trigger: u8,
    /// The threshold that was crossed.
    #[layout(summary = "level")]
    pub level: MlnxThresholdLevel,
    /// A mask of the later fields that are filled in.
    #[layout(hex)]
    pub valid_fields: u16,
    pub reserved_6: u16,
    /// Says which counters have overflowed.
    #[layout(hex)]
    pub counter_overflow: u16,
    /// Readings at the error level.
    pub errors: u32,
    /// Readings at the warning level.
    pub warnings: u32,
    /// Readings at the normal level.
    pub normals: u32,
    /// The lowest reading.
    pub min_value: u32,
    /// The highest reading.
    pub max_value: u32,
    /// Normal readings in a row.
    pub consecutive_normals: u32,
    /// The latest readings.
    pub last_values: [u32; 3],
}

codes! {
    /// A threshold of a link monitor.
    pub enum MlnxThresholdLevel: u8 {
        /// The link is faulty.
        Error = 1 => "error",
        /// The link is doubtful.
        Warning = 2 => "warning",
        /// The link is sound.
        Normal = 3 => "normal",
    }
}

/// Details of trap 1316: a link differs from the planned cabling.
#[deku_layout(bytes = 29, name = "miscabling")]
pub struct MlnxMiscabling {
    /// The node at one end.
    #[layout(summary = "at")]
    pub node_guid: Guid,
    /// The node at the other.
    #[layout(summary = "found")]
    pub neighbor_guid: Guid,
    /// The node that should be there.
    #[layout(summary = "expected")]
    pub expected_guid: Guid,
    /// The port at the first end.
    #[layout(summary = "on port")]
    pub port: u8,
    /// The port at the other.
    pub neighbor_port: u8,
    /// The kind of node there.
    pub neighbor_type: NodeType,
    /// The port that should be there.
    pub expected_port: u8,
    /// The kind of node that should be there.
    pub expected_type: NodeType,
}

/// Details of trap 1317: ports have entered or left containment or draining.
#[deku_layout(bytes = 38, name = "drain_change")]
pub struct MlnxDrainChange {
    /// The switch.
    #[layout(summary = "at LID")]
    pub lid: Lid,
    pub reserved_2: u32,
    /// A bit for each block of port states that has changed.
    #[layout(summary = "blocks")]
    pub blocks: PortMask<32>,
}

/// Details of trap 1320: links of a switch have recovered.
#[deku_layout(bytes = 34, name = "ports_recovered")]
pub struct MlnxPortsRecovered {
    /// Which 256 ports the mask is for.
    #[layout(summary = "block")]
    pub block: u8,
    pub reserved_1: u8,
    /// A bit for each port that has recovered. The order of the bits is not public.
    #[layout(harmless)]
    pub mask: Bytes<32>,
}

/// Details of trap 1321: a link went down and came back.
#[deku_layout(bytes = 22, name = "link_flap")]
pub struct MlnxLinkFlap {
    pub reserved_0: u16,
    /// The node at one end.
    #[layout(summary = "between")]
    pub node_guid_1: Guid,
    /// The node at the other.
    #[layout(summary = "and")]
    pub node_guid_2: Guid,
    /// The first node's port.
    #[layout(summary = "ports")]
    pub port_1: u16,
    /// The second node's port.
    #[layout(summary = "and")]
    pub port_2: u16,
}
