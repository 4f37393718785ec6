//! Records of the fabric as a whole, and of the nodes kept out of it.

use crate::declare::*;
use crate::ib::smp::NodeType;
use crate::opa::smp::{OpaNodeDescription, OpaNodeInfo};

/// Counts of the fabric's nodes and links.
#[deku_layout(bytes = 408)]
pub struct OpaFabricInfoRecord {
    /// HFIs.
    #[layout(summary = "HFIs")]
    pub num_hfis: u32,
    /// Switch chips.
    #[layout(summary = "switches")]
    pub num_switches: u32,
    /// Links to HFIs within a chassis.
    pub num_internal_hfi_links: u32,
    /// Other links to HFIs.
    pub num_external_hfi_links: u32,
    /// Links between switches within a chassis.
    pub num_internal_isls: u32,
    /// Other links between switches.
    pub num_external_isls: u32,
    /// Links to HFIs that run below the best that is enabled.
    #[layout(summary = "degraded HFI links", nonzero)]
    pub num_degraded_hfi_links: u32,
    /// Links between switches that run below the best that is enabled.
    #[layout(summary = "degraded ISLs", nonzero)]
    pub num_degraded_isls: u32,
    /// Links to HFIs that are quarantined or left in Init.
    #[layout(summary = "omitted HFI links", nonzero)]
    pub num_omitted_hfi_links: u32,
    /// Links between switches that are quarantined or left in Init.
    #[layout(summary = "omitted ISLs", nonzero)]
    pub num_omitted_isls: u32,
    pub reserved_40: Bytes<368>,
}

flags! {
    /// Why the SM keeps a node out of the fabric.
    pub struct OpaQuarantineReasons: u32 {
        /// The node is not what its neighbour says that it is.
        SPOOFING = 0 => "Spoofing",
        /// Its node GUID is not the one in the planned topology.
        NODE_GUID = 1 => "NodeGUID",
        /// Its description is not the one in the planned topology.
        NODE_DESCRIPTION = 2 => "NodeDescription",
        /// Its port GUID is not the one in the planned topology.
        PORT_GUID = 3 => "PortGUID",
        /// Its link is not in the planned topology.
        UNDEFINED_LINK = 4 => "UndefinedLink",
        /// It has too few VLs.
        VL_COUNT = 5 => "VLCount",
        /// Its MTU is too small.
        SMALL_MTU = 6 => "SmallMTU",
        /// It lacks a link header that the fabric uses.
        PACKET_FORMATS = 7 => "PacketFormats",
        /// It cannot take the fabric's highest LID.
        MAX_LID = 8 => "MaxLID",
    }
}

/// A node that the SM keeps out of the fabric.
#[deku_layout(bytes = 216)]
pub struct OpaQuarantinedNodeRecord {
    /// LID of the trusted node to which it is attached.
    #[layout(summary = "behind LID")]
    pub trusted_lid: OpaLid,
    /// Port to which it is attached.
    #[layout(summary = "port")]
    pub trusted_port_num: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// GUID of the trusted node.
    pub trusted_node_guid: Guid,
    /// The quarantined node's GUID according to the trusted node.
    pub trusted_neighbor_node_guid: Guid,
    /// The name that the node gives.
    #[layout(summary = "")]
    pub node_description: OpaNodeDescription,
    /// The identity that the node gives.
    pub node_info: OpaNodeInfo,
    /// Why it is quarantined.
    #[layout(summary = "")]
    pub quarantine_reasons: OpaQuarantineReasons,
    /// Name in the planned topology.
    pub expected_description: Text<64>,
    /// Node GUID in the planned topology.
    pub expected_node_guid: Guid,
    /// Port GUID in the planned topology.
    pub expected_port_guid: Guid,
}

/// A node and its active ports.
#[deku_layout(bytes = 216)]
pub struct OpaDeviceTreeMemberRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of physical ports.
    pub num_ports: u8,
    /// Kind of node.
    #[layout(summary = "")]
    pub node_type: NodeType,
    pub reserved_6: u16,
    /// Ports that are active.
    pub active_ports: PortMask<32>,
    pub reserved_40: Bytes<32>,
    /// The link mode of each port.
    #[layout(components = 0)]
    pub link_mode_ports: PortMask<32>,
    /// GUID of the node.
    pub guid: Guid,
    /// GUID shared by the nodes of one chassis.
    pub system_image_guid: Guid,
    /// The node's name.
    #[layout(summary = "")]
    pub node_description: OpaNodeDescription,
    pub reserved_184: Bytes<32>,
}
