//! Records of nodes, ports, links and managers.

use crate::declare::*;
use crate::ib::smp::{NodeDescription, NodeInfo, PortInfo, PortInfoExtended, SmInfo, SwitchInfo};

/// A node, as seen through one of its end ports.
#[deku_layout(bytes = 108)]
pub struct NodeRecord {
    /// Base LID of the port.
    #[layout(summary = "LID")]
    pub lid: Lid,
    pub reserved_2: u16,
    /// Identity of the node and port.
    #[layout(summary = "")]
    pub node_info: NodeInfo,
    /// Name of the node.
    #[layout(summary = "")]
    pub node_description: NodeDescription,
}

/// A port, as the subnet manager last read it.
#[deku_layout(bytes = 68)]
pub struct PortInfoRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub endport_lid: Lid,
    /// Port number.
    #[layout(summary = "port")]
    pub port_num: u8,
    /// Bit 7 says that the requester understands the speeds above QDR.
    #[layout(hex)]
    pub options: u8,
    /// State and settings of the port.
    #[layout(summary = "")]
    pub port_info: PortInfo,
}

/// How a query for PortInfoRecords matches.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct PortInfoRecordModifier {
    /// Match ports that have at least the given capabilities, instead of exactly those.
    #[deku(bits = 1)]
    #[layout(summary = "matching capability bits", nonzero)]
    pub match_capability_bits: bool,
    #[deku(bits = 31)]
    pub reserved_0: u32,
}

/// Forward error correction of a port.
#[deku_layout(bytes = 68)]
pub struct PortInfoExtendedRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub endport_lid: Lid,
    /// Port number.
    #[layout(summary = "port")]
    pub port_num: u8,
    /// Options of the query.
    #[layout(hex)]
    pub options: u8,
    /// The port's settings.
    #[layout(summary = "")]
    pub port_info_extended: PortInfoExtended,
}

/// A switch, as the subnet manager last read it.
#[deku_layout(bytes = 24)]
pub struct SwitchInfoRecord {
    /// LID of the switch.
    #[layout(summary = "LID")]
    pub lid: Lid,
    pub reserved_2: u16,
    /// Capacities and settings of the switch.
    #[layout(summary = "")]
    pub switch_info: SwitchInfo,
}

/// A subnet manager that the master knows of.
#[deku_layout(bytes = 25)]
pub struct SmInfoRecord {
    /// LID of the manager's port.
    #[layout(summary = "LID")]
    pub lid: Lid,
    pub reserved_2: u16,
    /// State of the manager.
    #[layout(summary = "")]
    pub sm_info: SmInfo,
}

/// One direction of a link.
#[deku_layout(bytes = 6)]
pub struct LinkRecord {
    /// LID of the near port, or of its switch.
    #[layout(summary = "LID")]
    pub from_lid: Lid,
    /// Number of the near port.
    #[layout(summary = "port")]
    pub from_port: u8,
    /// Number of the far port.
    #[layout(summary = "to port")]
    pub to_port: u8,
    /// LID of the far port, or of its switch.
    #[layout(summary = "of LID")]
    pub to_lid: Lid,
}
