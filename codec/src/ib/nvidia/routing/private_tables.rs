//! Private forwarding tables, of which a packet's input port and SL pick one.

use crate::declare::*;

/// The ways in which a switch can divide its memory into private forwarding tables.
#[deku_layout(bytes = 18)]
pub struct MlnxPrivateLftInfo {
    pub reserved_0: u8,
    /// Tables that all banks can hold. 0 stands for 36.
    #[layout(summary = "tables")]
    pub num_tables: u8,
    /// Modes that the switch has.
    pub mode_cap: u8,
    /// The mode in use, or 0 if private tables are off.
    #[layout(summary = "mode")]
    pub active_mode: u8,
    /// The banks of each mode.
    #[layout(index = "entry", unused = 0)]
    pub modes: [MlnxPrivateLftMode; 7],
}

/// One way to divide the memory.
#[deku_layout(bytes = 2)]
pub struct MlnxPrivateLftMode {
    /// Largest size of a bank, in units of 1,024 LIDs.
    pub bank_size: u8,
    /// Independent banks.
    pub num_banks: u8,
}

/// Where 16 private forwarding tables lie in their banks.
#[deku_layout(bytes = 64)]
pub struct MlnxPrivateLftDef {
    /// The place of each.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub tables: [MlnxPrivateLftPlace; 16],
}

/// Where one private forwarding table lies.
#[deku_layout(bytes = 4)]
pub struct MlnxPrivateLftPlace {
    /// Its bank, and a flag that forces subgroup 0. Their bits are not public.
    #[layout(hex)]
    pub force_and_bank: u8,
    /// Its size, in units of 512 LIDs.
    #[layout(summary = "size")]
    pub lid_space: u8,
    pub reserved_2: u8,
    /// Its start in the bank, in units of 512 LIDs.
    #[layout(summary = "offset")]
    pub lid_offset: u8,
}

/// The ports that use one private forwarding table, and its highest LID.
#[deku_layout(bytes = 64)]
pub struct MlnxPrivateLftMap {
    #[deku(bits = 24)]
    pub reserved_0: u32,
    /// Which of the later fields count.
    pub control: MlnxPrivateLftControl,
    /// Ports that share the table.
    #[layout(summary = "ports", nonzero)]
    pub port_mask: PortMask<32>,
    pub reserved_36: u16,
    /// Highest LID in the table.
    #[layout(summary = "top")]
    pub lft_top: Lid,
    pub reserved_40: Bytes<24>,
}

flags! {
    /// The fields of a private table's map that count.
    pub struct MlnxPrivateLftControl: u8 {
        /// The ports.
        PORT_MASK = 0,
        /// The highest LID.
        LFT_TOP = 1,
    }
}

/// The private forwarding table for each SL of four input ports.
#[deku_layout(bytes = 64)]
pub struct MlnxPortSlToPrivateLftMap {
    /// The choice of each port in the block.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub ports: [MlnxPrivateLftsBySl; 4],
}

/// The private forwarding tables of one input port.
#[deku_layout(bytes = 16)]
pub struct MlnxPrivateLftsBySl {
    /// Table for each service level.
    #[layout(summary = "tables", index = "SL")]
    pub tables: [u8; 16],
}
