//! The tables of adaptive routing: each LID has a group of ports, among which the switch chooses.

use crate::declare::*;

/// A block of a switch's adaptive routes, for 16 LIDs.
#[deku_layout(bytes = 64)]
pub struct MlnxArLinearForwardingTableSx {
    /// The route of each LID in the block.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub entries: [MlnxArRoute; 16],
}

/// How a switch forwards one LID.
#[deku_layout(bytes = 4)]
pub struct MlnxArRoute {
    /// How freely the port is chosen.
    #[deku(bits = 2)]
    #[layout(summary = "")]
    pub state: MlnxArLidState,
    #[deku(bits = 2)]
    pub reserved_0: u8,
    /// Number of the table.
    #[deku(bits = 4)]
    pub table_number: u8,
    /// Port for packets that are not routed adaptively.
    #[layout(summary = "port")]
    pub static_port: u8,
    /// Group of ports to choose from.
    #[layout(summary = "group")]
    pub group: u16,
}

codes! {
    /// How freely a switch chooses the port for a LID.
    pub enum MlnxArLidState: u8 {
        /// Adaptively, within bounds.
        Bounded = 0 => "bounded",
        /// Adaptively.
        Free = 1 => "free",
        /// Always the static port.
        Static = 2 => "static",
    }
}

/// Two subgroups of the ports among which a switch chooses.
#[deku_layout(bytes = 64)]
pub struct MlnxArGroupTable {
    /// Ports of the first.
    #[layout(summary = "ports")]
    pub sub_group_0: PortMask<32>,
    /// Ports of the second.
    #[layout(summary = "and", nonzero)]
    pub sub_group_1: PortMask<32>,
}

/// Copies one group of ports to ranges of others. The low 12 bits of the modifier are that group.
#[deku_layout(bytes = 64)]
pub struct MlnxArGroupTableCopy {
    /// The groups to overwrite.
    #[layout(summary = "", index = "entry", unused = 0)]
    pub ranges: [MlnxArGroupRange; 16],
}

/// A run of groups of ports.
#[deku_layout(bytes = 4)]
pub struct MlnxArGroupRange {
    #[deku(bits = 4)]
    pub reserved_0: u8,
    /// Its last group.
    #[deku(bits = 12)]
    #[layout(summary = "last")]
    pub last: u16,
    #[deku(bits = 4)]
    pub reserved_2: u8,
    /// Its first group.
    #[deku(bits = 12)]
    #[layout(summary = "first")]
    pub first: u16,
}
