//! Focus queries, which rank or filter links by one of their measures.

use super::OpaImageId;
use crate::declare::*;
use crate::opa::common::{OpaMtu, OpaRate};

codes! {
    /// The measure by which links are chosen.
    pub enum OpaFocus: u32 {
        /// Ports whose counters something else cleared.
        UnexpectedClear = 0x0001_0101,
        /// Ports that did not answer.
        NoResponse = 0x0001_0102,
        /// Ports that were not asked.
        Skipped = 0x0001_0103,
        /// Utilisation, highest first.
        HighUtilization = 0x0002_0001,
        /// Multicast utilisation, highest first.
        HighMulticast = 0x0002_0081,
        /// Packet rate, highest first.
        HighPacketRate = 0x0002_0082,
        /// A virtual fabric's utilisation, highest first.
        VfHighUtilization = 0x0002_0083 => "VFHighUtilization",
        /// A virtual fabric's packet rate, highest first.
        VfHighPacketRate = 0x0002_0084 => "VFHighPacketRate",
        /// Utilisation, lowest first.
        LowUtilization = 0x0002_0101,
        /// Multicast utilisation, lowest first.
        LowMulticast = 0x0002_0102,
        /// A virtual fabric's utilisation, lowest first.
        VfLowUtilization = 0x0002_0103 => "VFLowUtilization",
        /// Link integrity errors.
        Integrity = 0x0003_0001,
        /// Congestion.
        Congestion = 0x0003_0002,
        /// Congestion on VL 15.
        SmaCongestion = 0x0003_0003 => "SMACongestion",
        /// Idle flits within packets.
        Bubble = 0x0003_0004,
        /// Constraint errors.
        Security = 0x0003_0005,
        /// Relay errors.
        Routing = 0x0003_0006,
        /// A virtual fabric's congestion.
        VfCongestion = 0x0003_0007 => "VFCongestion",
        /// A virtual fabric's idle flits within packets.
        VfBubble = 0x0003_0008 => "VFBubble",
    }
}

codes! {
    /// Whether a port's counters were read in a sweep.
    pub enum OpaFocusStatus: u8 {
        /// They were.
        Ok = 0 => "OK",
        /// The port was not asked.
        PmaIgnored = 1 => "PMAIgnored",
        /// The port did not answer.
        PmaFailure = 2 => "PMAFailure",
        /// The port's place in the topology is not known.
        TopologyFailure = 3,
        /// Something else had cleared them.
        UnexpectedClear = 4,
    }
}

codes! {
    /// How a measure is compared with a number.
    pub enum OpaComparator: u8 {
        /// Greater than.
        Greater = 1 => ">",
        /// Less than.
        Less = 2 => "<",
        /// At least.
        GreaterOrEqual = 3 => ">=",
        /// At most.
        LessOrEqual = 4 => "<=",
    }
}

codes! {
    /// How conditions are joined.
    pub enum OpaLogicalOperator: u8 {
        /// All must hold.
        And = 1 => "AND",
        /// One must hold.
        Or = 2 => "OR",
    }
}

/// Asks for a group's links, ranked by one measure.
#[deku_layout(bytes = 92, name = "opa_focus_ports")]
pub struct OpaFocusPortsRequest {
    /// Name of the group.
    #[layout(summary = "")]
    pub group_name: Text<64>,
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
    /// The measure.
    #[layout(summary = "")]
    pub select: OpaFocus,
    /// Rank of the first link wanted.
    pub start: u32,
    /// Most links to return.
    #[layout(summary)]
    pub range: u32,
}

/// Asks for a virtual fabric's links, ranked by one measure.
#[deku_layout(bytes = 100, name = "opa_focus_ports")]
pub struct OpaVfFocusPortsRequest {
    /// Name of the virtual fabric.
    #[layout(summary = "")]
    pub vf_name: Text<64>,
    pub reserved_64: u64,
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
    /// The measure.
    #[layout(summary = "")]
    pub select: OpaFocus,
    /// Rank of the first link wanted.
    pub start: u32,
    /// Most links to return.
    #[layout(summary)]
    pub range: u32,
}

/// One link in a ranking.
#[deku_layout(bytes = 192)]
pub struct OpaFocusPorts {
    /// The image.
    pub image_id: OpaImageId,
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    /// Rate of the link.
    pub rate: OpaRate,
    /// Largest MTU of the link's VLs.
    pub max_vl_mtu: OpaMtu,
    /// Whether this end's counters were read.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub local_status: OpaFocusStatus,
    /// Whether the other end's counters were read.
    #[deku(bits = 4)]
    pub neighbor_status: OpaFocusStatus,
    /// The measure at this end.
    #[layout(summary)]
    pub value: u64,
    /// GUID of the node.
    pub node_guid: Guid,
    /// Name of the node.
    #[layout(summary = "")]
    pub description: Text<64>,
    /// LID of the node at the other end.
    pub neighbor_lid: OpaLid,
    /// Number of the port at the other end.
    pub neighbor_port_number: u8,
    #[deku(bits = 24)]
    pub reserved_109: u32,
    /// The measure at the other end.
    pub neighbor_value: u64,
    /// GUID of the node at the other end.
    pub neighbor_node_guid: Guid,
    /// Name of the node at the other end.
    pub neighbor_description: Text<64>,
}

/// A condition on one measure.
#[deku_layout(bytes = 16)]
pub struct OpaFocusCondition {
    /// The measure.
    #[layout(summary = "")]
    pub select: OpaFocus,
    /// How it is compared.
    #[layout(summary = "")]
    pub comparator: OpaComparator,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// What it is compared with.
    #[layout(summary = "")]
    pub argument: u64,
}

/// Asks for a group's links that meet several conditions.
#[deku_layout(bytes = 224, name = "opa_focus_ports_multi_select")]
pub struct OpaFocusPortsMultiSelectRequest {
    /// Name of the group.
    #[layout(summary = "")]
    pub group_name: Text<64>,
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
    /// Rank of the first link wanted.
    pub start: u32,
    /// Most links to return.
    #[layout(summary)]
    pub range: u32,
    /// The conditions.
    #[layout(summary = "", unused = 0)]
    pub conditions: [OpaFocusCondition; 8],
    /// How they are joined.
    pub logical_operator: OpaLogicalOperator,
    pub reserved_217: Bytes<7>,
}

/// One link that meets the conditions.
#[deku_layout(bytes = 304)]
pub struct OpaFocusPortsMultiSelect {
    /// The image.
    pub image_id: OpaImageId,
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    /// Rate of the link.
    pub rate: OpaRate,
    /// Largest MTU of the link's VLs.
    pub max_vl_mtu: OpaMtu,
    /// Whether this end's counters were read.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub local_status: OpaFocusStatus,
    /// Whether the other end's counters were read.
    #[deku(bits = 4)]
    pub neighbor_status: OpaFocusStatus,
    /// The measure of each condition at this end.
    pub values: [u64; 8],
    /// GUID of the node.
    pub node_guid: Guid,
    /// Name of the node.
    #[layout(summary = "")]
    pub description: Text<64>,
    /// LID of the node at the other end.
    pub neighbor_lid: OpaLid,
    /// Number of the port at the other end.
    pub neighbor_port_number: u8,
    #[deku(bits = 24)]
    pub reserved_165: u32,
    /// The measure of each condition at the other end.
    pub neighbor_values: [u64; 8],
    /// GUID of the node at the other end.
    pub neighbor_node_guid: Guid,
    /// Name of the node at the other end.
    pub neighbor_description: Text<64>,
}
