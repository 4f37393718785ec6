//! The tables of a port: GUIDs, partitions and quality of service.

use crate::declare::*;

/// A block of a port's GUIDs. The first of block 0 is the port's own, and the rest are aliases.
#[deku_layout(bytes = 64)]
pub struct GuidInfo {
    /// The GUIDs, with 0 for a free entry.
    #[layout(summary = "GUIDs", index = "index", unused = 0, components = 8)]
    pub guids: [Guid; 8],
}

/// A block of the partitions to which a port belongs.
#[deku_layout(bytes = 64)]
pub struct PKeyTable {
    /// The keys, with 0 for a free entry. The top bit makes a full member.
    #[layout(summary = "keys", index = "index", unused = 0)]
    pub p_keys: [PKey; 32],
}

/// Selects a block of a port's P_Key table.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct PKeyTableModifier {
    pub reserved_0: u8,
    /// Port number.
    #[layout(summary = "port")]
    pub port: u8,
    /// Block of the table, from 0.
    #[layout(summary = "block", block)]
    pub block: u16,
}

/// The virtual lane that each service level takes, from one port to another.
#[deku_layout(bytes = 8)]
pub struct SlToVlMappingTable {
    /// Lane for each service level. 15 drops the packet.
    #[deku(bits = 4)]
    #[layout(summary = "VLs", index = "SL")]
    pub vls: [u8; 16],
}

/// The virtual lane that each service level takes, from one port to another.
///
/// This is the whole of an SMP's [`SlToVlMappingTable`], and decodes as that too.
#[deku_layout(bytes = 64, min_bytes = 8, name = "sl_to_vl_mapping_table")]
pub struct MaskedSlToVlMappingTable {
    /// Lane for each service level. 15 drops the packet.
    #[deku(bits = 4)]
    #[layout(summary = "VLs", index = "SL")]
    pub vls: [u8; 16],
    pub reserved_8: Bytes<24>,
    /// Input ports to write, on a switch that takes masks.
    #[layout(summary = "input ports", nonzero)]
    pub input_port_mask: PortMask<16>,
    /// Output ports to write, on a switch that takes masks.
    #[layout(summary = "output ports", nonzero)]
    pub output_port_mask: PortMask<16>,
}

/// Selects the pair of switch ports of an SL-to-VL table.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct SlToVlModifier {
    #[deku(bits = 14)]
    pub reserved_0: u16,
    /// Write the table for every input port.
    #[deku(bits = 1)]
    #[layout(summary = "all input ports", nonzero)]
    pub all_input_ports: bool,
    /// Write the table for every output port.
    #[deku(bits = 1)]
    #[layout(summary = "all output ports", nonzero)]
    pub all_output_ports: bool,
    /// Port on which packets arrive.
    #[layout(summary = "input port")]
    pub input_port: u8,
    /// Port on which they leave.
    #[layout(summary = "output port")]
    pub output_port: u8,
}

/// Half of a port's low- or high-priority list of turns to send.
#[deku_layout(bytes = 64)]
pub struct VlArbitrationTable {
    /// The turns, in order.
    #[layout(summary = "", unused = 0)]
    pub entries: [VlWeight; 32],
}

/// One turn in an arbitration table.
#[deku_layout(bytes = 2)]
pub struct VlWeight {
    #[deku(bits = 4)]
    pub reserved_0: u8,
    /// Lane that may send.
    #[deku(bits = 4)]
    #[layout(summary = "VL")]
    pub vl: u8,
    /// How much it may send, in units of 64 bytes. 0 skips the turn.
    #[layout(summary = "weight")]
    pub weight: u8,
}

/// Selects a block of a port's arbitration tables.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct VlArbitrationModifier {
    pub reserved_0: u8,
    /// Which table, and which half of it.
    #[layout(summary = "")]
    pub block: VlArbitrationBlock,
    pub reserved_2: u8,
    /// Port number.
    #[layout(summary = "port")]
    pub port: u8,
}

codes! {
    /// A half of one of the two arbitration tables.
    pub enum VlArbitrationBlock: u8 {
        /// Low priority, entries 0 to 31.
        LowFirst = 1 => "low 0-31",
        /// Low priority, entries 32 to 63.
        LowSecond = 2 => "low 32-63",
        /// High priority, entries 0 to 31.
        HighFirst = 3 => "high 0-31",
        /// High priority, entries 32 to 63.
        HighSecond = 4 => "high 32-63",
    }
}
