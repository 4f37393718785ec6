//! Records of the forwarding tables of a switch.

use crate::declare::*;
use crate::ib::smp::{LinearForwardingTable, MulticastForwardingTable, RandomForwardingTable};

/// A block of a switch's linear forwarding table.
#[deku_layout(bytes = 72)]
pub struct LinearForwardingTableRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: Lid,
    /// Block of the table, from 0.
    #[layout(summary = "block", block)]
    pub block_num: u16,
    pub reserved_4: u32,
    /// The routes.
    #[layout(summary = "")]
    pub linear_forwarding_table: LinearForwardingTable,
}

/// A block of a switch's random forwarding table.
#[deku_layout(bytes = 72)]
pub struct RandomForwardingTableRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: Lid,
    /// Block of the table, from 0.
    #[layout(summary = "block", block)]
    pub block_num: u16,
    pub reserved_4: u32,
    /// The routes.
    #[layout(summary = "")]
    pub random_forwarding_table: RandomForwardingTable,
}

/// A block of a switch's multicast forwarding table, for 16 of its ports.
#[deku_layout(bytes = 72)]
pub struct MulticastForwardingTableRecord {
    /// LID of the switch.
    #[layout(summary = "switch LID")]
    pub lid: Lid,
    /// Which 16 ports the masks cover.
    #[deku(bits = 4)]
    #[layout(summary = "position")]
    pub position: u8,
    #[deku(bits = 3)]
    pub reserved_2: u8,
    /// Block of the table, from 0.
    #[deku(bits = 9)]
    #[layout(summary = "block", block)]
    pub block_num: u16,
    pub reserved_4: u32,
    /// The routes.
    #[layout(summary = "")]
    pub multicast_forwarding_table: MulticastForwardingTable,
}
