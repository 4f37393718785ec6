//! Records of nodes, their ports, links and cables.

use crate::declare::*;
use crate::opa::smp::*;
use crate::opa::words;

/// A node, as seen through one of its end ports.
#[deku_layout(bytes = 116)]
pub struct OpaNodeRecord {
    /// LID of the port.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    pub reserved_4: u32,
    /// The node's identity.
    #[layout(summary = "")]
    pub node_info: OpaNodeInfo,
    /// The node's name.
    #[layout(summary = "")]
    pub node_description: OpaNodeDescription,
}

/// One time that a link went down.
#[deku_layout(bytes = 16)]
pub struct OpaLinkDownEvent {
    pub reserved_0: Bytes<6>,
    /// The reason that the other end gave.
    pub neighbor_link_down_reason: OpaLinkDownReason,
    /// The reason that this end gave.
    pub link_down_reason: OpaLinkDownReason,
    /// When, in seconds since 1970.
    pub time_stamp: u64,
}

/// A port, and why its link went down in the past.
#[deku_layout(bytes = 378)]
pub struct OpaPortInfoRecord {
    /// LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub endport_lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_num: u8,
    /// Options of the query. No bits are defined.
    #[layout(hex)]
    pub options: u8,
    #[layout(components = 0)]
    pub reserved_6: u16,
    /// The port's state and settings.
    #[layout(summary = "")]
    pub port_info: OpaPortInfo,
    /// The last times that the link went down, in no order.
    #[layout(unused = 0, component = 64)]
    pub link_down_events: [OpaLinkDownEvent; 8],
}

/// A switch.
#[deku_layout(bytes = 92)]
pub struct OpaSwitchInfoRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: OpaLid,
    pub reserved_4: u32,
    /// Its capacities and settings.
    #[layout(summary = "")]
    pub switch_info: OpaSwitchInfo,
}

/// A subnet manager.
#[deku_layout(bytes = 34)]
pub struct OpaSmInfoRecord {
    /// LID of the manager's port.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    pub reserved_4: u32,
    /// Its state.
    #[layout(summary = "")]
    pub sm_info: OpaSmInfo,
}

/// One direction of a link.
#[deku_layout(bytes = 12)]
pub struct OpaLinkRecord {
    /// LID of the near node.
    #[layout(summary = "from LID")]
    pub from_lid: OpaLid,
    /// Port of the near node.
    #[layout(summary = "port")]
    pub from_port: u8,
    /// Port of the far node.
    #[layout(summary = "to port")]
    pub to_port: u8,
    pub reserved_6: u16,
    /// LID of the far node.
    #[layout(summary = "of LID")]
    pub to_lid: OpaLid,
}

/// Up to 64 bytes of the memory of a cable's module.
#[deku_layout(bytes = 72)]
pub struct OpaCableInfoRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary)]
    pub port: u8,
    /// Bytes of data, less one.
    #[deku(bits = 7)]
    #[layout(means = words::length_less_one)]
    pub length: u8,
    #[deku(bits = 1)]
    pub reserved_5: u8,
    /// Address of the first byte.
    #[deku(bits = 12)]
    #[layout(summary)]
    pub address: u16,
    /// What the port is wired to.
    #[deku(bits = 4)]
    pub port_type: OpaPortType,
    /// The bytes.
    #[layout(holds = WINDOW)]
    pub data: Bytes<64>,
}

const WINDOW: Choice = Choice::layouts(CABLE_LAYOUTS, |record| {
    cable_layout(
        record.get(OpaCableInfoRecord::ADDRESS)?,
        record.get(OpaCableInfoRecord::LENGTH)?,
        record.get(OpaCableInfoRecord::DATA)?,
    )
});
