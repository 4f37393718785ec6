//! Groups of ports.

use super::{OpaCategoryStatistics, OpaFocusStatus, OpaImageId, OpaUtilization};
use crate::declare::*;
use crate::ib::smp::NodeType;
use crate::opa::common::{OpaLinkSpeeds, OpaLinkWidths, OpaMtu, OpaRate};

/// A group.
#[deku_layout(bytes = 64)]
pub struct OpaGroupList {
    /// Name of the group.
    #[layout(summary = "")]
    pub group_name: Text<64>,
}

/// A group in a given image.
#[deku_layout(bytes = 80)]
pub struct OpaGroupList2 {
    /// Name of the group.
    #[layout(summary = "")]
    pub group_name: Text<64>,
    /// The image.
    pub image_id: OpaImageId,
}

/// Asks for a group's statistics or its ports.
#[deku_layout(bytes = 80)]
pub struct OpaGroupRequest {
    /// Name of the group.
    #[layout(summary = "")]
    pub group_name: Text<64>,
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
}

/// Statistics of a group. A port is internal if its neighbour is in the group too.
#[deku_layout(bytes = 684)]
pub struct OpaGroupInfo {
    /// Name of the group.
    #[layout(summary = "")]
    pub group_name: Text<64>,
    /// The image.
    pub image_id: OpaImageId,
    /// Ports whose neighbour is in the group.
    #[layout(summary = "internal ports")]
    pub num_internal_ports: u32,
    /// Ports whose neighbour is not.
    #[layout(summary = "external ports")]
    pub num_external_ports: u32,
    /// Traffic within the group.
    pub internal_utilization: OpaUtilization,
    /// Traffic out of the group.
    pub send_utilization: OpaUtilization,
    /// Traffic into the group.
    pub receive_utilization: OpaUtilization,
    /// Trouble on internal ports.
    pub internal_categories: OpaCategoryStatistics,
    /// Trouble on external ports.
    pub external_categories: OpaCategoryStatistics,
    /// Rate of the fastest internal link.
    pub max_internal_rate: OpaRate,
    /// Rate of the slowest internal link.
    pub min_internal_rate: OpaRate,
    /// Rate of the fastest external link.
    pub max_external_rate: OpaRate,
    /// Rate of the slowest external link.
    pub min_external_rate: OpaRate,
    /// Megabytes a second that the fastest internal link can carry.
    pub max_internal_mbps: u32,
    /// Megabytes a second that the fastest external link can carry.
    pub max_external_mbps: u32,
}

/// A port of a group or virtual fabric.
#[deku_layout(bytes = 96)]
pub struct OpaGroupConfig {
    /// The image.
    pub image_id: OpaImageId,
    /// GUID of the node.
    pub node_guid: Guid,
    /// Name of the node.
    #[layout(summary = "")]
    pub description: Text<64>,
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_number: u8,
    #[deku(bits = 24)]
    pub reserved_93: u32,
}

/// Asks for the nodes of a group.
#[deku_layout(bytes = 160, name = "opa_group_node_info")]
pub struct OpaGroupNodeInfoRequest {
    /// Name of the group.
    #[layout(summary = "")]
    pub group_name: Text<64>,
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
    /// Only the node with this GUID, unless 0.
    #[layout(summary = "GUID", nonzero)]
    pub node_guid: Guid,
    /// Only nodes with this name, unless empty.
    pub description: Text<64>,
    /// Only the node with this LID, unless 0.
    #[layout(summary = "LID", nonzero)]
    pub lid: OpaLid,
    pub reserved_156: u32,
}

/// A node of a group.
#[deku_layout(bytes = 128)]
pub struct OpaGroupNodeInfo {
    /// The image.
    pub image_id: OpaImageId,
    /// GUID of the node.
    pub node_guid: Guid,
    /// Name of the node.
    #[layout(summary = "")]
    pub description: Text<64>,
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Kind of node.
    #[layout(summary = "")]
    pub node_type: NodeType,
    #[deku(bits = 24)]
    pub reserved_93: u32,
    /// Its ports that are in the group.
    pub port_select_mask: PortMask<32>,
}

/// Asks for the links of a group.
#[deku_layout(bytes = 88, name = "opa_group_link_info")]
pub struct OpaGroupLinkInfoRequest {
    /// The image.
    #[layout(summary = "")]
    pub image_id: OpaImageId,
    /// Name of the group.
    #[layout(summary = "")]
    pub group_name: Text<64>,
    /// Only the links of this node, unless 0.
    #[layout(summary = "LID", nonzero)]
    pub lid: OpaLid,
    /// Only the link of this port.
    pub port: u8,
    #[deku(bits = 24)]
    pub reserved_85: u32,
}

/// A link of a group.
#[deku_layout(bytes = 32)]
pub struct OpaGroupLinkInfo {
    /// The image.
    pub image_id: OpaImageId,
    /// LID of the near node.
    #[layout(summary = "from LID")]
    pub from_lid: OpaLid,
    /// LID of the far node.
    #[layout(summary = "to LID")]
    pub to_lid: OpaLid,
    /// Port of the near node.
    #[layout(summary = "from port")]
    pub from_port: u8,
    /// Port of the far node.
    #[layout(summary = "to port")]
    pub to_port: u8,
    /// Largest payload of a packet.
    #[deku(bits = 4)]
    pub mtu: OpaMtu,
    /// Speed in use.
    #[deku(bits = 4)]
    pub link_speed_active: OpaLinkSpeeds,
    /// Lanes that still transmit.
    #[deku(bits = 4)]
    pub link_width_downgrade_tx_active: OpaLinkWidths,
    /// Lanes that still receive.
    #[deku(bits = 4)]
    pub link_width_downgrade_rx_active: OpaLinkWidths,
    /// Whether this end's counters were read.
    #[deku(bits = 4)]
    #[layout(summary = "", nonzero)]
    pub local_status: OpaFocusStatus,
    /// Whether the other end's counters were read.
    #[deku(bits = 4)]
    pub neighbor_status: OpaFocusStatus,
    #[deku(bits = 24)]
    pub reserved_29: u32,
}
