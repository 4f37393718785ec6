//! Records of paths. PathRecord itself keeps InfiniBand's layout.

use crate::declare::*;
use crate::ib::common::ServiceId;
use crate::ib::sa::Selector;
use crate::ib::smp::NodeType;
use crate::opa::common::{OpaMtu, OpaRate};

/// One node along a path. The SA disguises each ID by XOR with 0x55555555.
#[deku_layout(bytes = 40)]
pub struct OpaTraceRecord {
    /// Changes when the IDs do.
    pub id_generation: u16,
    pub reserved_2: u8,
    /// Kind of node.
    #[layout(summary = "")]
    pub node_type: NodeType,
    /// Port by which the path enters a switch.
    #[layout(summary = "in")]
    pub entry_port: u8,
    /// Port by which the path leaves a switch.
    #[layout(summary = "out")]
    pub exit_port: u8,
    pub reserved_6: u16,
    /// Stands for the node's GUID. Intel's SA leaves this field in its host's byte order.
    #[layout(hex, sensitive = Guid)]
    pub node_id: u64,
    /// Stands for the node's system image GUID.
    #[layout(hex, sensitive = Guid)]
    pub chassis_id: u64,
    /// Stands for the GUID of the entry port.
    #[layout(hex, sensitive = Guid)]
    pub entry_port_id: u64,
    /// Stands for the GUID of the exit port.
    #[layout(hex, sensitive = Guid)]
    pub exit_port_id: u64,
}

/// What the paths of a multipath query must be like.
#[deku_layout(bytes = 14)]
pub struct OpaPathConstraints {
    #[deku(bits = 4)]
    pub reserved_0: u8,
    /// Flow label.
    #[deku(bits = 20)]
    pub flow_label: u32,
    /// Most routers that a packet may cross.
    pub hop_limit: u8,
    /// Traffic class.
    pub tclass: u8,
    /// The paths must also work backwards.
    #[deku(bits = 1)]
    pub reversible: bool,
    /// Most paths to return.
    #[deku(bits = 7)]
    #[layout(summary = "paths")]
    pub numb_path: u8,
    /// Partition.
    pub p_key: PKey,
    /// What the QoS priority stands for.
    #[deku(bits = 2)]
    pub qos_type: u8,
    /// Quality of service wanted.
    pub qos_priority: u8,
    #[deku(bits = 1)]
    pub reserved_9: u8,
    /// SL.
    #[deku(bits = 5)]
    pub sl: u8,
    /// How to compare the MTU.
    #[deku(bits = 2)]
    pub mtu_selector: Selector,
    /// Largest payload of a packet.
    #[deku(bits = 6)]
    pub mtu: OpaMtu,
    /// How to compare the rate.
    #[deku(bits = 2)]
    pub rate_selector: Selector,
    /// Data rate.
    #[deku(bits = 6)]
    pub rate: OpaRate,
    /// How to compare the packet lifetime.
    #[deku(bits = 2)]
    pub packet_life_time_selector: Selector,
    /// Longest time that a packet spends on the way.
    #[deku(bits = 6)]
    pub packet_life_time: Timeout,
    /// Whether the paths should share as little as they can.
    #[deku(bits = 2)]
    pub independence_selector: u8,
    /// Which ports each source stands for.
    #[deku(bits = 3)]
    pub source_scope: u8,
    /// Which ports each destination stands for.
    #[deku(bits = 3)]
    pub destination_scope: u8,
}

flags! {
    /// Link headers that a path must carry.
    pub struct OpaPathFormats: u8 {
        /// 16 bytes.
        FORMAT_16B = 4 => "16B",
        /// 9 bytes.
        FORMAT_9B = 5 => "9B",
        /// 10 bytes.
        FORMAT_10B = 6 => "10B",
        /// 8 bytes.
        FORMAT_8B = 7 => "8B",
    }
}

/// A query for paths between sets of ports, given by GID.
#[deku_layout(bytes = 32)]
pub struct OpaMultiPathGidRecord {
    /// What the paths must be like.
    #[layout(summary = "")]
    pub constraints: OpaPathConstraints,
    /// Sources at the start of the list.
    #[layout(summary = "sources")]
    pub source_count: u8,
    /// Destinations after them.
    #[layout(summary = "destinations")]
    pub destination_count: u8,
    /// Service that the paths are for.
    pub service_id: ServiceId,
    /// Link headers that the paths must carry.
    pub packet_formats: OpaPathFormats,
    pub reserved_25: Bytes<7>,
    /// The sources, then the destinations.
    #[deku(count = "usize::from(*source_count) + usize::from(*destination_count)")]
    pub gids: Vec<Gid>,
}

/// A query for paths between sets of ports, given by GUID.
#[deku_layout(bytes = 40)]
pub struct OpaMultiPathGuidRecord {
    /// What the paths must be like.
    #[layout(summary = "")]
    pub constraints: OpaPathConstraints,
    /// Sources at the start of the list.
    #[layout(summary = "sources")]
    pub source_count: u16,
    /// Destinations after them.
    #[layout(summary = "destinations")]
    pub destination_count: u16,
    /// Link headers that the paths must carry.
    pub packet_formats: OpaPathFormats,
    pub reserved_19: Bytes<5>,
    /// Service that the paths are for.
    pub service_id: ServiceId,
    /// Subnet of the ports.
    #[layout(hex, sensitive = Prefix)]
    pub subnet_prefix: u64,
    /// The sources, then the destinations.
    #[deku(count = "usize::from(*source_count) + usize::from(*destination_count)")]
    pub guids: Vec<Guid>,
}

/// A query for paths between sets of ports, given by LID.
#[deku_layout(bytes = 32)]
pub struct OpaMultiPathLidRecord {
    /// What the paths must be like.
    #[layout(summary = "")]
    pub constraints: OpaPathConstraints,
    /// Sources at the start of the list.
    #[layout(summary = "sources")]
    pub source_count: u16,
    /// Destinations after them.
    #[layout(summary = "destinations")]
    pub destination_count: u16,
    /// Link headers that the paths must carry.
    pub packet_formats: OpaPathFormats,
    pub reserved_19: Bytes<5>,
    /// Service that the paths are for.
    pub service_id: ServiceId,
    /// The sources, then the destinations.
    #[deku(count = "usize::from(*source_count) + usize::from(*destination_count)")]
    pub lids: Vec<OpaLid>,
}

/// The cost of the path to one switch.
///
/// Intel's code swaps the first entry 64 times and the others never, so all keep the byte order of
/// the SA's host.
#[deku_layout(bytes = 8)]
#[deku(endian = "little", bit_order = "lsb")]
pub struct OpaSwitchCost {
    /// LID of the far switch.
    pub dlid: OpaLid,
    /// Cost of the path.
    pub cost: u16,
    pub reserved_6: u16,
}

/// Part of one row of the matrix of path costs between switches.
#[deku_layout(bytes = 516)]
pub struct OpaSwitchCostRecord {
    /// LID of the near switch.
    #[layout(summary = "LID")]
    pub slid: OpaLid,
    /// The cost to each far switch.
    #[layout(unused = 0)]
    pub costs: [OpaSwitchCost; 64],
}
