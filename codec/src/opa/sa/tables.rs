//! Records of the tables in switches and ports.

use crate::declare::*;
use crate::opa::smp::*;

/// One block of a port's partition table.
#[deku_layout(bytes = 72)]
pub struct OpaPKeyTableRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the block.
    #[layout(summary = "block", block)]
    pub block_num: u16,
    /// Number of the port.
    #[layout(summary = "port")]
    pub port_num: u8,
    pub reserved_7: u8,
    /// The block.
    #[layout(summary = "")]
    pub partition_table: OpaPartitionTable,
}

/// One block of a switch's unicast forwarding table.
#[deku_layout(bytes = 72)]
pub struct OpaLinearForwardingTableRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: OpaLid,
    #[deku(bits = 14)]
    pub reserved_4: u16,
    /// Number of the block.
    #[deku(bits = 18)]
    #[layout(summary = "block", block)]
    pub block_num: u32,
    /// The block.
    #[layout(summary = "")]
    pub linear_forwarding_table: OpaLinearForwardingTable,
}

/// One block of a switch's multicast forwarding table.
#[deku_layout(bytes = 72)]
pub struct OpaMulticastForwardingTableRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: OpaLid,
    /// Which 64 ports the masks stand for.
    #[deku(bits = 2)]
    #[layout(summary, nonzero)]
    pub position: u8,
    #[deku(bits = 9)]
    pub reserved_4: u16,
    /// Number of the block.
    #[deku(bits = 21)]
    #[layout(summary = "block", block)]
    pub block_num: u32,
    /// The block.
    #[layout(summary = "")]
    pub multicast_forwarding_table: OpaMulticastForwardingTable,
}

/// One block of a switch's port group forwarding table.
#[deku_layout(bytes = 72)]
pub struct OpaPortGroupForwardingTableRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: OpaLid,
    #[deku(bits = 14)]
    #[layout(components = 0)]
    pub reserved_4: u16,
    /// Number of the block.
    #[deku(bits = 18)]
    #[layout(summary = "block", block)]
    pub block_num: u32,
    /// The block.
    #[layout(summary = "")]
    pub port_group_forwarding_table: OpaPortGroupForwardingTable,
}

/// One block of a switch's port groups.
///
/// Intel's code does not swap the word that holds the position and the block number, so they are
/// declared where a little-endian host leaves them.
#[deku_layout(bytes = 72)]
pub struct OpaPortGroupTableRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: OpaLid,
    #[deku(bits = 3)]
    #[layout(components = 0)]
    pub reserved_4: u8,
    /// Number of the block.
    #[deku(bits = 5)]
    #[layout(summary = "block", block, component = 2)]
    pub block_num: u8,
    /// Which 64 ports the masks stand for.
    #[deku(bits = 2)]
    #[layout(summary, nonzero, component = 1)]
    pub position: u8,
    #[deku(bits = 22)]
    #[layout(component = 3)]
    pub reserved_5: u32,
    /// The block.
    #[layout(summary = "")]
    pub port_group_table: OpaPortGroupTable,
}

/// An end port's map from SL to SC.
#[deku_layout(bytes = 40)]
pub struct OpaSlToScMappingTableRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    pub reserved_4: u32,
    /// The map.
    #[layout(summary = "")]
    pub sl_to_sc_mapping_table: OpaSlToScMappingTable,
}

/// An end port's map from SC to SL.
#[deku_layout(bytes = 40)]
pub struct OpaScToSlMappingTableRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    pub reserved_4: u32,
    /// The map.
    #[layout(summary = "")]
    pub sc_to_sl_mapping_table: OpaScToSlMappingTable,
}

/// The map of SCs between two ports of a switch.
#[deku_layout(bytes = 40)]
pub struct OpaScToScMappingTableRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: OpaLid,
    /// The input port.
    #[layout(summary = "input port")]
    pub input_port_num: u8,
    /// The output port.
    #[layout(summary = "output port")]
    pub output_port_num: u8,
    /// The map is the secondary one of a switch with extended tables.
    #[deku(bits = 1)]
    #[layout(summary, nonzero)]
    pub secondary: bool,
    #[deku(bits = 15)]
    pub reserved_6: u16,
    /// The map.
    #[layout(summary = "")]
    pub sc_to_sc_mapping_table: OpaScToScMappingTable,
}

/// One of a port's three maps from SC to VL.
#[deku_layout(bytes = 40)]
pub struct OpaScToVlMappingTableRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary)]
    pub port: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// The map.
    #[layout(summary = "")]
    pub sc_to_vl_mapping_table: OpaScToVlMappingTable,
}

/// One section of a port's VL arbitration table.
#[deku_layout(bytes = 264)]
pub struct OpaVlArbitrationTableRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary = "port")]
    pub output_port_num: u8,
    /// The section.
    #[layout(summary = "")]
    pub section: OpaVlArbitrationSection,
    pub reserved_6: u16,
    /// Weights or the preemption matrix, as the section says.
    #[layout(holds = SECTION)]
    pub data: Bytes<256>,
}

const SECTION: Choice = Choice::layouts(OpaVlArbitrationSection::LAYOUTS, |record| {
    record.get(OpaVlArbitrationTableRecord::SECTION)?.layout()
});

/// How a port divides its neighbour's receive buffer.
#[deku_layout(bytes = 140)]
pub struct OpaBufferControlTableRecord {
    /// LID of the node.
    #[layout(summary = "LID")]
    pub lid: OpaLid,
    /// Number of the port.
    #[layout(summary)]
    pub port: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// The shares.
    #[layout(summary = "")]
    pub buffer_control_table: OpaBufferControlTable,
}
