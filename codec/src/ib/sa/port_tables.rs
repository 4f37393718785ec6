//! Records of the tables of a port.

use crate::declare::*;
use crate::ib::smp::{
    GuidInfo, PKeyTable, SlToVlMappingTable, VlArbitrationBlock, VlArbitrationTable,
};

/// A block of a port's GUIDs. A Set or Delete manages its aliases.
#[deku_layout(bytes = 72)]
pub struct GuidInfoRecord {
    /// Base LID of the port.
    #[layout(summary = "LID")]
    pub lid: Lid,
    /// Block of the table, from 0.
    #[layout(summary = "block", block)]
    pub block_num: u8,
    pub reserved_3: u8,
    pub reserved_4: u32,
    /// The GUIDs.
    #[layout(summary = "")]
    pub guid_info: GuidInfo,
}

/// A block of the partitions to which a port belongs.
#[deku_layout(bytes = 72)]
pub struct PKeyTableRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub lid: Lid,
    /// Block of the table, from 0.
    #[layout(summary = "block", block)]
    pub block_num: u16,
    /// Port number on a switch.
    #[layout(summary = "port")]
    pub port_num: u8,
    #[deku(bits = 24)]
    pub reserved_5: u32,
    /// The keys.
    #[layout(summary = "")]
    pub p_key_table: PKeyTable,
}

/// The virtual lane that each service level takes, from one port to another.
#[deku_layout(bytes = 16)]
pub struct SlToVlMappingTableRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub lid: Lid,
    /// Switch port on which packets arrive.
    #[layout(summary = "input port")]
    pub input_port_num: u8,
    /// Switch port on which they leave.
    #[layout(summary = "output port")]
    pub output_port_num: u8,
    pub reserved_4: u32,
    /// The lanes.
    #[layout(summary = "")]
    pub sl_to_vl_mapping_table: SlToVlMappingTable,
}

/// Half of one of a port's arbitration tables.
#[deku_layout(bytes = 72)]
pub struct VlArbitrationTableRecord {
    /// Base LID of the port, or of its switch.
    #[layout(summary = "LID")]
    pub lid: Lid,
    /// Port number on a switch.
    #[layout(summary = "port")]
    pub output_port_num: u8,
    /// Which table, and which half of it.
    #[layout(summary = "")]
    pub block_num: VlArbitrationBlock,
    pub reserved_4: u32,
    /// The turns.
    #[layout(summary = "")]
    pub vl_arbitration_table: VlArbitrationTable,
}
