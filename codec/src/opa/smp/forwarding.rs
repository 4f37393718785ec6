//! A switch's forwarding tables.

use crate::declare::*;
use crate::opa::words;

/// One block of the unicast forwarding table.
#[deku_layout(bytes = 64)]
pub struct OpaLinearForwardingTable {
    /// Output port for each LID, or 255 for none.
    #[layout(summary = "", index = "LID", unused = 255)]
    pub ports: [u8; 64],
}

/// One block of the multicast forwarding table.
#[deku_layout(bytes = 64)]
pub struct OpaMulticastForwardingTable {
    /// Output ports for each multicast LID. The lowest bit is port 64 × the position.
    #[layout(summary = "", hex, means = words::ports, index = "MLID", first = 0xf000_0000, unused = 0)]
    pub port_masks: [u64; 8],
}

/// One block of the table that gives adaptive routing its choices.
#[deku_layout(bytes = 64)]
pub struct OpaPortGroupForwardingTable {
    /// Port group for each LID, or 255 for none.
    #[layout(summary = "", index = "LID", unused = 255)]
    pub port_groups: [u8; 64],
}

/// One block of the groups of ports among which adaptive routing chooses.
#[deku_layout(bytes = 64)]
pub struct OpaPortGroupTable {
    /// Ports of each group. The lowest bit is port 64 × the position + 1.
    #[layout(summary = "", hex, means = words::group_ports, index = "group", unused = 0)]
    pub port_masks: [u64; 8],
}
