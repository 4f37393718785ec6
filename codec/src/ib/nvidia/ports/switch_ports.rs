//! Where a port is, and the states of all ports of a switch.
//!
//! These two have IDs of the standard's, but only NVIDIA's sources lay them out in the open.

use core::fmt;

use crate::declare::*;
use crate::ib::smp::PortState;

/// Where a port is in its system, such as its chip, cage and plane.
#[deku_layout(bytes = 64)]
pub struct HierarchyInfo {
    // The standard calls this a GUID, but it stands for a format and for no device.
    /// The template GUID, which says what the levels mean.
    #[layout(hex, summary, means = template_in_words)]
    pub template: u64,
    /// Highest index of a block that the port can have.
    pub max_supported_index: u8,
    /// Highest index of a block that is in use.
    pub max_active_index: u8,
    /// How many of the levels are in use.
    #[deku(bits = 4)]
    #[layout(summary = "levels")]
    pub active_levels: u8,
    #[deku(bits = 12)]
    pub reserved_10: u16,
    /// One coordinate each. No open source says how they are packed.
    #[layout(hex, index = "level", unused = 0)]
    pub levels: [u32; 13],
}

fn template_in_words(template: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    out.write_str(match template {
        3 => "NDR port",
        4 => "XDR switch port",
        5 => "XDR adapter port",
        6 => "place of a switch",
        _ => "",
    })
}

/// Selects a block of a port's HierarchyInfo.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct HierarchyModifier {
    pub reserved_0: u16,
    /// Index of the block.
    #[layout(summary = "index")]
    pub index: u8,
    /// Port of a switch. An adapter answers for the one at which the request arrives.
    #[layout(summary = "port")]
    pub port: u8,
}

/// The states of a block of a switch's ports, which spares a PortInfo for each.
#[deku_layout(bytes = 64)]
pub struct SwitchPortStateTable {
    /// Logical state of each port.
    #[deku(bits = 4)]
    #[layout(summary = "", index = "port", unused = 0)]
    pub states: [PortState; 128],
}

/// Selects a block of SwitchPortStateTable.
#[deku_layout(bytes = 4, name = "modifier")]
pub struct SwitchPortStateModifier {
    pub reserved_0: u16,
    /// The sender understands the state ActiveDefer.
    #[deku(bits = 1)]
    pub knows_active_defer: bool,
    #[deku(bits = 14)]
    pub reserved_2: u16,
    /// Block of 128 ports, from 0.
    #[deku(bits = 1)]
    #[layout(summary = "block", block)]
    pub block: u8,
}
